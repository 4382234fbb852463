//! The flash and its controller, driven through their registers as the vendor's drivers do it.

use std::time::Duration;

use f101_model::{Cause, Choices, Machine, RAM_BASE, Stop};

const WFI: u32 = 0x1050_0073;
const SPIF_CLK: u32 = 0x0200_1980;
const SPIF: u32 = 0x0C00_0000;
const WINDOW: u32 = 0x0E00_0000;
const DESCRIPTOR: u32 = RAM_BASE + 0x1000;
const BUFFER: u32 = RAM_BASE + 0x2000;

// A command's phases
const ADDRESS: u32 = 1 << 24;
const DUMMY: u32 = 1 << 16;
const SEND: u32 = 1 << 12;
const RECEIVE: u32 = 1 << 8;

struct Board(Machine);

impl Board {
    fn new(choices: Choices) -> Self {
        let mut board = Self(Machine::boot(&WFI.to_le_bytes(), choices).unwrap());
        board.set(&[(SPIF_CLK + 4, 0x1_0001), (SPIF_CLK, 1 << 31), (0x0200_0060, 0x44_4444)]).unwrap();
        board.set(&[(SPIF + 4, 0x100), (SPIF + 0xC, 0), (SPIF + 0x1C, 0x5_0606), (SPIF + 8, 0x1B)]).unwrap();
        board.wait(1);
        board
    }

    fn set(&mut self, writes: &[(u32, u32)]) -> Result<(), Stop> {
        writes.iter().try_for_each(|&(address, value)| self.0.write_register(address, value))
    }

    fn wait(&mut self, microseconds: u64) {
        self.0.run_for(Duration::from_micros(microseconds)).unwrap();
    }

    fn poll(&mut self, offset: u32, mask: u32, wanted: u32) -> Result<(), Stop> {
        while self.0.read_register(SPIF + offset)? & mask != wanted {}
        Ok(())
    }

    /// Returns what the buffer holds afterwards.
    fn run(&mut self, opcode: u32, phases: u32, address: u32, data: &[u8]) -> Result<Vec<u8>, Stop> {
        let (length, lines) = (data.len() as u32, if opcode == 0x6B { 2 } else { 0 });
        let words = [1 << 28 | phases, address, opcode << 24 | lines, 0x1208_0000 | length];
        self.set(&[(SPIF + 8, 3)])?;
        self.poll(8, 3, 0)?;
        if data.is_empty() {
            self.set(&Vec::from_iter((SPIF + 0x20..).step_by(4).zip(words)))?;
            self.set(&[(SPIF + 4, 0x104)])?;
            return self.poll(4, 4, 0).map(|()| Vec::new());
        }
        let head = [0x71 | u32::from(phases & RECEIVE != 0) << 1, 3 << 24 | length, BUFFER >> 2, 0];
        self.0.poke(DESCRIPTOR, &Vec::from_iter(head.into_iter().chain(words).flat_map(u32::to_le_bytes)));
        self.0.poke(BUFFER, data);
        self.set(&[
            (SPIF + 4, 0x101),
            (SPIF + 0x18, !0),
            (SPIF + 0x44, DESCRIPTOR >> 2),
            (SPIF + 0x40, 0x201),
        ])?;
        self.poll(0x18, 1 << 24, 1 << 24)?;
        Ok(self.0.peek(BUFFER, data.len()).unwrap().to_vec())
    }

    /// A write enable, a command, and the wait for its end. Returns how long that took.
    fn change(&mut self, opcode: u32, phases: u32, address: u32, data: &[u8]) -> Result<Duration, Stop> {
        let start = self.0.time();
        self.run(0x06, 0, 0, &[])?;
        self.run(opcode, phases, address, data)?;
        while self.run(0x05, RECEIVE, 0, &[0])?[0] & 1 != 0 {
            self.wait(20);
        }
        Ok(self.0.time() - start)
    }

