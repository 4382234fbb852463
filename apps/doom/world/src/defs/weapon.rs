use super::StateId;

super::enumeration!(Ammo: Bullets Shells Cells Rockets);

super::enumeration! {
    Weapon: Fist Pistol Shotgun Chaingun RocketLauncher PlasmaGun Bfg Chainsaw SuperShotgun
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WeaponInfo {
    pub ammo: Option<Ammo>,
    pub up: StateId,
    pub down: StateId,
    pub ready: StateId,
    pub fire: StateId,
    pub flash: StateId,
}

macro_rules! weapons {
    ($($ammo:expr, $($state:ident)*;)*) => {
        [$({
            let [up, down, ready, fire, flash] = [$(StateId::$state),*];
            WeaponInfo { ammo: $ammo, up, down, ready, fire, flash }
        }),*]
    };
}

pub(super) const WEAPONS: [WeaponInfo; Weapon::COUNT] = weapons! {
    None, FIST_UP FIST_DOWN FIST_READY FIST_FIRE NULL;
    Some(Ammo::Bullets), PISTOL_UP PISTOL_DOWN PISTOL_READY PISTOL_FIRE PISTOL_FLASH;
    Some(Ammo::Shells), SHOTGUN_UP SHOTGUN_DOWN SHOTGUN_READY SHOTGUN_FIRE SHOTGUN_FLASH;
    Some(Ammo::Bullets), CHAINGUN_UP CHAINGUN_DOWN CHAINGUN_READY CHAINGUN_FIRE CHAINGUN_FLASH;
    Some(Ammo::Rockets),
        ROCKET_LAUNCHER_UP ROCKET_LAUNCHER_DOWN ROCKET_LAUNCHER_READY ROCKET_LAUNCHER_FIRE ROCKET_LAUNCHER_FLASH;
    Some(Ammo::Cells), PLASMA_GUN_UP PLASMA_GUN_DOWN PLASMA_GUN_READY PLASMA_GUN_FIRE PLASMA_GUN_FLASH;
    Some(Ammo::Cells), BFG_UP BFG_DOWN BFG_READY BFG_FIRE BFG_FLASH;
    None, CHAINSAW_UP CHAINSAW_DOWN CHAINSAW_READY CHAINSAW_FIRE NULL;
    Some(Ammo::Shells),
        SUPER_SHOTGUN_UP SUPER_SHOTGUN_DOWN SUPER_SHOTGUN_READY SUPER_SHOTGUN_FIRE SUPER_SHOTGUN_FLASH;
};
