//! The textures and flats of a set of WADs, without their pixels.

use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use wad::{Array, InPlace, Library, LumpId, LumpName, Parts, Section};

use crate::{
    Error, Flaw, Frozen, Id, Observer, OutOfMemory, Table,
    table::{collected, ids, push, reserved},
};

ids! {
    /// The first texture of TEXTURE1 is never drawn on a wall: its id means none.
    TextureId,
    FlatId,
}

impl TextureId {
    pub const NONE: Self = Self(0);
}

/// The widest and tallest texture that is accepted.
pub const MAX_TEXTURE_SIZE: u16 = 4096;
const MAX_PLACEMENTS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Texture {
    pub name: LumpName,
    /// In `1..=MAX_TEXTURE_SIZE`, like the height.
    pub width: u16,
    pub height: u16,
    first_placement: u32,
}

/// A patch within a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Placement {
    pub x: i16,
    pub y: i16,
    pub patch: LumpId,
}

/// The first and last picture of each animation.
const FLAT_CYCLES: &str = "NUKAGE1 NUKAGE3 FWATER1 FWATER4 SWATER1 SWATER4 LAVA1 LAVA4 BLOOD1 BLOOD3 \
    RROCK05 RROCK08 SLIME01 SLIME04 SLIME05 SLIME08 SLIME09 SLIME12";
const TEXTURE_CYCLES: &str = "BLODGR1 BLODGR4 SLADRIP1 SLADRIP3 BLODRIP1 BLODRIP4 FIREWALA FIREWALL \
    GSTFONT1 GSTFONT3 FIRELAV3 FIRELAVA FIREMAG1 FIREMAG3 FIREBLU1 FIREBLU2 ROCKRED1 ROCKRED3 \
    BFALL1 BFALL4 SFALL1 SFALL4 WFALL1 WFALL4 DBRAIN1 DBRAIN4";

/// A run of pictures that take each other's place.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cycle {
    first: u16,
    length: u16,
    /// The original counts frames from the picture's own number, so cycles start out of step.
    phase: u16,
}

impl Cycle {
    fn pictures(self) -> Range<usize> {
        self.first.into()..usize::from(self.first + self.length)
    }
}

/// Pictures of one kind: their ids by name, and their animations.
#[derive(Default)]
pub struct Gallery<I: Pod> {
    /// In order, and the picture that has each.
    names: Array<LumpName>,
    named: Array<I>,
    cycles: Array<Cycle>,
    shown: Table<I, I>,
}

impl<I: Id + Ord + Pod + Default> InPlace for Gallery<I> {
    fn parts(&mut self, parts: &mut impl Parts) {
        parts.array(&mut self.names);
        parts.array(&mut self.named);
        parts.array(&mut self.cycles);
    }
}

impl<I: Id + Ord + Pod> Gallery<I> {
    fn new(
        names: impl ExactSizeIterator<Item = LumpName>,
        cycles: &str,
        original_number: impl Fn(I) -> usize,
    ) -> Result<Self, OutOfMemory> {
        let mut by_name = collected(names.enumerate().map(|(index, name)| (name, I::from_index(index))))?;
        by_name.sort_unstable();
        let mut gallery = Self {
            names: collected(by_name.iter().map(|entry| entry.0))?.into(),
            named: collected(by_name.iter().map(|entry| entry.1))?.into(),
            cycles: Array::default(),
            shown: Table::default(),
        };
        let mut ends = cycles.split(' ');
        while let (Some(first), Some(last)) = (ends.next(), ends.next()) {
            if let (Some(first), Some(last)) = (gallery.find(first), gallery.find(last))
                && first < last
            {
                let [phase, first, last] =
                    [original_number(first), first.index(), last.index()].map(|it| it as u16);
                push(gallery.cycles.to_mut(), Cycle { first, length: last - first + 1, phase })?;
            }
        }
        Ok(gallery)
    }

    /// The first picture of this name.
    pub fn find(&self, name: impl Into<LumpName>) -> Option<I> {
        let name = name.into();
        let place = self.names.partition_point(|&each| each < name);
        (*self.names.get(place)? == name).then(|| self.named[place])
    }

    /// The picture that is drawn in place of `id` just now.
    #[inline]
    pub fn shown(&self, id: I) -> I {
        self.shown[id]
    }

