//! With no card, a run's files go into the flash as one pack.

use std::path::PathBuf;

use anyhow::{Result, bail};
use f101_model::Nor;

use super::is_app;
use crate::card::name_of;
use crate::firmware::argument_for;
use crate::flash::game::{self, Game};
use crate::pack::{is_compressed, members};

pub fn install(files: &[PathBuf], nor: &mut Nor) -> Result<()> {
    if let Some(file) = files.iter().find(|file| is_app(file) || file.is_dir()) {
        bail!("{} needs a card: the flash takes only WADs, patches, demos and packs", file.display());
    }
    if !files.is_empty() {
        let game = Game::of(files, game::installed(nor.content()))?;
        nor.load(game::LABEL, &game.bytes());
    }
    Ok(())
}

/// Makes the words of a command line that name these files on a card name them in the flash.
pub fn redirect(line: &str, files: &[PathBuf]) -> Result<String> {
    let Some(first) = files.first() else { return Ok(line.into()) };
    let pack = game::name_for(first)?;
    let mut words = Vec::new();
    for word in words_of(line) {
        let name = word.trim_matches('"').trim_start_matches('/');
        // A demo can be named without its ending.
        let spellings = [name.into(), format!("{name}.lmp")];
        let is_named = |file: &&PathBuf| {
            name_of(file).is_ok_and(|it| spellings.iter().any(|name| name.eq_ignore_ascii_case(it)))
        };
        let paths = match files.iter().find(is_named) {
            None => Vec::new(),
            Some(_) if files.len() == 1 => vec![pack.clone()],
            Some(file) if is_compressed(file) => {
                members(file)?.iter().map(|it| format!("{pack}:{}", it.name())).collect()
            }
            Some(file) => vec![format!("{pack}:{}", name_of(file)?)],
        };
        words.extend(paths.is_empty().then(|| Ok(word.into())));
        words.extend(paths.iter().map(|path| argument_for(path.as_ref())));
    }
    Ok(words.into_iter().collect::<Result<Vec<_>>>()?.join(" "))
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    line.split(move |letter| {
        is_quoted ^= letter == '"';
        letter == ' ' && !is_quoted
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn files_are_named_by_their_place_in_the_pack() {
        let redirect = |line, files: &[&str]| {
            super::redirect(line, &Vec::from_iter(files.iter().map(Into::into))).unwrap()
        };
        assert_eq!(redirect("doom -iwad /a.WAD -warp 1", &["x/A.wad"]), "doom -iwad /A.pack -warp 1");
        assert_eq!(
            redirect(r#"doom /A.wad "/my mod.deh" -playdemo run"#, &["A.wad", "my mod.deh", "run.lmp"]),
            r#"doom /A.pack:A.wad "/A.pack:my mod.deh" -playdemo /A.pack:run.lmp"#
        );
    }
}
