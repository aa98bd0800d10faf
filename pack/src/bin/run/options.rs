//! The command line.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

/// More processes than this gain little on one GPU, and each uses some GPU memory.
const MOST_JOBS: usize = 8;

pub(crate) enum Mode {
    Checks(Options),
    /// This and the next two are modes for child processes. The main process never uses the device
    /// itself.
    Describe,
    Count(Vec<PathBuf>),
    Replay {
        files: Vec<PathBuf>,
        plants: Vec<Plant>,
    },
}

pub(crate) struct Options {
    pub(crate) filters: Vec<String>,
    pub(crate) is_quick: bool,
    pub(crate) only_lists: bool,
    pub(crate) report: Option<PathBuf>,
    pub(crate) jobs: usize,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) plants: Vec<Plant>,
}

/// A text replacement in the replayed PTX, which simulates a device whose results differ.
#[derive(Clone)]
pub(crate) struct Plant {
    pub(crate) old: String,
    pub(crate) new: String,
    was_found: Arc<AtomicBool>,
}

impl Plant {
    pub(crate) fn look_in(&self, ptx: &str) {
        self.was_found.fetch_or(ptx.contains(&self.old), Ordering::Relaxed);
    }

    pub(crate) fn was_found(&self) -> bool {
        self.was_found.load(Ordering::Relaxed)
    }

    fn parse(text: &str) -> Result<Self, &'static str> {
        match text.split_once('=') {
            Some((old, new)) if !old.is_empty() => {
                Ok(Self { old: old.into(), new: new.into(), was_found: Arc::default() })
            }
            _ => Err("write OLD=NEW, as in add.rn.f32=add.rz.f32"),
        }
    }
}

impl fmt::Display for Plant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.old, self.new)
    }
}

impl Mode {
    /// Ends the program if the arguments are wrong.
    pub(crate) fn from_arguments() -> Self {
        let matches = command().get_matches();
        let plants = all(&matches, "plant");
        if matches.get_flag("describe") {
            return Self::Describe;
        }
        if matches.contains_id("count") {
            return Self::Count(all(&matches, "count"));
        }
        if matches.contains_id("replay") {
            return Self::Replay { files: all(&matches, "replay"), plants };
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = matches.get_one::<u16>("jobs");
        let seconds = matches.get_one::<u32>("seconds");
        Self::Checks(Options {
            filters: all(&matches, "filter"),
            is_quick: matches.get_flag("quick"),
            only_lists: matches.get_flag("list"),
            report: matches.get_one("report").cloned(),
            jobs: jobs.map_or(cores.min(MOST_JOBS), |&jobs| jobs.into()),
            time_limit: seconds.map(|&seconds| Duration::from_secs(seconds.into())),
            plants,
        })
    }
}

fn all<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Vec<T> {
    matches.get_many(name).into_iter().flatten().cloned().collect()
}

fn command() -> Command {
    let option = |name: &'static str| Arg::new(name).long(name);
    let flag = |name| option(name).action(ArgAction::SetTrue);
    Command::new("run")
        .about("Runs zigkernel's checks on this machine's GPU, and writes a report")
        .after_help("Where no NVIDIA driver is installed, the emulator takes the card's place.")
        .args([
            Arg::new("filter")
                .value_name("FILTER")
                .num_args(0..)
                .help("Run only the checks whose names contain one of these"),
            flag("quick").help("Run a sample of each stage but the benchmark"),
            flag("list").help("Print the names of the checks, and run none"),
            option("report")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .help("Where to write the report [default: report.txt beside this program]"),
            option("jobs")
                .value_name("N")
                .value_parser(value_parser!(u16).range(1..))
                .help("How many checks run at once [default: one for each core, at most 8]"),
            option("seconds")
                .value_name("N")
                .value_parser(value_parser!(u32).range(1..))
                .help("End after this long [default: 460 on a card, no limit on the emulator]"),
            option("plant")
                .value_name("OLD=NEW")
                .value_parser(Plant::parse)
                .action(ArgAction::Append)
                .help(
                    "Replace this text in the replayed PTX, to see that a difference is reported",
                ),
            flag("describe").hide(true),
            option("count").value_parser(value_parser!(PathBuf)).num_args(1..).hide(true),
            option("replay").value_parser(value_parser!(PathBuf)).num_args(1..).hide(true),
        ])
}
