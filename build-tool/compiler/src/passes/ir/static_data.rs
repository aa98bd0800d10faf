//! Writes every initial value out as bytes and addresses.
//!
//! LLVM's own writer of PTX gets the bytes of many types wrong: it leaves out the padding of a vector,
//! does not pack narrow lanes, and gives a lone `f16` the bits of a `double`. This leaves it only
//! bytes to copy, whatever the type, and in the tables that the optimiser has made too.
//!
//! ```text
//! @table = constant { <3 x i8>, half, ptr } { <3 x i8> <i8 1, i8 2, i8 3>, half 0xH4500, ptr @other }
//!     ↓
//! @table = constant <{ [8 x i8], ptr }> <{ [8 x i8] c"\01\02\03\00\00\45\00\00", ptr @other }>, align 8
//! ```

use zigkernel_llvm_ir::{Global, Layout, Linkage, Module, Operand, Type, Value};

use crate::nvptx;
use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let mut globals = std::mem::take(&mut module.globals);
    // Globals with appending linkage are LLVM's own lists, such as `llvm.used`.
    for global in globals.iter_mut().filter(|global| global.linkage != Some(Linkage::Appending)) {
        write_out(global, nvptx::layout(module)).ok_or_else(|| {
            PassError::unexpected(format_args!("the initial value of {}", global.symbol))
        })?;
    }
    module.globals = globals;
    Ok(())
}

fn write_out(global: &mut Global, layout: Layout<'_>) -> Option<()> {
    let Some(value) = &mut global.initializer else { return Some(()) };
    let size = layout.size(&global.ty)?;
    global.align = global.align.or(layout.align(&global.ty));
    if is_blank(value) {
        if *value == Value::Null {
            *value = Value::Zero;
        }
        global.ty = Type::bytes(size);
        return Some(());
    }
    // LLVM widens a load as far as its alignment allows. The host knows the others by their sizes.
    let is_private = matches!(global.linkage, Some(Linkage::Private | Linkage::Internal));
    let size = if is_private { size.next_multiple_of(global.align?) } else { size };
    let mut image = Image { layout, bytes: vec![0; size.try_into().ok()?], addresses: Vec::new() };
    image.write(&global.ty, value, 0)?;
    Operand { ty: global.ty, value: *value } = image.into_constant();
    Some(())
}

fn is_blank(value: &Value) -> bool {
    matches!(value, Value::Zero | Value::Null | Value::Undef | Value::Poison)
}

/// A value as it lies in memory.
struct Image<'a> {
    layout: Layout<'a>,
    bytes: Vec<u8>,
    /// The addresses, which only the driver can fill in, in order of offset.
    addresses: Vec<Address>,
}

struct Address {
    offset: usize,
    size: usize,
    value: Operand,
}

impl Image<'_> {
    fn write(&mut self, ty: &Type, value: &Value, offset: u64) -> Option<()> {
        let layout = self.layout;
        match (layout.module.resolve(ty)?, value) {
            _ if is_blank(value) => {}
            (Type::Array { .. }, Value::Bytes(bytes)) => {
                self.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            (Type::Array { element, .. }, Value::Array(items)) => {
                let step = layout.size(element)?;
                for (index, item) in (0..).zip(items) {
                    self.write(element, &item.value, offset + index * step)?;
                }
            }
            (Type::Struct { fields, is_packed }, Value::Struct { fields: items, .. }) => {
                for (start, item) in layout.offsets(fields, *is_packed)?.into_iter().zip(items) {
                    self.write(&item.ty, &item.value, offset + start)?;
                }
            }
            // Lanes follow each other bit by bit.
            (Type::Vector { len, element }, Value::Vector(_) | Value::Splat(_)) => {
                for index in 0..*len {
                    let first_bit = 8 * offset + u64::from(index) * element.bits()?;
                    self.write_scalar(element, lane(value, index)?, first_bit)?;
                }
            }
            (scalar, _) => self.write_scalar(scalar, value, 8 * offset)?,
        }
        Some(())
    }

    fn write_scalar(&mut self, ty: &Type, value: &Value, first_bit: u64) -> Option<()> {
        let (first_bit, bits) = (first_bit as usize, ty.bits()? as usize);
        let is_whole_bytes = first_bit.is_multiple_of(8) && bits.is_multiple_of(8);
        match value {
            _ if is_blank(value) => {}
            Value::Symbol(_) | Value::Expression(_) if is_whole_bytes && bits.is_power_of_two() => {
                let value = Operand { ty: ty.clone(), value: value.clone() };
                self.addresses.push(Address { offset: first_bit / 8, size: bits / 8, value });
            }
            _ if is_whole_bytes => {
                self.bytes[first_bit / 8..][..bits / 8].copy_from_slice(&value.to_le_bytes(ty)?);
            }
            _ => {
                let number = value.to_le_bytes(ty)?;
                for (from, to) in (0..bits).zip(first_bit..) {
                    self.bytes[to / 8] |= (number[from / 8] >> (from % 8) & 1) << (to % 8);
                }
            }
        }
        Some(())
    }

    fn into_constant(self) -> Operand {
        let run = |bytes: &[u8]| Operand {
            ty: Type::bytes(bytes.len() as u64),
            value: Value::Bytes(bytes.to_vec()),
        };
        if self.addresses.is_empty() {
            return run(&self.bytes);
        }
        let (mut fields, mut done) = (Vec::new(), 0);
        for Address { offset, size, value } in self.addresses {
            fields.extend([run(&self.bytes[done..offset]), value]);
            done = offset + size;
        }
        fields.push(run(&self.bytes[done..]));
        fields.retain(|field| field.ty != Type::bytes(0));
        let types = fields.iter().map(|field| field.ty.clone()).collect();
        Operand {
            ty: Type::Struct { fields: types, is_packed: true },
            value: Value::Struct { fields, is_packed: true },
        }
    }
}

fn lane(vector: &Value, index: u32) -> Option<&Value> {
    match vector {
        Value::Vector(lanes) => Some(&lanes.get(index as usize)?.value),
        Value::Splat(lane) => Some(&lane.value),
        _ => None,
    }
}
