//! Where everything is on a page: for drawing it, and for tapping it.

use alloc::{format, string::String, vec::Vec};

use doom_render::{Canvas, HEIGHT, Rect, WIDTH};
use doom_world::Effect;

use super::{Deed, Dialog, Page, pages::Label};
use crate::{
    Control, Game, Host, Setting,
    paint::{BLACK, Painter},
};

/// 7 mm on the panel.
const ROW_HEIGHT: i32 = 29;
pub(super) const MAX_ROWS: usize = 6;
const LABEL_LEFT: i32 = 44;
/// Where the rows of the main page start, under the game's logo.
const MAIN_LEFT: i32 = 97;
const VALUE_RIGHT: i32 = 312;
/// A tap to the left of this takes a choice back.
const BACKWARDS_RIGHT: i32 = 110;
const SLIDER_LEFT: i32 = 172;
/// The cells between a slider's two ends.
const SLIDER_CELLS: i32 = 16;
const CELL: i32 = 8;
const LARGE_TEXT_HEIGHT: i32 = 14;
const LINE_HEIGHT: i32 = 10;

/// Five rows leave room for the logo. Six take all but a heading.
fn first_row_top(rows: usize) -> i32 {
    HEIGHT - ROW_HEIGHT * rows.clamp(MAX_ROWS - 1, MAX_ROWS) as i32
}

/// How far from its first cell a slider's knob goes, and how many steps it takes for that.
fn slider_span(setting: Setting) -> (i32, i32) {
    ((SLIDER_CELLS - 1) * CELL, setting.range().len() as i32 - 1)
}

impl Game {
    pub(crate) fn tap_menu(&mut self, x: i32, y: i32, host: &mut dyn Host) {
        if let Some(Dialog { on_yes, .. }) = self.menu.dialog {
            if on_yes.is_none() || y >= HEIGHT / 2 {
                self.answer(x < WIDTH / 2, host);
            }
            return;
        }
        let rows = &self.menu.rows;
        let index = y.saturating_sub(first_row_top(rows.len())).div_euclid(ROW_HEIGHT);
        let row = usize::try_from(index).ok().and_then(|index| Some((index, rows.get(index)?.deed)));
        let Some((page, cursor)) = self.menu.trail.last_mut() else { return };
        let Some((index, deed)) = row else {
            let control = if matches!(page, Page::Help(_)) { Control::Enter } else { Control::Back };
            return self.work_menu(control, host);
        };
        *cursor = index;
        match deed {
            Deed::Adjust(setting) if setting.choices().is_none() => {
                let ((travel, steps), along) = (slider_span(setting), x.min(WIDTH) - SLIDER_LEFT - CELL);
                if x >= SLIDER_LEFT - CELL {
                    self.adjust(
                        setting,
                        i32::from(*setting.range().start()) + (along * steps + travel / 2) / travel,
                    );
                }
                self.audio.play(Effect::Stnmov);
            }
            Deed::Vary(term) => {
                self.vary_plan(term, x < BACKWARDS_RIGHT);
                self.audio.play(Effect::Stnmov);
            }
            _ => self.pick(deed, host),
        }
    }

