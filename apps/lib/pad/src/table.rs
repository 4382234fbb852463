//! The text form of a layout: a version line, then one control a line. docs/controls.md describes it.

use alloc::{string::String, vec::Vec};
use core::str::FromStr;

use embedded_graphics::{prelude::*, primitives::Rectangle};

use crate::layout::overlap;
use crate::{Control, Direction, Label, Layout, Role, Shape};

const VERSION: u16 = 1;
const MAX_CONTROLS: usize = 128;
const MAX_HOLD_MS: u16 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct TableError {
    pub line: usize,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("the table must begin with 'version {VERSION}'")]
    Version,
    #[error("the {0} is missing")]
    Missing(&'static str),
    #[error("'{1}' is not a valid {0}")]
    Invalid(&'static str, String),
    #[error("the control does not lie within the panel's {}x{} pixels", .0.width, .0.height)]
    OffPanel(Size),
    #[error("the control overlaps that of line {0}")]
    Overlap(usize),
    #[error("more than {MAX_CONTROLS} controls")]
    TooMany,
}

impl<A: Copy + FromStr> Layout<A> {
    /// Reads a table. Actions reach `A::from_str` in lower case; `screens` lists the app's own.
    pub fn parse(text: &str, panel: Size, screens: &[&'static str]) -> Result<Self, TableError> {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let mut rows = lines.filter(|(row, _)| !row.is_empty() && !row.starts_with('#'));

        let (header, line) = rows.next().unwrap_or(("", 1));
        let mut header = Fields(header);
        let keyword = header.take("keyword", |word| (word == "version").then_some(()));
        if keyword.and(header.number("version")) != Ok(VERSION) {
            return Err(TableError { line, problem: Problem::Version });
        }

        let mut controls: Vec<(Control<A>, usize)> = Vec::new();
        for (row, line) in rows {
            let fail = |problem| TableError { line, problem };
            let control = parse_control(Fields(row), panel, screens).map_err(fail)?;
            if let Some(&(_, other_line)) = controls.iter().find(|(other, _)| collide(&control, other)) {
                return Err(fail(Problem::Overlap(other_line)));
            }
            if controls.len() == MAX_CONTROLS {
                return Err(fail(Problem::TooMany));
            }
            controls.push((control, line));
        }
        Ok(Self { panel, controls: controls.into_iter().map(|(control, _)| control).collect() })
    }
}

/// Drag areas lie under everything else, so only they may be overlapped.
fn collide<A>(one: &Control<A>, other: &Control<A>) -> bool {
    matches!(one.role, Role::Drag) == matches!(other.role, Role::Drag)
        && one.screens.iter().any(|screen| other.screens.contains(screen))
        && overlap(one.area, other.area)
}

fn parse_control<A: FromStr>(
    mut row: Fields,
    panel: Size,
    known: &[&'static str],
) -> Result<Control<A>, Problem> {
    let role = row.take("action", |word| match word {
        "stick" => Some(Role::Stick),
        "drag" => Some(Role::Drag),
        _ => match word.strip_suffix("+drag") {
            Some(action) => action.parse().ok().map(Role::DragButton),
            None => word.parse().ok().map(Role::Button),
        },
    })?;
    let screens = row.take("list of screens", |list| {
        list.split(',').map(|name| known.iter().copied().find(|&screen| screen == name)).collect()
    })?;
    let top_left = Point::new(row.number("x")?.into(), row.number("y")?.into());
    let area = Rectangle::new(top_left, Size::new(row.number("width")?.into(), row.number("height")?.into()));
    if area.is_zero_sized() || Rectangle::new(Point::zero(), panel).intersection(&area) != area {
        return Err(Problem::OffPanel(panel));
    }
    let shape = row.take("shape", |word| match word {
        "round" => Some(Shape::Round),
        "box" => Some(Shape::Box),
        "bare" => Some(Shape::Bare),
        "hidden" => Some(Shape::Hidden),
        _ => None,
    })?;
    let margin = row.number("margin")?;
    let hold_ms = row.take("hold", |word| word.parse().ok().filter(|&hold| hold <= MAX_HOLD_MS))?;
    let label = match row.0.to_ascii_lowercase().as_str() {
        ":up" => Label::Arrow(Direction::Up),
        ":down" => Label::Arrow(Direction::Down),
        ":left" => Label::Arrow(Direction::Left),
        ":right" => Label::Arrow(Direction::Right),
        _ => Label::Text(row.0.into()),
    };
    Ok(Control { role, screens, area, shape, margin, hold_ms, label })
}

/// What is left of a line.
struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn take<T>(&mut self, name: &'static str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, Problem> {
        let (word, rest) = self.0.split_once(char::is_whitespace).unwrap_or((self.0, ""));
        self.0 = rest.trim_start();
        if word.is_empty() {
            return Err(Problem::Missing(name));
        }
        parse(&word.to_ascii_lowercase()).ok_or_else(|| Problem::Invalid(name, word.into()))
    }

    fn number(&mut self, name: &'static str) -> Result<u16, Problem> {
        self.take(name, |word| word.parse().ok())
    }
}
