//! The menus. Their rows are far enough apart to be tapped on a small panel.

mod layout;
mod lobby;
mod pages;

use alloc::{string::String, vec::Vec};

use doom_world::{Edition, Effect, Skill};
pub use pages::Page;
use pages::Row;

use crate::{
    Control, Game, Host, Setting,
    flow::Order,
    linked::Term,
    store::{Entry, Slot},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Quit,
    /// After a linked game that others still play.
    BreakRing,
    EndGame,
    Nightmare {
        episode: u8,
    },
    QuickLoad,
    Overwrite(Slot),
}

/// What choosing a row does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    Open(Page),
    Ask(Question),
    Start {
        episode: u8,
        skill: Skill,
    },
    Adjust(Setting),
    Save(Slot),
    Load(Slot),
    Vary(Term),
    StartLinked,
    /// Closes the menu, and does what the button does.
    Press(Control),
    EndGame,
    /// Asks once more if others need this board.
    QuitGently,
    Quit,
}

/// A notice, or a question and what to do on a yes.
pub struct Dialog {
    text: String,
    on_yes: Option<Deed>,
}

#[derive(Default)]
pub struct Menu {
    /// The open pages, each with its cursor.
    trail: Vec<(Page, usize)>,
    rows: Vec<Row>,
    pub dialog: Option<Dialog>,
    tics: u8,
}

impl Menu {
    pub fn is_open(&self) -> bool {
        !self.trail.is_empty() || self.dialog.is_some()
    }

    pub fn page(&self) -> Option<Page> {
        self.trail.last().map(|&(page, _)| page)
    }

    pub fn close(&mut self) {
        self.trail.clear();
    }

    pub fn notify(&mut self, text: String) {
        self.dialog = Some(Dialog { text, on_yes: None });
    }

    pub fn tick(&mut self) {
        self.tics = self.tics.wrapping_add(1);
    }
}

impl Game {
    pub(crate) fn open_menu(&mut self, page: Page, host: &mut dyn Host) {
        self.choose(Deed::Open(page), host);
        self.audio.play(Effect::Swtchn);
    }

    pub(crate) fn choose(&mut self, deed: Deed, host: &mut dyn Host) {
        match deed {
            Deed::Open(Page::Save | Page::Load(_)) | Deed::Save(_) | Deed::Ask(Question::QuickLoad)
                if self.is_linked() =>
            {
                self.message.show(self.texts.get("NOTLINKED"));
            }
            Deed::Open(Page::Lobby) => match self.open_lobby(None, host) {
                Ok(()) => self.show_page(Page::Lobby, host),
                Err(error) => self.report(&error, host),
            },
            Deed::Open(Page::Skills(2..)) if self.world.edition == Edition::Shareware => {
                self.menu.notify(self.texts.get("SWSTRING").into());
            }
            Deed::Open(Page::Save) | Deed::Save(_) if !self.can_save() => {
                self.menu.notify(self.texts.get("SAVEDEAD").into())
            }
            Deed::Ask(Question::QuickLoad) if matches!(self.look_into(Slot::Quick, host), Entry::Empty) => {
                self.menu.notify(self.texts.get("QSAVESPOT").into())
            }
            Deed::Save(slot) => {
                self.menu.close();
                self.save(slot, host);
            }
            Deed::Load(slot) => self.leave_menu(Order::Load(slot)),
            Deed::Open(page) => self.show_page(page, host),
            Deed::Ask(question) => {
                let (key, deed) = match question {
                    Question::Quit => ("QUITMSG", Deed::QuitGently),
                    Question::BreakRing => ("LINKQUIT", Deed::Quit),
                    Question::QuickLoad => ("QUICKLOAD", Deed::Load(Slot::Quick)),
                    Question::Overwrite(slot) => ("OVERWRITE", Deed::Save(slot)),
                    Question::EndGame if self.is_attracting() => return self.audio.play(Effect::Oof),
                    Question::EndGame => ("ENDGAME", Deed::EndGame),
                    Question::Nightmare { episode } => {
                        ("NIGHTMARE", Deed::Start { episode, skill: Skill::Nightmare })
                    }
                };
                self.menu.dialog = Some(Dialog { text: self.texts.get(key).into(), on_yes: Some(deed) });
            }
            Deed::Adjust(setting) => self.cycle(setting),
            Deed::Start { episode, skill } => {
                self.leave_menu(Order::NewGame(
                    self.options.setup(skill),
                    self.world.edition.level(episode, 1),
                ));
            }
            Deed::Vary(term) => self.vary_plan(term, false),
            Deed::StartLinked => self.ask_to_start(),
            Deed::Press(control) => {
                self.menu.close();
                self.press(control, None, host);
                self.hands.release(control, None);
            }
            Deed::EndGame => {
                self.leave_link();
                if self.carries_others() {
                    self.menu.notify(self.texts.get("LINKCARRY").into());
                }
                self.attractions = 0;
                self.leave_menu(Order::Attract);
            }
            Deed::QuitGently => {
                if self.is_linked() {
                    self.choose(Deed::EndGame, host);
                }
                self.choose(
                    if self.carries_others() { Deed::Ask(Question::BreakRing) } else { Deed::Quit },
                    host,
                );
            }
            Deed::Quit => self.leave_menu(Order::Quit),
        }
    }

