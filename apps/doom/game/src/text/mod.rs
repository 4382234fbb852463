//! All that the game says, under the names by which BEX patches replace it.

mod english;

use alloc::{collections::BTreeMap, format, string::String};

use doom_world::{Edition, Level};
use wad::LumpName;

#[derive(Default)]
pub struct Texts {
    replaced: BTreeMap<String, String>,
    /// Lumps that a patch wants in place of others.
    pub renamed: BTreeMap<LumpName, LumpName>,
    /// Further ways to type the cheats, by their usual codes.
    pub cheats: BTreeMap<&'static str, String>,
}

impl Texts {
    /// Says whether the game has any use for this text.
    pub fn replace(&mut self, key: &str, text: String) -> bool {
        let names_level = key.split_once("HUSTR_").is_some_and(|(_, level)| {
            level.starts_with(|first: char| first == 'E' || first.is_ascii_digit())
        });
        let is_used = names_level || self.find(key).is_some();
        if is_used {
            self.replaced.insert(key.into(), text);
        }
        is_used
    }

    pub fn is_background(name: &str) -> bool {
        english::TEXTS.iter().any(|(key, text)| key.starts_with("BG") && text.eq_ignore_ascii_case(name))
    }

    fn find(&self, key: &str) -> Option<&str> {
        let replaced = self.replaced.get(key).map(String::as_str);
        replaced.or_else(|| english::TEXTS.iter().find(|entry| entry.0 == key).map(|entry| entry.1))
    }

    pub fn get(&self, key: &str) -> &str {
        self.find(key).unwrap_or_default()
    }

    pub fn lump(&self, name: impl Into<LumpName>) -> LumpName {
        let name = name.into();
        self.renamed.get(&name).copied().unwrap_or(name)
    }

    /// Unless a patch names it, a level goes by its number.
    pub fn level_name(&self, edition: Edition, level: Level) -> String {
        let key = match edition {
            Edition::Doom2 => format!("HUSTR_{}", level.map),
            Edition::Evilution => format!("THUSTR_{}", level.map),
            Edition::Plutonia => format!("PHUSTR_{}", level.map),
            _ => format!("HUSTR_{level}"),
        };
        self.find(&key).map_or_else(|| format!("{level}"), String::from)
    }
}
