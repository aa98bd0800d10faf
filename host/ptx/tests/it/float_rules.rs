//! The deterministic float rules.

use zigkernel_ptx::float_rules::{check, check_file};

const NO_RULE: &str = "float instruction with no rule (approximate or not covered)";

/// Each reason, or none, with instructions that get it.
const VERDICTS: [(&str, &str); 9] = [
    (
        "",
        "add.rn.ftz.f32 mul.rn.f64 div.rn.ftz.f32 sqrt.rn.ftz.f32 rcp.rn.f64 setp.lt.ftz.f32 setp.lt.f64 abs.ftz.f32
         cvt.rn.f32.u32 cvt.rzi.s32.f64 cvt.rn.ftz.f32.f64 cvt.ftz.f64.f32 mov.b32 ld.global.f32 st.shared.v4.f32
         selp.f32 add.s32 mad.lo.s32 bra atom.global.add.u32 set.eq.f32.s32 mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32",
    ),
    ("no .rn (ptxas may fuse it, per arch)", "add.f32 sub.f64 mul.ftz.f32 add.rz.ftz.f32"),
    ("f32 without .ftz", "add.rn.f32 mul.rn.f32 max.f32 neg.f32 setp.eq.f32 set.eq.u32.f32 setp.f32.lt setp.lt.f32.and add.rn.f32x2"),
    ("fused multiply-add", "fma.rn.ftz.f32 mad.rn.f64"),
    ("div.full", "div.full.f32 div.full.ftz.f32"),
    (".approx", "sqrt.approx.ftz.f32 ex2.approx.ftz.f32 div.approx.f32 rcp.approx.ftz.f64"),
    ("16-bit / 8-bit float", "add.rn.f16 fma.rn.bf16x2 cvt.rn.f16.f32 cvt.rn.satfinite.e4m3x2.f32"),
    ("f32 convert without .ftz", "cvt.rn.f32.f64 cvt.f64.f32 cvt.rpi.s32.f32 cvt.rmi.f32.f32 cvt.s32.f32.rpi"),
    (
        NO_RULE,
        "sin.ftz.f32 atom.global.add.f32 red.add.f64 atom.add.noftz.f16 redux.sync.max.f32 tex.1d.v4.f32.s32 novel.f64
         mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32
         tcgen05.mma.cta_group::1.kind::f16 cvt.rna.tf32.f32",
    ),
];

/// What may stand around an instruction `I`, and the line that it is then on.
const SETTINGS: [(&str, u32); 13] = [
    ("#line 3 \"a.cu\"\n# 4 \"a.cu\"\nI a;", 3),
    ("\tI \t%r1, %r2, %r3;", 1),
    ("@%p1 I a; @!%p2 bra $L__BB0_2;", 1),
    ("{ .reg .f32 t; { I {a, b}, [c]; } }", 1),
    ("mov.b32 a, 0f3F800000;done: again:\n@ ! p I a;ret;", 2),
    ("// add.f32 a;\n/* mul.f32 b;\n */ I /* ; fma.rn.f32 c; */ a;", 3),
    ("I\n a,\n b\n;", 1),
    ("\u{feff}.version 7.1\r\n.target sm_86, debug\r\nI a;\r\n", 3),
    (".version 7.1 .target sm_86 .global .f32 x[2] = {1.0, 2.0}; I a;", 1),
    (".file 1 \"add.f32 a; //\"\n.loc 1 2 3\nI a;", 3),
    (".loc 1 2 3, function_name $L__name+4, inlined_at 1 9 9 I a;", 1),
    (
        ".visible .func (.param .f32 r) f(.param .f32 x) .maxnreg 8 { I a; }\n.section .debug_info { .b8 1 l: .b32 l }",
        1,
    ),
    ("p: .callprototype (.param .f32 _) _ (.param .f64 _);\n.pragma \"nounroll\"; I a;", 2),
];

#[test]
fn a_verdict_does_not_depend_on_what_surrounds_the_instruction() {
    for (reason, instructions) in VERDICTS {
        for instruction in instructions.split_whitespace() {
            let spellings = [instruction.to_owned(), instruction.replace('.', " /**/.")];
            for ((setting, line), spelt) in SETTINGS
                .iter()
                .flat_map(|setting| spellings.iter().map(move |spelt| (setting, spelt)))
            {
                let text = setting.replace('I', spelt);
                let found = check(&text)
                    .unwrap()
                    .into_iter()
                    .map(|each| (each.line, each.instruction, each.reason.to_string()));
                let expected = (!reason.is_empty())
                    .then(|| (*line, instruction.to_owned(), reason.to_owned()));
                assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{text}");
            }
        }
    }
}

#[test]
fn what_is_no_instruction_passes_as_a_line_but_not_as_a_file() {
    for line in ["// add.f32 in a comment", ".visible .entry main(", ""] {
        assert_eq!(check(line).unwrap(), []);
        assert!(check_file(line).is_err(), "{line}");
    }
    for text in [
        "int x;",
        "hello",
        "a.b();",
        ".class { }",
        "#define A add.f32",
        ".version",
        ".version 7.0 }",
        ".version 7.0 hello world;",
        ".version 7.0 mov.b32 a, b\nadd.f32 a, b, c;",
        ".version 7.0 ret\nadd.f32 a, b, c;",
        ".version 7.0 .entry k() { ret;",
        "add.f32 a",
        "/* add.f32 a;",
    ] {
        assert!(check_file(text).is_err(), "{text}");
    }
    assert_eq!(check_file(".version 7.1\n.target sm_86\n").unwrap(), []);
    assert_eq!(check_file(&"add.f32 a;\nmov.b32 c;\n".repeat(6)).unwrap().len(), 6);
}