    pub(crate) fn show_page(&mut self, page: Page, host: &mut dyn Host) {
        self.menu.trail.pop_if(|(open, _)| page.replaces(*open));
        self.menu.trail.push((page, page.first_cursor()));
        self.lay_out_menu(host);
    }

    fn leave_menu(&mut self, order: Order) {
        self.menu.close();
        self.order = Some(order);
    }

    /// A page without anything to show closes again.
    pub(crate) fn lay_out_menu(&mut self, host: &mut dyn Host) {
        let Some(page) = self.menu.page() else { return };
        self.menu.rows = self.rows_of(page, host);
        if self.menu.rows.is_empty() && !page.is_picture(&self.art) {
            self.go_back(host);
            if matches!(page, Page::Load(_)) {
                self.menu.notify(self.texts.get("NOSAVES").into());
            }
        }
    }

    fn go_back(&mut self, host: &mut dyn Host) {
        self.menu.trail.pop();
        self.lay_out_menu(host);
    }

    pub(crate) fn work_menu(&mut self, control: Control, host: &mut dyn Host) {
        use Control::*;
        if let Some(Dialog { on_yes, .. }) = self.menu.dialog {
            if on_yes.is_none() || matches!(control, Yes | Enter | No | Menu | Back) {
                self.answer(matches!(control, Yes | Enter), host);
            }
            return;
        }
        let Some((page, cursor)) = self.menu.trail.last_mut() else { return };
        let (count, deed) = (self.menu.rows.len(), self.menu.rows.get(*cursor).map(|row| row.deed));
        let effect = match (control, deed, *page) {
            (Menu, ..) => {
                self.menu.close();
                Effect::Swtchx
            }
            (Back | No, ..) => {
                self.go_back(host);
                Effect::Swtchn
            }
            (Up | Down, Some(_), _) => {
                *cursor = (*cursor + if control == Up { count - 1 } else { 1 }) % count;
                Effect::Pstop
            }
            (Left | Right, Some(Deed::Adjust(setting)), _) => {
                self.adjust(
                    setting,
                    i32::from(self.settings[setting]) + if control == Left { -1 } else { 1 },
                );
                Effect::Stnmov
            }
            (Left | Right, Some(Deed::Vary(term)), _) => {
                self.vary_plan(term, control == Left);
                Effect::Stnmov
            }
            (Enter | Fire | Use | Yes, Some(deed), _) => return self.pick(deed, host),
            (Enter | Fire | Use | Yes, None, Page::Help(number)) => {
                return self.pick(Deed::Open(Page::Help(number + 1)), host);
            }
            _ => return,
        };
        self.audio.play(effect);
    }

    fn pick(&mut self, deed: Deed, host: &mut dyn Host) {
        self.choose(deed, host);
        self.audio.play(Effect::Pistol);
    }

    fn answer(&mut self, yes: bool, host: &mut dyn Host) {
        self.audio.play(Effect::Swtchx);
        if let Some(deed) = self.menu.dialog.take().and_then(|dialog| dialog.on_yes).filter(|_| yes) {
            self.choose(deed, host);
        }
    }
}
