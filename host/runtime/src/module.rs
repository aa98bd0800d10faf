//! A kernel file loaded into a context.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};
use std::{fmt, mem};

use cudarc::driver::{CudaContext, CudaStream, DevicePtr, DriverError, result};
use zigkernel_ptx::VariableUse;

use crate::call::Call;
use crate::capture::is_captured;
use crate::cubin::{self, Cubin};
use crate::image::{self, Image};
use crate::kernel::{Kernel, Shape};
use crate::reload::{self, Pass, Reloader};
use crate::turns::Turns;
use crate::{Error, Global, Launch};

/// The build's output for one kernel file.
pub struct Code {
    /// The Zig file, for messages.
    pub file: &'static str,
    /// Identifies the file and its interface, for reloading.
    pub id: &'static str,
    /// Each kernel's symbol and maximum threads per block, in the order that `Loaded::call` indexes them.
    pub kernels: &'static [(&'static str, u32)],
    /// The globals' symbols, in the order that `Loaded::global` indexes them.
    pub globals: &'static [&'static str],
    /// One PTX image for each architecture.
    pub images: &'static [Image<'static>],
}

/// A [`Code`] loaded into a context.
#[derive(Clone)]
pub struct Loaded(Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) code: &'static Code,
    pub(crate) context: Arc<CudaContext>,
    /// What was built into the program.
    pub(crate) first: Instance,
    pub(crate) reloader: Reloader,
    turns: Turns,
    spare_stream: OnceLock<Arc<CudaStream>>,
}

impl Shared {
    /// cudarc orders the uses of a buffer only while it counts a second stream. It does not count the
    /// per-thread stream, nor a stream that was dropped with work pending. A spare stream keeps the tracking
    /// on.
    fn keep_tracking(&self, stream: &CudaStream) -> Result<(), DriverError> {
        let context = stream.context();
        if context.is_event_tracking() && !is_captured(stream)? {
            _ = self.spare_stream.set(context.new_stream()?);
        }
        Ok(())
    }
}

impl Drop for Shared {
    /// Queued work may still use the code, the variables, or the source of a copy to a variable. If the end
    /// of that work cannot be determined, they are all leaked.
    fn drop(&mut self) {
        // cudarc's own method may return an older error without waiting.
        let older = self.context.check_err();
        let waited = self.context.bind_to_thread().and_then(|()| result::ctx::synchronize());
        if waited.is_err() {
            let reloader = mem::replace(&mut self.reloader, Reloader::new());
            mem::forget((mem::take(&mut self.first.kernels), reloader, mem::take(&mut self.turns)));
        }
        self.context.record_err(older.and(waited));
    }
}

/// One image, as the driver has compiled it. Its kernels keep the driver's module alive.
pub(crate) struct Instance {
    arch: &'static str,
    is_cubin: bool,
    kernels: Box<[Kernel]>,
    /// The address and the size of each global.
    pub(crate) globals: Box<[(u64, usize)]>,
}

impl Instance {
    pub(crate) fn new(
        context: &Arc<CudaContext>,
        code: &Code,
        images: &[Image<'_>],
        cubins: &[Cubin],
    ) -> Result<Self, Error> {
        let best_ptx = image::best(context, code.file, images);
        let cubin = cubin::load(context, cubins, images, best_ptx.as_ref().ok())?;
        let is_cubin = cubin.is_some();
        let (image, module) = match cubin {
            Some(loaded) => loaded,
            None => best_ptx.and_then(|image| Ok((image, image.compile(context, code.file)?)))?,
        };
        let stream = context.default_stream();
        let uses: HashMap<_, _> = VariableUse::in_comments(image.ptx).collect();
        // An older build has written no such comments.
        let has_variables = !uses.is_empty() || !code.globals.is_empty();
        let otherwise = if has_variables { VariableUse::Writes } else { VariableUse::Nothing };
        let kernel = |&(symbol, bound)| {
            let usage = *uses.get(symbol).unwrap_or(&otherwise);
            Kernel::new(context, module.load_function(symbol)?, symbol, bound, usage, image.arch)
        };
        let global = |symbol: &&str| {
            let bytes = module.get_global(symbol, &stream)?;
            Ok((bytes.device_ptr(&stream).0, bytes.len()))
        };
        Ok(Self {
            arch: image.arch,
            is_cubin,
            kernels: code.kernels.iter().map(kernel).collect::<Result<_, _>>()?,
            globals: code.globals.iter().map(global).collect::<Result<_, DriverError>>()?,
        })
    }
}

impl Loaded {
    /// Has the driver compile the image that suits the device best.
    pub fn new(context: &Arc<CudaContext>, code: &'static Code) -> Result<Self, Error> {
        Self::with_cubins(context, code, &[])
    }

    /// Loads the cubin that suits the device, and falls back to compiling PTX.
    pub fn with_cubins(
        context: &Arc<CudaContext>,
        code: &'static Code,
        cubins: &[Cubin],
    ) -> Result<Self, Error> {
        let first = Instance::new(context, code, code.images, cubins)?;
        let shared = Arc::new(Shared {
            code,
            context: Arc::clone(context),
            first,
            reloader: Reloader::new(),
            turns: Turns::default(),
            spare_stream: OnceLock::new(),
        });
        reload::follow(&shared);
        Ok(Self(shared))
    }

    /// Begins a launch of the kernel at `index`.
    #[inline(always)]
    pub fn call<'a>(
        &'a self,
        index: usize,
        stream: &'a CudaStream,
        launch: Launch,
    ) -> Result<Call<'a>, Error> {
        let mut call = self.begin(index, stream)?;
        call.shape = call.kernel.fit(self.context(), launch)?;
        Ok(call)
    }

    /// Like `call`, for a kernel that declares some of its launch shape.
    #[inline(always)]
    pub fn begin<'a>(&'a self, index: usize, stream: &'a CudaStream) -> Result<Call<'a>, Error> {
        if stream.context() != self.context() {
            return Err(Error::ForeignStream { kernel: self.code().kernels[index].0 });
        }
        if !stream.cu_stream().is_null() && self.0.spare_stream.get().is_none() {
            self.0.keep_tracking(stream)?;
        }
        let (instance, _pass) = self.enter(stream);
        Ok(Call {
            kernel: &instance.kernels[index],
            stream,
            shape: Shape::default(),
            cluster: [1; 3],
            is_cooperative: false,
            turns: self.turns(),
            _pass,
        })
    }

    /// The global at `index`.
    ///
    /// # Safety
    ///
    /// It must hold a `T`, and any bytes must be a valid `T`.
    pub unsafe fn global<T>(&self, index: usize) -> Global<'_, T> {
        Global { module: self, index, value: PhantomData }
    }

    pub(crate) fn code(&self) -> &'static Code {
        self.0.code
    }

    #[inline]
    pub(crate) fn turns(&self) -> &Turns {
        &self.0.turns
    }

    #[inline]
    pub(crate) fn context(&self) -> &Arc<CudaContext> {
        &self.0.context
    }

    /// The code to use for work on `stream`, which must be queued before the pass is dropped.
    #[inline(always)]
    pub(crate) fn enter<'a>(&'a self, stream: &'a CudaStream) -> (&'a Instance, Pass<'a>) {
        self.0.reloader.enter(&self.0.first, stream)
    }
}

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, arch) = (self.code().file, self.0.first.arch);
        let form = if self.0.first.is_cubin { "a cubin" } else { "PTX" };
        write!(f, "{file} for {arch} on device {}, from {form}", self.context().ordinal())
    }
}
