//! Sends `@sin`, `@rem` and the like to the device library's routines.
//!
//! LLVM has no library to call for them on a GPU, and what it does without one is inexact. The
//! routines are for `f32` and `f64`; an `f16` goes through `f32`, and a vector lane by lane.

use std::collections::BTreeSet;

use crate::config::Float;
use crate::diagnostic::Result;
use crate::ir::{Function, Instruction, Line, Module};

const INTRINSICS: [&str; 9] = ["sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "pow"];

/// Functions of `std.math` that are wrong for some arguments or less exact than CUDA's. Each is in
/// a file of its name.
const REPLACED: [&str; 4] = ["pow", "sinh", "tanh", "acosh"];

/// One operation on one type.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Routine {
    name: String,
    ty: String,
}

/// `library` gives a module that defines the routines with these symbols.
pub(super) fn run(
    module: &mut Module,
    float: Float,
    library: impl Fn(&BTreeSet<String>) -> Result<Module>,
) -> Result<()> {
    let mut wanted = BTreeSet::new();
    for function in &mut module.functions {
        wanted.extend(replace_body(function, float));
        // The user's own `@mulAdd` is refused instead.
        let unfuses = float == Float::Deterministic && function.symbol.starts_with("math.");
        for instruction in function.instructions_mut() {
            wanted.extend(redirect(instruction, float, unfuses));
        }
    }

    let (mut pending, mut symbols) = (Vec::from_iter(wanted), BTreeSet::new());
    while let Some(routine) = pending.pop() {
        match routine.wrapper(float) {
            Some((text, inner)) => {
                pending.push(inner);
                module.merge(Module::parse(&text)?);
            }
            None => _ = symbols.insert(routine.symbol(float)),
        }
    }
    if !symbols.is_empty() {
        module.merge(library(&symbols)?);
    }
    Ok(())
}

fn redirect(instruction: &mut Instruction, float: Float, unfuses: bool) -> Option<Routine> {
    if instruction.opcode == "frem" {
        let [.., ty, left, right] = &instruction.words[..] else { return None };
        let routine = Routine { name: "rem".to_owned(), ty: ty.clone() };
        let call = format!("call {ty} @{}({ty} {left} {ty} {right})", routine.symbol(float));
        *instruction = Instruction {
            result: instruction.result.take(),
            debug: instruction.debug,
            ..Instruction::new(&call)
        };
        return Some(routine);
    }
    let (name, _) = instruction
        .callee()?
        .strip_prefix("llvm.")?
        .split_once('.')
        .filter(|(name, _)| INTRINSICS.contains(name) || unfuses && *name == "fma")?;
    let routine = Routine { name: name.to_owned(), ty: instruction.result_type()?.to_owned() };
    instruction.set_callee(&routine.symbol(float));
    Some(routine)
}

fn replace_body(function: &mut Function, float: Float) -> Option<Routine> {
    let ty = function.prefix.last().filter(|ty| matches!(ty.as_str(), "float" | "double"))?;
    let name = REPLACED
        .iter()
        .find(|name| function.symbol.starts_with(&format!("math.{name}.{name}__")))?;
    let routine = Routine { name: (*name).to_owned(), ty: ty.clone() };
    let call =
        format!("%result = call {ty} @{}({})", routine.symbol(float), function.params.join(", "));
    let lines =
        [call, format!("ret {ty} %result")].map(|line| Line::Instruction(Instruction::new(&line)));
    function.body = Some([Line::Label("Entry".to_owned())].into_iter().chain(lines).collect());
    Some(routine)
}

impl Routine {
    /// The number of lanes and their type.
    fn vector(&self) -> Option<(u32, &str)> {
        let (lanes, element) = self.ty.strip_prefix('<')?.strip_suffix('>')?.split_once(" x ")?;
        Some((lanes.parse().ok()?, element))
    }

    fn symbol(&self, float: Float) -> String {
        let (lanes, element) = self
            .vector()
            .map_or((String::new(), &*self.ty), |(lanes, element)| (format!("v{lanes}"), element));
        let bits = match element {
            "half" => 16,
            "float" => 32,
            _ => 64,
        };
        let is_fast =
            float == Float::Fast && self.ty == "float" && INTRINSICS.contains(&&*self.name);
        format!("zigkernel.{}.{lanes}f{bits}{}", self.name, if is_fast { ".fast" } else { "" })
    }

    /// Its definition in terms of a simpler routine, unless the library has it.
    fn wrapper(&self, float: Float) -> Option<(String, Self)> {
        let ty = &self.ty;
        let params = match &*self.name {
            "fma" => &["%x", "%y", "%z"][..],
            "rem" | "pow" => &["%x", "%y"],
            _ => &["%x"],
        };
        let list = |ty: &str, suffix: &str| {
            params
                .iter()
                .map(|param| format!("{ty} {param}{suffix}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let element =
            self.vector().map(|(_, element)| element).or((ty == "half").then_some("float"))?;
        let inner = Self { name: self.name.clone(), ty: element.to_owned() };
        let call = |suffix: &str| {
            format!(
                "  %part{suffix} = call {element} @{}({})\n",
                inner.symbol(float),
                list(element, suffix)
            )
        };

        let mut body = String::new();
        if let Some((lanes, _)) = self.vector() {
            let mut so_far = "poison".to_owned();
            for lane in 0..lanes {
                body.extend(params.iter().map(|param| {
                    format!("  {param}.{lane} = extractelement {ty} {param}, i32 {lane}\n")
                }));
                body += &call(&format!(".{lane}"));
                body += &format!(
                    "  %lanes.{lane} = insertelement {ty} {so_far}, {element} %part.{lane}, i32 {lane}\n"
                );
                so_far = format!("%lanes.{lane}");
            }
            body += &format!("  ret {ty} {so_far}\n");
        } else {
            body.extend(
                params
                    .iter()
                    .map(|param| format!("  {param}.wide = fpext half {param} to float\n")),
            );
            body += &call(".wide");
            body += "  %result = fptrunc float %part.wide to half\n  ret half %result\n";
        }
        Some((
            format!("define internal {ty} @{}({}) {{\n{body}}}", self.symbol(float), list(ty, "")),
            inner,
        ))
    }
}
