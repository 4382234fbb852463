//! What follows the kernel in its image: the built-in apps, and then a command line.

use core::iter;

use crate::tbf::Header;

/// The command line is the image's last bytes, padded with zeros.
pub const COMMAND_LINE_LEN: usize = 1024;

#[derive(Clone, Copy, Default)]
pub struct Image {
    apps: &'static [u8],
    command_line: &'static str,
}

impl Image {
    /// Finds the image's end, which is returned too.
    ///
    /// # Safety
    /// `start` must be the first byte after the kernel, and the image must never be written.
    pub unsafe fn find(start: *const u8) -> (Self, usize) {
        // SAFETY: an app or the command line starts at `offset`, and the command line at least follows.
        let at = |offset| unsafe { core::slice::from_raw_parts(start.add(offset), COMMAND_LINE_LEN) };
        let mut len = 0;
        while let Ok(header) = Header::parse(at(len)) {
            len += header.total_len();
        }
        let text = at(len).split(|&byte| byte == 0).next().unwrap_or_default();
        // SAFETY: these are the apps that were just walked.
        let apps = unsafe { core::slice::from_raw_parts(start, len) };
        (Self::new(apps, str::from_utf8(text).unwrap_or_default()), start.addr() + len + COMMAND_LINE_LEN)
    }

    pub const fn new(apps: &'static [u8], command_line: &'static str) -> Self {
        Self { apps, command_line }
    }

    /// An app's name, a space and its arguments; or nothing, for the board's default app.
    pub fn command_line(&self) -> &'static str {
        self.command_line
    }

    /// Each app's name and TBF.
    pub fn apps(&self) -> impl Iterator<Item = (&'static str, &'static [u8])> + use<> {
        let mut rest = self.apps;
        let binaries = iter::from_fn(move || {
            let header = Header::parse(rest).ok()?;
            Some((header, rest.split_off(..header.total_len())?))
        });
        binaries.filter_map(|(header, binary)| Some((header.name().ok()?, binary)))
    }

    /// Letter case does not count, as it does not in the names of the apps' folders.
    pub fn app(&self, name: &str) -> Option<&'static [u8]> {
        self.apps().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, binary)| binary)
    }
}
