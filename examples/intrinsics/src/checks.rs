//! Each kernel's launch, beside the same computation in plain Rust.

use std::fmt::Debug;
use std::sync::Arc;

use zigkernel::cudarc::driver::{CudaContext, CudaSlice, CudaStream, DeviceRepr, ValidAsZeroBits};
use zigkernel::{Error, Launch};

use crate::inputs::{self, COUNT};
use crate::kernels::intrinsics_test::{self, Module};

pub(crate) struct Outcome {
    pub(crate) group: &'static str,
    pub(crate) intrinsic: &'static str,
    pub(crate) values: usize,
    /// The first value that is wrong.
    pub(crate) mismatch: Option<String>,
}

struct Checks {
    stream: Arc<CudaStream>,
    module: Module,
}

type Group = fn(&Checks) -> Result<Vec<Outcome>, Error>;

pub(crate) fn run_all(ctx: &Arc<CudaContext>) -> Result<Vec<Outcome>, Error> {
    let checks = Checks { stream: ctx.default_stream(), module: intrinsics_test::load(ctx)? };
    let groups: [(&str, Group); 5] = [
        ("barriers", Checks::barriers),
        ("conversions", Checks::conversions),
        ("cache hints", Checks::cache_hints),
        ("dot products", Checks::dot_products),
        ("bytes, clock", Checks::permute_and_time),
    ];
    let mut outcomes = Vec::new();
    for (group, run) in groups {
        outcomes.extend(run(&checks)?.into_iter().map(|outcome| Outcome { group, ..outcome }));
    }
    Ok(outcomes)
}

impl Checks {
    fn barriers(&self) -> Result<Vec<Outcome>, Error> {
        const STAYING: u32 = 200;
        let (mut found, mut expected) = (Vec::new(), Vec::new());
        for limit in [0, 128, 256] {
            let mut tallies = self.stream.alloc_zeros(STAYING as usize)?;
            // SAFETY: the kernel checks its index against the slice.
            unsafe {
                self.module.barriers(
                    &self.stream,
                    Launch::new(1, 256),
                    STAYING,
                    limit,
                    &mut tallies,
                )?
            };
            found.extend(self.stream.clone_dtoh(&tallies)?);

            let yes = (0..STAYING).filter(|&thread| thread < limit).count() as u32;
            expected.extend([[yes, (yes == STAYING).into(), (yes > 0).into()]; STAYING as usize]);
        }
        let names = ["__syncthreads_count", "__syncthreads_and", "__syncthreads_or"];
        let column =
            |rows: &[[u32; 3]], index: usize| rows.iter().map(|row| row[index]).collect::<Vec<_>>();
        Ok((0..3)
            .map(|index| compare(names[index], column(&found, index), column(&expected, index)))
            .collect())
    }

    fn conversions(&self) -> Result<Vec<Outcome>, Error> {
        let floats = inputs::floats();
        let input = self.stream.clone_htod(&floats)?;
        let (mut nearest, mut truncated, mut back, mut bits) =
            (self.zeros()?, self.zeros()?, self.zeros()?, self.zeros()?);
        // SAFETY: every output is as long as the input.
        unsafe {
            self.module.conversions(
                &self.stream,
                each_element(),
                &input,
                &mut nearest,
                &mut truncated,
                &mut back,
                &mut bits,
            )?
        };

        // Like CUDA, `as` saturates and turns NaN into 0.
        let rounded = || floats.iter().map(|x| x.round_ties_even() as i32);
        Ok(vec![
            compare("__float2int_rn", self.read(&nearest)?, rounded()),
            compare("__float2uint_rz", self.read(&truncated)?, floats.iter().map(|&x| x as u32)),
            compare("__int2float_rn", self.read(&back)?, rounded().map(|n| n as f32)),
            compare("__float_as_uint", self.read(&bits)?, floats.iter().map(|x| x.to_bits())),
        ])
    }

