//! Memory that devices read and write behind the cache's back.

use core::cell::Cell;
use core::ops::Range;
use core::{ptr, slice};

use crate::ErrorCode;
use crate::memory::Span;

/// Bytes in a cache line. A DMA buffer owns whole lines, so that upkeep never touches a neighbour.
pub const LINE: usize = 64;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line(pub [u8; LINE]);

impl Line {
    pub const ZERO: Self = Self([0; LINE]);
}

/// Cache upkeep. Each call covers every line that the addresses touch, and is complete when it returns.
pub trait Cache {
    /// Writes dirty lines to memory.
    fn clean(&self, addresses: Range<usize>);

    /// Writes dirty lines to memory, and forgets all lines.
    fn clean_and_invalidate(&self, addresses: Range<usize>);

    /// Forgets lines without writing them.
    ///
    /// # Safety
    /// The caller must own these lines whole, since writes to them may be lost.
    unsafe fn invalidate(&self, addresses: Range<usize>);

    /// Makes code that was written as data visible to instruction fetch.
    fn sync_instructions(&self);

    /// Fills whole lines with zeros. A chip overrides this if it can do so without fetching them.
    fn zero(&self, lines: &mut [Line]) {
        lines.fill(Line::ZERO);
    }
}

/// The [`Cache`] of a machine whose devices see it.
pub struct Coherent;

impl Cache for Coherent {
    fn clean(&self, _: Range<usize>) {}
    fn clean_and_invalidate(&self, _: Range<usize>) {}
    unsafe fn invalidate(&self, _: Range<usize>) {}
    fn sync_instructions(&self) {}
}

/// Whole cache lines that a device may use: the kernel's own, or on loan from a process.
///
/// Holding the value is the right to the memory. A driver keeps it while its device works, and hands it back
/// with the completion. Dropping a loan ends it. All methods but [`reset`](Self::reset) act on a window, which
/// at first is the whole buffer. The address is given out only together with the cache upkeep.
pub struct DmaBuffer {
    start: *mut u8,
    capacity: usize,
    window: Range<usize>,
    /// The table entry that keeps the memory from other use.
    entry: Option<&'static Cell<Span>>,
    /// Whether the memory is a process's.
    lent: bool,
}

impl DmaBuffer {
    /// See also [`dma_buffer!`](crate::dma_buffer!). A host test passes `vec![Line::ZERO; n].leak()`.
    pub fn new(lines: &'static mut [Line]) -> Self {
        let capacity = size_of_val(lines);
        Self { start: lines.as_mut_ptr().cast(), capacity, window: 0..capacity, entry: None, lent: false }
    }

    /// Records `span` in the free `entry` for as long as the buffer lives.
    ///
    /// # Safety
    /// `span` must be whole lines of RAM, which nothing else uses while `entry` holds it, but for the
    /// process that has `lent` them.
    pub(crate) unsafe fn recorded(span: Span, entry: &'static Cell<Span>, lent: bool) -> Self {
        entry.set(span);
        Self { start: span.pointer(), capacity: span.len(), window: 0..span.len(), entry: Some(entry), lent }
    }

    pub fn len(&self) -> usize {
        self.window.len()
    }

    pub fn is_empty(&self) -> bool {
        self.window.is_empty()
    }

    /// Narrows the window to a part of itself.
    pub fn slice(&mut self, part: Range<usize>) -> Result<(), ErrorCode> {
        self.check(&part)?;
        self.window = self.window.start + part.start..self.window.start + part.end;
        Ok(())
    }

    /// Widens the window to the whole buffer.
    pub fn reset(&mut self) {
        self.window = 0..self.capacity;
    }

    /// The content, if the memory is the kernel's. A loan is never a Rust reference.
    pub fn bytes(&mut self) -> Option<&mut [u8]> {
        // SAFETY: memory that is not lent is this buffer's alone, and the window lies inside it.
        (!self.lent).then(|| unsafe { slice::from_raw_parts_mut(self.pointer(), self.len()) })
    }

    /// Copies `source` in, at `offset`.
    pub fn write(&mut self, offset: usize, source: &[u8]) -> Result<(), ErrorCode> {
        self.check(&(offset..offset.wrapping_add(source.len())))?;
        // SAFETY: the range is inside the buffer, and a lender does not run while the kernel does.
        unsafe { ptr::copy(source.as_ptr(), self.pointer().add(offset), source.len()) };
        Ok(())
    }

    /// Copies out to `destination`, from `offset`.
    pub fn read(&self, offset: usize, destination: &mut [u8]) -> Result<(), ErrorCode> {
        self.check(&(offset..offset.wrapping_add(destination.len())))?;
        // SAFETY: as in `write`.
        unsafe { ptr::copy(self.pointer().add(offset), destination.as_mut_ptr(), destination.len()) };
        Ok(())
    }

    /// Prepares for a device to read the window, and returns the address to give it.
    pub fn start_device_read(&self, cache: &(impl Cache + ?Sized)) -> usize {
        cache.clean(self.addresses());
        self.addresses().start
    }

    /// Prepares for a device to write the window, and returns the address to give it.
    pub fn start_device_write(&mut self, cache: &(impl Cache + ?Sized)) -> usize {
        cache.clean_and_invalidate(self.addresses());
        self.addresses().start
    }

    /// Makes what the device wrote visible to the processor, which may have prefetched the old content.
    pub fn finish_device_write(&mut self, cache: &(impl Cache + ?Sized)) {
        // SAFETY: the buffer owns whole lines, and `start_device_write` left none of them dirty.
        unsafe { cache.invalidate(self.addresses()) };
    }

    fn pointer(&self) -> *mut u8 {
        self.start.wrapping_add(self.window.start)
    }

    fn addresses(&self) -> Range<usize> {
        let start = self.pointer().expose_provenance();
        start..start + self.len()
    }

    fn check(&self, part: &Range<usize>) -> Result<(), ErrorCode> {
        if part.start <= part.end && part.end <= self.len() { Ok(()) } else { Err(ErrorCode::SIZE) }
    }
}

impl Drop for DmaBuffer {
    fn drop(&mut self) {
        if let Some(entry) = self.entry {
            entry.take();
        }
    }
}

/// A zeroed [`DmaBuffer`] in static memory, of the given length rounded up to whole lines.
///
/// # Panics
/// If the same use of the macro runs twice.
#[macro_export]
macro_rules! dma_buffer {
    ($len:expr) => {{
        use $crate::dma::{DmaBuffer, LINE, Line};
        const LINES: usize = usize::div_ceil($len, LINE);
        // A flag beside the lines would take a line of its own.
        static TAKEN: $crate::statics::StaticCell<()> = $crate::statics::StaticCell::new();
        static mut MEMORY: [Line; LINES] = [Line::ZERO; LINES];
        TAKEN.init(());
        let memory = &raw mut MEMORY;
        // SAFETY: nothing else can name the memory, and `init` lets this run once.
        DmaBuffer::new(unsafe { &mut *memory })
    }};
}
