//! Chooses the fastest variant of a kernel.

mod store;
mod timing;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;

use cudarc::driver::CudaStream;
use cudarc::driver::sys::CUresult;
use store::Store;

use crate::{Error, is_emulated};

/// Times the variants of a kernel on a GPU, and keeps the winner for each GPU model in a file.
#[derive(Debug)]
pub struct Tuner {
    store: Store,
    /// The winners so far, as text: by the number of the device, and then by key.
    known: HashMap<usize, HashMap<String, String>>,
}

impl Tuner {
    /// Creates a tuner that stores its results at `path`. The file need not exist, and is used only on a GPU.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { store: Store(path.into()), known: HashMap::new() }
    }

    /// Returns the variant with which `launch` takes the least time on `stream`.
    ///
    /// `key` names the kernel, and whatever else the choice depends on, such as the sizes and the element type. The
    /// first time for a key and a GPU model, `launch` runs several times with each variant. So it should not
    /// change data that matters. A variant whose launch is refused is left out.
    ///
    /// On the emulator, this gives the first variant that launches, and stores nothing.
    ///
    /// # Errors
    ///
    /// If every variant is refused, a kernel faults, or the file cannot be read or written.
    pub fn best<V: Copy + Display>(
        &mut self,
        stream: &CudaStream,
        key: &str,
        variants: impl IntoIterator<Item = V>,
        mut launch: impl FnMut(V) -> Result<(), Error>,
    ) -> Result<V, Error> {
        let (context, variants) = (stream.context(), Vec::from_iter(variants));
        let known = self.known.entry(context.ordinal()).or_default();
        if let Some(variant) = known
            .get(key)
            .and_then(|text| variants.iter().find(|variant| variant.to_string() == *text))
        {
            return Ok(*variant);
        }
        let best = if is_emulated(context) {
            choose(&variants, true, |variant| launch(variant).map(|()| 0.0))?
        } else {
            stored_or_timed(&self.store, &context.name()?, key, &variants, |variant| {
                timing::milliseconds(stream, || launch(variant))
            })?
        };
        let best =
            best.ok_or_else(|| self.store.error(format!("there are no variants for `{key}`")))?;
        known.insert(key.to_owned(), best.to_string());
        Ok(best)
    }
}

fn stored_or_timed<V: Copy + Display>(
    store: &Store,
    gpu: &str,
    key: &str,
    variants: &[V],
    time: impl FnMut(V) -> Result<f32, Error>,
) -> Result<Option<V>, Error> {
    if let Some(stored) = store.find(gpu, key, variants)? {
        return Ok(Some(stored));
    }
    let best = choose(variants, false, time)?;
    if let Some(best) = best {
        store.keep(gpu, key, &best.to_string())?;
    }
    Ok(best)
}

/// The fastest variant that is not refused, or with `takes_first`, the first such variant.
fn choose<V: Copy>(
    variants: &[V],
    takes_first: bool,
    mut time: impl FnMut(V) -> Result<f32, Error>,
) -> Result<Option<V>, Error> {
    let (mut best, mut first_refusal) = (None, None);
    for &variant in variants {
        match time(variant) {
            Ok(_) if takes_first => return Ok(Some(variant)),
            Ok(time) if best.is_none_or(|(least, _)| time < least) => best = Some((time, variant)),
            Ok(_) => {}
            Err(error) if is_refusal(&error) => _ = first_refusal.get_or_insert(error),
            Err(error) => return Err(error),
        }
    }
    match (best, first_refusal) {
        (None, Some(refusal)) => Err(refusal),
        _ => Ok(best.map(|(_, variant)| variant)),
    }
}

/// Whether the error means that nothing was launched, for a reason that may not apply to another variant.
fn is_refusal(error: &Error) -> bool {
    match error {
        Error::Driver(error) => error.0 == CUresult::CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
        Error::BadShape { .. }
        | Error::BrokenContract { .. }
        | Error::Misaligned { .. }
        | Error::NoInstance { .. }
        | Error::OverLimit { .. } => true,
        _ => false,
    }
}
