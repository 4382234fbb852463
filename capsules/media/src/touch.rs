//! Tock's touch driver, for the process in front.
//!
//! A multi-touch upcall is a whole snapshot: every finger that is down, and those lifted since the last one.
//! Snapshots wait in a queue until the last is acknowledged, so that a busy process misses no tap.

use core::cell::Cell;

use heapless::{Deque, Vec};
use kernel::grant::GrantKernelData;
use kernel::hil::touch::{Finger, MAX_FINGERS, TouchClient};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0x90002, upcalls: 3, read_only: 0, read_write: 3 };

const ENABLE_SINGLE: usize = 1;
const DISABLE_SINGLE: usize = 2;
const ACKNOWLEDGE: usize = 10;
const ENABLE_MULTI: usize = 11;
const DISABLE_MULTI: usize = 12;
const COUNT: usize = 100;

const SINGLE: u8 = 0;
/// The number of the upcall and of the buffer.
const MULTI: u8 = 2;

const RELEASED: u8 = 0;
const PRESSED: u8 = 1;
const MOVED: u8 = 2;
const RECORD: usize = 8;

type Snapshot = Vec<Finger, MAX_FINGERS>;

fn has(snapshot: &[Finger], finger: &Finger) -> bool {
    snapshot.iter().any(|other| other.id == finger.id)
}

fn same_fingers(first: &[Finger], second: &[Finger]) -> bool {
    first.len() == second.len() && first.iter().all(|finger| has(second, finger))
}

#[derive(Default)]
pub struct App {
    single: bool,
    multi: bool,
    /// The finger that single touch follows.
    followed: Option<Finger>,
    unacknowledged: bool,
    /// Snapshots lost to a full queue since the last upcall.
    dropped: usize,
    reported: Snapshot,
    waiting: Deque<Snapshot, 8>,
}

impl App {
    fn touched(&mut self, fingers: &[Finger], kernel_data: &GrantKernelData) {
        if self.single {
            self.follow(fingers, kernel_data);
        }
        if self.multi {
            self.queue(fingers);
            self.report(kernel_data);
        }
    }

    fn follow(&mut self, fingers: &[Finger], kernel_data: &GrantKernelData) {
        let now = fingers
            .iter()
            .find(|finger| self.followed.is_none_or(|followed| followed.id == finger.id))
            .copied();
        let (status, finger) = match (core::mem::replace(&mut self.followed, now), now) {
            (None, Some(now)) => (PRESSED, now),
            (Some(before), Some(now)) if before != now => (MOVED, now),
            (Some(before), None) => (RELEASED, before),
            _ => return,
        };
        kernel_data
            .schedule_upcall(SINGLE, [status.into(), usize::from(finger.x) << 16 | usize::from(finger.y), 0]);
    }

    fn queue(&mut self, fingers: &[Finger]) {
        let last = self.waiting.back().unwrap_or(&self.reported);
        let before = self.waiting.iter().rev().chain([&self.reported]).nth(1);
        if last == fingers {
            return;
        }
        let both_moves =
            before.is_some_and(|before| same_fingers(before, last) && same_fingers(last, fingers));
        if both_moves || self.waiting.is_full() {
            self.dropped += usize::from(!both_moves);
            self.waiting.pop_back();
        }
        _ = self.waiting.push_back(Snapshot::from_slice(fingers).unwrap_or_default());
    }

    fn report(&mut self, kernel_data: &GrantKernelData) {
        if self.unacknowledged {
            return;
        }
        let Some(snapshot) = self.waiting.pop_front() else { return };
        let down =
            snapshot.iter().map(|finger| (finger, if has(&self.reported, finger) { MOVED } else { PRESSED }));
        let lifted =
            self.reported.iter().filter(|finger| !has(&snapshot, finger)).map(|finger| (finger, RELEASED));
        let (buffer, mut count) = (kernel_data.read_write(MULTI), 0);
        for (finger, status) in down.chain(lifted) {
            let ([x0, x1], [y0, y1]) = (finger.x.to_le_bytes(), finger.y.to_le_bytes());
            buffer.part(count * RECORD..).copy_from(&[finger.id, status, x0, x1, y0, y1, 0, 0]);
            count += 1;
        }
        let fitting = count.min(buffer.len() / RECORD);
        kernel_data.schedule_upcall(MULTI, [fitting, core::mem::take(&mut self.dropped), count - fitting]);
        (self.reported, self.unacknowledged) = (snapshot, true);
    }
}

pub struct Touch {
    apps: Grant<App>,
    any_down: Cell<bool>,
    /// Whether the fingers that are down came down for another process.
    stale: Cell<bool>,
}

impl Touch {
    pub fn new(apps: Grant<App>) -> Self {
        Self { apps, any_down: Cell::new(false), stale: Cell::new(false) }
    }
}

impl TouchClient for Touch {
    fn touched(&self, fingers: &[Finger]) {
        self.any_down.set(!fingers.is_empty());
        self.stale.update(|stale| stale && !fingers.is_empty());
        if let Some(front) = self.apps.front().filter(|_| !self.stale.get()) {
            let fingers = &fingers[..fingers.len().min(MAX_FINGERS)];
            self.apps.enter_existing(front, |app, kernel_data| app.touched(fingers, kernel_data));
        }
    }
}

impl SyscallDriver for Touch {
    fn command(&self, command: usize, _: usize, _: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            ENABLE_SINGLE | DISABLE_SINGLE => {
                self.apps.enter(process, |app, _| app.single = command == ENABLE_SINGLE).into()
            }
            ENABLE_MULTI | DISABLE_MULTI => {
                self.apps.enter(process, |app, _| app.multi = command == ENABLE_MULTI).into()
            }
            ACKNOWLEDGE => {
                let acknowledged = self.apps.enter(process, |app, kernel_data| {
                    app.unacknowledged = false;
                    app.report(kernel_data);
                });
                acknowledged.into()
            }
            COUNT => MAX_FINGERS.into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }

    fn front_changed(&self) {
        self.stale.set(self.any_down.get());
        self.apps.each(|_, app, kernel_data| app.touched(&[], kernel_data));
    }
}
