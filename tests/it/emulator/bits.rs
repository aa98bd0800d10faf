//! Logic, shifts and bit fields, against the ISA's definitions taken one bit at a time.

use super::operands::{Int, integer_edges};
use super::table::Table;

fn from_bits(bit: impl Fn(u64) -> bool) -> u64 {
    (0..64).map(|index| u64::from(bit(index)) << index).sum()
}

fn bit(value: u64, index: u64) -> bool {
    index < 64 && value >> index & 1 == 1
}

#[test]
fn logic_and_shifts() {
    let (mut table, edges) = (Table::default(), integer_edges());
    for (ty, v) in [("pred", "%p"), ("b16", "%h"), ("b32", "%r"), ("b64", "%x")] {
        table.add(format!("and.{ty} {v}0, {v}1, {v}2"), &edges, |[a, b, ..]| a & b);
        table.add(format!("or.{ty} {v}0, {v}1, {v}2"), &edges, |[a, b, ..]| a | b);
        table.add(format!("xor.{ty} {v}0, {v}1, {v}2"), &edges, |[a, b, ..]| a ^ b);
        table.add(format!("not.{ty} {v}0, {v}1"), &edges, |[a, ..]| !a);
    }
    for ty in Int::all(&[16, 32, 64]) {
        let amount = |b: u64| (b as u32).min(64);
        table.add(ty.fill("shl.B %v0, %v1, %r2"), &edges, move |[a, b, ..]| {
            (u128::from(a) << amount(b)) as u64
        });
        table.add(ty.fill("shr.T %v0, %v1, %r2"), &edges, move |[a, b, ..]| {
            (ty.value(a) >> amount(b)) as u64
        });
    }
    for (mode, amount) in
        [("clamp", (|c| (c as u32).min(32)) as fn(u64) -> u32), ("wrap", |c| c as u32 % 32)]
    {
        table.add(format!("shf.l.{mode}.b32 %r0, %r1, %r2, %r3"), &edges, move |[a, b, c, _]| {
            b << amount(c) | u64::from(a as u32) >> (32 - amount(c))
        });
        table.add(format!("shf.r.{mode}.b32 %r0, %r1, %r2, %r3"), &edges, move |[a, b, c, _]| {
            b << (32 - amount(c)) | u64::from(a as u32) >> amount(c)
        });
    }
    table.check();
}

#[test]
fn counts_and_fields() {
    let (mut table, edges) = (Table::default(), integer_edges());
    for ty in Int::all(&[32, 64]) {
        let top = u64::from(ty.bits) - 1;
        table.add(ty.fill("popc.B %r0, %v1"), &edges, move |[a, ..]| {
            (0..=top).filter(|&i| bit(a, i)).count() as u64
        });
        table.add(ty.fill("clz.B %r0, %v1"), &edges, move |[a, ..]| {
            (0..=top).rev().take_while(|&i| !bit(a, i)).count() as u64
        });
        table.add(ty.fill("brev.B %v0, %v1"), &edges, move |[a, ..]| {
            from_bits(|i| i <= top && bit(a, top - i))
        });
        table.add(ty.fill("bfe.T %v0, %v1, %r2, %r3"), &edges, move |[a, b, c, _]| {
            let (start, len) = (b & 0xff, c & 0xff);
            let sign = ty.signed && len != 0 && bit(a, (start + len - 1).min(top));
            from_bits(|i| if i < len && start + i <= top { bit(a, start + i) } else { sign })
        });
        table.add(ty.fill("bfi.B %v0, %v1, %v2, %r3, %r4"), &edges, |[a, b, c, d]| {
            let (start, len) = (c & 0xff, d & 0xff);
            from_bits(
                |i| if (start..start + len).contains(&i) { bit(a, i - start) } else { bit(b, i) },
            )
        });
    }
    table.add("prmt.b32 %r0, %r1, %r2, %r3", &edges, |[a, b, c, _]| {
        from_bits(|i| {
            let selector = c >> (i / 8 * 4) & 15;
            let within = if selector & 8 == 0 { i % 8 } else { 7 };
            bit(if selector & 4 == 0 { a } else { b }, (selector & 3) * 8 + within)
        })
    });
    table.check();
}

