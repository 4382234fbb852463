//! Plays seeded random demos on every map of the three WADs, here and in doomgeneric.
//!
//! `HELLCAT_ROUNDS` demos are played on each map, from `HELLCAT_SEED` on.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use doom_game::MemoryHost;
use doom_game::trace::Tracer;
use fastrand::Rng;
use wad::Library;

const FIRE: u8 = 1;
const USE: u8 = 2;
const CHANGE_WEAPON: u8 = 4;
/// Where `tic`, `gamestate`, `rng`, `mobj_crc` and `sector_crc` are in a trace.
const COLUMNS: [usize; 5] = [0, 1, 3, 13, 14];

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect("a number"))
}

/// Players who run about in bursts, shooting and trying every wall.
fn random_demo(episode: u8, map: u8, tics: usize, random: &mut Rng) -> Vec<u8> {
    let players = if random.bool() { 1 } else { random.u8(2..=4) };
    let contest = if players > 1 { random.u8(..3) } else { 0 };
    let [respawn, fast, no_monsters] = [6, 6, 10].map(|odds| u8::from(random.u8(..odds) == 0));
    let mut demo = vec![109, random.u8(..5), episode, map, contest, respawn, fast, no_monsters, 0];
    demo.extend((0..4).map(|player| u8::from(player < players)));
    let mut held = vec![[0; 4]; players.into()];
    for _ in 0..tics {
        for command in &mut held {
            if random.u8(..12) == 0 {
                let forward = random.choice([50, 50, 50, 50, 25, 0, -25]).unwrap();
                let sideways = random.choice([0, 0, 0, 40, -40, 24]).unwrap();
                let turn = if random.bool() { 0 } else { random.i8(-8..=8) };
                *command =
                    [forward as u8, sideways as u8, turn as u8, if random.u8(..3) == 0 { FIRE } else { 0 }];
            }
            let [forward, sideways, turn, fire] = *command;
            let extra = match random.u8(..100) {
                0 => CHANGE_WEAPON | random.u8(..8) << 3,
                1..20 => USE,
                _ => 0,
            };
            demo.extend([forward, sideways, turn, fire | extra]);
        }
    }
    demo.push(0x80);
    demo
}

/// Returns how many tics were compared, or the first difference.
fn compare(wad: &Path, demo: Vec<u8>, host: &mut MemoryHost) -> Result<usize, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("random.lmp"), &demo).unwrap();
    let mut oracle = Command::new(env!("CARGO_BIN_EXE_oracle"));
    oracle.current_dir(&folder).arg("-iwad").arg(wad).args([
        "-timedemo",
        "random",
        "-nodraw",
        "-nogui",
        "-nosound",
    ]);
    let output = oracle.output().unwrap();
    let [printed, ending] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));

    host.files.insert("/random.lmp".into(), demo.into());
    let mut tracer = Tracer::new(&["/game.wad", "-timedemo", "/random.lmp"], host).unwrap();
    let ours = std::iter::from_fn(|| tracer.tick(host).unwrap()).map(|row| {
        let cells: Vec<&str> = row.split('\t').collect();
        COLUMNS.map(|column| cells[column]).join("\t")
    });
    // doomgeneric runs two tics as it starts.
    let mut theirs = printed.lines().filter_map(|line| line.strip_prefix("state "));
    let mut compared = 0;
    for row in ours.skip(1) {
        match theirs.next() {
            Some(expected) if expected == row => compared += 1,
            Some(expected) => return Err(format!("{row} here, but {expected}")),
            // It gives up on some maps, such as those with too few deathmatch starts.
            None => {
                println!("doomgeneric stopped after {compared} tics: {}", ending.trim());
                break;
            }
        }
    }
    Ok(compared)
}

/// One line of Freedoom's E3M7 is marked as two-sided and has no back. Shots at it make the original
/// follow a null pointer. We take such a line as one-sided, and so does this copy of the WAD.
fn repaired(name: &str) -> Vec<u8> {
    const TWO_SIDED: u8 = 4;
    let library = Library::open(name, fs::read(Path::new(env!("HELLCAT_WADS")).join(name)).unwrap()).unwrap();
    let mut lumps: Vec<_> = library.ids().map(|id| (library.name(id), library.read(id).unwrap())).collect();
    for (_, lines) in lumps.iter_mut().filter(|lump| lump.0 == "LINEDEFS".into()) {
        lines.chunks_mut(14).filter(|line| line.ends_with(&[0xff; 2])).for_each(|line| line[4] &= !TWO_SIDED);
    }
    wad::build(lumps.iter().map(|(name, bytes)| (*name, bytes.as_slice())))
}

fn check(name: &str, maps: impl Iterator<Item = (u8, u8)>) {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), repaired(name));
    let (wad, mut host) = (folder.path().join(name), MemoryHost::default());
    fs::write(&wad, &bytes).unwrap();
    host.files.insert("/game.wad".into(), bytes.into());
    let (rounds, first) = (setting("HELLCAT_ROUNDS"), setting("HELLCAT_SEED").unwrap_or(0));
    let tics = if rounds.is_some() { 5000 } else { 500 };
    let (mut compared, mut played, mut differences) = (0, 0, Vec::new());
    for (episode, map) in maps {
        for seed in first..first + rounds.unwrap_or(1) {
            let mut random = Rng::with_seed(seed << 16 | u64::from(episode) << 8 | u64::from(map));
            match compare(&wad, random_demo(episode, map, tics, &mut random), &mut host) {
                Ok(tics) => compared += tics,
                Err(difference) => {
                    differences.push(format!("episode {episode}, map {map}, seed {seed}: {difference}"))
                }
            }
            played += tics;
        }
    }
    println!("{name}: {compared} of {played} tics compared");
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared > played * 3 / 4, "doomgeneric gave up too often");
}

fn episodes(count: u8) -> impl Iterator<Item = (u8, u8)> {
    (1..=count).flat_map(|episode| (1..=9).map(move |map| (episode, map)))
}

#[test]
fn shareware() {
    check("doom1.wad", episodes(1));
}

#[test]
fn freedoom_1() {
    check("freedoom1.wad", episodes(4));
}

#[test]
fn freedoom_2() {
    check("freedoom2.wad", (1..=32).map(|map| (1, map)));
}
