use core::cell::Cell;

use capsules_core::serial::{DRIVER, Serial};
use kernel::ErrorCode::{self, BUSY, INVAL, RESERVE};
use kernel::hil::uart::{Connector, Uart};
use kernel::puppet::Puppet;

use crate::bench::{Bench, bytes, expect};
use crate::fakes::{FakeUart, fake};

tests!(
    the_pins_are_taken_only_while_it_is_open,
    a_long_write_is_sent_and_answered,
    a_buffer_taken_back_ends_the_write,
    what_arrives_is_kept_until_it_is_read,
);

/// The rate, while it is connected.
#[derive(Default)]
struct Wiring(Cell<Option<u32>>);

impl Connector for Wiring {
    fn connect(&self, baud: u32) -> Result<(), ErrorCode> {
        (baud > 0).then(|| self.0.set(Some(baud))).ok_or(INVAL)
    }

    fn disconnect(&self) {
        self.0.set(None);
    }
}

fn add(bench: Bench) -> (&'static FakeUart, &'static Wiring) {
    let (uart, wiring) = (fake::<FakeUart>(), fake::<Wiring>());
    uart.set_client(bench.add(DRIVER, |grant| Serial::new(uart, wiring, grant)));
    (uart, wiring)
}

fn opened() -> (&'static FakeUart, Puppet) {
    let bench = Bench::new();
    let (uart, app) = (add(bench).0, bench.process("app"));
    expect(app.command(DRIVER, 1, 1_500_000, 0), ());
    (uart, app)
}

fn the_pins_are_taken_only_while_it_is_open() {
    let bench = Bench::new();
    let (wiring, first, second) = (add(bench).1, bench.process("first"), bench.process("second"));
    expect(first.command(DRIVER, 1, 0, 0), INVAL);
    assert_eq!(wiring.0.get(), None);
    expect(first.command(DRIVER, 1, 9600, 0), ());
    expect(second.command(DRIVER, 1, 300, 0), BUSY);
    (2..=4).for_each(|command| expect(second.command(DRIVER, command, 0, 0), RESERVE));
    assert_eq!(wiring.0.get(), Some(9600));
    expect(first.command(DRIVER, 4, 0, 0), ());
    assert_eq!(wiring.0.get(), None);

    expect(second.command(DRIVER, 1, 300, 0), ());
    second.exit(0);
    bench.settle();
    assert_eq!(wiring.0.get(), None);
}

fn a_long_write_is_sent_and_answered() {
    let ((uart, app), text) = (opened(), "0123456789".repeat(10));
    app.allow_read_only(DRIVER, 0, text.as_bytes());
    expect(app.command(DRIVER, 2, 100, 0), ());
    expect(app.command(DRIVER, 2, 100, 0), BUSY);
    assert_eq!(uart.drain(), text);
    assert_eq!(app.upcall(DRIVER, 0), Some([100, 0, 0]));
}

fn a_buffer_taken_back_ends_the_write() {
    let (uart, app) = opened();
    app.allow_read_only(DRIVER, 0, &[b'x'; 100]);
    expect(app.command(DRIVER, 2, 100, 0), ());
    app.allow_read_only(DRIVER, 0, &[]);
    assert_eq!((uart.drain().len(), app.upcall(DRIVER, 0)), (16, Some([16, 0, 0])));
}

fn what_arrives_is_kept_until_it_is_read() {
    let (uart, app) = opened();
    uart.receive(b"hello");
    assert_eq!(app.upcall(DRIVER, 1), Some([5, 0, 0]));
    let buffer = app.allow_read_write(DRIVER, 0, 3);
    assert_eq!([(); 3].map(|()| app.command(DRIVER, 3, 0, 0).values()[0]), [3, 2, 0]);
    assert_eq!(bytes(buffer), b"lol");
}
