//! Orders basic blocks so that diverged lanes reconverge.
//!
//! The lanes at the earliest block run first. Source order does not work for that, because
//! compilers move rare branches to the end. Here a block comes after everything that leads to it,
//! and a whole loop before what follows the loop, so lanes that are ahead wait at the join while
//! the others run.

use crate::program::{Block, ExitKind};

/// Sorts `blocks`, whose first is the entry, and drops the unreachable ones.
///
/// Also clears `polls` outside loops, but only in a kernel: any other function may be called from a
/// loop.
pub(super) fn sort(mut blocks: Vec<Block>, is_kernel: bool) -> Vec<Block> {
    let successors: Vec<_> = blocks.iter().map(Block::successors).collect();
    let mut search =
        Search { successors: &successors, state: vec![State::Unvisited; blocks.len()] };

    // Each entry is a single block, or a loop still to be split. The next in order is on top.
    let mut pending = search.components(&[0]);
    let mut in_loop = vec![false; blocks.len()];
    let mut new_index = vec![0; blocks.len()];
    let mut sorted = Vec::new();
    while let Some(component) = pending.pop() {
        let (head, body) = (component[0], &component[1..]);
        if !body.is_empty() || successors[head].contains(&head) {
            component.iter().for_each(|&block| in_loop[block] = true);
        }
        blocks[head].polls &= in_loop[head] || !is_kernel;
        new_index[head] = sorted.len();
        sorted.push(std::mem::take(&mut blocks[head]));
        pending.extend(search.components(body));
    }

    for block in &mut sorted {
        let targets = match block.exit.as_mut().map(|exit| &mut exit.kind) {
            Some(ExitKind::Jump(target)) => std::slice::from_mut(target),
            Some(ExitKind::Switch { targets, .. }) => targets,
            _ => &mut [],
        };
        targets.iter_mut().chain([&mut block.next]).for_each(|target| *target = new_index[*target]);
    }
    sorted
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Outside,
    Unvisited,
    /// At this position on the stack of blocks that belong to no component yet.
    Open(usize),
}

struct Search<'a> {
    successors: &'a [Vec<usize>],
    state: Vec<State>,
}

impl Search<'_> {
    /// Returns the strongly connected components of `blocks`, successors first. Each starts with
    /// the block through which it was entered. This is Gabow's path-based algorithm.
    fn components(&mut self, blocks: &[usize]) -> Vec<Vec<usize>> {
        blocks.iter().for_each(|&block| self.state[block] = State::Unvisited);
        let (mut components, mut open, mut roots) = (Vec::new(), Vec::new(), Vec::new());
        let mut path = vec![(None, blocks.iter())];
        while let Some((block, edges)) = path.last_mut() {
            let Some(&next) = edges.next() else {
                if let (Some(block), Some(&root)) = (*block, roots.last())
                    && self.state[block] == State::Open(root)
                {
                    roots.pop();
                    let component = open.split_off(root);
                    component
                        .iter()
                        .for_each(|&member: &usize| self.state[member] = State::Outside);
                    components.push(component);
                }
                path.pop();
                continue;
            };
            match self.state[next] {
                State::Outside => {}
                State::Open(position) => while roots.pop_if(|root| *root > position).is_some() {},
                State::Unvisited => {
                    self.state[next] = State::Open(open.len());
                    roots.push(open.len());
                    open.push(next);
                    path.push((Some(next), self.successors[next].iter()));
                }
            }
        }
        components
    }
}
