//! The model in plain Rust, which rounds every operation as the kernel does.

use std::ops::{Add, Div, Mul, Sub};

use crate::{BLOCK, Cell, STEPS};

/// A float that is never subnormal.
#[derive(Clone, Copy)]
struct Flushed(f32);

fn flushed(x: f32) -> Flushed {
    Flushed(if x.is_subnormal() { 0f32.copysign(x) } else { x })
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Flushed {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                flushed(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

/// Pairwise summation: adds neighbours, then pairs of those sums, and so on. For a power-of-two
/// length, that is the order of `block.sum` and `grid.sum`.
fn sum(values: &[Flushed]) -> Flushed {
    match values.split_at(values.len() / 2) {
        ([], [only]) => *only,
        (left, right) => sum(left) + sum(right),
    }
}

fn step(old: Cell, mean: Flushed) -> Cell {
    let [x, y, z, charge] = [old.x, old.y, old.z, old.charge].map(flushed);
    let (dt, gap) = (Flushed(0.0078125), mean - x);
    let pull = gap / flushed((gap * gap + Flushed(1.0)).0.sqrt());
    Cell {
        x: (x + dt * (Flushed(10.0) * (y - x) + pull)).0,
        y: (y + dt * (x * (Flushed(28.0) - z) - y)).0,
        z: (z + dt * (x * y - Flushed(2.625) * z)).0,
        charge: (charge * Flushed(0.875)).0,
    }
}

pub(crate) fn simulate(mut cells: Vec<Cell>) -> Vec<Cell> {
    let mut mean = Flushed(0.0);
    for _ in 0..STEPS {
        cells.iter_mut().for_each(|cell| *cell = step(*cell, mean));
        let xs: Vec<_> = cells.iter().map(|cell| flushed(cell.x)).collect();
        mean = sum(&Vec::from_iter(xs.chunks(BLOCK).map(sum))) / Flushed(cells.len() as f32);
    }
    cells
}
