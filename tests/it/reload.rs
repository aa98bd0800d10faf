//! A hot reload that needs no Cargo, and so can run on a GPU machine. The test takes the place of
//! `watch`, which the command's own tests cover.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use zigkernel_build::tool::{Code, Mailbox};
use zigkernel_tests::kernels::reload;

use crate::pipeline::{DEFAULT, Settings};
use crate::support::folder;
use crate::support::{Device, Outcome, assert_mentions, in_own_process_on_same_device, threads};

const SOURCE: &str = include_str!("../test-kernels/reload.zig");
const ID: &str = include_str!(concat!(env!("OUT_DIR"), "/zigkernel/reload.id"));

/// The file with another `edition`, for the architectures in Cargo.toml.
fn edited(edition: u32) -> Code {
    let source = SOURCE.replace("edition = 1", &format!("edition = {edition}"));
    let images = ["sm_75", "sm_90"].map(|arch| Settings { arch, ..DEFAULT }.try_source(&source));
    Code { id: ID.to_owned(), package: String::new(), images: images.map(Result::unwrap).into() }
}

#[track_caller]
fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting");
        thread::sleep(Duration::from_millis(1));
    }
}

/// Gives what the program has against the code, which is nothing if it now runs it.
fn offer(mailbox: &mut Mailbox, code: &Code) -> String {
    mailbox.post(&[code]).unwrap();
    wait_for(|| mailbox.answers(ID).pop().filter(|answer| answer.is_current)).problem
}

/// Stops the other thread even when an assertion fails.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

#[test]
fn code_is_swapped_under_running_launches_and_the_globals_stay() -> Outcome {
    let (_guard, path) = folder();
    if in_own_process_on_same_device(&[(Mailbox::VARIABLE, path.as_str())]).is_some() {
        return Ok(());
    }
    let mut mailbox = Mailbox::new(std::env::var(Mailbox::VARIABLE).unwrap().as_str().into());
    let (edits, mut rejected) = ([2, 3, 4].map(edited), edited(5));
    for ptx in &mut rejected.images {
        *ptx = ptx.replace("ret;", "mov.b32 %nothing, 1; ret;");
    }

    let device = Device::new();
    let module = reload::load(&device.ctx)?;
    let (stream, other_stream) = (device.ctx.new_stream()?, device.ctx.new_stream()?);
    module.globals().scale().set(&stream, 10)?;
    stream.synchronize()?;
    let (launches, is_over) = (AtomicU32::new(0), AtomicBool::new(false));
    let step = || -> Result<u32, zigkernel::Error> {
        let mut out = stream.alloc_zeros(1)?;
        module.step(&stream, threads(1), &mut out)?;
        launches.fetch_add(1, Relaxed);
        Ok(stream.clone_dtoh(&out)?[0])
    };
    let keep_launching = || -> Outcome {
        let mut out = other_stream.alloc_zeros(1)?;
        while !is_over.load(Relaxed) {
            module.step(&other_stream, threads(1), &mut out)?;
            launches.fetch_add(1, Relaxed);
        }
        Ok(other_stream.synchronize()?)
    };

    thread::scope(|scope| {
        let (other_thread, stop) = (scope.spawn(keep_launching), SetOnDrop(&is_over));
        assert_eq!(step()?, 10);
        for (code, expected) in edits.iter().zip([20, 30, 40]) {
            let enough = launches.load(Relaxed) + 100;
            wait_for(|| (launches.load(Relaxed) > enough).then_some(()));
            assert_eq!((offer(&mut mailbox, code), step()?), (String::new(), expected));
        }
        assert_mentions(offer(&mut mailbox, &rejected), &["the driver rejected", "%nothing"]);
        assert_eq!(step()?, 40);
        drop(stop);
        other_thread.join().unwrap()
    })?;
    assert_eq!(module.globals().launches().get(&stream)?, launches.into_inner());
    Ok(())
}
