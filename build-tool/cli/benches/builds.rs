//! A first build, and what many kernel files add to one: `cargo bench -p cargo-zigkernel`.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use zigkernel_build::tool::{Cache, Installs, Session, Zig};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TOOL: &str = env!("CARGO_BIN_EXE_cargo-zigkernel");
const NO_CHANGE_ROUNDS: usize = 101;
const COLD_ROUNDS: usize = 3;

/// With the features of cudarc that `zigkernel` turns on.
const CUDARC_ALONE: &str = r#"
package = { name = "cudarc-alone", version = "0.1.0", edition = "2024" }

[dependencies.cudarc]
version = "0.19"
default-features = false
features = ["cuda-version-from-build-system", "driver", "f16", "f8", "fallback-dynamic-loading", "fallback-latest", "nvrtc", "std"]
"#;

struct Bench {
    root: PathBuf,
    zig: PathBuf,
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let zig = Zig::install(&Session::new(Cache::of_user()?, Installs::Allowed, &|_| {}))?.path;
    let bench = Bench { root: folder.path().to_owned(), zig: zig.into() };
    bench.template()?;
    bench.no_change()?;
    bench.cold()
}

impl Bench {
    /// The first build of a new package, dependencies and all, with Zig installed and all caches empty.
    fn template(&self) -> Result<()> {
        let (template, plain) = (self.package("template", 1)?, self.package("cudarc-alone", 0)?);
        fs::write(plain.join("Cargo.toml"), CUDARC_ALONE)?;
        fs::remove_file(plain.join("build.rs"))?;
        let mut rows = [(template, TOOL, vec![]), (plain, "cargo", vec![])];
        for _ in 0..COLD_ROUNDS {
            for (package, program, times) in &mut rows {
                time(&mut self.command(package, "cargo", &["fetch"])?)?;
                let empty = tempfile::tempdir()?;
                let mut command = self.command(package, program, &["build"])?;
                command.env("CARGO_TARGET_DIR", empty.path().join("target"));
                times.push(time(command.env("ZIGKERNEL_CACHE", empty.path().join("cache")))?);
            }
        }
        let [ours, alone] = rows.map(|(_, _, times)| median(&times));
        println!("first build, median of {COLD_ROUNDS}");
        println!("  cudarc alone{alone:>7.1} s\n  the template{ours:>7.1} s{:>7.2}x", ours / alone);
        Ok(())
    }

    /// The baseline has the same dependencies, and a build script that builds no kernels.
    fn no_change(&self) -> Result<()> {
        let (plain, many) = (self.package("plain", 0)?, self.package("many", 200)?);
        let mut rows = [
            ("cargo build, no kernels", self.command(&plain, "cargo", &["build"])?, vec![]),
            ("cargo build, 200 files", self.command(&many, "cargo", &["build"])?, vec![]),
            ("cargo-zigkernel build, 200 files", self.command(&many, TOOL, &["build"])?, vec![]),
            (
                "cargo zigkernel build, 200 files",
                self.command(&many, "cargo", &["zigkernel", "build"])?,
                vec![],
            ),
        ];
        // Taking turns spreads the machine's moods evenly. The first round does the real builds.
        for round in 0..=NO_CHANGE_ROUNDS {
            for (_, command, times) in &mut rows {
                let seconds = time(command)?;
                times.extend((round > 0).then_some(seconds));
            }
        }
        println!("no change, median of {NO_CHANGE_ROUNDS}");
        let baseline = median(&rows[0].2);
        for (name, _, times) in &rows {
            println!(
                "  {name:<34}{:>7.1} ms{:>7.3}x",
                median(times) * 1e3,
                median(times) / baseline
            );
        }
        Ok(())
    }

    /// `cargo build` of the package alone: our cache is emptied, and the dependencies are built.
    fn cold(&self) -> Result<()> {
        println!("cold cache, median of {COLD_ROUNDS}");
        let mut first = None;
        for files in [20, 50, 100, 200] {
            let name = format!("cold{files}");
            let package = self.package(&name, files)?;
            let mut times = Vec::new();
            for _ in 0..COLD_ROUNDS {
                fs::remove_dir_all(self.root.join("cache/entries"))?;
                time(&mut self.command(&package, "cargo", &["clean", "-p", &name])?)?;
                times.push(time(&mut self.command(&package, TOOL, &["build"])?)?);
            }
            let each = median(&times) / f64::from(files);
            println!(
                "  {files:>3} files{:>7.2} s{:>7.1} ms a file{:>7.3}x",
                median(&times),
                each * 1e3,
                each / *first.get_or_insert(each)
            );
        }
        Ok(())
    }

    fn package(&self, name: &str, files: u32) -> Result<PathBuf> {
        time(&mut self.command(&self.root, TOOL, &["new", name, "--vcs", "none"])?)?;
        let package = self.root.join(name);
        fs::copy(
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../Cargo.lock"),
            package.join("Cargo.lock"),
        )?;
        let kernel = fs::read_to_string(package.join("kernels/blas.zig"))?;
        assert!(kernel.contains("x[i];"), "the template has changed, so its copies would be alike");
        for index in 1..files {
            fs::write(
                package.join(format!("kernels/k{index}.zig")),
                kernel.replace("x[i];", &format!("x[i] + {index};")),
            )?;
        }
        if files == 0 {
            fs::write(
                package.join("build.rs"),
                "fn main() { println!(\"cargo::rerun-if-changed=build.rs\"); }",
            )?;
            fs::write(package.join("src/main.rs"), "fn main() {}")?;
        }
        Ok(package)
    }

    /// As typed in a shell: `cargo` is whatever PATH has, which is usually rustup's proxy.
    fn command(&self, folder: &Path, program: &str, arguments: &[&str]) -> Result<Command> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let tools = Path::new(TOOL).parent().map(Path::to_owned);
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(folder)
            .env_remove("CARGO")
            .env_remove("CARGO_INCREMENTAL")
            .env_remove("RUSTUP_TOOLCHAIN");
        command.env(
            "PATH",
            std::env::join_paths(tools.into_iter().chain(std::env::split_paths(&path)))?,
        );
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench"));
        command.env("ZIGKERNEL_CACHE", self.root.join("cache")).env("ZIGKERNEL_ZIG", &self.zig);
        Ok(command)
    }
}

fn time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(start.elapsed().as_secs_f64())
}

fn median(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}
