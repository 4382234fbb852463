//! Picking things up.

use crate::*;

const FULL_HEALTH: i32 = 100;
/// Tics of golden tint for one pickup.
const GLOW: i32 = 6;

#[derive(Clone, Copy)]
enum Gift {
    Armor(Amount),
    ArmorBonus,
    Healing(i32),
    HealthBonus,
    Soulsphere,
    Megasphere,
    Key(Key),
    Power(Power),
    /// In clips.
    Ammo(Ammo, i32),
    Backpack,
    Weapon(Weapon),
}

/// An item is known by its sprite and not by its kind, which patches rely on.
fn gift_of(sprite: Sprite) -> Option<(Gift, Notice)> {
    use Sprite::*;
    Some(match sprite {
        ARM1 => (Gift::Armor(Amount::GreenArmorClass), Notice::GreenArmor),
        ARM2 => (Gift::Armor(Amount::BlueArmorClass), Notice::BlueArmor),
        BON1 => (Gift::HealthBonus, Notice::HealthBonus),
        BON2 => (Gift::ArmorBonus, Notice::ArmorBonus),
        STIM => (Gift::Healing(10), Notice::Stimpack),
        MEDI => (Gift::Healing(25), Notice::Medikit),
        SOUL => (Gift::Soulsphere, Notice::Soulsphere),
        MEGA => (Gift::Megasphere, Notice::Megasphere),
        BKEY => (Gift::Key(Key::BlueCard), Notice::BlueCard),
        YKEY => (Gift::Key(Key::YellowCard), Notice::YellowCard),
        RKEY => (Gift::Key(Key::RedCard), Notice::RedCard),
        BSKU => (Gift::Key(Key::BlueSkull), Notice::BlueSkull),
        YSKU => (Gift::Key(Key::YellowSkull), Notice::YellowSkull),
        RSKU => (Gift::Key(Key::RedSkull), Notice::RedSkull),
        PINV => (Gift::Power(Power::Invulnerability), Notice::Invulnerability),
        PSTR => (Gift::Power(Power::Strength), Notice::Berserk),
        PINS => (Gift::Power(Power::Invisibility), Notice::Invisibility),
        SUIT => (Gift::Power(Power::RadiationSuit), Notice::RadiationSuit),
        PMAP => (Gift::Power(Power::AreaMap), Notice::AreaMap),
        PVIS => (Gift::Power(Power::Visor), Notice::Visor),
        CLIP => (Gift::Ammo(Ammo::Bullets, 1), Notice::Clip),
        AMMO => (Gift::Ammo(Ammo::Bullets, 5), Notice::BulletBox),
        ROCK => (Gift::Ammo(Ammo::Rockets, 1), Notice::Rocket),
        BROK => (Gift::Ammo(Ammo::Rockets, 5), Notice::RocketBox),
        CELL => (Gift::Ammo(Ammo::Cells, 1), Notice::Cell),
        CELP => (Gift::Ammo(Ammo::Cells, 5), Notice::CellPack),
        SHEL => (Gift::Ammo(Ammo::Shells, 1), Notice::Shells),
        SBOX => (Gift::Ammo(Ammo::Shells, 5), Notice::ShellBox),
        BPAK => (Gift::Backpack, Notice::Backpack),
        BFUG => (Gift::Weapon(Weapon::Bfg), Notice::Bfg),
        MGUN => (Gift::Weapon(Weapon::Chaingun), Notice::Chaingun),
        CSAW => (Gift::Weapon(Weapon::Chainsaw), Notice::Chainsaw),
        LAUN => (Gift::Weapon(Weapon::RocketLauncher), Notice::RocketLauncher),
        PLAS => (Gift::Weapon(Weapon::PlasmaGun), Notice::PlasmaGun),
        SHOT => (Gift::Weapon(Weapon::Shotgun), Notice::Shotgun),
        SGN2 => (Gift::Weapon(Weapon::SuperShotgun), Notice::SuperShotgun),
        _ => return None,
    })
}

