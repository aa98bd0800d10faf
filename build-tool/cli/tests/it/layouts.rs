//! Random types go from Rust through real kernels and back, by value and by pointer.
//!
//! Each value is written out twice, as a Zig literal and as a Rust one, and only ever by its
//! fields' names. So the two sides agree only if they have every field in the same place.
//! `LAYOUT_SEED` chooses other types. The test is slow, so it runs only with `--include-ignored`.

use std::fmt::Write;

use crate::support::{Expect, Project, ptxas};

const STRUCTS: usize = 40;

#[derive(Clone)]
enum Type {
    Bool,
    Int { signed: bool, bits: u32 },
    Float(u32),
    Array(usize, Box<Type>),
    Vector(usize, Box<Type>),
    Pointer,
    Enum { name: String, tags: usize },
    Struct { name: String, is_packed: bool, fields: Vec<Type> },
}

/// Writes declarations, from a SplitMix64 stream.
struct Generator {
    state: u64,
    zig: String,
    names: usize,
}

impl Generator {
    fn word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let word = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    }

    fn below(&mut self, end: usize) -> usize {
        self.word() as usize % end
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("T{}", self.names)
    }

    fn number(&mut self) -> Type {
        match self.below(3) {
            0 => Type::Float(16 << self.below(3)),
            sign => Type::Int { signed: sign == 1, bits: 8 << self.below(5) },
        }
    }

    /// An `extern` struct cannot hold one that Zig lays out, nor an integer of an odd width.
    fn any(&mut self, depth: usize, in_extern: bool) -> Type {
        let whole = 8 << self.below(4);
        let bits = if in_extern || self.below(2) == 0 { whole } else { 3 + self.below(40) as u32 };
        match self.below(if depth == 0 { 7 } else { 11 }) {
            0 => Type::Bool,
            1 => Type::Pointer,
            2 => self.enumeration(bits),
            3 if !in_extern => Type::Vector(1 + self.below(9), Box::new(self.number())),
            4 => self.packed(bits * 2),
            7 | 8 => Type::Array(1 + self.below(3), Box::new(self.any(depth - 1, in_extern))),
            9 | 10 => self.structure(depth - 1, in_extern),
            _ => self.number(),
        }
    }

    fn enumeration(&mut self, bits: u32) -> Type {
        let (name, tags, sign) = (self.name(), 2 + self.below(3), ["u", "i"][self.below(2)]);
        let first = if sign == "i" { -2 } else { self.below(3) as isize };
        let list: String =
            (0..tags).map(|tag| format!("t{tag} = {}, ", first + tag as isize)).collect();
        _ = writeln!(self.zig, "const {name} = enum({sign}{bits}) {{ {list}}};");
        Type::Enum { name, tags }
    }

    fn packed(&mut self, total: u32) -> Type {
        let (mut fields, mut left) = (Vec::new(), total);
        while left > 0 {
            let bits = 1 + self.below(left.min(70) as usize) as u32;
            let (field, bits) = match self.below(6) {
                0 => (Type::Bool, 1),
                1 if bits >= 3 => (self.enumeration(bits), bits),
                2 if bits >= 16 => (Type::Float(16), 16),
                3 if bits < total => (self.packed(bits), bits),
                sign => (Type::Int { signed: sign % 2 == 0, bits }, bits),
            };
            fields.push(field);
            left -= bits;
        }
        self.declare(&format!("packed struct(u{total})"), fields)
    }

    fn structure(&mut self, depth: usize, in_extern: bool) -> Type {
        let is_extern = in_extern || self.below(2) == 0;
        let fields = (0..=self.below(6)).map(|_| self.any(depth, is_extern)).collect();
        self.declare(if is_extern { "extern struct" } else { "struct" }, fields)
    }

    fn declare(&mut self, kind: &str, fields: Vec<Type>) -> Type {
        let (name, is_packed, mut list) = (self.name(), kind.starts_with("packed"), String::new());
        for (index, field) in fields.iter().enumerate() {
            let ty = field.zig();
            let align = format!(" align(@alignOf({ty}) << {})", 1 + self.below(2));
            _ = write!(
                list,
                "f{index}: {ty}{}, ",
                if !is_packed && self.below(6) == 0 { &align } else { "" }
            );
        }
        _ = writeln!(self.zig, "const {name} = {kind} {{ {list}}};");
        Type::Struct { name, is_packed, fields }
    }

    /// One value, in Zig and in Rust.
    fn value(&mut self, ty: &Type) -> [String; 2] {
        match ty {
            Type::Bool => {
                let value = self.below(2) == 0;
                [value.to_string(), format!("{value}.into()")]
            }
            Type::Int { signed, bits } => {
                let word = u128::from(self.word()) << 64 | u128::from(self.word());
                let text = if *signed {
                    (word.cast_signed() >> (128 - bits)).to_string()
                } else {
                    (word >> (128 - bits)).to_string()
                };
                [text.clone(), text]
            }
            Type::Float(bits) => {
                let text = format!("{:?}", self.below(2000) as f32 / 8.0 - 100.0);
                [
                    text.clone(),
                    if *bits == 16 {
                        format!("zigkernel::half::f16::from_f32({text})")
                    } else {
                        text
                    },
                ]
            }
            Type::Pointer => match self.below(4) * 4096 {
                0 => ["null".into(), "zigkernel::RawPointer::NULL".into()],
                address => [
                    format!("@ptrFromInt({address})"),
                    format!("zigkernel::RawPointer::new({address})"),
                ],
            },
            Type::Enum { name, tags } => {
                let tag = self.below(*tags);
                [format!(".t{tag}"), format!("{name}::T{tag}")]
            }
            Type::Array(len, element) | Type::Vector(len, element) => {
                let (zig, rust): (Vec<_>, Vec<_>) =
                    (0..*len).map(|_| self.value(element).into()).unzip();
                let rust = format!("[{}]", rust.join(", "));
                let vector =
                    || format!("kernels::vectors::{}x{len}({rust})", element.zig().to_uppercase());
                [
                    format!(".{{ {} }}", zig.join(", ")),
                    if let Type::Vector(..) = ty { vector() } else { rust },
                ]
            }
            Type::Struct { name, is_packed, fields } => {
                let (mut zig, mut rust) = (String::new(), String::new());
                for (index, field) in fields.iter().enumerate() {
                    let [in_zig, in_rust] = self.value(field);
                    _ = write!(zig, ".f{index} = {in_zig}, ");
                    let may_fail = matches!(field, Type::Int { bits, .. } if *bits < 8 || !bits.is_power_of_two());
                    _ = match is_packed {
                        true => write!(
                            rust,
                            ".with_f{index}({in_rust}){}",
                            if may_fail { "?" } else { "" }
                        ),
                        false => write!(rust, "f{index}: {in_rust}, "),
                    };
                }
                let rust = if *is_packed {
                    format!("{name}::default(){rust}")
                } else {
                    format!("{name} {{ {rust}..Default::default() }}")
                };
                [format!(".{{ {zig}}}"), rust]
            }
        }
    }
}

