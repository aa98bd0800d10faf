//! Makes a kernel's contract from the directives in its doc comments.

use super::expression::{self, Mistake};
use super::names::Names;
use super::safety;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::interface::{
    Bounds, Condition, Contract, Data, Global, Param, Passing, Sizes, Term, Test,
};
use crate::source::{Directive, Doc, FunctionSite, SourceFile};

const MOST_THREADS: i128 = 1024;
const LARGEST_CLUSTER: i128 = 16;

/// Rejects misplaced directives, such as one on an alias of a kernel, which would silently check
/// nothing.
pub(super) fn reject_misplaced(file: &SourceFile) -> Result<()> {
    let mut refusals = Vec::new();
    for (doc, is_on_constant) in file.scan.outline.other_docs() {
        for stray in doc.directives().filter(|each| each.word == each.name) {
            let error = match stray.name {
                "host" if is_on_constant && stray.rest.is_empty() => continue,
                "host" if is_on_constant => takes_nothing("host"),
                "host" => misplaced_host(),
                name => Diagnostic::error(format!("this `@{name}` is not on a function"))
                    .help("move it to the kernel's own `fn`"),
            };
            refusals.push(error.at(file.location(stray.word_span)));
        }
    }
    if refusals.is_empty() { Ok(()) } else { Err(Error(refusals)) }
}

fn misplaced_host() -> Diagnostic {
    Diagnostic::error("this `@host` is not on a `const` at the top of a file")
        .help("declare the constant there")
}

fn takes_nothing(name: &str) -> Diagnostic {
    Diagnostic::error(format!("`@{name}` takes nothing after it"))
        .help("put the reason on a line of its own")
}

/// Reports a line after a directive that looks like its continuation.
fn wrapped_line(doc: &Doc) -> Option<Mistake> {
    let goes_on = |line: &str| {
        let first = line.split_whitespace().next().unwrap_or_default();
        matches!(first, "and" | "or")
            || !first.is_empty() && first.chars().all(|c| "+-*/%<>=!&|".contains(c))
    };
    doc.0.windows(2).find_map(|pair| {
        let (name, (line, start)) = (Directive::of(&pair[0])?.name, &pair[1]);
        let (effect, join) = match name {
            _ if !goes_on(line) => return None,
            "requires" => ("be checked", "join the lines or start another `@requires`"),
            "grid" | "block" | "cluster" | "shared_bytes" => ("count", "join the lines"),
            _ => return None,
        };
        let error = Diagnostic::error(format!(
            "a `@{name}` ends with its line, so this would not {effect}"
        ));
        Some((
            *start..start + line.len(),
            error.help(format!("{join}; if this line is prose, put an empty line before it")),
        ))
    })
}

pub(super) fn contract(
    site: &FunctionSite,
    file: &SourceFile,
    names: Names<'_>,
    globals: &[Global],
) -> Result<Contract> {
    let directives = Vec::from_iter(site.docs().flat_map(Doc::directives));
    let mut contract = Contract::default();
    let located = |(span, error): Mistake| Error::from(error.at(file.location(span)));
    Error::gather(
        directives.iter().map(|directive| apply(directive, &mut contract, names).map_err(located)),
    )?;
    Error::gather::<()>(site.docs().filter_map(wrapped_line).map(|mistake| Err(located(mistake))))?;

    let named = |name| directives.iter().find(|directive| directive.name == name);
    if let Some(cluster) = named("cluster") {
        check_cluster(&contract).map_err(|error| located((cluster.word_span.clone(), error)))?;
    }
    if let Some(grid) = named("grid") {
        check_residency(&contract).map_err(|error| located((grid.word_span.clone(), error)))?;
    }
    if let Some(block) = named("block") {
        bound_by_block(&mut contract).map_err(|error| located((block.word_span.clone(), error)))?;
    } else if let Some(grid) = contract.grid.take() {
        // `@safe` checks an axis that nothing mentions, for the block too.
        let is_left_to_safe =
            |axis| contract.is_safe && axis >= grid.terms.len() && !contract.mentions_axis(axis);
        let axes = (0..3).filter(|&axis| !is_left_to_safe(axis));
        let conditions = Vec::from_iter(axes.map(|axis| grid_condition(&grid, axis)));
        contract.requires.extend(conditions);
    }
    if let Some(safe) = named("safe") {
        let obstacles = safety::obstacles(&contract, names, globals);
        Error::gather::<()>(
            obstacles.into_iter().map(|error| Err(located((safe.word_span.clone(), error)))),
        )?;
    }
    contract.requires.splice(..0, names.params.iter().enumerate().flat_map(range_of));
    Ok(contract)
}

