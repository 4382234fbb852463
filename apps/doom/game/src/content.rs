//! Finds the game, and sorts the other files by what they hold.

use alloc::{string::String, vec::Vec};

use doom_world::Edition;
use wad::Library;

use crate::packs::{self, Packs};
use crate::{Error, Host, Options, Problem, demo, host::File};

const DEFAULT_GAME: &str = "/doom1.wad";
/// What a WAD must hold to be played by itself.
const GAME_LUMPS: [&str; 6] = ["PLAYPAL", "COLORMAP", "PNAMES", "TEXTURE1", "F_START", "S_START"];
/// Other games on Doom's engine, each with a lump that only it has.
const OTHER_GAMES: [(&str, &str); 3] = [("Hexen", "WINNOWR"), ("Heretic", "MUS_E1M1"), ("Strife", "ENDSTRF")];

/// What a file holds.
#[derive(Clone, Copy)]
pub enum Kind {
    Wad,
    Demo,
    Patch,
}

impl Kind {
    const HEAD: usize = 64;

    /// Judges by the file's first bytes, and by its name where those are damaged.
    pub fn of(path: &str, bytes: &[u8]) -> Option<Self> {
        let head = bytes.get(..Self::HEAD).unwrap_or(bytes);
        if head.get(1..4) == Some(b"WAD")
            || head.starts_with(&wad::in_place::MAGIC)
            || has_extension(path, "wad")
        {
            Some(Self::Wad)
        } else if demo::is_demo(head) || has_extension(path, "lmp") {
            Some(Self::Demo)
        } else {
            head.iter()
                .all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
                .then_some(Self::Patch)
        }
    }
}

pub struct Content {
    pub library: Library,
    pub edition: Edition,
    pub patches: Vec<String>,
    pub demos: Vec<String>,
    pub packs: Packs,
}

impl Content {
    pub fn gather(options: &Options, host: &mut dyn Host) -> Result<Self, Error> {
        let (mut wads, mut patches, mut demos) = (Vec::new(), Vec::new(), Vec::new());
        let (mut paths, mut packs) = (Vec::new(), Packs::default());
        for path in options.iwad.iter().chain(options.files.iter().filter(|path| !is_mac_twin(path))) {
            paths.extend(packs.expand(host, path)?);
        }
        let iwad = options.iwad.as_ref().map(|_| paths.remove(0));
        for path in paths {
            let head =
                File::open(host, &path)?.part(0, Kind::HEAD).map_err(|why| Error::in_file(&path, why))?;
            match Kind::of(&path, &head).ok_or_else(|| Error::in_file(&path, Problem::Unrecognised))? {
                Kind::Wad => wads.push(Wad::open(host, &path)?),
                Kind::Demo => demos.push(path),
                Kind::Patch => patches.push(path),
            }
        }
        patches.extend_from_slice(&options.patches);

        // A total conversion may look like a game too, but the real one has more lumps.
        let games = wads.iter().enumerate().filter(|(_, wad)| wad.is_game());
        let game = match (&iwad, games.rev().max_by_key(|(_, wad)| wad.library.ids().len())) {
            (Some(path), _) => Wad::open(host, path)?,
            (None, Some((place, _))) => wads.remove(place),
            (None, None) => match search_root(host, &wads)? {
                (game, path) if game.path == path => game,
                (_, pack) => return Self::gather(&Options { iwad: Some(pack), ..options.clone() }, host),
            },
        };
        if !game.is_game() {
            return Err(game.lacks_a_game());
        }
        host.print(format_args!("WAD {}", game.path));
        let edition = game.edition();
        let mut library = game.library;
        for add_on in wads {
            host.print(format_args!("WAD {}", add_on.path));
            if add_on.has_episodes() == Some(!edition.has_episodes()) {
                host.warn(format_args!("{}: its maps are not for {}", add_on.path, edition.name()));
            }
            library.add(&add_on.path, File::open(host, &add_on.path)?)?;
        }
        Ok(Self { library, edition, patches, demos, packs })
    }
}

/// The first game in the top folder that the add-ons are for, and its file, which may be a pack.
fn search_root(host: &mut dyn Host, add_ons: &[Wad]) -> Result<(Wad, String), Error> {
    let maps = add_ons.iter().find(|wad| wad.has_episodes().is_some());
    let mut paths = host.root_files().map_err(Error::Card)?;
    paths.retain(|path| {
        ["wad", packs::EXTENSION].iter().any(|it| has_extension(path, it)) && !is_mac_twin(path)
    });
    paths.retain(|path| add_ons.iter().all(|wad| !wad.path.eq_ignore_ascii_case(path)));
    paths.sort_by_key(|path| !path.eq_ignore_ascii_case(DEFAULT_GAME));

    let mut excuse = maps.or(add_ons.first()).map(Wad::lacks_a_game);
    for path in paths {
        match Packs::default().expand(host, &path).and_then(|paths| Wad::open(host, &paths[0])) {
            Ok(wad) if !wad.is_game() => excuse = excuse.or(Some(wad.lacks_a_game())),
            Ok(wad) if maps.is_some_and(|maps| maps.has_episodes() != wad.has_episodes()) => {}
            Ok(wad) => return Ok((wad, path)),
            Err(error) => {
                host.warn(format_args!("{error}"));
                excuse = excuse.or(Some(error));
            }
        }
    }
    Err(excuse.unwrap_or(Error::NoGame))
}

pub fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

/// A Mac keeps the attributes of `NAME` in `._NAME`.
fn is_mac_twin(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with("._"))
}

struct Wad {
    path: String,
    library: Library,
}

impl Wad {
    fn open(host: &mut dyn Host, path: &str) -> Result<Self, Error> {
        let wad = Self { path: path.into(), library: Library::open(path, File::open(host, path)?)? };
        match OTHER_GAMES.iter().find(|(_, lump)| wad.has(lump)) {
            Some((game, _)) => Err(Error::in_file(path, Problem::OtherGame(game))),
            None => Ok(wad),
        }
    }

    fn has(&self, lump: &str) -> bool {
        self.library.find(lump).is_some()
    }

    fn is_game(&self) -> bool {
        GAME_LUMPS.iter().all(|lump| self.has(lump)) && (self.has("E1M1") || self.has("MAP01"))
    }

    /// How its maps are named, if it has any.
    fn has_episodes(&self) -> Option<bool> {
        self.library.ids().find_map(|id| match self.library.name(id).bytes() {
            [b'E', b'1'..=b'9', b'M', b'1'..=b'9', 0, ..] => Some(true),
            [b'M', b'A', b'P', b'0'..=b'9', b'0'..=b'9', 0, ..] => Some(false),
            _ => None,
        })
    }

    fn edition(&self) -> Edition {
        match self.has("MAP01") {
            true if self.has("FREEDOOM") || self.has("FREEDM") => Edition::Doom2,
            true if self.has("REDTNT2") => Edition::Evilution,
            true if self.has("CAMO1") => Edition::Plutonia,
            true => Edition::Doom2,
            false if self.has("E4M1") => Edition::Ultimate,
            false if self.has("E2M1") => Edition::Registered,
            false => Edition::Shareware,
        }
    }

    fn lacks_a_game(&self) -> Error {
        let game = match self.has_episodes() {
            Some(true) => "doom.wad or freedoom1.wad",
            Some(false) => "doom2.wad or freedoom2.wad",
            None => "a whole game such as doom1.wad",
        };
        Error::in_file(&self.path, Problem::AddOn(game))
    }
}
