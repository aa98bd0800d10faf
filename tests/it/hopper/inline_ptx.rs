//! Inline PTX with any number of operands, and tensor maps that a user declares.

use super::HOPPER;
use crate::pipeline::{DEFAULT, MODES, Settings};
use crate::ptxas::{ptxas_objection, underestimated_instructions};
use crate::support::assert_mentions;

fn kernel(body: &str) -> String {
    format!(
        "const cuda = @import(\"zcuda_kernel\");
        export fn k(x: [*]u32) callconv(.kernel) void {{ const t = cuda.threadIdx().x;
            {body}
        }}"
    )
}

#[test]
fn operands_of_every_kind_go_in_and_come_out() {
    let sums =
        String::from_iter((1..200).map(|index| {
            format!("add.u32 %[all.{index}], %[all.{index}], %[all.{}]; ", index - 1)
        }));
    let source = kernel(&format!(
        r#"var all: [200]u32 = @splat(x[t]);
        cuda.inlinePtx("{sums}", .{{ .inout = .{{ .all = &all }}, .memory = false }});
        var is_odd: bool, var wide: f64, var halves: [2]u16 = .{{ undefined, undefined, undefined }};
        cuda.inlinePtx(
            \\{{ .reg .b32 %%low%=; mov.u32 %%low%=, %laneid; and.b32 %%low%=, %%low%=, %[one]; setp.ne.u32 %[is_odd], %%low%=, 0; }}
            \\cvt.f64.f32 %[wide], %[float]; mov.b32 %[halves], %[word];
            \\@%[stores] st.u32 [%[place]], %[minus];
        , .{{
            .out = .{{ .is_odd = &is_odd, .wide = &wide, .halves = &halves }},
            .in = .{{ .one = 1, .minus = -1, .float = @as(f32, 3), .word = @as(u32, 0x50004), .stores = t == 2, .place = x + t }},
        }});
        x[t] +%= all[199] + 1000 * (@intFromBool(is_odd) + @as(u32, @trunc(wide)) * halves[0] + halves[1]);"#
    ));
    for optimize in MODES {
        let program = Settings { optimize, ..DEFAULT }.load(&source);
        assert_eq!(
            program.map([1u32, 2, 3]),
            [1 + 200 + 17_000, 2 + 400 + 18_000, 600 + 17_000 - 1]
        );
    }
}

#[test]
fn an_unknown_operand_is_an_error_at_its_line() {
    for (name, fix) in [("pair.2", "below 2"), ("pear", "`pair`")] {
        let call = format!(
            "cuda.inlinePtx(\"prefetch.L2 [%[{name}]];\", .{{ .in = .{{ .pair = [2][*]u32{{ x, x + t }} }} }});"
        );
        assert_mentions(
            DEFAULT.try_source(&kernel(&call)).unwrap_err(),
            &["k.zig:3:", &format!("no operand `{name}`"), fix],
        );
    }
}

#[test]
fn the_address_of_a_tensor_map_is_that_of_the_parameter() {
    let source = r#"pub const Map = extern struct { words: [16]u64 align(64) };
        export fn k(map: Map) callconv(.kernel) void {
            asm volatile ("prefetch.tensormap [%[map]];" :: [map] "l" (&map) : .{ .memory = true });
        }
        export fn changed(map: Map, out: *u64, index: u32) callconv(.kernel) void {
            var copy = map;
            copy.words[index] = 0;
            out.* = copy.words[1] +% map.words[index];
        }"#;
    for optimize in MODES {
        let program = Settings { optimize, ..HOPPER }.load(source);
        let (_, kernel) = program.ptx.split_once(".entry k(").unwrap();
        let kernel = kernel.split(".entry").next().unwrap();
        assert_mentions(kernel, &[".param .align 64 .b8 k_param_0[128]", "cvta.param"]);
        assert!(!kernel.contains(".local"), "{kernel}");
        // A variable that starts as the parameter is still a copy.
        assert_mentions(program.ptx.split_once(".entry changed(").unwrap().1, &["st.local"]);
    }
}

#[test]
#[ignore = "slow: ptxas judges it"]
fn each_later_form_gets_the_version_that_it_needs() {
    let forms = [
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [r], r, [r];",
        "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [r], r, [r];",
        "tensormap.replace.tile.global_address.global.b1024.b64 [l], l;",
        "fence.proxy.tensormap::generic.release.gpu;",
        "fence.proxy.tensormap::generic.acquire.gpu [l], 128;",
        "fence.mbarrier_init.release.cluster;",
        "fence.acquire.sync_restrict::shared::cluster.cluster;",
        "fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster;",
        "mbarrier.arrive.relaxed.cta.shared::cta.b64 _, [r];",
        "mbarrier.arrive.release.cta.shared::cta.b64 _, [r];",
        "mbarrier.arrive.shared::cluster.b64 _, [r];",
        "mbarrier.complete_tx.shared::cta.b64 [r], r;",
        "mbarrier.try_wait.parity.acquire.cta.shared::cta.b64 p, [r], r;",
        "mbarrier.try_wait.parity.relaxed.cta.shared::cta.b64 p, [r], r;",
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [r], [l], r, [r];",
        "cp.async.bulk.tensor.1d.shared::cta.global.mbarrier::complete_tx::bytes [r], [l, {r}], [r];",
        "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.u8 {r,r,r,r}, l, l, p;",
        "wgmma.mma_async.sp.sync.aligned.m64n8k64.s32.s8.s8 {r,r,r,r}, l, l, r, 0, p;",
    ];
    let calls = forms.map(|form| {
        format!("cuda.inlinePtx(\"{{ .reg .pred p; .reg .b32 r; .reg .b64 l; {form} }}\", .{{}});")
    });
    let ptx = HOPPER.try_source(&kernel(&format!("x[t] = 0; {}", calls.concat()))).unwrap();
    assert_eq!(ptxas_objection(&ptx), None);
    assert_eq!(underestimated_instructions(&ptx), "");
}
