//! Written forms, and mistakes.

use zigkernel_llvm_ir::{AddressSpace, Module, Name, Symbol, Type, Value};

use crate::SAMPLE;

#[test]
fn the_sample_is_printed_as_it_was_written() {
    assert_eq!(Module::parse(SAMPLE).unwrap().to_string(), SAMPLE);
}

#[test]
fn what_is_inside_a_string_is_only_bytes() {
    let module = Module::parse(SAMPLE).unwrap();
    let text = module.global(&Symbol::new("text")).unwrap();
    assert_eq!(text.initializer, Some(Value::Bytes(b"@keys; thread_local\"\\\n".to_vec())));
    assert!(!text.qualifiers.has("thread_local"));
    assert!(module.global(&Symbol::new("define void")).unwrap().qualifiers.has("thread_local"));
}

#[test]
fn a_number_in_quotes_is_a_name() {
    let module = Module::parse("@7 = global i8 0\n@\"7\" = addrspace(3) global i1 false").unwrap();
    let [numbered, named] = &module.globals[..] else { panic!("{module}") };
    assert_eq!((&numbered.symbol.0, &numbered.ty), (&Name::Numbered(7), &Type::Integer(8)));
    assert_eq!((&named.symbol, named.space), (&Symbol::new("7"), AddressSpace(3)));
}

#[test]
fn an_error_names_its_line_and_what_was_expected() {
    let deep = format!("@x = global {}", "[1 x ".repeat(100_000));
    for (text, line, message) in [
        ("; a comment\n@x = global i8", 2, "expected a value before the end of the line"),
        ("define void @k() {\n  ret void\n", 3, "expected a keyword before the end of the line"),
        ("define void @k() {\n  store i8 0 ptr null\n}", 2, "expected `,`, found `ptr`"),
        ("source_filename = \"open", 1, "expected a string that is closed, found `\"`"),
        (&deep, 1, "this is nested more than 200 deep"),
    ] {
        let error = Module::parse(text).unwrap_err();
        assert_eq!((error.line, &*error.message), (line, message));
    }
}
