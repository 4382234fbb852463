use core::cell::Cell;

use capsules_core::alarm::{AlarmDriver, DRIVER};
use capsules_core::heartbeat::Heartbeat;
use capsules_core::virtual_alarm::{MuxAlarm, VirtualMuxAlarm};
use kernel::ErrorCode::ALREADY;
use kernel::hil::time::{Alarm, AlarmClient, Time};
use kernel::hil::watchdog::WatchDog;

use crate::bench::{Bench, expect, leak};
use crate::fakes::{FakeAlarm, fake};

tests!(
    each_process_has_its_own,
    ticks_wrap_round,
    tock_s_commands_count_slower_than_a_fast_timer,
    a_stopped_alarm_is_silent,
    virtual_alarms_fire_on_time,
    the_watchdog_is_tickled_within_its_period,
);

pub fn add(bench: Bench) -> &'static FakeAlarm {
    let clock = fake::<FakeAlarm>();
    clock.set_alarm_client(bench.add(DRIVER, |grant| AlarmDriver::new(clock, grant)));
    clock
}

fn each_process_has_its_own() {
    let bench = Bench::new();
    let (clock, late, early) = (add(bench), bench.process("late"), bench.process("early"));
    expect(late.command(DRIVER, 1, 0, 0), 1000_u32);
    expect(late.command(DRIVER, 5, 30, 0), 30_u32);
    expect(early.command(DRIVER, 101, 10, 0), ());
    clock.advance(29);
    assert_eq!([early.upcall(DRIVER, 0), late.upcall(DRIVER, 0)], [Some([10, 10, 0]), None]);
    clock.advance(1);
    assert_eq!([early.upcall(DRIVER, 0), late.upcall(DRIVER, 0)], [None, Some([30, 30, 0])]);
}

fn ticks_wrap_round() {
    let bench = Bench::new();
    let (clock, app) = (add(bench), bench.process("app"));
    clock.now.set((1 << 32) + 5);
    expect(app.command(DRIVER, 2, 0, 0), 5_u32);
    assert_eq!(app.command(DRIVER, 100, 0, 0).values(), [5, 1, 0]);
    expect(app.command(DRIVER, 6, 0xFFFF_FFFB, 20), 15_u32);
    clock.advance(9);
    assert_eq!(app.upcall(DRIVER, 0), None);
    clock.advance(1);
    assert_eq!(app.upcall(DRIVER, 0), Some([15, 15, 0]));
    // One that is already past fires at once.
    app.command(DRIVER, 6, 0xFFFF_FFFB, 1);
    clock.advance(0);
    assert_eq!(app.upcall(DRIVER, 0), Some([15, 0xFFFF_FFFC, 0]));
}

fn tock_s_commands_count_slower_than_a_fast_timer() {
    let (bench, clock) = (Bench::new(), fake::<FakeAlarm>());
    clock.frequency.set(Some(24_000_000));
    clock.set_alarm_client(bench.add(DRIVER, |grant| AlarmDriver::new(clock, grant)));
    let app = bench.process("app");
    expect(app.command(DRIVER, 1, 0, 0), 10_000_u32);
    expect(app.command(DRIVER, 102, 0, 0), 24_000_000_u32);
    clock.advance(24_000);
    expect(app.command(DRIVER, 5, 10_000, 0), 10_010_u32);
    clock.advance(23_999_999);
    assert_eq!(app.upcall(DRIVER, 0), None);
    clock.advance(1);
    assert_eq!(app.upcall(DRIVER, 0), Some([10_010, 10_010, 0]));
}

fn a_stopped_alarm_is_silent() {
    let bench = Bench::new();
    let (clock, app) = (add(bench), bench.process("app"));
    app.command(DRIVER, 5, 10, 0);
    expect(app.command(DRIVER, 3, 0, 0), ());
    expect(app.command(DRIVER, 3, 0, 0), ALREADY);
    clock.advance(20);
    assert_eq!(app.upcall(DRIVER, 0), None);
}

fn virtual_alarms_fire_on_time() {
    struct Periodic(&'static VirtualMuxAlarm<'static>, u64, Cell<u64>);

    impl AlarmClient for Periodic {
        fn alarm(&self) {
            self.2.update(|count| count + 1);
            assert_eq!(self.0.now(), self.1 * self.2.get());
            self.0.set_alarm(self.0.now() + self.1);
        }
    }

    let clock = fake::<FakeAlarm>();
    let mux = leak(MuxAlarm::new(clock));
    clock.set_alarm_client(mux);
    let clients = [7, 3, 21, 50].map(|period| {
        let client = leak(Periodic(leak(VirtualMuxAlarm::new(mux)).setup(), period, Cell::new(0)));
        client.0.set_alarm_client(client);
        client.0.set_alarm(period);
        client
    });
    clients[3].0.disarm();
    clock.advance(100);
    assert_eq!(clients.map(|client| client.2.get()), [14, 33, 4, 0]);
}

fn the_watchdog_is_tickled_within_its_period() {
    #[derive(Default)]
    struct Dog {
        period: Cell<u32>,
        left: Cell<u32>,
    }

    impl WatchDog for Dog {
        fn start(&self, ms: u32) {
            self.period.set(ms);
            self.tickle();
        }

        fn tickle(&self) {
            self.left.set(self.period.get());
        }
    }

    let (clock, dog) = (fake::<FakeAlarm>(), fake::<Dog>());
    leak(Heartbeat::new(dog, clock)).start();
    for _ in 0..200 {
        clock.advance(100);
        dog.left.update(|left| left.checked_sub(100).expect("the watchdog bit"));
    }
}
