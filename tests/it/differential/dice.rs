//! Seeded choices.

use crate::support::random;

pub(super) struct Dice(Box<dyn Iterator<Item = u64>>);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(Box::new(random(seed)))
    }

    fn word(&mut self) -> u64 {
        self.0.next().unwrap()
    }

    pub(super) fn below(&mut self, end: usize) -> usize {
        self.word() as usize % end
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Most of them are at or near an edge of some type.
    pub(super) fn edge_word(&mut self) -> u64 {
        let any_bit = self.below(64);
        let power = 1u64 << self.pick(&[7, 8, 15, 16, 31, 32, 63, any_bit]);
        let small = self.word() >> self.pick(&[58, 62]);
        match self.below(10) {
            0 | 1 => small,
            2 => !small,
            3 => power,
            4 => power - 1,
            5 => power + small,
            6 => self.word() << self.pick(&[48, 56]),
            _ => self.word(),
        }
    }
}
