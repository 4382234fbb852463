//! Games for two to four boards on a ring: the lobby, and then play in lockstep.

mod files;
mod lobby;
mod plan;
mod play;

use alloc::rc::Rc;
use core::cell::RefCell;

use doom_world::PlayerId;
pub use files::Digest;
pub use lobby::Lobby;
pub use plan::{Plan, Term};
use play::Play;
pub use play::checksum;

use crate::{Game, Host};

/// The game's end of the ring. Its host feeds it with bytes and time, also while a level loads.
pub type Link = Rc<RefCell<link::Link<{ play::COMMAND_SIZE }>>>;

pub struct Linked {
    link: Link,
    phase: Phase,
}

enum Phase {
    Lobby(Lobby),
    Playing(Play),
    /// Out of the game, whose turns still pass through this board.
    Carrying,
}

impl Linked {
    pub fn lobby(&self) -> Option<&Lobby> {
        if let Phase::Lobby(lobby) = &self.phase { Some(lobby) } else { None }
    }
}

fn name_of(seat: usize) -> &'static str {
    PlayerId::ALL[seat].name()
}

impl Game {
    /// Whether this board takes part in a linked game.
    pub fn is_linked(&self) -> bool {
        matches!(self.linked.as_deref(), Some(Linked { phase: Phase::Playing(_), .. }))
    }

    pub(crate) fn lobby(&self) -> Option<&Lobby> {
        self.linked.as_ref()?.lobby()
    }

    /// Whether others would lose their game without this board.
    pub(crate) fn carries_others(&self) -> bool {
        self.linked
            .as_ref()
            .is_some_and(|it| it.link.borrow_mut().lockstep().is_some_and(|it| it.is_needed()))
    }

    /// Does the link's part of a tic, and says whether the rest of it is to be run.
    #[inline(never)]
    pub(crate) fn run_link(&mut self, host: &mut dyn Host) -> bool {
        let Some(Linked { link, phase }) = self.linked.as_deref() else { return true };
        match phase {
            Phase::Lobby(_) => self.run_lobby(host),
            Phase::Playing(_) => return self.take_turns(host),
            Phase::Carrying if link.borrow().deadline().is_none() => self.linked = None,
            Phase::Carrying => {}
        }
        // The last tic of a lobby leaves the game's first order for the first turns.
        !self.is_linked()
    }

    pub(crate) fn leave_link(&mut self) {
        if let Some(linked) = &mut self.linked
            && let Some(game) = linked.link.borrow_mut().lockstep()
        {
            game.leave();
            linked.phase = Phase::Carrying;
        }
    }
}
