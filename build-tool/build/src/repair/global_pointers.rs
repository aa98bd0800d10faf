//! Says that the pointers inside a kernel's slices and structs are to global memory.
//!
//! LLVM assumes that only of a pointer that is a parameter by itself. Any other gets generic loads,
//! which are slower and cannot use the read-only cache.

use crate::ir::{Aggregate, Instruction, Module};

/// An array with more pointers is indexed through memory, where the knowledge is lost anyway.
const LONGEST_ARRAY: usize = 32;

/// A type with its pointers made global, and the way to each of them.
struct Globalized {
    ty: String,
    pointers: Vec<Vec<usize>>,
}

pub(super) fn run(module: &mut Module) {
    for position in 0..module.functions.len() {
        if !module.functions[position].is_kernel() {
            continue;
        }
        for index in 0..module.functions[position].params.len() {
            let param = module.functions[position].params[index].clone();
            let Some((ty, value)) =
                param.rsplit_once(' ').filter(|(ty, _)| module.aggregate(ty).is_some())
            else {
                continue;
            };
            let Globalized { ty: global, pointers } = globalize(module, ty);
            if pointers.is_empty() {
                continue;
            }

            // The two types have one layout, so the value changes from one to the other in memory.
            let name = format!("%global.{index}");
            let mut lines = vec![
                format!("{name}.slot = alloca {ty}"),
                format!("store {global} {name}, ptr {name}.slot"),
            ];
            for (number, path) in pointers.iter().enumerate() {
                let indices =
                    |ty: &str| path.iter().map(|step| format!(", {ty}{step}")).collect::<String>();
                let leaf = format!("{name}.{number}");
                lines.extend([
                    format!("{leaf} = extractvalue {global} {name}{}", indices("")),
                    format!("{leaf}.generic = addrspacecast ptr addrspace(1) {leaf} to ptr"),
                    format!(
                        "{leaf}.slot = getelementptr {ty}, ptr {name}.slot, i32 0{}",
                        indices("i32 ")
                    ),
                    format!("store ptr {leaf}.generic, ptr {leaf}.slot"),
                ]);
            }
            lines.push(format!("{name}.value = load {ty}, ptr {name}.slot"));

            let kernel = &mut module.functions[position];
            kernel.replace_uses(value, &format!("{name}.value"));
            kernel.prepend(lines.iter().map(|line| Instruction::new(line)));
            kernel.params[index] = format!("{global} {name}");
        }
    }
}

fn globalize(module: &Module, ty: &str) -> Globalized {
    let below = |step: usize, inner: &Globalized| -> Vec<Vec<usize>> {
        inner.pointers.iter().map(|path| [&[step], &path[..]].concat()).collect()
    };
    match module.aggregate(ty) {
        None if ty == "ptr" => {
            Globalized { ty: "ptr addrspace(1)".to_owned(), pointers: vec![Vec::new()] }
        }
        Some(Aggregate::Array { len: len @ ..=LONGEST_ARRAY, element }) => {
            let element = globalize(module, element);
            Globalized {
                ty: format!("[{len} x {}]", element.ty),
                pointers: (0..len).flat_map(|step| below(step, &element)).collect(),
            }
        }
        Some(Aggregate::Struct { fields, is_packed }) => {
            let fields: Vec<_> = fields.iter().map(|field| globalize(module, field)).collect();
            let list = fields.iter().map(|field| &*field.ty).collect::<Vec<_>>().join(", ");
            Globalized {
                ty: if is_packed { format!("<{{ {list} }}>") } else { format!("{{ {list} }}") },
                pointers: fields
                    .iter()
                    .enumerate()
                    .flat_map(|(step, field)| below(step, field))
                    .collect(),
            }
        }
        _ => Globalized { ty: ty.to_owned(), pointers: Vec::new() },
    }
}
