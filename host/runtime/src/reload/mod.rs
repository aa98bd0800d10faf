//! Swaps edited kernels into a program that runs under `cargo zigkernel watch run`.
//!
//! A thread looks for new PTX (`mailbox`), has the driver compile it, and puts it behind every
//! `Module` of that file (`swap`). Release builds have `absent.rs` in place of all this.

mod gate;
mod mailbox;
mod swap;

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use cudarc::driver::CudaContext;
use mailbox::{Mailbox, Update};
pub(crate) use swap::{Pass, Reloader};

use crate::Error;
use crate::capture::ignoring_captures;
use crate::module::{Code, Instance, Shared};

const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// `None` outside `watch`.
static MAILBOX: LazyLock<Option<Mailbox>> = LazyLock::new(|| {
    let mailbox = Mailbox::open()?;
    std::thread::Builder::new().name("zigkernel reload".to_owned()).spawn(listen).ok()?;
    Some(mailbox)
});

/// A kernel file that the program has loaded.
struct File {
    code: &'static Code,
    modules: Vec<Weak<Shared>>,
    /// Where to try new PTX while there is no module.
    context: Arc<CudaContext>,
    /// The last update that was answered, and the last that the driver accepted.
    answered: u64,
    accepted: Option<Update>,
}

fn files() -> MutexGuard<'static, Vec<File>> {
    static FILES: Mutex<Vec<File>> = Mutex::new(Vec::new());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Applies the latest update to a newly loaded module, and registers the module for later updates.
pub(crate) fn follow(module: &Arc<Shared>) {
    let Some(mailbox) = &*MAILBOX else { return };
    let (mut files, code) = (files(), module.code);
    let index = files.iter().position(|file| file.code.id == code.id).unwrap_or_else(|| {
        let accepted = mailbox.update(code.id);
        let answered = accepted.as_ref().map_or(0, |update| update.number);
        let accepted = accepted.filter(|update| !update.is_built_in(code));
        mailbox.answer(code.id, answered, "");
        files.push(File {
            code,
            modules: Vec::new(),
            context: Arc::clone(&module.context),
            answered,
            accepted,
        });
        files.len() - 1
    });
    let file = &mut files[index];
    file.modules.retain(|module| module.strong_count() > 0);
    file.modules.push(Arc::downgrade(module));

    // Nothing has run yet, so there is nothing to carry over.
    match file.accepted.as_ref().map(|update| update.compile(&module.context, code)) {
        Some(Ok(instance)) => module.reloader.append(&module.first, instance),
        Some(Err(error)) => {
            eprintln!(
                "zigkernel: {} was not reloaded and stays as it was built, because {error}",
                code.file
            )
        }
        None => {}
    }
}

/// Tells `watch` if new code can no longer help the program.
#[cold]
pub(crate) fn note_error(error: &Error) {
    if let Some(mailbox) = MAILBOX.as_ref().filter(|_| error.is_fatal()) {
        mailbox.note_fault();
    }
}

fn listen() {
    let Some(mailbox) = &*MAILBOX else { return };
    let mut seen = 0;
    loop {
        std::thread::sleep(POLL_INTERVAL);
        let newest = mailbox.newest();
        if std::mem::replace(&mut seen, newest) == newest {
            continue;
        }
        // The list only grows. Its lock is not held during a swap, which may wait for a long kernel.
        let count = files().len();
        for index in 0..count {
            let mut files = files();
            let file = &mut files[index];
            let Some(update) =
                mailbox.update(file.code.id).filter(|update| update.number > file.answered)
            else {
                continue;
            };
            file.answered = update.number;
            let (id, number) = (file.code.id, update.number);
            let outcome = ignoring_captures(|| {
                let compiled = files[index].accept(update);
                drop(files);
                compiled?
                    .into_iter()
                    .try_for_each(|(module, instance)| Ok(swap::swap(&module, instance)?))
            });
            let outcome = outcome.unwrap_or_else(|error| Err(error.into()));
            let problem = outcome.inspect_err(note_error).err().map(|error| error.to_string());
            mailbox.answer(id, number, &problem.unwrap_or_default());
        }
    }
}

impl File {
    /// Compiles the update for every module that it changes, or for none.
    fn accept(&mut self, update: Update) -> Result<Vec<(Arc<Shared>, Instance)>, Error> {
        if self
            .accepted
            .as_ref()
            .map_or(update.is_built_in(self.code), |old| old.texts == update.texts)
        {
            return Ok(Vec::new());
        }
        let compile = |module: Arc<Shared>| {
            update.compile(&module.context, self.code).map(|instance| (module, instance))
        };
        let compiled = self
            .modules
            .iter()
            .filter_map(Weak::upgrade)
            .map(compile)
            .collect::<Result<Vec<_>, _>>()?;
        if compiled.is_empty() {
            update.compile(&self.context, self.code)?;
        }
        self.accepted = Some(update);
        Ok(compiled)
    }
}
