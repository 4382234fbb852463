//! What the launcher remembers, in a text file in its own folder.
//!
//! The file is overwritten in place at a fixed length. A line that a power cut has torn matches no tile.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use libtock::files::File;

const PATH: &str = "choices.txt";
const VERSION: &str = "hellcat launcher 1";
const LEN: usize = 4096;
const LAST_PLAYED: &str = "last played";

/// Keys and values, the newest first: what was played last, the game chosen for each add-on, and the file
/// that each app's name belongs to.
#[derive(Default)]
pub struct Memory(Vec<(String, String)>);

impl Memory {
    pub fn load() -> Self {
        let mut bytes = vec![0; LEN];
        let len = File::open(PATH).and_then(|file| file.read_at(0, &mut bytes)).unwrap_or(0);
        let text = String::from_utf8_lossy(&bytes[..len]);
        let pairs =
            text.strip_prefix(VERSION).unwrap_or_default().lines().filter_map(|line| line.split_once('\t'));
        Self(pairs.map(|(key, value)| (key.into(), value.into())).collect())
    }

    pub fn last_played(&self) -> Option<&str> {
        self.get(LAST_PLAYED)
    }

    pub fn set_last_played(&mut self, path: &str) {
        self.set(LAST_PLAYED, path);
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(other, _)| other == key).map(|(_, value)| value.as_str())
    }

    /// A card that is full only forgets. So does this file, its oldest lines first.
    pub fn set(&mut self, key: &str, value: &str) {
        if self.get(key) == Some(value) {
            return;
        }
        self.0.retain(|(other, _)| other != key);
        self.0.insert(0, (key.into(), value.into()));
        let lines = String::from_iter(self.0.iter().map(|(key, value)| format!("{key}\t{value}\n")));
        let mut bytes = format!("{VERSION}\n{lines}").into_bytes();
        bytes.resize(LEN, b' ');
        _ = File::create(PATH).and_then(|file| file.write_at(0, &bytes));
    }
}
