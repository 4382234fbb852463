//! The four players.

mod pickup;
mod spawn;
mod think;
mod weapons;

use crate::{Ammo, Amount, Definitions, Fixed, Point, StateId, ThingId, Weapon};

crate::enumeration!(PlayerId: Green Grey Brown Red);
crate::enumeration!(Power: Invulnerability Strength Invisibility RadiationSuit AreaMap Visor);
crate::enumeration!(Key: BlueCard YellowCard RedCard BlueSkull YellowSkull RedSkull);
crate::enumeration! {
    /// The two sprites in front of the player, in drawing order.
    Layer: Weapon Flash
}

crate::enumeration! {
    Life: Alive Dead Returning
}

crate::enumeration! {
    /// Something that the simulation tells a player, under its name in BEX patches.
    Notice:
    GreenArmor="GOTARMOR" BlueArmor="GOTMEGA" HealthBonus="GOTHTHBONUS" ArmorBonus="GOTARMBONUS"
    Stimpack="GOTSTIM" Medikit="GOTMEDIKIT" Soulsphere="GOTSUPER" Megasphere="GOTMSPHERE"
    BlueCard="GOTBLUECARD" YellowCard="GOTYELWCARD" RedCard="GOTREDCARD"
    BlueSkull="GOTBLUESKUL" YellowSkull="GOTYELWSKUL" RedSkull="GOTREDSKULL"
    Invulnerability="GOTINVUL" Berserk="GOTBERSERK" Invisibility="GOTINVIS" RadiationSuit="GOTSUIT"
    AreaMap="GOTMAP" Visor="GOTVISOR"
    Clip="GOTCLIP" BulletBox="GOTCLIPBOX" Rocket="GOTROCKET" RocketBox="GOTROCKBOX" Cell="GOTCELL"
    CellPack="GOTCELLBOX" Shells="GOTSHELLS" ShellBox="GOTSHELLBOX" Backpack="GOTBACKPACK"
    Bfg="GOTBFG9000" Chaingun="GOTCHAINGUN" Chainsaw="GOTCHAINSAW" RocketLauncher="GOTLAUNCHER"
    PlasmaGun="GOTPLASMA" Shotgun="GOTSHOTGUN" SuperShotgun="GOTSHOTGUN2"
    BlueSwitch="PD_BLUEO" YellowSwitch="PD_YELLOWO" RedSwitch="PD_REDO"
    BlueDoor="PD_BLUEK" YellowDoor="PD_YELLOWK" RedDoor="PD_REDK"
}

/// What a player does in one tic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub forward: i8,
    /// To the right.
    pub sideways: i8,
    /// To the left, in 65,536ths of a turn.
    pub turn: i16,
    pub buttons: Buttons,
}

bitflags::bitflags! {
    /// The buttons as a demo holds them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Buttons: u8 {
        const FIRE = 1 << 0;
        const USE = 1 << 1;
        const CHANGE_WEAPON = 1 << 2;
        const WEAPON = 7 << 3;
        /// The other bits are a request to the game, such as to pause.
        const SPECIAL = 1 << 7;
    }
}

impl Buttons {
    pub const PAUSE: Self = Self::SPECIAL.union(Self::FIRE);

    /// The chainsaw shares the fist's key, and the super shotgun the shotgun's.
    pub fn selecting(weapon: Weapon) -> Self {
        let key = match weapon {
            Weapon::SuperShotgun => Weapon::Shotgun,
            other => other,
        };
        Self::CHANGE_WEAPON | Self::from_bits_retain((key as u8) << 3)
    }

    pub fn selection(self) -> Option<Weapon> {
        Weapon::numbered((self & Self::WEAPON).bits() >> 3).filter(|_| self.contains(Self::CHANGE_WEAPON))
    }

