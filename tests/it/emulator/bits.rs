//! Logic, shifts and bit fields, against the ISA's definitions taken one bit at a time.

use super::harness::{Int, Table, integer_edges};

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
