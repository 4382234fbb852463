//! Damages each sort of file at random, and plays whatever still loads.
//!
//! Each test runs a few cases, or for `HELLCAT_FUZZ_SECONDS` from `HELLCAT_SEED` on.

mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use doom_game::{Control, Input, MemoryHost};
use doom_world::{Kind, StateId, ThingAction, WeaponAction};
use fastrand::Rng;
use support::*;

const QUICK_CASES: u64 = 60;
/// A case that takes longer hangs.
const PATIENCE: Duration = Duration::from_secs(120);
/// A case that takes more has run away. The board has half of this.
const MEMORY_LIMIT: isize = 32 << 20;

const LARGE_BLOCK: usize = 4 << 10;

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static MEMORY: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
    /// How many more large blocks this thread is given.
    static LARGE_BLOCKS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Counting;

fn count(change: isize) {
    MEMORY.with(|memory| memory.update(|(held, peak)| (held + change, peak.max(held + change))));
}

// SAFETY: every call is refused or passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LARGE_BLOCK
            && LARGE_BLOCKS_LEFT.replace(LARGE_BLOCKS_LEFT.get().saturating_sub(1)) == 0
        {
            return std::ptr::null_mut();
        }
        count(layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    const EXTREMES: [[u8; 2]; 6] = [[0, 0], [1, 0], [0xff, 0xff], [0xff, 0x7f], [0, 0x80], [0, 1]];
    for _ in 0..1 << random.u8(..5) {
        let Some(at) = bytes.len().checked_sub(1).filter(|&last| last > 0).map(|last| random.usize(..last))
        else {
            return;
        };
        // Headers decide the most.
        let at = if random.u8(..4) == 0 { at % 32 } else { at };
        match random.u8(..40) {
            0 => bytes.truncate(at),
            1 => _ = bytes.remove(at),
            2..14 => bytes[at & !1..][..2].copy_from_slice(&random.choice(EXTREMES).unwrap()),
            14..26 => bytes[at] ^= 1 << random.u8(..8),
            _ => bytes[at] = random.u8(..),
        }
    }
}

/// Says whether the game started. Errors are fine.
fn play(card: MemoryHost, arguments: &str, random: &mut Rng) -> bool {
    use Control::*;
    let Ok(mut console) = Console::try_boot(card, arguments) else { return false };
    if random.bool() {
        "iddqdidkfa".bytes().for_each(|character| console.input(Input::Character(character)));
    }
    for tic in 0..300 {
        let control = match random.u8(..40) {
            0 => *random.choice(Control::ALL).unwrap(),
            _ => random.choice([Up, Up, Left, Fire, Fire, Use, Run, NextWeapon, StrafeLeft]).unwrap(),
        };
        console.input(match random.u8(..200) {
            0 => Input::Tap { x: random.i32(-10..330), y: random.i32(-10..210) },
            1 => Input::Pan { x: random.i32(..), y: random.i32(..) },
            2 => Input::Zoom(random.i32(..)),
            3..60 => Input::Release(control),
            _ => Input::Press(control),
        });
        if console.try_tick().is_err() || tic % 20 == 0 && console.try_draw().is_err() {
            break;
        }
    }
    true
}

/// `case` makes a card and a command line.
fn fuzz(name: &'static str, case: impl Fn(&mut Rng) -> (MemoryHost, String)) {
    let number = |variable| std::env::var(variable).ok().map(|value| value.parse::<u64>().expect("a number"));
    let (first, seconds) = (number("HELLCAT_SEED").unwrap_or(0), number("HELLCAT_FUZZ_SECONDS"));
    let (progress, watched) = mpsc::channel();
    std::thread::spawn(move || {
        let mut seed = first;
        loop {
            match watched.recv_timeout(PATIENCE) {
                Ok(next) => seed = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    eprintln!("{name} hangs with seed {seed}");
                    std::process::abort();
                }
            }
        }
    });

    let (start, mut cases, mut started) = (Instant::now(), 0, 0);
    while seconds.map_or(cases < QUICK_CASES, |seconds| start.elapsed().as_secs() < seconds) {
        let (seed, mut random) = (first + cases, Rng::with_seed(first + cases));
        progress.send(seed).unwrap();
        let (card, arguments) = case(&mut random);
        MEMORY.set((0, 0));
        let outcome = catch_unwind(AssertUnwindSafe(|| play(card.clone(), &arguments, &mut random)));
        started += u64::from(outcome.unwrap_or_else(|_| panic!("{name} panics with seed {seed}")));
        assert!(MEMORY.get().1 < MEMORY_LIMIT, "{name} takes {} bytes with seed {seed}", MEMORY.get().1);
        cases += 1;
    }
    println!("{name}: {cases} cases, of which {started} started");
    assert!(started > cases / 10, "too few cases got past the parser");
}

