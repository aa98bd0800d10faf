//! Swaps edited kernels into a program that runs under `cargo zigkernel watch run`.
//!
//! A thread looks for new PTX (`mailbox`), has the driver compile it, and puts it behind every
//! `Module` of that file (`swap`). Release builds have `absent.rs` in place of all this.

mod mailbox;
mod swap;

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use mailbox::{Mailbox, Update};
pub(crate) use swap::{Pass, Reloader};

use crate::Error;
use crate::module::{Code, Shared};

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
    /// The last update that was answered, and the last that the driver took.
    answered: u64,
    accepted: Option<Update>,
}

fn files() -> MutexGuard<'static, Vec<File>> {
    static FILES: Mutex<Vec<File>> = Mutex::new(Vec::new());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Brings a module that has just been loaded up to date, and keeps it so.
pub(crate) fn follow(module: &Arc<Shared>) {
    let Some(mailbox) = &*MAILBOX else { return };
    let (mut files, code) = (files(), module.code);
    let index = files.iter().position(|file| file.code.id == code.id).unwrap_or_else(|| {
        let accepted = mailbox.update(code.id);
        let answered = accepted.as_ref().map_or(0, |update| update.number);
        mailbox.answer(code.id, answered, "");
        files.push(File { code, modules: Vec::new(), answered, accepted });
        files.len() - 1
    });
    let file = &mut files[index];
    file.modules.retain(|module| module.strong_count() > 0);
    file.modules.push(Arc::downgrade(module));

    // Nothing has run yet, so there is nothing to carry over.
    match file.accepted.as_ref().map(|update| update.compile(module)) {
        Some(Ok(instance)) => module.reloader.append(&module.first, instance),
        Some(Err(error)) => {
            eprintln!("zigkernel: {} stays as it was built, because {error}", code.file)
        }
        None => {}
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
        for file in files().iter_mut() {
            let Some(update) =
                mailbox.update(file.code.id).filter(|update| update.number > file.answered)
            else {
                continue;
            };
            file.answered = update.number;
            let problem = file.apply(update).err().map(|error| error.to_string());
            mailbox.answer(file.code.id, file.answered, &problem.unwrap_or_default());
        }
    }
}

impl File {
    /// No module changes unless the drivers of all take the new PTX.
    fn apply(&mut self, update: Update) -> Result<(), Error> {
        swap::ignore_captures()?;
        let modules: Vec<_> = self.modules.iter().filter_map(Weak::upgrade).collect();
        let instances = modules.iter().map(|module| update.compile(module));
        for (module, instance) in modules.iter().zip(instances.collect::<Result<Vec<_>, _>>()?) {
            swap::swap(module, instance)?;
        }
        self.accepted = Some(update);
        Ok(())
    }
}
