//! Stubs that replace reloading in a release build without the `reload` feature.

use std::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::CudaStream;

use crate::Error;
use crate::module::{Instance, Shared};

pub(crate) struct Reloader;

pub(crate) struct Pass<'a>(PhantomData<&'a ()>);

/// Lets callers drop the stub early, as they do the real `Pass`.
impl Drop for Pass<'_> {
    #[inline(always)]
    fn drop(&mut self) {}
}

impl Reloader {
    pub(crate) fn new() -> Self {
        Self
    }

    #[inline(always)]
    pub(crate) fn enter<'a>(
        &self,
        first: &'a Instance,
        _: &CudaStream,
    ) -> (&'a Instance, Pass<'a>) {
        (first, Pass(PhantomData))
    }
}

pub(crate) fn follow(_: &Arc<Shared>) {}

pub(crate) fn note_error(_: &Error) {}
