//! Runs of several boards, through `hellcat run --players`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use doom_game::{Game, MemoryHost, Options, checksum};
use doom_render::PixelFormat;
use doom_world::{Buttons, PlayerId};
use hellcat::card::CardImage;
use tempfile::TempDir;

use super::{built, hellcat, output_of, player::FOLDER, wad};

pub const GAME: &str = "doom1.wad";

pub struct Party {
    pub folder: TempDir,
    players: usize,
    console: String,
}

impl Party {
    /// Each player gets a card with the game on it.
    pub fn of(players: usize) -> Self {
        let party = Self { folder: tempfile::tempdir().unwrap(), players, console: String::new() };
        (1..=players).for_each(|player| party.give(player, &wad(GAME)));
        party
    }

    fn card(&self, player: usize) -> CardImage {
        CardImage::open_or_make(&self.folder.path().join(format!("card-{player}.img"))).unwrap()
    }

    pub fn give(&self, player: usize, file: &Path) {
        self.card(player).copy_in(&[PathBuf::from(file)]).unwrap();
    }

    /// Plays over wires that damage one byte in a thousand.
    pub fn play(mut self, seconds: u32, arguments: &str, script: &str) -> Self {
        fs::write(self.folder.path().join("script"), script).unwrap();
        let flags = format!(
            "--players {} --seconds {seconds} --wire-damage 0.001 --headless --fresh --card card.img \
             --script script --stats stats.json --screenshot end.png",
            self.players
        );
        let mut command = hellcat("run");
        command.current_dir(&self.folder).args(flags.split(' ')).args(["--args", arguments]);
        self.console = output_of(command.arg("--image").arg(built("yuzukineko.bin")));
        print!("{}", self.console);
        self
    }

    /// The rest of each line of a player's console that starts so.
    pub fn lines(&self, player: usize, start: &str) -> Vec<&str> {
        let start = format!("player {player}: {start}");
        self.console.lines().filter_map(|line| line.strip_prefix(&start)).collect()
    }

    pub fn colour(&self, player: usize) -> &str {
        self.lines(player, "doom: linked as ")[0].split(',').next().unwrap()
    }

    pub fn figure(&self, player: usize, name: &str) -> u64 {
        let stats = fs::read(self.folder.path().join(format!("stats-{player}.json"))).unwrap();
        serde_json::from_slice::<serde_json::Value>(&stats).unwrap()[name].as_u64().unwrap()
    }

    /// The state that all boards printed for this tic.
    #[track_caller]
    pub fn common_state(&self, tic: u32) -> u32 {
        let state = |player| self.lines(player, &format!("doom: tic {tic} has the state "));
        for player in 1..=self.players {
            assert_eq!((state(player), self.lines(player, "error: ")), (state(1), vec![]));
        }
        u32::from_str_radix(state(1).first().expect("that tic is reached"), 16).unwrap()
    }

    /// Checks a run with `-record game`: all boards reach this tic in one state, at 35 tics a second and with
    /// whole sound, and a demo in which everybody moves and fires leads the host's engine to the same.
    pub fn assert_well_played(&self, tics: u32) {
        for player in 1..=self.players {
            let reports =
                self.lines(player, "doom: ").into_iter().filter_map(|line| line.split_once(" tics, "));
            let counts: Vec<u32> = reports.skip(1).map(|(count, _)| count.parse().unwrap()).collect();
            let rate = f64::from(counts.iter().sum::<u32>()) / (5 * counts.len()) as f64;
            let [sent, damaged] = ["wire_bytes", "wire_bytes_damaged"].map(|name| self.figure(player, name));
            println!("player {player}: {rate:.3} tics a second, {damaged} of {sent} bytes damaged");
            assert!((35.0 - rate).abs() < 0.05 + 0.4 / counts.len() as f64, "{counts:?}");
            assert!((700..1400).contains(&(sent / damaged)));
            assert_eq!(
                (self.figure(player, "audio_underruns"), self.figure(player, "process_faults")),
                (0, 0)
            );
        }

        let mut host = MemoryHost::default();
        let demo =
            self.card(self.players).with_volume(|it| Ok(it.read(&format!("{FOLDER}/game.lmp"))?)).unwrap();
        host.files.insert(format!("/{GAME}"), fs::read(wad(GAME)).unwrap().into());
        host.files.insert("/game.lmp".into(), demo.into());
        let options = Options::parse(["-timedemo", "/game.lmp"]).unwrap();
        let mut game = Game::new(&options, PixelFormat::Rgb565, 8 << 20, &mut host).unwrap();
        let mut deeds = [[0; 2]; PlayerId::COUNT];
        for _ in 0..tics {
            game.tick(&mut host).unwrap();
            for ([moves, shots], player) in deeds.iter_mut().zip(&game.world().unwrap().players) {
                *moves += u32::from(player.bob.0 > 0);
                *shots += u32::from(player.command.buttons.contains(Buttons::FIRE));
            }
        }
        assert_eq!(checksum(game.world().unwrap()), self.common_state(tics));
        assert!(deeds[..self.players].as_flattened().iter().all(|&count| count > tics / 10), "{deeds:?}");
    }
}

/// A script in which each player walks, turns, fires and uses at random, from the third second on.
pub fn romp(players: usize, seconds: u32) -> String {
    let (mut random, mut script) = (fastrand::Rng::with_seed(1), String::new());
    for player in 1..=players {
        for (key, longest_hold, longest_rest) in [
            ("Up", 3000, 500),
            ("Left", 500, 1500),
            ("Right", 400, 2500),
            ("LeftCtrl", 900, 900),
            ("Space", 100, 900),
        ] {
            let mut time = 3000;
            while time < 1000 * seconds {
                for (state, longest) in [("down", longest_hold), ("up", longest_rest)] {
                    writeln!(script, "{time} player {player} key {key} {state}").unwrap();
                    time += random.u32(50..longest);
                }
            }
        }
    }
    script
}
