//! `setup`: installs the pinned tools in advance.

use clap::ArgMatches;
use zigkernel_build::tool::{Nvidia, Result, Session, Zig};

use crate::terminal::{Terminal, print};

pub(super) fn run(matches: &ArgMatches, session: &Session<'_>, terminal: &Terminal) -> Result<()> {
    let mut programs = vec![Zig::install(session)?.path];
    if matches.get_flag("nvidia") {
        let tools = Nvidia::install(session)?;
        programs.extend([tools.ptxas, tools.nvcc]);
    }
    terminal.end_progress();
    programs.iter().try_for_each(|program| print(&format!("{program}\n")))
}
