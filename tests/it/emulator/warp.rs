//! Divergence, shuffles, votes, barriers and calls.

use super::harness::Kernels;
use crate::support::{Outcome, assert_mentions};

const WIDEN: &str = "cvt.u64.u32 %x0, %r0;";

fn each(threads: u64, value: impl Fn(u64) -> u64) -> Vec<u64> {
    (0..threads).map(value).collect()
}

#[test]
fn lanes_meet_again_after_a_branch_that_was_moved_to_the_end() -> Outcome {
    let body = "and.b32 %r1, %tid_x, 3; setp.eq.u32 %p1, %r1, 0; @%p1 bra rare;
         again: setp.ne.u32 %p2, %r1, 0; @%p2 sub.u32 %r1, %r1, 1; @%p2 bra again;
         activemask.b32 %r0; bra done;
         rare: activemask.b32 %r2; bra again;
         done: mov.b64 %x0, {%r0, %r2};";
    let kernels = Kernels::one("", body);
    emulator_only!(kernels.device);
    assert_eq!(
        kernels.block(0, 32)?,
        each(32, |lane| 0xffff_ffff | if lane % 4 == 0 { 0x1111_1111 << 32 } else { 0 })
    );
    Ok(())
}

/// The forms that CUDA's shuffles compile to, against what its guide says of them.
#[test]
fn shuffles_in_segments() -> Outcome {
    for width in [32, 8] {
        let bounds = (32 - width) << 8;
        let shuffle = |mode: &str, clamp: u64| {
            format!("shfl.sync.{mode}.b32 %r0, %tid_x, 3, {}, -1; {WIDEN}", bounds | clamp)
        };
        let kernels = Kernels::new(
            "",
            &[shuffle("idx", 31), shuffle("up", 0), shuffle("down", 31), shuffle("bfly", 31)],
        );
        assert_eq!(kernels.block(0, 64)?, each(64, |t| t / width * width + 3));
        assert_eq!(kernels.block(1, 64)?, each(64, |t| if t % width >= 3 { t - 3 } else { t }));
        assert_eq!(
            kernels.block(2, 64)?,
            each(64, |t| if t % width + 3 < width { t + 3 } else { t })
        );
        assert_eq!(kernels.block(3, 64)?, each(64, |t| t ^ 3));
    }
    let in_range =
        Kernels::one("", "shfl.sync.down.b32 %r0|%p0, %tid_x, 2, 31, -1; selp.u64 %x0, 1, 0, %p0;");
    assert_eq!(in_range.block(0, 32)?, each(32, |lane| (lane < 30).into()));
    Ok(())
}

#[test]
fn each_half_of_a_warp_votes_by_itself() -> Outcome {
    let halves = "setp.lt.u32 %p1, %tid_x, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p1; setp.lt.u32 %p2, %tid_x, 20;";
    let vote = |mode: &str, predicate: &str| {
        format!("{halves} vote.sync.{mode}.pred %p0, {predicate}, %r1; selp.u64 %x0, 1, 0, %p0;")
    };
    let ballot = format!("{halves} vote.sync.ballot.b32 %r0, %p2, %r1; {WIDEN}");
    let kernels =
        Kernels::new("", &[ballot, vote("all", "%p2"), vote("any", "!%p2"), vote("uni", "!%p2")]);
    for (index, halves) in [[0xffff, 0xf_0000], [1, 0], [0, 1], [1, 0]].into_iter().enumerate() {
        assert_eq!(kernels.block(index, 32)?, each(32, |lane| halves[lane as usize / 16]));
    }
    Ok(())
}

#[test]
fn a_named_barrier_joins_a_producer_and_a_consumer() -> Outcome {
    let body =
        "setp.lt.u32 %p1, %tid_x, 32; @%p1 bra consume; setp.ge.u32 %p1, %tid_x, 64; @%p1 bra done;
                st.shared.u32 [box], 42; bar.arrive 1, 64; bra done;
                consume: bar.sync 1, 64; ld.shared.u32 %x0, [box];
                done: barrier.sync 0;";
    assert_eq!(
        Kernels::one(".shared .u32 box;", body).block(0, 96)?,
        each(96, |t| if t < 32 { 42 } else { 0 })
    );
    Ok(())
}

