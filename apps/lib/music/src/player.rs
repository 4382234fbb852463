//! Plays a song's events on time, as writes to an OPL2's registers.

use crate::bank::Bank;
use crate::driver::Driver;
use crate::opl::{BLOCK, CHIP_RATE, Registers};
use crate::song::{Item, Song};

/// More than any chord brings. Further events wait for the next block, so no song can hold the player up.
const EVENTS_PER_BLOCK: usize = 128;
/// The DOS game's pause of 5 ms before a song repeats.
const BLOCKS_BEFORE_REPEAT: i64 = 4;

pub struct Player {
    driver: Driver,
    song: Option<Song>,
    looping: bool,
    /// The time until the song's next item, in microseconds times its ticks a beat times the chip's rate.
    wait: i64,
}

impl Player {
    pub fn new(bank: Bank) -> Self {
        Self { driver: Driver::new(bank), song: None, looping: false, wait: 0 }
    }

    /// Starts a song, or silence, on a chip that is fresh from its reset.
    pub fn start(&mut self, song: Option<Song>, looping: bool, chip: &mut impl Registers) {
        (self.song, self.looping, self.wait) = (song, looping, 0);
        self.driver.start(chip);
    }

    pub fn volume(&self) -> u8 {
        self.driver.volume
    }

    pub fn set_volume(&mut self, volume: u8, chip: &mut impl Registers) {
        if volume != self.volume() {
            self.driver.set_volume(volume, chip);
        }
    }

    pub fn is_playing(&self) -> bool {
        self.song.is_some()
    }

    /// Plays what falls into the chip's next block.
    pub fn advance(&mut self, chip: &mut impl Registers) {
        let Some(song) = &mut self.song else { return };
        let block = BLOCK as i64 * 1_000_000 * i64::from(song.ticks_per_beat);
        for _ in 0..EVENTS_PER_BLOCK {
            if self.wait > block / 2 {
                break;
            }
            match song.next_item() {
                Some(Item::Event(event)) => self.driver.play(event, chip),
                Some(Item::Wait(ticks)) => {
                    let length = (i64::from(ticks) * i64::from(song.beat_microseconds))
                        .saturating_mul(CHIP_RATE.into());
                    self.wait = self.wait.saturating_add(length);
                }
                Some(Item::Nothing) => {}
                None if self.looping => {
                    song.rewind();
                    self.driver.reset_channels();
                    self.wait = BLOCKS_BEFORE_REPEAT * block;
                }
                None => {
                    self.song = None;
                    return self.driver.release_all(chip);
                }
            }
        }
        self.wait = self.wait.saturating_sub(block);
    }
}
