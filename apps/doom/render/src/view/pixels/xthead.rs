//! What `portable` does, with XThead's indexed loads.

use core::arch::asm;
use core::marker::PhantomData;
use core::ops::Range;

use doom_world::Fixed;

use crate::Flat;
use crate::canvas::LINE_PIXELS;
use crate::colors::Shade;
use crate::graphics::TEXELS;
use crate::view::grid::Grid;

/// A loop that does `block` pixels a turn while that many are left, and then one.
macro_rules! unrolled {
    (pixel: $($pixel:expr),+; after_block: $after_block:literal; after_one: $after_one:expr) => {
        concat!(
            "bgtu {at}, {last_block}, 3f\n",
            "2: .set .Lpixel, 0\n.rept {block}\n", $($pixel, "\n",)+ ".set .Lpixel, .Lpixel + 1\n.endr\n",
            $after_block, "\nbleu {at}, {last_block}, 2b\n",
            "3: bgeu {at}, {end}, 5f\n",
            "4: .set .Lpixel, 0\n", $($pixel, "\n",)+ $after_one, "\nbltu {at}, {end}, 4b\n5:",
        )
    };
}

/// Runs some instructions for each row of an extent, and stores the `{pixel}` that they leave.
macro_rules! down_column {
    ($origin:expr, $extent:expr, [$($instruction:literal),+], $(after_one: $after_one:literal,)? with $($operands:tt)*) => {
        asm!(
            "mv {end}, {at}",
            "th.mula {at}, {top}, {row_bytes}",
            "th.mula {end}, {bottom}, {row_bytes}",
            "sub {last_block}, {end}, {block_bytes}",
            unrolled! {
                pixel: $($instruction,)+ "sh {pixel}, (.Lpixel * {pitch} - ({block} - 1) * {pitch} / 2)({at})";
                after_block: "add {at}, {at}, {block_bytes}";
                after_one: concat!($($after_one, "\n",)? "addi {at}, {at}, {pitch}")
            },
            block = const rows_in_reach(G::RESOLUTION.stride()),
            pitch = const 2 * G::RESOLUTION.stride(),
            block_bytes = in(reg) rows_in_reach(G::RESOLUTION.stride()) * 2 * G::RESOLUTION.stride(),
            row_bytes = in(reg) 2 * G::RESOLUTION.stride(),
            top = in(reg) $extent.start,
            bottom = in(reg) $extent.end,
            at = inout(reg) $origin => _,
            last_block = out(reg) _,
            end = out(reg) _,
            $($operands)*
            options(nostack),
        )
    };
}

/// As many rows as a store's 12-bit offset reaches, in pairs.
const fn rows_in_reach(stride: usize) -> usize {
    (4095 / (2 * stride) + 1) & !1
}

/// A column of the frame.
pub struct Column<'a, G: Grid> {
    /// Its top pixel, but half a block further down, so that offsets of both signs are of use.
    origin: *mut u16,
    height: usize,
    rows: PhantomData<&'a mut [G::Row]>,
}

#[inline(always)]
pub fn for_each_column<G: Grid, T>(
    rows: &mut [G::Row],
    left: usize,
    items: impl Iterator<Item = T>,
    mut visit: impl FnMut(T, &mut Column<G>),
) {
    let stride = const { size_of::<G::Row>() / 2 };
    let corner = rows.as_mut_ptr().cast::<u16>().wrapping_add((rows_in_reach(stride) - 1) * stride / 2);
    for (item, x) in items.zip(left..stride) {
        visit(item, &mut Column { origin: corner.wrapping_add(x), height: rows.len(), rows: PhantomData });
    }
}

