//! Reads the original's saved games, the `.dsg` files.
//!
//! Those are dumps of its structures, so they are read here as runs of 32-bit words. They lack the
//! random generator, every monster's target, and switches that were about to spring back.

use alloc::vec::Vec;

use wad::Library;

use super::{DAMAGED, LoadError, Summary, record::Record, snapshot::*};
use crate::{
    map::{outline, words},
    specials::*,
    table::push,
    *,
};

const DESCRIPTION_SIZE: usize = 24;
const VERSION: &[u8] = b"version 109\0";
const PLAYER_WORDS: usize = 70;
const SEEN: u16 = LineFlags::ALWAYS_ON_MAP.bits();
const END_OF_SPECIALS: u8 = 7;
const END_OF_FILE: u8 = 0x1d;

struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    fn take<const N: usize>(&mut self) -> Result<&'a [u8; N], Flaw> {
        let taken = self.bytes.get(self.position..).and_then(<[u8]>::first_chunk);
        self.position += N;
        taken.ok_or(Flaw::Damaged("this saved game is cut short"))
    }

    fn shorts<const N: usize>(&mut self) -> Result<[u16; N], Flaw> {
        let mut shorts = [0; N];
        shorts.iter_mut().try_for_each(|short| self.take::<2>().map(|bytes| [*short] = words(bytes)))?;
        Ok(shorts)
    }

    fn words<const N: usize>(&mut self) -> Result<[i32; N], Flaw> {
        let mut words = [0; N];
        words.iter_mut().try_for_each(|word| self.take().map(|bytes| *word = i32::from_le_bytes(*bytes)))?;
        Ok(words)
    }

    /// The start of a structure, which is aligned.
    fn structure<const N: usize>(&mut self) -> Result<[i32; N], Flaw> {
        self.position = self.position.next_multiple_of(4);
        self.words()
    }

    fn header(bytes: &'a [u8], edition: Edition) -> Result<(Self, Summary), Flaw> {
        let mut cursor = Self { bytes, position: DESCRIPTION_SIZE };
        if !cursor.take::<16>()?.starts_with(VERSION) {
            return Err(Flaw::Damaged("this is not a saved game of Doom 1.9"));
        }
        let &[skill, episode, map, a, b, c, d, high, middle, low] = cursor.take()?;
        let setup = Setup {
            present: [a, b, c, d].map(|flag| flag != 0),
            ..Setup::solo(Skill::numbered(skill).ok_or(DAMAGED)?)
        };
        if setup.players().count() > 1 {
            return Err(Flaw::Damaged("this is a saved network game"));
        }
        let summary = Summary {
            setup,
            level: edition.level(episode, map),
            time: u32::from_be_bytes([0, high, middle, low]),
        };
        Ok((cursor, summary.checked()?))
    }
}

impl Summary {
    /// Of a `.dsg` file. `None` if it was saved on a map that these WADs do not have.
    pub fn of_original(library: &Library, edition: Edition, save: &[u8]) -> Result<Option<Self>, Flaw> {
        let (mut cursor, summary) = Cursor::header(save, edition)?;
        let marker = library.find(summary.level.lump_name());
        let Some((sectors, lines)) = marker.and_then(|marker| outline(library, marker).ok()) else {
            return Ok(None);
        };
        cursor.structure::<PLAYER_WORDS>()?;
        let fits = sectors.iter().all(|&tag| cursor.shorts::<7>().is_ok_and(|sector| sector[6] == tag))
            && lines.iter().all(|&(tag, sides)| {
                let line = cursor.shorts::<3>();
                cursor.position += 10 * sides;
                line.is_ok_and(|line| line[2] == tag)
            })
            && cursor.take() == Ok(&[1]);
        Ok(fits.then_some(summary))
    }
}

impl World {
    /// Loads a `.dsg` file. After a failure the world has no level.
    pub fn import(
        &mut self,
        library: &Library,
        save: &[u8],
        observer: &mut dyn Observer,
    ) -> Result<(), LoadError> {
        let (mut cursor, Summary { setup, level, time }) = Cursor::header(save, self.edition)?;
        self.start(library, setup, level, observer)?;
        self.progress.time = time;
        let mut snapshot = self.blank_for_save()?;
        read_player(&mut cursor, &mut snapshot.players[PlayerId::Green as usize])?;
        self.read_map(library, &mut cursor, &mut snapshot)?;
        self.read_actors(library, &mut cursor, &mut snapshot)?;
        snapshot.apply(self, observer)?;
        self.find_cube_targets();
        Ok(())
    }

