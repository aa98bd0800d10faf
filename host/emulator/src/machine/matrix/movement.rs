//! Moves matrices between memory and registers. A matrix's lines pass through a staging buffer (the
//! tile), from which each lane takes its elements.

use crate::fault::Cause;
use crate::lanes::{ALL, LANES, Mask, Row, first_lane, lanes, mask_where};
use crate::machine::contents::Contents;
use crate::machine::executor::{Executor, Outcome};
use crate::machine::observer::Touch;
use crate::machine::registers::Registers;
use crate::program::{MatrixTransfer, Rows};

/// The size of the largest matrix. `Tile` adds padding so that any element can be read as 8 bytes.
const TILE: usize = 1024;
type Tile = [u8; TILE + 8];

impl Executor<'_, '_> {
    #[inline(never)]
    pub(in crate::machine) fn load_matrix(
        &mut self,
        transfer: &MatrixTransfer,
        registers: &mut Registers<'_>,
    ) -> Outcome {
        let (access, mut tile) = (transfer.access, [0; TILE + 8]);
        let (size, word) = (usize::from(access.size), access.size.min(8));
        self.each_round(transfer, registers, |executor, first, base, mask| {
            executor.each_part(&transfer.address, base, access, mask, |executor, part| {
                executor.tell(|| part.touch(access))?;
                for lane in lanes(part.cells.mask()) {
                    for element in 0..size.div_ceil(8) {
                        let bits = part.cells.load_lane(lane, element, word);
                        *eight_at(&mut tile, (first + lane) * size + 8 * element) =
                            bits.to_le_bytes();
                    }
                }
                Ok(())
            })
        })?;

        let element = transfer.matrix.fragment.element;
        let (bits, kept) = (element.bits(), u64::MAX >> (64 - element.bits()));
        for (&to, parts) in
            transfer.matrix.registers.iter().zip(transfer.places.chunks(element.per_register()))
        {
            let mut values = [0; LANES];
            for (part, places) in parts.iter().enumerate() {
                for (value, &place) in values.iter_mut().zip(places) {
                    *value |= (u64::from_le_bytes(*eight_at(&mut tile, place.into())) & kept)
                        << (part * bits);
                }
            }
            *registers[to].row_mut(ALL) = Row::from_fn(|lane| values[lane]);
        }
        Ok(())
    }

    #[inline(never)]
    pub(in crate::machine) fn store_matrix(
        &mut self,
        transfer: &MatrixTransfer,
        registers: &mut Registers<'_>,
    ) -> Outcome {
        let (element, mut tile) = (transfer.matrix.fragment.element, [0; TILE + 8]);
        let bytes = element.bits() / 8;
        for (&from, parts) in
            transfer.matrix.registers.iter().zip(transfer.places.chunks(element.per_register()))
        {
            let row = registers[from].spelt_row();
            for (part, places) in parts.iter().enumerate() {
                for (lane, &place) in places.iter().enumerate() {
                    tile[place.into()..][..bytes]
                        .copy_from_slice(&row.get(lane).to_le_bytes()[part * bytes..][..bytes]);
                }
            }
        }

        let (access, size) = (transfer.access, usize::from(transfer.access.size));
        self.each_round(transfer, registers, |executor, first, base, mask| {
            executor.each_part(&transfer.address, base, access, mask, |executor, part| {
                let stored_byte = |lane: usize, offset: usize| tile[(first + lane) * size + offset];
                executor
                    .tell(|| Touch { stored_byte: Some(&stored_byte), ..part.touch(access) })?;
                for element in 0..size.div_ceil(8) {
                    let piece = |lane| {
                        u64::from_le_bytes(*eight_at(
                            &mut tile,
                            (first + lane) * size + 8 * element,
                        ))
                    };
                    part.cells.store(element, access.size.min(8), &Row::from_fn(piece));
                }
                Ok(())
            })
        })
    }

    /// Calls `visit` for each batch of up to 32 pieces, one per lane. It passes the index of the
    /// first piece, the pieces' addresses, and the lanes that have a piece.
    #[inline(always)]
    fn each_round(
        &mut self,
        transfer: &MatrixTransfer,
        registers: &mut Registers<'_>,
        mut visit: impl FnMut(&mut Self, usize, &mut Contents, Mask) -> Outcome,
    ) -> Outcome {
        let MatrixTransfer { address, access, .. } = transfer;
        let first_lanes = |count: usize| ALL >> LANES.saturating_sub(count);
        let (count, line_bytes, stride, alignment) = match transfer.rows {
            Rows::ByLane { count, checks_all_lanes } => {
                if checks_all_lanes {
                    self.each_part(address, &mut registers[address.base], *access, ALL, |_, _| {
                        Ok(())
                    })?;
                }
                return visit(self, 0, &mut registers[address.base], first_lanes(count));
            }
            Rows::Strided { count, line_bytes, stride, alignment } => {
                (count, line_bytes, stride, alignment)
            }
        };

        let start = common(
            &registers[address.base],
            if address.is_narrow { u32::MAX.into() } else { u64::MAX },
        )?;
        let stride = common(&registers[stride], u32::MAX.into())?
            * transfer.matrix.fragment.element.bits() as u64
            / 8;
        // The CUDA guide only requires a stride to be a multiple of 16 bytes.
        for (part, value, bytes) in [
            ("start", start.wrapping_add(address.offset), alignment),
            ("stride", stride, alignment.min(16)),
        ] {
            if !value.is_multiple_of(bytes) {
                return Err(Cause::MisalignedMatrix { part, bytes }.in_lane(0));
            }
        }
        let size = usize::from(access.size);
        let in_line = (line_bytes / size).ilog2();
        for first in (0..count << in_line).step_by(LANES) {
            let mut base = Contents::from_fn(|lane| {
                let (line, piece) =
                    ((first + lane) >> in_line, (first + lane) & ((1 << in_line) - 1));
                start.wrapping_add(line as u64 * stride + (piece * size) as u64)
            });
            visit(self, first, &mut base, first_lanes((count << in_line) - first))?;
        }
        Ok(())
    }
}

#[inline(always)]
fn eight_at(tile: &mut Tile, place: usize) -> &mut [u8; 8] {
    tile[place % TILE..].first_chunk_mut().expect("the tile has 8 bytes to spare")
}

/// Returns a value masked by `bits`, and faults unless that is the same in every lane.
pub(super) fn common(values: &Contents, bits: u64) -> Outcome<u64> {
    let first = values.lane(0);
    if values.line().is_some_and(|line| line.step == 0) {
        return Ok(first & bits);
    }
    match mask_where(|lane| (values.lane(lane) ^ first) & bits != 0) {
        0 => Ok(first & bits),
        others => Err(Cause::ScatteredMatrix.in_lane(first_lane(others))),
    }
}
