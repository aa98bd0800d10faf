//! Edge cases first, then pseudo-random values.

/// Not a multiple of any block size.
pub(crate) const COUNT: usize = 1000;

fn random() -> impl Iterator<Item = u32> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1 << 40), next).map(|state| (state >> 32) as u32)
}

pub(crate) fn floats() -> Vec<f32> {
    let edges = [0.0, 0.5, 1.0, 1.5, 2.5, 1e-40, 16_777_216.0, 3e9, 5e9, f32::INFINITY, f32::NAN];
    let scaled = random().map(|word| word as i32 as f32 / (1u32 << (word % 32)) as f32);
    edges.into_iter().flat_map(|edge| [edge, -edge]).chain(scaled).take(COUNT).collect()
}

pub(crate) fn words() -> Vec<[u32; 3]> {
    let edges = [[0; 3], [u32::MAX; 3], [0x8080_8080; 3], [0x7f7f_7f7f, 0x8080_8080, 0x3210]];
    let mut random = random();
    let triples =
        std::iter::from_fn(move || Some([random.next()?, random.next()?, random.next()?]));
    edges.into_iter().chain(triples).take(COUNT).collect()
}
