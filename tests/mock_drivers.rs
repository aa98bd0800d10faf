//! Stand-ins for NVIDIA's driver, from the C in `mock-drivers`.

use std::io;
use std::path::Path;
use std::process::Command;

/// Compiles `source` as the driver of any process that has `folder` on its library path.
pub fn build(source: &str, defines: &[(&str, u32)], folder: &Path) -> io::Result<()> {
    let mut command = Command::new("cc");
    command.args(["-shared", "-fPIC", "-O2", "-o"]).arg(folder.join("libcuda.so.1"));
    command.args(defines.iter().map(|(name, value)| format!("-D{name}={value}")));
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("mock-drivers").join(source));
    if command.status()?.success() {
        Ok(())
    } else {
        Err(io::Error::other(format!("cc failed on {source}")))
    }
}
