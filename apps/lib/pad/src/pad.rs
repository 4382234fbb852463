use alloc::{collections::VecDeque, rc::Rc, vec::Vec};

use embedded_graphics::{prelude::*, primitives::Rectangle};

use crate::contact::{Contact, Grip, length};
use crate::face::{Look, Part};
use crate::layout::fit;
use crate::{Control, Face, Finger, Image, Layout, MAX_FINGERS, Role, STICK_RANGE, Shape, Style, windows};

/// For a finger that is on no control.
const DEFAULT_HOLD_MS: u16 = 50;
/// A touch controller that has just started reports phantom contacts along its edge.
const PHANTOM_EDGE: i32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<A> {
    Press(A),
    Release(A),
    /// A finger landed on no control.
    Tap(Point),
}

/// How far fingers have dragged and spread, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Motion {
    pub drag: Point,
    pub pinch: i32,
}

/// Follows fingers over a layout.
pub struct Pad<A> {
    layout: Layout<A>,
    opacity_percent: u32,
    screen: &'static str,
    disabled: Vec<A>,
    images: Vec<(A, Rc<Image>)>,
    /// Room for each finger, and for the one that it takes over from.
    contacts: heapless::Vec<Contact, { 2 * MAX_FINGERS }>,
    held: Vec<A>,
    events: VecDeque<Event<A>>,
    motion: Motion,
    looks_changed: bool,
}

impl<A: Copy + PartialEq> Pad<A> {
    pub fn new(layout: Layout<A>, style: Style, screen: &'static str) -> Self {
        Self {
            layout: layout.styled(style),
            opacity_percent: style.opacity_percent,
            screen,
            disabled: Vec::new(),
            images: Vec::new(),
            contacts: heapless::Vec::new(),
            held: Vec::new(),
            events: VecDeque::new(),
            motion: Motion::default(),
            looks_changed: true,
        }
    }

    pub fn set_layout(&mut self, layout: Layout<A>, style: Style) {
        self.layout = layout.styled(style);
        self.opacity_percent = style.opacity_percent;
        self.contacts.iter_mut().for_each(|contact| contact.grip = Grip::Spent);
        self.settle();
    }

    /// Shows the controls of another screen. A finger that is down presses none of the new ones.
    pub fn set_screen(&mut self, screen: &'static str) {
        if screen != self.screen {
            self.screen = screen;
            self.let_go_of_absent_controls();
        }
    }

    /// The buttons of a disabled action are neither shown nor pressed.
    pub fn set_enabled(&mut self, action: A, enabled: bool) {
        if enabled == self.disabled.contains(&action) {
            self.disabled.retain(|&other| other != action);
            self.disabled.extend((!enabled).then_some(action));
            self.let_go_of_absent_controls();
        }
    }

    pub fn set_image(&mut self, action: A, image: Image) {
        self.images.retain(|&(other, _)| other != action);
        self.images.push((action, Rc::new(image)));
        self.looks_changed = true;
    }

    /// Takes every finger that is down now. Call it for each report, and with the last report
    /// before reading the pad, so that lifted fingers run out.
    pub fn touch(&mut self, now_ms: u32, fingers: &[Finger]) {
        if fingers.is_empty() && self.contacts.is_empty() {
            return;
        }
        let spread = self.spread();
        let mut contacts = core::mem::take(&mut self.contacts);
        let mut landed: heapless::Vec<Finger, MAX_FINGERS> =
            fingers.iter().take(MAX_FINGERS).copied().collect();
        contacts.retain_mut(|contact| {
            let Some(index) = landed.iter().position(|finger| contact.continues_as(finger)) else {
                let hold_ms = contact.control().map_or(DEFAULT_HOLD_MS, |index| self.control(index).hold_ms);
                return now_ms.wrapping_sub(*contact.missing_since_ms.get_or_insert(now_ms)) < hold_ms.into();
            };
            self.follow(contact, landed.swap_remove(index).at, spread.is_some());
            true
        });
        self.contacts = contacts;
        if let Some((before, after)) = spread.zip(self.spread()) {
            self.motion.pinch += after - before;
        }
        landed.into_iter().for_each(|finger| self.land(finger));
        self.settle();
    }

    pub fn next_event(&mut self) -> Option<Event<A>> {
        self.events.pop_front()
    }

    pub fn is_held(&self, action: A) -> bool {
        self.held.contains(&action)
    }

    /// The stick's deflection, to the right and down, at most [`STICK_RANGE`] long.
    pub fn stick(&self) -> Point {
        let deflection = |contact: &Contact| {
            let control = contact.control().map(|index| self.control(index))?;
            (control.role == Role::Stick)
                .then(|| (contact.at - contact.anchor) * STICK_RANGE / throw(control))
        };
        self.contacts.iter().find_map(deflection).unwrap_or_default()
    }

    /// The motion since the last call.
    pub fn take_motion(&mut self) -> Motion {
        core::mem::take(&mut self.motion)
    }

    /// What to show in at most `windows` windows, unless no finger or setting has stirred since the last call.
    pub fn take_faces(&mut self, windows: usize) -> Option<Vec<Face>> {
        core::mem::take(&mut self.looks_changed).then(|| {
            let visible = self.present().filter(|(_, control)| control.shape != Shape::Hidden);
            let parts = visible.map(|(index, control)| self.part(index, control)).collect();
            windows::group(parts, windows, self.opacity_percent)
        })
    }

