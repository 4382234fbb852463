use alloc::vec;
use alloc::vec::Vec;
use core::cell::RefCell;

use capsules_core::virtual_i2c::{MuxI2C, VirtualI2C};
use capsules_media::gt967::{ADDRESS, BUFFER_LEN, Gt967};
use kernel::hil::display::Size;
use kernel::hil::i2c::{Error, I2CMaster};
use kernel::hil::touch::{Finger, MultiTouch, TouchClient};

use crate::bench::leak;
use crate::fakes::{FakeAlarm, FakeBus, FakePin, fake};

tests!(
    a_report_is_passed_on_and_acknowledged,
    a_late_report_or_a_lost_edge_is_still_read,
    a_one_finger_setting_is_corrected_and_the_phantoms_after_it_are_dropped,
    a_damaged_configuration_is_never_written,
    a_chip_that_stops_answering_lifts_its_fingers_and_is_reset,
    an_absent_chip_is_given_up,
);

const STATUS: [u8; 2] = [0x81, 0x4E];

#[derive(Default)]
struct Reports(RefCell<Vec<Vec<Finger>>>);

impl TouchClient for Reports {
    fn touched(&self, fingers: &[Finger]) {
        self.0.borrow_mut().push(fingers.into());
    }
}

struct Rig {
    bus: &'static FakeBus,
    interrupt: &'static FakePin,
    reset: &'static FakePin,
    alarm: &'static FakeAlarm,
    reports: &'static Reports,
}

fn configuration(fingers: u8) -> Vec<u8> {
    let mut bytes = vec![0x63, 0x00, 0x04, 0x00, 0x03, 0x30 | fingers, 0x04];
    bytes.extend(7..226);
    bytes.extend([bytes.iter().fold(0, |sum: u8, &byte| sum.wrapping_sub(byte)), 0]);
    bytes
}

impl Rig {
    fn new() -> Self {
        let rig = Self { bus: fake(), interrupt: fake(), reset: fake(), alarm: fake(), reports: fake() };
        let mux = leak(MuxI2C::new(rig.bus));
        rig.bus.set_master_client(mux);
        let (device, glass) = (leak(VirtualI2C::new(mux, ADDRESS)).setup(), Size { width: 1024, height: 768 });
        let chip = leak(Gt967::new(device, rig.interrupt, rig.reset, rig.alarm, glass, vec![0; BUFFER_LEN].leak()));
        chip.set_client(rig.reports);
        chip.start();
        rig
    }

    /// As far as the reading of the configuration.
    fn started_with(configuration: &[u8]) -> Self {
        let rig = Self::new();
        rig.alarm.advance(20);
        assert!(rig.reset.level.get() && rig.interrupt.is_output.get() && !rig.interrupt.level.get());
        rig.alarm.advance(60);
        assert_eq!(rig.answer(b"967\0"), [0x81, 0x40]);
        assert_eq!(rig.answer(configuration), [0x80, 0x47]);
        rig
    }

    fn idle() -> Self {
        let rig = Self::started_with(&configuration(5));
        assert_eq!(rig.answer(&[0]), STATUS);
        rig
    }

    /// Returns what the driver wrote.
    fn answer(&self, bytes: &[u8]) -> Vec<u8> {
        self.bus.answer(Ok(bytes)).expect("a transfer").1
    }

    fn pulse(&self) {
        self.interrupt.drive(true);
        self.interrupt.drive(false);
    }

    /// Two fingers, one of them beyond the glass.
    fn report(&self) -> Vec<Vec<Finger>> {
        assert_eq!(self.answer(&[0x82]), STATUS);
        assert_eq!(self.answer(&[3, 1, 2, 3, 1, 9, 0, 0, 0, 0, 9, 0, 9, 9, 0, 0]), [0x81, 0x4F]);
        assert_eq!(self.answer(&[]), [0x81, 0x4E, 0]);
        self.reports.0.take()
    }
}

fn a_report_is_passed_on_and_acknowledged() {
    let rig = Rig::idle();
    rig.pulse();
    assert_eq!(rig.report(), [[Finger { id: 3, x: 513, y: 259 }, Finger { id: 0, x: 1023, y: 767 }]]);
    rig.pulse();
    rig.answer(&[0x80]);
    assert_eq!(rig.answer(&[]), [0x81, 0x4E, 0]);
    assert_eq!(rig.reports.0.take(), [[]]);
}

fn a_late_report_or_a_lost_edge_is_still_read() {
    let rig = Rig::idle();
    rig.pulse();
    rig.answer(&[0]);
    rig.alarm.advance(5);
    assert_eq!(rig.report().len(), 1);
    rig.alarm.advance(101);
    assert_eq!(rig.report().len(), 1);
}

fn a_one_finger_setting_is_corrected_and_the_phantoms_after_it_are_dropped() {
    let rig = Rig::started_with(&configuration(1));
    assert_eq!(rig.answer(&[]), [&[0x80, 0x47], &configuration(5)[..227], &[1]].concat());
    rig.alarm.advance(580);
    assert!(rig.report().is_empty());
    rig.alarm.advance(101);
    assert_eq!(rig.report().len(), 1);
}

fn a_damaged_configuration_is_never_written() {
    let mut damaged = configuration(1);
    damaged[100] ^= 1;
    assert_eq!(Rig::started_with(&damaged).report().len(), 1);
}

fn a_chip_that_stops_answering_lifts_its_fingers_and_is_reset() {
    let rig = Rig::idle();
    rig.pulse();
    for _ in 0..3 {
        assert!(rig.reset.level.get());
        rig.bus.answer(Err(Error::Bus)).unwrap();
        rig.alarm.advance(5);
    }
    assert!(!rig.reset.level.get());
    assert_eq!(rig.reports.0.take(), [[]]);
}

fn an_absent_chip_is_given_up() {
    let rig = Rig::new();
    let tries = (0..10).filter(|_| {
        rig.alarm.advance(1000);
        rig.bus.answer(Err(Error::AddressNak)).is_some()
    });
    assert_eq!(tries.count(), 3);
}