    /// Every picture that is ever drawn in place of `id`.
    pub fn frames(&self, id: I) -> impl Iterator<Item = I> {
        let mut ranges = self.cycles.iter().map(|cycle| cycle.pictures());
        ranges
            .find(|range| range.contains(&id.index()))
            .unwrap_or(id.index()..id.index() + 1)
            .map(I::from_index)
    }

    fn show_each_as_itself(&mut self) -> Result<(), OutOfMemory> {
        collected((0..self.names.len()).map(I::from_index)).map(|shown| self.shown = shown.into())
    }

    fn show_frame(&mut self, frame: usize) {
        for cycle in self.cycles.iter() {
            let pictures = cycle.pictures();
            for (turn, picture) in (frame + usize::from(cycle.phase)..).zip(pictures.clone()) {
                self.shown[I::from_index(picture)] = I::from_index(pictures.start + turn % pictures.len());
            }
        }
    }
}

#[derive(Default)]
pub struct Catalog {
    pub textures: Frozen<TextureId, Texture>,
    /// Never empty. A lump may be shorter than 64 by 64.
    pub flats: Frozen<FlatId, LumpId>,
    pub texture_gallery: Gallery<TextureId>,
    pub flat_gallery: Gallery<FlatId>,
    /// A floor or ceiling with this flat shows the sky. No sector has it if the WADs lack F_SKY1.
    pub sky_flat: FlatId,
    placements: Array<Placement>,
}

impl InPlace for Catalog {
    fn parts(&mut self, parts: &mut impl Parts) {
        parts.array(&mut self.textures.0);
        parts.array(&mut self.flats.0);
        self.texture_gallery.parts(parts);
        self.flat_gallery.parts(parts);
        parts.value(&mut self.sky_flat);
        parts.array(&mut self.placements);
    }
}

impl Catalog {
    pub const TICS_PER_FRAME: u32 = 8;
    /// The lump that holds it in an in-place pack, in place of the first list of textures.
    pub const LUMP: &str = "TEXTURE1";

    pub fn load(library: &Library, observer: &mut dyn Observer) -> Result<Self, Error> {
        let lump = Error::require(library, Self::LUMP)?;
        let mut catalog = library.laid_out(Self::LUMP).map_or_else(|| Self::read(library, observer), Ok)?;
        let shown =
            catalog.texture_gallery.show_each_as_itself().and(catalog.flat_gallery.show_each_as_itself());
        shown.map(|()| catalog).map_err(|flaw| Error::flawed(library, lump, flaw))
    }

    fn read(library: &Library, observer: &mut dyn Observer) -> Result<Self, Error> {
        let names_lump = Error::require(library, "PNAMES")?;
        let first_lump = Error::require(library, "TEXTURE1")?;
        let flawed = |lump| move |flaw| Error::flawed(library, lump, flaw);
        let names = library.read(names_lump)?;
        let mut parser = TextureParser {
            library,
            observer,
            patch_names: names.get(4..).unwrap_or_default().as_chunks().0,
            textures: Vec::new(),
            placements: Vec::new(),
            entries_read: 0,
        };
        for lump in [Some(first_lump), library.find("TEXTURE2")].into_iter().flatten() {
            parser.parse(&library.read(lump)?).map_err(flawed(lump))?;
        }
        Self::assemble(library, parser.textures.into(), parser.placements).map_err(flawed(first_lump))
    }

    fn assemble(
        library: &Library,
        textures: Frozen<TextureId, Texture>,
        placements: Vec<Placement>,
    ) -> Result<Self, Flaw> {
        let flats: Frozen<FlatId, _> = library.section(Section::Flats).into();
        if textures.is_empty() || flats.is_empty() {
            return Err(Flaw::Lacks("textures or no flats to go with them"));
        }
        let flat_names = flats.iter().map(|&lump| library.name(lump));
        let flat_number = |id| {
            let original = library.find_all(library.name(flats[id])).iter().map(|lump| lump.index());
            original.filter_map(|index| index.checked_sub(first_flat(library))).next().unwrap_or(0)
        };
        let flat_gallery = Gallery::new(flat_names, FLAT_CYCLES, flat_number)?;
        let texture_names = textures.iter().map(|texture| texture.name);
        Ok(Self {
            texture_gallery: Gallery::new(texture_names, TEXTURE_CYCLES, TextureId::index)?,
            sky_flat: flat_gallery.find("F_SKY1").unwrap_or(FlatId(u16::MAX)),
            flat_gallery,
            textures,
            flats,
            placements: placements.into(),
        })
    }

