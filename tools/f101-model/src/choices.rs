//! What nobody knows about the chip and its parts. An image has to work whichever way each falls.

use std::ops::Range;

macro_rules! choices {
    ($($(#[$meaning:meta])* $name:ident,)*) => {
        /// One way for every open question to fall. Seed 0 answers each with `false`.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct Choices {
            /// Also seeds the noise in RAM and in the registers of the core.
            pub seed: u64,
            $($(#[$meaning])* pub $name: bool,)*
        }

        impl Choices {
            pub fn from_seed(seed: u64) -> Self {
                // Each answer is the parity of some bits of the seed. Neighbours differ in which of the
                // lowest three they take, so the first eight seeds give them all four combinations.
                let mut high_bits = fastrand::Rng::with_seed(0);
                let mut masks = (1..8).cycle().map(|low: u64| high_bits.u64(..) << 3 | low);
                let mut answer = || masks.next().is_some_and(|mask| (seed & mask).count_ones() % 2 == 1);
                Self { seed, $($name: answer(),)* }
            }

            /// Each choice by name.
            pub fn answers(&self) -> Vec<(&'static str, bool)> {
                vec![$((stringify!($name), self.$name),)*]
            }
        }
    };
}

choices! {
    /// The image is entered from a NOR loader, with UART1 still sending, and not from FEL.
    from_loader,
    /// That loader left the data cache on.
    loader_leaves_cache_on,
    /// FEL left interrupts on, and the USB controller raises one just after entry.
    interrupt_at_entry,
    /// Earlier code claimed the interrupts of UART1 and the SD host, never completed them, and raised the threshold.
    interrupts_left_claimed,
    /// PMP has 16 entries, not 8.
    sixteen_pmp_entries,
    /// The CSRs of absent PMP entries trap, instead of reading zero.
    absent_pmp_traps,
    /// `cbo.zero` traps in U mode whatever `menvcfg` says.
    user_zero_traps,
    /// Delegation, counter and environment CSRs hold something at entry.
    csrs_left_dirty,
    /// The low word of `mtime` overflows half a second after entry.
    timer_about_to_carry,
    /// Unknown reset bits (PLL factors, dividers, analogue trims, display settings, the pad trim fuse) are not zero.
    reset_bits_set,
    /// The prefetcher pulls in lines while DMA writes them, so they must be invalidated afterwards.
    eager_prefetch,
    /// The UART's FIFOs hold 16 bytes, not 64.
    shallow_uart,
    /// Pins that nothing drives or pulls read high, and the data register reads 0 for an interrupt pin.
    pins_float_high,
    /// The card detect pin reads high with a card in.
    card_detect_broken,
    /// The SD host reports the end of a read well before its last block is in memory.
    slow_card_dma,
    /// A clock update of the SD host raises "command done".
    clock_update_interrupts,
    /// Status bits of both DMA engines latch only while they are enabled.
    flags_need_enable,
    /// The right channel is summed into the output, not dropped.
    channels_summed,
    /// The register queue loads after the blank flag rises, not before.
    late_queue_load,
    /// The bit that starts the register queue stays set.
    queue_bit_sticks,
    /// The panel was awake at entry, and so needs 120 ms after its reset.
    panel_awake,
    /// The backlight follows the other of the two polarities.
    backlight_inverted,
    /// The touch controller was left configured for one finger.
    one_finger_configured,
    /// The touch controller misses frames, jitters, signals early, and is deaf while it stores its settings.
    flaky_touch,
    /// The flash's block protection is on, so it ignores programs and erases.
    flash_protected,
    /// The flash's quad enable bit is set, even if no loader has run.
    flash_quad_enabled,
    /// The flash takes three times as long to program and erase as the vendor measured.
    slow_flash,
}

impl Choices {
    /// Seeds among which every choice falls both ways.
    pub const COVERING_SEEDS: Range<u64> = 0..8;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_covering_seeds_give_neighbouring_choices_every_combination() {
        let runs: Vec<_> = Choices::COVERING_SEEDS.map(|seed| Choices::from_seed(seed).answers()).collect();
        for index in 1..runs[0].len() {
            for wanted in [(false, false), (false, true), (true, false), (true, true)] {
                assert!(runs.iter().any(|run| (run[index - 1].1, run[index].1) == wanted));
            }
        }
    }
}