#[test]
fn a_barrier_counts_and_combines_predicates() -> Outcome {
    let below = |limit: u32, rest: &str| format!("setp.lt.u32 %p1, %tid_x, {limit}; {rest}");
    let combine = |how| format!("bar.red.{how}.pred %p0, 0, %p1; selp.u64 %x0, 1, 0, %p0;");
    let cases = [
        (below(37, &format!("bar.red.popc.u32 %r0, 0, %p1; {WIDEN}")), 37),
        (below(37, &format!("bar.red.popc.u32 %r0, 0, !%p1; {WIDEN}")), 27),
        (below(63, &combine("and")), 0),
        (below(64, &combine("and")), 1),
        (below(0, &combine("or")), 0),
        (below(1, &combine("or")), 1),
    ];
    let kernels = Kernels::new("", &cases.each_ref().map(|(body, _)| body));
    for (index, (body, expected)) in cases.iter().enumerate() {
        assert_eq!(kernels.block(index, 64)?, [*expected; 64], "{body}");
    }
    Ok(())
}

#[test]
fn a_spin_lock_within_a_warp_makes_progress() -> Outcome {
    let body = "spin: atom.global.cas.b32 %r1, [lock], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra spin;
                ld.volatile.global.u64 %x0, [turns]; add.u64 %x1, %x0, 1; st.volatile.global.u64 [turns], %x1;
                membar.gl; atom.global.exch.b32 %r1, [lock], 0;";
    let kernels = Kernels::one(".global .u32 lock; .global .u64 turns;", body).unrepeatable();
    let mut turns = kernels.block(0, 128)?;
    turns.sort();
    assert_eq!(turns, each(128, |turn| turn));
    Ok(())
}

const FUNCTIONS: &str = "
    .func (.param .b32 out) twice(.param .b32 in) { .reg .b32 v; ld.param.b32 v, [in]; add.u32 v, v, v; st.param.b32 [out], v; ret; }
    .func (.param .b32 out) square(.param .b32 in) { .reg .b32 v; ld.param.b32 v, [in]; mul.lo.u32 v, v, v; st.param.b32 [out], v; ret; }
    .func endless() { call endless; ret; }
    .global .u64 table[2] = {twice, square};";

#[test]
fn lanes_jump_and_call_through_tables() -> Outcome {
    let call = format!(
        "and.b32 %r1, %tid_x, 1; mov.u64 %x1, table; mad.wide.u32 %x1, %r1, 8, %x1; ld.global.u64 %x1, [%x1];
         {{ .param .b32 a; .param .b32 r; shape: .callprototype (.param .b32 _) _ (.param .b32 _);
         st.param.b32 [a], %tid_x; call (r), %x1, (a), shape; ld.param.b32 %r0, [r]; }} {WIDEN}"
    );
    let jump = "rem.u32 %r1, %tid_x, 3; targets: .branchtargets a, b, c; brx.idx %r1, targets;
                a: add.u64 %x0, %x0, 100; b: add.u64 %x0, %x0, 10; c: add.u64 %x0, %x0, 1;";
    let kernels = Kernels::new(FUNCTIONS, &[&call, jump]);
    assert_eq!(kernels.block(0, 40)?, each(40, |t| if t % 2 == 0 { 2 * t } else { t * t }));
    assert_eq!(kernels.block(1, 40)?, each(40, |t| [111, 11, 1][t as usize % 3]));
    Ok(())
}

