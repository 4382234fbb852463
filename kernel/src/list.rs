//! A linked list through static objects, with which a virtualizer finds its users.

use core::iter;

use crate::cells::OptionalCell;

pub type ListLink<'a, T> = OptionalCell<&'a T>;

pub trait ListNode<'a>: Sized {
    fn next(&self) -> &ListLink<'a, Self>;
}

pub struct List<'a, T>(ListLink<'a, T>);

impl<'a, T: ListNode<'a>> List<'a, T> {
    pub const fn empty() -> Self {
        Self(ListLink::empty())
    }

    /// Adds a node, unless it is there already.
    pub fn push_head(&self, node: &'a T) {
        if !self.iter().any(|other| core::ptr::eq(other, node)) {
            node.next().insert(self.0.replace(node));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a T> + use<'a, T> {
        iter::successors(self.0.get(), |node| node.next().get())
    }
}