#[test]
fn packing() {
    let (mut table, edges) = (Table::default(), integer_edges());
    table.add("mov.b32 %r0, {%h1, %h2}", &edges, |[a, b, ..]| a & 0xffff | b << 16);
    table.add("mov.b64 %x0, {%h1, %h2, %h3, %h4}", &edges, |x| {
        x.iter().rev().fold(0, |all, part| all << 16 | part & 0xffff)
    });
    table.add("mov.b64 {_, %r0}, %x1", &edges, |[a, ..]| a >> 32);
    table.add("mov.b64 {%h5, %h6, %h0, %h7}, %x1", &edges, |[a, ..]| a >> 32);
    table.check();
}

#[test]
fn searches_masks_and_tables() {
    let (mut table, edges) = (Table::default(), integer_edges());
    for ty in Int::all(&[32, 64]) {
        let top = u64::from(ty.bits) - 1;
        let find = move |a| (0..=top).rev().find(|&i| bit(a, i) != (ty.signed && bit(a, top)));
        table.add(ty.fill("bfind.T %r0, %v1"), &edges, move |[a, ..]| find(a).unwrap_or(u64::MAX));
        table.add(ty.fill("bfind.shiftamt.T %r0, %v1"), &edges, move |[a, ..]| {
            find(a).map_or(u64::MAX, |i| top - i)
        });
    }
    table.add(
        "and.b32 %r2, %r2, 31; shr.s32 %r3, %r3, 28; fns.b32 %r0, %r1, %r2, %r3",
        &edges,
        |[mask, base, offset, _]| {
            let (base, offset) = (base & 31, offset as i32 >> 28);
            let positions: Vec<_> = match offset {
                0 => vec![base],
                1.. => (base..32).collect(),
                _ => (0..=base).rev().collect(),
            };
            positions
                .into_iter()
                .filter(|&i| bit(mask, i))
                .nth(offset.abs().max(1) as usize - 1)
                .unwrap_or(u64::MAX)
        },
    );
    for (mode, limit) in
        [("clamp", (|n| u64::from(n as u32).min(32)) as fn(u64) -> u64), ("wrap", |n| n % 32)]
    {
        table.add(format!("bmsk.{mode}.b32 %r0, %r1, %r2"), &edges, move |[a, b, ..]| {
            from_bits(|i| (limit(a)..limit(a) + limit(b)).contains(&i))
        });
        for ty in Int::all(&[32]) {
            table.add(
                ty.fill(&format!("szext.{mode}.T %r0, %r1, %r2")),
                &edges,
                move |[a, b, ..]| {
                    from_bits(|i| {
                        if i < limit(b) {
                            bit(a, i)
                        } else {
                            ty.signed && limit(b) > 0 && bit(a, limit(b) - 1)
                        }
                    })
                },
            );
        }
    }
    table.add("cnot.b32 %r0, %r1", &edges, |[a, ..]| u64::from(a as u32 == 0));
    // A table is the function applied to these three constants.
    let function = |a: u64, b: u64, c: u64| a & !b | c & b ^ a;
    table.add(
        format!("lop3.b32 %r0, %r1, %r2, %r3, {}", function(0xf0, 0xcc, 0xaa) & 0xff),
        &edges,
        move |[a, b, c, _]| function(a, b, c),
    );

    type Source = fn(u64, u64) -> u64;
    let modes: [(&str, Source); 6] = [
        ("f4e", |selector, byte| selector + byte),
        ("b4e", |selector, byte| (selector + 8 - byte) % 8),
        ("rc8", |selector, _| selector),
        ("ecl", |selector, byte| byte.max(selector)),
        ("ecr", |selector, byte| byte.min(selector)),
        ("rc16", |selector, byte| selector % 2 * 2 + byte % 2),
    ];
    for (mode, source) in modes {
        table.add(format!("prmt.b32.{mode} %r0, %r1, %r2, %r3"), &edges, move |[a, b, c, _]| {
            from_bits(|i| bit(b << 32 | a & 0xffff_ffff, source(c % 4, i / 8) * 8 + i % 8))
        });
    }
    table.check();
}
