//! `boards/small`: its one app runs in place, and has its game data at its end, inside the image.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use f101_model::{Machine, RAM_BASE, RAM_SIZE};
use kernel::memory::PAGE;
use kernel::tbf::{HEADER_ROOM, Header, Layout, header_for};

use crate::firmware::{self, COMMAND_LINE_BYTES, Firmware};
use crate::pack;

pub const BOARD: &str = "small";

/// All that is below the RAM and its guard, as in the board's `layout.ld`.
const READ_ONLY_BYTES: usize = RAM_SIZE - (264 + 8) * 1024;

/// The app that runs in place.
pub struct App {
    pub name: String,
    /// In the image.
    offset: usize,
    layout: Layout,
}

/// The image to boot if it is not the usual one: the one given, or this board's if it is named or a file needs it.
pub fn choose_image<'a>(
    board: Option<&str>,
    image: Option<&Path>,
    mut files: impl Iterator<Item = &'a PathBuf>,
) -> Result<Option<PathBuf>> {
    let is_wanted = board.map_or_else(|| files.any(|file| pack::is_in_place(file)), |board| board == BOARD);
    match image {
        None if is_wanted => {
            let path = firmware::folder()?.join("small.bin");
            ensure!(
                path.exists(),
                "there is no {}: `hellcat image --board {BOARD}` builds it",
                path.display()
            );
            Ok(Some(path))
        }
        _ => Ok(image.map(Into::into)),
    }
}

/// Makes the end of each drawing on the one frame count as a flip.
pub fn watch_redraws(machine: &mut Machine) {
    const REDRAW_DRIVER: u32 = 0xA0008;
    const END: u32 = 3;
    const COMMAND: u32 = 2;
    machine.count_call_as_flip([Some(REDRAW_DRIVER), Some(END), None, None, Some(COMMAND)]);
}

impl Firmware {
    /// `None` in the image of another board.
    pub fn app_in_place(&self) -> Option<App> {
        (0..self.bytes.len()).step_by(PAGE).find_map(|offset| {
            let header = Header::parse(&self.bytes[offset..]).ok()?;
            let (name, layout) = (header.name().ok()?.into(), header.layout().ok()?);
            let is_in_place = layout.fixed_code == Some(RAM_BASE as usize + offset + HEADER_ROOM);
            let is_last = offset + layout.binary_end + COMMAND_LINE_BYTES == self.bytes.len();
            (is_in_place && is_last).then_some(App { name, offset, layout })
        })
    }

    /// Gives these files to the app as one in-place pack. With none, it keeps what it has.
    pub fn with_game(self, files: &[PathBuf]) -> Result<Self> {
        match files {
            [] => Ok(self),
            [file] if pack::is_in_place(file) => {
                let data = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
                self.with_rom(&data).with_context(|| format!("cannot use {}", file.display()))
            }
            _ => self.with_rom(&pack::in_place::lay_out(files, &[])?),
        }
    }

    /// Puts `data` where `libtock::rom` finds it, in place of any that is there.
    pub fn with_rom(mut self, data: &[u8]) -> Result<Self> {
        let App { name, offset, layout } =
            self.app_in_place().context("the image has no app that runs in place")?;
        let end = offset + layout.binary_end;
        let first_word = self.bytes[offset + HEADER_ROOM..].first_chunk().copied().map(u32::from_le_bytes);
        let start = first_word.map(|address| address.wrapping_sub(RAM_BASE) as usize);
        let start = start
            .filter(|start| (offset + PAGE..end + PAGE).contains(start))
            .context("its app is damaged")?;
        let room = READ_ONLY_BYTES.saturating_sub(start + COMMAND_LINE_BYTES);
        ensure!(
            data.len() <= room,
            "the game data has {} KiB, and the board {BOARD} has room for {} KiB",
            data.len().div_ceil(1024),
            room / 1024
        );
        let header = header_for(&name, &Layout { binary_end: start + data.len() - offset, ..layout });
        self.bytes[offset..][..HEADER_ROOM].copy_from_slice(&header);
        let padding = &[0; PAGE][..start.saturating_sub(end)];
        self.bytes.splice(start.min(end)..end, [padding, data].concat());
        Ok(self)
    }
}
