//! The panel in a window, played in real time.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use f101_model::{HEIGHT, Machine, WIDTH};
use minifb::{InputCallback, Key, MouseButton, MouseMode, WindowOptions};

use super::keyboard;
use super::speaker::Speaker;
use super::table::Table;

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
    /// The display's count of changes when it was last shown, and when that was.
    shown: (Option<u64>, Instant),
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
    pub fn open(player: Option<usize>) -> Option<Self> {
        let title = player.map_or("Hellcat".into(), |player| format!("Hellcat: player {player}"));
        let mut window = minifb::Window::new(&title, WIDTH, HEIGHT, WindowOptions::default()).ok()?;
        if let Some(place) = player.map(|player| player - 1) {
            window.set_position((place % 2 * WIDTH) as isize, (place / 2 * HEIGHT / 2) as isize);
        }
        let (sender, keys) = mpsc::channel();
        window.set_input_callback(Box::new(Keys(sender)));
        window.set_target_fps(0);
        let shown = (None, Instant::now());
        Some(Self { window, keys, left_button: false, right_button: false, finger_resting: false, shown })
    }

    fn show(&mut self, machine: &Machine) -> Result<()> {
        let changes = Some(machine.display_changes());
        if changes != self.shown.0 || self.shown.1.elapsed() > LONGEST_STILL {
            self.window.update_with_buffer(&machine.screenshot().pixels, WIDTH, HEIGHT)?;
            self.shown = (changes, Instant::now());
        } else {
            self.window.update();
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

/// Plays until a window is closed. The speaker is that of the board whose window was last in front.
pub fn play(mut windows: Vec<Window>, table: &mut Table) -> Result<()> {
    let speaker =
        Speaker::open().inspect_err(|error| eprintln!("No sound ({error:#}); --wav records it.")).ok();
    let (mut start, mut heard) = (Instant::now(), 0);
    while windows.iter().all(|it| it.window.is_open()) && !table.is_over() {
        for (window, session) in windows.iter_mut().zip(&mut table.sessions) {
            window.take_input(&mut session.board.machine);
        }
        let lag = start.elapsed().saturating_sub(table.time());
        start += lag.saturating_sub(LONGEST_LAG);
        let mut sounds = table.run_until(start.elapsed() + SLICE)?;
        heard = windows.iter_mut().position(|it| it.window.is_active()).unwrap_or(heard);
        if let Some(speaker) = &speaker {
            speaker.play(sounds.swap_remove(heard));
        }

        for (window, session) in windows.iter_mut().zip(&table.sessions) {
            window.show(&session.board.machine)?;
        }
        std::thread::sleep(table.time().saturating_sub(start.elapsed()));
    }
    Ok(())
}
