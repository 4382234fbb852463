//! The tables that define things, weapons and their animations. DeHackEd patches change them.

mod action;
mod effect;
mod kind;
mod kinds;
mod sprite;
mod state;
mod states;
mod weapon;

use alloc::{borrow::Cow, vec::Vec};

pub use action::{Action, ThingAction, WeaponAction};
pub use effect::Effect;
pub use kind::{Flags, KindInfo};
pub use kinds::Kind;
pub use sprite::Sprite;
pub use state::{Frame, State, StateId};
pub use weapon::{Ammo, Weapon, WeaponInfo};

use crate::{Id, Level, OutOfMemory, Point, table::collected};

/// An enum whose variants can be listed, numbered and named. A name defaults to the variant's own.
#[macro_export]
macro_rules! enumeration {
    (@name $Variant:ident) => { stringify!($Variant) };
    (@name $Variant:ident $name:literal) => { $name };
    ($(#[$meta:meta])* $Name:ident: $($Variant:ident $(= $name:literal)?)*) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum $Name { $($Variant),* }

        impl $Name {
            pub const ALL: &[Self] = &[$(Self::$Variant),*];
            pub const COUNT: usize = Self::ALL.len();

            pub const fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$($crate::enumeration!(@name $Variant $($name)?)),*];
                NAMES[self as usize]
            }

            /// Ignores case.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|each| each.name().eq_ignore_ascii_case(name))
            }

            pub fn numbered(number: impl TryInto<usize>) -> Option<Self> {
                Self::ALL.get(number.try_into().ok()?).copied()
            }
        }

        impl<T> core::ops::Index<$Name> for [T; $Name::COUNT] {
            type Output = T;

            #[inline]
            fn index(&self, key: $Name) -> &T {
                &self[key as usize]
            }
        }

        impl<T> core::ops::IndexMut<$Name> for [T; $Name::COUNT] {
            #[inline]
            fn index_mut(&mut self, key: $Name) -> &mut T {
                &mut self[key as usize]
            }
        }
    };
}
use enumeration;

/// The big tables stay in read-only memory until a patch changes them.
#[derive(Clone)]
pub struct Definitions {
    states: Cow<'static, [State]>,
    kinds: Cow<'static, [KindInfo]>,
    /// Where a weapon is put on entering a state. Only patches add to this.
    pub weapon_offsets: Vec<(StateId, Point)>,
    pub renamed_sprites: Vec<(Sprite, [u8; 4])>,
    /// Par times in seconds that replace the usual ones.
    pub pars: Vec<(Level, u16)>,
    pub weapons: [WeaponInfo; Weapon::COUNT],
    pub ammo_limits: [i32; Ammo::COUNT],
    /// How much of each ammunition the small pickup holds.
    pub clips: [i32; Ammo::COUNT],
    pub amounts: [i32; Amount::COUNT],
    /// Whether missiles hurt others of the species that fired them.
    pub infighting: bool,
}

enumeration! {
    /// A number of the rules, under the name that it has in a patch's Misc section.
    Amount:
    StartHealth="Initial Health" StartBullets="Initial Bullets" HealthLimit="Max Health"
    ArmorLimit="Max Armor" GreenArmorClass="Green Armor Class" BlueArmorClass="Blue Armor Class"
    SoulsphereLimit="Max Soulsphere" SoulsphereHealth="Soulsphere Health" MegasphereHealth="Megasphere Health"
    GodHealth="God Mode Health" ArmsCheatArmor="IDFA Armor" ArmsCheatClass="IDFA Armor Class"
    KeysCheatArmor="IDKFA Armor" KeysCheatClass="IDKFA Armor Class" BfgCells="BFG Cells/Shot"
}

impl Default for Definitions {
    fn default() -> Self {
        Self {
            states: Cow::Borrowed(&states::STATES),
            kinds: Cow::Borrowed(&kinds::KINDS),
            weapon_offsets: Vec::new(),
            renamed_sprites: Vec::new(),
            pars: Vec::new(),
            weapons: weapon::WEAPONS,
            ammo_limits: [200, 50, 300, 50],
            clips: [10, 4, 20, 1],
            amounts: [100, 50, 200, 200, 1, 2, 200, 100, 200, 100, 200, 2, 200, 2, 40],
            infighting: false,
        }
    }
}

impl Definitions {
    #[inline]
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.index()]
    }

    #[inline]
    pub fn kind(&self, kind: Kind) -> &KindInfo {
        &self.kinds[kind as usize]
    }

    pub fn state_mut(&mut self, id: StateId) -> Result<&mut State, OutOfMemory> {
        Ok(&mut owned(&mut self.states)?[id.index()])
    }

    pub fn kind_mut(&mut self, kind: Kind) -> Result<&mut KindInfo, OutOfMemory> {
        Ok(&mut owned(&mut self.kinds)?[kind as usize])
    }

    /// The first four letters of a sprite's lumps.
    pub fn sprite_name(&self, sprite: Sprite) -> &[u8] {
        let renamed = self.renamed_sprites.iter().rfind(|entry| entry.0 == sprite);
        renamed.map_or(sprite.name().as_bytes(), |entry| &entry.1)
    }

    /// The kind that a map's THINGS lump means by a number.
    pub fn kind_numbered(&self, editor_number: i16) -> Option<Kind> {
        Kind::numbered(self.kinds.iter().position(|info| info.editor_number == editor_number)?)
    }
}

fn owned<'a, T: Copy>(table: &'a mut Cow<'static, [T]>) -> Result<&'a mut [T], OutOfMemory> {
    if let Cow::Borrowed(original) = *table {
        *table = Cow::Owned(collected(original.iter().copied())?);
    }
    Ok(table.to_mut())
}
