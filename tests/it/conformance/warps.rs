//! Votes, shuffles, matches, reductions and scans.

use super::table::{MASK, Row, check};
use super::value::Value;

fn lanes(mask: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |lane| mask >> lane & 1 == 1)
}

fn those(mask: u32, test: impl Fn(usize) -> bool) -> u32 {
    lanes(mask).filter(|&lane| test(lane)).map(|lane| 1 << lane).sum()
}

/// The call is made by the lanes of `MASK` alone.
fn among_some(mut row: Row) -> Row {
    row.zig = format!("if (member) toWord({}) else 0", row.zig);
    if !row.cuda.is_empty() {
        row.cuda = format!("member ? cast<Word>({}) : 0", row.cuda);
    }
    let inner = row.reference;
    row.reference = Box::new(
        move |warp, lane| if MASK >> lane & 1 == 1 { inner(warp, lane) } else { 0u64.into() },
    );
    row
}

#[test]
fn votes_and_matches() {
    let full = u32::MAX;
    let matches = |a: [u64; 32], lane: usize| those(MASK, |other| a[other] == a[lane]);
    let all_match = move |a, lane| u64::from(matches(a, lane) == MASK) * (2 * u64::from(MASK) + 1);
    let packed = |call: &str| {
        format!(
            "word: {{ const all = cuda.{call}; break :word @as(u64, all.mask) * 2 + @intFromBool(all.pred); }}"
        )
    };
    let mut rows = vec![warp_row!("lane", "lane", |lane, _a: u32| lane as u32)];
    let some = [
        warp_row!("cuda.__ballot_sync(MASK, a > 9)", "__ballot_sync(MASK, a > 9)", |_, a: i32| {
            those(MASK, |lane| a[lane] > 9)
        }),
        warp_row!("cuda.__all_sync(MASK, a != 0)", "__all_sync(MASK, a != 0)", |_, a: u32| {
            u32::from(lanes(MASK).all(|lane| a[lane] != 0))
        }),
        warp_row!("cuda.__any_sync(MASK, a == 0)", "__any_sync(MASK, a == 0)", |_, a: u32| {
            u32::from(lanes(MASK).any(|lane| a[lane] == 0))
        }),
        warp_row!("cuda.__activemask()", "__activemask()", |_, _a: u32| MASK),
        warp_row!("cuda.__ballot(a > 9)", "", |_, a: i32| those(MASK, |lane| a[lane] > 9)),
        warp_row!("cuda.__ballot64(a > 9)", "", |_, a: i32| u64::from(
            those(MASK, |lane| a[lane] > 9)
        )),
        warp_row!("cuda.__all(a != 0)", "", |_, a: u32| u32::from(
            lanes(MASK).all(|lane| a[lane] != 0)
        )),
        warp_row!("cuda.__any(a == 0)", "", |_, a: u32| u32::from(
            lanes(MASK).any(|lane| a[lane] == 0)
        )),
        warp_row!(
            "cuda.__match_any_sync(MASK, a % 3)",
            "__match_any_sync(MASK, a % 3)",
            |lane, a: u32| matches(a.map(|a| (a % 3).word()), lane)
        ),
        warp_row!(
            "cuda.warp.matchAny(MASK, a << 62)",
            "__match_any_sync(MASK, a << 62)",
            |lane, a: u64| matches(a.map(|a| a << 62), lane)
        ),
        warp_row!("cuda.warp.matchAny(MASK, a)", "__match_any_sync(MASK, a)", |lane, a: f64| {
            matches(a.map(Value::word), lane)
        }),
        warp_row!("cuda.__match_any(a)", "", |lane, a: f32| matches(a.map(Value::word), lane)),
        warp_row!(
            packed("__match_all_sync(MASK, @min(a, 1))"),
            "match_all(MASK, min(a, 1u))",
            |lane, a: u32| all_match(a.map(|a| a.min(1).word()), lane)
        ),
        warp_row!(
            packed("warp.matchAll(MASK, @as(u64, @min(a, 1)) << 40)"),
            "match_all(MASK, min(a, 1ull) << 40)",
            |lane, a: u64| all_match(a.map(|a| a.min(1)), lane)
        ),
    ];
    rows.extend(some.map(among_some));
    rows.extend([
        warp_row!("cuda.__ballot(a > 9)", "__ballot_sync(~0u, a > 9)", |_, a: i32| those(
            full,
            |lane| a[lane] > 9
        )),
        warp_row!(
            "cuda.__syncthreads_count(lane < 5)",
            "__syncthreads_count(lane < 5)",
            |_, _a: u32| 5 * 8
        ),
        warp_row!(
            "cuda.__syncthreads_and(lane < 31)",
            "__syncthreads_and(lane < 31)",
            |_, _a: u32| 0
        ),
        warp_row!(
            "cuda.__syncthreads_and(lane < 32)",
            "__syncthreads_and(lane < 32)",
            |_, _a: u32| 1
        ),
        warp_row!(
            "cuda.__syncthreads_or(lane > 30)",
            "__syncthreads_or(lane > 30)",
            |_, _a: u32| 1
        ),
        warp_row!(
            "cuda.__syncthreads_or(lane > 31)",
            "__syncthreads_or(lane > 31)",
            |_, _a: u32| 0
        ),
    ]);
    check(&rows);
}

