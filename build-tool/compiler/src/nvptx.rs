//! How LLVM's NVPTX back end treats address spaces, kernels and names.

use zigkernel_llvm_ir::{AddressSpace, Function, Layout, Module, Part, Symbol, Type, Walk};
use zigkernel_ptx::Arch;

pub(crate) const GENERIC: AddressSpace = AddressSpace(0);
pub(crate) const GLOBAL: AddressSpace = AddressSpace(1);
pub(crate) const SHARED: AddressSpace = AddressSpace(3);
pub(crate) const CONSTANT: AddressSpace = AddressSpace(4);
pub(crate) const LOCAL: AddressSpace = AddressSpace(5);

/// Zig's number for `addrspace(.constant)`, on which LLVM aborts.
const ZIGS_CONSTANT: AddressSpace = AddressSpace(2);

pub(crate) fn renumber_constant_space(ir: &mut impl Walk) {
    ir.walk(&mut |part| {
        if let Part::AddressSpace(space) = part
            && *space == ZIGS_CONSTANT
        {
            *space = CONSTANT;
        }
    });
}

/// From this many bytes on, LLVM makes a copy into a loop over bytes.
pub(crate) const SHORTEST_COPY_LOOP: u64 = 128;

pub(crate) fn layout(module: &Module) -> Layout<'_> {
    Layout { module, widest_integer: 32 }
}

/// Whether it is a scalar that PTX has, or a vector of 2, 4, 8 or more of them.
pub(crate) fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Integer(8 | 16 | 32 | 64) | Type::Float(_) | Type::Pointer(_) => true,
        Type::Vector { len, element } => *len > 1 && len.is_power_of_two() && is_plain(element),
        _ => false,
    }
}

pub(crate) fn is_kernel(function: &Function) -> bool {
    function.prefix.has("ptx_kernel")
}

/// Whether `name`, in PTX or in a message of LLVM's, stands for `symbol`. In a private symbol, LLVM
/// replaces the characters that PTX does not allow.
pub(crate) fn is_name_of(name: &str, symbol: &Symbol) -> bool {
    let is_replaced = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$';
    symbol.is(name) || symbol.0.to_text().replace(is_replaced, "_$_") == name
}

/// clang knows no family such as `sm_100f`. The family's first GPU has all of its instructions, and
/// so stands in for it.
pub(crate) fn cpu(arch: Arch) -> String {
    arch.to_string().replace('f', "a")
}
