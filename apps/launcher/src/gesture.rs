//! Tells taps, long presses and drags apart, for the first finger on the glass. Times are in milliseconds.

use libtock::touch::Finger;

/// A finger that moves less, about 1.5 mm, is resting.
const SLOP: i32 = 24;
const LONG_PRESS: u32 = 500;
/// The touch controller sometimes leaves a finger out of a report.
const LIFT_DELAY: u32 = 40;
/// A finger that has rested this long before it lifts flings nothing.
const FLING_WINDOW: u32 = 80;

pub enum Gesture {
    Down {
        x: usize,
        y: usize,
    },
    /// The finger has moved this far up.
    Drag(i32),
    /// It has lifted at this many pixels a second, upwards. Zero takes that back.
    Fling(i32),
    Tap,
    LongPress,
}

#[derive(PartialEq)]
enum Phase {
    Resting,
    Dragging,
    Spent,
}

struct Contact {
    first: Finger,
    phase: Phase,
    y: i32,
    speed: i32,
    down_at: u32,
    moved_at: u32,
    gone_at: Option<u32>,
}

#[derive(Default)]
pub struct Gestures(Option<Contact>);

impl Gestures {
    pub fn touched(&mut self, fingers: &[Finger], now: u32) -> Option<Gesture> {
        let Some(contact) = &mut self.0 else {
            let &first = fingers.first()?;
            let (phase, y) = (Phase::Resting, first.y.into());
            self.0 = Some(Contact { first, phase, y, speed: 0, down_at: now, moved_at: now, gone_at: None });
            return Some(Gesture::Down { x: first.x.into(), y: first.y.into() });
        };
        let Some(finger) = fingers.iter().find(|finger| finger.id == contact.first.id) else {
            // A fling starts at once, or the scroll would halt for a moment.
            let flings =
                contact.phase == Phase::Dragging && now.wrapping_sub(contact.moved_at) < FLING_WINDOW;
            let has_just_gone = contact.gone_at.is_none();
            contact.gone_at.get_or_insert(now);
            return (flings && has_just_gone).then_some(Gesture::Fling(contact.speed));
        };
        if contact.gone_at.take().is_some() && contact.phase == Phase::Dragging {
            (contact.y, contact.moved_at) = (finger.y.into(), now);
            return Some(Gesture::Fling(0));
        }
        let strayed = finger.x.abs_diff(contact.first.x).max(finger.y.abs_diff(contact.first.y));
        if contact.phase == Phase::Resting && i32::from(strayed) > SLOP {
            contact.phase = Phase::Dragging;
        }
        let rise = contact.y - i32::from(finger.y);
        // A resting finger jitters by up to two pixels.
        if contact.phase != Phase::Dragging || rise.abs() <= 2 {
            return None;
        }
        let elapsed = now.wrapping_sub(contact.moved_at).clamp(8, 1000) as i32;
        contact.speed = (contact.speed + rise * 1000 / elapsed) / 2;
        (contact.y, contact.moved_at) = (finger.y.into(), now);
        Some(Gesture::Drag(rise))
    }

    /// What the passing of time has decided.
    pub fn tick(&mut self, now: u32) -> Option<Gesture> {
        let contact = self.0.as_mut()?;
        let Some(gone_at) = contact.gone_at else {
            let is_long = contact.phase == Phase::Resting && now.wrapping_sub(contact.down_at) >= LONG_PRESS;
            return is_long.then(|| contact.phase = Phase::Spent).map(|()| Gesture::LongPress);
        };
        let contact = self.0.take_if(|_| now.wrapping_sub(gone_at) >= LIFT_DELAY)?;
        (contact.phase == Phase::Resting).then_some(Gesture::Tap)
    }

    /// Whether [`Self::tick`] has something to decide.
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }
}
