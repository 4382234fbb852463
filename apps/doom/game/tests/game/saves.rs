//! Saved games, settings and recordings.

use doom_game::trace::{Tracer, things_crc};
use doom_game::{Control::*, Event, Input, Screen, Setting, Stage};
use doom_render::{Canvas, Colors, Graphics, PixelFormat, Renderer, Resolution};
use doom_world::*;
use wad::Library;

use crate::demos::{Demo, demos};
use crate::support::*;

fn restored(library: &Library, edition: Edition, save: &[u8]) -> World {
    let mut world = World::new(Definitions::default(), edition);
    world.restore(library, &mut save.iter().copied(), &mut ()).unwrap();
    world
}

fn sides(world: &World) -> Vec<Side> {
    world.sides.first().ids().map(|id| world.sides[id]).collect()
}

/// All that a world holds, through its own accessors as well as through a save.
fn fingerprint(world: &World) -> impl PartialEq + use<> {
    let lists: Vec<Point> = world
        .sectors
        .ids()
        .flat_map(|id| world.things.in_sector(id))
        .map(|id| world.things.get(id).at)
        .collect();
    (things_crc(world), world.random, world.sectors.clone(), sides(world), lists, saved(world))
}

#[test]
fn a_loaded_game_goes_on_as_each_demo_does() {
    let mut stretches = 0;
    for Demo { name, mut tracer, mut card, .. } in demos(|_| true) {
        let mut twin: Option<World> = None;
        for tic in 0.. {
            tracer.game.tick(&mut card).unwrap();
            let events: Vec<Event> = std::iter::from_fn(|| tracer.game.next_event()).collect();
            let world = tracer.game.world().unwrap();
            if events.iter().any(|event| matches!(event, Event::Timed(_))) {
                break;
            }
            if events.contains(&Event::LevelLoaded) || tracer.game.stage() != Stage::Level {
                twin = None;
            }
            if let Some(twin) = twin.as_mut().filter(|twin| twin.progress.time != world.progress.time) {
                for id in twin.setup.players() {
                    if twin.players[id].life == Life::Returning {
                        twin.respawn_player(id);
                    }
                    twin.players[id].command = world.players[id].command;
                }
                twin.tick().unwrap();
                assert_eq!(twin.random, world.random, "{name}, tic {tic}");
            }
            twin.iter_mut().for_each(|twin| twin.game_tics += 1);
            if tic % 211 == 0 && tracer.game.stage() == Stage::Level {
                assert!(
                    twin.as_ref().is_none_or(|twin| fingerprint(twin) == fingerprint(world)),
                    "{name}, tic {tic}"
                );
                twin = Some(restored(tracer.game.library(), world.edition, &saved(world)));
                stretches += 1;
            }
        }
    }
    assert!(stretches > 600, "{stretches}");
}

fn check_every_map(game: &str, edition: Edition, maps: usize) {
    let library = Library::open(game, wad(game)).unwrap();
    let [palettes, colormaps] = ["PLAYPAL", "COLORMAP"].map(|name| library.find(name).unwrap());
    let mut colors = Colors::load(&library, palettes, colormaps, PixelFormat::Index).unwrap();
    let paints = colors.paints(0).unwrap();
    let (mut renderer, mut graphics) = (Renderer::default(), Graphics::new(4 << 20));
    let mut pixels = vec![0; Resolution::Original.frame_len()];
    let mut random = fastrand::Rng::with_seed(1);
    let per_episode = if edition.has_episodes() { 9 } else { maps };
    let mut largest = 0;
    for index in 0..maps {
        let level = edition.level((index / per_episode + 1) as u8, (index % per_episode + 1) as u8);
        let mut world = World::new(Definitions::default(), edition);
        world.start(&library, Setup::solo(Skill::Hard), level, &mut ()).unwrap();
        largest = largest.max(saved(&world).len());
        world.tick().unwrap();
        largest = largest.max(saved(&world).len());

        let commands: Vec<Command> = (0..400)
            .map(|_| Command {
                forward: 50,
                sideways: 0,
                turn: random.i16(-900..2000),
                buttons: Buttons::from_bits_retain(random.u8(..4)),
            })
            .collect();
        let play = |world: &mut World, commands: &[Command]| {
            for &command in commands {
                world.players[PlayerId::Green].command = command;
                world.tick().unwrap();
            }
        };
        play(&mut world, &commands[..200]);
        let mut twin = restored(&library, edition, &saved(&world));
        play(&mut world, &commands[200..]);
        play(&mut twin, &commands[200..]);
        assert!(fingerprint(&twin) == fingerprint(&world), "{game} {level}");

        renderer.enter_level();
        let (body, start) = (
            world.players[PlayerId::Green].body,
            world.map.spots.iter().find(|spot| spot.editor_number == 1),
        );
        let spots =
            (0..50).map(|_| world.map.spots[SpotId::from_index(random.usize(..world.map.spots.len()))]);
        for spot in start.copied().into_iter().chain(spots).collect::<Vec<_>>() {
            (world.things[body].at, world.things[body].angle) = (spot.at.point(), spot.angle());
            world.players[PlayerId::Green].view_z =
                world.sectors[world.map.sector_at(spot.at.point())].floor + Player::EYE_HEIGHT;
            let mut canvas = Canvas::new(&mut pixels, Resolution::Original, paints);
            renderer.draw(&mut canvas, &mut graphics, &library, &world, PlayerId::Green, Fixed::ONE).unwrap();
        }
    }
    println!("{game}: the largest save at the start of a map has {largest} bytes");
    assert!(largest + 18 <= 1024, "with its trailer");
}