    fn control(&self, index: usize) -> &Control<A> {
        &self.layout.controls[index]
    }

    fn is_present(&self, control: &Control<A>) -> bool {
        let disabled = control.role.action().is_some_and(|action| self.disabled.contains(&action));
        control.screens.contains(&self.screen) && !disabled
    }

    fn present(&self) -> impl Iterator<Item = (usize, &Control<A>)> {
        self.layout.controls.iter().enumerate().filter(|(_, control)| self.is_present(control))
    }

    fn holder(&self, control: usize) -> Option<&Contact> {
        self.contacts.iter().find(|contact| contact.control() == Some(control))
    }

    /// The nearest button in reach, or else a stick, or else a drag area.
    fn control_at(&self, point: Point) -> Option<usize> {
        let depth = |role| match role {
            Role::Button(_) | Role::DragButton(_) => 0,
            Role::Stick => 1,
            Role::Drag => 2,
        };
        let in_reach =
            |(index, control): (_, &Control<A>)| Some((depth(control.role), control.reach(point)?, index));
        self.present().filter_map(in_reach).min().map(|(_, _, index)| index)
    }

    fn land(&mut self, Finger { id, at }: Finger) {
        let grip = match self.control_at(at).map(|index| (index, self.control(index).role)) {
            Some((index, Role::Button(_))) => Grip::Sliding(Some(index)),
            Some((index, Role::Stick)) => {
                // The newer finger takes the stick over.
                let earlier = self.contacts.iter_mut().filter(|contact| contact.grip == Grip::Holding(index));
                earlier.for_each(|contact| contact.grip = Grip::Spent);
                Grip::Holding(index)
            }
            Some((index, _)) => Grip::Holding(index),
            None => {
                let inner = Rectangle::new(Point::zero(), self.layout.panel).offset(-PHANTOM_EDGE);
                self.events.extend(inner.contains(at).then_some(Event::Tap(at)));
                Grip::Sliding(None)
            }
        };
        // With no room, the finger lands in a later report, once lifted ones have run out.
        self.contacts.push(Contact { id, at, anchor: at, grip, missing_since_ms: None }).ok();
    }

    fn follow(&mut self, contact: &mut Contact, to: Point, pinching: bool) {
        let step = to - contact.at;
        (contact.at, contact.missing_since_ms) = (to, None);
        match contact.grip {
            Grip::Sliding(_) => {
                let button = self.control_at(to).filter(|&index| self.control(index).role.action().is_some());
                contact.grip = Grip::Sliding(button);
            }
            Grip::Holding(index) if self.control(index).role == Role::Stick => {
                contact.tow_anchor(throw(self.control(index)));
            }
            Grip::Holding(_) if !pinching => self.motion.drag += step,
            Grip::Holding(_) | Grip::Spent => {}
        }
    }

    /// The distance between two fingers on drag areas.
    fn spread(&self) -> Option<i32> {
        let drags = |contact: &&Contact| {
            contact.control().is_some_and(|index| self.control(index).role == Role::Drag)
        };
        let mut dragging =
            self.contacts.iter().filter(|contact| contact.missing_since_ms.is_none()).filter(drags);
        Some(length(dragging.next()?.at - dragging.next()?.at))
    }

    fn let_go_of_absent_controls(&mut self) {
        let mut contacts = core::mem::take(&mut self.contacts);
        for contact in &mut contacts {
            if !contact.control().is_some_and(|index| self.is_present(self.control(index))) {
                contact.grip = Grip::Spent;
            }
        }
        self.contacts = contacts;
        self.settle();
    }

    /// Brings the held actions in line with the contacts, and reports the difference.
    fn settle(&mut self) {
        let mut held = Vec::new();
        for action in
            self.contacts.iter().filter_map(|contact| self.control(contact.control()?).role.action())
        {
            if !held.contains(&action) {
                held.push(action);
            }
        }
        self.events
            .extend(self.held.iter().filter(|action| !held.contains(action)).copied().map(Event::Release));
        self.events
            .extend(held.iter().filter(|action| !self.held.contains(action)).copied().map(Event::Press));
        self.held = held;
        self.looks_changed = true;
    }

    fn part(&self, index: usize, control: &Control<A>) -> Part {
        let holder = self.holder(index);
        let image = self.images.iter().find(|&&(action, _)| control.role.action() == Some(action));
        let (area, look) = match (control.role, holder, image) {
            (Role::Stick, Some(contact), _) => {
                let ring = Rectangle::with_center(contact.anchor, control.area.size);
                (fit(ring, self.layout.panel), Look::Knob(contact.at - contact.anchor))
            }
            (Role::Stick, None, _) => (control.area, Look::Knob(Point::zero())),
            (_, _, Some((_, image))) => (control.area, Look::Image(image.clone())),
            _ => (control.area, Look::Label(control.label.clone())),
        };
        Part { area, shape: control.shape, look, pressed: holder.is_some() }
    }
}

/// How far a stick's knob travels from the centre.
fn throw<A>(stick: &Control<A>) -> i32 {
    (Look::knob_travel(stick.area.size) as i32).max(1)
}
