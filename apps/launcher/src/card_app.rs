//! Starts an app from a file: a TBF, or a TAB, which is a tar archive with a TBF for each kind of core.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use libtock::files::{self, File};
use libtock::launch::Loading;

use crate::catalog::has_ending;
use crate::memory::Memory;

const TAR_BLOCK: u32 = 512;
const TBF_BASE_HEADER: usize = 16;
const TBF_PACKAGE_NAME: u16 = 3;
const MOST_MEMBERS: usize = 64;
const PIECE: usize = 32 * 1024;

pub fn start(path: &str, arguments: &str) -> Result<(), String> {
    let file = File::open(path).map_err(text)?;
    if has_ending(path, &["tbf"]) {
        return load(path, &file, 0..file.len())?.start(arguments).map_err(text);
    }
    let mut outcome = Err("it is not a TAB file with a program for RV32".into());
    // There may be one for each of several fixed addresses.
    for span in binaries(&file).map_err(text)? {
        outcome = outcome.or_else(|_| load(path, &file, span));
    }
    outcome?.start(arguments).map_err(text)
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

/// Where the archive's programs for RV32 lie.
fn binaries(file: &File) -> files::Result<Vec<Range<u32>>> {
    let (mut spans, mut offset) = (Vec::new(), 0);
    for _ in 0..MOST_MEMBERS {
        let mut header = [0; TAR_BLOCK as usize];
        file.read_at(offset, &mut header)?;
        let field = |bytes: Range<usize>| {
            str::from_utf8(&header[bytes]).unwrap_or_default().trim_matches(['\0', ' '])
        };
        let start = offset.saturating_add(TAR_BLOCK);
        let Some(end) = u32::from_str_radix(field(124..136), 8).ok().and_then(|len| start.checked_add(len))
        else {
            break;
        };
        let name = field(0..100);
        if has_ending(name, &["tbf"]) && (name.contains("rv32") || name.contains("riscv32")) {
            spans.push(start..end.min(file.len()));
        }
        offset = end.checked_next_multiple_of(TAR_BLOCK).unwrap_or(u32::MAX);
    }
    Ok(spans)
}

fn load(path: &str, file: &File, span: Range<u32>) -> Result<Loading, String> {
    let mut buffer = vec![0; PIECE];
    let mut loading: Option<Loading> = None;
    for offset in span.clone().step_by(PIECE) {
        let piece = &mut buffer[..PIECE.min((span.end - offset) as usize)];
        file.read_at(offset, piece).map_err(text)?;
        match &mut loading {
            Some(loading) => loading.append(piece).map_err(text)?,
            None => {
                loading = Some(Loading::begin(piece).map_err(text)?);
                claim(package_name(piece).unwrap_or_default(), path)?;
            }
        }
    }
    loading.ok_or_else(|| "it is empty".into())
}

/// From a header that the kernel has accepted.
fn package_name(tbf: &[u8]) -> Option<&str> {
    let mut entries = tbf.get(TBF_BASE_HEADER..)?;
    loop {
        let (&[kind0, kind1, len0, len1], rest) = entries.split_first_chunk()?;
        let len = usize::from(u16::from_le_bytes([len0, len1]));
        if u16::from_le_bytes([kind0, kind1]) == TBF_PACKAGE_NAME {
            return str::from_utf8(rest.get(..len)?).ok();
        }
        entries = rest.get(len.next_multiple_of(4)..)?;
    }
}

/// An app's name is the key to its folder. It belongs to the first file that used it, while that is on the card.
fn claim(name: &str, path: &str) -> Result<(), String> {
    let (mut memory, key) = (Memory::load(), format!("app {}", name.to_lowercase()));
    match memory.get(&key) {
        Some(owner) if owner.to_lowercase() != path.to_lowercase() && File::open(owner).is_ok() => {
            Err(format!("its name, {name}, belongs to {owner}; remove one of the two"))
        }
        _ => {
            memory.set(&key, path);
            Ok(())
        }
    }
}
