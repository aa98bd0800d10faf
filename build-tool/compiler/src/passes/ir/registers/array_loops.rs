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

use super::loops::{Loop, loops};
use super::pointers::{MOST_ELEMENTS, MOST_PLACES, Pointers, base_of, touches};
use crate::passes::context::Context;
use crate::passes::error::Result;

/// The instructions that the loops over one array may have when they are unrolled.
const MOST_INSTRUCTIONS: u64 = 8192;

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
    let counters = Counters::of(function, module);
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

/// The values that change with each round of a loop.
struct Counters<'f> {
    module: &'f Module,
    definitions: Definitions<'f>,
    loops: Vec<Loop<'f>>,
    /// The loop in whose header each `phi` stands.
    owners: HashMap<&'f Local, usize>,
}

impl<'f> Counters<'f> {
    fn of(function: &'f Function, module: &'f Module) -> Self {
        let definitions = function.definitions();
        let (loops, mut owners) = (loops(function, &definitions), HashMap::new());
        for (position, each) in loops.iter().enumerate() {
            let code = function.blocks[each.header].instructions.iter();
            let phis = code.filter(|each| matches!(each.operation, Operation::Phi { .. }));
            owners.extend(phis.filter_map(|phi| Some((phi.result.as_ref()?, position))));
        }
        Self { module, definitions, loops, owners }
    }

    /// The loops whose unrolling makes `pointer` a known place. `None` if it, or the end of one of those loops, depends
    /// on anything but constants.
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
                    let owner = self.owners.get(&name).copied();
                    loops.extend(owner);
                    let inputs = incoming
                        .iter()
                        .map(|(value, _)| value)
                        .chain(owner.map(|position| self.loops[position].condition));
                    pending.extend(inputs.filter_map(Value::as_local).cloned());
                }
                operation if self.can_be_folded(operation) => pending.extend(operation.locals()),
                _ => return None,
            }
        }
        Some(loops)
    }

    /// Whether constant operands give it a constant result.
    fn can_be_folded(&self, operation: &Operation) -> bool {
        use Operation::{Binary, Call, Cast, Compare, ElementPointer, Freeze, Load, Select};

        match operation {
            Binary { .. }
            | Cast { .. }
            | Compare { .. }
            | ElementPointer { .. }
            | Freeze(_)
            | Select { .. } => true,
            Call(call) => {
                matches!(call.intrinsic(), Some("umin" | "umax" | "smin" | "smax" | "usub.sat"))
            }
            Load { pointer, .. } => self.is_in_table(&pointer.value),
            _ => false,
        }
    }

    fn is_in_table(&self, pointer: &Value) -> bool {
        let Value::Symbol(symbol) = base_of(pointer, &self.definitions) else { return false };
        self.module.global(symbol).is_some_and(|global| global.is_constant)
    }

    fn unrolled_size(&self, function: &Function, loops: &Loops) -> u64 {
        let loops = || loops.iter().map(|&position| &self.loops[position]);
        let blocks = BTreeSet::from_iter(loops().flat_map(|each| &each.blocks));
        // A loop whose end depends on another's counter seldom has more rounds than that one.
        let guess = loops().filter_map(|each| each.rounds).max().unwrap_or(MOST_PLACES as u64);
        let unrolled = |block: &usize| {
            let rounds = loops()
                .filter(|each| each.blocks.contains(block))
                .map(|each| each.rounds.unwrap_or(guess));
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
