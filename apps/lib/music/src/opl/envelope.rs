//! An operator's envelope, as an attenuation in units of 0.1875 dB.

const SILENT: u16 = 511;
const FASTEST: u8 = 60;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    Attack,
    Decay,
    Release,
    Sustain,
    #[default]
    Off,
}

/// At each tick of a clock that all envelopes share, the level moves by the next of eight steps.
#[derive(Clone, Copy)]
struct Rate {
    /// Four bits each, the first lowest.
    steps: u32,
    /// A tick is 2 to this many samples.
    tick_bits: u8,
}

impl Rate {
    const HELD: Self = Self { steps: 0, tick_bits: 12 };
    /// The rates that end in 0, 1, 2 and 3: a half, five eighths, three quarters and seven eighths a tick.
    const SLOW: [u32; 4] = [0x1010_1010, 0x1101_1010, 0x1110_1110, 0x1111_1110];
    /// The same doubled, for the rates that would need more than a tick a sample.
    const FAST: [u32; 4] = [0x1111_1111, 0x2111_2111, 0x2121_2121, 0x2221_2221];

    /// Each step of `setting`, and each four of `speed_up`, doubles the speed.
    fn new(setting: u8, speed_up: u8, fastest: u32) -> Self {
        let rate = (4 * setting + speed_up).min(FASTEST);
        let (doublings, fraction) = (rate / 4, usize::from(rate % 4));
        match doublings {
            _ if setting == 0 => Self::HELD,
            ..=12 => Self { steps: Self::SLOW[fraction], tick_bits: 12 - doublings },
            13 | 14 => Self { steps: Self::FAST[fraction] << (doublings - 13), tick_bits: 0 },
            _ => Self { steps: fastest * 0x1111_1111, tick_bits: 0 },
        }
    }
}

pub struct Envelope {
    stage: Stage,
    level: u16,
    /// Of the current stage.
    rate: Rate,
    /// The level at which the current stage ends, unless it is the attack.
    goal: u16,
    /// For attack, decay and release.
    rates: [Rate; 3],
    sustain_level: u16,
    sustains: bool,
}

impl Default for Envelope {
    fn default() -> Self {
        let (stage, rate) = (Stage::Off, Rate::HELD);
        Self {
            stage,
            level: SILENT,
            rate,
            goal: u16::MAX,
            rates: [rate; 3],
            sustain_level: 0,
            sustains: false,
        }
    }
}

impl Envelope {
    pub fn configure(&mut self, attack_decay: u8, sustain_release: u8, sustains: bool, speed_up: u8) {
        let settings = [(attack_decay >> 4, 8), (attack_decay & 0xF, 4), (sustain_release & 0xF, 4)];
        self.rates = settings.map(|(setting, fastest)| Rate::new(setting, speed_up, fastest));
        self.sustain_level =
            16 * if sustain_release >> 4 == 15 { 31 } else { u16::from(sustain_release >> 4) };
        self.sustains = sustains;
        self.enter(self.stage);
    }

    /// The new stage's rate holds from the next `configure`.
    pub fn key(&mut self, on: bool) {
        if on {
            self.stage = Stage::Attack;
        } else if self.is_sounding() {
            self.stage = if self.level < SILENT { Stage::Release } else { Stage::Off };
        }
    }

    fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        self.rate = self.rates.get(stage as usize).copied().unwrap_or(Rate::HELD);
        self.goal = match stage {
            Stage::Decay => self.sustain_level,
            Stage::Release => SILENT,
            _ => u16::MAX,
        };
        // A decay that has nowhere to go ends even if its rate is zero.
        if self.rate.steps == 0 && self.level >= self.goal {
            self.rate.tick_bits = 0;
        }
    }

    pub fn is_sounding(&self) -> bool {
        self.stage != Stage::Off
    }

    pub fn level(&self) -> u32 {
        self.level.into()
    }

    /// Does what is due at the sample `time`, and returns for how many samples nothing more is.
    #[inline(always)]
    pub fn tick(&mut self, time: u32) -> u32 {
        let tick = time >> self.rate.tick_bits;
        if tick << self.rate.tick_bits == time {
            let step = (self.rate.steps.wrapping_shr(tick.wrapping_mul(4)) & 0xF) as u16;
            if self.stage == Stage::Attack {
                self.attack(step);
            } else {
                self.level += step;
                if self.level >= self.goal {
                    self.end_stage();
                    return 1;
                }
            }
        }
        (!time & ((1 << self.rate.tick_bits) - 1)) + 1
    }

    /// Each unit of the step takes an eighth off the attenuation.
    #[cold]
    fn attack(&mut self, step: u16) {
        self.level = self.level.saturating_sub(((self.level + 1) * step).div_ceil(8));
        if self.level == 0 {
            self.enter(Stage::Decay);
        }
    }

    #[cold]
    fn end_stage(&mut self) {
        self.level = self.level.min(SILENT);
        self.enter(match self.stage {
            Stage::Decay if self.sustains => Stage::Sustain,
            Stage::Decay if self.level < SILENT => Stage::Release,
            _ => Stage::Off,
        });
    }
}