    fn read_map(
        &mut self,
        library: &Library,
        cursor: &mut Cursor,
        snapshot: &mut Snapshot,
    ) -> Result<(), Flaw> {
        let flat = |number: u16, usual| self.catalog.flat_numbered(library, number.into()).unwrap_or(usual);
        for sector in self.sectors.iter_mut() {
            let [floor, ceiling, floor_flat, ceiling_flat, light, special, _] = cursor.shorts()?;
            *sector = Sector {
                floor: (floor as i16).into(),
                ceiling: (ceiling as i16).into(),
                floor_flat: flat(floor_flat, sector.floor_flat),
                ceiling_flat: flat(ceiling_flat, sector.ceiling_flat),
                light: light as i16,
                special: special as i16,
            };
        }
        for (index, (line, details)) in self.map.lines.iter().zip(self.map.line_details.iter()).enumerate() {
            let [flags, special, _] = cursor.shorts()?;
            snapshot.seen_lines[index / 32] |= u32::from(flags & SEEN != 0) << (index % 32);
            snapshot.spent_lines[index / 32] |= u32::from(special != line.special) << (index % 32);
            for id in [Some(details.front_side), details.back_side()].into_iter().flatten() {
                let ([_, _, upper, lower, middle], side) = (cursor.shorts()?.map(TextureId), self.sides[id]);
                if [upper, middle, lower] != side.textures() {
                    push(&mut snapshot.switched_sides, (id, [upper, middle, lower]))?;
                }
            }
        }
        Ok(())
    }

    fn read_actors(
        &mut self,
        library: &Library,
        cursor: &mut Cursor,
        snapshot: &mut Snapshot,
    ) -> Result<(), Flaw> {
        // The original forgets flickering fires. Here they start afresh.
        snapshot.lights.retain(|light| light.pattern == Pattern::Flicker);
        (snapshot.movers, snapshot.turns) = Default::default();
        (0..snapshot.lights.len()).try_for_each(|_| snapshot.add_turn(Cohort::Lights))?;
        snapshot.players[PlayerId::Green as usize].body = ThingId::NOBODY;
        while cursor.take()? == &[1] {
            let saved = self.read_thing(cursor)?;
            let id = self.add_saved(&saved)?;
            snapshot.add_turn(Cohort::Things)?;
            if let Some(player) = saved.thing.player {
                snapshot.players[player as usize].body = id;
            }
        }
        loop {
            match *cursor.take()? {
                [END_OF_SPECIALS] => break,
                [class @ 4..=6] => {
                    push(&mut snapshot.lights, read_light(cursor, class)?)?;
                    snapshot.add_turn(Cohort::Lights)?;
                }
                [class @ 0..=3] => {
                    let flat =
                        |number: u16| self.catalog.flat_numbered(library, number.into()).unwrap_or_default();
                    push(&mut snapshot.movers, (read_mover(cursor, class, flat)?, true))?;
                    snapshot.add_turn(Cohort::Movers)?;
                }
                _ => return Err(DAMAGED),
            }
        }
        let has_player = snapshot.players[PlayerId::Green as usize].body != ThingId::NOBODY;
        if cursor.take()? == &[END_OF_FILE] && has_player { Ok(()) } else { Err(DAMAGED) }
    }

