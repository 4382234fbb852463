//! A renderer that is short of memory, at places all over the shareware maps.

use doom_render::{Canvas, Colors, Graphics, PixelFormat, Renderer, Resolution};
use doom_world::{Angle, Definitions, Edition, Fixed, Level, PlayerId, Setup, Skill, World};
use wad::Library;

const SMALL_BUDGET: usize = 10 << 10;

/// Stands before every `stride`th seg of each map, with all doors open, and looks four ways.
fn tour(stride: usize, mut check: impl FnMut(&mut dyn FnMut(&mut Renderer) -> Vec<u16>)) {
    let bytes = std::fs::read(concat!(env!("HELLCAT_WADS"), "/doom1.wad")).unwrap();
    let library = Library::open("doom1.wad", bytes).unwrap();
    let [playpal, colormap] = ["PLAYPAL", "COLORMAP"].map(|name| library.find(name).unwrap());
    let mut colors = Colors::load(&library, playpal, colormap, PixelFormat::Rgb565).unwrap();
    let paints = colors.paints(0).unwrap();
    let mut graphics = Graphics::new(32 << 20);
    for map in 1..=9 {
        let mut world = World::new(Definitions::default(), Edition::Shareware);
        world.start(&library, Setup::solo(Skill::Hard), Level { episode: 1, map }, &mut ()).unwrap();
        for door in world.sectors.iter_mut().filter(|sector| sector.ceiling <= sector.floor) {
            door.ceiling = door.floor + Fixed::from_int(68);
        }
        let body = world.players[0].body;
        for seg in world.map.segs.iter().step_by(stride).copied().collect::<Vec<_>>() {
            let middle = seg.start.point() + seg.ray().delta * (Fixed::ONE >> 1);
            let at = middle + (seg.angle() - Angle::DEG_90).vector(Fixed::from_int(17));
            world.things[body].at = at;
            world.players[0].view_z = world.sectors[world.map.sector_at(at)].floor + Fixed::from_int(41);
            for quarter in 0..4 {
                world.things[body].angle = seg.angle() + Angle(quarter << 30);
                check(&mut |renderer| {
                    let mut pixels = vec![0; Resolution::Original.frame_len()];
                    let canvas = &mut Canvas::new(&mut pixels, Resolution::Original, paints);
                    renderer
                        .draw(canvas, &mut graphics, &library, &world, PlayerId::Green, Fixed::ONE)
                        .unwrap();
                    pixels
                });
            }
        }
    }
}

#[test]
fn the_small_budget_is_enough() {
    let mut renderer = Renderer::new(SMALL_BUDGET);
    tour(7, |draw| drop(draw(&mut renderer)));
    assert_eq!(renderer.held_bytes(), SMALL_BUDGET);
}

#[test]
fn a_view_drawn_in_parts_has_the_same_pixels() {
    tour(41, |draw| assert!(draw(&mut Renderer::new(0)) == draw(&mut Renderer::default())));
}
