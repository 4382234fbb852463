//! The image and the processes' memory, from the linker's symbols.

use core::{ptr, slice};

use kernel::image::Image;
use kernel::memory::{PAGE, Page};

unsafe extern "C" {
    static _apps_start: u8;
    static _processes_start: u8;
    static _processes_end: u8;
}

/// # Safety
/// Call it once.
pub unsafe fn take() -> (Image, &'static mut [Page]) {
    // SAFETY: `hellcat image` puts the apps at this symbol, and the processes' memory leaves them out.
    let (image, image_end) =
        unsafe { Image::find(ptr::with_exposed_provenance((&raw const _apps_start).addr())) };
    let (start, end) = ((&raw const _processes_start).addr(), (&raw const _processes_end).addr());
    let start = if (start..end).contains(&image_end) { image_end.next_multiple_of(PAGE) } else { start };
    // SAFETY: the linker script keeps the rest of the kernel out of this range, and any bytes are a page.
    (image, unsafe {
        slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(start), (end - start) / PAGE)
    })
}
