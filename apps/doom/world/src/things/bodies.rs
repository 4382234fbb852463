//! The full records of things. They come in pages, so that more of them never means moving them.

use alloc::{boxed::Box, vec::Vec};

use super::{Thing, Traits};
use crate::{
    OutOfMemory,
    table::{filled, push},
};

const PER_PAGE: usize = u16::BITS as usize;
const KEPT_PAGES: usize = 32;

#[derive(Clone, Copy)]
struct Page {
    things: [Thing; PER_PAGE],
    traits: [Traits; PER_PAGE],
}

#[derive(Default)]
pub struct Bodies {
    #[expect(clippy::vec_box, reason = "a page never moves")]
    pages: Vec<Box<[Page; 1]>>,
    /// For each page, a bit for each record that is free.
    free: Vec<u16>,
    /// No page before this one has room.
    first_with_room: usize,
}

impl Bodies {
    /// Keeps some pages: small things settle in the gaps between them, which would break a small heap up.
    pub fn clear(&mut self) {
        self.pages.truncate(KEPT_PAGES);
        self.free.truncate(KEPT_PAGES);
        self.free.fill(u16::MAX);
        self.first_with_room = 0;
    }

    #[inline]
    pub fn holds(&self, index: usize) -> bool {
        index / PER_PAGE < self.pages.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> (&Thing, &Traits) {
        let [page] = &*self.pages[index / PER_PAGE];
        (&page.things[index % PER_PAGE], &page.traits[index % PER_PAGE])
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> (&mut Thing, &mut Traits) {
        let [page] = &mut *self.pages[index / PER_PAGE];
        (&mut page.things[index % PER_PAGE], &mut page.traits[index % PER_PAGE])
    }

    pub fn add(&mut self, thing: &Thing, traits: Traits) -> Result<usize, OutOfMemory> {
        self.first_with_room +=
            self.free[self.first_with_room..].iter().take_while(|&&free| free == 0).count();
        if self.first_with_room == self.pages.len() {
            self.grow()?;
        }
        let free = &mut self.free[self.first_with_room];
        let index = self.first_with_room * PER_PAGE + free.trailing_zeros() as usize;
        *free &= *free - 1;
        let record = self.get_mut(index);
        (*record.0, *record.1) = (*thing, traits);
        Ok(index)
    }

    pub fn remove(&mut self, index: usize) {
        self.free[index / PER_PAGE] |= 1 << (index % PER_PAGE);
        self.first_with_room = self.first_with_room.min(index / PER_PAGE);
    }

    #[cold]
    fn grow(&mut self) -> Result<(), OutOfMemory> {
        let blank = const { Page { things: [Thing::BLANK; _], traits: [Traits::BLANK; _] } };
        let page = filled(blank, 1)?.try_into().or(Err(OutOfMemory))?;
        push(&mut self.free, u16::MAX)?;
        push(&mut self.pages, page).inspect_err(|_| _ = self.free.pop())
    }
}
