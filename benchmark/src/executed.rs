//! Checks both twins on the emulator, and counts the PTX instructions that their warps execute.

use zigkernel_emulator::instructions_executed;

use crate::problems::{self, Scale};
use crate::table::{PROXY_TARGET, Ratios, Table};
use crate::trial::Trial;
use crate::{Result, twins};

pub(crate) fn report() -> Result<()> {
    for arch in twins::ARCHITECTURES {
        let (table, ratios) = measure(arch)?;
        table.print(&format!("PTX instructions executed by warps, for {arch}, on the emulator"));
        println!("Every result is right.\n{}", ratios.summary("Instructions", PROXY_TARGET));
    }
    Ok(())
}

fn measure(arch: &str) -> Result<(Table, Ratios)> {
    let context = zigkernel::context(0)?;
    if !zigkernel::is_emulated(&context) {
        return Err("only the emulator counts instructions; set ZIGKERNEL_DEVICE=emulator".into());
    }
    let stream = context.default_stream();
    let mut table = Table::new(&["Kernel", "Zig", "nvcc", "Ratio"]);
    let mut ratios = Ratios::default();
    for twins in twins::for_arch(arch) {
        let problem = problems::named(twins.name, Scale::SMALL)?;
        let trial = Trial::checked(&stream, twins, &problem)?;
        let count = |twin| {
            let before = instructions_executed();
            trial.launch(twin).map(|()| (instructions_executed() - before) as f64)
        };
        let counts = [count(0)?, count(1)?];
        let ratio = ratios.add(twins.name, counts);
        table.row(twins.name, counts.map(|count| count.to_string()).into_iter().chain([ratio]));
    }
    Ok((table, ratios))
}

#[test]
#[ignore = "slow: it runs the whole benchmark, and nvcc's twins"]
fn all_twins_are_right_and_ours_execute_no_more_than_the_target() -> Result<()> {
    if !zigkernel::is_emulated(&*zigkernel::context(0)?) {
        eprintln!("skipped: only the emulator counts instructions");
        return Ok(());
    }
    for arch in twins::ARCHITECTURES {
        let (_, ratios) = measure(arch)?;
        assert!(ratios.meets(PROXY_TARGET), "{}", ratios.summary(arch, PROXY_TARGET));
    }
    Ok(())
}