    fn read(&mut self, address: u32, length: usize) -> Vec<u8> {
        self.run(0x0B, ADDRESS | DUMMY | RECEIVE, address, &vec![0; length]).unwrap()
    }
}

#[track_caller]
fn assert_violation<T>(outcome: Result<T, Stop>, words: &str) {
    let stop = outcome.err().expect("the model stops");
    assert!(matches!(&stop.cause, Cause::Violation(what) if what.contains(words)), "{stop}");
}

#[test]
fn programs_clear_bits_and_erases_set_them_in_the_measured_times() {
    let mut board = Board::new(Choices::default());
    assert_eq!(board.run(0x9F, RECEIVE, 0, &[0; 3]).unwrap(), [0x85, 0x20, 0x18]);
    let program = board.change(0x02, ADDRESS | SEND, 0x5100, &[0x0F; 256]).unwrap();
    board.change(0x02, ADDRESS | SEND, 0x51FF, &[0x3C]).unwrap();
    assert_eq!(board.read(0x51FE, 3), [0x0F, 0x0C, 0xFF]);
    let erase = board.change(0x20, ADDRESS, 0x5FFF, &[]).unwrap();
    assert_eq!(board.read(0x51FE, 3), [0xFF; 3]);
    assert_eq!([4, 5, 6].map(|sector| board.0.nor().erases(sector)), [0, 1, 0]);
    // The page takes 87 us to send on one line at 24 MHz.
    assert!((387..430).contains(&program.as_micros()) && erase.as_millis() == 48, "{program:?}, {erase:?}");
}

#[test]
fn the_flash_has_rules() {
    let board = || Board::new(Choices::default());
    assert_violation(board().run(0x20, ADDRESS, 0, &[]), "no write enable");
    assert_violation(board().change(0x02, ADDRESS | SEND, 255, &[0; 2]), "wraps round");
    assert_violation(board().run(0x0B, ADDRESS | RECEIVE, 0, &[0]), "dummy_clocks: 8");
    assert_violation(board().change(0x31, SEND, 0, &[0x08]), "lock bit");

    let mut erasing = board();
    erasing.run(0x06, 0, 0, &[]).and_then(|_| erasing.run(0x20, ADDRESS, 0, &[])).unwrap();
    assert_violation(erasing.run(0x03, ADDRESS | RECEIVE, 0, &[0]), "while it is busy");

    let quad_read = |board: &mut Board| board.run(0x6B, ADDRESS | DUMMY | RECEIVE, 0, &[0]);
    assert_violation(quad_read(&mut board()), "quad enable");
    let mut enabled = board();
    enabled.change(0x31, SEND, 0, &[2]).unwrap();
    assert_eq!(quad_read(&mut enabled).unwrap(), [0xFF]);

    let mut on_spi0 = board();
    on_spi0.set(&[(0x0200_0060, 0x33_3333)]).unwrap();
    assert_violation(on_spi0.run(0x06, 0, 0, &[]), "pin PC0");
}

#[test]
fn a_suspended_erase_lets_other_sectors_be_read() {
    let mut board = Board::new(Choices::default());
    board.0.nor().load(0, &[7; 8192]);
    board.run(0x06, 0, 0, &[]).and_then(|_| board.run(0x20, ADDRESS, 0, &[])).unwrap();
    board.wait(40_000);
    board.run(0x75, 0, 0, &[]).unwrap();
    board.wait(100_000);
    assert_eq!(board.run(0x35, RECEIVE, 0, &[0]).unwrap(), [0x80]);
    assert!(board.read(4096, 8) == [7; 8] && board.read(0, 8) != [0xFF; 8]);
    board.run(0x7A, 0, 0, &[]).unwrap();
    board.wait(8_000);
    assert_eq!(board.run(0x05, RECEIVE, 0, &[0]).unwrap(), [3]);
    board.wait(300);
    assert_eq!(board.read(4095, 2), [0xFF, 7]);
}

