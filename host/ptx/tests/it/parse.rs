use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use zigkernel_ptx::Operand::{self, *};
use zigkernel_ptx::{Linkage, MAX_BYTES, MAX_NESTING, Space, Statement, parse, parse_outline};

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

const SAMPLE: &str = r#"
.version 8.3 /* a
comment */ .target sm_90a, debug
.address_size 64
.extern .func (.param .b32 status) vprintf (.param .b64 format, .param .b64 values);
.visible .global .align 8 .u8 table[2][4] = {{1, 2}, {0xFF(generic(other)+4)}};
.extern .shared .align 16 .b8 dynamic[];
.visible .entry k(.param .u64 .ptr .global .align 1 p, .param .align 4 .b8 s[12])
.maxntid 256, 1, 1
{
    .reg.pred %p<2>, q;
    .loc 1 7 3, function_name $L__name+2, inlined_at 1 9 1
top: @!%p1 ld.global.L2::128B.v2.u32 {%r1, _}, [%rd1+-8]; // two statements
    { .param .b64 a; call.uni (r), vprintf, (a, b); }
jumps: .branchtargets top, top;
    ret;
}
.section .debug_str { $L__name: .b8 107, 0 }
.file 1 "caf\303\251 \"1\".zig", 0, 0
"#;

#[test]
fn reads_a_module() {
    let module = parse(SAMPLE).unwrap();
    assert_eq!((module.version, module.arch.to_string()), ((8, 3), "sm_90a".into()));
    assert_eq!(module.target_options, ["debug"]);
    assert_eq!(module.files[&1], "café \"1\".zig");

    let [table, dynamic] = &module.variables[..] else { panic!() };
    assert_eq!((table.space, table.size(), table.alignment()), (Space::Global, Some(8), 8));
    assert_eq!((dynamic.linkage, dynamic.size()), (Linkage::Extern, None));

    let [vprintf, kernel] = &module.functions[..] else { panic!() };
    assert!(!vprintf.is_kernel && vprintf.body.is_none() && vprintf.returns.len() == 1);
    let layouts: Vec<_> = kernel.params.iter().map(|p| (p.size(), p.alignment())).collect();
    assert_eq!(layouts, [(Some(8), 8), (Some(12), 4)]);
    assert_eq!(kernel.directives, [("maxntid", vec![256, 1, 1])]);

    let body = kernel.body.as_ref().unwrap();
    let Statement::Instruction(load) = &body[4] else { panic!("{body:?}") };
    assert_eq!((load.line, load.to_string()), (13, "ld.global.L2::128B.v2.u32".into()));
    assert_eq!(load.guard, Some(Not("%p1")));
    let address = Offset(Box::new(Name("%rd1")), -8i64 as u64);
    assert_eq!(load.operands, [Vector(vec![Name("%r1"), Name("_")]), Address(vec![address])]);
    assert_eq!(body[6], Statement::BranchTargets("jumps", vec!["top", "top"]));
}

#[test]
fn reads_every_form_of_number() {
    let cases: [(&str, Operand); 9] = [
        ("42U", Int(42)),
        ("-1", Int(u64::MAX)),
        ("0x7e", Int(126)),
        ("017", Int(15)),
        ("0b101", Int(5)),
        ("0f3F800000", F32(1f32.to_bits())),
        ("0dC000000000000000", F64((-2f64).to_bits())),
        ("-1.5e-3", F64((-0.0015f64).to_bits())),
        ("2e+2", F64(200f64.to_bits())),
    ];
    for (text, expected) in cases {
        let source = format!("{HEADER}.global .b64 x = {text};");
        assert_eq!(parse(&source).unwrap().variables[0].initializer, Some(expected), "{text}");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let too_deep = format!(".entry k() {}", "{".repeat(MAX_NESTING as usize + 1));
    for (rest, expected) in [
        (".entry k() {\nfrobnicate %r1; }", "line 5: `frobnicate` is not a PTX instruction"),
        (".entry k(.param .u24 x) {}", "line 4: `.u24` is not a type"),
        (".entry k() { mov.b32 %r1, 1 }", "line 4: expected `;`, found `}`"),
        (".global .align 3 .b8 x;", "line 4: an alignment of 3 is not a power of two"),
        (&" ".repeat(MAX_BYTES), "line 1: the text is larger than 64 MiB"),
        ("/* open", "line 4: this comment is never closed"),
        (&too_deep, "line 4: nested more than 64 deep"),
    ] {
        assert_eq!(parse(&format!("{HEADER}{rest}")).unwrap_err().to_string(), expected);
    }
}

#[test]
fn an_outline_has_signatures_whatever_the_bodies_hold() {
    let text = format!("{HEADER}.entry a() {{ x {{1 << 2}} }} .entry b(.param .u8 p) {{}}");
    let module = parse_outline(&text).unwrap();
    assert_eq!((module.functions[1].name, module.functions[1].params.len()), ("b", 1));
    assert!(parse(&text).is_err());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_text_parses_or_fails_on_one_of_its_lines(
        start in 0..SAMPLE.len(),
        len in 0..12usize,
        patch in r#"[-+{}\[\]();:,.%@!"/*0-9a-fxé\\\n ]{0,5}"#,
    ) {
        let mut text = SAMPLE.to_owned();
        text.replace_range(start..(start + len).min(SAMPLE.len()), &patch);
        if let Err(error) = parse(&text) {
            prop_assert!((1..=text.split('\n').count()).contains(&(error.line as usize)));
        }
    }
}