    fn read_thing(&self, cursor: &mut Cursor) -> Result<SavedThing, Flaw> {
        let [_, _, _, x, y, z, _, _, angle, _, _, _, _, _, floor, ceiling, radius, height] =
            cursor.structure()?;
        let [east, north, climb, _, kind, _, tics, state, flags, health] = cursor.words()?;
        let [heading, steps, _, reaction_time, grudge, player, watching] = cursor.words()?;
        let [home_x, home_y, degrees, number, _, _, _] = cursor.shorts()?.map(|short| short as i16);
        let is_home = |spot: &Spot| {
            (spot.at, spot.degrees, spot.editor_number) == (Vertex { x: home_x, y: home_y }, degrees, number)
        };
        let (at, short) =
            (Point::new(Fixed(x), Fixed(y)), |word: i32| word.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
        let thing = Thing {
            at,
            z: Fixed(z),
            angle: Angle(angle as u32),
            velocity: Point::new(Fixed(east), Fixed(north)),
            climb: Fixed(climb),
            floor: Fixed(floor),
            ceiling: Fixed(ceiling),
            radius: Fixed(radius),
            height: Fixed(height),
            flags: Flags::from_bits_retain(flags as u32),
            sector: self.map.sector_at(at),
            kind: Kind::numbered(kind).ok_or(DAMAGED)?,
            player: (player == 1).then_some(PlayerId::Green),
            heading: Heading::numbered(heading),
            steps: short(steps),
            reaction_time: short(reaction_time),
            grudge: grudge as u8,
            watching: PlayerId::numbered(watching).ok_or(DAMAGED)?,
            ..Thing::BLANK
        };
        let traits = Traits {
            health,
            quarry: None,
            home: self.map.spots.iter().position(is_home).map(SpotId::from_index),
        };
        Ok(SavedThing { thing, traits, state: StateId::numbered(state).ok_or(DAMAGED)?, tics: short(tics) })
    }
}

fn read_player(cursor: &mut Cursor, player: &mut Player) -> Result<(), Flaw> {
    let [_, life, _, _] = cursor.structure()?;
    let body: [i32; 20] = cursor.words()?;
    let [_, _, _, _, weapon, next_weapon] = cursor.words()?;
    let arsenal: [i32; 19] = cursor.words()?;
    let [cheats, refires, kills, items, secrets, _, hurt, bonus, _, light, colormap, _] = cursor.words()?;
    let sprites: [i32; 9] = cursor.words()?;

    // Our own record lists the fields in the same order, but for those that are spelled out here.
    let next_weapon = if Weapon::numbered(next_weapon).is_some() { next_weapon } else { -1 };
    let tally = [
        cheats & 2,
        cheats & 1,
        refires,
        kills,
        items,
        secrets,
        0,
        0,
        0,
        0,
        hurt,
        bonus,
        -1,
        light,
        colormap,
    ];
    let words: Vec<i32> =
        [&[0, life, 0, 0, 0, 0][..], &body, &[weapon, next_weapon], &arsenal, &tally, &sprites].concat();
    player.assign(&words).ok_or(DAMAGED)
}

fn read_light(cursor: &mut Cursor, class: u8) -> Result<Light, Flaw> {
    let [_, _, _, sector, first, second, third] = cursor.structure()?;
    let (pattern, countdown, dark, bright) = match class {
        4 => cursor.words::<2>().map(|_| (Pattern::Blink, first, third, second))?,
        5 => match cursor.words()? {
            [15, _] => (Pattern::FastStrobe, first, second, third),
            _ => (Pattern::SlowStrobe, first, second, third),
        },
        _ => (if third < 0 { Pattern::Dimming } else { Pattern::Brightening }, 1, first, second),
    };
    Ok(Light {
        sector: SectorId(sector as u16),
        pattern,
        countdown: countdown as u8,
        dark: dark as i16,
        bright: bright as i16,
    })
}

fn read_mover(cursor: &mut Cursor, class: u8, flat: impl Fn(u16) -> FlatId) -> Result<Mover, Flaw> {
    use Machine::*;
    const CEILINGS: [Machine; 6] = [Ceiling, Ceiling, BlockedCeiling, Crusher, FastCrusher, SilentCrusher];
    const DOORS: [Machine; 8] = [
        DoorOpenAndClose,
        DoorCloseAndReopen,
        DoorClose,
        DoorOpen,
        DoorOpenLater,
        DoorOpenAndClose,
        DoorOpen,
        DoorClose,
    ];
    const LIFTS: [Machine; 5] = [PerpetualLift, Lift, RisingLift, RisingLift, Lift];
    /// By direction, from -1.
    const MOTIONS: [Motion; 4] = [Motion::Down, Motion::Waiting, Motion::Up, Motion::Waiting];
    fn pick<T: Copy>(choices: &[T], number: i32) -> Result<T, Flaw> {
        choices.get(number as usize).copied().ok_or(DAMAGED)
    }
    let mover = |machine, sector: i32, direction: i32, speed, [low, high]: [i32; 2]| {
        let motion = pick(&MOTIONS, direction.wrapping_add(1))?;
        Ok::<_, Flaw>(Mover {
            low: Fixed(low),
            ..Mover::new(machine, SectorId(sector as u16), motion, Fixed(speed), Fixed(high))
        })
    };
    cursor.structure::<3>()?;
    Ok(match class {
        0 => {
            let [sort, sector, low, high, speed, crush, direction, _, former] = cursor.words()?;
            let (halted, crushes) = (direction == 0, crush != 0);
            Mover {
                halted,
                crushes,
                ..mover(
                    pick(&CEILINGS, sort)?,
                    sector,
                    if halted { former } else { direction },
                    speed,
                    [low, high],
                )?
            }
        }
        1 => {
            let [sort, sector, top, speed, direction, _, countdown] = cursor.words()?;
            Mover { countdown, ..mover(pick(&DOORS, sort)?, sector, direction, speed, [top; 2])? }
        }
        2 => {
            let ([sort, crush, sector, direction, special], [texture]) = (cursor.words()?, cursor.shorts()?);
            let [end, speed] = cursor.words()?;
            let machine = if matches!((sort, direction), (6, -1) | (11, 1)) { FloorAndChange } else { Floor };
            let floor = mover(machine, sector, direction, speed, [end; 2])?;
            Mover { crushes: crush == 1, flat: flat(texture), special: special as i16, ..floor }
        }
        _ => {
            let [sector, speed, low, high, wait, countdown, status, _, _, _, sort] = cursor.words()?;
            Mover {
                wait,
                countdown,
                ..mover(pick(&LIFTS, sort)?, sector, pick(&[1, -1, 0], status)?, speed, [low, high])?
            }
        }
    })
}
