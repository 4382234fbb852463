//! The menu's behaviour: scrolling, choosing, the countdown and notices.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;

use libtock::display::Display;
use libtock::keys::Keyboard;
use libtock::time::{self, Duration};
use libtock::touch::Touchscreen;
use libtock::{Result, files, println};

use crate::catalog::Kind;
use crate::face::{self, Face, Painter};
use crate::gesture::{Gesture, Gestures};
use crate::paint::{self, COLUMNS, HEIGHT, Palettes, Scene, WIDTH};
use crate::sheet::{Ink, Sheet};
use crate::shelf::Shelf;

const COUNTDOWN_MS: u32 = 3000;
const TICK: Duration = Duration::from_millis(10);
/// A fling loses its speed with this time constant, and stops below this many pixels a second.
const GLIDE_MS: i32 = 400;
const SLOWEST: i32 = 60;
/// Four rows: those that show, and the next.
const MOST_FACES: usize = 4 * COLUMNS;

// USB HID usages. The board's button is Left Ctrl.
const ENTER: u8 = 0x28;
const TAB: u8 = 0x2B;
const SPACE: u8 = 0x2C;
const RIGHT: u8 = 0x4F;
const LEFT: u8 = 0x50;
const DOWN: u8 = 0x51;
const UP: u8 = 0x52;
const LEFT_CTRL: u8 = 0xE0;

pub struct Notice {
    pub title: String,
    /// In lower case, without a full stop.
    pub reason: String,
}

impl Notice {
    /// One that goes to the console too.
    pub fn error(title: String, reason: String) -> Self {
        println!("error: {title}: {reason}");
        Self { title, reason }
    }
}

pub struct Menu {
    display: Display,
    touchscreen: Option<Touchscreen>,
    keyboard: Keyboard,
    /// The tile that was chosen last, to come back to.
    last_choice: Option<usize>,
}

impl Menu {
    pub fn open() -> Result<Self> {
        Ok(Self {
            display: Display::take()?,
            touchscreen: Touchscreen::open().ok(),
            keyboard: Keyboard::open()?,
            last_choice: None,
        })
    }

    /// Returns the chosen tile, or nothing once the count of the card's changes is no longer `card`.
    pub fn choose(
        &mut self,
        shelf: &mut Shelf,
        card: u32,
        notice: Option<Notice>,
        may_count_down: bool,
    ) -> Result<Option<usize>> {
        let selected =
            self.last_choice.take().filter(|&index| index < shelf.tiles.len()).or(shelf.favourite());
        let counts_down = may_count_down && notice.is_none() && selected.is_some();
        let mut state = State::new(shelf, selected, notice);
        let palettes = Palettes::new();
        state.set_heading(counts_down);
        while state.work_on_a_face(0) {}
        self.draw(&mut state, &palettes)?;
        // The three seconds run from when there is something to see.
        self.display.wait_for_flip();
        println!("launcher: {} tiles", state.shelf.tiles.len());
        state.countdown_from = counts_down.then(now);
        // A finger that is down already, such as the one that ended a game, chooses nothing.
        self.take_touches(&mut state);
        state.pressed = None;

        while files::card_changes() == card {
            self.take_touches(&mut state);
            self.last_choice = self.take_keys(&mut state).or_else(|| state.tick(now()));
            if self.last_choice.is_some() {
                break;
            }
            let (is_moving, is_flipping) =
                (state.gestures.is_open() || state.speed != 0, self.display.is_flipping());
            if state.has_changed && !is_flipping {
                self.draw(&mut state, &palettes)?;
            }
            // In a scroll there is time for one step after each picture.
            if is_moving && is_flipping || !state.work_on_a_face(COLUMNS) {
                if is_moving || state.countdown_from.is_some() {
                    time::wake_at(time::now() + TICK);
                }
                libtock::wait();
            }
        }
        Ok(self.last_choice)
    }

    fn take_touches(&self, state: &mut State) {
        while let Some(fingers) = self.touchscreen.as_ref().and_then(Touchscreen::next_snapshot) {
            state.gestures.touched(&fingers, now()).and_then(|gesture| state.follow(gesture));
        }
    }

    fn take_keys(&self, state: &mut State) -> Option<usize> {
        let mut presses = core::iter::from_fn(|| self.keyboard.next_event()).filter(|event| event.pressed);
        presses.find_map(|event| state.press(event.usage))
    }

    fn draw(&mut self, state: &mut State, palettes: &Palettes) -> Result<()> {
        let mut frame = self.display.next_picture(WIDTH as u16, HEIGHT as u16)?;
        let elapsed =
            state.countdown_from.map_or(COUNTDOWN_MS, |start| now().wrapping_sub(start).min(COUNTDOWN_MS));
        let scene = Scene {
            heading: &state.heading,
            countdown: WIDTH * (COUNTDOWN_MS - elapsed) as usize / COUNTDOWN_MS as usize,
            tiles: state.shelf.tiles.len(),
            faces: &state.faces,
            selected: state.selected,
            scroll: state.scroll,
            notice: state.notice.as_ref(),
        };
        scene.draw(&mut frame, palettes);
        state.has_changed = false;
        self.display.present(frame)
    }
}

fn now() -> u32 {
    time::now().as_millis() as u32
}

struct State<'a> {
    shelf: &'a mut Shelf,
    painter: Painter,
    faces: BTreeMap<usize, Face>,
    heading: Sheet,
    notice: Option<Sheet>,
    gestures: Gestures,
    selected: Option<usize>,
    /// The tile under the finger, unless the touch was to stop a fling or to dismiss a notice.
    pressed: Option<usize>,
    scroll: usize,
    /// Pixels a second, and when the scroll last followed it.
    speed: i32,
    glided_at: u32,
    is_going_up: bool,
    countdown_from: Option<u32>,
    has_changed: bool,
}

