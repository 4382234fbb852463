//! DeHackEd patches, and their BEX extensions.

mod fields;
mod originals;

use alloc::{format, string::String, vec::Vec};

use crc32fast::Hasher;
use doom_world::*;
use wad::{Library, LumpName};

use crate::{
    Error, Host, Problem,
    host::{File, Terse},
    linked::Digest,
    text::Texts,
};

pub const MAX_SIZE: usize = 1 << 20;
/// How many of the texts that have no use here are named.
const MAX_UNUSED_NAMED: usize = 12;

/// The rules and the texts, as all the patches leave them.
#[derive(Default)]
pub struct Patched {
    pub definitions: Definitions,
    pub texts: Texts,
    /// Of the patches that were applied.
    pub checksum: u32,
    pub digests: Vec<Digest>,
}

impl Patched {
    /// Applies the WADs' own patches unless told not to, and then the files.
    pub fn load(
        library: &Library,
        with_lumps: bool,
        files: &[String],
        host: &mut dyn Host,
    ) -> Result<Self, Error> {
        let mut patched = Self::default();
        for &lump in library.find_all("DEHACKED").iter().filter(|_| with_lumps) {
            let name = format!("{}: DEHACKED", library.file_name(lump));
            if library.size(lump) > MAX_SIZE {
                return Err(Error::in_file(&name, Problem::TooLarge(MAX_SIZE >> 10)));
            }
            match library.check(lump) {
                Ok(()) => _ = patched.apply(&name, &library.bytes(lump)?, library, host)?,
                Err(error) => host.warn(format_args!("{error}")),
            }
        }
        for path in files {
            let bytes =
                File::open(host, path)?.whole(MAX_SIZE).map_err(|problem| Error::in_file(path, problem))?;
            if !patched.apply(path, &bytes, library, host)? {
                return Err(Error::in_file(path, Problem::Unrecognised));
            }
        }
        Ok(patched)
    }

    /// Says whether there was anything of a patch in it.
    fn apply(
        &mut self,
        name: &str,
        bytes: &[u8],
        library: &Library,
        host: &mut dyn Host,
    ) -> Result<bool, Error> {
        let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace('\r', "");
        let mut own = Hasher::new();
        text.split_inclusive('\n').for_each(|line| own.update(line.to_ascii_lowercase().as_bytes()));
        let mut all = Hasher::new_with_initial(self.checksum);
        all.combine(&own);
        self.checksum = all.finalize();
        self.digests.push(Digest { name: name.into(), checksum: own.finalize() });

        let mut parser =
            Parser { patched: self, library, rest: &text, section: Section::Preamble, unused: Vec::new() };
        let mut observer = Terse::new(host);
        while let Some(line) = parser.next_line() {
            if !line.is_empty() && !line.starts_with('#') && parser.parse(line)?.is_none() {
                let line = &line[..line.floor_char_boundary(60)];
                observer.warn(format_args!("{name}: not supported: {line}"));
            }
            observer.keep_alive();
        }
        if !parser.unused.is_empty() {
            let named = parser.unused[..parser.unused.len().min(MAX_UNUSED_NAMED)].join(" ");
            let more = if parser.unused.len() > MAX_UNUSED_NAMED { " and more" } else { "" };
            host.warn(format_args!("{name}: texts that are not shown here: {named}{more}"));
        }
        Ok(parser.section != Section::Preamble
            || text.get(..10).is_some_and(|start| start.eq_ignore_ascii_case("patch file")))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Preamble,
    Thing(Kind),
    Frame(StateId),
    Pointer(StateId),
    Ammo(Ammo),
    Weapon(Weapon),
    Misc,
    Cheats,
    Strings,
    Pars,
    Pointers,
    Sprites,
    /// With the letters that start the names of their lumps.
    Lumps(&'static str),
    /// One that has been reported as not supported, or that has no fields.
    Skipped,
}

struct Parser<'a> {
    patched: &'a mut Patched,
    library: &'a Library,
    rest: &'a str,
    section: Section,
    unused: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn next_line(&mut self) -> Option<&'a str> {
        let line = self.rest.split_inclusive('\n').next()?;
        self.rest = &self.rest[line.len()..];
        Some(line.trim())
    }

