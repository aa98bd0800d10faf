//! Checks both twins on the emulator, and counts their instructions, global sectors and bank
//! conflicts.

use crate::problems::{self, Scale};
use crate::table::{INSTRUCTIONS, Ratios, Table};
use crate::trial::Trial;
use crate::{Result, twins};

pub(crate) fn report() -> Result<()> {
    for arch in twins::ARCHITECTURES {
        let (table, ratios) = measure(arch)?;
        table.print(&format!(
            "PTX instructions executed by warps, and memory traffic, for {arch}, on the emulator"
        ));
        println!("Every result is right.\n{}", ratios.summary("Instructions", INSTRUCTIONS));
    }
    Ok(())
}

fn measure(arch: &str) -> Result<(Table, Ratios)> {
    let context = crate::emulated::context()?;
    let stream = context.default_stream();
    let mut table =
        Table::new(&["Kernel", "Zig", "nvcc", "Ratio", "Global sectors", "Bank conflicts"]);
    let mut ratios = Ratios::default();
    for twins in twins::for_arch(arch) {
        let problem = problems::named(twins.name, Scale::SMALL)?;
        let trial = Trial::checked(&stream, twins, &problem)?;
        let count = |twin| {
            zigkernel::profile(&context, || trial.launch(twin)).map(|profile| profile.total())
        };
        let [ours, theirs] = [count(0)?, count(1)?];
        let ratio = ratios.add(twins.name, [ours.instructions as f64, theirs.instructions as f64]);
        let sectors = format!("{} / {}", ours.global_sectors(), theirs.global_sectors());
        let conflicts = format!("{} / {}", ours.bank_conflicts(), theirs.bank_conflicts());
        table.row(
            twins.name,
            [
                ours.instructions.to_string(),
                theirs.instructions.to_string(),
                ratio,
                sectors,
                conflicts,
            ],
        );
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
        assert!(ratios.meets(INSTRUCTIONS), "{}", ratios.summary(arch, INSTRUCTIONS));
    }
    Ok(())
}
