//! Cache upkeep. No DMA master on this chip sees the data cache.

use core::arch::asm;
use core::ops::Range;

use kernel::dma::{self, LINE, Line};

const DATA_CACHE_BYTES: usize = 16 * 1024;

macro_rules! xthead {
    ($instruction:literal $(, $address:expr)?) => {
        asm!(
            ".option push",
            ".option arch, +xtheadcmo, +xtheadsync, +zicboz",
            $instruction,
            ".option pop",
            $(in(reg) $address,)?
            options(nostack),
        )
    };
}

/// Waits for earlier memory accesses and cache operations.
fn barrier() {
    // SAFETY: a barrier changes no state.
    unsafe { xthead!("fence\nth.sync.s") }
}

fn each_line(range: Range<usize>, operation: impl Fn(usize)) {
    barrier();
    (range.start & !(LINE - 1)..range.end).step_by(LINE).for_each(operation);
    barrier();
}

fn clean_all() {
    barrier();
    // SAFETY: writing lines back changes nothing that the core can see.
    unsafe { xthead!("th.dcache.call") }
    barrier();
}

pub struct Cache;

impl dma::Cache for Cache {
    fn clean(&self, addresses: Range<usize>) {
        // A picture has nine times as many lines as the cache.
        if addresses.len() >= DATA_CACHE_BYTES {
            return clean_all();
        }
        // SAFETY: as in `clean_all`.
        each_line(addresses, |line| unsafe { xthead!("th.dcache.cpa {}", line) });
    }

    fn clean_and_invalidate(&self, addresses: Range<usize>) {
        // SAFETY: dirty lines are written back first, so nothing that the core stored is lost.
        each_line(addresses, |line| unsafe { xthead!("th.dcache.cipa {}", line) });
    }

    unsafe fn invalidate(&self, addresses: Range<usize>) {
        // SAFETY: the caller owns these lines.
        each_line(addresses, |line| unsafe { xthead!("th.dcache.ipa {}", line) });
    }

    fn zero(&self, lines: &mut [Line]) {
        for line in lines {
            // SAFETY: a `Line` is exactly the block that this zeroes.
            unsafe { xthead!("cbo.zero ({})", core::ptr::from_mut(line)) }
        }
    }

    fn sync_instructions(&self) {
        clean_all();
        // SAFETY: the instruction cache holds only copies.
        unsafe { xthead!("th.icache.iall\nth.sync.is\nfence.i") }
    }
}
