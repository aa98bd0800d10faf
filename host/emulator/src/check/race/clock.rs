//! Vector clocks, which record the events that happen before a thread's current point.

use std::rc::Rc;

use super::trie::Trie;
use crate::program::Proxied;

#[derive(Clone, Default)]
pub(super) struct Clock {
    pub(super) all: Trie,
    /// The part of `all` that precedes a proxy fence, for shared memory and for global memory.
    proxied: Option<Rc<[Trie; 2]>>,
}

impl Clock {
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Pointer equality: a cheap test that may return `false` for equal clocks.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.all.is(&other.all) && self.has_same_proxied(other)
    }

    #[inline]
    pub(super) fn join(&mut self, other: &Self) {
        self.all.join(&other.all);
        if let Some(theirs) = other.proxied.as_ref().filter(|_| !self.has_same_proxied(other)) {
            let own = Rc::make_mut(self.proxied.get_or_insert_default());
            for (own, theirs) in own.iter_mut().zip(theirs.iter()) {
                own.join(theirs);
            }
        }
    }

    fn has_same_proxied(&self, other: &Self) -> bool {
        self.proxied.as_ref().map(Rc::as_ptr) == other.proxied.as_ref().map(Rc::as_ptr)
    }

    pub(super) fn fence_proxy(&mut self, Proxied { shared, global }: Proxied) {
        let proxied = Rc::make_mut(self.proxied.get_or_insert_default());
        for (part, _) in
            proxied.iter_mut().zip([shared, global]).filter(|&(_, is_fenced)| is_fenced)
        {
            part.clone_from(&self.all);
        }
    }

    pub(super) fn proxied(&self, is_global: bool) -> Option<&Trie> {
        Some(&self.proxied.as_ref()?[usize::from(is_global)])
    }
}
