//! Two to four boards on a ring of serial lines, each one's TX wired to the next one's RX.
//!
//! A [`Link`] is a value that is fed bytes and time. It starts as a [`Lobby`], which finds the ring and agrees
//! on terms, and turns into a [`Lockstep`], which gives every board the same inputs for each step.
//!
//! No frame is passed on as it is. Each board keeps telling the next one all that it may still lack, so a lost
//! frame is made up for by any later one. `docs/link.md` has the formats.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod frame;
mod lobby;
mod lockstep;
mod noise;

use alloc::vec::Vec;
use core::time::Duration;

pub use frame::VERSION;
use frame::{Deframer, Frame, Kind};
pub use lobby::{Lobby, MAX_CARD, Ring, Stance, Terms};
pub use lockstep::{Ending, Lockstep, SILENCE};
pub use noise::Noise;

pub const BAUD: u32 = 1_500_000;
pub const MAX_BOARDS: usize = 4;

/// One board's end of the ring. A player's input for one step has `N` bytes, 16 at most.
pub struct Link<const N: usize> {
    deframer: Deframer,
    phase: Phase<N>,
}

enum Phase<const N: usize> {
    Lobby(Lobby),
    Lockstep(Lockstep<N>),
}

impl<const N: usize> Link<N> {
    /// Boards may have the same `seed`: the times at which bytes reach them tell them apart, so give those as
    /// finely as the clock allows.
    pub fn new(seed: u64) -> Self {
        const { assert!(N <= 16) };
        Self { deframer: Deframer::default(), phase: Phase::Lobby(Lobby::new(seed)) }
    }

    /// Takes what has come from the board before this one.
    pub fn receive(&mut self, now: Duration, bytes: &[u8]) {
        for &byte in bytes {
            match (self.deframer.take(byte), &mut self.phase) {
                (Some(Frame::OtherVersion), Phase::Lobby(lobby)) => lobby.hear_other_version(now),
                (Some(Frame::Known(Kind::Hello, body)), Phase::Lobby(lobby)) => _ = lobby.hear(now, body),
                (Some(Frame::Known(Kind::Start, body)), Phase::Lobby(lobby)) => {
                    if let Some((charter, seat)) = lobby.accept(body) {
                        self.phase = Phase::Lockstep(Lockstep::new(charter, seat, now));
                    }
                }
                (Some(Frame::Known(Kind::Turns, body)), Phase::Lockstep(game)) => _ = game.hear(now, body),
                _ => {}
            }
        }
    }

    /// Appends what is to go to the next board, if anything is. Call it whenever the line is free and something
    /// has happened, and at [`Self::deadline`].
    pub fn transmit(&mut self, now: Duration, out: &mut Vec<u8>) {
        if let Some(charter) = self.lobby().and_then(|lobby| lobby.convene()) {
            self.phase = Phase::Lockstep(Lockstep::new(charter, 0, now));
        }
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            match &mut self.phase {
                Phase::Lobby(lobby) => lobby.speak(now, out),
                Phase::Lockstep(game) => game.speak(now, out),
            }
        }
    }

    /// When there is next something to send. `None` once the game is over and no board needs this one any more.
    pub fn deadline(&self) -> Option<Duration> {
        match &self.phase {
            Phase::Lobby(lobby) => Some(lobby.deadline()),
            Phase::Lockstep(game) => game.deadline(),
        }
    }

    pub fn lobby(&mut self) -> Option<&mut Lobby> {
        if let Phase::Lobby(lobby) = &mut self.phase { Some(lobby) } else { None }
    }

    pub fn lockstep(&mut self) -> Option<&mut Lockstep<N>> {
        if let Phase::Lockstep(game) = &mut self.phase { Some(game) } else { None }
    }
}
