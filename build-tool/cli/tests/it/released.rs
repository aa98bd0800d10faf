//! Programs that were written for the first release still build and run, unchanged.

use crate::support::{Expect, Project, repository};

/// `git archive 1b01be6 examples`
const EXAMPLES: &str = "build-tool/cli/tests/it/examples-1b01be6.tar.gz";

#[test]
#[ignore = "slow: it builds six programs and their tests"]
fn its_examples_work_with_the_current_crates() {
    let (project, repository) = (Project::empty(), repository());
    project.command("tar", "-xzf").arg(repository.join(EXAMPLES)).succeeds();
    let manifest = format!(
        "[workspace]\nresolver = '3'\nmembers = ['examples/*']\n\
         package = {{ version = '0.1.0', edition = '2024', license = 'MIT OR Apache-2.0' }}\n\
         lints.rust.warnings = 'deny'\n\
         [workspace.dependencies]\n\
         zigkernel.path = '{repository}/host/runtime'\n\
         zigkernel-build.path = '{repository}/build-tool/build'\n"
    );
    project.write("Cargo.toml", manifest);
    project.lock_as_the_repository();

    let tested = project.tool("test --workspace").succeeds().stdout;
    assert!(tested.matches("... ok").count() >= 6, "{tested}");
    for example in ["intrinsics", "lockstep", "nbody", "saxpy", "simt"] {
        assert!(!project.cargo(&format!("run --bin {example}")).succeeds().stdout.is_empty());
    }
    project.cargo("run --bin mandelbrot picture.png").succeeds();
    assert!(std::fs::read(project.root.join("picture.png")).unwrap().starts_with(b"\x89PNG"));
}
