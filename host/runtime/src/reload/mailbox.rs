//! The program's end of the folder through which it talks with `watch`. The other end is
//! `mailbox.rs` in `zigkernel-build`, which describes the files.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;

use cudarc::driver::CudaContext;

use crate::Error;
use crate::image::Image;
use crate::module::{Code, Instance};

pub(super) struct Mailbox {
    folder: PathBuf,
    /// Its lock shows that this process can still answer.
    _presence: File,
}

/// New PTX for one kernel file.
pub(super) struct Update {
    pub(super) number: u64,
    /// In the order of the images that were built in.
    pub(super) texts: Vec<String>,
}

impl Mailbox {
    pub(super) fn open() -> Option<Self> {
        let folder =
            PathBuf::from(std::env::var_os("ZIGKERNEL_RELOAD").filter(|path| !path.is_empty())?);
        let presence = File::create(folder.join(std::process::id().to_string())).ok()?;
        presence.lock_shared().ok()?;
        Some(Self { folder, _presence: presence })
    }

    /// The number of the last update, to any file.
    pub(super) fn newest(&self) -> u64 {
        let text = fs::read_to_string(self.folder.join("newest"));
        text.ok().and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    /// `id` identifies the file's interface, so an update found under it matches the launchers.
    pub(super) fn update(&self, id: &str) -> Option<Update> {
        let text = fs::read_to_string(self.folder.join(id)).ok()?;
        let mut parts = text.split('\0');
        Some(Update {
            number: parts.next()?.parse().ok()?,
            texts: parts.map(String::from).collect(),
        })
    }

    pub(super) fn note_use(&self) {
        _ = File::create(self.folder.join("used"));
    }

    pub(super) fn note_fault(&self) {
        _ = File::create(self.folder.join("faulted"));
    }

    /// If this fails, `watch` has gone, and the program carries on without it.
    pub(super) fn answer(&self, id: &str, number: u64, problem: &str) {
        let path = self.folder.join(format!("{id}.{}", std::process::id()));
        let draft = path.with_added_extension("draft");
        _ = fs::write(&draft, format!("{number}\0{problem}"))
            .and_then(|()| fs::rename(&draft, path));
    }
}

impl Update {
    pub(super) fn compile(
        &self,
        context: &Arc<CudaContext>,
        code: &Code,
    ) -> Result<Instance, Error> {
        let images = code.images.iter().zip(&self.texts);
        let images: Vec<_> = images.map(|(built, ptx)| Image { arch: built.arch, ptx }).collect();
        Instance::new(context, code, &images, &[])
    }

    pub(super) fn is_built_in(&self, code: &Code) -> bool {
        self.texts.iter().eq(code.images.iter().map(|image| image.ptx))
    }
}
