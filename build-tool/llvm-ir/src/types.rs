//! The types of values.

use crate::keyword::FloatType;
use crate::name::TypeName;

/// The number in `addrspace(3)`. It is 0 where none is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressSpace(pub u32);

/// A type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "each variant shows its fields in its syntax")]
pub enum Type {
    /// `void`
    Void,
    /// `iN`
    Integer(u32),
    /// `float` and the other floating-point types.
    Float(FloatType),
    /// `ptr addrspace(N)`
    Pointer(AddressSpace),
    /// `<len x element>`
    Vector { len: u32, element: Box<Type> },
    /// `[len x element]`
    Array { len: u64, element: Box<Type> },
    /// `{ fields }`, or packed, `<{ fields }>`.
    Struct { fields: Vec<Type>, is_packed: bool },
    /// `%name`, which [`Module::resolve`](crate::Module::resolve) looks up.
    Named(TypeName),
    /// `result (params, ...)`
    Function { result: Box<Type>, params: Vec<Type>, is_variadic: bool },
    /// `opaque`, as the definition of a named type.
    Opaque,
    /// `label`
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
}

impl Type {
    /// `ptr`
    pub const POINTER: Self = Self::Pointer(AddressSpace(0));

    /// The type of a vector's lanes, or else the type itself.
    pub fn lane(&self) -> &Self {
        match self {
            Self::Vector { element, .. } => element,
            scalar => scalar,
        }
    }

    /// The length of a vector.
    pub fn lane_count(&self) -> Option<u32> {
        if let Self::Vector { len, .. } = self { Some(*len) } else { None }
    }

    /// A vector of as many `lane`s as this one has, or for a scalar, `lane` itself.
    pub fn with_lane(&self, lane: Self) -> Self {
        match self.lane_count() {
            Some(len) => Self::Vector { len, element: Box::new(lane) },
            None => lane,
        }
    }

    /// `[len x i8]`
    pub fn bytes(len: u64) -> Self {
        Self::Array { len, element: Box::new(Self::Integer(8)) }
    }
}