impl<'a> State<'a> {
    fn new(shelf: &'a mut Shelf, selected: Option<usize>, notice: Option<Notice>) -> Self {
        Self {
            shelf,
            painter: Painter::default(),
            faces: BTreeMap::new(),
            heading: Sheet::new(0, 0),
            notice: notice.as_ref().map(paint::notice),
            gestures: Gestures::default(),
            selected,
            pressed: None,
            scroll: selected.map_or(0, |index| paint::scroll_to_show(index, 0)),
            speed: 0,
            glided_at: 0,
            is_going_up: false,
            countdown_from: None,
            has_changed: true,
        }
    }

    fn set_heading(&mut self, counts_down: bool) {
        let tiles = &self.shelf.tiles;
        self.heading = match self.selected.filter(|_| counts_down) {
            Some(index) => {
                paint::heading(&format!("Touch to choose, or {} starts", tiles[index].name), Ink::White)
            }
            None if tiles.is_empty() => paint::heading("", Ink::Grey),
            None if self.shelf.games().count() > 1 && tiles.iter().any(|tile| tile.kind == Kind::AddOn) => {
                paint::heading("Tap to play. Hold an add-on to change its game", Ink::Grey)
            }
            None => paint::heading("Tap to play", Ink::Grey),
        };
    }

    /// Works on the face of a tile that shows, or of one of the next `ahead`. Tells whether one was missing.
    fn work_on_a_face(&mut self, ahead: usize) -> bool {
        let shown = paint::visible(self.scroll);
        let next = if self.is_going_up {
            shown.start.saturating_sub(ahead)..shown.start
        } else {
            shown.end..shown.end + ahead
        };
        let wanted =
            shown.clone().chain(next).take(MOST_FACES).filter(|&index| index < self.shelf.tiles.len());
        let is_unfinished = |index: &usize| self.faces.get(index).is_none_or(|face| face.caption.is_none());
        let Some(index) = wanted.clone().find(is_unfinished) else { return false };
        if let Some(face) = self.faces.get_mut(&index) {
            face.caption = Some(face::caption(self.shelf, index));
        } else {
            if self.faces.len() == MOST_FACES {
                self.faces.retain(|&held, _| wanted.clone().any(|index| index == held));
            }
            self.faces.insert(index, self.painter.face(self.shelf, index));
        }
        self.has_changed |= shown.contains(&index);
        true
    }

    /// Any touch or key stops the countdown and a fling, and dismisses a notice. Tells whether that is all it does.
    fn interrupt(&mut self) -> bool {
        if self.countdown_from.take().is_some() {
            self.set_heading(false);
        }
        self.has_changed = true;
        let had_notice = self.notice.take_if(|_| !self.shelf.tiles.is_empty()).is_some();
        core::mem::take(&mut self.speed) != 0 || had_notice
    }

    fn follow(&mut self, gesture: Gesture) -> Option<usize> {
        match gesture {
            Gesture::Down { x, y } => {
                let is_spent = self.interrupt();
                self.pressed = paint::place_at(x, y, self.scroll)
                    .filter(|&index| !is_spent && index < self.shelf.tiles.len());
                self.selected = self.pressed.or(self.selected);
            }
            Gesture::Drag(pixels) => self.scroll_by(pixels),
            Gesture::Fling(speed) => (self.speed, self.glided_at) = (speed, now()),
            Gesture::Tap => return self.pressed,
            Gesture::LongPress => self.change_partner(self.pressed?),
        }
        None
    }

    fn press(&mut self, usage: u8) -> Option<usize> {
        let (is_spent, index) = (self.interrupt(), self.selected.unwrap_or(0));
        let last = self.shelf.tiles.len().checked_sub(1).filter(|_| !is_spent)?;
        let target = match usage {
            ENTER | SPACE | LEFT_CTRL => return Some(index),
            LEFT => index.saturating_sub(1),
            RIGHT => index + 1,
            UP => index.saturating_sub(COLUMNS),
            DOWN => index + COLUMNS,
            _ => index,
        };
        if usage == TAB {
            self.change_partner(index);
        }
        self.scroll = paint::scroll_to_show(*self.selected.insert(target.min(last)), self.scroll);
        None
    }

    fn change_partner(&mut self, index: usize) {
        if self.shelf.tiles[index].kind == Kind::AddOn {
            self.shelf.change_partner(index);
            self.faces.remove(&index);
        }
    }

    fn scroll_by(&mut self, pixels: i32) {
        let scroll = self
            .scroll
            .saturating_add_signed(pixels as isize)
            .min(paint::most_scroll(self.shelf.tiles.len()));
        if scroll == self.scroll {
            self.speed = 0;
        }
        (self.scroll, self.is_going_up, self.has_changed) = (scroll, pixels < 0, true);
    }

    fn tick(&mut self, now: u32) -> Option<usize> {
        let elapsed = now.wrapping_sub(self.glided_at).min(GLIDE_MS as u32 / 2) as i32;
        let pixels = self.speed * elapsed / 1000;
        if self.speed.abs() < SLOWEST {
            self.speed = 0;
        } else if pixels != 0 {
            self.scroll_by(pixels);
            self.speed = self.speed * (GLIDE_MS - elapsed) / GLIDE_MS;
            self.glided_at = now;
        }
        if let Some(start) = self.countdown_from {
            self.has_changed = true;
            if now.wrapping_sub(start) >= COUNTDOWN_MS {
                return self.selected;
            }
        }
        self.gestures.tick(now).and_then(|gesture| self.follow(gesture))
    }
}
