//! Roles that keep the rules, and check that the kernel and `libtock` do.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::hint::black_box;
use core::sync::atomic::{AtomicUsize, Ordering};

use libtock::audio::Speaker;
use libtock::display::{Display, Frame, Point};
use libtock::files::File;
use libtock::time::{self, Duration};
use libtock::{ErrorCode, heap, process};

use crate::{MAILBOX, RAM_START, memop, post, take_all_memory, zero_line};

pub const FILE: &str = "data.bin";
pub const FILE_LEN: usize = 200_000;

fn pattern(len: usize) -> impl Iterator<Item = u8> {
    (0..len).map(|index| (index % 251) as u8 + 1)
}

pub fn runtime(arguments: &[String]) {
    static COUNTER: AtomicUsize = AtomicUsize::new(5);
    static NAMES: [(&str, &AtomicUsize); 1] = [("counter", &COUNTER)];
    static FUNCTIONS: [fn(usize) -> usize; 1] = [|value| 2 * value];

    assert_eq!(arguments, ["runtime", "one", "two words", "-3"]);
    let ((name, counter), function) = (black_box(&NAMES)[0], black_box(&FUNCTIONS)[0]);
    assert_eq!((name, function(counter.fetch_add(1, Ordering::Relaxed))), ("counter", 10));
    time::sleep(Duration::from_millis(5));
    assert_eq!(COUNTER.load(Ordering::Relaxed), 6);
}

pub fn heap() {
    let (available, mut all) = (heap::available(), Vec::<u8>::new());
    assert!((760 << 10..776 << 10).contains(&available), "{available}");
    assert!(all.try_reserve_exact(available + 1).is_err());
    all.try_reserve_exact(available - 4096).unwrap();
    all.resize(all.capacity(), 1);
    assert!(heap::available() < 4096 && heap::used() > all.len());
    drop(black_box(all));
    assert!(heap::available().abs_diff(available) < 256);
}

pub fn cache_block_zero() {
    let mut frame: Frame = Frame::new(96, 1).unwrap();
    frame.pixels_mut().fill(1);
    if process::has_cache_block_zero() {
        // SAFETY: it is the middle line of the frame.
        unsafe { zero_line(frame.pixels_mut()[32..].as_mut_ptr().expose_provenance()) };
        assert_eq!(frame.pixels(), [[1; 32], [0; 32], [1; 32]].as_flattened());
    }
}

pub fn count() {
    for count in 0.. {
        (0..1000).for_each(|step| _ = black_box(step));
        post(count, 0);
    }
}

pub fn display() {
    let mut display = Display::take().unwrap();
    assert_eq!(Display::take().err(), Some(ErrorCode::Already));
    let mut window = Frame::new(64, 64).unwrap();
    window.pixels_mut().fill(0x8F00);
    display.show_overlay(0, window, Point::new(10, 10)).unwrap();
    let mut start = Duration::ZERO;
    for number in 1..=14_u32 {
        let mut frame = display.next_picture(160, 120).unwrap();
        assert_eq!(frame.tag, number.saturating_sub(2), "frames come back in order");
        if number == 2 {
            start = time::now();
        }
        frame.tag = number;
        frame.pixels_mut().fill(number as u16);
        display.present(frame).unwrap();
    }
    let took = (time::now() - start).as_millis();
    assert!((190..215).contains(&took), "12 flips took {took} ms");
    display.hide_overlay(0).unwrap();
    display.flip().unwrap();
    display.wait_for_flip();
    assert_eq!(display.take_overlay(0).map(|window| window.pixels()[0]), Some(0x8F00));
}

pub fn audio() {
    let speaker = Speaker::open().unwrap();
    let samples: Vec<i16> =
        (0..speaker.sample_rate / 4).map(|index| (index % 100) as i16 * 20 - 1000).collect();
    speaker.write_all(&samples).unwrap();
    speaker.write_all(&samples).unwrap();
    let start = time::now();
    speaker.write_all(&samples).unwrap();
    let took = (time::now() - start).as_millis();
    assert!((225..275).contains(&took) && speaker.underruns() == 0, "250 ms of sound took {took} ms");
    libtock::wait_until(|| speaker.queued() == 0);
    assert_eq!(speaker.underruns(), 1);
}

pub fn files() {
    let content: Vec<u8> = pattern(FILE_LEN).collect();
    File::create(FILE).unwrap().write_at(0, &content).unwrap();
    let (file, mut read) = (File::open("/HELLCAT/Test-App/DATA.BIN").unwrap(), vec![0; FILE_LEN]);
    for offset in [0, 1000, 4097] {
        assert_eq!(file.read_at(offset as u32, &mut read), Ok(FILE_LEN - offset));
        assert!(read[..FILE_LEN - offset] == content[offset..]);
    }
}

/// Wakes every 5 ms, checks its memory, and posts its address and how late it has ever been.
pub fn bystander() {
    let mut memory: Frame = Frame::new(256, 8).unwrap();
    memory.pixels_mut().fill(0x5AA5);
    let mut latest = Duration::ZERO;
    loop {
        let due = time::now() + Duration::from_millis(5);
        time::sleep_until(due);
        latest = latest.max(time::now() - due);
        assert!(
            black_box(memory.pixels()).iter().all(|&word| word == 0x5AA5),
            "the bystander's memory changed"
        );
        post(memory.pixels().as_ptr().addr(), latest.as_millis() as usize);
    }
}

/// Checks that all its RAM is zeros, and stays so.
pub fn watch_ram() {
    post(memop(RAM_START, 0).unwrap(), 0);
    let memory = take_all_memory();
    for _ in 0..2 {
        assert!(
            black_box(&*memory).as_chunks::<4>().0.iter().all(|&word| word == [0; 4]),
            "RAM is not clean"
        );
        time::sleep(Duration::from_millis(25));
    }
}

pub fn secret(keep: bool) {
    if keep {
        File::create("secret.txt").unwrap().write_at(0, b"mine").unwrap();
    }
    let mut text = [0; 8];
    assert_eq!(File::open("secret.txt").unwrap().read_at(0, &mut text), Ok(4));
    assert_eq!(&text, b"mine\0\0\0\0");
}

pub fn restart(times: usize) {
    let [run, ..] = MAILBOX.command(3, 0, 0).unwrap();
    let _open = File::create("restart.bin").unwrap();
    time::wake_at(time::now() + Duration::from_secs(1));
    Speaker::open().unwrap().write(&[0; 2000]).unwrap();
    if run % 25 == 0 {
        Display::take().unwrap().present(Frame::new(64, 48).unwrap()).unwrap();
    }
    if run < times {
        process::restart();
    }
}
