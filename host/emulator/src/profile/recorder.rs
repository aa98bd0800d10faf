//! Accumulates the counts of the launches that are being profiled.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use zigkernel_profile::{KernelProfile, Profile, Shape};
use zigkernel_ptx::Arch;

use super::lines;
use super::tally::Tally;
use crate::lock::lock;
use crate::machine::Launch;
use crate::program::Program;

#[derive(Default)]
pub(crate) struct Recorder(Mutex<Vec<Entry>>);

/// One kernel of one loaded module.
struct Entry {
    program: Arc<Program>,
    /// Its `lines` stay empty until `move_into` computes them from `tally`.
    kernel: KernelProfile,
    tally: Tally,
}

impl Recorder {
    pub(crate) fn add(
        &self,
        program: &Arc<Program>,
        device: Arch,
        launch: &Launch<'_>,
        tally: &Tally,
    ) {
        let mut entries = lock(&self.0);
        let is_its = |entry: &Entry| {
            Arc::ptr_eq(&entry.program, program) && entry.kernel.name == launch.kernel.name
        };
        let index = entries.iter().rposition(is_its).unwrap_or_else(|| {
            let kernel =
                KernelProfile::new(launch.kernel.name.clone(), Arc::clone(&program.ptx), device);
            entries.push(Entry { program: Arc::clone(program), kernel, tally: Tally::default() });
            entries.len() - 1
        });
        let Entry { kernel, tally: sum, .. } = &mut entries[index];
        sum.add(tally);
        kernel.launches += 1;
        kernel.shape = kernel.shape.larger(Shape {
            blocks: launch.shape.blocks(),
            threads: launch.shape.threads(),
            shared_bytes: program.static_shared(launch.kernel) + launch.shape.dynamic_shared,
            dynamic_shared_bytes: launch.shape.dynamic_shared,
        });
    }

    /// Moves all recorded counts into `profile`. Returns whether there were any.
    pub(super) fn move_into(&self, profile: &mut Profile) -> bool {
        let entries = std::mem::take(&mut *lock(&self.0));
        let has_any = !entries.is_empty();
        for Entry { program, mut kernel, tally } in entries {
            kernel.lines = lines::of(&tally, &program);
            profile.add(kernel);
        }
        has_any
    }
}

/// The recorders that receive one thread's launches. There are several if profiles are nested.
#[derive(Clone, Default)]
pub(crate) struct Recorders(pub(crate) Vec<Arc<Recorder>>);

thread_local! {
    static CURRENT: RefCell<Recorders> = RefCell::default();
}

impl Recorders {
    pub(crate) fn current() -> Self {
        // An exiting thread may still drop its buffers after this thread-local has been destroyed.
        CURRENT.try_with(|current| current.borrow().clone()).unwrap_or_default()
    }

    /// Makes these the current thread's recorders while `work` runs.
    pub(crate) fn during<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore(Option<Recorders>);
        impl Drop for Restore {
            fn drop(&mut self) {
                _ = CURRENT.try_with(|current| current.replace(self.0.take().unwrap_or_default()));
            }
        }
        let _restore = Restore(CURRENT.try_with(|current| current.replace(self)).ok());
        work()
    }
}

/// Profiles the launches that this thread queues during `work`. `work` must also wait for them.
pub fn profile<R>(work: impl FnOnce() -> R) -> (R, Profile) {
    let (recorder, mut recorders) = (Arc::<Recorder>::default(), Recorders::current());
    recorders.0.push(Arc::clone(&recorder));
    let (result, mut profile) = (recorders.during(work), Profile::default());
    recorder.move_into(&mut profile);
    (result, profile)
}
