//! The same inputs on every board, step by step.
//!
//! A board's *turn* is its input for one step, and a check of its state when it gave that input. Each frame
//! holds all the turns that the next board has not confirmed, whoever made them.

use alloc::vec::Vec;
use core::time::Duration;

use crate::frame::{self, Body, Kind};
use crate::lobby::Charter;
use crate::{MAX_BOARDS, Terms};

/// The ring counts as broken when a board has not been heard of for this long.
pub const SILENCE: Duration = Duration::from_secs(3);

/// How many steps after it is given an input takes effect. In that time it goes round the ring.
const DELAY: u32 = 1;
/// The turns kept of each board. No board can be more than `2 * (DELAY + 1)` ahead of another.
const WINDOW: u32 = 8;
/// News is sent at once, and then again after pauses that double from the first to the last.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LAST_PAUSE: Duration = Duration::from_millis(40);
/// How long the last news of a game is repeated.
const LINGER: Duration = Duration::from_secs(1);
/// In the byte that counts a board's turns in a frame.
const HAS_LEFT: u8 = 0x80;

/// Why a game cannot go on, and the seat of the board that is the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// That board is off, or the wire from it is cut.
    Silent(usize),
    /// Its state differs from that of the others.
    Diverged(usize),
}

#[derive(Clone, Copy)]
struct Turn<const N: usize> {
    input: [u8; N],
    check: [u8; 2],
}

/// What is known of one board.
#[derive(Clone)]
struct Track<const N: usize> {
    turns: [Turn<N>; WINDOW as usize],
    made: u32,
    /// No turn will follow.
    has_left: bool,
    /// For how many steps that board has everybody's turns.
    confirmed: u32,
    /// Changes for as long as that board lives. It is 0 until that has joined.
    pulse: u8,
    heard_at: Duration,
}

impl<const N: usize> Track<N> {
    fn turn(&self, step: u32) -> &Turn<N> {
        &self.turns[(step % WINDOW) as usize]
    }

    fn push(&mut self, turn: Turn<N>) {
        self.turns[(self.made % WINDOW) as usize] = turn;
        self.made += 1;
    }
}

/// The count nearest to `known` that ends in this byte.
fn near(known: u32, low: u8) -> u32 {
    known.saturating_add_signed((low.wrapping_sub(known as u8) as i8).into())
}

pub struct Lockstep<const N: usize> {
    charter: Charter,
    seat: usize,
    tracks: Vec<Track<N>>,
    step: u32,
    ending: Option<Ending>,
    spoke_at: Duration,
    pause: Duration,
    /// Since when there has been no game for two.
    settled_at: Option<Duration>,
}

impl<const N: usize> Lockstep<N> {
    pub(crate) fn new(charter: Charter, seat: usize, now: Duration) -> Self {
        let turns = [Turn { input: [0; N], check: [0; 2] }; _];
        let track = Track { turns, made: DELAY, has_left: false, confirmed: DELAY, pulse: 0, heard_at: now };
        let tracks = alloc::vec![track; charter.ids.len()];
        let (ending, settled_at) = (None, None);
        Self { charter, seat, tracks, step: 0, ending, spoke_at: now, pause: Duration::ZERO, settled_at }
    }

    pub fn terms(&self) -> Terms {
        self.charter.terms
    }

    pub fn seat(&self) -> usize {
        self.seat
    }

    /// How many boards the game started with.
    pub fn seats(&self) -> usize {
        self.tracks.len()
    }

