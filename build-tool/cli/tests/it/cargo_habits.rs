//! The flags that Cargo's users expect.

use cargo_metadata::Message;

use crate::support::{Expect, Project, kernel};

#[test]
#[ignore = "slow: Cargo builds several packages, several times"]
fn packages_of_a_workspace_are_selected_as_cargo_selects_them() {
    let project = Project::empty();
    project.write("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['app', 'lib-a', 'lib-b']\ndefault-members = ['lib-b']");
    for name in ["app", "lib-a", "lib-b"] {
        project.add_package(name, name);
        project.write(&format!("{name}/kernels/k.zig"), kernel("broken"));
    }
    project.append("app/Cargo.toml", "[dependencies.lib-a]\npath = '../lib-a'");

    for (folder, flags, expected) in [
        (".", "", "lib-b"),
        (".", "-p lib-a", "lib-a"),
        (".", "-p app@0.1.0", "app lib-a"),
        (".", "-p lib-*", "lib-a lib-b"),
        (".", "--workspace", "app lib-a lib-b"),
        (".", "--workspace --exclude app", "lib-a lib-b"),
        ("lib-a/src", "", "lib-a"),
        ("..", "--manifest-path work/lib-a/Cargo.toml", "lib-a"),
    ] {
        let ran =
            project.tool(&format!("check {flags}")).current_dir(project.root.join(folder)).exits(1);
        let failed = ["app", "lib-a", "lib-b"]
            .into_iter()
            .filter(|name| ran.stderr.contains(&format!("{name}/kernels/k.zig:2")));
        assert_eq!(failed.collect::<Vec<_>>().join(" "), expected, "{flags} in {folder}");
    }
    project
        .tool("check -p absent")
        .fails_saying(&["there is no package `absent`"])
        .does_not_say("init");
    project
        .tool("check --workspace --exclude *")
        .fails_saying(&["no package with kernels is selected"]);
}

/// A script stands in for all of Cargo but `metadata`: each of these flags would rebuild everything.
#[test]
fn cargos_own_flags_reach_it() {
    let project = Project::package("flags");
    let cargo = project.script(
        "../cargo",
        &format!("[ $1 = metadata ] && exec '{}' \"$@\"\necho \"$*\"", env!("CARGO")),
    );
    let flags = "--release --features=a,b --target=aarch64-unknown-linux-gnu --target-dir=elsewhere --color=never";
    assert_eq!(
        project.tool(&format!("test {flags} -- -q")).env("CARGO", cargo).succeeds().stdout,
        format!("test {flags} -- -q\n")
    );
}

#[test]
fn quiet_verbose_and_color() {
    let project = Project::package("loudness").with_own_cache();
    project
        .tool("check -v")
        .succeeds()
        .says(&["build-obj -target nvptx64-cuda", "clang -cc1"])
        .does_not_say("\x1b[");
    project.write("kernels/k.zig", kernel(1));
    assert_eq!(project.tool("check -q").succeeds().stderr, "");
    project.write("kernels/k.zig", kernel("broken"));
    project.tool("check -q --color always").fails_saying(&["\x1b[31merror:"]);
    project.tool("check").env("CARGO_TERM_COLOR", "always").fails_saying(&["\x1b[31merror:"]);
    assert_eq!(project.tool("check -q --message-format short").exits(1).stderr.lines().count(), 1);
}

#[test]
fn json_messages_read_as_cargos() {
    let project = Project::package("json");
    let messages = |line: &str, code| {
        let stdout = project.tool(line).exits(code).stdout;
        Message::parse_stream(stdout.as_bytes()).map(Result::unwrap).collect::<Vec<_>>()
    };
    let built = messages("build --message-format json", 0);
    assert!(!built.iter().any(|message| matches!(message, Message::TextLine(_))));
    assert!(matches!(built.last(), Some(Message::BuildFinished(finished)) if finished.success));

    let source = kernel("\"é\".len + broken");
    project.write("kernels/k.zig", &source);
    let failed = messages("build --message-format json", 1);
    let [Message::CompilerMessage(error), Message::BuildFinished(finished)] = &failed[..] else {
        panic!("{failed:?}")
    };
    let span = &error.message.spans[0];
    assert_eq!((&*span.file_name, span.line_start, span.column_start), ("kernels/k.zig", 2, 23));
    assert_eq!(&source[span.byte_start as usize..span.byte_end as usize], "broken");
    assert!(
        error.message.rendered.as_ref().unwrap().contains("undeclared identifier")
            && !finished.success
    );
}

#[test]
fn bash_completes_our_words_and_leaves_cargos_to_cargo() {
    let project = Project::empty();
    project.write("completions", project.tool("completions bash").succeeds().stdout);
    let complete = |words: &str| {
        let script = format!(
            "_cargo() {{ COMPREPLY=(from-cargo); }}; . ./completions; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             $(complete -p cargo | sed 's/.*-F //; s/ .*//') cargo ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[*]}}"
        );
        project.command("bash", "-c").arg(script).succeeds().stdout
    };
    assert_eq!(complete("cargo zigkernel wa"), "watch\n");
    assert_eq!(complete("cargo zigkernel watch run --rel"), "--release\n");
    assert_eq!(complete("cargo bui"), "from-cargo\n");

    project.tool("completions zsh").succeeds().says(&["#compdef cargo-zigkernel"]);
    project.tool("completions fish").succeeds().says(&["complete -c cargo ", "zigkernel"]);
}

#[test]
fn cargos_configuration_applies() {
    let project = Project::package("config");
    project.write(".cargo/config.toml", "env.ZIGKERNEL_ARCH = 'sm_86'\nnet.offline = true");
    project.tool("ptx kernels/k.zig").succeeds().says(&[".target sm_86"]);
    project
        .tool("ptx kernels/k.zig")
        .env("ZIGKERNEL_ARCH", "sm_80")
        .succeeds()
        .says(&[".target sm_80"]);
    project.tool("setup").env_remove("CARGO_NET_OFFLINE").fails_saying(&["while offline"]);
}

#[test]
fn cargo_gets_its_configuration_from_the_file_and_not_from_us() {
    let project = Project::package("config-child");
    project.write(".cargo/config.toml", "env.ZIGKERNEL_ARCH = 'sm_75'");
    project.tool("run").succeeds().says(&["answer 42"]);
    project.tool("run --config env.ZIGKERNEL_ARCH='sm_120'").exits(101).says(&["built for sm_120"]);
}

#[test]
fn a_renamed_runtime_works_under_its_own_name_too() {
    let project = Project::package("renamed");
    let manifest = project.read("Cargo.toml");
    project
        .write("Cargo.toml", manifest.replace("zigkernel = {", "gpu = { package = 'zigkernel',"));
    project.cargo("build").exits(101);
    project.append("src/main.rs", "extern crate gpu as zigkernel;");
    project.cargo("run").succeeds().says(&["answer 42"]);
}
