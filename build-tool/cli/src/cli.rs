//! The commands and their flags.

use camino::Utf8PathBuf;
use clap::builder::styling::{AnsiColor, Styles};
use clap::{Arg, ArgAction, Command, value_parser};
use clap_complete::Shell;
use zigkernel_build::tool::{Diagnostic, Float, Optimize, parse_arch, passes};

use crate::cargo::{self, Verb};
use crate::flags::{option, switch};

pub(crate) fn command() -> Command {
    let (green, cyan) = (AnsiColor::Green.on_default().bold(), AnsiColor::Cyan.on_default());
    Command::new("cargo-zigkernel")
        .bin_name("cargo zigkernel")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Builds Zig GPU kernels for Rust programs")
        .styles(Styles::styled().header(green).usage(green).literal(cyan.bold()).placeholder(cyan))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(global_flags().map(|flag| flag.global(true).help_heading("Global options")))
        .subcommands(Verb::ALL.map(Verb::command))
        .subcommand(watch())
        .subcommand(profile())
        .subcommand(
            scaffold("new", "Create a package with a kernel, a program and a test")
                .mut_arg("path", |path| path.required(true)),
        )
        .subcommand(scaffold(
            "init",
            "Set up an existing package for kernels, without overwriting anything",
        ))
        .subcommand(one_file("ptx", "Print the PTX of one kernel file"))
        .subcommand(ir())
        .subcommand(one_file("bindings", "Print the Rust launchers of one kernel file"))
        .subcommand(
            one_file(
                "inspect",
                "Show each kernel's signatures, registers, shared memory and spills",
            )
            .mut_arg("file", |file| {
                file.required(false)
                    .help("One kernel file; by default, all of the package's kernel files")
            })
            .mut_args(|flag| if flag.is_positional() { flag } else { flag.requires("file") })
            .args(cargo::selection_flags().map(|flag| flag.conflicts_with("file")))
            .arg(switch("workspace", "Every package in the workspace").conflicts_with("file")),
        )
        .subcommand(lint())
        .subcommand(
            Command::new("vendor")
                .about("Store the PTX and launchers in the package, so that its users need no Zig")
                .arg(switch(
                    "check",
                    "Write nothing, and fail unless the stored files are up to date",
                ))
                .args(cargo::selection_flags())
                .arg(switch("workspace", "Every package in the workspace")),
        )
        .subcommand(
            Command::new("setup").about("Install the pinned Zig in the user's cache folder").arg(
                switch(
                    "nvidia",
                    "Also install NVIDIA's ptxas, for `check` and `cubin = true`, and nvcc",
                ),
            ),
        )
        .subcommand(
            Command::new("doctor")
                .about("Report which tools were found, and what to do about any problems")
                .args(cargo::selection_flags()),
        )
        .subcommand(
            Command::new("modules")
                .about("List the Zig modules of a package, for an editor's build.zig")
                .arg(
                    option("manifest-path", "PATH", "The path to Cargo.toml")
                        .default_value("Cargo.toml"),
                ),
        )
        .subcommand(Command::new("completions").about("Print a shell's completion script").arg(
            Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)),
        ))
}

fn watch() -> Command {
    let verb = |verb: Verb| {
        verb.command().about(format!("`cargo zigkernel {}` on every change", verb.name()))
    };
    Verb::Build
        .command()
        .name("watch")
        .about("Build, check, test, run or profile again on every change; `build` by default")
        .arg(switch("poll", "Poll for changes, for network and container mounts").global(true))
        .subcommands(Verb::ALL.map(verb))
        .subcommand(
            profile()
                .about("`cargo zigkernel profile` on every change, compared with the previous run"),
        )
}

fn profile() -> Command {
    let html = option(
        "html",
        "FILE",
        "Also write the report as an HTML page, with the source coloured by cost",
    );
    Verb::Run
        .command()
        .name("profile")
        .about("Run on the emulator, and report why each kernel is slow; `run` by default")
        .arg(html.value_parser(value_parser!(Utf8PathBuf)).global(true))
        .subcommand(Verb::Run.command().about("Profile the program's launches"))
        .subcommand(
            Verb::Test
                .command()
                .about("Profile the tests' launches")
                .mut_arg("device", |flag| flag.hide(true)),
        )
}

