use alloc::vec::Vec;
use core::cell::Cell;

use capsules_media::close_gesture::{CloseGesture, HOLD_MS};
use capsules_media::touch::{DRIVER, Touch};
use kernel::hil::display::Size;
use kernel::hil::time::Alarm;
use kernel::hil::touch::{Finger, TouchClient};
use kernel::puppet::Puppet;

use crate::bench::{Bench, bytes, expect, leak};
use crate::fakes::{FakeAlarm, fake};

tests!(
    a_snapshot_has_every_finger,
    a_busy_process_misses_no_tap,
    single_touch_follows_one_finger,
    fingers_do_not_carry_over_to_another_app,
    holding_both_top_corners_closes_one_app,
);

const RELEASED: u8 = 0;
const PRESSED: u8 = 1;
const MOVED: u8 = 2;

struct Listener<'a>(&'a Puppet, &'a [Cell<u8>]);

impl<'a> Listener<'a> {
    fn new(app: &'a Puppet) -> Self {
        expect(app.command(DRIVER, 11, 0, 0), ());
        Self(app, app.allow_read_write(DRIVER, 2, 80))
    }

    /// The id, status and x of each finger in each snapshot that waits.
    fn snapshots(&self) -> Vec<Vec<(u8, u8, u16)>> {
        let next = || {
            let [count, ..] = self.0.upcall(DRIVER, 2)?;
            let records = bytes(&self.1[..8 * count]);
            self.0.command(DRIVER, 10, 0, 0);
            Some(records.chunks(8).map(|record| (record[0], record[1], u16::from_le_bytes([record[2], record[3]]))).collect())
        };
        core::iter::from_fn(next).collect()
    }
}

fn touch(client: &dyn TouchClient, fingers: &[(u8, u16)]) {
    client.touched(&fingers.iter().map(|&(id, x)| Finger { id, x, y: 7 }).collect::<Vec<_>>());
}

fn a_snapshot_has_every_finger() {
    let bench = Bench::new();
    let (driver, app) = (bench.add(DRIVER, Touch::new), bench.process("app"));
    let listener = Listener::new(&app);
    touch(driver, &[(0, 10), (3, 1000)]);
    assert_eq!(bytes(&listener.1[8..16]), [3, PRESSED, 0xE8, 3, 7, 0, 0, 0]);
    touch(driver, &[(3, 1001), (4, 20)]);
    touch(driver, &[(3, 1001), (4, 20)]);
    let second = [(3, MOVED, 1001), (4, PRESSED, 20), (0, RELEASED, 10)];
    assert_eq!(listener.snapshots(), [&[(0, PRESSED, 10), (3, PRESSED, 1000)][..], &second]);
}

fn a_busy_process_misses_no_tap() {
    let bench = Bench::new();
    let (driver, app) = (bench.add(DRIVER, Touch::new), bench.process("app"));
    let listener = Listener::new(&app);
    for start in [100, 200] {
        (start..start + 50).for_each(|x| touch(driver, &[(0, x)]));
        touch(driver, &[]);
    }
    let swipe = |x| [(0, PRESSED, x), (0, MOVED, x + 49), (0, RELEASED, x + 49)];
    assert_eq!(listener.snapshots().concat(), [swipe(100), swipe(200)].concat());
    // However many come, the last state is right.
    (0..100).for_each(|tap| touch(driver, &[(0, 5)][..1 - tap % 2]));
    assert_eq!(listener.snapshots().concat().iter().rfind(|record| record.0 == 0).unwrap().1, RELEASED);
}

fn single_touch_follows_one_finger() {
    let bench = Bench::new();
    let (driver, app) = (bench.add(DRIVER, Touch::new), bench.process("app"));
    expect(app.command(DRIVER, 100, 0, 0), 5_u32);
    app.command(DRIVER, 1, 0, 0);
    for fingers in [&[(1, 10)][..], &[(0, 50), (1, 10)], &[(0, 50), (1, 11)], &[]] {
        touch(driver, fingers);
    }
    let wanted = [Some([1, 10 << 16 | 7, 0]), Some([2, 11 << 16 | 7, 0]), Some([0, 11 << 16 | 7, 0]), None];
    assert_eq!([(); 4].map(|()| app.upcall(DRIVER, 0)), wanted);
}

fn fingers_do_not_carry_over_to_another_app() {
    let bench = Bench::new();
    let (driver, first) = (bench.add(DRIVER, Touch::new), bench.process("first"));
    let behind = Listener::new(&first);
    touch(driver, &[(0, 10)]);
    let second = bench.process("second");
    let front = Listener::new(&second);
    for fingers in [&[(0, 11)][..], &[], &[(0, 30)]] {
        touch(driver, fingers);
    }
    assert_eq!(behind.snapshots().concat(), [(0, PRESSED, 10), (0, RELEASED, 10)]);
    assert_eq!(front.snapshots().concat(), [(0, PRESSED, 30)]);
}

fn holding_both_top_corners_closes_one_app() {
    let (bench, clock) = (Bench::new(), fake::<FakeAlarm>());
    let panel = Size { width: 1024, height: 768 };
    let gesture = leak(CloseGesture::new(bench.kernel, clock, panel, bench.add(DRIVER, Touch::new)));
    clock.set_alarm_client(gesture);
    let _apps = ["menu", "hung"].map(|name| bench.process(name));
    let (corners, hold) = ([(0, 10), (1, 1020)], u64::from(HOLD_MS));
    for (fingers, ms, front) in [
        (&corners[..1], 2 * hold, "hung"),
        (&corners, hold - 10, "hung"),
        (&[], hold, "hung"),
        (&corners, 100, "hung"),
        (&corners[1..], hold - 150, "hung"),
        (&corners, 100, "hung"),
        (&[], hold, "hung"),
        (&corners, hold / 2, "hung"),
        (&corners[1..], 10, "hung"),
        (&corners, hold / 2, "menu"),
        (&corners, 2 * hold, "menu"),
    ] {
        touch(gesture, fingers);
        clock.advance(ms);
        assert_eq!(bench.front(), front);
    }
}
