//! Writes random Zig functions that have no illegal behaviour for any input.

use std::fmt::Write;

use crate::support::random;

pub(super) const WORDS: usize = 6;

const TYPES: [&str; 20] = [
    "u8", "i8", "u16", "i16", "u32", "i32", "u32", "u64", "i64", "u5", "i24", "u48", "u96", "u128",
    "i128", "i130", "f16", "f32", "f32", "f64",
];

/// In these, `A`, `B` and `C` are expressions of the type `T`.
const INTEGER: [&str; 25] = [
    "(A +% B)",
    "(A -% B)",
    "(A *% B)",
    "(A +| B)",
    "(A -| B)",
    "(A *| B)",
    "(A & B)",
    "(A | B)",
    "(A ^ B)",
    "(~A)",
    "@divTrunc(A, divisor(B))",
    "@divFloor(A, divisor(B))",
    "@rem(A, divisor(B))",
    "@mod(A, divisor(B))",
    "(A << shift(B))",
    "(A >> shift(B))",
    "@as(T, @min(A, B))",
    "@as(T, @max(A, B))",
    "convert(T, @abs(A))",
    "convert(T, @clz(A))",
    "convert(T, @ctz(A))",
    "convert(T, @popCount(A))",
    "@bitReverse(A)",
    "convert(T, @mulWithOverflow(A, B)[1])",
    "@reduce(.Xor, @Vector(3, T){ A, B, C } *% @Vector(3, T){ 3, 5, 1 })",
];
const FLOAT: [&str; 17] = [
    "(A + B)",
    "(A - B)",
    "(A * B)",
    "(A * B + C)",
    "(A / B)",
    "(-A)",
    "@abs(A)",
    "@sqrt(A)",
    "@floor(A)",
    "@ceil(A)",
    "@trunc(A)",
    "@as(T, @round(A))",
    "@rem(A, divisor(B))",
    "@mod(A, @abs(quiet(B)) + 1)",
    "unsignedZero(@min(quiet(A), quiet(B)))",
    "unsignedZero(@max(quiet(A), quiet(B)))",
    "(@Vector(2, T){ A, B } * @Vector(2, T){ C, 3 })[1]",
];

struct Generator {
    words: Box<dyn Iterator<Item = u64>>,
    /// The type of each of `v0`, `v1`, … in the function that is being written.
    variables: Vec<&'static str>,
    /// The name, the result and the parameters of each that has been written.
    helpers: Vec<(String, &'static str, Vec<&'static str>)>,
    labels: usize,
}

/// The source of `case0`, `case1`, …, each of which takes `*Words`.
pub(super) fn cases(seed: u64, count: usize) -> String {
    let mut generator = Generator {
        words: Box::new(random(seed)),
        variables: Vec::new(),
        helpers: Vec::new(),
        labels: 0,
    };
    let mut source = format!("{}\nconst Words = [{WORDS}]u64;\n", include_str!("prelude.zig"));
    for case in 0..count {
        generator.helpers.clear();
        for helper in 0..generator.below(3) {
            source += &generator.helper(format!("helper{case}_{helper}"));
        }
        generator.variables = (0..WORDS).map(|_| generator.pick(&TYPES)).collect();
        _ = writeln!(source, "fn case{case}(io: *Words) void {{");
        for (index, ty) in generator.variables.iter().enumerate() {
            _ = writeln!(source, "var v{index} = fromWord({ty}, io[{index}]); _ = &v{index};");
        }
        source += &generator.block(2, 6);
        (0..WORDS).for_each(|index| _ = writeln!(source, "io[{index}] = toWord(v{index});"));
        source += "}\n";
    }
    source
}