fn apply(
    directive: &Directive<'_>,
    contract: &mut Contract,
    names: Names<'_>,
) -> std::result::Result<(), Mistake> {
    let Directive { name, word, rest, rest_start, .. } = *directive;
    let in_file = |(span, error): Mistake| (rest_start + span.start..rest_start + span.end, error);
    let about_word = |error| Err((directive.word_span.clone(), error));
    let twice = || {
        about_word(
            Diagnostic::error(format!("this kernel has `@{name}` already"))
                .help("remove one of them"),
        )
    };
    match name {
        _ if name != word => {
            let help = format!(
                "did you mean `@{name}`? If this is prose, start the line with another word"
            );
            return about_word(
                Diagnostic::error(format!("`@{word}` is not a directive")).help(help),
            );
        }
        "host" => return about_word(misplaced_host()),
        "requires" => contract.require(expression::condition(directive, names).map_err(in_file)?),
        "safe" | "cooperative" if !rest.is_empty() => return about_word(takes_nothing(name)),
        "safe" => contract.is_safe = true,
        "cooperative" => contract.is_cooperative = true,
        "launch_bounds" if contract.bounds.is_some() => return twice(),
        "launch_bounds" => {
            let help = "write `@launch_bounds THREADS` or `@launch_bounds THREADS, BLOCKS`, with 1 to 1024 threads and 1 to 32 blocks";
            let invalid = || {
                in_file((
                    0..rest.len(),
                    Diagnostic::error("these are not launch bounds").help(help),
                ))
            };
            let terms = expression::integers(directive, names).map_err(|_| invalid())?;
            contract.bounds = Some(bounds(&terms).ok_or_else(invalid)?);
        }
        _ => {
            let (slot, most) = match name {
                "grid" => (&mut contract.grid, 3),
                "block" => (&mut contract.block, 3),
                "cluster" => (&mut contract.cluster, 3),
                _ => (&mut contract.shared_bytes, 1),
            };
            if slot.replace(sizes(directive, names, most).map_err(in_file)?).is_some() {
                return twice();
            }
        }
    }
    Ok(())
}

fn sizes(
    directive: &Directive<'_>,
    names: Names<'_>,
    most: usize,
) -> std::result::Result<Sizes, Mistake> {
    let (list, name) = (expression::integers(directive, names)?, directive.name);
    let refuse = |cause: String, fix: &str| {
        Err((0..directive.rest.len(), Diagnostic::error(cause).help(fix)))
    };
    if list.len() > most {
        return refuse(
            format!("`@{name}` has {} numbers", list.len()),
            if most == 1 { "give one" } else { "give the sizes for x, y and z, or fewer" },
        );
    }
    let least = i128::from(matches!(name, "block" | "cluster"));
    for (text, term) in &list {
        if let Some(value) =
            term.constant().filter(|value| !(least..=u32::MAX.into()).contains(value))
        {
            return refuse(
                format!("`{text}` is {value}, which `@{name}` cannot be"),
                &format!("keep it from {least} to 2^32 - 1"),
            );
        }
    }
    Ok(Sizes {
        text: directive.rest.to_owned(),
        terms: list.into_iter().map(|(_, term)| term).collect(),
    })
}

