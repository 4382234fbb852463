use alloc::{boxed::Box, collections::BTreeMap, format, rc::Rc, string::String, vec::Vec};
use core::fmt;

use doom_world::Observer;
use wad::{ReadError, Source, in_place};

use crate::{Host, Link};

/// A host whose files and console are in memory, for tools and tests.
#[derive(Clone, Default)]
pub struct MemoryHost {
    pub files: BTreeMap<String, Rc<[u8]>>,
    pub console: Vec<String>,
    /// The last link that the game opened, for the caller to serve.
    pub link: Option<Link>,
}

impl Observer for MemoryHost {
    fn warn(&mut self, message: fmt::Arguments) {
        self.print(format_args!("warning: {message}"));
    }
}

impl Host for MemoryHost {
    fn print(&mut self, line: fmt::Arguments) {
        self.console.push(format!("{line}"));
    }

    fn open(&mut self, path: &str) -> Result<Option<Box<dyn Source>>, ReadError> {
        let found = self.files.iter().find(|(name, _)| name.eq_ignore_ascii_case(path));
        Ok(found.map(|(_, bytes)| match bytes.starts_with(&in_place::MAGIC) {
            true => Box::new(in_place::Rom::leak(bytes)) as _,
            false => Box::new(bytes.clone()) as _,
        }))
    }

    fn root_files(&mut self) -> Result<Vec<String>, ReadError> {
        Ok(self.files.keys().filter(|path| path.rfind('/') == Some(0)).cloned().collect())
    }

    fn write(&mut self, path: &str, offset: u32, bytes: Vec<u8>) {
        let file = self.files.entry(path.into()).or_default();
        let (mut content, end) = (file.to_vec(), offset as usize + bytes.len());
        content.resize(content.len().max(end), 0);
        content[offset as usize..end].copy_from_slice(&bytes);
        *file = content.into();
    }

    fn written(&mut self, _wait: bool) -> Option<Result<(), ReadError>> {
        Some(Ok(()))
    }

    fn open_link(&mut self) -> Result<Link, ReadError> {
        Ok(self.link.insert(Link::new(link::Link::new(0).into())).clone())
    }
}
