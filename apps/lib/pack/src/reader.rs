use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::cell::RefCell;
use core::ops::Range;

use bytemuck::Zeroable;
use wad::{ReadError, Source};

use crate::cache::Cache;
use crate::format::{self, BlockEntry, FileEntry, Header, MAX_BLOCKS, MAX_FILES, MAX_PACKED_BLOCK, VERSION};
use crate::{CUT_SHORT, DAMAGED, MAX_BLOCK, NOT_A_PACK, OTHER_VERSION, is_pack, zeroed};

pub struct Pack {
    source: Box<dyn Source>,
    pause: Box<dyn Fn()>,
    files: Vec<FileEntry>,
    blocks: Vec<BlockEntry>,
    cache: RefCell<Cache>,
    verified: usize,
}

/// A file in a pack. The members of one pack share its cache.
#[derive(Clone)]
pub struct Member {
    pack: Rc<Pack>,
    index: usize,
    blocks: Range<usize>,
}

impl Pack {
    /// Reads and checks the tables. Each block is checked when it is read, or by [`Self::verify`].
    ///
    /// Unpacking calls `pause` at least every 5 ms, for work that cannot wait. It must not read the pack.
    pub fn open(source: impl Source + 'static, pause: impl Fn() + 'static) -> Result<Self, ReadError> {
        let mut header = Header::zeroed();
        let head = source.size().min(size_of::<Header>() as u64) as usize;
        source.read_at(0, &mut bytemuck::bytes_of_mut(&mut header)[..head])?;
        let (files, blocks) = (header.files as usize, header.blocks as usize);
        require(is_pack(&header.magic), NOT_A_PACK)?;
        require(head == size_of::<Header>(), CUT_SHORT)?;
        require(header.version == VERSION, OTHER_VERSION)?;
        require((1..=MAX_FILES).contains(&files) && blocks <= MAX_BLOCKS, DAMAGED)?;

        let (files, blocks) = (zeroed(files)?, zeroed(blocks)?);
        let mut pack = Self {
            source: Box::new(source),
            pause: Box::new(pause),
            files,
            blocks,
            cache: RefCell::default(),
            verified: 0,
        };
        require(u64::from(pack.data_start()) <= pack.source.size(), CUT_SHORT)?;
        let blocks_start = size_of::<Header>() + size_of_val(&*pack.files);
        pack.source.read_at(size_of::<Header>() as u32, bytemuck::cast_slice_mut(&mut pack.files))?;
        pack.source.read_at(blocks_start as u32, bytemuck::cast_slice_mut(&mut pack.blocks))?;
        require(format::checksum_of_tables(&pack.files, &pack.blocks) == header.checksum, DAMAGED)?;
        require(pack.is_consistent(), DAMAGED)?;

        let end =
            u64::from(pack.data_start()) + u64::from(pack.blocks.last().map_or(0, |last| last.packed_end));
        require(end <= pack.source.size().min(u32::MAX.into()), CUT_SHORT).map(|()| pack)
    }

    /// Checks every block against its checksum. This reads the whole pack, and unpacks nothing.
    pub fn verify(&mut self) -> Result<(), ReadError> {
        while self.verify_next()? {}
        Ok(())
    }

    /// Checks one more block, and tells whether there was one.
    pub fn verify_next(&mut self) -> Result<bool, ReadError> {
        if self.verified == self.blocks.len() {
            return Ok(false);
        }
        self.read_packed(self.verified)?;
        self.verified += 1;
        Ok(true)
    }

