//! Finds what can be started, in the card's root and one folder down. The flash's game lies in the root.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use libtock::files::{self, Entry, Error, Folder};

use crate::command_line;
use crate::wad_file::{Maps, WadFile, packs_an_add_on};

pub const MOST_TILES: usize = 1000;
/// A folder with more WADs than this is a collection, not one add-on.
const MOST_WADS_IN_SET: usize = 8;
const LONGEST_COMMAND_FILE: u32 = 1024;

pub const PACKS: [&str; 1] = ["pack"];
const PATCHES: [&str; 2] = ["deh", "bex"];
const APPS: [&str; 2] = ["tab", "tbf"];
const ARCHIVES: [&str; 4] = ["zip", "7z", "rar", "pk3"];
const TEXTS: [&str; 5] = ["txt", "cmd", "bat", "rsp", "doom"];

/// By file name, the most usual partner for an add-on first.
pub const KNOWN_GAMES: [(&str, &str); 8] = [
    ("doom2", "Doom II"),
    ("doom", "Doom"),
    ("freedoom2", "Freedoom: Phase 2"),
    ("freedoom1", "Freedoom: Phase 1"),
    ("tnt", "TNT: Evilution"),
    ("plutonia", "Plutonia"),
    ("freedm", "FreeDM"),
    ("doom1", "Doom shareware"),
];

/// In the order in which tiles are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Game,
    App,
    AddOn,
    Archive,
}

pub struct Tile {
    pub kind: Kind,
    pub name: String,
    /// The file or folder that it stands for.
    pub path: String,
    /// An add-on's part of Doom's command line.
    pub arguments: Vec<String>,
    /// If the tile is one WAD, where its folder lists it.
    pub entry: Option<Entry>,
}

impl Tile {
    fn new(kind: Kind, path: String, arguments: Vec<String>) -> Self {
        let known = known_game(&path).filter(|_| kind == Kind::Game).map(|index| KNOWN_GAMES[index].1);
        Self { kind, name: known.unwrap_or(stem(&path)).into(), path, arguments, entry: None }
    }

    fn add_on(path: String, wads: &[String], patches: &[String]) -> Self {
        let option = |name: &str, files: &[String]| {
            if files.is_empty() { Vec::new() } else { [&[name.into()], files].concat() }
        };
        Self::new(Kind::AddOn, path, [option("-file", wads), option("-deh", patches)].concat())
    }
}

pub fn known_game(path: &str) -> Option<usize> {
    KNOWN_GAMES.iter().position(|(name, _)| stem(path).eq_ignore_ascii_case(name))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or(file_name(path), |(stem, _)| stem)
}

pub fn has_ending(path: &str, endings: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, found)| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}

/// Adds the card's tiles, unsorted, and stops when there are more than [`MOST_TILES`].
pub fn scan(tiles: &mut Vec<Tile>) -> files::Result<()> {
    let root = Folder::open("/")?;
    let folders = scan_folder(&root, "", tiles).inspect_err(|_| {
        // The flash's game would have been listed last.
        _ = Folder::open("flash:/").and_then(|flash| scan_folder(&flash, "", tiles));
    })?;
    for entry in folders {
        // One damaged folder should not hide the others.
        match root
            .open_folder(&entry)
            .and_then(|folder| scan_folder(&folder, &format!("/{}", entry.name), tiles))
        {
            Err(error @ (Error::NoCard | Error::CardFailed)) => return Err(error),
            _ => continue,
        }
    }
    Ok(())
}

/// Returns the folders in it.
fn scan_folder(folder: &Folder, prefix: &str, tiles: &mut Vec<Tile>) -> files::Result<Vec<Entry>> {
    let (first_tile, mut folders, mut wads, mut patches) = (tiles.len(), Vec::new(), Vec::new(), Vec::new());
    let mut wad_entries = BTreeMap::new();
    for entry in folder.entries() {
        let entry = entry?;
        let path = format!("{prefix}/{}", entry.name);
        let front = |len: u32| {
            let mut bytes = alloc::vec![0; len as usize];
            folder
                .open_entry(&entry)
                .and_then(|file| file.read_at(0, &mut bytes))
                .map_or(Vec::new(), |_| bytes)
        };
        if tiles.len() + wads.len() > MOST_TILES {
            break;
        } else if entry.is_folder {
            if folders.len() < MOST_TILES && !entry.name.eq_ignore_ascii_case("hellcat") {
                folders.push(entry);
            }
        } else if has_ending(&path, &["wad"]) {
            match &front(4)[..] {
                b"IWAD" => tiles.push(Tile::new(Kind::Game, path, Vec::new())),
                _ => {
                    wads.push(path.clone());
                    wad_entries.insert(path, entry);
                }
            }
        } else if has_ending(&path, &PACKS) {
            tiles.push(match folder.open_entry(&entry).is_ok_and(packs_an_add_on) {
                true => Tile::add_on(path.clone(), &[path], &[]),
                false => Tile::new(Kind::Game, path, Vec::new()),
            });
        } else if has_ending(&path, &PATCHES) && patches.len() < MOST_TILES {
            patches.push(path);
        } else if has_ending(&path, &APPS) {
            tiles.push(Tile::new(Kind::App, path, Vec::new()));
        } else if has_ending(&path, &ARCHIVES) {
            tiles.push(Tile::new(Kind::Archive, path, Vec::new()));
        } else if has_ending(&path, &TEXTS)
            && entry.len <= LONGEST_COMMAND_FILE
            && let Some(arguments) = command_line::parse(&front(entry.len), prefix)
        {
            tiles.push(Tile::new(Kind::AddOn, path, arguments));
        }
    }

    wads.sort_by_key(|path| path.to_lowercase());
    patches.sort_by_key(|path| path.to_lowercase());
    if !prefix.is_empty() && tiles.len() == first_tile && is_one_add_on(&wads, &patches) {
        tiles.push(Tile { name: file_name(prefix).into(), ..Tile::add_on(prefix.into(), &wads, &patches) });
        return Ok(folders);
    }
    // A folder's own command line says how its WADs go together.
    let listed = Vec::from_iter(
        tiles[first_tile..].iter().flat_map(|tile| &tile.arguments).map(|word| word.to_lowercase()),
    );
    for wad in wads.into_iter().filter(|wad| prefix.is_empty() || !listed.contains(&wad.to_lowercase())) {
        let own = Vec::from_iter(patches.iter().filter(|patch| belongs_to(patch, &wad)).cloned());
        tiles.push(Tile { entry: wad_entries.remove(&wad), ..Tile::add_on(wad.clone(), &[wad], &own) });
    }
    Ok(folders)
}

fn belongs_to(patch: &str, wad: &str) -> bool {
    stem(patch).chars().flat_map(char::to_lowercase).eq(stem(wad).chars().flat_map(char::to_lowercase))
}

/// Whether a folder's files are the parts of one add-on: more than a WAD with its patch, and one set of maps.
fn is_one_add_on(wads: &[String], patches: &[String]) -> bool {
    let has_maps = |path: &&String| WadFile::open(path).is_some_and(|wad| wad.maps() != Maps::None);
    match wads {
        [] => !patches.is_empty(),
        [wad] => !patches.iter().all(|patch| belongs_to(patch, wad)),
        _ => wads.len() <= MOST_WADS_IN_SET && wads.iter().filter(has_maps).count() == 1,
    }
}
