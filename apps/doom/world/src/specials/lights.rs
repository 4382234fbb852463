use super::*;
use crate::agenda::{Actor, Agenda};

const GLOW_STEP: i16 = 8;

crate::enumeration! {
    /// A glowing light is dimming or brightening in turn.
    Pattern: Blink FastStrobe SlowStrobe Flicker Dimming Brightening
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Light {
    pub sector: SectorId,
    pub pattern: Pattern,
    /// Tics until the next change.
    pub countdown: u8,
    pub dark: i16,
    pub bright: i16,
}

impl Light {
    #[inline]
    pub fn run(&mut self, sectors: &mut Table<SectorId, Sector>, random: &mut Random) {
        if self.countdown > 1 {
            self.countdown -= 1;
        } else {
            self.change(&mut sectors[self.sector].light, random);
        }
    }

    fn change(&mut self, light: &mut i16, random: &mut Random) {
        use Pattern::*;
        let Self { dark, bright, .. } = *self;
        let mut random_tics = |mask: u8| (random.draw() as u8 & mask) + 1;
        (*light, self.countdown) = match self.pattern {
            Blink if *light == bright => (dark, random_tics(7)),
            Blink => (bright, random_tics(64)),
            FastStrobe | SlowStrobe if *light == dark => (bright, 5),
            FastStrobe => (dark, 15),
            SlowStrobe => (dark, 35),
            Flicker => {
                let dip = (random.draw() & 3) as i16 * 16;
                (if light.wrapping_sub(dip) < dark { dark } else { bright.wrapping_sub(dip) }, 4)
            }
            Dimming if light.wrapping_sub(GLOW_STEP) > dark => (light.wrapping_sub(GLOW_STEP), 1),
            Brightening if light.wrapping_add(GLOW_STEP) < bright => (light.wrapping_add(GLOW_STEP), 1),
            Dimming | Brightening => {
                self.pattern = if self.pattern == Dimming { Brightening } else { Dimming };
                (*light, 1)
            }
        };
    }
}

impl World {
    /// The light goes between the sector's own level and that of its dimmest neighbour.
    pub(super) fn add_light(&mut self, sector: SectorId, pattern: Pattern, in_step: bool) {
        let (dimmest, bright) = (self.dimmest_light_around(sector), self.sectors[sector].light);
        let (dark, countdown) = match pattern {
            Pattern::Blink => (dimmest, (self.random.draw() & 64) + 1),
            Pattern::FastStrobe | Pattern::SlowStrobe => {
                (if dimmest == bright { 0 } else { dimmest }, if in_step { 1 } else { self.random.roll(8) })
            }
            Pattern::Flicker => (dimmest.wrapping_add(16), 4),
            Pattern::Dimming | Pattern::Brightening => (dimmest, 1),
        };
        self.sectors[sector].special = 0;
        self.admit_light(Light { sector, pattern, countdown: countdown as u8, dark, bright });
    }

    pub(crate) fn admit_light(&mut self, light: Light) {
        let lights = &mut self.machinery.lights;
        let id = LightId::from_index(lights.len());
        let added = match id.index() {
            Agenda::MAX_SPECIALS => Err(Flaw::TooMany("changing lights", Agenda::MAX_SPECIALS)),
            _ => push(&mut lights.0, light).map_err(Flaw::from),
        };
        if self.agenda.note(added).is_some() {
            self.agenda.enrol(Actor::Light(id));
        }
    }

    /// A level of 0 stands for that of the brightest neighbour of the first sector.
    pub(super) fn set_lights(&mut self, tag: u16, mut level: i16) {
        self.each_tagged(tag, |world, sector| {
            if level == 0 {
                level = world.neighbours(sector).map(|next| next.light).fold(0, i16::max);
            }
            world.sectors[sector].light = level;
        });
    }
}
