//! Tells what each pixel of a view shows, by having the painter draw a copy of the world in plain colours,
//! once for each bit of the answer. It shares nothing with the tracing of edges.

use std::collections::HashMap;
use std::rc::Rc;

use doom_render::{Canvas, Colors, Graphics, PixelFormat, Renderer, Resolution};
use doom_world::{Fixed, Flags, FlatId, Line, PlayerId, TextureId, ThingId, World};
use wad::{Library, Picture};

use crate::support::*;

pub const COLUMNS: usize = 320;
pub const ROWS: usize = 168;

const GREEN: u8 = 0x70;
const RED: u16 = 0x20;
const ID_BITS: usize = 12;

#[derive(PartialEq, Eq, Hash)]
enum Surface {
    /// The terms of its line's equation, in lowest form.
    Wall([i64; 3]),
    Flat(i32),
    Sky,
}

fn wall_along(line: &Line) -> Surface {
    let [x, y, to_x, to_y] = [line.start.x, line.start.y, line.end.x, line.end.y].map(i64::from);
    let (dx, dy) = (to_x - x, to_y - y).max((x - to_x, y - to_y));
    let (mut divisor, mut rest) = (dx, dy.abs());
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    Surface::Wall([dx, dy, dx * y - dy * x].map(|term| term / divisor.max(1)))
}

fn plain_patch(colour: u8) -> Vec<u8> {
    let (header, offsets) = ([0, 1, 128, 0, 0, 0, 0, 0], 1032_u32.to_le_bytes().repeat(256));
    [&header[..], &offsets, &[0, 128], &[colour; 130], &[0xff]].concat()
}

fn green_sprite(lump: &[u8]) -> Vec<u8> {
    let (picture, mut green) = (Picture::parse(lump).unwrap(), lump.to_vec());
    for post in (0..picture.header.width).flat_map(|x| picture.column(x.into())) {
        green[post.offset - 1..=post.offset + post.pixels.len()].fill(GREEN);
    }
    green
}

fn empty_sprite(lump: &[u8]) -> Vec<u8> {
    let width = Picture::parse(lump).unwrap().header.width.into();
    [&lump[..8], &(8 + 4 * width as u32).to_le_bytes().repeat(width), &[0xff; 4]].concat()
}

/// The game without light. Textures 1 and 2, and likewise two flats, are all 0 and all 1.
fn plain_library(game: &str, sprite: fn(&[u8]) -> Vec<u8>) -> Library {
    let mut lumps = lumps_of(game);
    let place = |lumps: &Lumps, name| lumps.iter().position(|lump| lump.0 == name).unwrap();
    let sprites = place(&lumps, "S_START")..place(&lumps, "S_END");
    lumps[sprites].iter_mut().filter(|lump| !lump.1.is_empty()).for_each(|lump| lump.1 = sprite(&lump.1));
    *lump(&mut lumps, "COLORMAP") = (0..=255).collect::<Vec<u8>>().repeat(34);
    for (colour, name, flat) in [(0, "PLAIN0\0\0", "FLOOR0_1"), (1, "PLAIN1\0\0", "FLOOR0_3")] {
        lump(&mut lumps, flat).fill(colour);
        lumps.push((name[..6].into(), plain_patch(colour)));
        let names = lump(&mut lumps, "PNAMES");
        let patch = u16::from_le_bytes([names[0], names[1]]);
        names[..2].copy_from_slice(&(patch + 1).to_le_bytes());
        names.splice(4 + 8 * usize::from(patch).., name.bytes());
        let textures = lump(&mut lumps, "TEXTURE1");
        let at = u32::from_le_bytes(*textures[8 + 4 * usize::from(colour)..].first_chunk().unwrap()) as usize;
        // Its size, a spare field, and one patch in its corner.
        let fields = [64, 128, 0, 0, 1, 0, 0, patch].map(u16::to_le_bytes);
        textures[at + 12..at + 28].copy_from_slice(fields.as_flattened());
    }
    Library::open(game, Rc::<[u8]>::from(build(&lumps))).unwrap()
}

struct Painter {
    library: Library,
    graphics: Graphics,
    renderer: Renderer,
    colors: Colors,
}

impl Painter {
    fn new(library: Library) -> Self {
        let [playpal, colormap] = ["PLAYPAL", "COLORMAP"].map(|name| library.find(name).unwrap());
        let colors = Colors::load(&library, playpal, colormap, PixelFormat::Index).unwrap();
        Self { library, graphics: Graphics::new(8 << 20), renderer: Renderer::default(), colors }
    }

