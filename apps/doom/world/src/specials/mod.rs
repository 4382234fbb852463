//! What a level does by itself: doors, lifts, floors, crushers, lights, switches and teleporters.

mod ceilings;
mod doors;
mod floors;
mod lifts;
mod lights;
mod lines;
mod movers;
mod walls;

use alloc::vec::Vec;

pub(crate) use self::{ceilings::*, doors::*, floors::*, lifts::*, lights::*, movers::*, walls::*};
use crate::{
    table::{collected, filled, ids, optional_ids, push, reserved},
    *,
};

ids!(LightId);
optional_ids!(MoverId);

/// The special of a sector that hurts, never kills, and ends the level when little health is left.
pub(crate) const END_OF_GAME_SECTOR: i16 = 11;
const SECRET_SECTOR: i16 = 9;
const SCROLLING_LINE: u16 = 48;
const USUAL_MOVERS: usize = 8;

#[derive(Default)]
pub(crate) struct Machinery {
    pub lights: Table<LightId, Light>,
    pub movers: Table<MoverId, Option<Mover>>,
    /// A sector that is being moved ignores most other orders.
    pub mover_of: Table<SectorId, Option<MoverId>>,
    /// The lines whose special works only once, and has.
    pub spent: IdSet<LineId>,
    pub buttons: Vec<Button>,
    pub scrolling: Vec<SideId>,
    /// As the level started, which saves are measured against.
    pub first_lights: Vec<Light>,
}

impl Machinery {
    pub fn new(map: &Map) -> Result<Self, OutOfMemory> {
        let mut scrolling = Vec::new();
        for (id, _) in map.lines.entries().filter(|(_, line)| line.special == SCROLLING_LINE) {
            push(&mut scrolling, map.line_details[id].front_side)?;
        }
        Ok(Self {
            movers: reserved(USUAL_MOVERS)?.into(),
            mover_of: filled(None, map.tags.len())?.into(),
            spent: IdSet::new(map.lines.len())?,
            scrolling,
            ..Self::default()
        })
    }
}

impl World {
    pub(crate) fn start_sector_specials(&mut self) -> Result<(), Flaw> {
        self.progress.seeds.lights = self.random;
        for sector in self.sectors.ids() {
            let special = self.sectors[sector].special;
            match special {
                1 => self.add_light(sector, Pattern::Blink, false),
                2 | 4 | 13 => self.add_light(sector, Pattern::FastStrobe, special == 13),
                3 | 12 => self.add_light(sector, Pattern::SlowStrobe, special == 12),
                8 => self.add_light(sector, Pattern::Dimming, false),
                17 => self.add_light(sector, Pattern::Flicker, false),
                10 => self.add_timed_door(sector, Machine::DoorOpenAndClose, 30),
                14 => self.add_timed_door(sector, Machine::DoorOpenLater, 5 * 60),
                SECRET_SECTOR => self.progress.possible.secrets += 1,
                _ => {}
            }
            // Of the sectors with a light or a timer, only this kind has more to do: it hurts.
            if special == 4 {
                self.sectors[sector].special = special;
            }
        }
        self.machinery.first_lights = collected(self.machinery.lights.iter().copied())?;
        self.agenda.check()
    }

    /// What the sector under a player's feet does.
    pub(crate) fn feel_floor(&mut self, id: PlayerId) {
        let Thing { sector, z, .. } = *self.body_of(id);
        let (sector, player) = (&mut self.sectors[sector], &mut self.players[id]);
        let (special, protected) = (sector.special, player.has(Power::RadiationSuit));
        let damage = match special {
            _ if z != sector.floor => return,
            7 if !protected => 5,
            5 if !protected => 10,
            4 | 16 if !protected || self.random.draw() < 5 => 20,
            END_OF_GAME_SECTOR => {
                player.is_god = false;
                20
            }
            SECRET_SECTOR => {
                (sector.special, player.score.secrets) = (0, player.score.secrets.wrapping_add(1));
                return;
            }
            _ => return,
        };
        if self.progress.time.is_multiple_of(32) {
            self.damage(self.players[id].body, None, None, damage);
        }
        if special == END_OF_GAME_SECTOR && self.players[id].health <= 10 {
            self.progress.exit = Some(Exit::Normal);
        }
    }

    fn next_tagged(&self, tag: u16, after: Option<SectorId>) -> Option<SectorId> {
        let start = after.map_or(0, |sector| sector.index() + 1);
        self.map
            .tags
            .iter()
            .skip(start)
            .position(|&each| each == tag)
            .map(|skip| SectorId::from_index(start + skip))
    }

    fn each_tagged(&mut self, tag: u16, mut visit: impl FnMut(&mut Self, SectorId)) {
        let mut latest = None;
        while let Some(sector) = self.next_tagged(tag, latest) {
            visit(self, sector);
            latest = Some(sector);
        }
    }

    /// Visits the tagged sectors that are not moving, and says whether there were any.
    fn each_idle(&mut self, tag: u16, mut visit: impl FnMut(&mut Self, SectorId)) -> bool {
        let mut any = false;
        self.each_tagged(tag, |world, sector| {
            if world.machinery.mover_of[sector].is_none() {
                any = true;
                visit(world, sector);
            }
        });
        any
    }

    fn neighbours(&self, sector: SectorId) -> impl Iterator<Item = &Sector> {
        self.map.neighbours_of(sector).iter().map(|neighbour| &self.sectors[neighbour.sector()])
    }

    /// Counts the sector's own floor too.
    fn lowest_floor_around(&self, sector: SectorId) -> Fixed {
        self.neighbours(sector).map(|next| next.floor).fold(self.sectors[sector].floor, Fixed::min)
    }

    fn highest_floor_around(&self, sector: SectorId) -> Fixed {
        self.neighbours(sector).map(|next| next.floor).fold(Fixed::from_int(-500), Fixed::max)
    }

    fn next_floor_above(&self, sector: SectorId) -> Fixed {
        let own = self.sectors[sector].floor;
        self.neighbours(sector).map(|next| next.floor).filter(|&floor| floor > own).min().unwrap_or(own)
    }

    fn lowest_ceiling_around(&self, sector: SectorId) -> Fixed {
        self.neighbours(sector).map(|next| next.ceiling).fold(Fixed::MAX, Fixed::min)
    }

    fn dimmest_light_around(&self, sector: SectorId) -> i16 {
        self.neighbours(sector).map(|next| next.light).fold(self.sectors[sector].light, i16::min)
    }
}
