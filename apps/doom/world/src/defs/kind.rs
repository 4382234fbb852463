use super::{Effect, StateId};
use crate::Fixed;
use bytemuck::{Pod, Zeroable};

bitflags::bitflags! {
    /// A thing's flags, with the original's values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Flags: u32 {
        const ITEM = 1 << 0;
        const SOLID = 1 << 1;
        const SHOOTABLE = 1 << 2;
        /// In no sector's list, so never drawn.
        const UNSEEN = 1 << 3;
        /// In no block's list, so nothing runs into it.
        const INTANGIBLE = 1 << 4;
        /// Noise wakes it only once it can see who made it.
        const AMBUSH = 1 << 5;
        const JUST_HIT = 1 << 6;
        const JUST_ATTACKED = 1 << 7;
        const HANGS = 1 << 8;
        const WEIGHTLESS = 1 << 9;
        const DROPS_OFF = 1 << 10;
        const PICKS_UP = 1 << 11;
        const NO_CLIP = 1 << 12;
        const FLIES = 1 << 14;
        const TELEPORTING = 1 << 15;
        const MISSILE = 1 << 16;
        const DROPPED = 1 << 17;
        /// Drawn as fuzz, and hard to aim at.
        const SHADOW = 1 << 18;
        const BLOODLESS = 1 << 19;
        const CORPSE = 1 << 20;
        /// Rising or sinking to get past a line.
        const CHANGING_HEIGHT = 1 << 21;
        const COUNTS_AS_KILL = 1 << 22;
        const COUNTS_AS_ITEM = 1 << 23;
        const CHARGING = 1 << 24;
        const NOT_IN_DEATHMATCH = 1 << 25;
        const COLOUR = 3 << 26;
    }
}

impl Flags {
    pub(super) const MONSTER: Self = Self::SOLID.union(Self::SHOOTABLE).union(Self::COUNTS_AS_KILL);
    pub(super) const PROJECTILE: Self =
        Self::MISSILE.union(Self::INTANGIBLE).union(Self::DROPS_OFF).union(Self::WEIGHTLESS);
    const COLOUR_SHIFT: u32 = Self::COLOUR.bits().trailing_zeros();

    /// 0 leaves green as it is; 1, 2 and 3 turn it grey, brown and red.
    #[inline]
    pub const fn colour(self) -> usize {
        (self.intersection(Self::COLOUR).bits() >> Self::COLOUR_SHIFT) as usize
    }

    pub(crate) const fn of_colour(colour: usize) -> Self {
        Self::from_bits_retain((colour as u32) << Self::COLOUR_SHIFT)
    }
}

/// What all things of a kind share, in one cache line. A state that it lacks is `NULL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct KindInfo {
    pub editor_number: i16,
    pub flags: Flags,
    pub health: i32,
    pub reaction_time: i16,
    /// Out of 256.
    pub pain_chance: i16,
    /// Units a step for what walks, and a 16.16 number a tic for missiles.
    pub speed: i32,
    pub radius: Fixed,
    pub height: Fixed,
    pub mass: i32,
    pub damage: i32,
    pub spawn: StateId,
    pub run: StateId,
    pub pain: StateId,
    pub melee: StateId,
    pub attack: StateId,
    pub death: StateId,
    pub gibbed: StateId,
    pub rise: StateId,
    pub sight_sound: Option<Effect>,
    pub attack_sound: Option<Effect>,
    pub pain_sound: Option<Effect>,
    pub death_sound: Option<Effect>,
    pub roam_sound: Option<Effect>,
}

impl KindInfo {
    pub const PLAIN: Self = Self {
        editor_number: -1,
        flags: Flags::empty(),
        health: 1000,
        reaction_time: 8,
        pain_chance: 0,
        speed: 0,
        radius: Fixed::from_int(20),
        height: Fixed::from_int(16),
        mass: 100,
        damage: 0,
        spawn: StateId::NULL,
        run: StateId::NULL,
        pain: StateId::NULL,
        melee: StateId::NULL,
        attack: StateId::NULL,
        death: StateId::NULL,
        gibbed: StateId::NULL,
        rise: StateId::NULL,
        sight_sound: None,
        attack_sound: None,
        pain_sound: None,
        death_sound: None,
        roam_sound: None,
    };
}

/// Turns the notation of `kinds.rs` into `Kind` and `KINDS`.
macro_rules! kinds {
    (@set $info:ident velocity $units:tt) => { $info.speed = Fixed::from_int($units).0 };
    (@set $info:ident radius $units:tt) => { $info.radius = Fixed::from_int($units) };
    (@set $info:ident height $units:tt) => { $info.height = Fixed::from_int($units) };
    (@set $info:ident $field:ident $number:literal) => { $info.$field = $number };
    (@set $info:ident $field:ident ($sound:ident)) => { $info.$field = Some(Effect::$sound) };
    (@set $info:ident $field:ident $state:ident) => { $info.$field = StateId::$state };
    ($($Kind:ident $number:literal $spawn:ident [$($flag:ident)*] $($field:ident $value:tt),*;)*) => {
        use super::{Effect, Flags, KindInfo, StateId};
        use crate::Fixed;

        super::enumeration!(Kind: $($Kind)*);

        pub(super) static KINDS: [KindInfo; Kind::COUNT] = [$({
            let mut info = KindInfo { editor_number: $number, spawn: StateId::$spawn, ..KindInfo::PLAIN };
            info.flags = Flags::empty()$(.union(Flags::$flag))*;
            $(super::kind::kinds!(@set info $field $value);)*
            info
        }),*];
    };
}
pub(super) use kinds;
