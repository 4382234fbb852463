//! Values as lists of 32-bit words. The order of the fields here is the save format.

use super::{Summary, snapshot::*};
use crate::{specials::*, *};

/// The most words in a record.
pub type Words = heapless::Vec<i32, 80>;

pub trait Word {
    fn get(&self) -> i32;

    /// `None` if the word stands for no such value.
    fn set(&mut self, word: i32) -> Option<()>;
}

pub trait Record: Clone + PartialEq {
    fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn Word));

    fn words(&self) -> Words {
        let mut words = Words::new();
        self.clone().visit(&mut |word| words.extend([word.get()]));
        words
    }

    fn assign(&mut self, words: &[i32]) -> Option<()> {
        let (mut words, mut outcome) = (words.iter(), Some(()));
        self.visit(&mut |field| outcome = outcome.and(words.next().and_then(|&word| field.set(word))));
        outcome
    }
}

macro_rules! words {
    ($([$($Type:ty),*] |$value:ident| $get:expr, |$word:ident| $set:expr;)*) => {$($(
        impl Word for $Type {
            fn get(&self) -> i32 {
                let $value = *self;
                $get as i32
            }

            fn set(&mut self, $word: i32) -> Option<()> {
                *self = $set?;
                Some(())
            }
        }

        impl Record for $Type {
            fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn Word)) {
                visit(self);
            }
        }
    )*)*};
}

words! {
    [i8, u8, i16, u16] |value| value, |word| word.try_into().ok();
    [i32, u32] |value| value, |word| Some(word as Self);
    [bool] |value| value, |word| Some(word != 0);
    [Fixed, Angle] |value| value.0, |word| Some(Self(word as _));
    [Random, SectorId, SideId, LineId, FlatId, TextureId] |id| id.0, |word| word.try_into().ok().map(Self);
    [Flags, Buttons] |flags| flags.bits(), |word| Some(Self::from_bits_retain(word as _));
    [StateId] |state| state.number(), |word| Self::numbered(word);
    [ThingId] |id| id.index(), |word| thing_numbered(word);
    [Kind, Weapon, Life, Skill, Contest, PlayerId, Machine, Motion, Pattern, Part, Cohort]
        |value| value, |word| Self::numbered(word);
    [Option<ThingId>] |id| id.map_or(-1, |id| id.index() as i32), |word| optional(word, thing_numbered);
    [Option<SpotId>] |id| id.map_or(-1, |id| id.index() as i32),
        |word| optional(word, |word| u16::try_from(word).ok().map(|index| SpotId::from_index(index.into())));
    [Option<Weapon>] |value| value.map_or(-1, |value| value as i32), |word| optional(word, Weapon::numbered);
    [Option<PlayerId>] |value| value.map_or(-1, |value| value as i32), |word| optional(word, PlayerId::numbered);
    [Option<Heading>] |value| value.map_or(-1, |value| value as i32), |word| optional(word, Heading::numbered);
}

fn thing_numbered(word: i32) -> Option<ThingId> {
    usize::try_from(word).ok().filter(|&index| index < MAX_THINGS).map(ThingId::from_index)
}

fn optional<T>(word: i32, convert: impl Fn(i32) -> Option<T>) -> Option<Option<T>> {
    if word == -1 { Some(None) } else { convert(word).map(Some) }
}

impl<T: Record, const N: usize> Record for [T; N] {
    fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn Word)) {
        self.iter_mut().for_each(|item| item.visit(visit));
    }
}

impl<A: Record, B: Record> Record for (A, B) {
    fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn Word)) {
        self.0.visit(visit);
        self.1.visit(visit);
    }
}

macro_rules! records {
    ($($Type:ty: $($($field:ident).+),*;)*) => {$(
        impl Record for $Type {
            fn visit(&mut self, visit: &mut dyn FnMut(&mut dyn Word)) {
                $(self.$($field).+.visit(visit);)*
            }
        }
    )*};
}

records! {
    Point: x, y;
    Summary: level.episode, level.map, time, setup.skill, setup.contest, setup.respawn, setup.fast,
        setup.no_monsters, setup.present;
    Seeds: things, lights;
    Globals: random, game_tics, sky, possible, leftovers.on_ground, leftovers.punched, leftovers.spat_odd_cube;
    Score: kills, items, secrets, frags;
    WeaponSprite: state, tics, at;
    Player: body, life, command.forward, command.sideways, command.turn, command.buttons, view_z, eye_height,
        eye_climb, bob, health, armor, armor_class, powers, keys, has_backpack, weapon, next_weapon, weapons, ammo,
        ammo_limits, holds_fire, holds_use, is_god, walks_through_walls, refiring, score, hurt, bonus, attacker,
        extra_light, fixed_colormap, sprites, found_secret_level;
    Sector: light, floor, ceiling, special, floor_flat, ceiling_flat;
    SavedThing: state, tics, thing.watching, thing.angle, thing.flags, traits.health, thing.target, thing.heading,
        thing.steps, thing.reaction_time, thing.grudge, thing.height, thing.z, thing.floor, thing.ceiling,
        thing.velocity, thing.climb, thing.radius, thing.sector, thing.player, traits.quarry;
    Light: countdown, pattern, sector, dark, bright;
    Mover: machine, sector, motion, speed, low, high, countdown, wait, crushes, halted, flat, special;
    Button: line, part, texture, countdown;
}
