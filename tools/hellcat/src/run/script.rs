//! Scripts: what happens to the board, and when.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};
use f101_model::{Card, FINGERS, HEIGHT, Machine, Pin, WIDTH};

use super::{keyboard, save_screenshot, table::for_player};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Touch {
        finger: usize,
        x: u16,
        y: u16,
    },
    Lift {
        finger: usize,
    },
    /// A line for the console.
    Type(String),
    Key {
        usage: u8,
        pressed: bool,
    },
    Drive {
        pin: Pin,
        high: bool,
    },
    Screenshot(PathBuf),
    Eject,
    Insert,
    PowerCut,
}

struct Event {
    time: Duration,
    /// `None` for all.
    player: Option<usize>,
    action: Action,
}

#[derive(Default)]
pub struct Script {
    /// In order of time.
    events: VecDeque<Event>,
    ejected: Option<Card>,
}

fn below<T: TryFrom<usize>>(limit: usize, name: &str, text: &str) -> Result<T> {
    let number =
        text.parse().ok().filter(|&number| number < limit).and_then(|number| T::try_from(number).ok());
    number.with_context(|| format!("{name} must be from 0 to {}, not {text}", limit - 1))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn parse_event(line: &str) -> Result<Event> {
    let (time, event) = first_word(line);
    let time = time.parse().ok().and_then(|ms: f64| Duration::try_from_secs_f64(ms / 1e3).ok());
    let (player, event) = match first_word(event) {
        ("player", rest) => {
            let (number, event) = first_word(rest);
            (Some(number.parse().ok().with_context(|| format!("there is no player {number}"))?), event)
        }
        _ => (None, event),
    };
    let (verb, rest) = first_word(event);
    let action = match (verb, &rest.split_whitespace().collect::<Vec<_>>()[..]) {
        _ if time.is_none() => bail!("it must start with a time in ms"),
        ("touch", [finger, x, y]) => Action::Touch {
            finger: below(FINGERS, "FINGER", finger)?,
            x: below(WIDTH, "X", x)?,
            y: below(HEIGHT, "Y", y)?,
        },
        ("lift", [finger]) => Action::Lift { finger: below(FINGERS, "FINGER", finger)? },
        ("type", _) => Action::Type(format!("{rest}\n")),
        ("key", [name, state @ ("down" | "up")]) => {
            let usage = keyboard::usage_by_name(name).with_context(|| format!("there is no key {name}"))?;
            Action::Key { usage, pressed: *state == "down" }
        }
        ("pin", [name, level @ ("0" | "1")]) => Action::Drive { pin: name.parse()?, high: *level == "1" },
        ("screenshot", [_, ..]) => Action::Screenshot(rest.into()),
        ("eject", []) => Action::Eject,
        ("insert", []) => Action::Insert,
        ("power-cut", []) => Action::PowerCut,
        _ => bail!("{event:?} is no event; `hellcat run --help` lists them"),
    };
    Ok(Event { time: time.unwrap_or_default(), player, action })
}

impl FromStr for Script {
    type Err = Error;

    /// Empty lines, and those that start with `#`, are skipped.
    fn from_str(text: &str) -> Result<Self> {
        let lines = (1..).zip(text.trim_start_matches('\u{FEFF}').lines().map(str::trim));
        let mut events: Vec<_> = (lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')))
            .map(|(number, line)| parse_event(line).with_context(|| format!("line {number}")))
            .collect::<Result<_>>()?;
        events.sort_by_key(|event| event.time);
        Ok(Self { events: events.into(), ejected: None })
    }
}

impl Script {
    pub fn load(path: &Path) -> Result<Self> {
        let read = || std::fs::read_to_string(path)?.parse::<Self>();
        read().with_context(|| format!("cannot use the script {}", path.display()))
    }

    pub(super) fn check_players(&self, count: usize) -> Result<()> {
        match self.events.iter().filter_map(|event| event.player).find(|it| !(1..=count).contains(it)) {
            Some(player) => bail!("the script speaks of player {player}, and the run has {count}"),
            None => Ok(()),
        }
    }

    /// The part for one of several boards, or all of it for the only one.
    pub(super) fn of_player(&self, player: Option<usize>) -> Self {
        let own = self.events.iter().filter(|event| event.player.zip(player).is_none_or(|(a, b)| a == b));
        let events = own.map(|event| {
            let action = match (&event.action, event.player, player) {
                (Action::Screenshot(path), None, Some(player)) => {
                    Action::Screenshot(for_player(path, player))
                }
                (action, ..) => action.clone(),
            };
            Event { action, ..*event }
        });
        Self { events: events.collect(), ejected: None }
    }

    pub fn next_time(&self) -> Option<Duration> {
        self.events.front().map(|event| event.time)
    }

    pub fn last_time(&self) -> Option<Duration> {
        self.events.back().map(|event| event.time)
    }

    pub(super) fn take_due(&mut self, now: Duration) -> Option<Action> {
        self.events.pop_front_if(|event| event.time <= now).map(|event| event.action)
    }

    /// Does what is due at the machine's time. Returns whether the power is still on.
    pub fn act(&mut self, machine: &mut Machine) -> Result<bool> {
        while let Some(action) = self.take_due(machine.time()) {
            match action {
                Action::Touch { finger, x, y } => machine.touch(finger, x, y),
                Action::Lift { finger } => machine.lift(finger),
                Action::Type(line) => machine.type_text(line),
                Action::Key { usage, pressed } => machine.key(usage, pressed),
                Action::Drive { pin, high } => machine.drive_pin(pin, Some(high)),
                Action::Screenshot(path) => save_screenshot(&machine.screenshot(), &path)?,
                Action::Eject => self.ejected = machine.eject().or(self.ejected.take()),
                Action::Insert => match self.ejected.take() {
                    Some(card) => machine.insert(card),
                    None => ensure!(machine.card().is_some(), "the script inserts a card, and there is none"),
                },
                Action::PowerCut => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Runs the machine through the whole script, or up to a power cut.
    pub fn play(&mut self, machine: &mut Machine) -> Result<()> {
        while self.act(machine)?
            && let Some(time) = self.next_time()
        {
            machine.run_for(time - machine.time())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_read_in_order_of_time_whatever_the_line_ends() {
        let script: Script =
            "\u{FEFF}# a tap\r\n20 lift 1\r\n\r\n10\ttouch 1 1023 767\r\n30 type a  b\r\n".parse().unwrap();
        let actions: Vec<_> = script.events.into_iter().map(|event| event.action).collect();
        let touch = Action::Touch { finger: 1, x: 1023, y: 767 };
        assert_eq!(actions, [touch, Action::Lift { finger: 1 }, Action::Type("a  b\n".into())]);
    }

    #[test]
    fn a_bad_line_is_named() {
        for (text, message) in [
            ("\n5 touch 5 0 0", "line 2: FINGER must be from 0 to 4, not 5"),
            ("-1 eject", "line 1: it must start with a time in ms"),
            ("1 pin PZ1 0", "line 1: there is no pin PZ1"),
            ("1 player two eject", "line 1: there is no player two"),
            ("1 key Hyper down", "line 1: there is no key Hyper"),
        ] {
            assert_eq!(format!("{:#}", text.parse::<Script>().err().unwrap()), message);
        }
    }
}
