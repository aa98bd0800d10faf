//! The interface of a module that a package offers: its public types and its constants.

use super::constants;
use super::lower::Lowering;
use super::origin::Origins;
use crate::diagnostic::Result;
use crate::interface::{Interface, TypePath};
use crate::probe::{Item, Report};
use crate::rust_names::type_name;
use crate::stage::Stage;

pub(super) fn read(reports: &[Report], stage: &Stage<'_>) -> Result<Interface> {
    let (mut interface, origins) = (Interface::default(), Origins::new(stage));
    for report in reports {
        let Item::Type { ty } = report.item else { continue };
        let (main, name) = (&stage.sources.main, report.symbol.trim_start_matches("type."));
        let place = origins.declaration(&main.scan, name);
        // A type that no kernel can take is only for Zig code, so it adds nothing to the interface.
        let mut types = interface.types.clone();
        let Ok(data) = Lowering::new(&report.types, &origins, &mut types).in_memory(ty, &place)
        else {
            continue;
        };
        interface.types = types;
        if report.owner == stage.namespace(&main.path) {
            interface.aliases.insert(TypePath::new(&place.module, &type_name(name)), data);
        }
    }
    interface.constants = constants::read(reports, stage, &origins, &mut interface.types)?;
    Ok(interface)
}
