//! Has LLVM unroll the loops over a small array, if every index into the array is then a constant.
//!
//! By itself LLVM unrolls only short loops, so one `@splat` or one plain `for` can keep a whole array on the stack.
//!
//! ```text
//! %i = phi i64 [ 0, %Entry ], [ %next, %Loop ]
//! %slot = getelementptr [4 x i8], ptr %array, i64 %i
//! …
//! br i1 %is_done, label %End, label %Loop
//!     ↓
//! br i1 %is_done, label %End, label %Loop, !llvm.loop !{…, !{!"llvm.loop.unroll.full"}}
//! ```

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use zigkernel_llvm_ir::{
    Definitions, Function, Local, Metadata, Module, NodeId, Nodes, Operation, Value, Walk,
};

use super::loops::{CountedLoop, counted_loops};
use super::pointers::{MOST_PLACES, Pointers, touches};
use crate::passes::context::Context;
use crate::passes::error::Result;

/// The instructions that the loops over one array may have when they are unrolled.
const MOST_INSTRUCTIONS: u64 = 8192;

/// An element takes a register even if it is a byte.
const MOST_ELEMENTS: usize = 128;

/// The loops to unroll, by their positions.
type Loops = BTreeSet<usize>;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for position in 0..module.functions.len() {
        for latch in latches_to_mark(&module.functions[position], module) {
            let hint = unrolling_hint(&mut module.nodes);
            if let Some(branch) = module.functions[position].blocks[latch].instructions.last_mut() {
                branch.attachments.others.retain(|(kind, _)| kind != "llvm.loop");
                branch.attachments.others.push(("llvm.loop".to_owned(), hint));
            }
        }
    }
    Ok(())
}

fn latches_to_mark(function: &Function, module: &Module) -> BTreeSet<usize> {
    let pointers = Pointers::of(function, module);
    if pointers.roots.is_empty() || module.has_attribute(&function.attributes, "optsize") {
        return BTreeSet::new();
    }
    let counters = Counters::of(function);
    let (mut staying, mut wanted) =
        (pointers.escaped(function, module), BTreeMap::<_, Loops>::new());
    for touch in function.instructions().flat_map(|each| touches(&each.operation, module)) {
        let places = pointers.places(&touch).len();
        for variable in pointers.variables(touch.pointer).filter(|_| places > 1) {
            match counters.loops_behind(touch.pointer).filter(|_| places <= MOST_ELEMENTS) {
                Some(loops) => wanted.entry(variable).or_default().extend(loops),
                // `chosen_places` deals with it.
                None if places <= MOST_PLACES && pointers.is_in_bounds(&touch) => {}
                None => _ = staying.insert(variable),
            }
        }
    }
    wanted.retain(|variable, loops| {
        !staying.contains(variable) && counters.unrolled_size(function, loops) <= MOST_INSTRUCTIONS
    });
    wanted.into_values().flatten().map(|position| counters.loops[position].latch).collect()
}

/// The values that change with each round of a counted loop.
struct Counters<'f> {
    definitions: Definitions<'f>,
    loops: Vec<CountedLoop>,
    /// The loop in whose header each `phi` stands.
    owners: HashMap<&'f Local, usize>,
}

impl<'f> Counters<'f> {
    fn of(function: &'f Function) -> Self {
        let definitions = function.definitions();
        let (loops, mut owners) = (counted_loops(function, &definitions), HashMap::new());
        for (position, counted) in loops.iter().enumerate() {
            let code = function.blocks[counted.header].instructions.iter();
            let phis = code.filter(|each| matches!(each.operation, Operation::Phi { .. }));
            owners.extend(phis.filter_map(|phi| Some((phi.result.as_ref()?, position))));
        }
        Self { definitions, loops, owners }
    }

    /// The loops whose unrolling makes `pointer` a known place. `None` if it depends on anything else.
    fn loops_behind(&self, pointer: &Value) -> Option<Loops> {
        let (mut loops, mut seen) = (Loops::new(), HashSet::new());
        let mut pending = vec![pointer.as_local()?.clone()];
        while let Some(name) = pending.pop() {
            if !seen.insert(name.clone()) {
                continue;
            }
            match self.definitions.get(&name)? {
                Operation::Alloca { .. } => {}
                Operation::Phi { incoming, .. } => {
                    loops.insert(*self.owners.get(&name)?);
                    pending
                        .extend(incoming.iter().filter_map(|(value, _)| value.as_local().cloned()));
                }
                arithmetic @ (Operation::Binary { .. }
                | Operation::Cast { .. }
                | Operation::Compare { .. }
                | Operation::Select { .. }
                | Operation::Freeze(_)
                | Operation::ElementPointer { .. }) => pending.extend(arithmetic.locals()),
                _ => return None,
            }
        }
        Some(loops)
    }

    fn unrolled_size(&self, function: &Function, loops: &Loops) -> u64 {
        let loops = || loops.iter().map(|&position| &self.loops[position]);
        let blocks = BTreeSet::from_iter(loops().flat_map(|each| &each.blocks));
        let unrolled = |block: &usize| {
            let rounds = loops().filter(|each| each.blocks.contains(block)).map(|each| each.rounds);
            rounds.fold(function.blocks[*block].instructions.len() as u64, u64::saturating_mul)
        };
        blocks.into_iter().map(unrolled).fold(0, u64::saturating_add)
    }
}

/// Each loop needs a node of its own, which starts with itself.
fn unrolling_hint(nodes: &mut Nodes) -> NodeId {
    let full = Metadata::Tuple(vec![Metadata::Text(b"llvm.loop.unroll.full".to_vec())]);
    nodes.add_distinct(|own| Metadata::Tuple(vec![Metadata::Node(own), full]))
}
