//! One warp's share of a `wgmma`. It is computed synchronously; the checks ensure that no kernel
//! can observe the difference.

use std::ops::Range;

use zigkernel_ptx::{Space, Type};

use super::descriptor::Descriptor;
use super::movement::common;
use super::sum::{COLUMNS, Factors, HALF, dot, scale};
use crate::address::region_address;
use crate::fault::Cause;
use crate::lanes::{ALL, words};
use crate::machine::events::{Engine, SharedFactor, Sweep};
use crate::machine::executor::{Executor, Outcome};
use crate::machine::registers::Registers;
use crate::memory::Bytes;
use crate::number::{canonical, half_to_single};
use crate::program::{Access, Effect, Element, Factor, GroupProduct, Home, Reach, Role, WARPGROUP};
use crate::simd::widest;
use crate::swizzle::CHUNK;

const ROWS: usize = GroupProduct::ROWS;

/// A row of A or a column of B, as its bytes.
type Line = [u8; 32];

impl Executor<'_, '_> {
    #[inline(never)]
    pub(in crate::machine) fn start_product(
        &mut self,
        product: &GroupProduct,
        registers: &mut Registers<'_>,
    ) -> Outcome {
        let first_row = self.site.warp() % WARPGROUP * ROWS;
        let a = self.read_factor(product, Role::A, first_row..first_row + ROWS, registers)?;
        let b = self.read_factor(product, Role::B, 0..product.columns, registers)?;
        let accumulates = match registers[product.accumulates].truth() {
            0 => false,
            ALL => true,
            _ => {
                return Err(
                    Cause::BadProduct("all lanes must agree on whether to accumulate").in_lane(0)
                );
            }
        };
        widest(
            #[inline(always)]
            || {
                let mut sums = vec![0.0; ROWS * product.columns];
                if accumulates {
                    read_sums(product, registers, &mut sums);
                }
                accumulate(product, &a, &b, &mut sums);
                write_sums(product, &sums, registers);
            },
        );
        self.tally.moved.requests += 1;
        Ok(())
    }

    /// Reads the `wanted` lines of A or B, and returns their values one line after another.
    fn read_factor(
        &mut self,
        product: &GroupProduct,
        role: Role,
        wanted: Range<usize>,
        registers: &mut Registers<'_>,
    ) -> Outcome<Vec<f64>> {
        let factor = if role == Role::A { &product.a } else { &product.b };
        let mut lines = vec![Line::default(); wanted.len()];
        let (descriptor, is_transposed) = match factor.home {
            Home::Shared { descriptor, is_transposed } => (descriptor, is_transposed),
            Home::Registers(ref held) => {
                for (index, &register) in held.iter().enumerate() {
                    for (lane, bits) in registers[register].half(false).into_iter().enumerate() {
                        let (row, word) = GroupProduct::place_in_a(lane, index);
                        lines[row].as_chunks_mut().0[word] = bits.to_le_bytes();
                    }
                }
                return Ok(values(factor, &lines));
            }
        };

        let descriptor = Descriptor::new(common(&registers[descriptor], u64::MAX)?);
        let base = self.region_with(descriptor.start).ok_or_else(|| {
            Cause::BadProduct("the descriptor points to no shared memory").in_lane(0)
        })?;
        let access = Access { reach: Reach::Shared, ..Access::weak(Effect::Read, CHUNK as u8) };
        let region = self
            .view
            .region(Some(Space::Shared), base + descriptor.start, access)
            .map_err(|cause| cause.in_lane(0))?;
        let (mut runs, mut parts) = (Vec::new(), Vec::new());
        for chunk in descriptor.chunks(wanted.clone(), is_transposed) {
            let run = region
                .check_run(base + chunk.address, CHUNK, access)
                .map_err(|cause| cause.in_lane(0))?;
            let (own, mut bytes) =
                (chunk.lines.start - wanted.start..chunk.lines.end - wanted.start, [0; CHUNK]);
            region.bytes().read(run.start, &mut bytes);
            if is_transposed {
                for (line, element) in lines[own.clone()].iter_mut().zip(bytes.as_chunks::<2>().0) {
                    line.as_chunks_mut().0[chunk.depth] = *element;
                }
            } else {
                lines[own.start].as_chunks_mut().0[chunk.depth] = bytes;
            }
            runs.push(run);
            parts.push(own);
        }

        // The four warps share one read of B, so each counts a quarter of the bytes.
        self.tally.moved.shared_bytes +=
            (runs.len() * CHUNK / if role == Role::A { 1 } else { WARPGROUP }) as u64;
        let values = values(factor, &lines);
        if let Some(observer) = &mut self.observer {
            let sweep = Sweep {
                engine: Engine::Products,
                lane: 0,
                effect: Effect::Read,
                region,
                runs: &runs,
            };
            let is_finite = values.iter().fold(true, |all, value| all & value.is_finite());
            observer.shared_factor(
                &self.site,
                self.step,
                &SharedFactor { product, role, sweep, lines: &parts, is_finite },
            )?;
        }
        Ok(values)
    }

