//! What each page offers.

use alloc::{format, string::String, vec::Vec};

use doom_world::{Edition, Skill, Summary, TICS_PER_SECOND};
use wad::LumpName;

use super::{Deed, Question, layout::MAX_ROWS};
use crate::{
    Control, Game, Host, Setting, Stage,
    linked::Term,
    paint::{Art, lump},
    store::{Entry, Slot},
};

const HELP_PICTURES: [&str; 4] = ["HELP", "HELP1", "HELP2", "CREDIT"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Main,
    Episodes,
    /// For an episode.
    Skills(u8),
    Options,
    Display,
    Sound,
    Controls,
    Save,
    /// From which of the saved games on.
    Load(usize),
    Help(usize),
    Cheats,
    Lobby,
}

impl Page {
    pub(super) fn first_cursor(self) -> usize {
        if let Self::Skills(_) = self { Skill::Medium as usize } else { 0 }
    }

    /// Whether going back from this page skips the other.
    pub(super) fn replaces(self, other: Self) -> bool {
        matches!((self, other), (Self::Help(_), Self::Help(_)) | (Self::Load(_), Self::Load(_)))
    }

    pub(super) fn help_picture(self, art: &Art) -> Option<&'static str> {
        let Self::Help(number) = self else { return None };
        HELP_PICTURES.into_iter().filter(|&name| art.has(name)).nth(number)
    }

    pub(super) fn is_picture(self, art: &Art) -> bool {
        self == Self::Cheats || self.help_picture(art).is_some()
    }

    pub(super) fn heading(self) -> Label {
        match self {
            Self::Main => Label::new("M_DOOM", ""),
            Self::Episodes => Label::new("M_EPISOD", "Which episode?"),
            Self::Skills(_) => Label::new("M_SKILL", "How hard?"),
            Self::Options => Label::new("M_OPTTTL", "Options"),
            Self::Save => Label::new("M_SAVEG", "Save"),
            Self::Load(_) => Label::new("M_LOADG", "Load"),
            Self::Display => Label::plain("Display"),
            Self::Sound => Label::plain("Sound"),
            Self::Controls => Label::plain("Controls"),
            Self::Cheats => Label::plain("Type a cheat"),
            Self::Help(_) | Self::Lobby => Label::plain(""),
        }
    }
}

/// A picture, or a text where the WADs have none.
pub struct Label {
    pub picture: Option<LumpName>,
    pub text: String,
}

impl Label {
    fn new(picture: impl Into<LumpName>, text: &str) -> Self {
        Self { picture: Some(picture.into()), text: text.into() }
    }

    pub fn plain(text: &str) -> Self {
        Self { picture: None, text: text.into() }
    }
}

pub struct Row {
    pub label: Label,
    pub deed: Deed,
}

impl Setting {
    /// What its two values are called, unless it is a slider.
    pub(super) fn choices(self) -> Option<[&'static str; 2]> {
        match self {
            Self::Letterbox => Some(["4:3", "16:10"]),
            Self::HighResolution => Some(["320x200", "640x400"]),
            Self::Smooth => Some(["35 Hz", "60 Hz"]),
            Self::Layout => Some(["Thumbs", "Buttons"]),
            Self::LeftHanded => Some(["Right", "Left"]),
            Self::Messages | Self::AlwaysRun => Some(["Off", "On"]),
            _ => None,
        }
    }
}