impl Type {
    fn zig(&self) -> String {
        match self {
            Self::Bool => "bool".into(),
            Self::Int { signed, bits } => format!("{}{bits}", if *signed { 'i' } else { 'u' }),
            Self::Float(bits) => format!("f{bits}"),
            Self::Array(len, element) => format!("[{len}]{}", element.zig()),
            Self::Vector(len, element) => format!("@Vector({len}, {})", element.zig()),
            Self::Pointer => "?*u32".into(),
            Self::Enum { name, .. } | Self::Struct { name, .. } => name.clone(),
        }
    }
}

#[test]
#[ignore = "slow: a long random run"]
fn random_layouts_make_the_round_trip() {
    let seed = std::env::var("LAYOUT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator =
        Generator { state: seed, zig: "const eql = @import(\"std\").meta.eql;\n".into(), names: 0 };
    let mut rust = String::new();
    for case in 0..STRUCTS {
        let ty = if case % 8 == 0 {
            generator.packed(128 - 3 * case as u32)
        } else {
            generator.structure(2, false)
        };
        let (name, [a, b, c]) = (ty.zig(), [(); 3].map(|()| generator.value(&ty)));
        // The bytes around the value show whether the parameters after it are in their places.
        _ = writeln!(
            generator.zig,
            "export fn k{case}(before: u8, value: {name}, after: u8, io: []{name}, equal: *[3]bool) callconv(.kernel) void {{
                equal.* = .{{ before == 1 and after == 2, eql(value, {}), eql(io[1], {}) }};
                io[0] = io[1];
                io[1] = {};
                io[2] = value;
            }}",
            a[0], b[0], c[0]
        );
        _ = writeln!(
            rust,
            "let (a, b, c) = ({}, {}, {});
            let (mut io, mut equal) = (stream.clone_htod(&[c, b, c])?, stream.alloc_zeros(1)?);
            unsafe {{ module.k{case}(&stream, zigkernel::Launch::new(1, 1), 1, a, 2, &mut io, &mut equal)? }};
            assert_eq!(stream.clone_dtoh(&equal)?, [[zigkernel::Bool::TRUE; 3]], \"{name} in Zig\");
            assert_eq!(stream.clone_dtoh(&io)?, [b, c, a], \"{name} in Rust\");
            println!(\"case {case} agrees\");",
            a[1], b[1], c[1]
        );
    }

    let project = Project::package("layouts");
    project.write("kernels/k.zig", generator.zig);
    project.write(
        "src/main.rs",
        format!(
            "mod kernels {{ zigkernel::include_kernels!(); }}
            use kernels::k::*;
            fn main() -> Result<(), zigkernel::Error> {{
                let ctx = zigkernel::context(0)?;
                let (stream, module) = (ctx.default_stream(), load(&ctx)?);
                {rust}
                Ok(())
            }}"
        ),
    );
    project.tool("check").env("ZIGKERNEL_PTXAS", ptxas()).succeeds();
    project.tool("run").succeeds().says(&[&format!("case {} agrees", STRUCTS - 1)]);
}
