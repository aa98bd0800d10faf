//! The semantics of each instruction, following the PTX ISA.
//!
//! A function here reads an instruction's modifiers and operands from the decoder, and emits its
//! ops.

#[macro_use]
mod by_type;

mod access;
mod atomic;
mod bits;
mod bulk;
mod cluster;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod matrix;
mod mbarrier;
mod memory_order;
mod movement;
mod pipeline;
mod soft;
mod sync;
mod video;

use super::decoder::D;
use super::error::{DecodeError, Decoded};

pub(super) fn decode(opcode: &str, d: D) -> Decoded {
    match opcode {
        "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rem" | "min" | "max" | "abs" | "neg" => {
            match d.ty()? {
                ty if ty.is_float() => float::arithmetic(d, opcode, ty),
                ty => integer::arithmetic(d, opcode, ty),
            }
        }
        "addc" | "subc" | "madc" => integer::with_carry_in(d, &opcode[..3]),
        "mul24" | "mad24" => integer::multiply_24(d, opcode),
        "sad" => integer::absolute_difference(d),
        "dp4a" | "dp2a" => integer::dot_product(d, opcode),
        "sqrt" | "rcp" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => {
            float::function(d, opcode)
        }
        "copysign" => float::copy_sign(d),
        "testp" => float::classify(d),
        "and" | "or" | "xor" | "not" | "cnot" => bits::logic(d, opcode),
        "lop3" => bits::truth_table(d),
        "shl" | "shr" => bits::shift(d, opcode),
        "shf" => bits::funnel_shift(d),
        "popc" | "clz" | "brev" => bits::count_or_reverse(d, opcode),
        "bfind" => bits::find_top(d),
        "fns" => bits::find_nth(d),
        "bmsk" => bits::mask(d),
        "szext" => bits::extend(d),
        "bfe" => bits::extract(d),
        "bfi" => bits::insert(d),
        "prmt" => bits::permute(d),
        "setp" => compare::set_predicate(d),
        "set" => compare::set(d),
        "selp" => compare::select(d),
        "slct" => compare::select_by_sign(d),
        "cvt" => convert::convert(d),
        "mov" => movement::copy(d),
        "cvta" => movement::convert_address(d),
        "isspacep" => movement::is_in_space(d),
        "mapa" => cluster::map_address(d),
        "getctarank" => cluster::rank_of_address(d),
        // Launches on one stream never overlap on the emulator.
        "griddepcontrol" => d.ignore_rest(),
        "prefetch" | "prefetchu" | "applypriority" | "discard" | "pmevent" => d.ignore_rest(),
        "createpolicy" => access::create_policy(d),
        "cp" => pipeline::copy_async(d),
        "ld" | "ldu" => access::load(d),
        "st" => access::store(d),
        "atom" | "red" => atomic::update(d, opcode),
        "fence" | "membar" => access::fence(d),
        "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "brkpt" => control::transfer(d, opcode),
        "nanosleep" => control::sleep(d),
        "barrier" if d.has("cluster") => cluster::barrier(d),
        "mbarrier" => mbarrier::decode(d),
        "elect" => sync::elect(d),
        "bar" | "barrier" => sync::barrier(d, opcode),
        "shfl" => sync::shuffle(d),
        "vote" => sync::vote(d),
        "match" => sync::match_values(d),
        "redux" => sync::reduce(d),
        "activemask" => sync::active_mask(d),
        "mma" => matrix::mma(d),
        "wgmma" => matrix::wgmma(d),
        "setmaxnreg" => matrix::set_registers(d),
        "wmma" => match d.require(&["load", "store", "mma"])? {
            "mma" => matrix::wmma_mma(d),
            direction => matrix::wmma_access(d, direction == "load"),
        },
        "ldmatrix" | "stmatrix" => matrix::load_or_store(d, opcode == "ldmatrix"),
        "vmad" => video::multiply_add(d),
        _ if opcode.starts_with('v') => video::combine(d, opcode),
        _ => Err(DecodeError::Unsupported),
    }
}
