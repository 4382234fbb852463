use crate::StateId;

/// A thing's state and the tics left in it. These four bytes are all that a tic reads of a thing
/// that is at rest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    state_and_status: u16,
    pub tics: i16,
}

impl Clock {
    /// It may be in motion. Any mutable access sets this, and the thing's own turn clears it.
    const STIRRED: u16 = 1 << 15;
    const REMOVED: u16 = 1 << 14;
    const STATUS: u16 = Self::STIRRED | Self::REMOVED;

    pub const NEW: Self = Self { state_and_status: Self::STIRRED, tics: -1 };

    #[inline]
    pub fn state(self) -> StateId {
        StateId(self.state_and_status & !Self::STATUS)
    }

    #[inline]
    pub fn set(&mut self, state: StateId, tics: i16) {
        *self = Self { state_and_status: self.state_and_status & Self::STATUS | state.0, tics };
    }

    #[inline]
    pub fn is_stirred(self) -> bool {
        self.state_and_status & Self::STIRRED != 0
    }

    #[inline]
    pub fn is_removed(self) -> bool {
        self.state_and_status & Self::REMOVED != 0
    }

    #[inline]
    pub fn set_stirred(&mut self, stirred: bool) {
        self.state_and_status =
            self.state_and_status & !Self::STIRRED | if stirred { Self::STIRRED } else { 0 };
    }

    #[inline]
    pub(super) fn mark_removed(&mut self) {
        self.state_and_status |= Self::REMOVED;
    }

    /// Lets a tic pass, if the thing has nothing else to do in it.
    #[inline]
    pub fn idle(&mut self) -> bool {
        let undisturbed = self.state_and_status & Self::STATUS == 0;
        if undisturbed && self.tics > 1 {
            self.tics -= 1;
            return true;
        }
        undisturbed && self.tics == -1
    }
}
