//! The places of things in a text, and edits at those places.

use zigkernel_ptx::{Edits, Listing};

const TEXT: &str = r#".version 7.0 // .target sm_1
.target sm_80
.extern .func (.param .b32 result) far(.param .b32 x);
.visible .entry k()
{
    .shared .b8 tile[8];
    .loc 1 3 9
    again: @!%p ld.shared.v2.b32 {%r0, %r1}, [tile+4]; /* trap; } */
    // begin inline asm
    .pragma "exit; }";
    bar.sync 0;
    // end inline asm
    ret;
}
.file 1 "a; b.zig"
"#;

#[test]
fn comments_and_strings_hold_no_statements() {
    let listing = Listing::read(TEXT);
    let names = listing.instructions().iter().map(ToString::to_string);
    assert_eq!(Vec::from_iter(names), ["ld.shared.v2.b32", "bar.sync", "ret"]);
    let generated = listing.generated_instructions().map(|instruction| instruction.opcode);
    assert_eq!(Vec::from_iter(generated), ["ld", "ret"]);
    assert_eq!(&TEXT[listing.argument_of("target").unwrap()], "sm_80");
    assert_eq!(Vec::from_iter(listing.external_functions()), ["far"]);
}

#[test]
fn each_part_of_a_function_has_its_place() {
    let listing = Listing::read(TEXT);
    let (_, span) = listing.functions().last().unwrap();
    assert_eq!(span, TEXT.find(".visible").unwrap()..TEXT.find("\n.file").unwrap());
    assert_eq!(Vec::from_iter(listing.variables_in(&span).map(|each| each.name)), ["tile"]);

    let load = &listing.instructions()[0];
    assert_eq!((load.is_guarded, listing.operands(load)), (true, vec!["{%r0, %r1}", "[tile+4]"]));
    let (file, place) = listing.source_of(load.line).unwrap();
    assert_eq!((&*file, place.line, place.column), ("a; b.zig", 3, 9));
}

#[test]
fn edits_are_made_at_the_original_places_and_may_not_overlap() {
    let mut edits = Edits::default();
    edits.replace(4..7, "2");
    edits.insert(0, "<");
    edits.insert(4, "[");
    assert_eq!(edits.clone().apply("one two three").unwrap(), "<one [2 three");
    assert_eq!(edits.clone().apply("one"), None);
    edits.replace(6..9, "");
    assert_eq!(edits.apply("one two three"), None);
}
