//! The GT967 touch controller, and the fingers on its glass.

use std::ops::Range;
use std::time::Duration;

use crate::choices::Choices;
use crate::soc::pio::{Pin, Pio};
use crate::soc::twi::I2cPart;
use crate::stop::{Checked, require};
use crate::time::{Cycles, MICROSECOND, MILLISECOND, NEVER, cycles};

pub const FINGERS: usize = 5;
const INT: Pin = Pin::new('D', 2);
const RESET: Pin = Pin::new('D', 3);

const SPACE: Range<usize> = 0x8040..0x8180;
const CONFIG: Range<usize> = 0x8047..0x812A;
const X_RANGE: usize = 0x8048;
const MOST_FINGERS: usize = 0x804C;
const INT_MODE: usize = 0x804D;
const REPORT_PERIOD: usize = 0x8056;
const APPLY: usize = 0x812A;
const PRODUCT: usize = 0x8140;
const STATUS: usize = 0x814E;
const POINTS: usize = 0x814F;
const READY: u8 = 0x80;

const PULSE: Cycles = 200 * MICROSECOND;
const STORE_TIME: Cycles = 50 * MILLISECOND;
/// Where and how long after a change of settings a flaky controller sees fingers that are not there.
const PHANTOMS: [(Cycles, (u16, u16)); 2] = [(440 * MILLISECOND, (7, 752)), (580 * MILLISECOND, (11, 564))];
const PHANTOM_TIME: Cycles = 23 * MILLISECOND;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// Running as it came up, with an address that nobody chose.
    Unreset,
    InReset {
        since: Cycles,
    },
    /// Reading its address from INT, and then waiting for INT to be let go.
    Starting {
        since: Cycles,
    },
    Running,
}

pub struct Gt967 {
    pub fingers: [Option<(u16, u16)>; FINGERS],
    /// How often its settings have been rewritten, which wears its flash.
    pub config_writes: u32,
    memory: Vec<u8>,
    /// The settings in force.
    config: Vec<u8>,
    phase: Phase,
    address: u8,
    /// The level that the host drives INT to, and since when.
    host_int: (Option<bool>, Cycles),
    pointer: usize,
    pointer_bytes: u8,
    transfer_time: Cycles,
    stored_at: Option<Cycles>,
    next_scan: Cycles,
    pulse_end: Cycles,
    touched: bool,
    flaky: Option<fastrand::Rng>,
}

fn checksum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_sub(byte))
}

impl Gt967 {
    pub fn new(choices: &Choices) -> Self {
        let mut config = vec![0; CONFIG.len()];
        fastrand::Rng::with_seed(967).fill(&mut config);
        let (version, fingers) = if choices.one_finger_configured { (0x69, 0x31) } else { (0x63, 0x35) };
        config[..7].copy_from_slice(&[version, 0x00, 0x04, 0x00, 0x03, fingers, 0x04]);
        config[REPORT_PERIOD - CONFIG.start] = 5;
        config[CONFIG.len() - 1] = checksum(&config[..CONFIG.len() - 1]);
        let mut part = Self {
            fingers: [None; FINGERS],
            config_writes: 0,
            memory: vec![0; SPACE.len()],
            config,
            phase: Phase::Unreset,
            address: if choices.pins_float_high { 0x14 } else { 0x5D },
            host_int: (None, 0),
            pointer: 0,
            pointer_bytes: 0,
            transfer_time: 0,
            stored_at: None,
            next_scan: NEVER,
            pulse_end: NEVER,
            touched: false,
            flaky: choices.flaky_touch.then(|| fastrand::Rng::with_seed(choices.seed)),
        };
        part.restart();
        part
    }

    fn at(&mut self, address: usize) -> &mut [u8] {
        &mut self.memory[address - SPACE.start..]
    }

    fn setting(&self, address: usize) -> u8 {
        self.config[address - CONFIG.start]
    }

    fn restart(&mut self) {
        let config = self.config.clone();
        self.memory.fill(0);
        self.at(CONFIG.start)[..config.len()].copy_from_slice(&config);
        self.at(PRODUCT)[..6].copy_from_slice(b"967\0\x40\x10");
        self.at(PRODUCT + 6)[..4].copy_from_slice(&config[X_RANGE - CONFIG.start..][..4]);
    }

    /// Follows the reset sequence.
    pub fn watch_pins(&mut self, now: Cycles, pio: &mut Pio) -> Checked {
        let (int, (last_int, int_since)) = (pio.output(INT), self.host_int);
        if int != last_int {
            self.host_int = (int, now);
        }
        self.phase = match (self.phase, pio.output(RESET)) {
            (Phase::InReset { since }, Some(false)) => Phase::InReset { since },
            (_, Some(false)) => {
                (self.next_scan, self.pulse_end) = (NEVER, NEVER);
                pio.drive(INT, None);
                Phase::InReset { since: now }
            }
            (Phase::InReset { since }, _) => {
                require!(
                    now - since >= 10 * MILLISECOND,
                    "the GT967's reset (PD3) is low for less than 10 ms"
                );
                let steady = int.is_some() && int == last_int && now - int_since >= 100 * MICROSECOND;
                require!(steady, "the GT967's INT (PD2) is not driven for 100 us before its reset ends");
                self.address = if int == Some(true) { 0x14 } else { 0x5D };
                self.restart();
                Phase::Starting { since: now }
            }
            (Phase::Starting { since }, _) if int != last_int => {
                require!(
                    now - since >= 5 * MILLISECOND,
                    "the GT967's INT (PD2) changes within 5 ms of its reset"
                );
                if int.is_some() {
                    return Ok(());
                }
                let held = last_int == Some(false)
                    && now - int_since.max(since + 5 * MILLISECOND) >= 50 * MILLISECOND;
                require!(held, "the GT967's INT (PD2) is let go without having been low for a further 50 ms");
                (self.next_scan, self.pulse_end) = (now + MILLISECOND, now);
                Phase::Running
            }
            (phase, _) => phase,
        };
        Ok(())
    }