#[test]
fn every_map_plays_saves_and_draws() {
    check_every_map(SHAREWARE, Edition::Shareware, 9);
    check_every_map(FREEDOOM_1, Edition::Ultimate, 36);
    check_every_map(FREEDOOM_2, Edition::Doom2, 32);
}

/// The demo and the tic at which Chocolate Doom saved, and the CRC of its things.
const ORIGINALS: [(&str, usize, u32); 3] = [
    ("doom1-demo1", 2100, 0x48f5_6629),
    ("freedoom1-demo3", 500, 0x1db1_0a7b),
    ("freedoom2-specials-map20-sk1", 370, 0xfac5_bdda),
];

#[test]
fn the_originals_saves_are_read_and_ours_are_a_tenth_of_their_size() {
    for (name, tic, crc) in ORIGINALS {
        let Demo { mut tracer, mut card, .. } =
            demos(|line| line.split('\t').next() == Some(name)).next().unwrap();
        for _ in 0..=tic {
            tracer.tick(&mut card).unwrap();
            tracer.draw().unwrap();
        }
        let (library, played) = (tracer.game.library(), tracer.game.world().unwrap());
        let original = data(&format!("saves/{name}-{tic:05}.dsg"));
        let summary = Summary::of_original(library, played.edition, &original).unwrap().unwrap();
        assert_eq!(summary, Summary { setup: played.setup, level: played.level, time: played.progress.time });

        let mut world = World::new(Definitions::default(), played.edition);
        world.import(library, &original, &mut ()).unwrap();
        assert_eq!(things_crc(&world), crc, "{name}");
        let anonymous = |world: &World| Player {
            body: ThingId::NOBODY,
            attacker: None,
            command: Command::default(),
            ..world.players[0].clone()
        };
        assert_eq!(anonymous(&world), anonymous(played));
        assert!(sides(&world) == sides(played));
        let whole = |sector: &Sector| {
            (sector.floor.to_int(), sector.ceiling.to_int(), sector.floor_flat, sector.light, sector.special)
        };
        assert!(world.sectors.iter().map(whole).eq(played.sectors.iter().map(whole)));
        (0..500).for_each(|_| world.tick().unwrap());

        let ours = saved(played).len() + 18;
        println!("{name}: {ours} bytes against {}", original.len());
        assert!(ours * 10 <= original.len());
    }
}

#[test]
fn an_original_save_is_offered_only_under_its_own_game_and_left_as_it_is() {
    let original = data("saves/doom1-demo1-02100.dsg");
    for (game, offered) in [(SHAREWARE, true), (FREEDOOM_1, false), (FREEDOOM_2, false)] {
        let mut console = Console::boot(with(card(game), "/.savegame/doomsav3.dsg", original.clone()), "");
        console.press(&[Load]);
        assert_eq!(console.game.screen(), if offered { Screen::Menu } else { Screen::Prompt });
        console.press(&[Enter]);
        assert_eq!(console.game.player().map(|player| player.armor), offered.then_some(108));
        assert_eq!(console.card.files["/.savegame/doomsav3.dsg"], original);
    }
}

