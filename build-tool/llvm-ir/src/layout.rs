//! Where the parts of a value lie in memory.

use crate::keyword::FloatType;
use crate::module::Module;
use crate::types::Type;

/// The sizes of a module's types, on a target whose pointers have 64 bits and whose scalars and
/// vectors are aligned to their size. Each method gives `None` for a type that has no size.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    /// The module that defines the named types.
    pub module: &'a Module,
    /// The maximum alignment of an integer, in bytes.
    pub widest_integer: u64,
}

impl Type {
    /// The number of bits in a scalar, or in all the lanes of a vector.
    pub fn bits(&self) -> Option<u64> {
        Some(match self {
            Self::Integer(bits) => (*bits).into(),
            Self::Float(FloatType::Half | FloatType::BFloat) => 16,
            Self::Float(FloatType::Float) => 32,
            Self::Float(FloatType::Double) | Self::Pointer(_) => 64,
            Self::Float(FloatType::X87) => 80,
            Self::Float(FloatType::Quad | FloatType::DoubleDouble) => 128,
            Self::Vector { len, element } => u64::from(*len) * element.bits()?,
            _ => return None,
        })
    }
}

impl Layout<'_> {
    /// The size of `ty` in bytes, including padding: the stride of an array of it.
    pub fn size(self, ty: &Type) -> Option<u64> {
        let unpadded = match self.module.resolve(ty)? {
            Type::Array { len, element } => len * self.size(element)?,
            Type::Struct { fields, is_packed } => match fields.last() {
                Some(last) => self.offsets(fields, *is_packed)?.pop()? + self.size(last)?,
                None => 0,
            },
            other => other.bits()?.div_ceil(8),
        };
        Some(unpadded.next_multiple_of(self.align(ty)?))
    }

    /// The alignment of `ty`, in bytes.
    pub fn align(self, ty: &Type) -> Option<u64> {
        let natural = |ty: &Type| Some(ty.bits()?.div_ceil(8).next_power_of_two());
        match self.module.resolve(ty)? {
            Type::Array { element, .. } => self.align(element),
            Type::Struct { is_packed: true, .. } => Some(1),
            Type::Struct { fields, .. } => {
                fields.iter().try_fold(1, |most, field| Some(self.align(field)?.max(most)))
            }
            integer @ Type::Integer(_) => Some(natural(integer)?.min(self.widest_integer)),
            other => natural(other),
        }
    }

    /// Where each field of a struct starts, in bytes.
    pub fn offsets(self, fields: &[Type], is_packed: bool) -> Option<Vec<u64>> {
        let (mut offsets, mut end) = (Vec::new(), 0u64);
        for field in fields {
            let start = if is_packed { end } else { end.next_multiple_of(self.align(field)?) };
            offsets.push(start);
            end = start + self.size(field)?;
        }
        Some(offsets)
    }
}
