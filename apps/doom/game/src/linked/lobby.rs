//! Waiting for the others, and choosing the game with them.

use alloc::{boxed::Box, format, string::String};

use link::{MAX_BOARDS, Ring, Stance};

use super::{Linked, Phase, Plan, Term, files::Files, name_of};
use crate::{Error, Game, Host, menu::Page};

pub struct Lobby {
    pub plan: Plan,
    /// This board's number and how many there are, once the ring is closed.
    pub seating: Option<(usize, usize)>,
    /// What the game is waiting for.
    pub status: String,
    files: Files,
    /// With so many boards the game starts by itself.
    quorum: Option<usize>,
    /// Whether this player has asked to start, with these boards and this plan.
    is_eager: bool,
    /// The last difference that was reported.
    complaint: Option<String>,
}

impl Lobby {
    /// Tells the others how this board stands. Returns what keeps these boards from ever playing together.
    fn confer(&mut self, ring: &mut link::Lobby, percent_read: usize) -> Option<String> {
        let (seat, boards) = match ring.ring() {
            Ring::Closed { seat, boards } => (seat, boards),
            other => {
                let (status, is_fault) = match other {
                    Ring::TooLarge => (format!("the ring has more than {MAX_BOARDS} boards"), true),
                    Ring::OtherVersion => ("the board before this one has another version".into(), true),
                    Ring::Open(heard @ 1..) => (format!("{heard} heard, but the ring is not closed"), false),
                    _ => ("looking for the other boards".into(), false),
                };
                (self.seating, self.is_eager, self.status) = (None, false, status);
                ring.show(&[], Stance::Unready);
                return is_fault.then(|| self.status.clone());
            }
        };
        let others = || boards.iter().enumerate().filter(|&(other, _)| other != seat);
        let difference = others().find_map(|(other, board)| self.files.difference(name_of(other), board.0));
        let unready = others().find(|(_, board)| !self.files.matches(board.0) || board.1 == Stance::Unready);
        self.status = match (&difference, unready, self.quorum) {
            _ if !self.files.is_read() => format!("checking the files: {percent_read}%"),
            (Some(difference), ..) => difference.clone(),
            (_, Some((other, _)), _) => format!("waiting for {}", name_of(other)),
            (.., Some(quorum)) if quorum != boards.len() => format!("-net asks for {quorum} boards"),
            _ => format!("you are {}: anyone may start", name_of(seat)),
        };

        let seating = Some((seat, boards.len()));
        self.is_eager &= core::mem::replace(&mut self.seating, seating) == seating && difference.is_none();
        let stance = match others().all(|(_, board)| self.files.matches(board.0)) {
            false => Stance::Unready,
            true if self.is_eager || self.quorum == Some(boards.len()) => Stance::Eager,
            true => Stance::Ready,
        };
        let card = self.files.card(others().map(|(_, board)| board.0));
        ring.show(&card, stance);
        difference
    }
}

impl Game {
    /// With a `quorum`, the game starts as soon as so many boards are there.
    pub(crate) fn open_lobby(&mut self, quorum: Option<usize>, host: &mut dyn Host) -> Result<(), Error> {
        if self.art.is_frugal() {
            return Err(Error::Link("a game that is laid out in place cannot be linked".into()));
        }
        if self.carries_others() {
            return Err(Error::Link("the others are still playing through this board".into()));
        }
        let link = host.open_link().map_err(|why| Error::Link(format!("{why}")))?;
        let plan = Plan::of(&self.options, self.world.edition);
        link.borrow_mut().lobby().into_iter().for_each(|ring| ring.propose(plan.terms()));
        let files = Files::new(&self.art.library, &self.patches);
        let (seating, status, is_eager, complaint) = Default::default();
        let lobby = Lobby { plan, seating, status, files, quorum, is_eager, complaint };
        self.linked = Some(Box::new(Linked { link, phase: Phase::Lobby(lobby) }));
        Ok(())
    }

    /// Whether the lobby has yet to read files that it compares with those of the other boards.
    pub fn is_examining(&self) -> bool {
        self.lobby().is_some_and(|lobby| !lobby.files.is_read())
    }

    /// Reads a little more of them.
    pub fn examine_files(&mut self) -> Result<(), Error> {
        match self.linked.as_deref_mut() {
            Some(Linked { phase: Phase::Lobby(lobby), .. }) if !lobby.files.is_read() => {
                lobby.files.read_on(&self.art.library)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn run_lobby(&mut self, host: &mut dyn Host) {
        let Some(Linked { link, phase: Phase::Lobby(lobby) }) = self.linked.as_deref_mut() else { return };
        let mut end = link.borrow_mut();
        let Some(ring) = end.lobby() else {
            drop(end);
            return self.start_linked_game(host);
        };
        if self.menu.page() != Some(Page::Lobby) {
            drop(end);
            return self.linked = None;
        }
        let plan = ring.terms().map_or(lobby.plan, |terms| Plan::agreed(terms, 1, self.world.edition));
        lobby.is_eager &= core::mem::replace(&mut lobby.plan, plan) == plan;
        let complaint = lobby.confer(ring, lobby.files.percent_read(&self.art.library));
        drop(end);
        if core::mem::replace(&mut lobby.complaint, complaint.clone()) != complaint {
            complaint.into_iter().for_each(|text| self.report(&Error::Link(text), host));
        }
        self.lay_out_menu(host);
    }

    pub(crate) fn vary_plan(&mut self, term: Term, backwards: bool) {
        let Some(Linked { link, phase: Phase::Lobby(lobby) }) = self.linked.as_deref_mut() else { return };
        // A game that starts by itself is the one that the options ask for, whatever is pressed meanwhile.
        if lobby.quorum.is_some() {
            return;
        }
        lobby.plan.vary(term, backwards, self.world.edition, &self.art);
        lobby.is_eager = false;
        link.borrow_mut().lobby().into_iter().for_each(|ring| ring.propose(lobby.plan.terms()));
    }

    pub(crate) fn ask_to_start(&mut self) {
        let Some(Linked { phase: Phase::Lobby(lobby), .. }) = self.linked.as_deref_mut() else { return };
        match (&lobby.complaint, lobby.seating) {
            (Some(complaint), _) => self.menu.notify(complaint.clone()),
            (None, None) => self.menu.notify(self.texts.get("LINKHELP").into()),
            (None, Some(_)) => lobby.is_eager = true,
        }
    }
}
