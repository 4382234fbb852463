//! Finding the ring, numbering it, and agreeing on a game.
//!
//! Each board tells the next about itself and about those that it hears of. One that hears of itself knows that
//! the ring is closed, and who is in it.

use alloc::{collections::VecDeque, vec::Vec};
use core::time::Duration;

use crate::MAX_BOARDS;
use crate::frame::{self, Body, Kind};

/// The most bytes that a board can show the others.
pub const MAX_CARD: usize = 64;

const BEAT: Duration = Duration::from_millis(40);
/// What was heard is forgotten after this long.
const MEMORY: Duration = Duration::from_millis(800);
/// More beats than a hello can take to come round, if each board keeps it for as long as it may.
const STAMPS: usize = 100;

/// What is to be played, in the app's own terms.
pub type Terms = [u8; 8];

/// The game starts when no board is unready, and one is eager.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    Unready,
    Ready,
    Eager,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ring<'a> {
    /// So many boards are heard, but nothing of this one comes back.
    Open(usize),
    TooLarge,
    /// The board before this one speaks another version of the protocol.
    OtherVersion,
    /// This board's number, and each board's card and stance in the order of their numbers.
    Closed {
        seat: usize,
        boards: Vec<(&'a [u8], Stance)>,
    },
}

struct Member {
    id: u32,
    /// New with each hello. By it a board knows its own hello from that of a twin with the same id.
    stamp: u32,
    stance: Stance,
    card: Vec<u8>,
}

impl Member {
    fn read(body: &mut Body) -> Option<Self> {
        let (id, stamp, [stance, length]) = (body.word()?, body.word()?, body.array()?);
        let stance = *[Stance::Unready, Stance::Ready, Stance::Eager].get(usize::from(stance))?;
        Some(Self { id, stamp, stance, card: body.slice(usize::from(length).min(MAX_CARD))?.into() })
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.extend([self.id, self.stamp].map(u32::to_le_bytes).as_flattened());
        out.extend([self.stance as u8, self.card.len() as u8]);
        out.extend(&self.card);
    }
}

/// Who plays what. The first board draws it up, so that there is only one.
pub struct Charter {
    pub game: [u8; 2],
    pub terms: Terms,
    pub ids: Vec<u32>,
}

impl Charter {
    pub fn write(&self, out: &mut Vec<u8>) {
        frame::write(Kind::Start, out, |body| {
            body.extend(self.game.iter().chain(&self.terms));
            body.extend(self.ids.iter().flat_map(|id| id.to_le_bytes()));
        });
    }
}

pub struct Lobby {
    me: Member,
    stamps: VecDeque<u32>,
    /// Stirred with all that may differ from board to board.
    pool: u64,
    /// The other boards, the nearest before this one first.
    upstream: Vec<Member>,
    /// How many beats ago this board sent the hello that has come back, if one has.
    lap: Option<usize>,
    /// For how many beats the ids have been the same.
    steady: usize,
    is_other_version: bool,
    /// With how often they were changed. The greatest pair wins.
    terms: (u32, Terms),
    heard_at: Duration,
    next_beat: Duration,
}

impl Lobby {
    pub(crate) fn new(seed: u64) -> Self {
        let id = fastrand::Rng::with_seed(seed).u32(..);
        Self {
            me: Member { id, stamp: 0, stance: Stance::Unready, card: Vec::new() },
            stamps: VecDeque::new(),
            pool: seed,
            upstream: Vec::new(),
            lap: None,
            steady: 0,
            is_other_version: false,
            terms: Default::default(),
            heard_at: Duration::ZERO,
            next_beat: Duration::ZERO,
        }
    }

