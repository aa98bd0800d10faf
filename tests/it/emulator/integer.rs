//! Integer arithmetic and comparisons, against 128-bit arithmetic.

use super::operands::{Int, integer_edges, register};
use super::table::Table;

type Exact = fn([i128; 3]) -> Option<i128>;

#[test]
fn arithmetic() {
    let (mut table, edges) = (Table::default(), integer_edges());
    for ty in Int::all(&[16, 32, 64]) {
        let values = move |[a, b, c, _]: [u64; 4]| [a, b, c].map(|bits| ty.value(bits));
        let binary: [(&str, Exact); 7] = [
            ("add", |[a, b, _]| Some(a + b)),
            ("sub", |[a, b, _]| Some(a - b)),
            ("mul.lo", |[a, b, _]| Some(a.wrapping_mul(b))),
            ("div", |[a, b, _]| a.checked_div(b)),
            ("rem", |[a, b, _]| a.checked_rem(b)),
            ("min", |[a, b, _]| Some(a.min(b))),
            ("max", |[a, b, _]| Some(a.max(b))),
        ];
        for (name, exact) in binary {
            table.add(ty.fill(&format!("{name}.T %v0, %v1, %v2")), &edges, move |x| {
                exact(values(x)).map(|y| y as u64)
            });
        }

        let product = move |x| values(x)[0].wrapping_mul(values(x)[1]);
        table.add(ty.fill("mul.hi.T %v0, %v1, %v2"), &edges, move |x| {
            (product(x) >> ty.bits) as u64
        });
        table.add(ty.fill("mad.lo.T %v0, %v1, %v2, %v3"), &edges, move |x| {
            (product(x) as u64).wrapping_add(x[2])
        });
        table.add(ty.fill("mad.hi.T %v0, %v1, %v2, %v3"), &edges, move |x| {
            ((product(x) >> ty.bits) as u64).wrapping_add(x[2])
        });
        if ty.bits < 64 {
            let wide = register(2 * ty.bits);
            table.add(ty.fill(&format!("mul.wide.T {wide}0, %v1, %v2")), &edges, move |x| {
                product(x) as u64
            });
            table.add(
                ty.fill(&format!("mad.wide.T {wide}0, %v1, %v2, {wide}3")),
                &edges,
                move |x| (product(x) as u64).wrapping_add(x[2]),
            );
        }
        if ty.signed {
            table.add(ty.fill("abs.T %v0, %v1"), &edges, move |x| {
                values(x)[0].unsigned_abs() as u64
            });
            table.add(ty.fill("neg.T %v0, %v1"), &edges, move |x| (-values(x)[0]) as u64);
        }
    }

    for ty in Int::all(&[32]) {
        let narrow = move |[a, b, ..]: [u64; 4]| {
            Int { bits: 24, ..ty }.value(a) * Int { bits: 24, ..ty }.value(b)
        };
        table.add(ty.fill("mul24.lo.T %r0, %r1, %r2"), &edges, move |x| narrow(x) as u64);
        table.add(ty.fill("mad24.hi.T %r0, %r1, %r2, %r3"), &edges, move |x| {
            ((narrow(x) >> 16) as u64).wrapping_add(x[2])
        });
        table.add(ty.fill("sad.T %r0, %r1, %r2, %r3"), &edges, move |[a, b, c, _]| {
            (ty.value(a).abs_diff(ty.value(b)) as u64).wrapping_add(c)
        });
    }
    for ty in Int::all(&[16]) {
        let halves = move |[a, b, ..]: [u64; 4], each: fn(i128, i128) -> i128| {
            [0, 16]
                .iter()
                .map(|shift| {
                    (each(ty.value(a >> shift), ty.value(b >> shift)) as u64 & 0xffff) << shift
                })
                .sum::<u64>()
        };
        table.add(ty.fill("add.Tx2 %r0, %r1, %r2"), &edges, move |x| halves(x, |a, b| a + b));
        table.add(ty.fill("min.Tx2 %r0, %r1, %r2"), &edges, move |x| halves(x, i128::min));
    }

    let s32 = Int { bits: 32, signed: true };
    table.add("max.relu.s32 %r0, %r1, %r2", &edges, move |[a, b, ..]| {
        s32.value(a).max(s32.value(b)).max(0) as u64
    });
    table.add(
        "slct.b64.s32 %x0, %x1, %x2, %r3",
        &edges,
        move |[a, b, c, _]| if s32.value(c) >= 0 { a } else { b },
    );
    table.add("add.sat.s32 %r0, %r1, %r2", &edges, move |[a, b, ..]| {
        s32.clamp(s32.value(a) + s32.value(b))
    });
    table.add("sub.sat.s32 %r0, %r1, %r2", &edges, move |[a, b, ..]| {
        s32.clamp(s32.value(a) - s32.value(b))
    });
    table.add("mad.hi.sat.s32 %r0, %r1, %r2, %r3", &edges, move |[a, b, c, _]| {
        s32.clamp(((s32.value(a) * s32.value(b)) >> 32) + s32.value(c))
    });
    table.check();
}

