use super::{Action, Sprite};
use crate::Id;

/// One of the 967 states. The labelled ones are constants of this type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateId(pub(crate) u16);

impl StateId {
    pub const COUNT: usize = 967;

    pub fn numbered(number: impl TryInto<u16>) -> Option<Self> {
        number.try_into().ok().filter(|&number| usize::from(number) < Self::COUNT).map(Self)
    }

    pub const fn number(self) -> u16 {
        self.0
    }

    /// The state so many places on in the table, or `NULL` past its ends.
    pub fn offset(self, places: i32) -> Self {
        Self::numbered(i32::from(self.0) + places).unwrap_or(Self::NULL)
    }

    /// `None` for `NULL`.
    pub fn defined(self) -> Option<Self> {
        (self != Self::NULL).then_some(self)
    }
}

impl Id for StateId {
    fn from_index(index: usize) -> Self {
        Self(index as u16)
    }

    #[inline]
    fn index(self) -> usize {
        self.0.into()
    }
}

/// Which of a sprite's frames is shown, and how it is lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame(u8);

impl Frame {
    const BRIGHT: u8 = 1 << 5;

    pub const fn new(index: u8, bright: bool) -> Self {
        Self(index % Self::BRIGHT + if bright { Self::BRIGHT } else { 0 })
    }

    /// 0 is frame A. Always below 32.
    #[inline]
    pub const fn index(self) -> usize {
        (self.0 % Self::BRIGHT) as usize
    }

    #[inline]
    pub const fn is_bright(self) -> bool {
        self.0 & Self::BRIGHT != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct State {
    pub sprite: Sprite,
    pub frame: Frame,
    pub action: Option<Action>,
    /// How long it lasts. -1 is for ever.
    pub tics: i16,
    pub next: StateId,
}

/// States that follow one another: runs of frame letters with their tics and action.
pub(super) struct Sequence {
    pub sprite: Sprite,
    pub runs: &'static [(&'static str, i16, Option<Action>)],
    /// The position of the sequence that comes next.
    pub then: usize,
}

/// The state with which each sequence starts.
pub(super) const fn starts<const N: usize>(sequences: &[Sequence]) -> [StateId; N] {
    let mut starts = [StateId(0); N];
    let (mut index, mut count) = (0, 0);
    while index < N {
        starts[index] = StateId(count);
        let mut runs = sequences[index].runs;
        while let [(frames, ..), rest @ ..] = runs {
            count += frames.len() as u16;
            runs = rest;
        }
        index += 1;
    }
    assert!(count as usize == StateId::COUNT);
    starts
}

pub(super) const fn expand(mut sequences: &[Sequence], starts: &[StateId]) -> [State; StateId::COUNT] {
    let blank = State { sprite: Sprite::TROO, frame: Frame(0), action: None, tics: 0, next: StateId(0) };
    let mut states = [blank; StateId::COUNT];
    let mut count = 0;
    while let &[Sequence { sprite, mut runs, then }, ref rest @ ..] = sequences {
        while let &[(letters, tics, action), ref rest @ ..] = runs {
            let mut letters = letters.as_bytes();
            while let [letter, rest @ ..] = letters {
                let (frame, next) = (Frame(*letter - b'A'), StateId(count as u16 + 1));
                states[count] = State { sprite, frame, action, tics, next };
                count += 1;
                letters = rest;
            }
            runs = rest;
        }
        states[count - 1].next = starts[then];
        sequences = rest;
    }
    states
}

/// Turns the notation of `states.rs` into `STATES` and a `StateId` constant for each label.
macro_rules! sequences {
    (@action) => { None };
    (@action $action:ident) => { Some(Tag($action).action()) };
    ($($LABEL:ident: $sprite:ident $($frames:literal $tics:literal $($action:ident)?),+ => $then:ident;)*) => {
        use super::{Action, Sprite, State, StateId, ThingAction, ThingAction::*, WeaponAction, WeaponAction::*};
        use super::state::{Sequence, expand, starts};

        /// Lets one notation serve for both sorts of action.
        struct Tag<T>(T);

        impl Tag<ThingAction> {
            const fn action(self) -> Action {
                Action::Thing(self.0)
            }
        }

        impl Tag<WeaponAction> {
            const fn action(self) -> Action {
                Action::Weapon(self.0)
            }
        }

        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Label { $($LABEL),* }

        const SEQUENCES: &[Sequence] = &[$(Sequence {
            sprite: Sprite::$sprite,
            runs: &[$(($frames, $tics, super::state::sequences!(@action $($action)?))),+],
            then: Label::$then as usize,
        }),*];
        const STARTS: [StateId; SEQUENCES.len()] = starts(SEQUENCES);

        pub(super) static STATES: [State; StateId::COUNT] = expand(SEQUENCES, &STARTS);

        impl StateId {
            $(pub const $LABEL: Self = STARTS[Label::$LABEL as usize];)*
        }
    };
}
pub(super) use sequences;
