//! All that changes during a level, in the game's own terms and apart from how it is stored.

use alloc::vec::Vec;

use super::DAMAGED;
use crate::{
    agenda::Actor,
    specials::*,
    table::{collected, filled, push},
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
    pub const BLANK: Self = Self {
        thing: Thing::BLANK,
        traits: Traits { health: 0, quarry: None, home: None },
        state: StateId::NULL,
        tics: 0,
    };
}

/// Here a thing's id is its place in `things`, counted from 1.
pub struct Snapshot {
    pub globals: Globals,
    pub players: [Player; PlayerId::COUNT],
    pub sectors: Vec<Sector>,
    pub noise_makers: Vec<Option<ThingId>>,
    /// A bit for each line.
    pub seen_lines: Vec<u32>,
    pub spent_lines: Vec<u32>,
    pub switched_sides: Vec<(SideId, [TextureId; Part::COUNT])>,
    pub buttons: Vec<Button>,
    /// Those that take turns, in order, then the removed ones that are still referred to.
    pub things: Vec<SavedThing>,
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
    pub fn of(world: &World) -> Result<Self, Flaw> {
        let (things, machinery, listed) =
            (&world.things, &world.machinery, IdSet::new(world.things.slot_count())?);
        let removed = world
            .references()
            .filter(|&id| id != ThingId::NOBODY && things.is_removed(id) && listed.insert(id));
        let order = gathered(world.live_things().chain(removed))?;
        let mut places: Table<ThingId, _> = filled(ThingId::NOBODY, things.slot_count())?.into();
        (1..).zip(&order).for_each(|(place, &id)| places[id] = ThingId::from_index(place));
        let place = |id: ThingId| places[id];
        let saved = |&id: &ThingId| {
            let follow = |reference: Option<ThingId>| reference.filter(|_| !things.is_removed(id)).map(place);
            let (thing, traits) = (things[id], *things.traits(id));
            SavedThing {
                thing: Thing { target: follow(thing.target), next_in_block: None, ..thing },
                traits: Traits { quarry: follow(traits.quarry), ..traits },
                state: things.state(id),
                tics: things.tics(id),
            }
        };
        let switched = world.sides.entries().filter(|&(id, _)| machinery.switched.contains(id));

        let mut snapshot = Self {
            globals: Globals {
                random: world.random,
                game_tics: world.game_tics,
                sky: world.sky,
                possible: world.progress.possible,
                leftovers: world.leftovers,
            },
            players: (world.players.clone()).map(|player| Player {
                body: place(player.body),
                attacker: player.attacker.map(place),
                ..player
            }),
            sectors: collected(world.sectors.iter().copied())?,
            noise_makers: collected(world.noise.makers.iter().map(|maker| maker.map(place)))?,
            seen_lines: bits_of(&world.seen_lines, world.map.lines.len())?,
            spent_lines: bits_of(&machinery.spent, world.map.lines.len())?,
            switched_sides: gathered(switched.map(|(id, side)| (id, [side.upper, side.middle, side.lower])))?,
            buttons: collected(machinery.buttons.iter().copied())?,
            things: collected(order.iter().map(saved))?,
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

    /// Whether every id refers to something.
    fn is_sound(&self, world: &World) -> bool {
        let is_thing = |id: ThingId| id.index() <= self.things.len();
        let is_sector = |id: SectorId| id.index() < self.sectors.len();
        let is_flat = |id: FlatId| id.index() < world.catalog.flats.len();
        let is_texture = |id: TextureId| id.index() < world.catalog.textures.len();
        let is_home = |home: Option<SpotId>| home.is_none_or(|id| id.index() < world.map.spots.len());
        let of_things = self.things.iter().flat_map(|saved| [saved.thing.target, saved.traits.quarry]);
        let of_players = self.players.iter().flat_map(|player| [Some(player.body), player.attacker]);
        let lists = [&self.raised_in_blocks, &self.raised_in_sectors, &self.cube_targets, &self.bodies];

        of_things.chain(of_players).chain(self.noise_makers.iter().copied()).flatten().all(is_thing)
            && lists.into_iter().flatten().copied().all(is_thing)
            && self.things.iter().all(|saved| is_sector(saved.thing.sector) && is_home(saved.traits.home))
            && self.taken_items.iter().all(|&(home, _)| is_home(home))
            && self.players.iter().all(|player| player.extra_light <= 2 && player.fixed_colormap <= 32)
            && self.sectors.iter().all(|sector| is_flat(sector.floor_flat) && is_flat(sector.ceiling_flat))
            && self.lights.iter().all(|light| is_sector(light.sector))
            && self.movers.iter().all(|(mover, _)| is_sector(mover.sector) && is_flat(mover.flat))
            && self
                .buttons
                .iter()
                .all(|each| each.line.index() < world.map.lines.len() && is_texture(each.texture))
            && self
                .switched_sides
                .iter()
                .all(|(id, all)| id.index() < world.sides.len() && all.iter().copied().all(is_texture))
            && is_texture(self.globals.sky)
    }

    /// Takes over a world in which the same level has just been loaded.
    pub fn apply(self, world: &mut World, observer: &mut dyn Observer) -> Result<(), Flaw> {
        if !self.is_sound(world) {
            return Err(DAMAGED);
        }
        world.sectors.copy_from_slice(&self.sectors);
        self.apply_walls(world);
        self.apply_actors(world, observer)?;
        for &id in &self.raised_in_blocks {
            let block = world.block_of(id).filter(|_| !world.things.is_removed(id)).ok_or(DAMAGED)?;
            world.things.leave_block(id, Some(block));
            world.things.join_block(id, Some(block));
        }
        for &id in &self.raised_in_sectors {
            if !world.things.is_removed(id) {
                world.things.leave_sector(id);
                world.things.join_sector(id);
            }
        }
        Globals {
            random: world.random,
            game_tics: world.game_tics,
            sky: world.sky,
            possible: world.progress.possible,
            leftovers: world.leftovers,
        } = self.globals;
        (world.players, world.machinery.buttons) = (self.players, self.buttons);
        world.noise.makers = self.noise_makers.into();
        world.landmarks.cube_targets = self.cube_targets.into();
        world.landmarks.taken_items = self.taken_items.into();
        self.bodies.into_iter().try_for_each(|id| world.landmarks.bodies.push_back(id)).or(Err(DAMAGED))?;
        world.agenda.check()
    }

    fn apply_walls(&self, world: &mut World) {
        for (bits, set) in
            [(&self.seen_lines, &world.seen_lines), (&self.spent_lines, &world.machinery.spent)]
        {
            let members =
                world.map.lines.ids().filter(|line| bits[line.index() / 32] >> (line.index() % 32) & 1 != 0);
            members.for_each(|line| _ = set.insert(line));
        }
        for &(id, [upper, middle, lower]) in &self.switched_sides {
            world.sides[id] = Side { upper, middle, lower, ..world.sides[id] };
            world.machinery.switched.insert(id);
        }
        world.scroll_walls(world.progress.time);
        world.catalog.animate(world.progress.time.saturating_sub(1));
    }

    fn apply_actors(&self, world: &mut World, observer: &mut dyn Observer) -> Result<(), Flaw> {
        world.clear_things()?;
        (world.machinery.lights, world.machinery.movers) = Default::default();
        world.machinery.mover_of.fill(None);
        let (mut things, mut lights, mut movers) =
            (self.things.iter(), self.lights.iter(), self.movers.iter());
        for cohort in
            self.turns.iter().flat_map(|&(cohort, count)| core::iter::repeat_n(cohort, count.into()))
        {
            match cohort {
                Cohort::Things => {
                    let saved = things.next().ok_or(DAMAGED)?;
                    let id = world.admit(saved.thing, saved.traits);
                    world.things.clocks[id].set(saved.state, saved.tics);
                }
                Cohort::Lights => world.admit_light(*lights.next().ok_or(DAMAGED)?),
                Cohort::Movers => {
                    let &(mover, is_owner) = movers.next().ok_or(DAMAGED)?;
                    let before = world.machinery.mover_of[mover.sector];
                    let id = world.add_mover(mover);
                    world.machinery.mover_of[mover.sector] = if is_owner { id } else { before };
                }
            }
            observer.keep_alive();
        }
        for saved in things {
            let id = world.things.add(saved.thing, saved.traits)?;
            world.things.clocks[id].set(saved.state, saved.tics);
            world.things.mark_removed(id);
            world.agenda.bury(id);
        }
        Ok(())
    }
}
