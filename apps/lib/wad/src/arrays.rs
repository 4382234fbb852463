//! Values that are made of flat arrays, so that they can be used where they lie in read-only memory.
//!
//! An array is laid out as its length in bytes, padding up to its alignment, and its items.

use alloc::{borrow::Cow, vec::Vec};

use bytemuck::Pod;

/// Built in memory from a WAD, or lying in an in-place pack.
pub type Array<T> = Cow<'static, [T]>;

/// One description of a value's parts serves for laying it out and for finding it again.
pub trait InPlace: Default {
    fn parts(&mut self, parts: &mut impl Parts);

    fn lay_out(&mut self) -> Vec<u8> {
        let mut writer = Writer(Vec::new());
        self.parts(&mut writer);
        writer.0
    }

    /// The value whose arrays are these very bytes. `None` if they are laid out for another type.
    fn lying_in(bytes: &'static [u8]) -> Option<Self> {
        let (mut value, mut reader) = (Self::default(), Reader { bytes, position: Some(0) });
        value.parts(&mut reader);
        (reader.position == Some(bytes.len())).then_some(value)
    }
}

pub trait Parts {
    fn array<T: Pod>(&mut self, array: &mut Array<T>);

    /// A part so small that it is copied.
    fn value<T: Pod>(&mut self, value: &mut T);
}

struct Writer(Vec<u8>);

impl Parts for Writer {
    fn array<T: Pod>(&mut self, array: &mut Array<T>) {
        self.value(&mut (size_of_val(&**array) as u32));
        self.0.resize(self.0.len().next_multiple_of(align_of::<T>()), 0);
        self.0.extend_from_slice(bytemuck::cast_slice(array));
    }

    fn value<T: Pod>(&mut self, value: &mut T) {
        self.0.extend_from_slice(bytemuck::bytes_of(value));
    }
}

struct Reader {
    bytes: &'static [u8],
    /// `None` once a part did not fit.
    position: Option<usize>,
}

impl Reader {
    fn take(&mut self, alignment: usize, length: usize) -> Option<&'static [u8]> {
        let start = self.position.take()?.next_multiple_of(alignment);
        let taken = self.bytes.get(start..)?.get(..length)?;
        self.position = Some(start + length);
        Some(taken)
    }
}

impl Parts for Reader {
    fn array<T: Pod>(&mut self, array: &mut Array<T>) {
        let mut length = 0_u32;
        self.value(&mut length);
        match self.take(align_of::<T>(), length as usize).map(bytemuck::try_cast_slice) {
            Some(Ok(items)) => *array = Cow::Borrowed(items),
            _ => self.position = None,
        }
    }

    fn value<T: Pod>(&mut self, value: &mut T) {
        if let Some(bytes) = self.take(1, size_of::<T>()) {
            *value = bytemuck::pod_read_unaligned(bytes);
        }
    }
}