    /// For each pixel, the number whose bits say in which of the dressings it has the colour `set`.
    fn ids(&mut self, world: &mut World, set: u16, dress: impl Fn(&mut World, usize)) -> Vec<usize> {
        let mut ids = vec![0; COLUMNS * ROWS];
        for bit in 0..ID_BITS {
            dress(world, bit);
            let mut pixels = vec![0; Resolution::Original.frame_len()];
            let canvas = &mut Canvas::new(&mut pixels, Resolution::Original, self.colors.paints(0).unwrap());
            let Self { renderer, graphics, library, .. } = self;
            renderer.draw(canvas, graphics, library, world, PlayerId::Green, Fixed::ONE).unwrap();
            for (ids, row) in ids.chunks_mut(COLUMNS).zip(pixels.chunks(Resolution::Original.stride())) {
                ids.iter_mut().zip(row).for_each(|(id, &pixel)| *id |= usize::from(pixel == set) << bit);
            }
        }
        ids
    }
}

pub struct Stencil {
    bare: Painter,
    peopled: Painter,
}

pub struct View {
    pub world: World,
    /// For each pixel, a number for its surface. It is 0 where the painter leaves a gap.
    pub surfaces: Vec<usize>,
    pub things: Vec<Option<ThingId>>,
}

impl Stencil {
    pub fn new(game: &str) -> Self {
        let [bare, peopled] = [empty_sprite, green_sprite].map(|it| Painter::new(plain_library(game, it)));
        Self { bare, peopled }
    }

    /// Without the weapon, and without the textures that hang in openings.
    pub fn view(&mut self, original: &World) -> View {
        let mut world = World::new(original.definitions.clone(), original.edition);
        world.restore(&self.bare.library, &mut saved(original).into_iter(), &mut ()).unwrap();
        world.players[PlayerId::Green].sprites.fill(Default::default());

        let mut numbers = HashMap::from([(Surface::Sky, 1)]);
        let mut number = |surface| {
            let next = numbers.len() + 1;
            *numbers.entry(surface).or_insert(next)
        };
        let segs = world.map.segs.iter();
        let walls: Vec<_> = segs.map(|&seg| (seg, number(wall_along(&world.map.lines[seg.line])))).collect();
        let heights = world.sectors.iter().map(|sector| [sector.floor, sector.ceiling]);
        let flats: Vec<_> = heights.map(|both| both.map(|height| number(Surface::Flat(height.0)))).collect();
        assert!(numbers.len() < 1 << ID_BITS);

        let plain_flats = ["FLOOR0_1", "FLOOR0_3"].map(|name| -> FlatId {
            world
                .catalog
                .flats
                .entries()
                .find(|(_, lump)| Some(**lump) == self.bare.library.find(name))
                .unwrap()
                .0
        });
        let surfaces = self.bare.ids(&mut world, 1, |world, bit| {
            let texture = |number: usize| TextureId(1 + (number >> bit & 1) as u16);
            world.sky = texture(1);
            for &(seg, number) in &walls {
                let side = world.sides.change(seg.side).unwrap();
                side.middle = if seg.back().is_some() { TextureId::NONE } else { side.middle };
                let tiers = [&mut side.upper, &mut side.middle, &mut side.lower].into_iter();
                tiers.filter(|tier| **tier != TextureId::NONE).for_each(|tier| *tier = texture(number));
            }
            for (sector, numbers) in world.sectors.iter_mut().zip(&flats) {
                let both = [&mut sector.floor_flat, &mut sector.ceiling_flat].into_iter().zip(numbers);
                for (flat, number) in both.filter(|(flat, _)| **flat != world.catalog.sky_flat) {
                    *flat = plain_flats[number >> bit & 1];
                }
            }
        });

        let live: Vec<_> = world.live_things().collect();
        let things = self.peopled.ids(&mut world, RED, |world, bit| {
            for (number, &id) in (1..).zip(&live) {
                world.things.embody(id).unwrap();
                world.things[id].flags.remove(Flags::SHADOW);
                world.things[id].flags.set(Flags::COLOUR, number >> bit & 1 == 1);
            }
        });
        let things = things.iter().map(|number| live.get(number.checked_sub(1)?).copied()).collect();
        View { world, surfaces, things }
    }
}
