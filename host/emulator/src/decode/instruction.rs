//! Adds one instruction to its function.

use zigkernel_ptx::Instruction;

use super::decoder::Decoder;
use super::draft::Draft;
use super::error::{DecodeError, LoadError};
use super::isa;
use super::names::Kind;
use crate::lanes::ALL;
use crate::program::{
    Action, Collective, Compute, Exit, ExitKind, Flow, Logic, Meeting, Missing, Op, Operation,
    Origin, Predicate, Step,
};

pub(super) fn add<'a>(
    draft: &mut Draft<'_, 'a>,
    instruction: &Instruction<'a>,
    origin: Origin,
) -> Result<(), LoadError> {
    let invalid =
        |problem| LoadError::invalid(instruction.line, format!("`{instruction}`: {problem}"));
    let mut decoder = Decoder::new(draft, instruction);
    let guard = instruction.guard.as_ref().map(|guard| decoder.predicate_of(guard)).transpose();
    let guard = guard.map_err(|_| invalid("its predicate is not declared".to_owned()))?;

    match isa::decode(instruction.opcode, &mut decoder) {
        Ok(()) if decoder.is_all_read() => {}
        Ok(()) | Err(DecodeError::Unsupported) => give_up(&mut decoder, None, &origin),
        Err(DecodeError::Lacks(name)) => give_up(&mut decoder, Some(name), &origin),
        Err(DecodeError::Undefined(name)) => {
            return Err(invalid(format!("`{name}` is not defined")));
        }
    }
    let Decoder { actions, exit, converges, flow, marks, .. } = decoder;

    if converges {
        let members = draft.constant(ALL.into());
        let (operands, results) = (Vec::new(), Vec::new());
        let meeting = Collective { meeting: Meeting::Barrier, members, operands, results };
        let step =
            Step { guard, flow: Flow::default(), origin: origin.clone(), is_instruction: false };
        draft.end_block(Exit { kind: ExitKind::Collective(meeting), step });
    }
    let block = draft.block();
    block.len += 1;
    block.polls |= marks.polls;
    block.stores |= marks.stores;
    let Some(kind) = exit else {
        add_step(draft, actions, Step { guard, flow, origin, is_instruction: true });
        return Ok(());
    };
    if !actions.is_empty() {
        add_step(
            draft,
            actions,
            Step { guard, flow: Flow::default(), origin: origin.clone(), is_instruction: false },
        );
    }
    draft.end_block(Exit { kind, step: Step { guard, flow, origin, is_instruction: true } });
    Ok(())
}

fn give_up(decoder: &mut Decoder<'_, '_, '_>, lacking: Option<String>, origin: &Origin) {
    let name = lacking.clone().unwrap_or_else(|| origin.instruction.clone());
    decoder.draft.module.program.missing.push(Missing { name, ptx_line: origin.ptx_line });
    decoder.actions = vec![Action::Unsupported(lacking.map(Box::from))];
    decoder.exit = None;
}

fn add_step(draft: &mut Draft<'_, '_>, actions: Vec<Action>, step: Step) {
    let index = draft.block().steps.len() as u32;
    let op = |action, guard| Op::new(action, guard, index);
    let mut guard = step.guard;
    // Copy the guard if the instruction overwrites it, or its later ops would see the new value.
    if let Some(Predicate { register, .. }) = &mut guard
        && step.flow.writes.contains(register)
    {
        let to = draft.names.new_register(Kind::Temporary);
        let operation = Operation::Predicate(Logic::Or);
        let copy = Compute { operation, to, from: [*register; 4], count: 2 };
        draft.block().ops.push(op(Action::Compute(copy), None));
        *register = to;
    }
    let block = draft.block();
    block.ops.extend(actions.into_iter().map(|action| op(action, guard)));
    block.steps.push(step);
}
