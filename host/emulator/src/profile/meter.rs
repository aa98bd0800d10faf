//! The profiler on one core.

use std::collections::HashMap;
use std::sync::Mutex;

use zigkernel_ptx::Type;

use super::memo::{BySpace, Memo, Request};
use super::placement::Placement;
use super::tally::{BlockTally, Caller, StepTally, Tally};
use super::traffic::{self, Kind};
use crate::lanes::{ALL, LANES, Mask, first_lane, mask_where};
use crate::lock::lock;
use crate::machine::{Contents, Launch, Meter, Registers, Site, Volume};
use crate::program::{
    Action, Address, AsyncCopy, Block, Element, ExitKind, MatrixTransfer, Op, Rows,
};
use crate::simd::widest_with;

/// Counts the work of one core, and adds its counts to `sum` when dropped.
pub(crate) struct CoreMeter<'a> {
    blocks: Blocks,
    placement: Placement,
    sum: &'a Mutex<Tally>,
}

struct Blocks {
    /// Indexed by the number of the basic block.
    own: Vec<Option<Box<BlockMeter>>>,
    /// Basic blocks without source lines, which are attributed to their caller. Keyed by block
    /// number and the call's line in the PTX.
    called: HashMap<(u32, u32), BlockMeter>,
}

struct BlockMeter {
    caller: Option<Caller>,
    tally: BlockTally,
    steps: Vec<Option<Box<StepMeter>>>,
}

#[derive(Default)]
struct StepMeter {
    tally: StepTally,
    memo: Memo,
    /// The cache for the source address of an asynchronous copy.
    second_memo: Option<Box<Memo>>,
}

impl BlockMeter {
    #[cold]
    fn new(block: &Block, caller: Option<Caller>) -> Self {
        Self {
            caller,
            tally: BlockTally::default(),
            steps: block.steps.iter().map(|_| None).collect(),
        }
    }
}

impl<'a> CoreMeter<'a> {
    pub(crate) fn new(launch: &Launch<'_>, sum: &'a Mutex<Tally>) -> Self {
        let own = (0..launch.program.block_count).map(|_| None).collect();
        Self {
            blocks: Blocks { own, called: HashMap::new() },
            placement: Placement::new(launch),
            sum,
        }
    }
}

impl Blocks {
    #[inline(always)]
    fn of<'l>(&mut self, site: &Site<'_, 'l>, block: &'l Block) -> &mut BlockMeter {
        if site.is_in_call()
            && let Some(step) = block.all_steps().next().filter(|step| step.origin.source.is_none())
            && let call = site.nearest_line(step)
            && let Some((file, line, _)) = &call.source
        {
            let new = || BlockMeter::new(block, Some(Caller { file: file.clone(), line: *line }));
            return self.called.entry((block.number, call.ptx_line)).or_insert_with(new);
        }
        self.own[block.number as usize]
            .get_or_insert_with(|| Box::new(BlockMeter::new(block, None)))
    }
}

impl<'l> Meter<'l> for CoreMeter<'_> {
    fn op(&mut self, site: &Site<'_, 'l>, block: &'l Block, op: &Op, registers: &Registers<'_>) {
        let step = self.blocks.of(site, block).steps[op.step as usize].get_or_insert_with(new_step);
        let mask = registers.passing(op.guard, site.lanes());
        if mask != site.lanes() {
            step.tally.skipped_lanes += u64::from((site.lanes() & !mask).count_ones());
        }
        let placement = &self.placement;
        if mask != 0 {
            widest_with(
                (step, &op.action),
                mask,
                (registers, placement),
                #[inline(always)]
                |(step, action), mask, (registers, placement), _| {
                    step.count(action, mask, registers, placement)
                },
            );
        }
    }

    fn moved(&mut self, site: &Site<'_, 'l>, block: &'l Block, op: &Op, volume: Volume) {
        let step = self.blocks.of(site, block).steps[op.step as usize].get_or_insert_with(new_step);
        let (global, shared) = traffic::in_bulk(volume);
        step.tally.traffic.global += global;
        step.tally.traffic.shared += shared;
    }

    fn block(
        &mut self,
        site: &Site<'_, 'l>,
        block: &'l Block,
        leaving: Mask,
        registers: &Registers<'_>,
    ) {
        let tally = &mut self.blocks.of(site, block).tally;
        tally.runs += 1;
        tally.lanes += u64::from(site.lanes().count_ones());
        if leaving == 0 {
            return;
        }
        let mut parts = leaving != site.lanes();
        if let Some(ExitKind::Switch { index, .. }) = block.exit.as_ref().map(|exit| &exit.kind) {
            let targets = registers[*index].half(false);
            parts |=
                leaving & mask_where(|lane| targets[lane] != targets[first_lane(leaving)]) != 0;
        }
        tally.exits += 1;
        tally.partings += u64::from(parts);
    }
}

