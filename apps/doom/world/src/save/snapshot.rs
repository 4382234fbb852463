//! All that changes during a level, in the game's own terms and apart from how it is stored.

use alloc::vec::Vec;

use super::DAMAGED;
use crate::{
    agenda::Actor,
    specials::*,
    table::{collected, filled, push, reserved},
    *,
};

crate::enumeration!(Cohort: Things Lights Movers);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Globals {
    pub random: Random,
    pub game_tics: u32,
    pub sky: TextureId,
    pub possible: Score,
    pub leftovers: Leftovers,
}

#[derive(Clone, Copy, PartialEq)]
pub struct SavedThing {
    pub thing: Thing,
    pub traits: Traits,
    pub state: StateId,
    pub tics: i16,
}

impl SavedThing {
    pub const BLANK: Self =
        Self { thing: Thing::BLANK, traits: Traits::BLANK, state: StateId::NULL, tics: 0 };
}

/// The order in which things are saved: those that take turns, then the removed ones that are
/// still referred to. In a save, a thing's id is its place in this order, counted from 1.
pub struct Roll {
    pub order: Vec<ThingId>,
    places: Table<ThingId, ThingId>,
}

impl Roll {
    pub fn of(world: &World) -> Result<Self, OutOfMemory> {
        let count = world.things.slot_count();
        let mut roll = Self { order: reserved(count)?, places: filled(ThingId::NOBODY, count)?.into() };
        for id in world.live_things().chain(world.references()) {
            if id != ThingId::NOBODY && roll.places[id] == ThingId::NOBODY {
                roll.order.push(id);
                roll.places[id] = ThingId::from_index(roll.order.len());
            }
        }
        Ok(roll)
    }

    pub fn saved(&self, things: &Things, id: ThingId) -> SavedThing {
        let follow = |to: Option<ThingId>| to.filter(|_| !things.is_removed(id)).map(|to| self.places[to]);
        let (thing, traits) = (things.get(id), things.traits(id));
        SavedThing {
            thing: Thing { target: follow(thing.target), ..thing },
            traits: Traits { quarry: follow(traits.quarry), ..traits },
            state: things.state(id),
            tics: things.tics(id),
        }
    }
}

/// Sectors and things are too many to copy, so they go straight between the world and the save.
pub struct Snapshot {
    pub globals: Globals,
    pub players: Vec<Player>,
    pub noise_makers: Vec<Option<ThingId>>,
    /// A bit for each line.
    pub seen_lines: Vec<u32>,
    pub spent_lines: Vec<u32>,
    pub switched_sides: Vec<(SideId, [TextureId; Part::COUNT])>,
    pub buttons: Vec<Button>,
    pub lights: Vec<Light>,
    /// Each with whether it is what makes its sector busy.
    pub movers: Vec<(Mover, bool)>,
    /// How many of each take their turns in a row.
    pub turns: Vec<(Cohort, u16)>,
    /// The things to move to the heads of their lists, once all have been listed in order.
    pub raised_in_blocks: Vec<ThingId>,
    pub raised_in_sectors: Vec<ThingId>,
    pub cube_targets: Vec<ThingId>,
    pub bodies: Vec<ThingId>,
    pub taken_items: Vec<(Option<SpotId>, u32)>,
}

fn gathered<T>(mut source: impl Iterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    source.try_for_each(|item| push(&mut items, item))?;
    Ok(items)
}

fn bits_of(set: &IdSet<LineId>, lines: usize) -> Result<Vec<u32>, OutOfMemory> {
    let mut bits = filled(0, lines.div_ceil(32))?;
    (0..lines)
        .for_each(|line| bits[line / 32] |= u32::from(set.contains(LineId::from_index(line))) << (line % 32));
    Ok(bits)
}

/// Adds what must be moved to the head of a list, which starts newest first, to put it in this order.
fn note_order(raised: &mut Vec<ThingId>, list: impl Iterator<Item = ThingId>) -> Result<(), OutOfMemory> {
    let start = raised.len();
    { list }.try_for_each(|id| push(raised, id))?;
    let out_of_order =
        raised[start..].windows(2).rposition(|pair| pair[0] < pair[1]).map_or(0, |last| last + 1);
    raised.truncate(start + out_of_order);
    raised[start..].reverse();
    Ok(())
}

impl Snapshot {
    #[inline(never)]
    pub fn of(world: &World, roll: &Roll) -> Result<Self, Flaw> {
        let (things, machinery, place) = (&world.things, &world.machinery, |id: ThingId| roll.places[id]);
        let changed = world.sides.changed().iter().map(|(id, side)| (*id, side.textures()));
        let switched = changed.filter(|&(id, textures)| textures != world.sides.first()[id].textures());

        let mut snapshot = Self {
            globals: Globals {
                random: world.random,
                game_tics: world.game_tics,
                sky: world.sky,
                possible: world.progress.possible,
                leftovers: world.leftovers,
            },
            players: collected(world.players.iter().map(|player| Player {
                body: place(player.body),
                attacker: player.attacker.map(place),
                ..player.clone()
            }))?,
            noise_makers: collected(world.noise.makers.iter().map(|maker| maker.map(place)))?,
            seen_lines: bits_of(&world.seen_lines, world.map.lines.len())?,
            spent_lines: bits_of(&machinery.spent, world.map.lines.len())?,
            switched_sides: gathered(switched)?,
            buttons: collected(machinery.buttons.iter().copied())?,
            lights: collected(machinery.lights.iter().copied())?,
            movers: Vec::new(),
            turns: Vec::new(),
            raised_in_blocks: Vec::new(),
            raised_in_sectors: Vec::new(),
            cube_targets: collected(world.landmarks.cube_targets.iter().copied().map(place))?,
            bodies: gathered(world.landmarks.bodies.iter().copied().map(place))?,
            taken_items: collected(world.landmarks.taken_items.iter().copied())?,
        };
        for block in 0..world.map.blockmap.block_count() {
            note_order(&mut snapshot.raised_in_blocks, things.in_block(block).map(place))?;
        }
        for sector in world.sectors.ids() {
            note_order(&mut snapshot.raised_in_sectors, things.in_sector(sector).map(place))?;
        }
        for actor in world.agenda.actors() {
            match actor {
                Actor::Thing(id) if things.is_removed(id) => {}
                Actor::Thing(_) => snapshot.add_turn(Cohort::Things)?,
                Actor::Light(_) => snapshot.add_turn(Cohort::Lights)?,
                Actor::Mover(id) => {
                    let mover = machinery.movers[id].ok_or(DAMAGED)?;
                    push(&mut snapshot.movers, (mover, machinery.mover_of[mover.sector] == Some(id)))?;
                    snapshot.add_turn(Cohort::Movers)?;
                }
            }
        }
        Ok(snapshot)
    }

    pub fn add_turn(&mut self, cohort: Cohort) -> Result<(), OutOfMemory> {
        match self.turns.last_mut() {
            Some((last, count)) if *last == cohort && *count < u16::MAX => *count += 1,
            _ => push(&mut self.turns, (cohort, 1))?,
        }
        Ok(())
    }
}
