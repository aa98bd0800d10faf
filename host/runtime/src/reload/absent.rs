//! What stands in for reloading in a release build without the `reload` feature.

use std::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::CudaStream;

use crate::module::{Instance, Shared};

pub(crate) struct Reloader;

pub(crate) type Pass<'a> = PhantomData<&'a ()>;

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
        (first, PhantomData)
    }
}

pub(crate) fn follow(_: &Arc<Shared>) {}