impl World {
    pub(crate) fn touch_item(&mut self, item: ThingId, toucher: ThingId) {
        let (body, Thing { z, flags, .. }) = (self.things[toucher], self.things.get(item));
        let in_reach = (Fixed::from_int(-8)..=body.height).contains(&(z - body.z));
        let Some(id) = body.player.filter(|_| in_reach && self.things.health(toucher) > 0) else { return };
        let sprite = self.look_of(item).sprite;
        let Some((gift, notice)) = gift_of(sprite) else { return };
        // Only what monsters carry is worth less when dropped.
        let carried = matches!(sprite, Sprite::CLIP | Sprite::SHOT | Sprite::SGN2 | Sprite::MGUN);
        let already_held = matches!(gift, Gift::Key(key) if self.players[id].keys[key]);
        let taken = self.give(id, gift, carried && flags.contains(Flags::DROPPED));

        let player = &mut self.players[id];
        if (taken || matches!(gift, Gift::Key(_))) && !already_held {
            player.notice = Some(notice);
        }
        if !taken {
            return;
        }
        player.score.items = player.score.items.wrapping_add(flags.contains(Flags::COUNTS_AS_ITEM).into());
        player.bonus = player.bonus.wrapping_add(GLOW);
        self.remove(item);
        let effect = match gift {
            Gift::Soulsphere | Gift::Megasphere | Gift::Power(_) => Effect::Getpow,
            Gift::Weapon(_) => Effect::Wpnup,
            _ => Effect::Itemup,
        };
        self.play(Origin::Private(id), effect);
    }

    /// Says whether the item is used up.
    fn give(&mut self, id: PlayerId, gift: Gift, dropped: bool) -> bool {
        let (player, amounts) = (&mut self.players[id], self.definitions.amounts);
        let health = player.health;
        match gift {
            Gift::Armor(class) => return player.wear_armor(amounts[class]),
            Gift::ArmorBonus => {
                player.armor = player.armor.wrapping_add(1).min(amounts[Amount::ArmorLimit]);
                player.armor_class = if player.armor_class == 0 { 1 } else { player.armor_class };
            }
            Gift::Healing(points) => return self.heal(id, points),
            Gift::HealthBonus => {
                self.set_health(id, health.wrapping_add(1).min(amounts[Amount::HealthLimit]))
            }
            Gift::Soulsphere => {
                let raised = health.wrapping_add(amounts[Amount::SoulsphereHealth]);
                self.set_health(id, raised.min(amounts[Amount::SoulsphereLimit]));
            }
            Gift::Megasphere if self.edition.has_episodes() => return false,
            Gift::Megasphere => {
                player.wear_armor(2);
                self.set_health(id, amounts[Amount::MegasphereHealth]);
            }
            Gift::Key(key) => {
                if !core::mem::replace(&mut player.keys[key], true) {
                    player.bonus = GLOW;
                }
                return !self.setup.is_network();
            }
            Gift::Power(power) => {
                if power == Power::Strength && player.weapon != Weapon::Fist {
                    player.next_weapon = Some(Weapon::Fist);
                }
                return self.give_power(id, power);
            }
            Gift::Ammo(ammo, _) if dropped => {
                return self.give_rounds(id, ammo, self.definitions.clips[ammo] / 2);
            }
            Gift::Ammo(ammo, clips) => return self.give_clips(id, ammo, clips),
            Gift::Backpack => {
                if !core::mem::replace(&mut player.has_backpack, true) {
                    player.ammo_limits = player.ammo_limits.map(|limit| limit.wrapping_mul(2));
                }
                Ammo::ALL.iter().for_each(|&ammo| _ = self.give_clips(id, ammo, 1));
            }
            Gift::Weapon(weapon) => return self.give_weapon(id, weapon, dropped),
        }
        true
    }