    fn cache_hints(&self) -> Result<Vec<Outcome>, Error> {
        let floats = inputs::floats();
        let input = self.stream.clone_htod(&floats)?;
        let (mut clamped, mut copied) = (self.zeros()?, self.zeros()?);
        // SAFETY: every output is as long as the input.
        unsafe {
            self.module.cache_hints(
                &self.stream,
                each_element(),
                &input,
                &mut clamped,
                &mut copied,
            )?
        };

        let saturated = floats.iter().map(|x| if x.is_nan() { 0.0 } else { x.clamp(0.0, 1.0) });
        let bits = |floats: &[f32]| floats.iter().map(|x| x.to_bits()).collect::<Vec<_>>();
        Ok(vec![
            compare("__ldca, __stwb", self.read(&clamped)?, saturated),
            compare("__ldcg, __stcs", bits(&self.read(&copied)?), bits(&floats)),
        ])
    }

    fn dot_products(&self) -> Result<Vec<Outcome>, Error> {
        let words = inputs::words();
        let input = self.stream.clone_htod(&words)?;
        let (mut unsigned, mut signed) = (self.zeros()?, self.zeros()?);
        // SAFETY: every output is as long as the input.
        unsafe {
            self.module.dot_products(
                &self.stream,
                each_element(),
                &input,
                &mut unsigned,
                &mut signed,
            )?
        };

        let dot = |[a, b, c]: [u32; 3], widen: fn(u8) -> i32| {
            let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
            pairs.map(|(a, b)| widen(a) * widen(b)).sum::<i32>().wrapping_add_unsigned(c)
        };
        Ok(vec![
            compare(
                "__dp4a",
                self.read(&unsigned)?,
                words.iter().map(|&w| dot(w, i32::from) as u32),
            ),
            compare(
                "__dp4a_s32",
                self.read(&signed)?,
                words.iter().map(|&w| dot(w, |byte| (byte as i8).into())),
            ),
        ])
    }

    fn permute_and_time(&self) -> Result<Vec<Outcome>, Error> {
        let words = inputs::words();
        let input = self.stream.clone_htod(&words)?;
        let (mut permuted, mut cycles) = (self.zeros()?, self.zeros()?);
        // SAFETY: every output is as long as the input.
        unsafe {
            self.module.permute_and_time(
                &self.stream,
                each_element(),
                &input,
                &mut permuted,
                &mut cycles,
            )?
        };

        let permute = |&[x, y, selector]: &[u32; 3]| {
            let bytes = [x.to_le_bytes(), y.to_le_bytes()].concat();
            u32::from_le_bytes([0, 4, 8, 12].map(|shift| bytes[(selector >> shift) as usize % 8]))
        };
        let advanced = self.read(&cycles)?.into_iter().map(|cycles| cycles as i32 > 0).collect();
        Ok(vec![
            compare("__byte_perm", self.read(&permuted)?, words.iter().map(permute)),
            compare("clock advances", advanced, [true; COUNT]),
        ])
    }

    fn zeros<T: DeviceRepr + ValidAsZeroBits>(&self) -> Result<CudaSlice<T>, Error> {
        Ok(self.stream.alloc_zeros(COUNT)?)
    }

    fn read<T: DeviceRepr>(&self, buffer: &CudaSlice<T>) -> Result<Vec<T>, Error> {
        Ok(self.stream.clone_dtoh(buffer)?)
    }
}

fn each_element() -> Launch {
    Launch::for_elements(COUNT)
}

fn compare<T: PartialEq + Debug>(
    intrinsic: &'static str,
    found: Vec<T>,
    expected: impl IntoIterator<Item = T>,
) -> Outcome {
    let wrong =
        found.iter().zip(expected).enumerate().find(|(_, (found, expected))| *found != expected);
    let mismatch = wrong
        .map(|(index, (found, expected))| format!("WRONG at {index}: {found:?}, not {expected:?}"));
    Outcome { group: "", intrinsic, values: found.len(), mismatch }
}