    pub(crate) fn draw_menu(&mut self, canvas: &mut Canvas) {
        let painter = &mut Painter { surface: canvas, art: &mut self.art };
        if let Some(dialog) = &self.menu.dialog {
            return draw_dialog(painter, dialog);
        }
        let Some(&(page, cursor)) = self.menu.trail.last() else { return };
        if let Some(picture) = page.help_picture(painter.art) {
            return painter.backdrop(picture);
        }
        let top = if page == Page::Cheats { ROW_HEIGHT } else { first_row_top(self.menu.rows.len()) };
        draw_label(painter, |width| (WIDTH - width) / 2, top / 2 + 2, &page.heading());
        if page == Page::Cheats {
            let typed: String = self.typed.iter().map(|&byte| char::from(byte)).collect();
            draw_label(painter, |width| (WIDTH - width) / 2, top + 8, &Label::plain(&format!("{typed}_")));
        }

        if let Some(lobby) = self.linked.as_ref().and_then(|linked| linked.lobby()) {
            super::lobby::draw_company(painter, lobby);
        }

        let left = if page == Page::Main { MAIN_LEFT } else { LABEL_LEFT };
        for (index, row) in self.menu.rows.iter().enumerate() {
            let middle = top + index as i32 * ROW_HEIGHT + ROW_HEIGHT / 2;
            let x = |width| if page == Page::Lobby { (left + VALUE_RIGHT - width) / 2 } else { left };
            draw_label(painter, x, middle, &row.label);
            if let Deed::Vary(_) = row.deed {
                draw_label(painter, |_| left, middle, &Label::plain("<"));
                draw_label(painter, |width| VALUE_RIGHT - width, middle, &Label::plain(">"));
            }
            if let Deed::Adjust(setting) = row.deed {
                draw_value(painter, middle, setting, self.settings[setting]);
            }
            if index == cursor {
                painter.draw(
                    left - 32,
                    middle - 11,
                    if self.menu.tics & 8 == 0 { "M_SKULL1" } else { "M_SKULL2" },
                );
            }
        }
    }
}

/// `x` takes the label's width.
fn draw_label(painter: &mut Painter, x: impl Fn(i32) -> i32, middle: i32, label: &Label) {
    match label.picture.and_then(|name| painter.art.picture(name)) {
        Some(picture) => {
            let extent = Rect::of_picture(0, 0, &picture);
            let top = (middle - extent.height / 2).max(0);
            painter.surface.picture(x(extent.width) - extent.x, top - extent.y, &picture);
        }
        None => {
            let width = 2 * painter.art.text_width(&label.text);
            painter.large_text(x(width), middle - LARGE_TEXT_HEIGHT / 2, &label.text);
        }
    }
}

fn draw_value(painter: &mut Painter, middle: i32, setting: Setting, value: u8) {
    if let Some(choices) = setting.choices() {
        return draw_label(
            painter,
            |width| VALUE_RIGHT - width,
            middle,
            &Label::plain(choices[usize::from(value)]),
        );
    }
    let top = middle - 6;
    for cell in 0..=SLIDER_CELLS + 1 {
        let part = [(0, "M_THERML"), (SLIDER_CELLS + 1, "M_THERMR")].into_iter().find(|end| end.0 == cell);
        painter.draw(SLIDER_LEFT + cell * CELL, top, part.map_or("M_THERMM", |end| end.1));
    }
    let (travel, steps) = slider_span(setting);
    painter.draw(
        SLIDER_LEFT + CELL + i32::from(value - setting.range().start()) * travel / steps,
        top,
        "M_THERMO",
    );
}

fn draw_dialog(painter: &mut Painter, dialog: &Dialog) {
    const ANSWERS_MIDDLE: i32 = 150;
    const MAX_LINES: usize = 13;
    let width_of = |letter: char| painter.art.text_width(letter.encode_utf8(&mut [0; 4])) as usize;
    let lines =
        Vec::from_iter(wrap::lines(&dialog.text, (WIDTH - 2 * CELL) as usize, width_of).take(MAX_LINES));
    let height = LINE_HEIGHT * lines.len() as i32;
    let top = ((ANSWERS_MIDDLE - height) * 3 / 5).max(LINE_HEIGHT);
    painter.surface.fill(Rect::new(0, top - LINE_HEIGHT, WIDTH, ANSWERS_MIDDLE + ROW_HEIGHT - top), BLACK);
    for ((line, _), y) in lines.iter().zip((top..).step_by(LINE_HEIGHT as usize)) {
        painter.text_centred(y, line);
    }
    let answers: &[(&str, i32)] =
        if dialog.on_yes.is_some() { &[("Yes", 1), ("No", 3)] } else { &[("OK", 2)] };
    for &(answer, quarter) in answers {
        draw_label(painter, |width| quarter * WIDTH / 4 - width / 2, ANSWERS_MIDDLE, &Label::plain(answer));
    }
}