    /// Returns the address of the shared-memory region that a descriptor's `low_bits` point into.
    fn region_with(&self, low_bits: u64) -> Option<u64> {
        let has_them = |bytes: &Bytes| low_bits.wrapping_sub(bytes.skew()) < bytes.len() as u64;
        self.view
            .memory
            .shared
            .iter()
            .position(|bytes| bytes.as_ref().is_some_and(has_them))
            .map(region_address)
    }
}

fn values(factor: &Factor, lines: &[Line]) -> Vec<f64> {
    let (bytes, element) = (lines.as_flattened(), factor.element);
    let halves = bytes.as_chunks().0.iter().map(|&half| u32::from(u16::from_le_bytes(half)));
    let mut values: Vec<f64> = match element {
        Element::Plain(Type::Bf16) => {
            halves.map(|half| f32::from_bits(half << 16).into()).collect()
        }
        HALF => halves.map(|half| half_to_single(half).into()).collect(),
        _ => {
            let words = bytes.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
            words
                .flat_map(|word| {
                    (0..32).step_by(element.bits()).map(move |shift| element.value(word >> shift))
                })
                .collect()
        }
    };
    if factor.is_negated {
        for value in &mut values {
            *value = -*value;
        }
    }
    values
}

/// Returns the position of a lane's `index`th element in the row-major sums.
#[inline(always)]
fn position(product: &GroupProduct, lane: usize, index: usize) -> usize {
    let (row, column) = GroupProduct::place_in_result(lane, index);
    row * product.columns + column
}

#[inline(always)]
fn read_sums(product: &GroupProduct, registers: &Registers<'_>, sums: &mut [f64]) {
    let (element, packed) = (product.result, product.result.per_register());
    for index in 0..product.accumulators.len() * packed {
        let bits = registers[product.accumulators[index / packed]].half(false);
        for (lane, bits) in bits.into_iter().enumerate() {
            sums[position(product, lane, index)] = match element {
                Element::Plain(Type::F32) => f32::from_bits(bits).into(),
                _ => element.value((bits >> (index % packed * 16)).into()),
            };
        }
    }
}

#[inline(always)]
fn accumulate(product: &GroupProduct, a: &[f64], by_columns: &[f64], sums: &mut [f64]) {
    let (depth, width) = (product.depth(), product.columns);
    let mut b = vec![0.0; by_columns.len()];
    for (column, values) in by_columns.chunks(depth).enumerate() {
        for (step, &value) in values.iter().enumerate() {
            b[step * width + column] = value;
        }
    }
    let scales = |values: &[f64], factor: &Factor| {
        let least_normal = factor.element.least_normal();
        Vec::from_iter(values.iter().map(|&value| scale(value, least_normal)))
    };
    let (a_scales, b_scales) = (scales(a, &product.a), scales(&b, &product.b));
    let (b, b_scales, stride) = (b.as_chunks().0, b_scales.as_chunks().0, width / COLUMNS);
    let mut sums = sums.as_chunks_mut::<COLUMNS>().0.iter_mut();
    for (a, a_scales) in a.chunks(depth).zip(a_scales.chunks(depth)) {
        for (piece, sums) in (0..stride).zip(&mut sums) {
            let factors =
                Factors { a, a_scales, b: &b[piece..], b_scales: &b_scales[piece..], stride };
            *sums = dot(product.adder, &factors, *sums);
        }
    }
}

#[inline(always)]
fn write_sums(product: &GroupProduct, sums: &[f64], registers: &mut Registers<'_>) {
    for (index, &to) in product.accumulators.iter().enumerate() {
        let sum = |lane: usize, index| sums[position(product, lane, index)];
        let encoded =
            |lane, index| product.result.encode(sum(lane, index), product.saturates) as u32;
        let bits = match product.result {
            Element::Plain(Type::F32) => words(|lane| canonical(sum(lane, index) as f32).to_bits()),
            HALF => words(|lane| encoded(lane, 2 * index + 1) << 16 | encoded(lane, 2 * index)),
            _ => words(|lane| encoded(lane, index)),
        };
        registers[to].set_low(&bits, ALL);
    }
}