/// The lane that a shuffle reads.
fn source(suffix: &str, lane: usize, operand: usize, width: usize) -> usize {
    let group = lane / width * width;
    let wanted = match suffix {
        "" => Some(group + operand % width),
        "_up" => lane.checked_sub(operand).filter(|&other| other >= group),
        "_down" => Some(lane + operand),
        _ => Some(lane ^ operand),
    };
    wanted.filter(|&other| other < group + width).unwrap_or(lane)
}

fn shuffle<T: Value>(zig: String, suffix: &'static str, width: usize) -> Row {
    let cuda = format!("__shfl{suffix}_sync(~0u, a, b % 32, {width})");
    warp_row!(zig, cuda, |lane, a: T, b: u32| a[source(suffix, lane, b[lane] as usize % 32, width)])
}

#[test]
fn shuffles() {
    let mut rows = Vec::new();
    for (suffix, name) in [("", ""), ("_up", "Up"), ("_down", "Down"), ("_xor", "Xor")] {
        let generic =
            |width| format!("cuda.warp.shuffle{name}(cuda.FULL_MASK, a, b % 32, {width})");
        rows.extend([1, 4, 32].map(|width| {
            shuffle::<u32>(
                format!("cuda.__shfl{suffix}_sync(cuda.FULL_MASK, @bitCast(a), b % 32, {width})"),
                suffix,
                width,
            )
        }));
        rows.extend([
            shuffle::<f32>(generic(16), suffix, 16),
            shuffle::<i64>(generic(8), suffix, 8),
            shuffle::<u16>(generic(2), suffix, 2),
            shuffle::<f64>(format!("cuda.__shfl{suffix}(a, b % 32, 32)"), suffix, 32),
        ]);
    }
    check(&rows);
}

/// As `affine` and `compose` in the prelude.
pub(super) fn composed(words: impl IntoIterator<Item = u64>) -> u64 {
    let (scale, shift) = words.into_iter().fold((1u32, 0u32), |(scale, shift), word| {
        let factor = word as u32 | 1;
        (scale.wrapping_mul(factor), shift.wrapping_mul(factor).wrapping_add((word >> 32) as u32))
    });
    u64::from(shift) << 32 | u64::from(scale)
}

fn reduction<T: Value>(zig: String, cuda: String, mask: u32, join: fn(T, T) -> T) -> Row {
    warp_row!(zig, cuda, |_, a: T| lanes(mask).map(|lane| a[lane]).reduce(join).unwrap())
}

#[test]
fn reductions_and_scans() {
    let mut rows = Vec::new();
    type Operators<T, const N: usize> = [(&'static str, fn(T, T) -> T); N];
    let unsigned: Operators<u32, 6> = [
        ("add", u32::wrapping_add),
        ("min", u32::min),
        ("max", u32::max),
        ("and", |a, b| a & b),
        ("or", |a, b| a | b),
        ("xor", |a, b| a ^ b),
    ];
    for (name, join) in unsigned {
        let call = |mask| format!("__reduce_{name}_sync({mask}, a)");
        rows.push(reduction(format!("cuda.{}", call("0xffffffff")), call("~0u"), u32::MAX, join));
        rows.push(among_some(reduction(
            format!("cuda.{}", call("MASK")),
            call("MASK"),
            MASK,
            join,
        )));
    }
    let signed: Operators<i32, 3> =
        [("add", i32::wrapping_add), ("min", i32::min), ("max", i32::max)];
    rows.extend(signed.map(|(name, join)| {
        among_some(reduction(
            format!("cuda.warp.reduceAmong(.{name}, MASK, a)"),
            format!("__reduce_{name}_sync(MASK, a)"),
            MASK,
            join,
        ))
    }));
    rows.extend([
        reduction(
            "cuda.warp.reduce(.mul, a | 1)".to_owned(),
            String::new(),
            u32::MAX,
            |a: i64, b| (a | 1).wrapping_mul(b | 1),
        ),
        reduction("cuda.warp.reduce(.max, a)".to_owned(), String::new(), u32::MAX, f64::max),
        warp_row!("cuda.warp.reduce(.add, cuda.__uint2float_rn(a % 1000))", "", |_, a: u32| a
            .iter()
            .map(|a| a % 1000)
            .sum::<u32>()
            as f32),
        warp_row!("affineWord(cuda.warp.reduce(compose, affine(a)))", "", |_, a: u64| composed(a)),
        among_some(warp_row!(
            "affineWord(cuda.warp.reduceAmong(compose, MASK, affine(a)))",
            "",
            |_, a: u64| composed(lanes(MASK).map(|lane| a[lane]))
        )),
        warp_row!("affineWord(cuda.warp.inclusiveScan(compose, affine(a)))", "", |lane, a: u64| {
            composed(a[..=lane].to_vec())
        }),
        warp_row!(
            "affineWord(cuda.warp.exclusiveScan(compose, affine(a), affine(77)))",
            "",
            |lane, a: u64| composed([&[77], &a[..lane]].concat())
        ),
    ]);
    check(&rows);
}

#[test]
fn a_reduction_leaves_out_the_lanes_that_a_warp_lacks() {
    let source = "export fn k(x: [*]u32) callconv(.kernel) void {
        const lane = cuda.__lane_id();
        x[lane] = cuda.__reduce_add_sync(cuda.FULL_MASK, x[lane]);
    }";
    for program in super::programs("sm_75", source) {
        assert_eq!(program.map([1u32, 2, 4]), [7; 3]);
    }
}
