//! What a whole block does together.

use zigkernel::cudarc::driver::{LaunchConfig, PushKernelArg};

use super::programs;
use super::warps::composed;
use crate::pipeline::{buffer, value};
use crate::support::random;

#[test]
fn reductions_and_scans_keep_the_order_in_any_shape() {
    let source = format!(
        "{}export fn k(io: [*][4]u64) callconv(.kernel) void {{
            const own = &io[cuda.block.rank()];
            const word = own[0];
            own[0] = affineWord(cuda.block.reduce(compose, affine(word)));
            own[1] = affineWord(cuda.block.inclusiveScan(compose, affine(word)));
            own[2] = affineWord(cuda.block.exclusiveScan(compose, affine(word), affine(77)));
            own[3] = cuda.block.reduce(.add, @Vector(3, u8){{ 0, 0, @truncate(word) }})[2];
        }}",
        include_str!("prelude.zig")
    );
    for program in programs("sm_75", &source) {
        for shape in
            [(1, 1, 1), (31, 1, 1), (32, 1, 1), (33, 1, 1), (7, 5, 3), (100, 10, 1), (1024, 1, 1)]
        {
            let words = Vec::from_iter(random(1).take((shape.0 * shape.1 * shape.2) as usize));
            let mut io =
                program.device.upload(&Vec::from_iter(words.iter().map(|&word| [word; 4])));
            let config =
                LaunchConfig { grid_dim: (1, 1, 1), block_dim: shape, shared_mem_bytes: 0 };
            let kernel = program.module.load_function("k").unwrap();
            unsafe { program.device.stream.launch_builder(&kernel).arg(&mut io).launch(config) }
                .unwrap();

            let sum = words.iter().fold(0u8, |sum, &word| sum.wrapping_add(word as u8));
            for (rank, got) in program.device.read(&io).into_iter().enumerate() {
                let [all, through, before] =
                    [words.clone(), words[..=rank].to_vec(), [&[77], &words[..rank]].concat()]
                        .map(composed);
                assert_eq!(got, [all, through, before, sum.into()], "thread {rank} of {shape:?}");
            }
        }
    }
}

#[test]
fn shared_arrays_are_one_or_two_as_they_say() {
    let source = "const memory = cuda.shared_mem;
    fn same() [*]u32 { return memory.SharedArray(u32, 6).ptr(); }
    export fn k(out: *[7]u32) callconv(.kernel) void {
        const plain = memory.SharedArray(u32, 6);
        const first = memory.DistinctArray(u32, 6, opaque {});
        const second = memory.DistinctArray(u32, 6, opaque {});
        plain.slice()[5] = 1;
        first.ptr()[5] = 2;
        second.ptr()[5] = 3;
        memory.dynamicShared(u32)[5] = 0x0400;
        cuda.__syncthreads();
        out.* = .{ same()[5], first.ptr()[5], second.ptr()[5], memory.dynamicSharedBytes()[21], plain.len(), plain.sizeBytes(), @intCast(plain.slice().len) };
    }";
    for program in programs("sm_75", source) {
        let mut out = [0u32; 7];
        program.run("k", 1, [buffer(&mut out)]);
        assert_eq!(out, [1, 2, 3, 4, 6, 24, 6]);
    }
}

#[test]
fn a_block_fills_sums_and_empties_shared_memory() {
    let source = "const memory = cuda.shared_mem;
    export fn k(io: [*]f32, n: u32) callconv(.kernel) void {
        const tile = memory.SharedArray(f32, 300).ptr();
        memory.clearShared(f32, tile, 300);
        cuda.__syncthreads();
        memory.loadToShared(f32, tile, io, n);
        memory.reduceSum(f32, tile, cuda.threadIdx().x, n);
        memory.storeFromShared(f32, io, tile, 300);
    }";
    for program in programs("sm_75", source) {
        for n in [1u32, 2, 37, 64, 299] {
            let mut io = Vec::from_iter((1..=300u16).map(f32::from));
            program.run("k", 40, [buffer(&mut io), value(n)]);
            assert_eq!(io[0], (n * (n + 1) / 2) as f32);
            assert!(io[n as usize..].iter().all(|&x| x == 0.0));
        }
    }
}
