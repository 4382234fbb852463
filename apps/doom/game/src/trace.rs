//! What a demo computes and draws on each tic, in a form that other ports can be compared with.
//! docs/doom.md defines the columns.

use alloc::{format, string::String, vec, vec::Vec};

use crc32fast::Hasher;
use doom_render::{Audit, HEIGHT, PixelFormat, Resolution, WIDTH};
use doom_world::{Fixed, World};

use crate::{Error, Event, Frame, Game, Host, Options, Stage, screens::BAR_TOP};

pub const HEADER: &str = "tic\tgamestate\tmap\trng\tx\ty\tz\tangle\thealth\tarmor\tweapon\tkills\tmobjs\tmobj_crc\t\
    sector_crc\tpalette\tview_crc\tbar_crc\trgb565_crc";

const GRAPHICS_BUDGET: usize = 32 << 20;

pub struct Tracer {
    pub game: Game,
    audit: Audit,
    pixels: Vec<u16>,
    stamp: u32,
    tics: u32,
}

impl Tracer {
    /// `arguments` name the files and a `-timedemo`.
    pub fn new(arguments: &[&str], host: &mut dyn Host) -> Result<Self, Error> {
        let options = Options::parse(arguments.iter().chain(&["-trace", "-nosound"]))?;
        let game = Game::new(&options, PixelFormat::Index, GRAPHICS_BUDGET, host)?;
        Ok(Self {
            game,
            audit: Audit::new(GRAPHICS_BUDGET)?,
            pixels: vec![0; Resolution::Original.frame_len()],
            stamp: 0,
            tics: 0,
        })
    }

    /// Runs a tic, and gives the columns up to `palette`. `None` at the end of the demo.
    pub fn tick(&mut self, host: &mut dyn Host) -> Result<Option<String>, Error> {
        let game = &mut self.game;
        game.tick(host)?;
        let ended = core::iter::from_fn(|| game.next_event()).any(|event| matches!(event, Event::Timed(_)));
        let Some((world, player)) = game.world().zip(game.player()).filter(|_| !ended) else {
            return Ok(None);
        };
        let (body, tic) = (&world.things[player.body], self.tics);
        self.tics += 1;
        Ok(Some(format!(
            "{tic}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{:08x}\t{:08x}\t{}",
            game.stage() as u8,
            world.level,
            world.random.0,
            body.at.x.0,
            body.at.y.0,
            body.z.0,
            body.angle.0,
            player.health,
            player.armor,
            player.weapon as u8,
            player.score.kills,
            world.live_things().count(),
            things_crc(world),
            sectors_crc(world),
            game.palette(),
        )))
    }

    /// Draws the tic, and gives the last three columns.
    pub fn draw(&mut self) -> Result<String, Error> {
        self.game.draw(
            Frame { pixels: &mut self.pixels, stamp: &mut self.stamp, zeroes_lines: false },
            Fixed::ONE,
        )?;
        if self.game.stage() == Stage::Finale {
            return Ok("-\t-\t-".into());
        }
        let palette = self.game.rgb565().map(u16::to_le_bytes);
        let [mut view, mut bar, mut whole] = [(); 3].map(|()| Hasher::new());
        for (y, row) in (0..HEIGHT).zip(self.pixels.chunks(Resolution::Original.stride())) {
            let indices: [u8; WIDTH as usize] = core::array::from_fn(|x| row[x] as u8);
            if y < BAR_TOP { &mut view } else { &mut bar }.update(&indices);
            whole.update(indices.map(|index| palette[usize::from(index)]).as_flattened());
        }
        let [view, bar, whole] = [view, bar, whole].map(Hasher::finalize);
        let game = &self.game;
        if game.stage() == Stage::Level
            && !self.audit.is_defined(game.library(), &game.world, game.viewpoint)?
        {
            return Ok(format!("-\t{bar:08x}\t-"));
        }
        Ok(format!("{view:08x}\t{bar:08x}\t{whole:08x}"))
    }
}

fn crc_of<const N: usize>(records: impl Iterator<Item = [i32; N]>) -> u32 {
    let mut hasher = Hasher::new();
    records.for_each(|record| hasher.update(record.map(i32::to_le_bytes).as_flattened()));
    hasher.finalize()
}

pub fn things_crc(world: &World) -> u32 {
    crc_of(world.live_things().map(|id| {
        let (things, thing) = (&world.things, world.things.get(id));
        let [x, y, z] = [thing.at.x.0, thing.at.y.0, thing.z.0];
        let [east, north, up] = [thing.velocity.x.0, thing.velocity.y.0, thing.climb.0];
        let (state, tics, flags) =
            (things.state(id).number().into(), things.tics(id).into(), thing.flags.bits());
        [
            thing.kind as i32,
            x,
            y,
            z,
            thing.angle.0 as i32,
            east,
            north,
            up,
            things.health(id),
            state,
            tics,
            flags as i32,
        ]
    }))
}

pub fn sectors_crc(world: &World) -> u32 {
    crc_of(
        world
            .sectors
            .iter()
            .map(|sector| [sector.floor.0, sector.ceiling.0, sector.light.into(), sector.special.into()]),
    )
}