    /// How many steps have been taken.
    pub fn step(&self) -> u32 {
        self.step
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub fn has_left(&self, seat: usize) -> bool {
        self.tracks[seat].has_left
    }

    /// Whether two or more boards still play, and so need the whole ring.
    pub fn is_needed(&self) -> bool {
        self.ending.is_none() && self.tracks.iter().filter(|track| !track.has_left).count() > 1
    }

    /// Whether [`Self::submit`] has yet to be called for this step.
    pub fn wants_input(&self) -> bool {
        let me = &self.tracks[self.seat];
        !me.has_left && me.made <= self.step + DELAY
    }

    /// Gives this board's input, with a check of its state before this step, unless it has been given.
    pub fn submit(&mut self, input: [u8; N], check: u16) {
        if self.wants_input() {
            self.tracks[self.seat].push(Turn { input, check: check.to_le_bytes() });
            self.pause = Duration::ZERO;
        }
    }

    /// A board without whose turn this step cannot be taken: if the ring is cut, the one before the cut.
    pub fn awaited(&self) -> Option<usize> {
        let is_late = |&seat: &usize| !self.tracks[seat].has_left && self.tracks[seat].made <= self.step;
        let late = self.upstream().find(is_late)?;
        self.silent_for(SILENCE / 4).or(Some(late))
    }

    /// Takes a step, if it can be taken, and returns the inputs by seat. Those who have left have none.
    pub fn advance(&mut self) -> Option<[Option<[u8; N]>; MAX_BOARDS]> {
        if self.ending.is_some() || self.has_left(self.seat) || self.wants_input() || self.awaited().is_some()
        {
            return None;
        }
        let turns: [_; MAX_BOARDS] = core::array::from_fn(|seat| {
            self.tracks.get(seat).filter(|track| track.made > self.step).map(|track| *track.turn(self.step))
        });
        let agreeing = |turn: Turn<N>| turns.iter().flatten().filter(|it| it.check == turn.check).count();
        let counts = (0..MAX_BOARDS).rev().filter_map(|seat| Some((seat, agreeing(turns[seat]?))));
        let (odd_one, count) = counts.min_by_key(|&(_, count)| count)?;
        if count < turns.iter().flatten().count() {
            self.end(Ending::Diverged(odd_one));
            return None;
        }
        self.step += 1;
        Some(turns.map(|turn| Some(turn?.input)))
    }

    /// Takes this board out of the game. It goes on carrying the others' turns.
    pub fn leave(&mut self) {
        (self.tracks[self.seat].has_left, self.pause) = (true, Duration::ZERO);
    }

    fn end(&mut self, ending: Ending) {
        if self.is_needed() || matches!((self.ending, ending), (None, Ending::Diverged(_))) {
            (self.ending, self.pause) = (Some(ending), Duration::ZERO);
        }
    }

    fn next_seat(&self) -> usize {
        (self.seat + 1) % self.seats()
    }

    /// The other seats, the nearest before this one first.
    fn upstream(&self) -> impl Iterator<Item = usize> {
        (1..self.seats()).rev().map(|ahead| (self.seat + ahead) % self.seats())
    }

    /// Those behind a silent board cannot be heard either, so the nearest is the cause.
    fn silent_for(&self, time: Duration) -> Option<usize> {
        self.upstream().find(|&seat| self.spoke_at > self.tracks[seat].heard_at + time)
    }

    pub(crate) fn hear(&mut self, now: Duration, mut body: Body) -> Option<()> {
        let [ending] = body.array().filter(|&game| game == self.charter.game).and(body.array())?;
        let next = self.next_seat();
        for (seat, track) in self.tracks.iter_mut().enumerate().filter(|&(seat, _)| seat != self.seat) {
            let [pulse, confirmed, made, count] = body.array()?;
            if core::mem::replace(&mut track.pulse, pulse) != pulse {
                track.heard_at = now;
            }
            track.confirmed = near(track.confirmed, confirmed);
            let (before, made) = ((track.made, track.has_left), near(track.made, made));
            for step in made.checked_sub((count & !HAS_LEFT).into())?..made {
                let turn = Turn { input: body.array()?, check: body.array()? };
                if step == track.made && !track.has_left {
                    track.push(turn);
                }
            }
            track.has_left |= count & HAS_LEFT != 0 && track.made == made;
            if before != (track.made, track.has_left) && seat != next {
                self.pause = Duration::ZERO;
            }
        }
        let cause = usize::from(ending & 0xF) % self.seats();
        match ending >> 4 {
            1 => self.end(Ending::Silent(cause)),
            2 => self.end(Ending::Diverged(cause)),
            _ => {}
        }
        Some(())
    }

    pub(crate) fn deadline(&self) -> Option<Duration> {
        let is_over = self.settled_at.is_some_and(|settled| self.spoke_at > settled + LINGER);
        (!is_over).then_some(self.spoke_at + self.pause)
    }

    pub(crate) fn speak(&mut self, now: Duration, out: &mut Vec<u8>) {
        (self.spoke_at, self.pause) = (now, (2 * self.pause).clamp(FIRST_PAUSE, LAST_PAUSE));
        if let Some(seat) = self.silent_for(SILENCE).and(self.silent_for(SILENCE / 2)) {
            self.end(Ending::Silent(seat));
        }
        if !self.is_needed() {
            self.settled_at.get_or_insert(now);
        }
        let confirmed = self.tracks.iter().filter(|track| !track.has_left).map(|track| track.made).min();
        let me = &mut self.tracks[self.seat];
        (me.pulse, me.confirmed) = (me.pulse % u8::MAX + 1, confirmed.unwrap_or(me.confirmed));

        let next = &self.tracks[self.next_seat()];
        if next.pulse == 0 {
            self.charter.write(out);
        }
        frame::write(Kind::Turns, out, |body| {
            body.extend(self.charter.game);
            body.push(match self.ending {
                None => 0,
                Some(Ending::Silent(seat)) => 0x10 | seat as u8,
                Some(Ending::Diverged(seat)) => 0x20 | seat as u8,
            });
            for (_, track) in self.tracks.iter().enumerate().filter(|&(seat, _)| seat != self.next_seat()) {
                let steps = next.confirmed.max(track.made.saturating_sub(WINDOW))..track.made;
                let count = steps.len() as u8 | if track.has_left { HAS_LEFT } else { 0 };
                body.extend([track.pulse, track.confirmed as u8, track.made as u8, count]);
                for turn in steps.map(|step| track.turn(step)) {
                    body.extend(turn.input.iter().chain(&turn.check));
                }
            }
        });
    }
}
