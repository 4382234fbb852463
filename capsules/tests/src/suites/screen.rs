use alloc::vec::Vec;

use capsules_media::screen::{DRIVER, Screen};
use kernel::ErrorCode::{BUSY, INVAL, NOMEM};
use kernel::hil::time::Alarm;
use kernel::puppet::Puppet;

use super::display;
use crate::bench::{Bench, PUPPET_PAGES, expect};
use crate::fakes::{FakeAlarm, FakeDisplay, fake};

tests!(
    it_describes_its_modes,
    pixels_land_in_the_frame,
    a_large_fill_is_done_in_steps,
    it_rotates_and_inverts,
    it_fails_softly_without_memory,
);

pub fn add(bench: Bench) -> (&'static FakeDisplay, &'static FakeAlarm) {
    let ((panel, driver), clock) = (display::add(bench), fake::<FakeAlarm>());
    clock.set_alarm_client(bench.add(DRIVER, |grant| Screen::new(driver, clock, grant)));
    (panel, clock)
}

/// Runs a command that ends with an upcall.
#[track_caller]
fn act(app: &Puppet, command: usize, arg1: usize, arg2: usize) {
    expect(app.command(DRIVER, command, arg1, arg2), ());
    assert_eq!(app.upcall(DRIVER, 0), Some([0; 3]));
}

/// The place and colour of each pixel that is not `background`.
fn marked((panel, clock): (&FakeDisplay, &FakeAlarm), background: u16) -> Vec<(usize, usize, u16)> {
    clock.advance(10);
    panel.settle();
    let (geometry, bytes) = panel.layer(0).unwrap();
    let width = usize::from(geometry.size.width);
    let pixels = bytes.as_chunks().0.iter().map(|&pixel| u16::from_le_bytes(pixel)).enumerate();
    pixels.filter(|&(_, pixel)| pixel != background).map(|(index, pixel)| (index % width, index / width, pixel)).collect()
}

fn it_describes_its_modes() {
    let bench = Bench::new();
    let ((panel, _), app) = (add(bench), bench.process("app"));
    expect(app.command(DRIVER, 11, 0, 0), 3_u32);
    assert_eq!(app.command(DRIVER, 12, 1, 0).values(), [20, 10, 0]);
    expect(app.command(DRIVER, 14, 0, 0), 2_u32);
    expect(app.command(DRIVER, 26, 3, 0), INVAL);
    expect(app.command(DRIVER, 24, 21, 10), INVAL);
    assert_eq!(app.command(DRIVER, 23, 0, 0).values(), [40, 20, 0]);
    act(&app, 24, 10, 5);
    assert_eq!(app.command(DRIVER, 23, 0, 0).values(), [10, 5, 0]);
    act(&app, 3, 40, 0);
    assert_eq!(panel.backlight.get(), Some(102));
}

fn pixels_land_in_the_frame() {
    let bench = Bench::new();
    let (free, panel, app) = (bench.kernel.free_memory(), add(bench), bench.process("app"));
    expect(app.command(DRIVER, 100, 39 << 16, 2 << 16 | 1), INVAL);
    act(&app, 100, 38 << 16 | 18, 2 << 16 | 2);
    app.allow_read_only(DRIVER, 0, &[0xF8, 0, 0, 2, 0, 3, 0, 4]);
    act(&app, 200, 6, 0);
    act(&app, 100, 1, 2 << 16 | 1);
    act(&app, 300, 0, 0);
    assert_eq!(marked(panel, 0), [(0, 1, 0xF800), (1, 1, 0xF800), (38, 18, 0xF800), (39, 18, 2), (38, 19, 3)]);
    app.exit(0);
    panel.0.settle();
    bench.settle();
    assert_eq!(bench.kernel.free_memory(), free);
}

fn a_large_fill_is_done_in_steps() {
    let bench = Bench::new();
    let (panel, app) = (add(bench), bench.process("app"));
    act(&app, 100, 0, 40 << 16 | 20);
    app.allow_read_only(DRIVER, 0, &[0, 9]);
    expect(app.command(DRIVER, 300, 0, 0), ());
    expect(app.command(DRIVER, 22, 1, 0), BUSY);
    assert_eq!(app.upcall(DRIVER, 0), None);
    assert_eq!((marked(panel, 9), app.upcall(DRIVER, 0)), (Vec::new(), Some([0; 3])));
    assert!(!panel.1.is_armed());
}

fn it_rotates_and_inverts() {
    let bench = Bench::new();
    let (panel, app) = (add(bench), bench.process("app"));
    for rotation in 1..4 {
        act(&app, 22, rotation, 0);
        act(&app, 100, 2 << 16 | 1, 1 << 16 | 1);
        app.allow_read_only(DRIVER, 0, &[0, rotation as u8]);
        act(&app, 300, 0, 0);
    }
    assert_eq!(app.command(DRIVER, 23, 0, 0).values(), [20, 40, 0]);
    act(&app, 4, 0, 0);
    assert_eq!(marked(panel, !0), [(38, 2, !1), (1, 17, !3), (37, 18, !2)]);
}

fn it_fails_softly_without_memory() {
    let bench = Bench::with_pages(PUPPET_PAGES);
    let (_, app) = (add(bench), bench.process("app"));
    app.allow_read_only(DRIVER, 0, &[1, 2]);
    expect(app.command(DRIVER, 300, 0, 0), NOMEM);
}
