use capsules_core::button::{self, Button, Buttons};
use capsules_core::gpio::{self, AppPin, Gpio};
use kernel::ErrorCode::{INVAL, NOSUPPORT};
use kernel::hil::gpio::FloatingState;
use kernel::hil::keys::Keyboard;

use crate::bench::{Bench, expect, leak};
use crate::fakes::{FakePin, KeyLog, fake};

tests!(gpio_drives_and_reads, gpio_edges_reach_those_who_asked, a_button_is_an_upcall_and_a_key);

const FIRE: u8 = 0xE0;

pub fn add_gpio(bench: Bench) -> &'static [FakePin; 2] {
    let pins = fake::<[FakePin; 2]>();
    bench.add(gpio::DRIVER, |grant| Gpio::new(leak(pins.each_ref().map(|pin| AppPin::new(pin))), grant)).setup();
    pins
}

pub fn add_buttons(bench: Bench) -> (&'static [FakePin; 2], &'static Buttons<'static>) {
    let pins = fake::<[FakePin; 2]>();
    let buttons = leak([Button { pin: &pins[0], key: None }, Button { pin: &pins[1], key: Some(FIRE) }]);
    (pins, bench.add(button::DRIVER, |grant| Buttons::new(buttons, grant)).setup())
}

fn gpio_drives_and_reads() {
    let bench = Bench::new();
    let (pins, app) = (add_gpio(bench), bench.process("app"));
    expect(app.command(gpio::DRIVER, 10, 0, 0), 2_u32);
    for (command, level) in [(1, false), (2, true), (3, false), (4, true)] {
        expect(app.command(gpio::DRIVER, command, 1, 0), ());
        assert_eq!((pins[1].is_output.get(), pins[1].level.get()), (true, level));
    }
    expect(app.command(gpio::DRIVER, 5, 0, 1), ());
    expect(app.command(gpio::DRIVER, 6, 0, 0), 1_u32);
    assert_eq!(pins[0].pull.get(), Some(FloatingState::PullUp));
    expect(app.command(gpio::DRIVER, 9, 0, 0), ());
    assert_eq!(pins[0].pull.get(), None);
    expect(app.command(gpio::DRIVER, 5, 0, 3), NOSUPPORT);
    expect(app.command(gpio::DRIVER, 2, 2, 0), INVAL);
}

fn gpio_edges_reach_those_who_asked() {
    let bench = Bench::new();
    let (pins, app, other) = (add_gpio(bench), bench.process("app"), bench.process("other"));
    app.command(gpio::DRIVER, 7, 1, 1);
    other.command(gpio::DRIVER, 7, 0, 0);
    pins[1].drive(true);
    pins[1].drive(false);
    assert_eq!([&app, &app, &other].map(|app| app.upcall(gpio::DRIVER, 0)), [Some([1, 1, 0]), None, None]);
    app.command(gpio::DRIVER, 8, 1, 0);
    pins[1].drive(true);
    assert_eq!(app.upcall(gpio::DRIVER, 0), None);
}

fn a_button_is_an_upcall_and_a_key() {
    let bench = Bench::new();
    let ((pins, buttons), app, keys) = (add_buttons(bench), bench.process("app"), fake::<KeyLog>());
    buttons.set_client(keys);
    expect(app.command(button::DRIVER, 0, 0, 0), 2_u32);
    expect(app.command(button::DRIVER, 1, 2, 0), INVAL);
    app.command(button::DRIVER, 1, 0, 0);
    pins[0].drive(false);
    pins[1].drive(false);
    expect(app.command(button::DRIVER, 3, 1, 0), 1_u32);
    pins[1].drive(true);
    pins[0].drive(true);
    assert_eq!([(); 3].map(|()| app.upcall(button::DRIVER, 0)), [Some([0, 1, 0]), Some([0, 0, 0]), None]);
    assert_eq!(keys.0.take(), [(FIRE, true), (FIRE, false)]);
}
