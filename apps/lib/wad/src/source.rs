/// Why a [`Source`] could not deliver, in words for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(pub &'static str);

/// The bytes of one file.
pub trait Source {
    fn size(&self) -> u64;

    /// Fills all of `buffer` from `offset`.
    fn read_at(&self, offset: u32, buffer: &mut [u8]) -> Result<(), ReadError>;

    /// All of the bytes, if they lie in memory for good.
    fn in_place(&self) -> Option<&'static [u8]> {
        None
    }
}

impl<Bytes: AsRef<[u8]>> Source for Bytes {
    fn size(&self) -> u64 {
        self.as_ref().len() as u64
    }

    fn read_at(&self, offset: u32, buffer: &mut [u8]) -> Result<(), ReadError> {
        let bytes = self.as_ref().get(offset as usize..).and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(ReadError("the file ends too soon"))?);
        Ok(())
    }
}
