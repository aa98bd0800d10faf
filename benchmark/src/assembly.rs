//! Compares the SASS and the resource usage that ptxas produces for each pair of twins.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use xshell::{Shell, cmd};
use zigkernel_build::tool::{Nvidia, Resources};

use crate::Result;
use crate::table::{REGISTERS, Ratios, Table};
use crate::twins;

pub(crate) fn report() -> Result<()> {
    let tools = Tools::install()?;
    for arch in twins::ARCHITECTURES {
        let Comparison { table, registers, more_local } = compare(&tools, arch)?;
        table.print(&format!("What ptxas makes for {arch}, as Zig / nvcc"));
        println!("{}", registers.summary("Registers", REGISTERS));

        match &more_local[..] {
            [] => println!("No spill or stack frame that nvcc does not have: met."),
            kernels => {
                println!("More spills or stack than nvcc, in {}: MISSED.", kernels.join(", "))
            }
        }
    }
    Ok(())
}

struct Comparison {
    table: Table,
    registers: Ratios,
    /// The kernels in which ours uses more local memory.
    more_local: Vec<&'static str>,
}

fn compare(tools: &Tools, arch: &str) -> Result<Comparison> {
    let mut table = Table::new(&[
        "Kernel",
        "Registers",
        "Spilled",
        "Stack",
        "SASS",
        "Fused",
        "Global loads × bits",
        "Shared loads × bits",
    ]);
    let (mut registers, mut more_local) = (Ratios::default(), Vec::new());
    for twins in twins::for_arch(arch) {
        let both = [tools.assemble(twins.ptx[0], arch)?, tools.assemble(twins.ptx[1], arch)?];
        let cell = |figure: fn(&Sass) -> String| both.each_ref().map(figure).join(" / ");
        table.row(
            twins.name,
            [
                cell(|sass| sass.resources.registers.to_string()),
                cell(|sass| sass.resources.spill_stores.to_string()),
                cell(|sass| sass.resources.stack.to_string()),
                cell(|sass| sass.opcodes.len().to_string()),
                cell(|sass| sass.named(&["FFMA", "HMMA"]).count().to_string()),
                cell(|sass| sass.widths(&["LDG", "LDGSTS", "LD"])),
                cell(|sass| sass.widths(&["LDS", "LDSM"])),
            ],
        );
        registers.add(twins.name, both.each_ref().map(|sass| sass.resources.registers as f64));

        let [ours, theirs] = both.map(|sass| sass.resources);
        if ours.stack > theirs.stack || ours.spill_stores > theirs.spill_stores {
            more_local.push(twins.name);
        }
    }
    Ok(Comparison { table, registers, more_local })
}

pub(crate) struct Tools {
    ptxas: Utf8PathBuf,
    nvdisasm: Utf8PathBuf,
}

impl Tools {
    pub(crate) fn install() -> Result<Self> {
        let session = zigkernel_peers::session()?;
        Ok(Self {
            ptxas: Nvidia::install(&session)?.ptxas,
            nvdisasm: Nvidia::install_disassembler(&session)?,
        })
    }

    /// Assembles and disassembles `ptx`, which must have exactly one kernel.
    pub(crate) fn assemble(&self, ptx: &str, arch: &str) -> Result<Sass> {
        let (shell, folder) = (Shell::new()?, tempfile::tempdir()?);
        shell.change_dir(&folder);
        shell.write_file("k.ptx", ptx)?;
        let Self { ptxas, nvdisasm } = self;
        let assemble = cmd!(shell, "{ptxas} -v -arch {arch} k.ptx -o k.cubin");
        // If ptxas fails, its report has the errors and no kernel, and becomes the error below.
        let report = assemble.ignore_status().read_stderr()?;
        let is_serialised = report.contains("instructions are serialized");
        let (_, resources) = Resources::from_report(&report).pop_first().ok_or(report)?;
        Ok(Sass {
            resources,
            opcodes: opcodes(&cmd!(shell, "{nvdisasm} -c k.cubin").read()?),
            is_serialised,
        })
    }
}

pub(crate) struct Sass {
    pub(crate) resources: Resources,
    /// Each with its modifiers, as in `LDG.E.128`.
    pub(crate) opcodes: Vec<String>,
    /// Whether ptxas has made each `wgmma` wait for the one before it.
    pub(crate) is_serialised: bool,
}

/// Reads lines such as `/*0040*/ @P0 EXIT ;`, and leaves out the padding.
fn opcodes(listing: &str) -> Vec<String> {
    let opcode = |line: &str| {
        let (_, instruction) = line.trim().strip_prefix("/*")?.split_once("*/")?;
        let word = instruction.split_whitespace().find(|word| !word.starts_with('@'))?;
        Some(word.trim_end_matches(';').to_owned()).filter(|word| word != "NOP")
    };
    listing.lines().filter_map(opcode).collect()
}

impl Sass {
    fn named(&self, names: &[&str]) -> impl Iterator<Item = &String> {
        self.opcodes
            .iter()
            .filter(|opcode| opcode.split('.').take(1).any(|name| names.contains(&name)))
    }

    /// Counts loads by width in bits, such as `2×128 1×32`. For `LDSM`, the modifier is a number of
    /// registers.
    fn widths(&self, names: &[&str]) -> String {
        let mut counts = BTreeMap::new();
        for load in self.named(names) {
            let bits = load.split('.').find_map(|modifier| match modifier {
                "U8" | "S8" => Some(8),
                "U16" | "S16" => Some(16),
                "64" | "2" => Some(64),
                "128" | "4" => Some(128),
                _ => None,
            });
            *counts.entry(bits.unwrap_or(32)).or_insert(0) += 1;
        }
        let parts: Vec<_> =
            counts.iter().rev().map(|(bits, count)| format!("{count}×{bits}")).collect();
        if parts.is_empty() { "0".to_owned() } else { parts.join(" ") }
    }
}

#[test]
fn a_listing_gives_its_instructions_and_their_widths() {
    let opcodes = opcodes(
        ".text.k:
        /*0000*/   @!P0 LDG.E.128.CONSTANT R4, [R4.64] ;
        /*0010*/        LDG.E R2, [R2.64] ;
        /*0020*/        LDGDEPBAR ;
        /*0030*/        LDSM.16.M88.4 R8, [R3] ;
        /*0040*/        NOP;",
    );
    let sass = Sass { resources: Resources::default(), opcodes, is_serialised: false };
    assert_eq!(sass.opcodes.len(), 4);
    assert_eq!([sass.widths(&["LDG"]), sass.widths(&["LDSM"])], ["1×128 1×32", "1×128"]);
}

#[test]
#[ignore = "slow: ptxas and nvdisasm run on every twin"]
fn ours_take_no_more_registers_or_local_memory_than_the_target() -> Result<()> {
    let tools = Tools::install()?;
    for arch in twins::ARCHITECTURES {
        let Comparison { registers, more_local, .. } = compare(&tools, arch)?;
        assert!(registers.meets(REGISTERS), "{}", registers.summary(arch, REGISTERS));
        assert_eq!(more_local, [""; 0]);
    }
    Ok(())
}
