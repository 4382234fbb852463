//! Paths, and what an app may do with them.

use alloc::string::String;

use super::Error;

/// Bytes of UTF-8 in a whole path.
pub const MAX_PATH: usize = 1024;
/// The folder that holds each app's own.
const APPS: &str = "hellcat";

/// A path from the root that an app may read, with no `/` at either end.
#[derive(Clone, Default)]
pub(super) struct Path {
    text: String,
    /// Whether it is the app's own folder, or in there.
    pub is_own: bool,
}

impl Path {
    /// Text that does not start with `/` is taken from the app's own folder.
    pub fn parse(text: &str, app: &str) -> Result<Self, Error> {
        let mut path = Self::default();
        if !text.starts_with('/') {
            path = path.join(APPS, app)?.join(app, app)?;
        }
        text.split('/').filter(|name| !name.is_empty()).try_fold(path, |path, name| path.join(name, app))
    }

    pub fn join(&self, name: &str, app: &str) -> Result<Self, Error> {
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
        let text = if self.text.is_empty() { name.into() } else { [&self.text, "/", name].concat() };
        Ok(Self { text, is_own: self.is_own || enters_app })
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.text.split_terminator('/')
    }

    /// The names of the folders on the way, and the last name.
    pub fn split(&self) -> Result<(impl Iterator<Item = &str>, &str), Error> {
        let mut names = self.names();
        let last = names.next_back().ok_or(Error::IsFolder)?;
        Ok((names, last))
    }
}