    fn take_characters(&mut self, count: usize) -> &'a str {
        let end = self.rest.char_indices().nth(count).map_or(self.rest.len(), |(at, _)| at);
        let taken;
        (taken, self.rest) = self.rest.split_at(end);
        taken
    }

    /// `None` for a line that is not supported.
    fn parse(&mut self, line: &'a str) -> Result<Option<()>, OutOfMemory> {
        let Some((key, value)) = line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) else {
            return Ok(self.heading(&line.to_ascii_lowercase()));
        };
        let (definitions, field) = (&mut self.patched.definitions, &*key.to_ascii_lowercase());
        Ok(match self.section {
            Section::Thing(kind) => fields::of_thing(definitions.kind_mut(kind)?, field, value),
            Section::Frame(state) => fields::of_frame(definitions, state, field, value)?,
            Section::Pointer(state) => {
                let model =
                    fields::number(value).and_then(StateId::numbered).filter(|_| field == "codep frame");
                let action = &mut definitions.state_mut(state)?.action;
                model.map(|model| *action = Definitions::default().state(model).action)
            }
            Section::Pointers => {
                match field.strip_prefix("frame").and_then(fields::number).and_then(StateId::numbered) {
                    Some(state) => fields::action(value)
                        .zip(Some(definitions.state_mut(state)?))
                        .map(|(new, state)| state.action = new),
                    None => None,
                }
            }
            Section::Ammo(ammo) => fields::of_ammo(definitions, ammo, field, value),
            Section::Weapon(weapon) => fields::of_weapon(&mut definitions.weapons[weapon], field, value),
            Section::Misc => fields::of_misc(definitions, field, value),
            Section::Cheats => fields::cheat(field)
                .filter(|_| !value.is_empty())
                .map(|code| _ = self.patched.texts.cheats.insert(code, value.to_ascii_lowercase())),
            Section::Sprites => self.rename_sprite(key, value),
            Section::Lumps(prefix) => self.rename_lump(prefix, key, value),
            Section::Strings => {
                self.replace_string(key, value);
                Some(())
            }
            Section::Preamble | Section::Skipped => Some(()),
            Section::Pars => None,
        })
    }

    /// A line without an equals sign, in lower case.
    fn heading(&mut self, line: &str) -> Option<()> {
        let mut words = line.split('#').next()?.split([' ', '\t', '(', ')']).filter(|word| !word.is_empty());
        let (word, numbers): (_, Vec<i32>) = (words.next()?, words.filter_map(fields::number).collect());
        let section = match (word, &numbers[..]) {
            ("patch", _) => return Some(()),
            ("par", &[ref level @ .., seconds]) => return self.set_par(level, seconds),
            ("thing", &[number, ..]) => Kind::numbered(number.wrapping_sub(1)).map(Section::Thing),
            ("frame", &[number, ..]) => StateId::numbered(number).map(Section::Frame),
            ("pointer", &[_, number]) => StateId::numbered(number).map(Section::Pointer),
            ("ammo", &[number, ..]) => Ammo::numbered(number).map(Section::Ammo),
            ("weapon", &[number, ..]) => Weapon::numbered(number).map(Section::Weapon),
            ("misc", _) => Some(Section::Misc),
            ("cheat", _) => Some(Section::Cheats),
            ("text", &[old, new]) => self.replace_text(old as usize, new as usize).map(|()| Section::Skipped),
            ("[strings]", _) => Some(Section::Strings),
            ("[pars]", _) => Some(Section::Pars),
            ("[codeptr]", _) => Some(Section::Pointers),
            ("[sprites]", _) => Some(Section::Sprites),
            ("[sounds]", _) => Some(Section::Lumps("DS")),
            ("[music]", _) => Some(Section::Lumps("D_")),
            ("thing" | "frame" | "pointer" | "ammo" | "weapon" | "text" | "sound" | "sprite", _) => None,
            _ if word.starts_with('[') => None,
            _ => return None,
        };
        self.section = section.unwrap_or(Section::Skipped);
        section.map(drop)
    }

    fn set_par(&mut self, level: &[i32], seconds: i32) -> Option<()> {
        let (episode, map) = match *level {
            [map] => (0, map),
            [episode, map] => (episode, map),
            _ => return None,
        };
        let (level, pars) = (
            Level { episode: episode.try_into().ok()?, map: map.try_into().ok()? },
            &mut self.patched.definitions.pars,
        );
        table::push(pars, (level, seconds.try_into().ok()?)).ok()
    }

    /// A backslash at the end of a line carries the text on to the next.
    fn replace_string(&mut self, key: &'a str, mut line: &'a str) {
        let mut text = String::new();
        while let Some(start) = line.strip_suffix('\\') {
            text += start;
            line = self.next_line().unwrap_or_default();
        }
        let text = (text + line)
            .replace("\\n", "\n")
            .replace("\\N", "\n")
            .replace("\\\"", "\"")
            .replace("\\\\", "\\");
        if !self.patched.texts.replace(&key.to_ascii_uppercase(), text) {
            self.unused.push(key);
        }
    }

    /// The old form gives the text that it replaces, which may also be the name of a lump.
    fn replace_text(&mut self, old_length: usize, new_length: usize) -> Option<()> {
        let (old, new) = (self.take_characters(old_length), self.take_characters(new_length));
        if let Some(key) = originals::key_of(old) {
            return self.patched.texts.replace(&key, new.into()).then_some(());
        }
        self.rename_sprite(old, new)
            .or_else(|| ["D_", "DS", ""].into_iter().find_map(|prefix| self.rename_lump(prefix, old, new)))
    }

    fn rename_sprite(&mut self, old: &str, new: &str) -> Option<()> {
        let (sprite, name) = (Sprite::named(old)?, new.to_ascii_uppercase().as_bytes().try_into().ok()?);
        let renamed = &mut self.patched.definitions.renamed_sprites;
        renamed.retain(|entry| entry.0 != sprite);
        renamed.push((sprite, name));
        Some(())
    }

    /// Without a prefix, only the backgrounds of the finales can be replaced.
    fn rename_lump(&mut self, prefix: &str, old: &str, new: &str) -> Option<()> {
        let [from, to] = [old, new].map(|name| LumpName::new(&format!("{prefix}{name}")));
        let is_used =
            if prefix.is_empty() { Texts::is_background(old) } else { self.library.find(from).is_some() };
        (is_used && prefix.len() + old.len().max(new.len()) <= 8)
            .then(|| _ = self.patched.texts.renamed.insert(from, to))
    }
}