impl<G: Grid> Column<'_, G> {
    #[inline(always)]
    pub fn paint(
        &mut self,
        extent: Range<usize>,
        texels: &[u8; TEXELS],
        shade: &Shade,
        Fixed(first): Fixed,
        Fixed(step): Fixed,
    ) {
        const ONE_TEXEL: u32 = 1 << 16;
        const ALL_TEXELS: u32 = TEXELS as u32 * ONE_TEXEL;
        /// In a shorter column, setting out to walk takes more than it saves.
        const SHORTEST_WALK: i32 = 12;
        assert!(extent.end <= self.height);
        let origin = self.origin;

        // Where no texel is skipped and the column does not wrap, a pointer can walk the texels.
        let (position, step) = (first as u32 % ALL_TEXELS, step as u32);
        let steps = extent.end as i32 - extent.start as i32 - 1;
        if step <= ONE_TEXEL && steps >= SHORTEST_WALK && position + steps as u32 * step < ALL_TEXELS {
            let texels = &texels[(position / ONE_TEXEL) as usize..];
            if step == ONE_TEXEL {
                // SAFETY: it stores to the extent's rows of this column, reads one of `texels` for each, and indexes `shade` with 8 bits.
                return unsafe {
                    down_column!(
                        origin, extent, ["th.lbuia {pixel}, ({texel}), 1, 0", "th.lrhu {pixel}, {shade}, {pixel}, 1"],
                        with texel = inout(reg) texels.as_ptr() => _, shade = in(reg) shade, pixel = out(reg) _,
                    )
                };
            }
            // Each carry out of the fraction fetches the next texel, and the first pixel's may too. One addition
            // serves two pixels: the sum shows whether the first has carried, and whether the second will.
            let (fraction, step) = (position << 16, step << 16);
            let next = texels[usize::from(fraction >= step)..].as_ptr();
            // SAFETY: as above. It reads no further than the last pixel's texel.
            return unsafe {
                down_column!(
                    origin, extent,
                    [
                        ".if .Lpixel % 2 == 0",
                        "add {fraction}, {fraction}, {two_steps}",
                        "bgeu {fraction}, {step}, 6f",
                        ".else",
                        "bleu {fraction}, {headroom}, 6f",
                        ".endif",
                        "th.lbuia {pixel}, ({texel}), 1, 0",
                        "th.lrhu {pixel}, {shade}, {pixel}, 1",
                        "6:"
                    ],
                    after_one: "sub {fraction}, {fraction}, {step}",
                    with texel = inout(reg) next => _, shade = in(reg) shade,
                    pixel = inout(reg) shade[usize::from(texels[0])] => _,
                    fraction = inout(reg) fraction.wrapping_sub(step << 1) => _,
                    step = in(reg) step, two_steps = in(reg) step << 1, headroom = in(reg) !step,
                )
            };
        }
        // SAFETY: it stores to the extent's rows of this column, and indexes `texels` with 7 bits and `shade` with 8.
        unsafe {
            down_column!(
                origin, extent,
                [
                    "srli {pixel}, {position}, 25",
                    "th.lrbu {pixel}, {texels}, {pixel}, 0",
                    "add {position}, {position}, {step}",
                    "th.lrhu {pixel}, {shade}, {pixel}, 1"
                ],
                with texels = in(reg) texels, shade = in(reg) shade, pixel = out(reg) _,
                position = inout(reg) first << 9 => _, step = in(reg) step << 9,
            );
        }
    }
}

#[inline(always)]
pub fn span(pixels: &mut [u16], texels: &Flat, shade: &Shade, mut position: u32, step: u32) -> u32 {
    const BLOCK: usize = 8;
    let pixels = pixels.as_mut_ptr_range();
    // SAFETY: it stores to each of `pixels`, and indexes `texels` with 12 bits and `shade` with 8.
    unsafe {
        asm!(
            unrolled! {
                pixel:
                    "th.extu {row}, {position}, 15, 10",
                    "srli {texel}, {position}, 26",
                    "th.mula {texel}, {row}, {width}",
                    "th.lrbu {texel}, {texels}, {texel}, 0",
                    "add {position}, {position}, {step}",
                    "th.lrhu {texel}, {shade}, {texel}, 1",
                    "th.shia {texel}, ({at}), 2, 0";
                after_block: "";
                after_one: ""
            },
            block = const BLOCK,
            width = in(reg) 64,
            at = inout(reg) pixels.start => _,
            last_block = in(reg) pixels.end.wrapping_sub(BLOCK),
            end = in(reg) pixels.end,
            texels = in(reg) texels,
            shade = in(reg) shade,
            position = inout(reg) position,
            step = in(reg) step,
            row = out(reg) _,
            texel = out(reg) _,
            options(nostack),
        );
    }
    position
}

/// Takes a cache line of the frame without fetching it, which costs 8 cycles instead of 190.
#[inline(always)]
pub fn zero_line(line: &mut [u16; LINE_PIXELS]) {
    // SAFETY: this is `cbo.zero`, which writes the aligned 64 bytes around its address. Spans align
    // their lines, and columns zero only a canvas whose pixels start on a line, at multiples of a line.
    unsafe { asm!(".insn i 0x0f, 2, x0, {}, 4", in(reg) line, options(nostack)) }
}
