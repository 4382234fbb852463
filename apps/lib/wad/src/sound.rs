/// A view of a lump in Doom's sound format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sound<'a> {
    /// Samples a second.
    pub rate: u16,
    /// Unsigned, with silence at 128.
    pub samples: &'a [u8],
}

impl<'a> Sound<'a> {
    const FORMAT: u16 = 3;
    /// The format repeats the first and last sample this often, and they are not played.
    const PADDING: usize = 16;

    /// `None` if the lump is in another format or holds nothing to play.
    /// A lump that claims more samples than it has gives those that it has.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (format, rest) = bytes.split_first_chunk()?;
        let (rate, rest) = rest.split_first_chunk()?;
        let (count, rest) = rest.split_first_chunk()?;
        let end = rest.len().min(u32::from_le_bytes(*count) as usize).checked_sub(Self::PADDING)?;
        let sound = Self { rate: u16::from_le_bytes(*rate), samples: rest.get(Self::PADDING..end)? };
        let playable =
            u16::from_le_bytes(*format) == Self::FORMAT && sound.rate > 0 && !sound.samples.is_empty();
        playable.then_some(sound)
    }
}
