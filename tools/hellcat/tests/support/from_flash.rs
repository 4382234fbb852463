//! Plays from a pack in the flash, with no card, and times the pictures.

use std::time::Duration;

use f101_model::{Event, Machine};
use hellcat::flash::game::{Game, LABEL};

use super::{boot_with, ms};

pub const LONGEST_LOAD: Duration = Duration::from_secs(2);
pub const LONGEST_FRAME: Duration = Duration::from_millis(120);

const RIGHT: u8 = 0x4F;
const CONTROL: u8 = 0xE0;
const SHIFT: u8 = 0xE1;

#[derive(Debug)]
pub struct Times {
    /// From the image's first instruction to the level's first picture.
    pub load: Duration,
    /// The longest that a picture stayed after that.
    pub frame: Duration,
}

impl Times {
    pub fn are_in_bounds(&self) -> bool {
        self.load <= LONGEST_LOAD && self.frame <= LONGEST_FRAME
    }
}

pub fn boot(game: &Game, command: &str, seed: u64) -> Machine {
    let mut machine = boot_with(None, command, seed);
    machine.nor().load(LABEL, &game.bytes());
    machine
}

/// Starts on a level with nothing cached, and spins on the spot, firing, from its first picture on.
pub fn spin(game: &Game, warp: &str, seed: u64) -> Times {
    let mut machine = boot(game, &format!("doom /{} -skill 4 -warp {warp}", game.name), seed);
    let load = first_picture(&mut machine);
    [SHIFT, RIGHT, CONTROL].into_iter().for_each(|key| machine.key(key, true));
    Times { load, frame: stays(&mut machine, load, load + ms(3000))[0] }
}

/// Plays a demo to its end, in real time and with sound. Its level is loaded again `reloads` times, for
/// the player's deaths, and that many of the longest waits are taken for loads.
pub fn watch(game: &Game, arguments: &str, reloads: usize) -> Times {
    let mut machine = boot(game, &format!("doom {arguments}"), 0);
    let load = first_picture(&mut machine);
    let stays = stays(&mut machine, load, Duration::from_secs(600));
    Times { load: stays[..reloads].iter().fold(load, |most, &stay| most.max(stay)), frame: stays[reloads] }
}

fn first_picture(machine: &mut Machine) -> Duration {
    machine.run_until_flip(ms(5000)).unwrap_or_else(|stop| panic!("{stop}\n{}", machine.console())).time
}

/// How long each picture stays, the longest first. There may be no error, fault or gap in the sound.
fn stays(machine: &mut Machine, mut shown: Duration, until: Duration) -> Vec<Duration> {
    let mut stays = Vec::new();
    loop {
        match machine.next_event(until).unwrap() {
            Some(Event::Flip(flip)) => stays.push(flip.time - std::mem::replace(&mut shown, flip.time)),
            Some(Event::Line(line)) if !line.starts_with("kernel: doom exited") => {
                assert!(!line.starts_with("error"), "{line}");
            }
            _ => break,
        }
    }
    let stats = machine.stats();
    assert_eq!((stats.audio_underruns, stats.process_faults), (0, 0), "underruns and faults");
    assert!(machine.take_sound().iter().any(|sample| sample.unsigned_abs() > 300), "it is silent");
    stays.push(machine.time() - shown);
    stays.sort_by(|a, b| b.cmp(a));
    stays
}