    /// A texture's patches, in drawing order. Those that the WADs lack are left out.
    pub fn placements(&self, id: TextureId) -> &[Placement] {
        let end = self.textures.get(id.index() + 1).map(|next| next.first_placement as usize);
        &self.placements[self.textures[id].first_placement as usize..end.unwrap_or(self.placements.len())]
    }

    /// The other look of a texture that is named like a switch.
    pub fn flipped(&self, id: TextureId) -> Option<TextureId> {
        let mut name = self.textures[id].name.bytes();
        let [b'S', b'W', position @ (b'1' | b'2'), ..] = &mut name else { return None };
        *position = b'1' + b'2' - *position;
        self.texture_gallery.find(LumpName::from_bytes(&name))
    }

    /// The flat that the original knows by this number, which counts markers too.
    pub fn flat_numbered(&self, library: &Library, number: usize) -> Option<FlatId> {
        self.flat_gallery.find(library.name(library.ids().nth(first_flat(library) + number)?))
    }

    pub(crate) fn animate(&mut self, time: u32) {
        let frame = (time / Self::TICS_PER_FRAME) as usize;
        self.texture_gallery.show_frame(frame);
        self.flat_gallery.show_frame(frame);
    }
}

fn first_flat(library: &Library) -> usize {
    library.find_all("F_START").first().map_or(0, |marker| marker.index() + 1)
}

struct TextureParser<'a> {
    library: &'a Library,
    observer: &'a mut dyn Observer,
    patch_names: &'a [[u8; 8]],
    textures: Vec<Texture>,
    placements: Vec<Placement>,
    /// Those whose patch is missing count too.
    entries_read: usize,
}

impl TextureParser<'_> {
    const CUT_SHORT: Flaw = Flaw::Damaged("its list of textures is cut short");

    fn parse(&mut self, lump: &[u8]) -> Result<(), Flaw> {
        let (count, offsets) = lump.as_chunks().0.split_first().ok_or(Self::CUT_SHORT)?;
        let offsets = offsets.get(..u32::from_le_bytes(*count) as usize).ok_or(Self::CUT_SHORT)?;
        if self.textures.len() + offsets.len() > u16::MAX.into() {
            return Err(Flaw::TooMany("textures", u16::MAX.into()));
        }
        let mut textures = reserved(self.textures.len() + offsets.len())?;
        textures.append(&mut self.textures);
        for &offset in offsets {
            textures.push(self.texture(lump.get(u32::from_le_bytes(offset) as usize..).unwrap_or_default())?);
            self.observer.keep_alive();
        }
        self.textures = textures;
        Ok(())
    }

    /// One that runs past the end of the lump keeps the patches that it has.
    fn texture(&mut self, bytes: &[u8]) -> Result<Texture, Flaw> {
        let (header, rest) = bytes.split_first_chunk::<22>().unwrap_or((&[0; _], &[]));
        let [.., width, height, _, _, count] = crate::map::words::<11>(header);
        let texture = Texture {
            name: LumpName::from_bytes(header),
            width: width.clamp(1, MAX_TEXTURE_SIZE),
            height: height.clamp(1, MAX_TEXTURE_SIZE),
            first_placement: self.placements.len() as u32,
        };
        let entries = rest.as_chunks::<10>().0.iter().take(count.into());
        if bytes.len() < header.len() + 10 * usize::from(count) {
            self.observer.warn(format_args!("texture {} is cut short", texture.name));
        }
        self.entries_read += entries.len();
        if self.entries_read > MAX_PLACEMENTS {
            return Err(Flaw::TooMany("patches in its textures", MAX_PLACEMENTS));
        }
        for entry in entries {
            let [x, y, number] = crate::map::words(entry);
            let name = self.patch_names.get(usize::from(number)).map(|name| LumpName::from_bytes(name));
            match name.and_then(|name| self.library.find(name)) {
                Some(patch) => push(&mut self.placements, Placement { x: x as i16, y: y as i16, patch })?,
                None => {
                    let (texture, patch) = (texture.name, name.unwrap_or_default());
                    self.observer.warn(format_args!("texture {texture} lacks its patch {patch}"));
                }
            }
        }
        Ok(texture)
    }
}
