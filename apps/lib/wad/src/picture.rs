/// A picture's size, and the point within it that is put at the position it is drawn at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PictureHeader {
    pub width: u16,
    pub height: u16,
    pub left: i16,
    pub top: i16,
}

impl PictureHeader {
    pub const SIZE: usize = 8;

    pub fn parse(bytes: &[u8; Self::SIZE]) -> Self {
        let field = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        Self { width: field(0), height: field(2), left: field(4) as i16, top: field(6) as i16 }
    }
}

/// A view of a lump in Doom's picture format: columns of opaque runs called posts.
///
/// A damaged column just ends early, so drawing one never fails.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub header: PictureHeader,
    column_offsets: &'a [[u8; 4]],
    bytes: &'a [u8],
}

impl<'a> Picture<'a> {
    /// `None` if the lump cannot hold the table of columns that its header announces.
    /// That is also how a PNG or a flat in a picture's place shows.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (header, rest) = bytes.split_first_chunk()?;
        let header = PictureHeader::parse(header);
        let column_offsets = rest.as_chunks().0.get(..header.width.into())?;
        (!bytes.starts_with(b"\x89PNG")).then_some(Self { header, column_offsets, bytes })
    }

    /// The whole lump.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Where column `x` starts in the lump.
    pub fn column_offset(&self, x: usize) -> Option<usize> {
        self.column_offsets.get(x).map(|&offset| u32::from_le_bytes(offset) as usize)
    }

    pub fn column(&self, x: usize) -> Posts<'a> {
        Posts::at(self.bytes, self.column_offset(x).unwrap_or(usize::MAX))
    }

    /// A quicker [`column`](Self::column) for a lump that starts on a multiple of four bytes.
    /// In any other, every column is empty.
    #[inline]
    pub fn aligned_columns(&self) -> impl Fn(usize) -> Posts<'a> + use<'a> {
        let (bytes, offsets) = (self.bytes, bytemuck::try_cast_slice(self.column_offsets).unwrap_or(&[]));
        move |x| Posts::at(bytes, offsets.get(x).map_or(usize::MAX, |&offset| u32::from_le(offset) as usize))
    }
}

/// An opaque run of palette indices within a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Post<'a> {
    pub top: u8,
    pub pixels: &'a [u8],
    /// Where `pixels` starts in the lump.
    pub offset: usize,
}

/// The posts of one column, from the top.
#[derive(Clone)]
pub struct Posts<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Posts<'a> {
    const END: u8 = 0xff;

    /// The posts that start at `offset` of a lump.
    #[inline]
    fn at(bytes: &'a [u8], offset: usize) -> Self {
        Self { bytes, offset }
    }
}

impl<'a> Iterator for Posts<'a> {
    type Item = Post<'a>;

    #[inline]
    fn next(&mut self) -> Option<Post<'a>> {
        let (&[top, length, _padding], rest) = self.bytes.get(self.offset..)?.split_first_chunk()?;
        if top == Self::END {
            return None;
        }
        let post = Post { top, pixels: rest.get(..length.into())?, offset: self.offset + 3 };
        self.offset = post.offset + post.pixels.len() + 1;
        Some(post)
    }
}
