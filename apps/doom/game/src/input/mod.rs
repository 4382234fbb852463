//! What the player does, and where it goes.

mod hands;
mod keyboard;

use alloc::format;

use doom_world::{Effect, PlayerId};
pub(crate) use hands::Hands;
pub(crate) use keyboard::Keyboard;

use crate::{Game, Host, Setting, flow::Scene, menu::*, store::Slot};

/// A stick's deflection at its edge, which is a run.
pub const STICK_RANGE: i32 = 256;

doom_world::enumeration! {
    /// A button. The four directions walk and turn, and also serve the menus.
    Control:
    Up Down Left Right StrafeLeft="strafe-left" StrafeRight="strafe-right" Fire Use Run Strafe
    Weapon1 Weapon2 Weapon3 Weapon4 Weapon5 Weapon6 Weapon7 Weapon8
    NextWeapon="next-weapon" PreviousWeapon="previous-weapon" Pause
    Menu Enter Back Yes No
    Map ZoomIn="zoom-in" ZoomOut="zoom-out" Overview Follow Grid Mark ClearMarks="clear-marks"
    QuickSave="quick-save" QuickLoad="quick-load" Help Save Load Volume EndGame="end-game" Messages Gamma Quit
    // Looks through the eyes of the next player.
    Spy
}

/// Places and distances on the screen are in the units of 320 by 200.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Press(Control),
    Release(Control),
    /// A key, by its USB HID usage.
    Key {
        usage: u8,
        down: bool,
    },
    /// Stays until the next. Each axis goes up to [`STICK_RANGE`] either way.
    Stick {
        forward: i32,
        right: i32,
    },
    /// To the left, in 65,536ths of a turn.
    Turn(i32),
    /// Drags the automap.
    Pan {
        x: i32,
        y: i32,
    },
    /// Spreads or pinches the automap.
    Zoom(i32),
    Tap {
        x: i32,
        y: i32,
    },
    /// A letter or digit of a cheat.
    Character(u8),
}

impl Game {
    pub fn input(&mut self, input: Input, host: &mut dyn Host) {
        match input {
            Input::Press(control) => self.press(control, None, host),
            Input::Release(control) => self.hands.release(control, None),
            Input::Key { usage, down: false } => self.hands.release_key(usage),
            Input::Key { usage, down: true } => {
                let typing = self.menu.page() == Some(Page::Cheats);
                let character = keyboard::character(usage).filter(|_| typing || !self.menu.is_open());
                character.into_iter().for_each(|character| self.type_cheat(character));
                let control = self.keyboard.control(usage, self.menu.is_open());
                match control.filter(|_| !typing || character.is_none()) {
                    Some(control) => self.press(control, Some(usage), host),
                    None if self.is_attracting() && !self.menu.is_open() => self.open_menu(Page::Main, host),
                    None => {}
                }
            }
            Input::Stick { forward, right } => self.hands.hold_stick(forward, right),
            Input::Turn(_) | Input::Pan { .. } | Input::Zoom(_) if self.menu.is_open() => {}
            Input::Turn(amount) => self.hands.turn(amount),
            Input::Pan { x, y } => self.automap.pan(x, y),
            Input::Zoom(spread) => self.automap.zoom(spread),
            Input::Tap { x, y } if self.menu.is_open() => self.tap_menu(x, y, host),
            Input::Tap { .. } if self.is_attracting() => self.open_menu(Page::Main, host),
            Input::Tap { .. } => self.press_on(),
            Input::Character(character) => self.type_cheat(character),
        }
    }

    pub(crate) fn press(&mut self, control: Control, key: Option<u8>, host: &mut dyn Host) {
        use Control::*;
        if self.menu.is_open() {
            return self.work_menu(control, host);
        }
        let in_level = matches!(self.scene, Scene::Level);
        match control {
            Menu => self.open_menu(Page::Main, host),
            Help => self.open_menu(Page::Help(0), host),
            Volume => self.open_menu(Page::Sound, host),
            Save => self.open_menu(Page::Save, host),
            Load => self.open_menu(Page::Load(0), host),
            QuickSave => self.choose(Deed::Save(Slot::Quick), host),
            QuickLoad => self.choose(Deed::Ask(Question::QuickLoad), host),
            EndGame => self.choose(Deed::Ask(Question::EndGame), host),
            Quit => self.choose(Deed::Ask(Question::Quit), host),
            Messages => {
                self.cycle(Setting::Messages);
                let key = if self.settings.is_on(Setting::Messages) { "MSGON" } else { "MSGOFF" };
                self.message.show(self.texts.get(key));
            }
            Gamma => self.cycle(Setting::Gamma),
            ZoomIn | ZoomOut if !self.automap.is_open => {
                let size = i32::from(self.settings[Setting::ScreenSize]);
                self.adjust(Setting::ScreenSize, if control == ZoomIn { size + 1 } else { size - 1 });
                self.audio.play(Effect::Stnmov);
            }
            Spy if self.is_linked() && self.world.setup.is_deathmatch() => {}
            Spy if in_level => {
                let others = self.world.setup.players().filter(|&id| id > self.viewpoint);
                self.viewpoint = others.chain(self.world.setup.players()).next().unwrap_or(PlayerId::Green);
                if self.is_linked() {
                    self.message.show(&format!("You see what {} sees.", self.viewpoint.name()));
                }
            }
            _ if self.is_attracting() => self.open_menu(Page::Main, host),
            Map if in_level => self.automap.toggle(&self.world, self.console),
            Overview | Follow | Grid | Mark | ClearMarks if self.automap.is_open => {
                if let Some(message) = self.automap.obey(control, &self.texts) {
                    self.tell(&message);
                }
            }
            Enter => self.press_on(),
            _ if !in_level && self.shoot_cast() => {}
            _ => self.hands.press(control, key),
        }
    }

    /// A tap or Enter moves on from a screen that waits for the use button.
    fn press_on(&mut self) {
        let waits = !matches!(self.scene, Scene::Level) || self.world.players[self.console].health == 0;
        if waits && !self.shoot_cast() {
            self.hands.press(Control::Use, None);
            self.hands.release(Control::Use, None);
        }
    }

    fn shoot_cast(&mut self) -> bool {
        let Scene::Cast(cast) = &mut self.scene else { return false };
        cast.shoot(&self.world.definitions, &mut self.audio);
        true
    }
}
