//! The two resolutions as types, so that strides are constants and rows take no more bits than they need.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::Resolution;

pub trait Grid {
    const RESOLUTION: Resolution;
    /// A row of the frame.
    type Row: Pod + AsMut<[u16]>;
    type Extent: Extent;
}

/// Some rows of a column, from its top up to but not including its bottom.
pub trait Extent: Pod + Default + PartialEq {
    fn new(rows: Range<i32>) -> Self;
    fn top(&self) -> i32;
    fn bottom(&self) -> i32;
    fn set_top(&mut self, row: i32);
    fn set_bottom(&mut self, row: i32);

    #[inline]
    fn rows(&self) -> Range<usize> {
        self.top() as usize..self.bottom() as usize
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.top() >= self.bottom()
    }
}

macro_rules! grid {
    ($Grid:ident, $Extent:ident: two $Row:ident in a $Both:ident, $alignment:literal) => {
        pub struct $Grid;

        impl Grid for $Grid {
            const RESOLUTION: Resolution = Resolution::$Grid;
            type Row = [u16; Resolution::$Grid.stride()];
            type Extent = $Extent;
        }

        #[derive(Clone, Copy, Default, Pod, Zeroable)]
        #[repr(C, align($alignment))]
        pub struct $Extent {
            pub top: $Row,
            pub bottom: $Row,
        }

        impl PartialEq for $Extent {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                bytemuck::cast_ref::<_, $Both>(self) == bytemuck::cast_ref::<_, $Both>(other)
            }
        }

        impl Extent for $Extent {
            #[inline]
            fn new(rows: Range<i32>) -> Self {
                Self { top: rows.start as $Row, bottom: rows.end as $Row }
            }

            #[inline]
            fn top(&self) -> i32 {
                self.top.into()
            }

            #[inline]
            fn bottom(&self) -> i32 {
                self.bottom.into()
            }

            #[inline]
            fn set_top(&mut self, row: i32) {
                self.top = row as $Row;
            }

            #[inline]
            fn set_bottom(&mut self, row: i32) {
                self.bottom = row as $Row;
            }
        }
    };
}

grid!(Original, ShortExtent: two u8 in a u16, 2);
grid!(Double, TallExtent: two u16 in a u32, 4);
