//! Makes `@memcpy`, `@memmove` and `@memset` move whole words, where LLVM would loop over bytes.
//!
//! It runs after optimisation, when lengths and alignments are known, and when the copies that
//! only moved a value between variables have gone.

use crate::diagnostic::Result;
use crate::ir::{Instruction, Module};

/// LLVM writes a shorter copy out, in words.
const SHORTEST_LOOP: u64 = 128;

/// Whether `ptx`, made from `module` without this pass, may have such a loop. Optimisation does not
/// make one out of nothing.
pub(crate) fn is_needed(module: &Module, ptx: &str) -> bool {
    let stores_byte = |line: &str| line.contains("st.") && line.contains(".b8");
    ptx.lines().any(stores_byte)
        && module
            .functions
            .iter()
            .flat_map(|function| function.instructions())
            .any(|call| Loop::of(call).is_some())
}

pub(crate) fn run(module: &mut Module) -> Result<()> {
    let mut definitions = Vec::new();
    for call in module.functions.iter_mut().flat_map(|function| function.instructions_mut()) {
        let Some(found) = Loop::of(call) else { continue };
        call.set_callee(&found.symbol());
        definitions.push(found.definition());
    }
    definitions
        .iter()
        .try_for_each(|text| Module::parse(text).map(|definition| module.merge(definition)))
}

struct Loop {
    /// The address spaces of the destination and, for a copy, of the source.
    spaces: Vec<u32>,
    align: u64,
    may_overlap: bool,
}

impl Loop {
    fn of(call: &Instruction) -> Option<Self> {
        let (name, types) = call.callee()?.strip_prefix("llvm.mem")?.split_once(".p")?;
        let spaces: Vec<u32> =
            types.strip_suffix(".i64")?.split(".p").flat_map(str::parse).collect();
        let may_overlap = name == "move";
        if !may_overlap && !matches!(name, "cpy" | "set") {
            return None;
        }
        let arguments = call.arguments();
        let [.., len, "i1 false"] = arguments[..] else { return None };
        if len.rsplit(' ').next()?.parse().is_ok_and(|len: u64| len < SHORTEST_LOOP) {
            return None;
        }
        let align = |pointer: &&str| {
            pointer
                .split_once("align ")
                .and_then(|(_, rest)| rest.split(' ').next()?.parse().ok())
                .unwrap_or(1)
        };
        Some(Self {
            align: arguments[..spaces.len()].iter().map(align).min()?.min(16),
            spaces,
            may_overlap,
        })
    }

    fn symbol(&self) -> String {
        let spaces: String = self.spaces.iter().map(|space| format!(".p{space}")).collect();
        format!("zigkernel.words.{}{spaces}.{}", self.align, self.may_overlap)
    }

    /// Bytes may still lie on words, which is found out when they are moved. A move to a higher
    /// address starts at the end, and so in words only if its length is whole words.
    fn definition(&self) -> String {
        let size = if self.align == 1 { 4 } else { self.align };
        let word = if size == 16 { "<4 x i32>".to_owned() } else { format!("i{}", 8 * size) };
        let pointer = |index: usize| format!("ptr addrspace({})", self.spaces[index]);
        let (to, is_copy) = (pointer(0), self.spaces.len() == 2);
        let from = if is_copy { pointer(1) } else { "i8".to_owned() };
        // Only generic addresses can be compared.
        let bits = |name: &str, index: usize| match self.spaces.get(index) {
            None => format!("%{name}.bits = add i64 0, 0"),
            Some(0) => format!("%{name}.bits = ptrtoint ptr %{name} to i64"),
            Some(_) if !self.may_overlap || self.spaces[0] == self.spaces[1] => {
                format!("%{name}.bits = ptrtoint {} %{name} to i64", pointer(index))
            }
            Some(_) => format!(
                "%{name}.generic = addrspacecast {} %{name} to ptr\n  %{name}.bits = ptrtoint ptr %{name}.generic to i64",
                pointer(index)
            ),
        };
        let (to_bits, from_bits) = (bits("to", 0), bits("from", 1));
        let may_overlap = self.may_overlap;
        let unknown_bits = if self.align == 1 { size - 1 } else { 0 };

        // One loop from the byte `start` to `end`, by `step` bytes, which goes on to `next`.
        let part = |name: &str,
                    ty: &str,
                    step: u64,
                    (before, start): (&str, &str),
                    end: &str,
                    next: &str| {
            let value = if is_copy {
                format!(
                    "%{name}.from = getelementptr i8, {from} %from, i64 %{name}.offset\n  %{name}.value = load {ty}, {from} %{name}.from, align {step}"
                )
            } else {
                repeated_byte(name, step)
            };
            format!(
                "{name}:
  %{name}.at = phi i64 [ {start}, %{before} ], [ %{name}.next, %{name}.body ]
  %{name}.more = icmp ult i64 %{name}.at, {end}
  br i1 %{name}.more, label %{name}.body, label %{next}
{name}.body:
  %{name}.next = add nuw i64 %{name}.at, {step}
  %{name}.mirrored = sub i64 %len, %{name}.next
  %{name}.offset = select i1 %backward, i64 %{name}.mirrored, i64 %{name}.at
  {value}
  %{name}.to = getelementptr i8, {to} %to, i64 %{name}.offset
  store {ty} %{name}.value, {to} %{name}.to, align {step}
  br label %{name}"
            )
        };
        let words = part("words", &word, size, ("entry", "0"), "%whole", "bytes");
        let bytes = part("bytes", "i8", 1, ("words", "%whole"), "%len", "done");
        format!(
            "define internal void @{}({to} %to, {from} %from, i64 %len, i1 %volatile) alwaysinline {{
entry:
  {to_bits}
  {from_bits}
  %either = or i64 %to.bits, %from.bits
  %stray = and i64 %either, {unknown_bits}
  %is_higher = icmp ugt i64 %to.bits, %from.bits
  %backward = and i1 %is_higher, {may_overlap}
  %rounded = and i64 %len, -{size}
  %tail = sub i64 %len, %rounded
  %first = select i1 %backward, i64 %tail, i64 0
  %obstacle = or i64 %stray, %first
  %aligned = icmp eq i64 %obstacle, 0
  %whole = select i1 %aligned, i64 %rounded, i64 0
  br label %words
{words}
{bytes}
done:
  ret void
}}",
            self.symbol()
        )
    }
}

/// Instructions that make `%NAME.value` of `size` bytes, each of which is `%from`.
fn repeated_byte(name: &str, size: u64) -> String {
    match size {
        1 => format!("%{name}.value = add i8 %from, 0"),
        16 => format!(
            "{}\n  %{name}.one = bitcast i32 %{name}.lane.value to <1 x i32>\n  \
             %{name}.value = shufflevector <1 x i32> %{name}.one, <1 x i32> poison, <4 x i32> zeroinitializer",
            repeated_byte(&format!("{name}.lane"), 4)
        ),
        _ => {
            let (bits, ones) = (8 * size, (u64::MAX / 255) >> (64 - 8 * size));
            format!(
                "%{name}.byte = zext i8 %from to i{bits}\n  %{name}.value = mul i{bits} %{name}.byte, {ones}"
            )
        }
    }
}