fn with_add_on(game: &str, lumps: &Lumps, arguments: &str) -> (MemoryHost, String) {
    (with(card(game), "/x.wad", build(lumps)), format!("/x.wad {arguments}"))
}

#[test]
fn wads() {
    let original = wad(SHAREWARE);
    let directory = u32::from_le_bytes(original[8..12].try_into().unwrap()) as usize;
    fuzz("wads", |random| {
        let mut parts =
            [&original[..12], &original[12..directory], &original[directory..]].map(<[u8]>::to_vec);
        damage(&mut parts[random.choice([0, 1, 2, 2, 2, 2]).unwrap()], random);
        let arguments = if random.bool() { format!("-warp 1 {}", random.u8(1..=9)) } else { String::new() };
        (with(MemoryHost::default(), "/x.wad", parts.concat()), arguments)
    });
}

#[test]
fn maps() {
    let specials = wad::Library::open("specials", data("wads/specials.wad")).unwrap();
    let mut small: Lumps = specials
        .ids()
        .take(11)
        .map(|id| (specials.name(id).to_string(), specials.read(id).unwrap()))
        .collect();
    small[0].0 = "E1M1".into();
    let maps = [map_of(SHAREWARE, "E1M1"), small];
    fuzz("maps", |random| {
        let mut lumps = random.choice(&maps).unwrap().clone();
        (0..random.u8(1..4)).for_each(|_| damage(&mut lumps[random.usize(1..11)].1, random));
        with_add_on(SHAREWARE, &lumps, &format!("-warp 1 -skill {}", random.u8(1..=5)))
    });
}

#[test]
fn pictures() {
    let all = lumps_of(SHAREWARE);
    let is_drawn = |name: &str| {
        !["E1M", "D_", "DS", "DP", "DEMO", "GENMIDI"].iter().any(|start| name.starts_with(start))
    };
    let maps: Vec<String> = map_of(SHAREWARE, "E1M1").into_iter().map(|lump| lump.0).collect();
    let drawn: Lumps = all
        .into_iter()
        .filter(|lump| is_drawn(&lump.0) && !maps.contains(&lump.0) && !lump.1.is_empty())
        .collect();
    fuzz("pictures", |random| {
        let mut lumps: Lumps = drawn.iter().filter(|_| random.u8(..4) == 0).cloned().collect();
        lumps.iter_mut().for_each(|lump| damage(&mut lump.1, random));
        with_add_on(
            SHAREWARE,
            &lumps,
            random.choice(["", "-warp 1", "-warp 1 2", "-playdemo demo1"]).unwrap(),
        )
    });
}

fn random_patch(random: &mut Rng) -> String {
    const FRAMES: [&str; 5] = ["Initial", "First moving", "Injury", "Far attack", "Death"];
    const FIELDS: [&str; 8] =
        ["Hit points", "Reaction time", "Speed", "Width", "Height", "Mass", "Missile damage", "Bits"];
    let number = |random: &mut Rng| random.i32(..) >> random.u8(..32);
    // Most changes go to the weapons, the player and the first monsters, which are sure to be met.
    let state =
        |random: &mut Rng| if random.bool() { random.usize(..240) } else { random.usize(..=StateId::COUNT) };
    let kind = |random: &mut Rng| {
        random.choice([1, 2, 3, 12, 31, 32, 34, 38, 39, random.clone().usize(..=Kind::COUNT)]).unwrap()
    };
    let actions: Vec<&str> = ThingAction::ALL
        .iter()
        .map(|each| each.name())
        .chain(WeaponAction::ALL.iter().map(|each| each.name()))
        .collect();
    let section = |_| match random.u8(..9) {
        0 | 1 => format!("Thing {}\n{} = {}\n", kind(random), random.choice(FIELDS).unwrap(), number(random)),
        2 => {
            format!("Thing {}\n{} frame = {}\n", kind(random), random.choice(FRAMES).unwrap(), state(random))
        }
        3 => format!(
            "Frame {}\nDuration = {}\nNext frame = {}\n",
            state(random),
            random.i8(-2..4),
            state(random)
        ),
        4 | 5 => format!("[CODEPTR]\nFrame {} = {}\n", state(random), random.choice(&actions).unwrap()),
        6 => format!(
            "Frame {}\nUnknown 1 = {}\nUnknown 2 = {}\nSprite subnumber = {}\n",
            state(random),
            number(random),
            number(random),
            random.u8(..40)
        ),
        7 => format!(
            "Misc 0\n{} = {}\nAmmo 0\nPer ammo = {}\n",
            random.choice(doom_world::Amount::ALL).unwrap().name(),
            number(random),
            number(random)
        ),
        _ => format!(
            "Text {} 3\nTROOé\n[STRINGS]\nGOTCLIP = \\\n\\né\n[PARS]\npar {} 1\n",
            random.u8(..6),
            number(random)
        ),
    };
    (0..40).map(section).collect()
}

