use core::fmt::{self, Write};

/// The name of a lump or texture: up to eight characters, compared without regard to case.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct LumpName(u64);

impl LumpName {
    /// Takes the first eight characters of `name`.
    pub const fn new(name: &str) -> Self {
        Self::from_bytes(name.as_bytes())
    }

    /// Takes up to eight bytes. Editors leave rubbish after the first NUL, so that ends the name.
    pub const fn from_bytes(bytes: &[u8]) -> Self {
        let mut name = [0; 8];
        let mut index = 0;
        while index < name.len() && index < bytes.len() && bytes[index] != 0 {
            name[index] = bytes[index].to_ascii_uppercase();
            index += 1;
        }
        Self(u64::from_le_bytes(name))
    }

    /// Builds a name from a format, as in `LumpName::format(format_args!("E{episode}M{map}"))`.
    pub fn format(arguments: fmt::Arguments) -> Self {
        Self::new(&alloc::fmt::format(arguments))
    }

    /// The name in upper case, padded with NULs.
    pub const fn bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }
}

impl From<&str> for LumpName {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl fmt::Display for LumpName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut characters = self.bytes().into_iter().take_while(|&byte| byte != 0);
        characters
            .try_for_each(|byte| out.write_char(if byte.is_ascii_graphic() { byte as char } else { '?' }))
    }
}

impl fmt::Debug for LumpName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
