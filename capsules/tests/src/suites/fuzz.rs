use alloc::vec::Vec;

use capsules_core::{alarm, button, console, gpio, i2c_master, launch, low_level_debug, system};
use capsules_media::keys::{self, Keys};
use capsules_media::touch::{self, Touch};
use capsules_media::{audio, display, screen, tmp102};
use fastrand::Rng;
use kernel::Driver;
use kernel::hil::i2c::Error;
use kernel::hil::keys::KeyClient;
use kernel::hil::touch::{Finger, TouchClient};
use kernel::puppet::Puppet;

use super::display::{PICTURE, WINDOW};
use crate::bench::Bench;

tests!(random_calls_and_events_leak_nothing);

/// The host checks arithmetic and is fast. A board has its million from a real process.
const CALLS: usize = if cfg!(target_os = "none") { 30_000 } else { 1_000_000 };

const DRIVERS: [Driver; 14] = [
    alarm::DRIVER,
    console::DRIVER,
    button::DRIVER,
    gpio::DRIVER,
    low_level_debug::DRIVER,
    i2c_master::DRIVER,
    tmp102::DRIVER,
    screen::DRIVER,
    touch::DRIVER,
    system::DRIVER,
    display::DRIVER,
    audio::DRIVER,
    keys::DRIVER,
    launch::DRIVER,
];
const RARE_COMMANDS: [usize; 12] = [10, 11, 12, 14, 22, 23, 24, 26, 100, 101, 200, 300];
const MEMORY: usize = 2048;

/// Mostly a value that some driver would take.
fn value(random: &mut Rng, memory: usize) -> usize {
    match random.u8(..10) {
        0..=3 => random.usize(..4),
        4 | 5 => random.usize(..80),
        6 => random.usize(..12) << 16 | random.usize(..12),
        7 => memory + 64 * random.usize(..MEMORY / 64),
        8 => !random.usize(..4),
        _ => random.u32(..) as usize,
    }
}

fn call(random: &mut Rng, app: &Puppet, memory: usize) {
    let driver = DRIVERS[random.usize(..DRIVERS.len())].number as usize;
    let [arg1, arg2] = [(); 2].map(|()| value(random, memory));
    let command = if random.u8(..4) == 0 { RARE_COMMANDS[random.usize(..12)] } else { random.usize(..8) };
    match random.u16(..1000) {
        0 => app.syscall(6, [random.usize(..2), 0, 0, 0]),
        1..650 => app.syscall(2, [driver, command, arg1, arg2]),
        650..750 => app.syscall(random.usize(3..5), [driver, random.usize(..3), memory + random.usize(..MEMORY), arg2]),
        750..800 => {
            let layer = random.usize(..3);
            let description = if layer == 0 { PICTURE } else { WINDOW }.map(u16::to_le_bytes);
            app.memory(memory, 16).iter().zip(description.as_flattened()).for_each(|(to, &byte)| to.set(byte));
            app.syscall(4, [display::DRIVER.number as usize, 0, memory, 16]);
            app.command(display::DRIVER, 2, layer, memory + 64 * random.usize(..MEMORY / 64))
        }
        800..850 => app.syscall(0, [random.usize(..4), driver, arg1, 0]),
        850..860 => app.memop(random.usize(..13), arg1),
        _ => app.syscall([1, 3, 4, 7, 9][random.usize(..5)], [driver, random.usize(..4), arg1, arg2]),
    };
}

fn random_calls_and_events_leak_nothing() {
    let (bench, mut random) = (Bench::with_pages(20), Rng::with_seed(4));
    let (free, clock, uart) = (bench.kernel.free_memory(), super::alarm::add(bench), super::console::add(bench).uart);
    let (pins, (buttons, _), bus) = (super::pins::add_gpio(bench), super::pins::add_buttons(bench), super::i2c::add(bench));
    let ((panel, pause), speaker, _) = (super::screen::add(bench), super::audio::add(bench), super::processes::add(bench));
    let (fingers, keyboard) = (bench.add(touch::DRIVER, Touch::new), bench.add(keys::DRIVER, Keys));
    let mut apps: Vec<(Puppet, usize)> = Vec::new();
    for _ in 0..CALLS {
        _ = bench.kernel.start(["launcher", "game"][random.usize(..2)]);
        apps.retain(|(app, _)| app.id().is_alive());
        for process in bench.kernel.processes() {
            if apps.iter().all(|(app, _)| app.id() != process) {
                let app = Puppet::adopt(process);
                let memory = app.allocate(MEMORY);
                app.allow_read_write(console::DRIVER, 1, 1);
                apps.push((app, memory));
            }
        }
        if let Some((app, memory)) = random.choice(&apps) {
            call(&mut random, app, *memory);
        }
        match random.u8(..60) {
            0 => clock.advance(random.u64(..50)),
            1 => _ = uart.drain(),
            2 => uart.receive(&[random.u8(..)]),
            3 => [&pins[..], buttons][random.usize(..2)][random.usize(..2)].drive(random.bool()),
            4 => _ = bus.answer(if random.bool() { Ok(&[0x80, 1, 2]) } else { Err(Error::DataNak) }),
            5..8 => _ = panel.blank(),
            8 if speaker.running.get() => _ = speaker.play(random.usize(1..4)),
            9 => fingers.touched(&[0, 1, 2, 3, 4, 5].map(|id| Finger { id, x: random.u16(..), y: 0 })[random.usize(..7)..]),
            10 => keyboard.key(random.u8(..30), random.bool()),
            11 => _ = random.choice(&apps).map(|(app, _)| bench.kernel.bring_to_front(app.id())),
            12 => pause.advance(2),
            _ => {}
        }
        bench.settle();
    }
    for _ in 0..2 {
        bench.kernel.processes().for_each(|process| bench.kernel.close(process));
        bench.settle();
        panel.settle();
        bench.settle();
    }
    assert_eq!(bench.kernel.free_memory(), free);
}
