//! Turns fingers and keys into the game's input, and keeps the pad in step with the game.

use alloc::boxed::Box;

use doom_game::{Control, Game, Input, Screen, Setting};
use doom_render::{HEIGHT, WIDTH};
use embedded_graphics::prelude::*;
use libtock::keys::Keyboard;
use libtock::time::Duration;
use pad::{Event, Motion, Overlay, Pad, Style};

use crate::Profile;
use crate::board::Board;
use crate::layouts::{self, Action};
use crate::weapons::WeaponButtons;

/// 65536ths of a turn for each pixel dragged, by the sensitivity setting. At 5, the default, a
/// thumb's sweep of 21 mm turns a quarter.
const TURN_PER_PIXEL: [i32; 10] = [16, 20, 25, 32, 40, 48, 58, 70, 84, 100];
const SIZE_PERCENT: [u32; 5] = [70, 85, 100, 108, 116];
const OPACITY_PERCENT: [u32; 5] = [25, 60, 100, 140, 200];

pub struct Controls {
    pad: Pad<Action>,
    /// The layout setting and the style that the pad was made with.
    look: (u8, Style),
    overlay: Overlay,
    keyboard: Keyboard,
    weapons: WeaponButtons,
}

impl Controls {
    #[inline(never)]
    pub fn open(game: &mut Game, profile: Profile) -> libtock::Result<Box<Self>> {
        let look = look_of(game);
        Ok(Box::new(Self {
            pad: Pad::new(layouts::load(profile, look.0, game), look.1, layouts::name_of(game.screen())),
            look,
            overlay: Overlay::open()?,
            keyboard: Keyboard::open()?,
            weapons: WeaponButtons::default(),
        }))
    }

    /// Hands the game all that fingers and keys have done since the last call.
    #[inline(never)]
    pub fn read(&mut self, now: Duration, game: &mut Game, board: &mut Board) {
        while let Some(key) = self.keyboard.next_event() {
            game.input(Input::Key { usage: key.usage, down: key.pressed }, board);
        }

        self.pad.set_screen(layouts::name_of(game.screen()));
        self.overlay.sense(&mut self.pad, now);
        let picture = board.panel.picture_area(game.settings().is_on(Setting::Letterbox));
        let in_units = |pixels: Point| {
            pixels.component_mul(Point::new(WIDTH, HEIGHT)).component_div(Point::zero() + picture.size)
        };
        while let Some(event) = self.pad.next_event() {
            let input = match event {
                Event::Press(Action::Control(control)) => Input::Press(control),
                Event::Release(Action::Control(control)) => Input::Release(control),
                Event::Press(Action::Character(character)) => Input::Character(character),
                Event::Release(Action::Character(_)) => continue,
                Event::Tap(at) => {
                    let Point { x, y } = in_units(at - picture.top_left);
                    Input::Tap { x, y }
                }
            };
            game.input(input, board);
        }

        let stick = self.pad.stick();
        game.input(Input::Stick { forward: -stick.y, right: stick.x }, board);
        let Motion { drag, pinch } = self.pad.take_motion();
        if game.screen() == Screen::Automap {
            let Point { x, y } = in_units(drag);
            game.input(Input::Pan { x, y }, board);
            game.input(Input::Zoom(in_units(Point::new(pinch, 0)).x), board);
        } else if drag.x != 0 {
            game.input(Input::Turn(-drag.x * pick(&TURN_PER_PIXEL, game, Setting::Sensitivity)), board);
        }
    }

    /// Shows the controls that the game's state calls for, from the next flip on.
    pub fn show(&mut self, game: &mut Game, board: &Board) -> libtock::Result<()> {
        let look = look_of(game);
        if core::mem::replace(&mut self.look, look) != look {
            self.pad.set_layout(layouts::load(board.panel.profile(), look.0, game), look.1);
        }
        self.pad.set_screen(layouts::name_of(game.screen()));
        if board.panel.profile() == Profile::Small {
            return Ok(());
        }
        if game.screen() == Screen::Play {
            self.pad.set_enabled(Action::Control(Control::QuickSave), !game.is_linked());
            self.weapons.update(&mut self.pad, game);
        }
        self.overlay.show(&mut self.pad, &mut board.panel.display())
    }

    pub fn hide(&mut self, board: &Board) -> libtock::Result<()> {
        self.overlay.hide(&mut board.panel.display())
    }
}

fn look_of(game: &Game) -> (u8, Style) {
    let style = Style {
        left_handed: game.settings().is_on(Setting::LeftHanded),
        size_percent: pick(&SIZE_PERCENT, game, Setting::PadSize),
        opacity_percent: pick(&OPACITY_PERCENT, game, Setting::PadOpacity),
    };
    (game.settings()[Setting::Layout], style)
}

fn pick<T: Copy>(steps: &[T], game: &Game, setting: Setting) -> T {
    steps[usize::from(game.settings()[setting]).min(steps.len() - 1)]
}