    pub fn next_event(&self) -> Cycles {
        self.next_scan.min(self.pulse_end)
    }

    pub fn advance(&mut self, now: Cycles, pio: &mut Pio) {
        let active = matches!(self.setting(INT_MODE) & 3, 0 | 3);
        if self.pulse_end <= now {
            self.pulse_end = NEVER;
            pio.drive(INT, Some(!active));
        }
        if self.next_scan <= now {
            self.next_scan = now + MILLISECOND * u64::from(5 + (self.setting(REPORT_PERIOD) & 0xF));
            if self.scan(now) {
                self.pulse_end = now + PULSE;
                pio.drive(INT, Some(active));
            }
        }
    }

    /// The fingers as the controller makes them out.
    fn sense(&mut self, now: Cycles) -> [Option<(u16, u16)>; FINGERS] {
        let Some(noise) = &mut self.flaky else { return self.fingers };
        let mut seen = self.fingers.map(|finger| {
            let mut jitter = |value: u16| value.saturating_add_signed(noise.i16(-1..=1));
            finger.map(|(x, y)| (jitter(x), jitter(y))).filter(|_| noise.u8(..50) != 0)
        });
        let age = self.stored_at.map_or(NEVER, |stored| now.saturating_sub(stored));
        for (_, place) in
            PHANTOMS.into_iter().filter(|&(delay, _)| (delay..delay + PHANTOM_TIME).contains(&age))
        {
            seen[0].get_or_insert(place);
        }
        seen
    }

    /// Makes a report if there is anything to tell and room for it. Returns whether INT pulses.
    fn scan(&mut self, now: Cycles) -> bool {
        if self.at(STATUS)[0] & READY != 0 {
            return true;
        }
        let range =
            |at: usize| u16::from_le_bytes([self.setting(at), self.setting(at + 1)]).saturating_sub(1);
        let (right, bottom, most) = (range(X_RANGE), range(X_RANGE + 2), self.setting(MOST_FINGERS) & 0xF);
        let seen = (0..).zip(self.sense(now)).filter_map(|(id, finger)| Some((id, finger?)));
        let points: Vec<[u8; 8]> = (seen.take(most.into()))
            .map(|(id, (x, y))| {
                let ([x_low, x_high], [y_low, y_high]) =
                    (x.min(right).to_le_bytes(), y.min(bottom).to_le_bytes());
                [id, x_low, x_high, y_low, y_high, 24, 0, 0]
            })
            .collect();
        if !std::mem::replace(&mut self.touched, !points.is_empty()) && points.is_empty() {
            return self.flaky.as_mut().is_some_and(|noise| noise.u8(..100) == 0);
        }
        self.at(STATUS)[0] = READY | points.len() as u8;
        self.at(POINTS)[..8 * points.len()].copy_from_slice(points.as_flattened());
        true
    }

    fn apply_config(&mut self) {
        let written = self.at(CONFIG.start)[..CONFIG.len()].to_vec();
        if checksum(&written) == 0 && written[0] >= self.config[0] {
            self.config = written;
            self.config_writes += 1;
            self.stored_at = Some(self.transfer_time);
        }
        self.restart();
    }
}

impl I2cPart for Gt967 {
    fn start(&mut self, address: u8, read: bool, time: Duration) -> bool {
        self.transfer_time = cycles(time);
        self.pointer_bytes = if read { 2 } else { 0 };
        let storing =
            self.flaky.is_some() && self.stored_at.is_some_and(|at| self.transfer_time < at + STORE_TIME);
        address == self.address && matches!(self.phase, Phase::Unreset | Phase::Running) && !storing
    }

    fn write(&mut self, byte: u8) -> bool {
        if self.pointer_bytes < 2 {
            self.pointer = (self.pointer << 8 | usize::from(byte)) & 0xFFFF;
            self.pointer_bytes += 1;
            return true;
        }
        match self.pointer {
            APPLY if byte == 1 => self.apply_config(),
            address if CONFIG.contains(&address) || address == STATUS => self.at(address)[0] = byte,
            _ => {}
        }
        self.pointer += 1;
        true
    }

    fn read(&mut self) -> u8 {
        self.pointer += 1;
        self.memory.get((self.pointer - 1).wrapping_sub(SPACE.start)).copied().unwrap_or(0)
    }
}
