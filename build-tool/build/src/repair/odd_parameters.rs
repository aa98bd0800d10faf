//! Widens a kernel's integer parameters to the sizes that PTX has.
//!
//! A small enum or a packed struct is an integer of an odd width, for which LLVM writes
//! `.param .u2`.

use crate::ir::{Instruction, Module};

pub(super) fn run(module: &mut Module) {
    for kernel in module.functions.iter_mut().filter(|function| function.is_kernel()) {
        for index in 0..kernel.params.len() {
            let Some((bits, value)) = odd_integer(&kernel.params[index]) else { continue };
            let wide = format!("i{} %wide.{index}", bits.next_power_of_two().max(8));
            kernel.replace_uses(&value, &format!("%odd.{index}"));
            kernel.prepend([Instruction::new(&format!("%odd.{index} = trunc {wide} to i{bits}"))]);
            kernel.params[index] = wide;
        }
    }
}

/// The width and the name of a parameter such as `i24 %3`.
fn odd_integer(param: &str) -> Option<(u32, String)> {
    let bits: u32 = param.split(' ').next()?.strip_prefix('i')?.parse().ok()?;
    let value = param.rsplit(' ').next()?.to_owned();
    (bits < 8 || !bits.is_power_of_two()).then_some((bits, value))
}
