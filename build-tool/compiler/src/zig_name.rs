//! The symbols that Zig gives to functions which are not exported.

use zigkernel_llvm_ir::Symbol;

/// The path to a declaration from the root of its module: `math.pow.pow__anon_7` is an instance of
/// `pow` in `math/pow.zig`. The paths in a user's files all start with the stage's folder.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ZigName<'a> {
    /// The folders, the file and the containers.
    pub(crate) parents: Vec<&'a str>,
    pub(crate) name: &'a str,
}

impl<'a> ZigName<'a> {
    /// `None` for a symbol that has no path, such as an exported one.
    pub(crate) fn of(symbol: &'a Symbol) -> Option<Self> {
        let (parents, last) = symbol.0.as_str()?.rsplit_once('.')?;
        let name = match last.rsplit_once("__") {
            Some((name, suffix)) if is_instance_number(suffix) => name,
            _ => last,
        };
        Some(Self { parents: parents.split('.').collect(), name })
    }

    /// Whether it is in this file or folder at the top of `std` or of the device library.
    pub(crate) fn is_within(&self, top: &str) -> bool {
        self.parents.first() == Some(&top)
    }
}

fn is_instance_number(suffix: &str) -> bool {
    matches!(suffix.split_once('_'), Some(("anon" | "func", number)) if number.parse::<u32>().is_ok())
}

#[test]
fn an_instance_has_the_name_of_its_function() {
    for (symbol, parents, name) in [
        ("math.pow.pow__anon_7", &["math", "pow"][..], "pow"),
        ("src.math.pow__of_two", &["src", "math"], "pow__of_two"),
    ] {
        let expected = ZigName { parents: parents.to_vec(), name };
        assert_eq!(ZigName::of(&Symbol::new(symbol)), Some(expected));
    }
    assert_eq!(ZigName::of(&Symbol::new("panic")), None);
}
