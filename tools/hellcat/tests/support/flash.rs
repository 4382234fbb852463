//! Doom with its game in the flash, and power cuts while it saves there.

use std::sync::LazyLock;

use f101_model::{Cause, Machine, Nor};
use hellcat::card::CardImage;
use hellcat::flash::game::{Game, LABEL};

use super::power_cuts::{GAMMA, QUICK_SAVE, stir_up};
use super::{boot_with, ms, wad};

pub const QUIET: &str = "doom -nomusic -nosfx";

static SHAREWARE: LazyLock<Nor> = LazyLock::new(|| flash_with("doom1.wad"));

pub fn flash_with(game: &str) -> Nor {
    let mut nor = boot_with(None, "", 0).take_nor();
    nor.load(LABEL, &Game::of(&[wad(game)], None).unwrap().bytes());
    nor
}

/// A flash with `doom1.pack`, and an empty store.
pub fn shareware() -> Nor {
    SHAREWARE.clone()
}

pub fn boot(nor: &Nor, card: Option<&CardImage>, command: &str) -> Machine {
    let mut machine = boot_with(card, command, 0);
    machine.fit_nor(nor.clone());
    machine
}

pub fn press(machine: &mut Machine, usage: u8) {
    [true, false].into_iter().for_each(|pressed| machine.key(usage, pressed));
}

/// Runs until the flash is no longer written. Tells whether the power has held.
pub fn settle(machine: &mut Machine) -> bool {
    let mut operations = None;
    while operations.replace(machine.nor().operations) != Some(machine.nor().operations) {
        if let Err(stop) = machine.run_for(ms(150)) {
            assert_eq!(stop.cause, Cause::PowerCut, "{}", machine.console());
            return false;
        }
    }
    true
}

/// Doom in a level of the first episode, once the automatic save is over.
pub fn in_level(nor: &Nor, card: Option<&CardImage>, map: u8) -> Machine {
    let mut machine = boot(nor, card, &format!("{QUIET} -skill 4 -warp 1 {map}"));
    let before = machine.nor().operations;
    while machine.nor().operations == before {
        assert!(machine.time() < ms(5000), "nothing is saved\n{}", machine.console());
        machine.run_for(ms(50)).unwrap();
    }
    assert!(settle(&mut machine));
    machine
}

/// The first picture of the quick save, which shows the gamma setting too. `None` if no such save loads.
pub fn quick_save(nor: &Nor, card: Option<&CardImage>) -> Option<Vec<u8>> {
    let mut machine = boot(nor, card, &format!("{QUIET} -loadgame 6"));
    let flip = machine.run_until_flip(ms(2000)).unwrap();
    let console = machine.console();
    assert!(console.contains("WAD /doom1") && machine.stats().process_faults == 0, "{console}");
    (!console.contains("error: ")).then(|| machine.pixels(&flip.picture))
}

/// A key to press, and the map to do it on.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Save(u8),
    /// After some play, which makes it several pages long.
    LongSave(u8),
    Settings,
}

/// Makes the change with the power failing in its `cut`th program or erase. Also tells whether the power held.
fn change(nor: &Nor, change: Change, cut: u64) -> (Nor, bool) {
    let (map, key) = match change {
        Change::Save(map) | Change::LongSave(map) => (map, QUICK_SAVE),
        Change::Settings => (1, GAMMA),
    };
    let mut machine = in_level(nor, None, map);
    if matches!(change, Change::LongSave(_)) {
        stir_up(&mut machine);
    }
    machine.nor().cut_power_at = machine.nor().operations.checked_add(cut);
    press(&mut machine, key);
    let has_held = settle(&mut machine);
    machine.nor().cut_power_at = None;
    (machine.take_nor(), has_held)
}

pub fn after(nor: &Nor, made: Change) -> Nor {
    change(nor, made, u64::MAX).0
}

/// Cuts the power in each step of the change and of the erases after it. Returns the flash with the change made.
pub fn cut_every_step(nor: &Nor, made: Change) -> Nor {
    let (old, mut outcomes) = (quick_save(nor, None), Vec::new());
    loop {
        let (changed, has_held) = change(nor, made, outcomes.len() as u64);
        let found = quick_save(&changed, None);
        if has_held {
            let first_new = outcomes.iter().position(|outcome| *outcome != old).expect("nothing changes");
            assert!(found.is_some() && first_new > 1, "{made:?}");
            assert!(
                outcomes[first_new..].iter().all(|outcome| *outcome == found),
                "{made:?}: neither old nor new"
            );
            println!("{made:?}: {} cuts, of which {first_new} leave the old state", outcomes.len());
            return changed;
        }
        outcomes.push(found);
    }
}
