//! The F101's drivers and the parts on the board, through the self-test.

mod support;

use f101_model::{Card, CardFault, CardKind, Choices, Machine};
use support::{boot_with, card_with, ms, wad};
use test_cards::{Format, MIB, Table, TestCard};

fn selftest(card: Option<Card>, seed: u64) -> Machine {
    let mut machine = boot_with(None, "selftest", seed);
    card.into_iter().for_each(|card| machine.insert(card));
    machine.run_until_line("selftest: done", ms(3000)).unwrap();
    machine
}

fn card_with_a_file(card: TestCard) -> TestCard {
    card.append([("file", &vec![7; 100_000][..])]);
    card
}

/// Has the self-test read the card again, and returns its verdict.
fn read_card(machine: &mut Machine) -> String {
    machine.type_text("c");
    machine.run_until_line("testing: card", ms(100)).unwrap();
    loop {
        let line = machine.run_until_line("card: ", ms(5000)).unwrap();
        if line.contains("read") || line.contains("failed") {
            return line;
        }
    }
}

fn number_before(unit: &str, text: &str) -> u32 {
    text[..text.find(unit).expect(unit)].split(' ').next_back().unwrap().parse().unwrap()
}

#[test]
fn every_device_works_whichever_way_the_unknowns_fall() {
    let image = card_with(&[wad("doom1.wad")]);
    for seed in Choices::COVERING_SEEDS {
        let mut machine = selftest(Some(image.card().unwrap()), seed);
        let console = machine.console().into_owned();
        assert!(!console.contains("failed"), "{console}");
        assert!(
            console.contains("a miss costs 190 cycles") && console.contains("misa 0x40b4112d"),
            "{console}"
        );
        assert!(console.contains("flash: a file was written and read back"), "{console}");
        // Of the modelled card's 20 MB/s.
        assert!(number_before(" kB/s", &console) >= 18_000, "{console}");
        assert!(machine.stats().first_picture.unwrap() < ms(550));

        let screen = machine.screenshot();
        assert_eq!([100, 300, 500].map(|x| screen.pixel(x, 150)), [[255, 0, 0], [0, 255, 0], [0, 0, 255]]);
        assert_eq!([screen.pixel(150, 300), screen.pixel(870, 300)], [[255, 136, 136], [136, 100, 0]]);

        let sound = machine.take_sound();
        let rises = sound.windows(2).filter(|pair| pair[0] < 500 && pair[1] >= 500).count();
        assert!((240..=251).contains(&rises), "half a second of 500 Hz has {rises} waves");
        assert_eq!(machine.stats().audio_underruns, 0);

        (0..5).for_each(|finger| machine.touch(finger, 100 + 200 * finger as u16, 700));
        machine.run_until_line("touch: 5 down", ms(100)).unwrap();
        (0..5).for_each(|finger| machine.lift(finger));
        machine.run_until_line("touch: 0 down", ms(100)).unwrap();
    }
}

#[test]
fn the_console_switches_the_backlight_and_the_colour_bars() {
    let mut machine = selftest(None, 0);
    assert!(machine.console().contains("card: failed: there is no card"));
    let mut after = |letter: &str| {
        machine.type_text(letter);
        machine.run_for(ms(50)).unwrap();
        (machine.backlight(), machine.screenshot().pixel(20, 400))
    };
    let (level, pixel) = after("\n");
    assert!((after("b").0 + level - 1.0).abs() < 0.01);
    assert_ne!(after("p").1, pixel);
    assert_eq!(after("bp"), (level, pixel));
    assert!(after("+").0 > level + 0.1);
}

#[test]
fn cards_of_every_generation_are_read_to_their_end() {
    use CardKind::*;
    let cards = [(Version1, 120), (StandardCapacity, 2000), (HighCapacity, 30_000), (HighCapacity, 120_000)];
    for (kind, megabytes) in cards {
        let volume = (megabytes - 41) * MIB..(megabytes - 1) * MIB;
        let image = card_with_a_file(TestCard::with_volume(Format::Fat32, Table::Mbr, volume));
        let mut card = Card::open(image.path()).unwrap();
        card.kind = kind;
        let console = selftest(Some(card), 0).console().into_owned();
        assert!(
            console.contains(&format!("card: {megabytes} MiB")) && console.contains("read 100000 bytes"),
            "{console}"
        );
    }
}

#[test]
fn a_fault_is_retried_and_a_card_that_keeps_failing_is_named() {
    use CardFault::*;
    let image = card_with_a_file(TestCard::new(Format::Fat16, Table::None));
    let mut machine = selftest(Some(Card::open(image.path()).unwrap()), 0);
    for fault in [ResponseTimeout, ResponseCrc, DataCrc, DataTimeout] {
        machine.card().unwrap().faults.extend([fault; 2]);
        assert!(read_card(&mut machine).contains("read 100000 bytes"), "{fault:?}");
        assert!(machine.card().unwrap().faults.is_empty());
    }
    machine.card().unwrap().faults.extend([DataCrc; 100]);
    assert!(read_card(&mut machine).contains("keeps failing"));
    machine.card().unwrap().faults.clear();
    assert!(read_card(&mut machine).contains("read 100000 bytes"));
}

#[test]
fn a_card_that_comes_late_or_is_swapped_or_pulled_is_noticed() {
    let (first, second) = (
        card_with_a_file(TestCard::new(Format::Fat16, Table::None)),
        TestCard::new(Format::ExFat, Table::Mbr),
    );
    second.append([("other", &b"another card"[..])]);
    let mut machine = selftest(None, 0);
    machine.insert(Card::open(first.path()).unwrap());
    machine.run_until_line("card: 40 MiB", ms(400)).unwrap();
    assert!(read_card(&mut machine).contains("of file"));

    // Faster than any hand, so that the slot is never seen empty.
    machine.eject();
    machine.insert(Card::open(second.path()).unwrap());
    machine.run_until_line("card: 42 MiB", ms(400)).unwrap();
    assert!(read_card(&mut machine).contains("12 bytes of other"));
    machine.eject();
    machine.run_until_line("card: none", ms(400)).unwrap();
}