#[test]
fn a_protected_flash_ignores_programs() {
    let mut board = Board::new(Choices { flash_protected: true, ..Choices::default() });
    board.change(0x02, ADDRESS | SEND, 0, &[1]).unwrap();
    board.change(0x01, SEND, 0, &[0, 0]).unwrap();
    board.change(0x02, ADDRESS | SEND, 1, &[2]).unwrap();
    assert_eq!(board.read(0, 2), [0xFF, 2]);
}

#[test]
fn above_50_mhz_only_some_sample_points_work() {
    for seed in Choices::COVERING_SEEDS {
        let mut board = Board::new(Choices { interrupt_at_entry: false, ..Choices::from_seed(seed) });
        board.set(&[(SPIF_CLK, 0x8100_000B)]).unwrap();
        assert_eq!(board.read(0, 16), [0xFF; 16]);
        board.set(&[(SPIF_CLK, 0x8100_0005)]).unwrap();
        assert_ne!(board.read(0, 16), [0xFF; 16]);
        let good = (0..3 * 64).filter(|point| {
            board.set(&[(SPIF + 0xC, 0x10_0040 | (point / 64) << 16 | (point % 64))]).unwrap();
            board.wait(1000);
            board.read(0, 16) == [0xFF; 16]
        });
        assert_eq!(good.count(), 49);
    }
}

#[test]
fn a_power_cut_leaves_a_page_or_a_sector_half_done() {
    let mut partly_done = 0;
    for (seed, erasing) in (0..12).zip([false, true].into_iter().cycle()) {
        let mut board = Board::new(Choices { seed, ..Choices::default() });
        let (before, after) = if erasing { (0x11, 0xFF) } else { (0xFF, 0x11) };
        board.0.nor().load(0, &[before; 8192]);
        board.0.nor().cut_power_at = Some(0);
        let outcome = match erasing {
            true => board.change(0x20, ADDRESS, 0, &[]),
            false => board.change(0x02, ADDRESS | SEND, 0, &[after; 256]),
        };
        assert_eq!(outcome.unwrap_err().cause, Cause::PowerCut);
        let nor = board.0.take_nor();
        let (touched, spared) = nor.content()[..8192].split_at(if erasing { 4096 } else { 256 });
        assert!(touched.iter().all(|byte| byte & 0x11 == 0x11) && spared.iter().all(|&byte| byte == before));
        partly_done +=
            usize::from([before, after].iter().all(|whole| touched.iter().any(|byte| byte != whole)));
    }
    assert!(partly_done >= 10, "{partly_done}");
}

#[test]
fn the_window_shows_the_flash_and_shuts_out_commands() {
    let mut board = Board::new(Choices::default());
    board.0.nor().load(0x8_0004, b"Doom");
    assert_violation(board.0.read_register(WINDOW), "GC is");
    board.set(&[(SPIF + 0x34, WINDOW), (SPIF + 0x38, WINDOW + 0x1000), (SPIF + 0x3C, 0x8_0000)]).unwrap();
    board.set(&[(SPIF + 0x20, 0x1100_0100), (SPIF + 0x28, 3 << 24), (SPIF + 0x2C, 2 << 24)]).unwrap();
    board.set(&[(SPIF + 4, 0x10A)]).unwrap();
    assert_eq!(board.0.read_register(WINDOW + 4).unwrap().to_le_bytes(), *b"Doom");
    let start = board.0.time();
    (WINDOW + 8..WINDOW + 3008).step_by(4).for_each(|address| _ = board.0.read_register(address).unwrap());
    assert_eq!((board.0.time() - start).as_millis(), 1, "under 3 MB/s");
    assert_violation(board.0.read_register(WINDOW + 0x1000), "maps only");
    board.set(&[(SPIF + 0x20, 1 << 28), (SPIF + 0x28, 6 << 24), (SPIF + 0x2C, 1 << 28)]).unwrap();
    assert_violation(board.set(&[(SPIF + 4, 0x10E)]), "window is on");
}