#[test]
fn carry_chains_make_wider_arithmetic() {
    let (mut table, edges) = (Table::default(), integer_edges());
    let join = |low: u64, high: u64| u128::from(high) << 64 | u128::from(low);
    table.add("add.cc.u64 %x5, %x1, %x2; addc.u64 %x0, %x3, %x4", &edges, move |[a, b, c, d]| {
        (join(a, c).wrapping_add(join(b, d)) >> 64) as u64
    });
    table.add(
        "sub.cc.s64 %x5, %x1, %x2; subc.cc.s64 %x0, %x3, %x4",
        &edges,
        move |[a, b, c, d]| (join(a, c).wrapping_sub(join(b, d)) >> 64) as u64,
    );
    table.add(
        "add.cc.u32 %r5, %r1, %r2; addc.cc.u32 %r5, %r3, %r4; addc.u32 %r0, 0, 0",
        &edges,
        |x| {
            let [a, b, c, d] = x.map(|word| u128::from(word as u32));
            (((c << 32 | a) + (d << 32 | b)) >> 64) as u64
        },
    );
    table.add(
        "mad.lo.cc.u32 %r5, %r1, %r2, %r3; madc.hi.u32 %r6, %r1, %r2, %r4; mov.b64 %x0, {%r5, %r6}",
        &edges,
        |x| {
            let [a, b, c, d] = x.map(|word| u64::from(word as u32));
            (a * b).wrapping_add(d << 32 | c)
        },
    );
    table.check();
}

#[test]
fn dot_products() {
    let mut table = Table::default();
    for (a_type, b_type) in
        Int::all(&[8]).into_iter().flat_map(|a| Int::all(&[8]).into_iter().map(move |b| (a, b)))
    {
        let name = |ty: Int| Int { bits: 32, ..ty }.fill(".T");
        for (part, first) in [("lo", 0), ("hi", 2)] {
            let text = format!("dp2a.{part}{}{} %r0, %r1, %r2, %r3", name(a_type), name(b_type));
            table.add(text, &integer_edges(), move |[a, b, c, _]| {
                let product = |n: u32| {
                    Int { bits: 16, ..a_type }.value(a >> (16 * n))
                        * b_type.value(b >> (8 * (first + n)))
                };
                ((product(0) + product(1)) as u64).wrapping_add(c)
            });
        }
        table.add(
            format!("dp4a{}{} %r0, %r1, %r2, %r3", name(a_type), name(b_type)),
            &integer_edges(),
            move |[a, b, c, _]| {
                let sum: i128 =
                    (0..4).map(|n| a_type.value(a >> (8 * n)) * b_type.value(b >> (8 * n))).sum();
                (sum as u64).wrapping_add(c)
            },
        );
    }
    table.check();
}

#[test]
fn comparisons_and_selection() {
    let (mut table, edges) = (Table::default(), integer_edges());
    type Holds = fn(&i128, &i128) -> bool;
    let tests: [(&str, &str, Holds); 6] = [
        ("eq", "eq", i128::eq),
        ("ne", "ne", i128::ne),
        ("lt", "lo", i128::lt),
        ("le", "ls", i128::le),
        ("gt", "hi", i128::gt),
        ("ge", "hs", i128::ge),
    ];
    for ty in Int::all(&[16, 32, 64]) {
        for (signed, unsigned, holds) in tests {
            let text = ty.fill(&format!(
                "setp.{}.T %p0, %v1, %v2",
                if ty.signed { signed } else { unsigned }
            ));
            table.add(text, &edges, move |[a, b, ..]| u64::from(holds(&ty.value(a), &ty.value(b))));
        }
        table.add(
            ty.fill("selp.T %v0, %v1, %v2, %p3"),
            &edges,
            |[a, b, c, _]| if c & 1 == 1 { a } else { b },
        );
    }
    table.add("setp.lt.and.u64 %p0, %x1, %x2, !%p3", &edges, |[a, b, c, _]| u64::from(a < b) & !c);
    table
        .add("setp.lt.or.u64 %p3|%p0, %x1, %x2, %p3", &edges, |[a, b, c, _]| u64::from(a >= b) | c);
    table.add("setp.lt.xor.u64 %p0, %x1, %x2, %p3", &edges, |[a, b, c, _]| u64::from(a < b) ^ c);
    table.add("mov.b64 %x0, %x1; @!%p3 add.u64 %x0, %x0, %x2", &edges, |[a, b, c, _]| {
        a.wrapping_add(b * (!c & 1))
    });
    table.check();
}
