//! Paths, and what an app may do with them.

use core::fmt::Write;
use core::ops::Deref;

use crate::{Error, Result};

/// Bytes of UTF-8 in a whole path.
pub const MAX_PATH: usize = 1024;
/// The folder that holds each app's own.
const APPS: &str = "hellcat";

/// A path from the root that an app may read, with no `/` at either end. `T` is some kind of string.
#[derive(Clone, Default)]
pub struct Path<T> {
    text: T,
    /// Whether it is the app's own folder, or in there.
    pub is_own: bool,
}

impl<T: Default + Write + Deref<Target = str>> Path<T> {
    /// Text that does not start with `/` is taken from the app's own folder.
    pub fn parse(text: &str, app: &str) -> Result<Self> {
        let own: &[&str] = if text.starts_with('/') { &[] } else { &[APPS, app] };
        let mut names = own.iter().copied().chain(text.split('/').filter(|name| !name.is_empty()));
        names.try_fold(Self::default(), |path, name| path.join(name, app))
    }

    pub fn join(mut self, name: &str, app: &str) -> Result<Self> {
        // FAT ignores dots and spaces at the end, which would give a folder a second name.
        let is_plain =
            !name.ends_with(['.', ' ']) && !name.contains(|c| c < ' ' || "\"*/:<>?\\|".contains(c));
        if name.is_empty()
            || !is_plain
            || name.encode_utf16().count() > 255
            || self.text.len() + name.len() >= MAX_PATH
        {
            return Err(Error::BadName);
        }
        let enters_app = self.text.eq_ignore_ascii_case(APPS);
        if enters_app && !name.eq_ignore_ascii_case(app) {
            return Err(Error::Forbidden);
        }
        let separator = if self.text.is_empty() { "" } else { "/" };
        self.text.write_str(separator).and_then(|()| self.text.write_str(name)).or(Err(Error::BadName))?;
        self.is_own |= enters_app;
        Ok(self)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.text.split_terminator('/')
    }

    /// The names of the folders on the way, and the last name.
    pub fn split(&self) -> Result<(impl Iterator<Item = &str>, &str)> {
        let mut names = self.names();
        let last = names.next_back().ok_or(Error::IsFolder)?;
        Ok((names, last))
    }
}