/// A game with two quick saves, and the time of each.
fn twice_saved() -> (Console, String, [u32; 2]) {
    let mut console = Console::boot(card(SHAREWARE), "-warp 1 2");
    let times = [(); 2].map(|()| {
        console.hold(Up, 20);
        let time = console.world().progress.time;
        console.press(&[QuickSave]);
        console.run(20);
        time
    });
    let path = console.card.files.keys().find(|path| path.ends_with("quick.sav")).unwrap().clone();
    (console, path, times)
}

#[test]
fn saves_outlast_the_program_and_belong_to_their_wads() {
    let (console, _, [_, time]) = twice_saved();
    assert_eq!(Console::boot(console.card.clone(), "-loadgame 6").world().progress.time, time + 1);
    let automatic = Console::boot(console.card.clone(), "-loadgame 7");
    assert_eq!((automatic.level(), automatic.world().progress.time), ("E1M2".into(), 1));
    let with_add_on = with(console.card, "/extra.wad", build(&map_of(SHAREWARE, "E1M2")));
    assert!(Console::try_boot(with_add_on, "/extra.wad -loadgame 6").is_err());
}

#[test]
fn a_torn_save_gives_way_to_the_one_before_and_is_the_next_to_be_overwritten() {
    let (console, path, [time, _]) = twice_saved();
    let mut bytes = console.card.files[&path].to_vec();
    let (second_half, middle) = (bytes[bytes.len() / 2..].to_vec(), bytes.len() / 2);
    bytes[middle - 40] ^= 1;
    let mut console = Console::boot(with(console.card, &path, bytes), "-loadgame 6");
    assert!(console.world().progress.time == time + 1 && console.has_said("damaged"));
    console.press(&[QuickSave]);
    console.run(5);
    assert!(
        console.card.files[&path].ends_with(&second_half) && console.card.files[&path].len() == 2 * middle
    );
}

#[test]
fn a_damaged_save_is_named_and_the_game_goes_on() {
    let (mut console, path, _) = twice_saved();
    console.card = with(console.card.clone(), &path, [7; 5000]);
    console.press(&[QuickLoad, Yes]);
    assert!(console.has_said(&format!("error: {path}: damaged")) && console.game.screen() == Screen::Prompt);
    console.press(&[Enter]);
    assert_eq!(console.game.screen(), Screen::Play);
}

#[test]
fn settings_are_remembered() {
    let mut console = Console::boot(card(SHAREWARE), "");
    console.press(&[Volume, Right, Right, Menu]);
    console.run(5);
    assert_eq!(Console::boot(console.card, "").game.settings()[Setting::EffectsVolume], 10);
}

#[test]
fn the_vendors_settings_and_keys_are_taken_over() {
    const J: u8 = 0x0d;
    let clean = "sfx_volume  3\nscreenblocks 9\nchatmacro0 \"no\"\nkey_up\t36\nkey_fire 163\n";
    for config in [clean.into(), format!("\u{feff}{}", clean.to_uppercase().replace('\n', "\r\n"))] {
        let mut console = Console::boot(with(card(SHAREWARE), "/DOOM.CFG", config.as_bytes()), "-warp 1");
        let settings = console.game.settings();
        assert_eq!([settings[Setting::EffectsVolume], settings[Setting::ScreenSize]], [3, 9]);
        console.input(Input::Key { usage: J, down: true });
        console.run(1);
        assert_eq!(console.player().command.forward, 25);
    }
}

#[test]
fn a_recording_plays_back_to_the_same_state() {
    let mut console = Console::boot(card(FREEDOOM_2), "-warp 3 -skill 4 -record mine");
    for step in 0..60 {
        console.input(Input::Turn(77 * step));
        console.input(Input::Stick { forward: 200, right: step });
        console.hold([Fire, Use, Left, Pause, Menu, Menu, Pause][step as usize % 7], 9);
    }
    console.cheat("iddqd");
    let crc = things_crc(console.world());
    console.press(&[Quit, Yes]);
    assert!(console.events.contains(&Event::Quit));
    let mut tracer = Tracer::new(&["-timedemo", "mine"], &mut console.card).unwrap();
    while tracer.tick(&mut console.card).unwrap().is_some() {}
    assert_eq!(things_crc(tracer.game.world().unwrap()), crc);
}