    pub fn ring(&self) -> Ring<'_> {
        match self.seated() {
            Some((seat, members)) => {
                Ring::Closed { seat, boards: members.iter().map(|it| (&it.card[..], it.stance)).collect() }
            }
            None if self.is_other_version => Ring::OtherVersion,
            None if self.upstream.len() == MAX_BOARDS => Ring::TooLarge,
            None => Ring::Open(self.upstream.len()),
        }
    }

    /// Sets what the others see of this board. A card is cut to [`MAX_CARD`] bytes.
    pub fn show(&mut self, card: &[u8], stance: Stance) {
        (self.me.card, self.me.stance) = (card[..card.len().min(MAX_CARD)].into(), stance);
    }

    /// `None` until some board has proposed any.
    pub fn terms(&self) -> Option<Terms> {
        (self.terms.0 > 0).then_some(self.terms.1)
    }

    /// Any board may. Of two proposals at once, all boards end up with the same one.
    pub fn propose(&mut self, terms: Terms) {
        self.terms = (self.terms.0.saturating_add(1), terms);
    }

    /// The boards in the direction of the wires, from the one with the lowest id, and this one's place.
    fn seated(&self) -> Option<(usize, Vec<&Member>)> {
        if self.lap.is_none() || self.upstream.is_empty() {
            return None;
        }
        let mut members: Vec<_> = [&self.me].into_iter().chain(self.upstream.iter().rev()).collect();
        let first = (0..members.len()).min_by_key(|&place| members[place].id)?;
        members.rotate_left(first);
        Some(((members.len() - first) % members.len(), members))
    }

    fn stir(&mut self, value: u64) -> u32 {
        self.pool = fastrand::Rng::with_seed(self.pool ^ value).u64(..);
        self.pool as u32
    }

    pub(crate) fn hear(&mut self, now: Duration, mut body: Body) -> Option<()> {
        let fresh_id = self.stir(now.as_nanos() as u64 ^ u64::from(crc32fast::hash(body.0)) << 32);
        self.terms = self.terms.max((body.word()?, body.array()?));
        (self.heard_at, self.lap, self.is_other_version) = (now, None, false);

        let mut heard = Vec::from_iter(core::iter::from_fn(|| Member::read(&mut body)).take(MAX_BOARDS));
        if let Some(place) = heard.iter().position(|member| member.id == self.me.id) {
            self.lap = self.stamps.iter().position(|&stamp| stamp == heard[place].stamp);
            heard.truncate(place);
            if self.lap.is_none() {
                self.me.id = fresh_id;
            }
        }
        if self.lap.is_none() || !heard.iter().map(|it| it.id).eq(self.upstream.iter().map(|it| it.id)) {
            self.steady = 0;
        }
        self.upstream = heard;
        Some(())
    }

    pub(crate) fn hear_other_version(&mut self, now: Duration) {
        (self.heard_at, self.lap, self.is_other_version) = (now, None, true);
    }

    pub(crate) fn deadline(&self) -> Duration {
        self.next_beat
    }

    pub(crate) fn speak(&mut self, now: Duration, out: &mut Vec<u8>) {
        if now > self.heard_at + MEMORY {
            (self.upstream, self.lap, self.is_other_version) = Default::default();
        }
        (self.next_beat, self.steady) = (now + BEAT, self.steady.saturating_add(1));
        self.me.stamp = self.stir(now.as_nanos() as u64);
        self.stamps.truncate(STAMPS - 1);
        self.stamps.push_front(self.me.stamp);
        frame::write(Kind::Hello, out, |body| {
            body.extend(self.terms.0.to_le_bytes().iter().chain(&self.terms.1));
            [&self.me].into_iter().chain(&self.upstream).take(MAX_BOARDS).for_each(|it| it.write(body));
        });
    }

    /// The game to start, if this is the first board and the time has come.
    pub(crate) fn convene(&self) -> Option<Charter> {
        let any = |stance| self.me.stance == stance || self.upstream.iter().any(|it| it.stance == stance);
        // An id that was about to be drawn again would leave its board out, so they must have lasted for a lap.
        if any(Stance::Unready) || !any(Stance::Eager) || self.lap? >= self.steady {
            return None;
        }
        let (_, members) = self.seated().filter(|&(seat, _)| seat == 0)?;
        let ids = members.iter().map(|member| member.id).collect();
        Some(Charter { game: (self.pool as u16).to_le_bytes(), terms: self.terms()?, ids })
    }

    /// Reads a charter, and finds this board's seat in it.
    pub(crate) fn accept(&self, mut body: Body) -> Option<(Charter, usize)> {
        let (game, terms) = (body.array()?, body.array()?);
        let ids: Vec<_> = core::iter::from_fn(|| body.word()).take(MAX_BOARDS).collect();
        let seat = ids.iter().position(|&id| id == self.me.id)?;
        Some((Charter { game, terms, ids }, seat))
    }
}