    /// Of its files, in load order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(FileEntry::name)
    }

    /// In load order.
    pub fn members(self) -> Vec<Member> {
        let pack = Rc::new(self);
        let member = |(index, blocks)| Member { pack: pack.clone(), index, blocks };
        pack.blocks_by_file().enumerate().map(member).collect()
    }

    fn blocks_by_file(&self) -> impl Iterator<Item = Range<usize>> {
        self.files.iter().scan(0_usize, |end, file| {
            Some(core::mem::replace(end, end.saturating_add(file.blocks as usize))..*end)
        })
    }

    /// A checksum tells of accidents only, so the tables are not trusted for having one.
    fn is_consistent(&self) -> bool {
        fn ascends(mut ends: impl Iterator<Item = u32>, longest_step: usize) -> bool {
            let mut start = 0;
            ends.all(|end| {
                (1..=longest_step)
                    .contains(&(end.saturating_sub(core::mem::replace(&mut start, end)) as usize))
            })
        }
        self.files.iter().all(|file| file.name().is_some())
            && self.blocks.iter().all(|block| block.method.is_valid())
            && ascends(self.blocks.iter().map(|block| block.packed_end), MAX_PACKED_BLOCK)
            && self.blocks_by_file().all(|span| {
                self.blocks
                    .get(span)
                    .is_some_and(|blocks| ascends(blocks.iter().map(|block| block.end), MAX_BLOCK))
            })
    }

    fn data_start(&self) -> u32 {
        (size_of::<Header>() + size_of_val(&*self.files) + size_of_val(&*self.blocks)) as u32
    }

    fn packed_span(&self, block: usize) -> Range<u32> {
        self.blocks[..block].last().map_or(0, |before| before.packed_end)..self.blocks[block].packed_end
    }

    fn read_packed(&self, block: usize) -> Result<Vec<u8>, ReadError> {
        (self.pause)();
        let span = self.packed_span(block);
        let mut packed = zeroed(span.len())?;
        self.source.read_at(self.data_start() + span.start, &mut packed)?;
        require(format::checksum(&packed) == self.blocks[block].checksum, DAMAGED).map(|()| packed)
    }

    fn unpack(&self, block: usize, size: usize, bytes: &mut [u8]) -> Result<(), ReadError> {
        self.blocks[block].method.unpack(&self.read_packed(block)?, size, bytes, &self.pause)
    }
}

impl Member {
    pub fn name(&self) -> &str {
        self.pack.files[self.index].name().unwrap_or_default()
    }

    /// The [`checksum`](crate::checksum) of the file that was packed.
    pub fn checksum(&self) -> u32 {
        self.pack.files[self.index].checksum
    }

    fn blocks(&self) -> &[BlockEntry] {
        &self.pack.blocks[self.blocks.clone()]
    }
}

impl Source for Member {
    fn size(&self) -> u64 {
        self.blocks().last().map_or(0, |last| last.end.into())
    }

    fn read_at(&self, mut offset: u32, mut buffer: &mut [u8]) -> Result<(), ReadError> {
        require(u64::from(offset) + buffer.len() as u64 <= self.size(), ReadError("the file ends too soon"))?;
        let Self { pack, blocks, .. } = self;
        while !buffer.is_empty() {
            let place = self.blocks().partition_point(|block| block.end <= offset);
            let start = self.blocks()[..place].last().map_or(0, |before| before.end);
            let (block, size) = (blocks.start + place, (self.blocks()[place].end - start) as usize);
            let skipped = (offset - start) as usize;
            let part;
            (part, buffer) = buffer.split_at_mut(buffer.len().min(size - skipped));
            if part.len() == size {
                // Whoever reads a whole block keeps it, so the cache need not.
                pack.unpack(block, size, part)?;
            } else {
                let mut cache = pack.cache.borrow_mut();
                let bytes = cache.get_or_fill(block, (skipped + part.len(), size), |bytes| {
                    pack.unpack(block, size, bytes)
                })?;
                part.copy_from_slice(&bytes[skipped..][..part.len()]);
            }
            offset += part.len() as u32;
        }
        Ok(())
    }
}

fn require(condition: bool, otherwise: ReadError) -> Result<(), ReadError> {
    if condition { Ok(()) } else { Err(otherwise) }
}
