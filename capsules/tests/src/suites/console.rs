use alloc::boxed::Box;
use heapless::Deque;
use capsules_core::console::{Console, DRIVER};
use capsules_core::low_level_debug::{self, LowLevelDebug};
use capsules_core::terminal::Terminal;
use kernel::ErrorCode::{BUSY, CANCEL};
use kernel::debug::DebugWriter;
use kernel::hil::keys::Keyboard;
use kernel::hil::uart::Uart;

use crate::bench::{Bench, bytes, expect, leak};
use crate::fakes::{FakeUart, KeyLog, fake};

tests!(
    a_write_is_sent_and_answered,
    a_flood_leaves_room_for_others,
    a_buffer_taken_back_ends_the_write,
    input_goes_to_the_reader_in_front,
    a_read_can_be_aborted,
    keys_are_split_from_text,
    low_level_debug_prints_numbers,
);

pub struct Parts {
    pub uart: &'static FakeUart,
    pub terminal: &'static Terminal<'static>,
    pub console: &'static Console<'static>,
}

pub fn add(bench: Bench) -> Parts {
    let uart = fake::<FakeUart>();
    let terminal = leak(Terminal::new(uart, Box::leak(Box::new(Deque::<u8, 4096>::new()))));
    uart.set_client(terminal);
    let console = bench.add(DRIVER, |grant| Console::new(terminal, grant));
    terminal.set_terminal_client(console);
    bench.kernel.add_driver(low_level_debug::DRIVER, leak(LowLevelDebug(terminal)));
    Parts { uart, terminal, console }
}

fn a_write_is_sent_and_answered() {
    let bench = Bench::new();
    let (uart, app) = (add(bench).uart, bench.process("app"));
    app.allow_read_only(DRIVER, 1, b"more than the FIFO holds at once");
    for (asked, written) in [(4, 4), (1000, 32), (0, 0)] {
        expect(app.command(DRIVER, 1, asked, 0), ());
        assert_eq!(app.upcall(DRIVER, 1), Some([written, 0, 0]));
    }
    assert_eq!(uart.drain(), "moremore than the FIFO holds at once");
}

fn a_flood_leaves_room_for_others() {
    let bench = Bench::new();
    let (Parts { uart, terminal, .. }, flood, quiet) = (add(bench), bench.process("flood"), bench.process("quiet"));
    flood.allow_read_only(DRIVER, 1, &[b'.'; 8000]);
    quiet.allow_read_only(DRIVER, 1, &[b'q'; 200]);
    flood.command(DRIVER, 1, 8000, 0);
    expect(flood.command(DRIVER, 1, 1, 0), BUSY);
    quiet.command(DRIVER, 1, 200, 0);
    terminal.write(&[b'k'; 2000]);
    let sent = uart.drain();
    assert_eq!(sent.len(), 10_200);
    assert!(sent.contains(&"k".repeat(2000)) && sent.find(&"q".repeat(200)).unwrap() < 5000);
    assert_eq!(flood.upcall(DRIVER, 1), Some([8000, 0, 0]));
}

fn a_buffer_taken_back_ends_the_write() {
    let bench = Bench::new();
    let (uart, app) = (add(bench).uart, bench.process("app"));
    app.allow_read_only(DRIVER, 1, &[b'.'; 5000]);
    app.command(DRIVER, 1, 5000, 0);
    app.allow_read_only(DRIVER, 1, &[]);
    assert_eq!((uart.drain().len(), app.upcall(DRIVER, 1)), (2048, Some([2048, 0, 0])));
}

fn input_goes_to_the_reader_in_front() {
    let bench = Bench::new();
    let (uart, behind, front) = (add(bench).uart, bench.process("behind"), bench.process("front"));
    let buffers = [&behind, &front].map(|app| {
        let buffer = app.allow_read_write(DRIVER, 1, 4);
        expect(app.command(DRIVER, 2, 3, 0), ());
        buffer
    });
    uart.receive(b"abcde");
    assert_eq!([behind.upcall(DRIVER, 2), front.upcall(DRIVER, 2)], [None, Some([0, 3, 0])]);
    assert_eq!(buffers.map(bytes), [[0; 4], *b"abc\0"]);
    front.command(DRIVER, 2, 2, 0);
    assert_eq!((front.upcall(DRIVER, 2), bytes(buffers[1])), (Some([0, 2, 0]), b"dec\0".into()));
}

fn a_read_can_be_aborted() {
    let bench = Bench::new();
    let (uart, app) = (add(bench).uart, bench.process("app"));
    app.allow_read_write(DRIVER, 1, 4);
    app.command(DRIVER, 2, 4, 0);
    expect(app.command(DRIVER, 2, 4, 0), BUSY);
    uart.receive(b"a");
    expect(app.command(DRIVER, 3, 0, 0), ());
    assert_eq!(app.upcall(DRIVER, 2), Some([CANCEL as usize, 1, 0]));
}

fn keys_are_split_from_text() {
    let bench = Bench::new();
    let (Parts { uart, terminal, .. }, app, keys) = (add(bench), bench.process("app"), fake::<KeyLog>());
    terminal.set_client(keys);
    let text = app.allow_read_write(DRIVER, 1, 2);
    app.command(DRIVER, 2, 2, 0);
    uart.receive(b"a\xFE\x2C\xFE\xFF\x2Cb");
    assert_eq!((bytes(text), keys.0.take()), (b"ab".into(), [(0x2C, true), (0x2C, false)].into()));
}

fn low_level_debug_prints_numbers() {
    let bench = Bench::new();
    let (uart, app) = (add(bench).uart, bench.process("app"));
    for (command, arg1) in [(1, 1), (2, 255), (3, 1)] {
        expect(app.command(low_level_debug::DRIVER, command, arg1, 16), ());
    }
    assert_eq!(uart.drain(), "app: alert: it has panicked\napp: 0xff\napp: 0x1 0x10\n");
}