fn ir() -> Command {
    one_file("ir", "Print the LLVM IR of one kernel file, as LLVM gets it or after any pass")
        .mut_arg("file", |file| file.required(false).required_unless_present("passes"))
        .arg(
            option(
                "after",
                "PASS",
                "Print the IR after this pass, or the PTX if the pass works on PTX",
            )
            .value_parser(with_help(|name| passes::check_name(name).map(|()| name.to_owned()))),
        )
        .arg(
            switch("passes", "List the passes in their order")
                .conflicts_with_all(["file", "after"]),
        )
}

fn lint() -> Command {
    Command::new("lint").about("Check any PTX against the deterministic float rules").args([
        Arg::new("file")
            .value_name("FILE.ptx")
            .help("The files; `-` is standard input")
            .num_args(1..)
            .default_value("-")
            .value_parser(value_parser!(Utf8PathBuf)),
        switch("all", "Show every finding, and not only a file's first five"),
        option(
            "message-format",
            "FORMAT",
            "With json, print each finding as one JSON object on its own line",
        )
        .value_parser(["human", "json"]),
    ])
}

fn scaffold(name: &'static str, about: &'static str) -> Command {
    Command::new(name).about(about).args([
        Arg::new("path")
            .value_name("PATH")
            .help("The package's folder")
            .value_parser(value_parser!(Utf8PathBuf)),
        option(
            "source",
            "PATH|URL",
            "The zigkernel checkout or git URL to depend on; by default, the source of \
                this tool",
        ),
        option("name", "NAME", "The name of a new package; by default that of its folder"),
        option("vcs", "VCS", "The version control of a new package, as for `cargo new`"),
    ])
}

fn global_flags() -> [Arg; 5] {
    [
        switch("quiet", "Print only errors").short('q').conflicts_with("verbose"),
        switch("verbose", "Show the commands that are run").short('v').action(ArgAction::Count),
        option("color", "WHEN", "When to use colour")
            .value_parser(["auto", "always", "never"])
            .env("CARGO_TERM_COLOR")
            .hide_env(true),
        switch("offline", "Download nothing"),
        switch("frozen", "Download nothing, and leave Cargo.lock as it is"),
    ]
}

fn one_file(name: &'static str, about: &'static str) -> Command {
    Command::new(name)
        .about(about)
        .after_help("A file in a package's kernels folder is built with that package's settings.")
        .arg(
            Arg::new("file")
                .value_name("FILE.zig")
                .help("The kernel file")
                .required(true)
                .value_parser(value_parser!(Utf8PathBuf)),
        )
        .arg(
            option("arch", "ARCH", "The GPU architecture, such as sm_80, or native")
                .value_parser(with_help(parse_arch)),
        )
        .arg(
            option("optimize", "MODE", "fast, safe or small")
                .value_parser(with_help(str::parse::<Optimize>)),
        )
        .arg(
            option("float", "MODE", "fused, ieee, fast or deterministic")
                .value_parser(with_help(str::parse::<Float>)),
        )
}

/// clap's error already names the flag and the value, so this keeps only the help text.
fn with_help<T>(
    parse: fn(&str) -> Result<T, Diagnostic>,
) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| {
        parse(text)
            .map_err(|mut error| error.children.pop().map_or(error.message, |help| help.message))
    }
}

#[test]
fn the_definition_is_consistent() {
    command().debug_assert();
}

#[test]
fn flags_are_passed_on() {
    let passed = |line: &str| {
        let matches = command().get_matches_from(line.split(' '));
        let (name, matches) = matches.subcommand().unwrap();
        cargo::Invocation { verb: Verb::from_name(name).unwrap(), matches }
            .arguments()
            .join(" ".as_ref())
    };
    assert_eq!(
        passed("z -vv build -rp a -p b -j -1"),
        "build --package=a --package=b --jobs=-1 --release -v -v"
    );
    assert_eq!(passed("z run --offline in.txt --release"), "run --offline -- in.txt --release");
    assert_eq!(passed("z test sum -F gpu -- -q --exact"), "test --features=gpu sum -- -q --exact");
}