    pub fn is_pause(self) -> bool {
        self & (Self::PAUSE | Self::USE) == Self::PAUSE
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WeaponSprite {
    /// `NULL` shows nothing.
    pub state: StateId,
    pub tics: i16,
    /// On a screen of 320 by 200.
    pub at: Point,
}

/// A player's tally on one level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub kills: i32,
    pub items: i32,
    pub secrets: i32,
    pub frags: [i32; PlayerId::COUNT],
}

impl Score {
    /// The frags of other players, less those of the player whose score this is.
    pub fn frag_balance(&self, own: PlayerId) -> i32 {
        self.frags.iter().fold(self.frags[own].wrapping_mul(-2), |sum, &frags| sum.wrapping_add(frags))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Player {
    /// `NOBODY` until the player first spawns.
    pub body: ThingId,
    pub life: Life,
    pub command: Command,
    /// The height of the eyes in the world.
    pub view_z: Fixed,
    /// The height of the eyes above the feet, and how fast that changes.
    pub eye_height: Fixed,
    pub eye_climb: Fixed,
    pub bob: Fixed,
    /// Added to every sector's light level while a weapon flashes, in steps of 16.
    pub extra_light: u8,
    /// The row of COLORMAP with which everything is drawn, unless this is 0.
    pub fixed_colormap: u8,
    pub sprites: [WeaponSprite; Layer::COUNT],
    pub health: i32,
    pub armor: i32,
    pub armor_class: i32,
    /// Tics left, but strength counts up and the area map just stays.
    pub powers: [i32; Power::COUNT],
    pub keys: [bool; Key::COUNT],
    pub weapons: [bool; Weapon::COUNT],
    pub weapon: Weapon,
    pub next_weapon: Option<Weapon>,
    pub ammo: [i32; Ammo::COUNT],
    pub ammo_limits: [i32; Ammo::COUNT],
    pub has_backpack: bool,
    pub holds_fire: bool,
    pub holds_use: bool,
    /// Whether the weapon has fired without a pause, which spoils the aim.
    pub refiring: bool,
    pub is_god: bool,
    pub walks_through_walls: bool,
    /// Tics left of the red and of the golden tint.
    pub hurt: i32,
    pub bonus: i32,
    pub attacker: Option<ThingId>,
    pub score: Score,
    pub found_secret_level: bool,
    pub notice: Option<Notice>,
}

impl Player {
    pub const EYE_HEIGHT: Fixed = Fixed::from_int(41);

    /// A player with nothing but a pistol.
    pub fn new(definitions: &Definitions) -> Self {
        Self {
            body: ThingId::NOBODY,
            life: Life::Returning,
            command: Command::default(),
            view_z: Fixed::ZERO,
            eye_height: Self::EYE_HEIGHT,
            eye_climb: Fixed::ZERO,
            bob: Fixed::ZERO,
            extra_light: 0,
            fixed_colormap: 0,
            sprites: Default::default(),
            health: definitions.amounts[Amount::StartHealth],
            armor: 0,
            armor_class: 0,
            powers: Default::default(),
            keys: Default::default(),
            weapons: core::array::from_fn(|weapon| weapon <= Weapon::Pistol as usize),
            weapon: Weapon::Pistol,
            next_weapon: None,
            ammo: [definitions.amounts[Amount::StartBullets], 0, 0, 0],
            ammo_limits: definitions.ammo_limits,
            has_backpack: false,
            holds_fire: true,
            holds_use: true,
            refiring: false,
            is_god: false,
            walks_through_walls: false,
            hurt: 0,
            bonus: 0,
            attacker: None,
            score: Score::default(),
            found_secret_level: false,
            notice: None,
        }
    }

    pub fn has(&self, power: Power) -> bool {
        self.powers[power] != 0
    }

    /// Whether a power's effect on the picture is on. It blinks as the power runs out.
    pub fn shows(&self, power: Power) -> bool {
        self.powers[power] > 4 * 32 || self.powers[power] & 8 != 0
    }
}
