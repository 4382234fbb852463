use alloc::{vec, vec::Vec};

use crate::{Rect, Surface};

/// An off-screen image of palette indices, such as the status bar, which outlives palette changes.
#[derive(Clone)]
pub struct Sheet {
    width: u16,
    height: u16,
    indices: Vec<u8>,
}

impl Sheet {
    pub fn new(width: u16, height: u16) -> Self {
        Self { width, height, indices: vec![0; usize::from(width) * usize::from(height)] }
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.indices[y * usize::from(self.width)..][..self.width.into()]
    }

    fn starting_at(&mut self, x: usize, y: usize) -> &mut [u8] {
        &mut self.indices[y * usize::from(self.width) + x..]
    }
}

impl Surface for Sheet {
    fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width.into(), self.height.into())
    }

    fn put_column(&mut self, x: usize, y: usize, indices: &[u8]) {
        let width = self.width.into();
        for (pixel, &index) in self.starting_at(x, y).iter_mut().step_by(width).zip(indices) {
            *pixel = index;
        }
    }

    fn put_row(&mut self, x: usize, y: usize, indices: &[u8]) {
        self.starting_at(x, y)[..indices.len()].copy_from_slice(indices);
    }
}