#[test]
fn patches() {
    fuzz("patches", |random| {
        let mut patch = random_patch(random).into_bytes();
        if random.bool() {
            damage(&mut patch, random);
        }
        let start =
            random.choice(["-warp 1 -skill 5", "-warp 1 3", "-warp 1 9 -fast", "-playdemo demo2"]).unwrap();
        (with(card(SHAREWARE), "/x.deh", patch), format!("-deh /x.deh {start}"))
    });
}

#[test]
fn demos() {
    let demos = ["doom1-e1m1-sk3-dm4", "doom1-e1m4-sk5", "doom1-e1m5-sk2-coop2"]
        .map(|name| data(&format!("demos/{name}.lmp")));
    fuzz("demos", |random| {
        let mut demo = random.choice(&demos).unwrap()[..3000].to_vec();
        (0..4).for_each(|_| damage(&mut demo, random));
        (with(card(SHAREWARE), "/x.lmp", demo), "-playdemo /x.lmp".into())
    });
}

#[test]
fn saves() {
    let original = data("saves/doom1-demo1-02100.dsg");
    let mut console =
        Console::boot(with(card(SHAREWARE), "/.savegame/doomsav0.dsg", original.clone()), "-loadgame 0");
    console.cheat("iddqd");
    console.hold(Control::Fire, 30);
    console.press(&[Control::QuickSave]);
    console.run(20);
    let (path, ours) = console.card.files.iter().find(|file| file.0.ends_with("quick.sav")).unwrap();
    let trailer = ours.len() - 16;
    let length = u32::from_le_bytes(ours[trailer..][..4].try_into().unwrap()) as usize;
    fuzz("saves", |random| {
        if random.bool() {
            // The map's part is the largest and the dullest.
            let (head, tail) = (400, original.len() - 200 * 160 - 1000);
            let mut parts = [&original[..head], &original[head..tail], &original[tail..]].map(<[u8]>::to_vec);
            damage(&mut parts[random.usize(..3)], random);
            return (with(card(SHAREWARE), "/.savegame/doomsav0.dsg", parts.concat()), "-loadgame 0".into());
        }
        // The checksum is made right again, or nothing would get past it.
        let mut content = ours[trailer - length..trailer].to_vec();
        match random.bool() {
            true => damage(&mut content, random),
            false => content[random.usize(..length)] ^= 1 << random.u8(..7),
        }
        let checked = [&content[..], &(content.len() as u32).to_le_bytes(), &[0; 4]].concat();
        let gap = vec![0; trailer - content.len()];
        let file = [&gap, &checked, &crc32fast::hash(&checked).to_le_bytes()[..], b"HSV1"].concat();
        (with(card(SHAREWARE), path, file), "-loadgame 6".into())
    });
}

#[test]
fn running_out_of_memory_at_any_point_of_loading_a_level_is_reported() {
    let mut refusals = 0;
    for blocks in 0.. {
        let mut console = Console::boot(card(SHAREWARE), "-warp 1");
        console.picture();
        console.run(20);
        "idclev16".bytes().for_each(|character| console.input(Input::Character(character)));
        LARGE_BLOCKS_LEFT.set(blocks);
        let outcome = console.try_tick();
        LARGE_BLOCKS_LEFT.set(usize::MAX);
        outcome.unwrap();
        if console.game.world().is_some() {
            break;
        }
        assert!(console.has_said("error: /doom1.wad: E1M6: too large for the memory"));
        refusals += 1;
    }
    assert!(refusals > 15, "{refusals}");
}