impl Generator {
    fn below(&mut self, end: usize) -> usize {
        self.words.next().unwrap() as usize % end
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn helper(&mut self, name: String) -> String {
        self.variables = (0..=self.below(3)).map(|_| self.pick(&TYPES)).collect();
        let (result, inlining) = (self.pick(&TYPES), self.pick(&["", "noinline", "noinline"]));
        let params: String = self
            .variables
            .iter()
            .enumerate()
            .map(|(index, ty)| format!("p{index}: {ty}, "))
            .collect();
        let copies: String = (0..self.variables.len())
            .map(|index| format!("var v{index} = p{index}; _ = &v{index};\n"))
            .collect();
        let source = format!(
            "{inlining} fn {name}({params}) {result} {{\n{copies}{}return {};\n}}\n",
            self.block(1, 2),
            self.expression(result, 2)
        );
        self.helpers.push((name, result, self.variables.clone()));
        source
    }

    fn block(&mut self, depth: usize, most: usize) -> String {
        (0..=self.below(most)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let target = self.below(self.variables.len());
        let (ty, inner) = (self.variables[target], depth.saturating_sub(1));
        self.labels += 1;
        let name = format!("n{}", self.labels);
        match self.below(if depth == 0 { 1 } else { 10 }) {
            4 | 5 => format!("if ({}) {{\n{}}} else {{\n{}}}", self.condition(1), self.block(inner, 2), self.block(inner, 2)),
            6 => format!(
                "for (0..{}) |_| {{\n{}if ({}) {};\n{}}}",
                self.index(5), self.block(inner, 2), self.condition(1), self.pick(&["break", "continue"]), self.block(inner, 1)
            ),
            7 => format!(
                "{name}: switch ({}) {{ 0 => {{\n{}continue :{name} 1 + {}; }}, 1 => {{\n{}continue :{name} 2 + {}; }}, 2 => {{\n{}}}, else => {{}} }}",
                self.index(4), self.block(inner, 1), self.index(3), self.block(inner, 1), self.index(2), self.block(inner, 1)
            ),
            8 => format!(
                "{{ var {name}: [12]{ty} = @splat({}); {name}[{}] = {}; const {name}_len = {};
                @memset({name}[1..][0..{name}_len], {}); @memcpy({name}[7..][0..{name}_len], {name}[0..{name}_len]); v{target} = {name}[{}]; }}",
                self.expression(ty, 0), self.index(12), self.expression(ty, 1), self.index(6), self.expression(ty, 0), self.index(12)
            ),
            _ => format!("v{target} = {};", self.expression(ty, 3)),
        }
    }

    /// A `u64` below `end`.
    fn index(&mut self, end: usize) -> String {
        let ty = self.pick(&self.variables.clone());
        format!("toWord({}) % {end}", self.expression(ty, 1))
    }

    fn condition(&mut self, depth: usize) -> String {
        let ty = self.pick(&self.variables.clone());
        format!(
            "{} {} {}",
            self.expression(ty, depth),
            self.pick(&["<", "<=", "==", "!=", ">", ">="]),
            self.expression(ty, depth)
        )
    }

    fn expression(&mut self, ty: &'static str, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.below(if depth == 0 { 4 } else { 16 }) {
            0 => format!("hidden({ty}, {})", self.pick(&[0, 1, 2, 3, 7, 10, 16, 31])),
            1..=3 => {
                let same = (0..self.variables.len()).filter(|&index| self.variables[index] == ty);
                let candidates: Vec<_> = same
                    .chain([self.words.next().unwrap() as usize % self.variables.len()])
                    .collect();
                format!("convert({ty}, v{})", self.pick(&candidates))
            }
            4 => {
                let from = self.pick(&TYPES);
                format!("convert({ty}, {})", self.expression(from, inner))
            }
            5 => format!(
                "(if ({}) {} else {})",
                self.condition(inner),
                self.expression(ty, inner),
                self.expression(ty, inner)
            ),
            6 if !self.helpers.is_empty() => {
                let (name, _, params) = self.pick(&self.helpers.clone());
                let arguments: Vec<_> =
                    params.iter().map(|param| self.expression(param, inner)).collect();
                format!("convert({ty}, {name}({}))", arguments.join(", "))
            }
            _ => {
                let form = self.pick(if ty.starts_with('f') { &FLOAT[..] } else { &INTEGER });
                let mut text = String::new();
                for word in form.split_inclusive(|c: char| !c.is_alphanumeric()) {
                    let (name, rest) =
                        word.split_at(word.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
                    text += &match name {
                        "A" | "B" | "C" => self.expression(ty, inner),
                        "T" => ty.to_owned(),
                        _ => name.to_owned(),
                    };
                    text += rest;
                }
                text
            }
        }
    }
}
