//! Trees over the ranks. No rank builds the whole tree: each works out its own parent and children.

use std::ops::Range;

use smallvec::SmallVec;

use crate::Team;
use crate::order::Order;

/// Numbers the ranks round the ring from the root, so that one text serves every root.
#[derive(Clone, Copy)]
pub(crate) struct Rooted {
    root: usize,
    pub size: usize,
    /// This rank's place. The root's is 0.
    pub me: usize,
}

impl Rooted {
    #[inline]
    pub fn new(team: &Team, root: usize) -> Rooted {
        Rooted { root, size: team.size(), me: team.behind(root) }
    }

    /// The rank at a place. Places go on round the ring.
    #[inline]
    pub fn rank(self, place: usize) -> usize {
        (self.root + place) % self.size
    }

    /// In a binomial tree, `place` heads the places up to `place + reach`, and its parent is that far
    /// below it. The reach is the place's lowest set bit.
    #[inline]
    pub fn reach(self, place: usize) -> usize {
        if place == 0 { self.size.next_power_of_two() } else { 1 << place.trailing_zeros() }
    }

    /// The places that `place` heads in a binomial tree, itself included.
    #[inline]
    pub fn subtree(self, place: usize) -> Range<usize> {
        place..self.size.min(place + self.reach(place))
    }

    /// Where `child`'s subtree lies among the blocks of this rank's, each of `block` bytes.
    #[inline]
    pub fn subtree_bytes(self, child: usize, block: usize) -> Range<usize> {
        (child - self.me) * block..(self.subtree(child).end - self.me) * block
    }

    /// This rank's children in a binomial tree, as places, nearest first.
    #[inline]
    pub fn binomial_children(self) -> impl DoubleEndedIterator<Item = usize> {
        super::powers_of_two(self.subtree(self.me).len()).map(move |distance| self.me + distance)
    }

    /// This rank's parent in a binomial tree, as a rank.
    #[inline]
    pub fn binomial_parent(self) -> Option<usize> {
        (self.me > 0).then(|| self.rank(self.me - self.reach(self.me)))
    }
}

/// One rank's parent and children in a tree.
///
/// All shapes but [`Tree::binary`] are *in order*: a rank and any number of its first children's
/// subtrees hold consecutive places. A reduction up such a tree keeps the places in order.
pub(crate) struct Tree {
    pub parent: Option<usize>,
    pub children: SmallVec<[usize; 8]>,
}

impl Tree {
    /// From places, of which those past the end do not exist, to ranks.
    pub fn new(
        ring: Rooted,
        parent: Option<usize>,
        children: impl IntoIterator<Item = usize>,
    ) -> Tree {
        let children = children.into_iter().filter(|&child| child < ring.size);
        let rank = |place| ring.rank(place);
        Tree { parent: parent.map(rank), children: children.map(rank).collect() }
    }

    /// The tree that follows [`Order::reduction`] to any root. Each subtree of that expression is
    /// finished by its lowest rank, or by the root if it holds the root.
    pub fn in_fixed_order(team: &Team, root: usize) -> Tree {
        let finisher = |ranks: Range<usize>| if ranks.contains(&root) { root } else { ranks.start };
        let mut children = SmallVec::new();
        for (ours, sibling) in Order::reduction(team.size()).path_up_from(team.rank()) {
            let (ours, sibling) = (ours.ranks(), sibling.ranks());
            let both = ours.start.min(sibling.start)..ours.end.max(sibling.end);
            if finisher(both) != team.rank() {
                return Tree { parent: Some(finisher(sibling)), children };
            }
            children.push(finisher(sibling));
        }
        Tree { parent: None, children }
    }

    /// `count` chains that hang from the root.
    pub fn chains(ring: Rooted, count: usize) -> Tree {
        let length = (ring.size - 1).div_ceil(count).max(1);
        if ring.me == 0 {
            return Tree::new(ring, None, (1..ring.size).step_by(length));
        }
        let is_head = |place: usize| (place - 1).is_multiple_of(length);
        let parent = if is_head(ring.me) { 0 } else { ring.me - 1 };
        Tree::new(ring, Some(parent), Some(ring.me + 1).filter(|&next| !is_head(next)))
    }

    /// A binary tree filled level by level, like a heap.
    pub fn binary(ring: Rooted) -> Tree {
        let parent = ring.me.checked_sub(1).map(|place| place / 2);
        Tree::new(ring, parent, [2 * ring.me + 1, 2 * ring.me + 2])
    }

    /// A binary tree in which each rank gives half of the places after it to each child.
    pub fn in_order_binary(ring: Rooted) -> Tree {
        let (mut parent, mut head, mut end) = (None, 0, ring.size);
        loop {
            let middle = head + 1 + (end - head) / 2;
            if head == ring.me {
                let children = [head + 1, middle].into_iter().filter(|&child| child < end);
                return Tree::new(ring, parent, children);
            }
            parent = Some(head);
            (head, end) = if ring.me < middle { (head + 1, middle) } else { (middle, end) };
        }
    }

    /// In base `k`, a place's parent is that place with its lowest non-zero digit cleared.
    pub fn knomial(ring: Rooted, k: usize) -> Tree {
        let k = k.min(ring.size).max(2);
        let mut children = SmallVec::<[usize; 8]>::new();
        let mut stride = 1;
        while stride < ring.size && ring.me.is_multiple_of(stride * k) {
            children.extend((1..k).map(|digit| ring.me + digit * stride));
            stride *= k;
        }
        let parent = (ring.me > 0).then(|| ring.me - ring.me % (stride * k));
        Tree::new(ring, parent, children)
    }
}
