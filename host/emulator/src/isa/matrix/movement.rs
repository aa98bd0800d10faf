//! Matrices between memory and registers.

use zigkernel_ptx::Type;

use super::element::Element;
use super::fragment::{Fragment, Role};
use super::{Shape, emit_for_warp, shape};
use crate::fault::Trap;
use crate::isa::D;
use crate::lanes::{LANES, Mask, Row};
use crate::machine::Machine;
use crate::memory::{Access, Effect};
use crate::program::{Address, DecodeError, Decoded, Register, Source};

/// A fragment's registers, as the one operand or the other.
enum Registers {
    Loaded(Vec<Register>),
    Stored(Vec<Source>),
}

struct Transfer {
    fragment: Fragment,
    registers: Registers,
    address: Address,
}

impl Transfer {
    fn read(d: D, fragment: Fragment, loads: bool) -> Decoded<Self> {
        let space = d.space();
        let (registers, address) = if loads {
            (Registers::Loaded(d.destinations(fragment.registers)?), d.address(space)?)
        } else {
            let address = d.address(space)?;
            (Registers::Stored(d.source_vector(fragment.registers, Type::B32)?), address)
        };
        Ok(Self { fragment, registers, address })
    }

    fn access(&self, size: usize) -> Access {
        Access::new(
            if matches!(self.registers, Registers::Loaded(_)) {
                Effect::Read
            } else {
                Effect::Write
            },
            size as u32,
        )
    }

    /// Moves each element to or from the address that `locate` gives for its row and column.
    fn run(
        &self,
        machine: &mut Machine<'_, '_>,
        locate: impl Fn((usize, usize)) -> u64,
    ) -> Result<(), Box<Trap>> {
        let stored: Vec<Row> = match &self.registers {
            Registers::Stored(sources) => {
                sources.iter().map(|source| *machine.registers.read(source)).collect()
            }
            Registers::Loaded(_) => Vec::new(),
        };
        let size = self.fragment.element.bits() / 8;
        let mut elements = vec![[0; LANES]; self.fragment.positions.len()];
        for (index, (positions, element)) in
            self.fragment.positions.iter().zip(&mut elements).enumerate()
        {
            let cells = machine.memory.resolve(
                self.address.space,
                &positions.map(&locate),
                self.address.offset,
                self.access(size),
                Mask::MAX,
            )?;
            _ = by_type!(size, T in [1 => u8, 2 => u16, 4 => u32, 8 => u64], {
                if stored.is_empty() { cells.load::<T>(0, element) } else { cells.store::<T>(0, &self.fragment.extract(&stored, index)) }
                Ok(())
            });
        }
        if let Registers::Loaded(targets) = &self.registers {
            targets
                .iter()
                .zip(self.fragment.pack(&elements))
                .for_each(|(&to, values)| machine.registers.write(to, &values, Mask::MAX));
        }
        Ok(())
    }
}

/// `ldmatrix` and `stmatrix`: up to four tiles of 8 × 8 halves, with a lane's address for each row.
pub(in crate::isa) fn load_or_store(d: D, loads: bool) -> Decoded {
    d.require(&["m8n8"])?;
    d.require(&["b16"])?;
    let rows = 8 * d.require(&["x1", "x2", "x4"])?[1..].parse().unwrap_or(1);
    let transposes = d.flag("trans");
    let transfer = Transfer::read(
        d,
        Fragment::new(Role::A, Shape { m: rows, n: 0, k: 8 }, Element::Plain(Type::F16))?,
        loads,
    )?;
    emit_for_warp(d, move |machine| {
        transfer.address.resolve(machine, transfer.access(16), Mask::MAX >> (LANES - rows))?;
        let starts = *machine.registers.read(&transfer.address.base);
        transfer.run(machine, |(row, column)| {
            let (row, column) =
                if transposes { (row / 8 * 8 + column, row % 8) } else { (row, column) };
            starts[row].wrapping_add(2 * column as u64)
        })
    })
}

/// `wmma.load` and `wmma.store`
pub(in crate::isa) fn wmma_access(d: D, loads: bool) -> Decoded {
    let role = match d.require(&["a", "b", "c", "d"])? {
        "a" => Role::A,
        "b" => Role::B,
        _ => Role::Accumulator,
    };
    let (by_rows, shape) = (d.require(&["row", "col"])? == "row", shape(d)?);
    let fragment = Fragment::for_wmma(
        role,
        shape,
        d.modifier(Element::from_name).ok_or(DecodeError::Unsupported)?,
    )?;
    let (size, dense) = (
        fragment.element.bits() as u64 / 8,
        if by_rows { fragment.columns } else { fragment.rows },
    );
    let transfer = Transfer::read(d, fragment, loads)?;
    let stride =
        if d.remaining() > 0 { d.source(Type::U32)? } else { Source::constant(dense as u64) };
    emit_for_warp(d, move |machine| {
        // Every lane has the same, and the start must be aligned.
        transfer.address.resolve(machine, transfer.access(16), 1)?;
        let (start, stride) = (
            machine.registers.read(&transfer.address.base)[0],
            machine.registers.read(&stride)[0] as u32,
        );
        transfer.run(machine, |(row, column)| {
            let (line, within) = if by_rows { (row, column) } else { (column, row) };
            start.wrapping_add((line as u64 * u64::from(stride) + within as u64) * size)
        })
    })
}
