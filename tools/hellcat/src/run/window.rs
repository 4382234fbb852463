//! The panel in a window, played in real time.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use f101_model::{HEIGHT, Machine, WIDTH};
use minifb::{InputCallback, Key, MouseButton, MouseMode, WindowOptions};

use super::keyboard;
use super::session::Session;
use super::speaker::Speaker;

const SLICE: Duration = Duration::from_millis(8);
/// A host that is further behind than this lets the time go, and does not race to catch up.
pub const LONGEST_LAG: Duration = Duration::from_millis(100);
/// Apps may draw into an overlay that is on show, which no register tells of.
const LONGEST_STILL: Duration = Duration::from_millis(100);
const POINTER: usize = 0;
const RESTING: usize = 1;

pub struct Window {
    window: minifb::Window,
    keys: mpsc::Receiver<(Key, bool)>,
    left_button: bool,
    right_button: bool,
    finger_resting: bool,
}

pub struct Keys(pub mpsc::Sender<(Key, bool)>);

impl InputCallback for Keys {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, pressed: bool) {
        self.0.send((key, pressed)).ok();
    }
}

impl Window {
    /// `None` on a host with no display.
    pub fn open() -> Option<Self> {
        let mut window = minifb::Window::new("Hellcat", WIDTH, HEIGHT, WindowOptions::default()).ok()?;
        let (sender, keys) = mpsc::channel();
        window.set_input_callback(Box::new(Keys(sender)));
        window.set_target_fps(0);
        Some(Self { window, keys, left_button: false, right_button: false, finger_resting: false })
    }

    pub fn play(mut self, session: &mut Session) -> Result<()> {
        let speaker =
            Speaker::open().inspect_err(|error| eprintln!("No sound ({error:#}); --wav records it.")).ok();
        let mut start = Instant::now();
        let mut shown = (None, Instant::now());
        while self.window.is_open() && !session.is_over() {
            self.take_input(&mut session.board.machine);
            let lag = start.elapsed().saturating_sub(session.board.machine.time());
            start += lag.saturating_sub(LONGEST_LAG);
            let sound = session.run_until(start.elapsed() + SLICE)?;
            if let Some(speaker) = &speaker {
                speaker.play(sound);
            }

            let changes = Some(session.board.machine.display_changes());
            if changes != shown.0 || shown.1.elapsed() > LONGEST_STILL {
                self.window.update_with_buffer(&session.board.machine.screenshot().pixels, WIDTH, HEIGHT)?;
                shown = (changes, Instant::now());
            } else {
                self.window.update();
            }
            std::thread::sleep(session.board.machine.time().saturating_sub(start.elapsed()));
        }
        Ok(())
    }

    fn take_input(&mut self, machine: &mut Machine) {
        for (key, pressed) in self.keys.try_iter() {
            keyboard::usage(key).into_iter().for_each(|usage| machine.key(usage, pressed));
        }
        let Some((x, y)) = self.window.get_mouse_pos(MouseMode::Clamp) else { return };
        let mut place = |finger: usize, down: bool| match down {
            true => machine.touch(finger, x as u16, y as u16),
            false => machine.lift(finger),
        };
        let left_button = self.window.get_mouse_down(MouseButton::Left);
        // A script's fingers stay put while the mouse is idle.
        if left_button || self.left_button {
            place(POINTER, left_button);
        }
        let right_button = self.window.get_mouse_down(MouseButton::Right);
        if right_button && !self.right_button {
            self.finger_resting = !self.finger_resting;
            place(RESTING, self.finger_resting);
        }
        (self.left_button, self.right_button) = (left_button, right_button);
    }
}
