//! An edit reaches every use of a name, and nothing that only looks like one.

use zigkernel_llvm_ir::{Builder, Local, Module, Symbol};

use crate::SAMPLE;

#[test]
fn a_symbol_is_replaced_only_as_a_whole() {
    let mut module = Module::parse(SAMPLE).unwrap();
    module.replace_symbol(&Symbol::new("keys"), &Symbol::new("values"));
    let expected = SAMPLE.replace("@keys =", "@values =").replace(") @keys", ") @values");
    assert_eq!(module.to_string(), expected);
}

#[test]
fn a_parameter_is_replaced_in_syntax_that_has_no_type_of_its_own() {
    let text = "define void @k(ptr %a, ptr %a.b) {\n  %x = va_arg ptr %a, i32\n  ret void\n}\n";
    let mut module = Module::parse(text).unwrap();
    module.functions[0].replace_parameter(&Local::new("a"), &Local::new("a.b"));
    assert_eq!(module.to_string(), text.replace("va_arg ptr %a,", "va_arg ptr %a.b,"));
}

#[test]
fn a_new_name_is_not_taken() {
    let text = "define void @k(i8 %new.3) {\nnew.9:\n  %new.4 = freeze i8 0\n  ret void\n}";
    let module = Module::parse(text).unwrap();
    assert_eq!(Builder::new(&module.functions[0]).fresh_name(), Local::new("new.10"));
}
