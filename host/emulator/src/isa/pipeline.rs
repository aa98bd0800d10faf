//! `cp.async`

use zigkernel_ptx::{Space, Type};

use super::D;
use super::access::ordering;
use crate::check::Rule;
use crate::fault::Trap;
use crate::lanes::{LANES, mask_where};
use crate::machine::{AsyncCopy, Machine};
use crate::memory::{Access, Effect};
use crate::program::{DecodeError, Decoded, Source};

pub(super) fn copy_async(d: D) -> Decoded {
    d.require(&["async"])?;
    d.set_rule(Rule::Strict { reads_memory: true });
    let (commits, keeps) = match d.one_of(&["commit_group", "wait_group", "wait_all"]) {
        None => return start(d),
        Some("commit_group") => (true, u64::MAX),
        Some("wait_group") => (false, d.immediate()?),
        Some(_) => (true, 0),
    };
    d.emit(Box::new(move |machine, mask| {
        if commits {
            machine.copies.commit(mask);
        }
        machine.copies.finish(mask, keeps).iter().try_for_each(|copy| land(machine, copy))
    }));
    Ok(())
}

fn start(d: D) -> Decoded {
    ordering(d);
    if (d.space(), d.space()) != (Some(Space::Shared), Some(Space::Global)) {
        return Err(DecodeError::Unsupported);
    }
    let (to, from) = (d.address(Some(Space::Shared))?, d.address(Some(Space::Global))?);
    let size @ (4 | 8 | 16) = d.immediate()? else {
        return Err(DecodeError::Invalid("the size must be 4, 8 or 16".to_owned()));
    };
    // How much comes from the source; the rest is zeros.
    let taken = match d.remaining() {
        0 => Source::constant(size),
        _ if d.is_predicate_next() => {
            let ignores = d.source(Type::Pred)?;
            d.compute([ignores], move |[ignores]: [bool; 1]| if ignores { 0 } else { size })
        }
        _ => d.source(Type::U32)?,
    };

    d.emit(Box::new(move |machine, mask| {
        let (base, taken) = (machine.registers.read(&from.base), machine.registers.read(&taken));
        let mut words = vec![[0; LANES]; size as usize / 4];
        let whole = mask & mask_where(taken, |taken| taken as u32 >= size as u32);
        if whole != 0 {
            let cells = machine.memory.resolve(
                from.space,
                base,
                from.offset,
                Access::new(Effect::Read, size as u32),
                whole,
            )?;
            words
                .iter_mut()
                .enumerate()
                .for_each(|(element, word)| cells.load::<u32>(element, word));
        }
        for byte in 0..size {
            let (partial, mut bytes) = (
                mask & !whole & mask_where(taken, |taken| u64::from(taken as u32) > byte),
                [0; LANES],
            );
            if partial != 0 {
                let offset = from.offset.wrapping_add(byte);
                machine
                    .memory
                    .resolve(from.space, base, offset, Access::new(Effect::Read, 1), partial)?
                    .load::<u8>(0, &mut bytes);
                words[byte as usize / 4]
                    .iter_mut()
                    .zip(bytes)
                    .for_each(|(word, value)| *word |= value << (8 * (byte % 4)));
            }
        }

        // A bad destination is this instruction's fault, not that of the wait.
        to.resolve(machine, Access::new(Effect::Write, size as u32), mask)?;
        let to = machine.registers.read(&to.base).map(|address| address.wrapping_add(to.offset));
        machine
            .copies
            .start(AsyncCopy { mask, to, words })
            .map_or(Ok(()), |oldest| land(machine, &oldest))
    }));
    Ok(())
}

fn land(machine: &Machine<'_, '_>, copy: &AsyncCopy) -> Result<(), Box<Trap>> {
    let access = Access::new(Effect::Write, 4 * copy.words.len() as u32);
    let cells = machine.memory.resolve(Some(Space::Shared), &copy.to, 0, access, copy.mask)?;
    copy.words.iter().enumerate().for_each(|(element, word)| cells.store::<u32>(element, word));
    Ok(())
}
