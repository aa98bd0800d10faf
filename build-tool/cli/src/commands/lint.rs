//! `lint`: checks PTX from any compiler against the deterministic float rules.

use std::io::Read;
use std::process::ExitCode;

use camino::{Utf8Path, Utf8PathBuf};
use clap::ArgMatches;
use serde_json::json;
use zigkernel_build::tool::{Diagnostic, Result};
use zigkernel_ptx::MAX_BYTES;
use zigkernel_ptx::float_rules::{Finding, check_file};

use crate::terminal::{Terminal, count, print};

/// How many of a file's findings are shown without `--all`.
const SHOWN: usize = 5;
const STDIN: &str = "-";

pub(super) fn run(matches: &ArgMatches, terminal: &Terminal) -> Result<ExitCode> {
    let is_json =
        matches.get_one::<String>("message-format").is_some_and(|format| format == "json");
    let limit = if matches.get_flag("all") || is_json { usize::MAX } else { SHOWN };
    let mut status = ExitCode::SUCCESS;
    for path in matches.get_many::<Utf8PathBuf>("file").into_iter().flatten() {
        let name = if path == STDIN { "<stdin>" } else { path.as_str() };
        let outcome = findings(path, name);
        match &outcome {
            _ if is_json => print(&as_json(name, &outcome))?,
            Ok(findings) if findings.is_empty() => terminal.status("Passed", name),
            Ok(findings) => print(&as_text(name, findings, limit))?,
            Err(_) => {}
        }
        if !outcome
            .inspect_err(|error| terminal.report(&error.0, None))
            .is_ok_and(|findings| findings.is_empty())
        {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

fn findings(path: &Utf8Path, name: &str) -> Result<Vec<Finding>> {
    let mut bytes = Vec::new();
    let mut read = |input: &mut dyn Read| input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    let outcome = if path == STDIN {
        read(&mut std::io::stdin())
    } else {
        std::fs::File::open(path).and_then(|mut file| read(&mut file))
    };
    outcome.map_err(|error| Diagnostic::io("read", path, error))?;

    let refusal =
        |cause: String, fix| Diagnostic::error(format!("{name} is not PTX: {cause}")).help(fix);
    let extract = "`nvcc -ptx` writes PTX, and `cuobjdump -ptx` extracts it from a program";
    // NVRTC ends its PTX with a NUL byte.
    let text = String::from_utf8_lossy(bytes.strip_suffix(&[0]).unwrap_or(&bytes));
    Ok(match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            Err(refusal("it is UTF-16".to_owned(), "save it as UTF-8"))
        }
        _ if text.contains('\0') => {
            Err(refusal("it is a binary file, as a cubin is".to_owned(), extract))
        }
        _ => check_file(&text).map_err(|error| {
            refusal(format!("on line {}, {}", error.line, error.message), extract)
        }),
    }?)
}

fn as_text(name: &str, findings: &[Finding], limit: usize) -> String {
    let shown = findings.iter().take(limit).map(|Finding { line, instruction, reason }| {
        format!("{name}:{line}: {instruction}: {reason}\n")
    });
    let rest = (findings.len() > limit).then(|| {
        format!(
            "{name}: and {}; `--all` shows them\n",
            count(findings.len() - limit, "more finding")
        )
    });
    shown.chain(rest).collect()
}

fn as_json(name: &str, outcome: &Result<Vec<Finding>>) -> String {
    let finding = |Finding { line, instruction, reason }: &Finding| json!({ "file": name, "line": line, "instruction": instruction, "reason": reason.to_string() });
    let objects: Vec<_> = match outcome {
        Ok(findings) => findings.iter().map(finding).collect(),
        Err(error) => {
            error.0.iter().map(|error| json!({ "file": name, "error": error.message })).collect()
        }
    };
    objects.iter().map(|object| format!("{object}\n")).collect()
}
