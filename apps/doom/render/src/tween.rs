//! Shows the world part of the way from one tic to the next, without touching it.

use alloc::vec::Vec;

use doom_world::{Angle, Fixed, Id, Kind, Layer, OutOfMemory, PlayerId, Point, Sector, ThingId, World};

/// What moves further than this in a tic has teleported, or is a new thing in an old one's slot.
const LONGEST_STEP: Fixed = Fixed::from_int(64);

#[derive(Clone, Copy)]
pub struct Place {
    pub at: Point,
    pub z: Fixed,
}

/// What a player sees from.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub eye: Place,
    pub angle: Angle,
    pub weapon: [Point; Layer::COUNT],
}

impl Viewpoint {
    fn of(world: &World, player: PlayerId) -> Self {
        let player = &world.players[player as usize];
        let body = &world.things[player.body];
        let weapon = player.sprites.each_ref().map(|sprite| sprite.at);
        Self { eye: Place { at: body.at, z: player.view_z }, angle: body.angle, weapon }
    }
}

/// All that moves, as it was before the last tic.
#[derive(Default)]
pub struct Past {
    viewpoint: Option<(PlayerId, Viewpoint)>,
    things: Vec<Option<(Kind, Place)>>,
    heights: Vec<(Fixed, Fixed)>,
    /// The world's sectors at the heights of the moment.
    sectors: Vec<Sector>,
}

impl Past {
    pub fn remember(&mut self, world: &World, player: PlayerId) -> Result<(), OutOfMemory> {
        self.forget();
        let thing = |id| {
            let thing = world.things.body(id).filter(|_| !world.things.is_removed(id))?;
            Some((thing.kind, Place { at: thing.at, z: thing.z }))
        };
        refill(&mut self.things, (0..world.things.slot_count()).map(ThingId::from_index).map(thing))?;
        refill(&mut self.heights, world.sectors.iter().map(|sector| (sector.floor, sector.ceiling)))?;
        self.viewpoint = Some((player, Viewpoint::of(world, player)));
        Ok(())
    }

    pub fn forget(&mut self) {
        self.viewpoint = None;
    }

    /// The moment that lies `progress` of the way from this past to the world's present.
    pub fn moment<'a>(
        &'a mut self,
        world: &'a World,
        player: PlayerId,
        progress: Fixed,
    ) -> Result<Moment<'a>, OutOfMemory> {
        let now = Viewpoint::of(world, player);
        let present = Moment { viewpoint: now, sectors: &world.sectors, things: &[], progress };
        let usable = |&(whose, before): &(PlayerId, Viewpoint)| {
            progress < Fixed::ONE
                && whose == player
                && before.eye.at.axis_distance(now.eye.at) <= LONGEST_STEP
        };
        let Some((_, before)) =
            self.viewpoint.filter(usable).filter(|_| self.heights.len() == world.sectors.len())
        else {
            return Ok(present);
        };

        let between = |(sector, &(floor, ceiling)): (&Sector, &(Fixed, Fixed))| Sector {
            floor: present.blend(floor, sector.floor),
            ceiling: present.blend(ceiling, sector.ceiling),
            ..*sector
        };
        refill(&mut self.sectors, world.sectors.iter().zip(&self.heights).map(between))?;
        let turn = Fixed((now.angle - before.angle).0 as i32) * progress;
        let viewpoint = Viewpoint {
            eye: present.blend_place(before.eye, now.eye),
            angle: before.angle + Angle(turn.0 as u32),
            weapon: core::array::from_fn(|layer| {
                present.blend_point(before.weapon[layer], now.weapon[layer])
            }),
        };
        Ok(Moment { viewpoint, sectors: &self.sectors, things: &self.things, progress })
    }
}

/// All that moves, where it is drawn.
pub struct Moment<'a> {
    pub viewpoint: Viewpoint,
    pub sectors: &'a [Sector],
    things: &'a [Option<(Kind, Place)>],
    progress: Fixed,
}

impl Moment<'_> {
    #[inline]
    pub fn place_of(&self, world: &World, id: ThingId) -> Place {
        let thing = world.things.glance(id);
        let now = Place { at: thing.at, z: thing.z };
        match self.things.get(id.index()) {
            Some(&Some((kind, before))) if kind == thing.kind => self.blend_place(before, now),
            _ => now,
        }
    }

    fn blend(&self, before: Fixed, now: Fixed) -> Fixed {
        if (now - before).abs() > LONGEST_STEP { now } else { before + (now - before) * self.progress }
    }

    fn blend_point(&self, before: Point, now: Point) -> Point {
        if before.axis_distance(now) > LONGEST_STEP { now } else { before + (now - before) * self.progress }
    }

    #[inline(never)]
    fn blend_place(&self, before: Place, now: Place) -> Place {
        Place { at: self.blend_point(before.at, now.at), z: self.blend(before.z, now.z) }
    }
}

fn refill<T>(items: &mut Vec<T>, source: impl ExactSizeIterator<Item = T>) -> Result<(), OutOfMemory> {
    items.clear();
    items.try_reserve(source.len()).map_err(|_| OutOfMemory)?;
    items.extend(source);
    Ok(())
}
