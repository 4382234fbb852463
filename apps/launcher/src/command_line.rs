//! Doom command lines, as people keep them in text files and as the kernel takes them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::catalog::has_ending;

const COMMENTS: [&str; 5] = ["#", "::", "@", "rem ", "pause"];
/// A text without any of these is just a text.
const TELLING_OPTIONS: [&str; 5] = ["-iwad", "-file", "-deh", "-warp", "-playdemo"];

/// The arguments in a text file, with file names taken from its `folder`. A program's name may come first.
pub fn parse(bytes: &[u8], folder: &str) -> Option<Vec<String>> {
    let text = String::from_utf8_lossy(bytes);
    let lines = text.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let is_comment = |line: &str| COMMENTS.iter().any(|mark| line.to_lowercase().starts_with(mark));
    let words = Vec::from_iter(lines.filter(|line| !is_comment(line)).flat_map(split));
    let first_option = words.iter().take(2).position(|word| word.starts_with('-'))?;
    let arguments = Vec::from_iter(words[first_option..].iter().map(|word| {
        let path = word.replace('\\', "/");
        if word.starts_with('-') {
            word.to_lowercase()
        } else if has_ending(word, &["wad", "deh", "bex", "lmp"]) && !path.starts_with('/') {
            resolve(folder, &path)
        } else {
            path
        }
    }));
    arguments.iter().any(|word| TELLING_OPTIONS.contains(&word.as_str())).then_some(arguments)
}

/// A folder is at most one down, so `..` is the root.
fn resolve(folder: &str, path: &str) -> String {
    let path = path.trim_start_matches("./");
    path.strip_prefix("../").map_or_else(|| format!("{folder}/{path}"), |path| format!("/{path}"))
}

fn split(line: &str) -> impl Iterator<Item = String> {
    let mut is_quoted = false;
    let words = line.split(move |c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    words.filter(|word| !word.is_empty()).map(|word| word.replace('"', ""))
}

/// The words after `option`, up to the next option.
pub fn values<'a>(arguments: &'a [String], option: &'a str) -> impl Iterator<Item = &'a String> {
    arguments.iter().skip_while(move |word| *word != option).skip(1).take_while(|word| !word.starts_with('-'))
}

pub fn join(words: &[String]) -> String {
    let quoted =
        |word: &String| if word.contains(char::is_whitespace) { format!("\"{word}\"") } else { word.clone() };
    Vec::from_iter(words.iter().map(quoted)).join(" ")
}
