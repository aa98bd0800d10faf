//! Measures the memory of a process and its descendants, through Linux's `/proc`.

use std::process::Child;
use std::{fs, io};

/// Samples until `child` exits, and returns the peak in KiB. A shared page counts once (PSS).
pub(crate) fn peak(child: &mut Child) -> io::Result<u64> {
    let mut peak = 0;
    while child.try_wait()?.is_none() {
        let parents = parents()?;
        peak = peak.max(total(child.id(), &parents));
    }
    Ok(peak)
}

fn total(id: u32, parents: &[(u32, u32)]) -> u64 {
    let below = parents.iter().filter(|(_, parent)| *parent == id);
    let own = field(id, "smaps_rollup", "Pss:").unwrap_or(0);
    own + below.map(|(child, _)| total(*child, parents)).sum::<u64>()
}

/// Returns the ID and the parent's ID of every process.
fn parents() -> io::Result<Vec<(u32, u32)>> {
    let ids =
        fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    Ok(ids.filter_map(|id| Some((id, field(id, "status", "PPid:")?))).collect())
}

/// Reads a field of `/proc/{id}/{file}`. Returns `None` once the process has ended.
fn field<T: std::str::FromStr>(id: u32, file: &str, name: &str) -> Option<T> {
    let text = fs::read_to_string(format!("/proc/{id}/{file}")).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
}

#[test]
fn processes_that_run_at_once_add_up() -> io::Result<()> {
    // `dd` fills a buffer of 32 MiB, and holds it for as long as nothing reads its output.
    let hold = "dd if=/dev/zero bs=32M count=1 | sleep 1";
    let script = format!("{hold} & {hold} & wait");
    let mebibytes =
        peak(&mut std::process::Command::new("sh").args(["-c", &script]).spawn()?)? >> 10;
    assert!((64..80).contains(&mebibytes), "{mebibytes}");
    Ok(())
}