#[test]
fn threads_that_cannot_go_on_are_reported() -> Outcome {
    let split = "setp.lt.u32 %p1, %tid_x, 5;";
    let cases = [
        (
            format!("{split} @%p1 bra other; bar.sync 0; bra done; other: bar.sync 0; done:"),
            "different barriers",
        ),
        (format!("{split} @%p1 bar.warp.sync -1; bar.sync 0;"), "deadlock"),
        (
            "setp.lt.u32 %p1, %tid_x, 32; selp.u32 %r1, 1, 2, %p1; bar.sync %r1;".to_owned(),
            "deadlock",
        ),
        ("bar.warp.sync 0xffff;".to_owned(), "not in its own mask 0x0000ffff"),
        (
            format!("{split} @%p1 shfl.sync.idx.b32 %r0, %r0, 9, 31, 31; {WIDEN}"),
            "lane 9, which does not take part",
        ),
        (format!("{split} @%p1 bar.sync 0;"), "thread (5, 0, 0) went round it"),
        (
            "setp.lt.u32 %p1, %tid_x, 32; @%p1 bar.sync 0;".to_owned(),
            "thread (32, 0, 0) went round it",
        ),
        (
            format!("{split} @%p1 shfl.sync.idx.b32 %r0, %r0, 0, 31, -1;"),
            "the mask names lane 5, which went round",
        ),
        (
            format!("{split} @!%p1 exit; ldmatrix.sync.aligned.m8n8.x1.b16 {{%r0}}, [%row];"),
            "only those in 0x0000001f",
        ),
        ("call endless;".to_owned(), "stack overflow"),
        ("trap;".to_owned(), "trapped"),
    ];
    // With lines, as Zig's PTX has: going round a barrier cannot be told from an early exit without.
    let bodies = cases.each_ref().map(|(body, _)| format!("\n.loc 1 1 1\n{body}"));
    let kernels = Kernels::new(&format!(".file 1 \"k.zig\"\n{FUNCTIONS}"), &bodies);
    emulator_only!(kernels.device);
    for (index, (_, expected)) in cases.iter().enumerate() {
        assert_mentions(kernels.block(index, 64).unwrap_err(), &[expected]);
    }
    Ok(())
}

#[test]
fn a_value_from_a_lane_that_has_left_may_be_ignored() -> Outcome {
    let body = format!(
        "setp.ge.u32 %p1, %tid_x, 20; @%p1 exit; shfl.sync.down.b32 %r1, %tid_x, 4, 31, -1; shfl.sync.idx.b32 %r2, %r1, 0, 31, -1;
         setp.lt.u32 %p1, %tid_x, 16; selp.u32 %r0, %r1, %r2, %p1; {WIDEN}"
    );
    assert_eq!(
        Kernels::one("", &body).block(0, 32)?[..20],
        each(20, |lane| if lane < 16 { lane + 4 } else { 4 })
    );
    Ok(())
}

#[test]
fn matches_reductions_and_lane_masks() -> Outcome {
    let value = "rem.u32 %r1, %tid_x, 3; sub.u32 %r2, %tid_x, 5;";
    type ByLane = fn(u64) -> u64;
    let cases: [(&str, ByLane); 14] = [
        ("match.any.sync.b32 %r0, %r1, -1;", |lane| {
            (0..32).filter(|other| other % 3 == lane % 3).map(|other| 1 << other).sum()
        }),
        ("match.all.sync.b32 %r0, %r1, -1;", |_| 0),
        ("match.all.sync.b64 %r3|%p0, %x1, -1; selp.b32 %r0, %r3, 7, %p0;", |_| 0xffff_ffff),
        ("redux.sync.add.u32 %r0, %tid_x, -1;", |_| (0..32).sum()),
        ("redux.sync.min.s32 %r0, %r2, -1;", |_| -5i32 as u32 as u64),
        ("redux.sync.max.u32 %r0, %r2, -1;", |_| 0xffff_ffff),
        ("redux.sync.and.b32 %r0, %r1, -1;", |_| 0),
        ("redux.sync.or.b32 %r0, %r1, -1;", |_| 3),
        ("redux.sync.xor.b32 %r0, %r1, -1;", |_| (0..32).fold(0, |all, lane| all ^ (lane % 3))),
        ("mov.u32 %r0, %lanemask_eq;", |lane| 1 << lane),
        ("mov.u32 %r0, %lanemask_lt;", |lane| (1 << lane) - 1),
        ("mov.u32 %r0, %lanemask_le;", |lane| (2 << lane) - 1),
        ("mov.u32 %r0, %lanemask_ge;", |lane| (1 << 32) - (1 << lane)),
        ("nanosleep.u32 10; prefetch.global.L2 [%row]; mov.u32 %r0, %lanemask_gt;", |lane| {
            (1 << 32) - (2 << lane)
        }),
    ];
    let kernels = Kernels::new("", &cases.map(|(body, _)| format!("{value} {body} {WIDEN}")));
    for (index, (body, expected)) in cases.into_iter().enumerate() {
        assert_eq!(kernels.block(index, 32)?, each(32, expected), "{body}");
    }
    Ok(())
}
