//! The model finds what is taken out of the real image, and what it measures there adds up.

mod support;

use f101_model::{Cause, Choices, Counters, Machine};
use support::{boot, built, card_with, ms, wad};

const NOP: u32 = 0x13;

/// Runs the image with every four bytes that `wrong` picks replaced, and returns the violation.
fn violation_with(wrong: impl Fn(u32) -> bool, replacement: u32) -> String {
    let mut image = std::fs::read(built("yuzukineko.bin")).unwrap();
    let word_at = |place: usize| u32::from_le_bytes(*image[place..].first_chunk().unwrap());
    let places: Vec<usize> = (0..image.len() - 4).filter(|&place| wrong(word_at(place))).collect();
    assert!(!places.is_empty(), "the image has what is to be taken out");
    places.into_iter().for_each(|place| image[place..place + 4].copy_from_slice(&replacement.to_le_bytes()));

    let mut machine = Machine::boot(&image, Choices::default()).unwrap();
    machine.insert(card_with(&[wad("doom1.wad")]).card().unwrap());
    violation(&mut machine)
}

fn violation(machine: &mut Machine) -> String {
    match machine.run_for(ms(1500)).map_err(|stop| stop.cause) {
        Err(Cause::Violation(message)) => message,
        other => panic!("no violation, but {other:?}"),
    }
}

#[test]
fn a_core_that_stalls_is_heard_as_an_underrun() {
    const CLINT_TIME: u32 = 0x1400_BFF8;
    let mut machine = boot(&[wad("doom1.wad")], "doom -warp 1 1");
    machine.run_for(ms(1500)).unwrap();
    assert_eq!(machine.stats().audio_underruns, 0);
    while machine.time() < ms(1550) {
        machine.read_register(CLINT_TIME).unwrap();
    }
    machine.run_for(ms(200)).unwrap();
    assert!(machine.stats().audio_underruns > 0);
}

#[test]
fn a_missing_cache_clean_is_caught() {
    let is_clean_by_address = |word: u32| word & !(31 << 15) == 0x0290_000B;
    let message = violation_with(is_clean_by_address, NOP);
    assert!(
        message.contains("dirty in the data cache") || message.contains("without a data cache clean"),
        "{message}"
    );
}

#[test]
fn a_missing_invalidate_after_dma_is_caught() {
    let is_invalidate = |word: u32| [0x02A0_000B, 0x02B0_000B].contains(&(word & !(31 << 15)));
    let message = violation_with(is_invalidate, NOP);
    assert!(message.contains("DMA"), "{message}");
}

#[test]
fn a_skipped_panel_command_is_caught() {
    let (skipped, unlock) =
        (u32::from_le_bytes([0xB5, 0x00, 0x5A, 0x0A]), u32::from_le_bytes([0xDF, 0x91, 0x68, 0xF9]));
    let message = violation_with(|word| word == skipped, unlock);
    assert!(message.contains("set-up command 22 is B5005A0A"), "{message}");
}

#[test]
fn a_clock_gate_that_closes_under_a_working_block_is_caught() {
    const CCU: u32 = 0x0200_1000;
    for (register, name) in
        [(0x60C, "DE_BUS"), (0x7AC, "PWM_BUS"), (0xAA4, "DPHY_BUS"), (0xB4C, "DSI_BUS"), (0xB7C, "TCON_BUS")]
    {
        let mut machine = boot(&[], "");
        machine.run_for(ms(700)).unwrap();
        let open = machine.read_register(CCU + register).unwrap();
        machine.write_register(CCU + register, open & !1).unwrap();
        let message = violation(&mut machine);
        assert!(message.contains("gate is closed") && message.contains(name), "{message}");
    }
}

#[test]
fn a_run_is_the_same_however_it_is_sliced_or_watched_and_its_profile_adds_up() {
    let [mut whole, mut sliced] = [(); 2].map(|()| boot(&[wad("doom1.wad")], ""));
    whole.run_for(ms(1000)).unwrap();
    sliced.start_profile();
    for time in (1..=1000).map(ms) {
        while sliced.next_event(time).unwrap().is_some() {}
        sliced.take_sound();
    }
    assert_eq!((whole.counters(), whole.console()), (sliced.counters(), sliced.console()));
    assert!(whole.screenshot() == sliced.screenshot());

    let mut total = Counters::default();
    sliced.take_profile().code.into_values().for_each(|cost| total += cost);
    assert_eq!(total, whole.counters());
}
