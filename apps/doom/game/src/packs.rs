//! A pack stands for the files in it, each of which has the path `PACK:NAME`.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use pack::Pack;
use wad::{ReadError, Source, in_place};

use crate::{Error, Game, Host, content::has_extension, host::File, paint::Art};

pub const EXTENSION: &str = "pack";
/// Floors, walls and then sprites. This many take Freedoom 2 up to 0.6 s.
const PIECES_AHEAD: usize = 160;

/// The packs that are not yet known to be whole. They are read through in spare time, so that the start
/// does not wait, and damage is still found in the first seconds and not many levels later.
#[derive(Default)]
pub struct Packs(Vec<(String, Pack)>);

impl Packs {
    /// The paths of the files in a pack, or else this one.
    pub fn expand(&mut self, host: &mut dyn Host, path: &str) -> Result<Vec<String>, Error> {
        let file = File::open(host, path)?;
        let Some(pack) = open(host, path, file).map_err(|error| Error::in_file(path, error))? else {
            return Ok([path.into()].into());
        };
        let paths = pack.names().map(|name| format!("{path}:{name}")).collect();
        self.0.push((path.into(), pack));
        Ok(paths)
    }

    /// Checks one more block, and tells whether there was one.
    pub fn verify_next(&mut self) -> Result<bool, Error> {
        while let Some((path, pack)) = self.0.last_mut() {
            if pack.verify_next().map_err(|error| Error::in_file(path, error))? {
                return Ok(true);
            }
            self.0.pop();
        }
        Ok(false)
    }
}

/// A pack's path and a name in it. What else may precede a colon is a plain word, such as `flash`.
fn split(path: &str) -> Option<(&str, &str)> {
    path.rsplit_once(':').filter(|(outer, _)| outer.contains(['/', '.']))
}

impl Game {
    /// Call this when a level has loaded. Unpacking is slow, and a turn of the head may show a dozen new
    /// walls, so the wait for those is added to the load, where it does not break the motion.
    pub(crate) fn unpack_ahead(&mut self) -> Result<(), Error> {
        let Art { graphics, library, .. } = &mut self.art;
        let pieces = if library.file_names().any(|path| split(path).is_some()) { PIECES_AHEAD } else { 0 };
        (0..pieces).try_for_each(|_| Ok(_ = self.display.renderer.prefetch(graphics, library, &self.world)?))
    }
}

/// `None` if the path names no file in a pack.
pub fn find_member(host: &mut dyn Host, path: &str) -> Result<Option<Box<dyn Source>>, ReadError> {
    let Some((outer, name)) = split(path) else { return Ok(None) };
    let Ok(Some(file)) = File::find(host, outer) else { return Ok(None) };
    let mut members = open(host, outer, file)?.into_iter().flat_map(Pack::members);
    Ok(members.find(|member| member.name().eq_ignore_ascii_case(name)).map(|member| Box::new(member) as _))
}

/// A file that is named like a pack is taken for one, so that damage to its first bytes is called that.
pub fn is_pack(path: &str, head: &[u8; 8]) -> bool {
    pack::is_pack(head) || has_extension(path, EXTENSION) && *head != in_place::MAGIC
}

fn open(host: &dyn Host, path: &str, file: File) -> Result<Option<Pack>, ReadError> {
    let mut head = [0; 8];
    if file.size() >= head.len() as u64 {
        file.read_at(0, &mut head)?;
    }
    is_pack(path, &head).then(|| Pack::open(file, host.keeper())).transpose()
}
