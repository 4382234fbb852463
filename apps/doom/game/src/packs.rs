//! A pack stands for the files in it, each of which has the path `PACK:NAME`.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use pack::{Pack, is_pack};
use wad::{ReadError, Source, in_place};

use crate::{Error, Host, content::has_extension, host::File};

pub const EXTENSION: &str = "pack";

/// The paths of the files in a pack, or else this one. Damage is found now, not in the middle of the game.
pub fn expand(host: &mut dyn Host, path: &str) -> Result<Vec<String>, Error> {
    let file = File::open(host, path)?;
    let list = || -> Result<_, ReadError> {
        let Some(pack) = open(host, path, file)? else { return Ok([path.into()].into()) };
        pack.verify()?;
        Ok(pack.members().iter().map(|member| format!("{path}:{}", member.name())).collect())
    };
    list().map_err(|error| Error::in_file(path, error))
}

/// `None` if the path names no file in a pack.
pub fn find_member(host: &mut dyn Host, path: &str) -> Result<Option<Box<dyn Source>>, ReadError> {
    let Some((outer, name)) = path.rsplit_once(':') else { return Ok(None) };
    let Ok(Some(file)) = File::find(host, outer) else { return Ok(None) };
    let mut members = open(host, outer, file)?.into_iter().flat_map(Pack::members);
    Ok(members.find(|member| member.name().eq_ignore_ascii_case(name)).map(|member| Box::new(member) as _))
}

/// A file that is named like a pack is taken for one, so that damage to its first bytes is called that.
fn open(host: &dyn Host, path: &str, file: File) -> Result<Option<Pack>, ReadError> {
    let mut head = [0; 8];
    if file.size() >= head.len() as u64 {
        file.read_at(0, &mut head)?;
    }
    (is_pack(&head) || has_extension(path, EXTENSION) && head != in_place::MAGIC)
        .then(|| Pack::open(file, host.keeper()))
        .transpose()
}