impl Game {
    pub(super) fn rows_of(&mut self, page: Page, host: &mut dyn Host) -> Vec<Row> {
        use Setting::*;
        let edition = self.world.edition;
        let row = |picture: &str, text, deed| Row { label: Label::new(picture, text), deed };
        let plain = |text, deed| Row { label: Label::plain(text), deed };
        let settings = |rows: &[(&str, Setting)]| {
            rows.iter()
                .filter(|row| self.offers(row.1))
                .map(|&(text, setting)| Row { label: Label::plain(text), deed: Deed::Adjust(setting) })
                .collect()
        };
        let link_game = (!self.art.is_frugal()).then(|| plain("Link game", Deed::Open(Page::Lobby)));
        match page {
            Page::Main if self.is_linked() => {
                let spy =
                    (!self.world.setup.is_deathmatch()).then(|| plain("Spy", Deed::Press(Control::Spy)));
                let first = [
                    plain("Pause", Deed::Press(Control::Pause)),
                    plain("Options", Deed::Open(Page::Options)),
                ];
                let last =
                    [plain("Leave", Deed::Ask(Question::EndGame)), plain("Quit", Deed::Ask(Question::Quit))];
                first.into_iter().chain(spy).chain(last).collect()
            }
            Page::Main => Vec::from([
                row(
                    "M_NGAME",
                    "New game",
                    Deed::Open(if edition.has_episodes() { Page::Episodes } else { Page::Skills(1) }),
                ),
                row("M_OPTION", "Options", Deed::Open(Page::Options)),
                row("M_LOADG", "Load", Deed::Open(Page::Load(0))),
                row("M_SAVEG", "Save", Deed::Open(Page::Save)),
                row("M_QUITG", "Quit", Deed::Ask(Question::Quit)),
            ]),
            Page::Episodes => (1..=if edition == Edition::Shareware { 3 } else { edition.episodes() })
                .map(|episode| Row {
                    label: Label::new(lump!("M_EPI{episode}"), &format!("Episode {episode}")),
                    deed: Deed::Open(Page::Skills(episode)),
                })
                .chain(link_game)
                .collect(),
            Page::Skills(episode) => (Skill::ALL
                .iter()
                .zip(["M_JKILL", "M_ROUGH", "M_HURT", "M_ULTRA", "M_NMARE"]))
            .map(|(&skill, picture)| match skill {
                Skill::Nightmare => row(picture, skill.name(), Deed::Ask(Question::Nightmare { episode })),
                _ => row(picture, skill.name(), Deed::Start { episode, skill }),
            })
            .chain(link_game.filter(|_| !edition.has_episodes()))
            .collect(),
            Page::Options => {
                let playing = !self.is_attracting();
                let pages = [
                    ("Display", Page::Display),
                    ("Sound", Page::Sound),
                    ("Controls", Page::Controls),
                    ("Help", Page::Help(0)),
                ];
                let cheats = (playing && self.stage() == Stage::Level && !self.is_linked())
                    .then_some(("Cheats", Page::Cheats));
                let rows = pages.into_iter().chain(cheats).map(|(text, page)| plain(text, Deed::Open(page)));
                rows.chain(playing.then(|| plain("End game", Deed::Ask(Question::EndGame)))).collect()
            }
            Page::Display => settings(&[
                ("Size", ScreenSize),
                ("Gamma", Gamma),
                ("Messages", Messages),
                ("Shape", Letterbox),
                ("Motion", Smooth),
                ("Pixels", HighResolution),
            ]),
            Page::Sound => {
                settings(&[("Effects", EffectsVolume), ("Music", MusicVolume), ("Speaker", SpeakerVolume)])
            }
            Page::Controls => settings(&[
                ("Layout", Layout),
                ("Hand", LeftHanded),
                ("Turning", Sensitivity),
                ("Size", PadSize),
                ("Opacity", PadOpacity),
                ("Always run", AlwaysRun),
            ]),
            Page::Save => Slot::numbered()
                .map(|slot| match self.look_into(slot, host) {
                    entry @ Entry::Saved(_) => {
                        self.slot_row(slot, &entry, Deed::Ask(Question::Overwrite(slot)))
                    }
                    entry => self.slot_row(slot, &entry, Deed::Save(slot)),
                })
                .collect(),
            Page::Load(first) => self.load_rows(first, host),
            Page::Lobby => {
                let Some(plan) = self.lobby().map(|lobby| lobby.plan) else { return Vec::new() };
                let term = |term| Row { label: Label::plain(&plan.describe(term)), deed: Deed::Vary(term) };
                [plain("Start", Deed::StartLinked)].into_iter().chain(Term::ALL.map(term)).collect()
            }
            Page::Help(_) | Page::Cheats => Vec::new(),
        }
    }

    /// When the saved games are more than a page holds, its last row turns the page.
    fn load_rows(&mut self, first: usize, host: &mut dyn Host) -> Vec<Row> {
        let row = |slot| match self.look_into(slot, host) {
            Entry::Empty => None,
            entry => Some(self.slot_row(slot, &entry, Deed::Load(slot))),
        };
        let rows: Vec<Row> = Slot::all().filter_map(row).collect();
        if rows.len() <= MAX_ROWS {
            return rows;
        }
        let next = Some(first + MAX_ROWS - 1).filter(|&next| next < rows.len()).unwrap_or(0);
        let more = Row { label: Label::plain("More..."), deed: Deed::Open(Page::Load(next)) };
        rows.into_iter().skip(first).take(MAX_ROWS - 1).chain([more]).collect()
    }

    fn slot_row(&self, slot: Slot, entry: &Entry, deed: Deed) -> Row {
        let content = match *entry {
            Entry::Empty => self.texts.get("EMPTYSTRING").into(),
            Entry::Damaged => "Damaged".into(),
            Entry::Saved(Summary { level, time, .. }) => {
                let seconds = time / TICS_PER_SECOND;
                format!("{level} {}:{:02}", seconds / 60, seconds % 60)
            }
        };
        Row { label: Label::plain(&format!("{}  {content}", slot.name())), deed }
    }
}