#[cold]
fn new_step() -> Box<StepMeter> {
    Box::default()
}

impl StepMeter {
    #[inline(always)]
    fn count(
        &mut self,
        action: &Action,
        mask: Mask,
        registers: &Registers<'_>,
        placement: &Placement,
    ) {
        let Self { tally: StepTally { traffic, .. }, memo, second_memo } = self;
        let (address, mask, size) = match action {
            Action::Load(transfer) | Action::Store(transfer) => {
                (&transfer.address, mask, transfer.access.size)
            }
            Action::Atomic(atomic) => (&atomic.address, mask, atomic.access.size),
            Action::StartCopy(copy) => {
                count_source(
                    copy,
                    mask,
                    registers,
                    second_memo.get_or_insert_default(),
                    placement,
                    traffic,
                );
                (&copy.to, mask, copy.size)
            }
            Action::LoadMatrix(transfer) | Action::StoreMatrix(transfer) => match transfer.rows {
                // Each 8 × 8 matrix is one phase.
                Rows::ByLane { count, .. } => (&transfer.address, ALL >> (LANES - count), 16),
                Rows::Strided { .. } => {
                    return count_strided(transfer, registers, memo, placement, traffic);
                }
            },
            _ => return,
        };
        let kind = Kind { size, can_pair: matches!(action, Action::Load(_)) };
        memo.count(
            Request { address, base: &registers[address.base], mask, kind },
            placement,
            traffic,
        );
    }
}

#[inline(never)]
fn count_source(
    copy: &AsyncCopy,
    mask: Mask,
    registers: &Registers<'_>,
    memo: &mut Memo,
    placement: &Placement,
    sum: &mut BySpace,
) {
    let taken = registers[copy.taken].half(false);
    let (mask, kind) =
        (mask & mask_where(|lane| taken[lane] != 0), Kind { size: copy.size, can_pair: false });
    if mask != 0 {
        memo.count(
            Request { address: &copy.from, base: &registers[copy.from.base], mask, kind },
            placement,
            sum,
        );
    }
}

/// Counts a `wmma` load or store. How it moves a matrix is up to ptxas, so this assumes the layout
/// of `mma` fragments: each request covers eight rows or columns, with four lanes to each.
#[inline(never)]
fn count_strided(
    transfer: &MatrixTransfer,
    registers: &Registers<'_>,
    memo: &mut Memo,
    placement: &Placement,
    sum: &mut BySpace,
) {
    let Rows::Strided { count, line_bytes, stride, .. } = transfer.rows else { return };
    let (element, address) = (transfer.matrix.fragment.element, &transfer.address);
    let size =
        if matches!(element, Element::Plain(Type::F32 | Type::S32 | Type::F64)) { 8 } else { 4 };
    let stride = u64::from(registers[stride].lane(0) as u32) * element.bits() as u64 / 8;
    let start = registers[address.base].lane(0);
    let base = Contents::from_fn(|lane| {
        start.wrapping_add((lane / 4) as u64 * stride + (lane % 4 * size) as u64)
    });
    for line in (0..count).step_by(8) {
        for byte in (0..line_bytes).step_by(4 * size) {
            let mask =
                mask_where(|lane| line + lane / 4 < count && byte + lane % 4 * size < line_bytes);
            let offset = address.offset.wrapping_add(line as u64 * stride + byte as u64);
            let (address, kind) =
                (&Address { offset, ..*address }, Kind { size: size as u8, can_pair: false });
            memo.count(Request { address, base: &base, mask, kind }, placement, sum);
        }
    }
}

impl Drop for CoreMeter<'_> {
    fn drop(&mut self) {
        let own = self
            .blocks
            .own
            .drain(..)
            .zip(0..)
            .filter_map(|(block, number)| Some((number, *block?)));
        let called = self.blocks.called.drain().map(|((number, _), block)| (number, block));
        let mut sum = lock(self.sum);
        for (number, BlockMeter { caller, mut tally, steps }) in own.chain(called) {
            tally.steps = steps
                .into_iter()
                .zip(0..)
                .filter_map(|(step, index)| Some((index, step?.tally)))
                .collect();
            sum.add_block((number, caller), &tally);
        }
    }
}
