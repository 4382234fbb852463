//! The scaler's Lanczos filter for enlarging, worked out when compiling.
//!
//! A table has a word for each 32nd of the way between two pixels. A word holds four signed weights,
//! and the weights of one position add up to 64.

use core::f64::consts::PI;

type Table = [u32; 32];

/// The display engine reads these where they lie, for luma and again for chroma.
pub(super) static TABLES: Tables = Tables([ACROSS_LEFT, ACROSS_RIGHT, DOWN]);

#[repr(C, align(32))]
pub(super) struct Tables(pub [Table; 3]);

/// The weights of the four pixels up to the position.
const ACROSS_LEFT: Table = table::<8>(0);
/// The weights of the four pixels after it.
const ACROSS_RIGHT: Table = table::<8>(4);
const DOWN: Table = table::<4>(0);

// Words of the vendor's tables.
const _: () =
    assert!(ACROSS_LEFT[8] == 0x39F6_04FF && ACROSS_RIGHT[8] == 0x0002_FA12 && DOWN[8] == 0xFF0F_37FB);
const _: () =
    assert!(ACROSS_LEFT[16] == 0x28F5_04FF && ACROSS_RIGHT[16] == 0xFF04_F528 && DOWN[16] == 0xFC24_24FC);

const fn table<const TAPS: usize>(first_tap: usize) -> Table {
    let mut table = [0; 32];
    let mut byte = 0;
    while byte < 4 * table.len() {
        let weight = weights::<TAPS>(byte / 4)[first_tap + byte % 4];
        table[byte / 4] |= (weight as u8 as u32) << (8 * (byte % 4));
        byte += 1;
    }
    table
}

const fn weights<const TAPS: usize>(phase: usize) -> [i8; TAPS] {
    let reach = (TAPS / 2) as f64;
    let (mut exact, mut sum, mut tap) = ([0.0; TAPS], 0.0, 0);
    while tap < TAPS {
        let distance = tap as f64 + 1.0 - reach - phase as f64 / 32.0;
        exact[tap] = sinc(distance) * sinc(distance / reach);
        sum += exact[tap];
        tap += 1;
    }
    let (mut weights, mut remainder) = ([0; TAPS], 64);
    while tap > 0 {
        tap -= 1;
        weights[tap] = (exact[tap] * 64.0 / sum + 0.5f64.copysign(exact[tap])) as i8;
        remainder -= weights[tap];
    }
    let nearest = if phase <= 16 { TAPS / 2 - 1 } else { TAPS / 2 };
    weights[nearest] += remainder;
    weights
}

/// sin(πx) / πx, by its power series.
const fn sinc(x: f64) -> f64 {
    let (mut sum, mut term, mut power) = (1.0, 1.0, 2.0);
    while power < 64.0 {
        term *= -(PI * x) * (PI * x) / (power * (power + 1.0));
        sum += term;
        power += 2.0;
    }
    sum
}
