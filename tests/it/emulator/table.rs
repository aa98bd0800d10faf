//! Single instructions on many operands, each against its reference.

use zigkernel_pack::{Layout, Shape};

use super::harness::{Kernels, Words};
use crate::support::random;

/// The names of the registers without their numbers, from the widest, with their bits.
const REGISTERS: [(&str, u32); 4] = [("%x", 64), ("%r", 32), ("%h", 16), ("%p", 1)];

const BLOCK: usize = 64;

/// For operands and a result: whether it is right, or else what it should be. `None` where the ISA
/// does not say.
type Judge = Box<dyn Fn([u64; 4], u64) -> Option<Result<(), String>>>;

/// Instructions that write register 0 from registers 1 to 4.
#[derive(Default)]
pub(crate) struct Table(Vec<Entry>);

struct Entry {
    text: String,
    operands: Operands,
    judge: Judge,
}

enum Operands {
    /// Every pair of these, and then random ones.
    Edges(Vec<u64>),
    Listed(Vec<[u64; 4]>),
}

impl Table {
    /// `reference` gives the result, or `None` where the ISA does not say. The operands are every
    /// pair of `edges`, and then random ones.
    pub(crate) fn add<R: Into<Option<u64>>>(
        &mut self,
        text: impl ToString,
        edges: &[u64],
        reference: impl Fn([u64; 4]) -> R + 'static,
    ) {
        let text = text.to_string();
        let judge = exactly(&text, move |operands| reference(operands).into());
        self.0.push(Entry { text, operands: Operands::Edges(edges.to_vec()), judge });
    }

    /// Operands with their results, from the ISA or from a card. The report of the pack for a GPU
    /// machine has calls of this.
    pub(crate) fn add_known(&mut self, text: &str, values: &[(&[u64], u64)]) {
        let padded = |given: &[u64]| std::array::from_fn(|n| given.get(n).copied().unwrap_or(0));
        let values: Vec<_> =
            values.iter().map(|&(given, result)| (padded(given), result)).collect();
        let operands = Operands::Listed(values.iter().map(|&(operands, _)| operands).collect());
        let judge = exactly(text, move |operands| {
            values.iter().find(|(known, _)| *known == operands).map(|&(_, result)| result)
        });
        self.0.push(Entry { text: text.to_owned(), operands, judge });
    }

    /// For an instruction that may give any of several results.
    pub(crate) fn add_judged(
        &mut self,
        text: impl ToString,
        operands: Vec<[u64; 4]>,
        judge: impl Fn([u64; 4], u64) -> Option<Result<(), String>> + 'static,
    ) {
        let (text, operands) = (text.to_string(), Operands::Listed(operands));
        self.0.push(Entry { text, operands, judge: Box::new(judge) });
    }

    #[track_caller]
    pub(crate) fn check(self) {
        let body = |Entry { text, .. }: &Entry| format!("{text}; {}", widen_result(text));
        let kernels = Kernels::new("", &Vec::from_iter(self.0.iter().map(body)));
        let mut failures = Vec::new();
        for (index, Entry { text, operands, judge }) in self.0.iter().enumerate() {
            let rows = operands.rows();
            let layout = Layout::Instruction { operand_bits: operand_bits(text) };
            let shape = Shape::new((rows.len() / BLOCK) as u32, BLOCK as u32);
            let results = kernels.launch_as(text, layout, index, shape, &rows);
            let results = results.unwrap_or_else(|error| panic!("{text}: {error}"));
            let mut specified = 0;
            failures.extend(rows.iter().zip(results).find_map(|(row, [result, ..])| {
                let operands = [row[1], row[2], row[3], row[4]];
                let verdict = judge(operands, result)?;
                specified += 1;
                let expected = verdict.err()?;
                Some(format!("{text} of {operands:x?} is {result:x}, not {expected}"))
            }));
            assert!(specified > 0, "{text} was never checked");
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }
}

fn exactly(text: &str, reference: impl Fn([u64; 4]) -> Option<u64> + 'static) -> Judge {
    let mask = u64::MAX >> (64 - result_bits(text));
    Box::new(move |operands, result| {
        let expected = reference(operands)? & mask;
        Some(if result == expected { Ok(()) } else { Err(format!("{expected:x}")) })
    })
}

/// The width of the last register 0 that `text` names.
fn result_bits(text: &str) -> u32 {
    let last = REGISTERS.into_iter().max_by_key(|(name, _)| text.rfind(&format!("{name}0")));
    last.unwrap().1
}

/// For registers 1 to 4, the widest that `text` names. The first word may also be read from memory.
fn operand_bits(text: &str) -> [u32; 4] {
    let text = text.replace("[%row+8]", "%x1");
    [1, 2, 3, 4].map(|number| {
        let named = REGISTERS.iter().find(|(name, _)| text.contains(&format!("{name}{number}")));
        named.map_or(0, |&(_, bits)| bits)
    })
}

fn widen_result(text: &str) -> &'static str {
    match result_bits(text) {
        64 => "",
        32 => "cvt.u64.u32 %x0, %r0;",
        16 => "cvt.u64.u16 %x0, %h0;",
        _ => "selp.u64 %x0, 1, 0, %p0;",
    }
}

impl Operands {
    /// For whole blocks.
    fn rows(&self) -> Vec<Words> {
        let edges = match self {
            Self::Edges(edges) => edges,
            Self::Listed(list) => {
                let repeated = list.iter().cycle().take(list.len().next_multiple_of(BLOCK));
                return repeated.map(|&[a, b, c, d]| [0, a, b, c, d, 0, 0, 0]).collect();
            }
        };
        let mut words = random(7);
        let mut rows = Vec::new();
        for (&a, &b) in edges.iter().flat_map(|a| edges.iter().map(move |b| (a, b))) {
            for _ in 0..3 {
                let [c, d] = [(); 2].map(|()| edges[words.next().unwrap() as usize % edges.len()]);
                rows.push([0, a, b, c, d, 0, 0, 0]);
            }
        }
        let len = (rows.len() + 2000).next_multiple_of(BLOCK);
        rows.resize_with(len, || [(); 8].map(|()| words.next().unwrap()));
        rows
    }
}
