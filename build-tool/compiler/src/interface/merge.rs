//! One interface for all the architectures of a file. Only the numbers in its directives may differ between them.

use super::Interface;
use super::contract::{Condition, Contract, Term, Test};

impl Interface {
    /// Merges `other`, the interface for `arch`, into the interface for the `earlier`
    /// architectures. Returns whether they agree.
    pub(crate) fn merge(&mut self, mut other: Self, earlier: &[String], arch: &str) -> bool {
        for (own, theirs) in self.kernels.iter_mut().zip(&mut other.kernels) {
            let (own, theirs) = (&mut own.contract, &mut theirs.contract);
            // Each image has its own bounds too, and the driver knows them.
            if let (Some(own), Some(theirs)) = (&mut own.bounds, &mut theirs.bounds) {
                *own = if own.threads < theirs.threads { *theirs } else { *own };
                *theirs = *own;
            }
            for (own, theirs) in own.numbers().into_iter().zip(theirs.numbers()) {
                let Term::Literal(value) = *theirs else { continue };
                if let Term::Literal(old) = *own
                    && old != value
                {
                    *own = Term::ByArch(earlier.iter().map(|arch| (arch.clone(), old)).collect());
                }
                if let Term::ByArch(values) = own {
                    values.push((arch.to_owned(), value));
                    theirs.clone_from(own);
                }
            }
        }
        *self == other
    }
}

impl Contract {
    fn numbers(&mut self) -> Vec<&mut Term> {
        let mut numbers = Vec::new();
        let lists = [&mut self.block, &mut self.grid, &mut self.shared_bytes, &mut self.cluster];
        for term in lists.into_iter().flatten().flat_map(|sizes| &mut sizes.terms) {
            term.add_numbers(&mut numbers);
        }
        for condition in &mut self.requires {
            condition.add_numbers(&mut numbers);
        }
        numbers
    }
}

impl Condition {
    fn add_numbers<'a>(&'a mut self, numbers: &mut Vec<&'a mut Term>) {
        match &mut self.test {
            Test::Compare { sides, .. } => {
                sides.iter_mut().for_each(|(_, term)| term.add_numbers(numbers))
            }
            Test::And(parts) | Test::Or(parts) => {
                parts.iter_mut().for_each(|part| part.add_numbers(numbers))
            }
            Test::IsNull { .. } => {}
        }
    }
}

impl Term {
    fn add_numbers<'a>(&'a mut self, numbers: &mut Vec<&'a mut Self>) {
        match self {
            Self::Literal(_) | Self::ByArch(_) => numbers.push(self),
            Self::Arithmetic(_, terms) | Self::Call(_, terms) => {
                terms.iter_mut().for_each(|term| term.add_numbers(numbers))
            }
            _ => {}
        }
    }
}
