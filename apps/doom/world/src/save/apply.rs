//! Puts what was read from a save into a world, once it is known to make sense.

use super::{DAMAGED, snapshot::*};
use crate::*;

impl World {
    /// Stores the next thing of a save. It joins the level when the snapshot is applied.
    pub(super) fn add_saved(&mut self, saved: &SavedThing) -> Result<ThingId, Flaw> {
        let id = self.things.add(&saved.thing, saved.traits)?;
        self.things.clocks[id].set(saved.state, saved.tics);
        self.things.settle(id);
        Ok(id)
    }

    fn stored_things(&self) -> impl Iterator<Item = ThingId> + use<> {
        (1..self.things.slot_count()).map(ThingId::from_index)
    }

    /// Only a save can make a thing that might be a prop one that is referred to.
    fn embody_referred(&mut self) -> Result<(), OutOfMemory> {
        let referred = self.referenced()?;
        self.stored_things()
            .filter(|&id| referred.contains(id))
            .try_for_each(|id| self.things.embody(id).map(drop))
    }
}

impl Snapshot {
    /// Whether every id refers to something.
    fn is_sound(&self, world: &World) -> bool {
        let is_thing = |id: ThingId| id.index() < world.things.slot_count();
        let is_sector = |id: SectorId| id.index() < world.sectors.len();
        let is_flat = |id: FlatId| id.index() < world.catalog.flats.len();
        let is_texture = |id: TextureId| id.index() < world.catalog.textures.len();
        let is_home = |home: Option<SpotId>| home.is_none_or(|id| id.index() < world.map.spots.len());
        let things = world.stored_things().map(|id| (world.things.get(id), world.things.traits(id)));
        let of_things = world.stored_things().flat_map(|id| world.things.references(id));
        let of_players = self.players.iter().flat_map(|player| [Some(player.body), player.attacker]);
        let lists = [&self.raised_in_blocks, &self.raised_in_sectors, &self.cube_targets, &self.bodies];

        of_things.chain(of_players).chain(self.noise_makers.iter().copied()).flatten().all(is_thing)
            && lists.into_iter().flatten().copied().all(is_thing)
            && { things }.all(|(thing, traits)| is_sector(thing.sector) && is_home(traits.home))
            && self.taken_items.iter().all(|&(home, _)| is_home(home))
            && self.players.iter().all(|player| player.extra_light <= 2 && player.fixed_colormap <= 32)
            && world.sectors.iter().all(|sector| is_flat(sector.floor_flat) && is_flat(sector.ceiling_flat))
            && self.lights.iter().all(|light| is_sector(light.sector))
            && self.movers.iter().all(|(mover, _)| is_sector(mover.sector) && is_flat(mover.flat))
            && self
                .buttons
                .iter()
                .all(|each| each.line.index() < world.map.lines.len() && is_texture(each.texture))
            && self.switched_sides.iter().all(|(id, all)| {
                id.index() < world.sides.first().len() && all.iter().copied().all(is_texture)
            })
            && is_texture(self.globals.sky)
    }

    /// Takes over a world that holds the save's level, sectors and things.
    pub fn apply(self, world: &mut World, observer: &mut dyn Observer) -> Result<(), Flaw> {
        if !self.is_sound(world) {
            return Err(DAMAGED);
        }
        self.apply_walls(world)?;
        self.apply_actors(world, observer)?;
        let listing = |world: &World, id| {
            (!world.things.is_removed(id)).then(|| world.listing_of(&world.things.get(id)))
        };
        for &id in &self.raised_in_blocks {
            world.things.raise_in_block(id, listing(world, id).and_then(|it| it.block).ok_or(DAMAGED)?);
        }
        for &id in &self.raised_in_sectors {
            world.things.raise_in_sector(id, listing(world, id).and_then(|it| it.sector).ok_or(DAMAGED)?);
        }
        Globals {
            random: world.random,
            game_tics: world.game_tics,
            sky: world.sky,
            possible: world.progress.possible,
            leftovers: world.leftovers,
        } = self.globals;
        world.players.clone_from_slice(&self.players);
        world.machinery.buttons = self.buttons;
        world.noise.makers.copy_from_slice(&self.noise_makers);
        world.landmarks.cube_targets = self.cube_targets.into();
        world.landmarks.taken_items = self.taken_items.into();
        self.bodies.into_iter().try_for_each(|id| world.landmarks.bodies.push_back(id)).or(Err(DAMAGED))?;
        world.embody_referred()?;
        world.agenda.check()
    }

    fn apply_walls(&self, world: &mut World) -> Result<(), OutOfMemory> {
        for (bits, set) in
            [(&self.seen_lines, &world.seen_lines), (&self.spent_lines, &world.machinery.spent)]
        {
            let members =
                world.map.lines.ids().filter(|line| bits[line.index() / 32] >> (line.index() % 32) & 1 != 0);
            members.for_each(|line| _ = set.insert(line));
        }
        for &(id, [upper, middle, lower]) in &self.switched_sides {
            let side = world.sides.change(id)?;
            *side = Side { upper, middle, lower, ..*side };
        }
        world.scroll_walls(world.progress.time);
        world.catalog.animate(world.progress.time.saturating_sub(1));
        Ok(())
    }

    fn apply_actors(&self, world: &mut World, observer: &mut dyn Observer) -> Result<(), Flaw> {
        world.machinery.lights.0.clear();
        world.machinery.movers.0.clear();
        world.machinery.mover_of.fill(None);
        let (mut things, mut lights, mut movers) =
            (world.stored_things(), self.lights.iter(), self.movers.iter());
        for cohort in
            self.turns.iter().flat_map(|&(cohort, count)| core::iter::repeat_n(cohort, count.into()))
        {
            match cohort {
                Cohort::Things => world.enlist(things.next().ok_or(DAMAGED)?),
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
        for id in things {
            world.things.mark_removed(id);
            world.agenda.bury(id);
        }
        Ok(())
    }
}