fn bounds(terms: &[(String, Term)]) -> Option<Bounds> {
    let number = |(_, term): &(String, Term), most| {
        term.constant().filter(|value| (1..=most).contains(value)).map(|value| value as u32)
    };
    match terms {
        [threads] => Some(Bounds { threads: number(threads, MOST_THREADS)?, blocks: None }),
        [threads, blocks] => Some(Bounds {
            threads: number(threads, MOST_THREADS)?,
            blocks: Some(number(blocks, 32)?),
        }),
        _ => None,
    }
}

fn check_cluster(contract: &Contract) -> std::result::Result<(), Diagnostic> {
    match contract.cluster.as_ref().and_then(Sizes::constant) {
        Some(..=LARGEST_CLUSTER) => Ok(()),
        Some(blocks) => Err(Diagnostic::error(format!(
            "this cluster has {blocks} blocks, but a GPU allows {LARGEST_CLUSTER}"
        ))
        .help("make it smaller; every GPU with clusters has room for 8")),
        None => Err(Diagnostic::error("the size of a cluster is part of the kernel's code")
            .help("define the size by constants, not by parameters")),
    }
}

/// How many blocks are resident depends on their shared memory.
fn check_residency(
    Contract { grid, shared_bytes, .. }: &Contract,
) -> std::result::Result<(), Diagnostic> {
    let mentions =
        |sizes: &Option<Sizes>, term| sizes.as_ref().is_some_and(|sizes| sizes.mentions(&term));
    if mentions(grid, Term::ResidentBlocks)
        && (0..3).any(|axis| mentions(shared_bytes, Term::Grid(axis)))
    {
        let error = Diagnostic::error(
            "this grid depends on the shared memory size, which in turn depends on the grid",
        );
        return Err(error.help("leave the grid out of `@shared_bytes`"));
    }
    Ok(())
}

/// A block of a fixed size is also a launch bound, so that ptxas leaves it enough registers.
fn bound_by_block(contract: &mut Contract) -> std::result::Result<(), Diagnostic> {
    let Some(threads) = contract.block.as_ref().and_then(Sizes::constant) else { return Ok(()) };
    let (most, limit) = contract.bounds.map_or((MOST_THREADS, "a GPU allows"), |bounds| {
        (bounds.threads.into(), "`@launch_bounds` allows")
    });
    if threads > most {
        return Err(Diagnostic::error(format!(
            "this block has {threads} threads, but {limit} {most}"
        ))
        .help("make it smaller"));
    }
    contract.bounds.get_or_insert(Bounds { threads: threads as u32, blocks: None });
    Ok(())
}

/// Without `@block`, the caller gives the launch, which must then have this grid.
fn grid_condition(grid: &Sizes, axis: usize) -> Condition {
    let letter = ["x", "y", "z"][axis];
    let declared = grid.terms.get(axis).cloned().unwrap_or(Term::Literal(1));
    Condition {
        text: format!("@grid {}", grid.text),
        test: Test::Compare {
            sides: [
                (format!("grid.{letter}"), Term::Grid(axis)),
                (format!("its {letter}"), declared),
            ],
            relation: "==".to_owned(),
        },
    }
}

/// The range check that a launch needs for an integer that Rust passes as a wider type.
fn range_of((index, param): (usize, &Param)) -> Vec<Condition> {
    let Passing::Value(Data::Int { signed, bits }) = param.passing else { return Vec::new() };
    if bits >= 8 && bits.is_power_of_two() {
        return Vec::new();
    }
    let bound = |relation: &str, limit: i128| Condition {
        text: format!("{} {relation} {limit}", param.label()),
        test: Test::Compare {
            sides: [
                (param.label().to_owned(), Term::Param(index)),
                (limit.to_string(), Term::Literal(limit)),
            ],
            relation: relation.to_owned(),
        },
    };
    let most = i128::MAX >> (127 - (bits - u32::from(signed)));
    signed.then(|| bound(">=", -most - 1)).into_iter().chain([bound("<=", most)]).collect()
}
