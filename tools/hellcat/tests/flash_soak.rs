//! Long runs from the flash: power cuts, wear, and the pace of Freedoom 2.

mod support;

use std::time::Duration;

use f101_model::Machine;
use hellcat::flash::game::STORE;
use support::flash::{Change, boot, cut_every_step, flash_with, in_level, press, settle, shareware};
use support::from_flash::{LONGEST_FRAME, LONGEST_LOAD};
use support::ms;
use support::power_cuts::QUICK_SAVE;

const SECTOR: usize = 4096;
const RUN_TURN_AND_FIRE: [u8; 4] = [0x52, 0x50, 0xE1, 0xE0];

#[test]
fn a_power_cut_in_any_step_leaves_the_old_state_or_the_new() {
    use Change::*;
    let changes = [LongSave(7), LongSave(3), LongSave(6), Settings, Settings];
    changes.into_iter().fold(shareware(), |nor, change| cut_every_step(&nor, change));
}

#[test]
fn wear_is_spread_over_the_whole_store() {
    const SAVES: usize = 1200;
    let mut nor = shareware();
    for _ in 0..SAVES / 200 {
        let mut machine = in_level(&nor, None, 1);
        for _ in 0..200 {
            press(&mut machine, QUICK_SAVE);
            machine.run_for(ms(90)).unwrap();
        }
        assert!(settle(&mut machine) && !machine.console().contains("error"), "{}", machine.console());
        nor = machine.take_nor();
    }
    let erases = Vec::from_iter(STORE.step_by(SECTOR).map(|address| nor.erases(address / SECTOR)));
    let (total, most) = (erases.iter().sum::<u32>(), *erases.iter().max().unwrap());
    println!("{SAVES} saves: {total} erases, {} to {most} a sector", erases.iter().min().unwrap());
    assert!((SAVES..SAVES + 60).contains(&(total as usize)) && most == total.div_ceil(erases.len() as u32));
}

/// The longest time between two pictures.
fn longest_frame(machine: &mut Machine, time: Duration) -> Duration {
    let (end, mut longest) = (machine.time() + time, Duration::ZERO);
    while machine.time() < end {
        let start = machine.time();
        machine.run_until_flip(ms(5000)).unwrap();
        longest = longest.max(machine.time() - start);
    }
    longest
}

fn type_cheat(machine: &mut Machine, cheat: &str) {
    for character in cheat.chars() {
        machine.run_until_flip(ms(5000)).unwrap();
        press(machine, 4 + "abcdefghijklmnopqrstuvwxyz1234567890".find(character).unwrap() as u8);
    }
}

#[test]
fn freedoom_plays_and_saves_on_every_map_without_a_hitch() {
    let mut machine = boot(&flash_with("freedoom2.wad"), None, "doom -warp 30 -skill 4");
    machine.run_for(ms(4000)).unwrap();
    let (mut longest_load, mut longest) = (Duration::ZERO, Duration::ZERO);
    for map in 1..=32 {
        type_cheat(&mut machine, &format!("idclev{map:02}"));
        let load = longest_frame(&mut machine, ms(300));
        let mut frame = longest_frame(&mut machine, ms(1200));
        type_cheat(&mut machine, "iddqdidkfa4");
        let operations = machine.nor().operations;
        for round in 0..8 {
            for usage in RUN_TURN_AND_FIRE {
                machine.key(usage, usage != RUN_TURN_AND_FIRE[1] || round % 2 == 0);
            }
            press(&mut machine, QUICK_SAVE);
            frame = frame.max(longest_frame(&mut machine, ms(if round % 2 == 0 { 400 } else { 1200 })));
        }
        assert!(machine.nor().operations > operations + 8 * 6, "MAP{map:02} was not saved");
        RUN_TURN_AND_FIRE.into_iter().for_each(|usage| machine.key(usage, false));
        println!("MAP{map:02}: loaded in {load:.0?}, longest frame {frame:.0?}");
        (longest_load, longest) = (longest_load.max(load), longest.max(frame));
    }
    let console = machine.console();
    assert!(!console.contains("error") && machine.stats().audio_underruns == 0, "{console}");
    assert!(longest_load <= LONGEST_LOAD && longest <= LONGEST_FRAME, "{longest_load:?}, {longest:?}");
}
