//! The ID under which a running program can be given new PTX for a kernel file.

use crate::cache::tool_key;
use zigkernel_compiler::Image;
use zigkernel_compiler::Key;
use zigkernel_compiler::interface::{Interface, Shape};

/// Two builds of a file get the same ID only if their PTX is interchangeable.
pub(crate) fn of_interface(interface: &Interface, images: &[Image]) -> Key {
    // A reload keeps the globals' values, so an edit to an initial value would never take effect.
    let initial_values = |image: &Image| {
        let module =
            interface.globals.first().and_then(|_| zigkernel_ptx::parse_outline(&image.ptx).ok());
        let value = |symbol: &str| {
            let variable =
                module.as_ref()?.variables.iter().find(|variable| variable.name == symbol)?;
            Some(format!("{:?}", variable.initializer))
        };
        interface.globals.iter().map(|global| value(&global.symbol)).collect::<Vec<_>>()
    };
    let starts: Vec<_> = images.iter().map(|image| (&image.arch, initial_values(image))).collect();
    // A pointer that is carried over would still point into the old code's memory.
    let holds_pointer =
        interface.globals.iter().any(|global| interface.types.hides_pointer(&global.data));
    let all_code: Vec<_> =
        images.iter().filter(|_| holds_pointer).map(|image| &image.ptx).collect();
    Key::of((tool_key(), without_docs(interface), starts, all_code))
}

fn without_docs(interface: &Interface) -> String {
    let mut bare = Interface { doc: String::new(), ..interface.clone() };
    for kernel in &mut bare.kernels {
        kernel.doc.clear();
        kernel.params.iter_mut().for_each(|param| param.doc.clear());
    }
    bare.constants.iter_mut().for_each(|constant| constant.doc.clear());
    bare.globals.iter_mut().for_each(|global| global.doc.clear());
    for definition in bare.types.0.values_mut() {
        definition.doc.clear();
        match &mut definition.shape {
            Shape::Struct(fields) | Shape::Packed { fields, .. } => {
                fields.iter_mut().for_each(|field| field.doc.clear())
            }
            Shape::Enum { tags, .. } => tags.iter_mut().for_each(|tag| tag.doc.clear()),
            Shape::Vector { .. } => {}
        }
    }
    format!("{bare:?}")
}