    pub fn set_health(&mut self, id: PlayerId, health: i32) {
        let player = &mut self.players[id];
        (player.health, self.things.traits_mut(player.body).health) = (health, health);
    }

    fn heal(&mut self, id: PlayerId, points: i32) -> bool {
        let health = self.players[id].health;
        if health < FULL_HEALTH {
            self.set_health(id, (health + points).min(FULL_HEALTH));
        }
        health < FULL_HEALTH
    }

    /// Says whether the player has gained anything.
    pub fn give_power(&mut self, id: PlayerId, power: Power) -> bool {
        let seconds = |count: u32| (count * TICS_PER_SECOND) as i32;
        let tics = match power {
            Power::Invulnerability => seconds(30),
            Power::RadiationSuit => seconds(60),
            Power::Visor => seconds(120),
            Power::Invisibility => {
                self.things[self.players[id].body].flags.insert(Flags::SHADOW);
                seconds(60)
            }
            Power::Strength => {
                self.heal(id, FULL_HEALTH);
                1
            }
            Power::AreaMap if self.players[id].has(power) => return false,
            Power::AreaMap => 1,
        };
        self.players[id].powers[power] = tics;
        true
    }

    fn give_clips(&mut self, id: PlayerId, ammo: Ammo, clips: i32) -> bool {
        self.give_rounds(id, ammo, self.definitions.clips[ammo].wrapping_mul(clips))
    }

    fn give_rounds(&mut self, id: PlayerId, ammo: Ammo, rounds: i32) -> bool {
        let player = &mut self.players[id];
        let (had, limit) = (player.ammo[ammo], player.ammo_limits[ammo]);
        if had == limit {
            return false;
        }
        let doubled = matches!(self.setup.skill, Skill::Baby | Skill::Nightmare);
        player.ammo[ammo] = had.wrapping_add(rounds << u8::from(doubled)).min(limit);
        if had == 0 {
            player.next_weapon = player.weapon_for_fresh(ammo).or(player.next_weapon);
        }
        true
    }

    fn give_weapon(&mut self, id: PlayerId, weapon: Weapon, dropped: bool) -> bool {
        let stays = self.setup.is_network() && self.setup.contest != Contest::AltDeath && !dropped;
        let is_new = !self.players[id].weapons[weapon];
        if stays && !is_new {
            return false;
        }
        let clips = match (dropped, stays && self.setup.is_deathmatch()) {
            (true, _) => 1,
            (false, false) => 2,
            (false, true) => 5,
        };
        let loaded =
            self.definitions.weapons[weapon].ammo.is_some_and(|ammo| self.give_clips(id, ammo, clips));
        let player = &mut self.players[id];
        if is_new {
            (player.weapons[weapon], player.next_weapon) = (true, Some(weapon));
        }
        if stays {
            player.bonus = player.bonus.wrapping_add(GLOW);
            self.play(Origin::Private(id), Effect::Wpnup);
        }
        !stays && (is_new || loaded)
    }
}

impl Player {
    fn wear_armor(&mut self, class: i32) -> bool {
        let better = self.armor < class.wrapping_mul(100);
        if better {
            (self.armor, self.armor_class) = (class.wrapping_mul(100), class);
        }
        better
    }

    /// The weapon to change to on finding ammunition that had run out.
    fn weapon_for_fresh(&self, ammo: Ammo) -> Option<Weapon> {
        use Weapon::*;
        let owned = |weapon: Weapon| self.weapons[weapon].then_some(weapon);
        match (ammo, self.weapon) {
            (Ammo::Bullets, Fist) => owned(Chaingun).or(Some(Pistol)),
            (Ammo::Shells, Fist | Pistol) => owned(Shotgun),
            (Ammo::Cells, Fist | Pistol) => owned(PlasmaGun),
            (Ammo::Rockets, Fist) => owned(RocketLauncher),
            _ => None,
        }
    }
}
