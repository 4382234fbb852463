//! Compiles a map's lumps, and checks them.

use alloc::vec::Vec;
use core::array;

use wad::{Library, LumpId, LumpName};

use super::*;
use crate::{
    Catalog, Definitions, FlatId, Flaw, IdSet, Observer, TextureId,
    table::{filled, push, reserved},
};

/// The most vertices, lines, sides, segs and things that 16-bit ids can tell apart.
const MAX_RECORDS: usize = u16::MAX as usize;
/// The most nodes, subsectors and sectors. Their ids share 16 bits with a flag.
const MAX_FLAGGED_RECORDS: usize = i16::MAX as usize;
const MAX_BLOCKMAP_WORDS: usize = 1 << 19;
/// Lumps are read in pieces of this many bytes.
const READ_SIZE: usize = 16 << 10;
/// How many lumps after a map's marker can belong to it.
const MAP_LUMPS: usize = 11;

/// The first `N` little-endian words of a record.
pub(crate) fn words<const N: usize>(bytes: &[u8]) -> [u16; N] {
    array::from_fn(|index| u16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]]))
}

fn vertex(x: u16, y: u16) -> Vertex {
    Vertex { x: x as i16, y: y as i16 }
}

impl CompiledLevel {
    pub fn read(
        library: &Library,
        marker: LumpId,
        catalog: &Catalog,
        definitions: &Definitions,
        observer: &mut dyn Observer,
    ) -> Result<Self, Flaw> {
        if library.is_in_place() {
            return library.laid_out(library.name(marker)).ok_or(Flaw::NotPacked);
        }
        let lumps = Lumps { library, marker };
        lumps.check_format()?;
        let mut looks = Looks { catalog, observer, map: library.name(marker) };
        let mut map = Map::default();

        let sectors = lumps.records("SECTORS", MAX_FLAGGED_RECORDS, |record: &[u8; 26]| {
            let ([floor, ceiling], [light, special, tag]) = (words(record), words(&record[20..]));
            push(map.tags.0.to_mut(), tag)?;
            Ok(Sector {
                floor: (floor as i16).into(),
                ceiling: (ceiling as i16).into(),
                floor_flat: looks.flat(&record[4..]),
                ceiling_flat: looks.flat(&record[12..]),
                light: light as i16,
                special: special as i16,
            })
        })?;
        let mut side_sectors = Vec::new();
        let sides = lumps.records("SIDEDEFS", MAX_RECORDS, |record: &[u8; 30]| {
            let ([x_offset, y_offset], [sector]) = (words(record), words(&record[28..]));
            push(&mut side_sectors, map.tags.id(sector))?;
            let [upper, lower, middle] = [4, 12, 20].map(|at| looks.texture(&record[at..]));
            Ok(Side { x_offset: x_offset as i16, y_offset: y_offset as i16, upper, middle, lower })
        })?;
        map.read_walls(&lumps, &side_sectors)?;
        if library.file_index(marker) > 0 {
            map.check_specials(library.name(marker), observer)?;
        }
        map.read_bsp(&lumps)?;
        map.spots = (lumps.records("THINGS", MAX_RECORDS, |record: &[u8; 10]| {
            let [x, y, degrees, number, options] = words(record);
            Ok(Spot { at: vertex(x, y), degrees: degrees as i16, editor_number: number as i16, options })
        })?)
        .into();
        let blockmap = lumps.records("BLOCKMAP", MAX_BLOCKMAP_WORDS, |&word| Ok(u16::from_le_bytes(word)))?;
        map.blockmap = Blockmap::new(blockmap)?;
        map.reject = lumps.reject(sectors.len())?.into();
        map.sectors = sectors.into();
        map.survey_sectors(observer)?;
        let props = Prop::for_each_spot(&map, definitions, observer)?;
        Ok(Self { map, sides: sides.into(), props })
    }
}

impl Map {
    fn read_walls(&mut self, lumps: &Lumps, side_sectors: &[Option<SectorId>]) -> Result<(), Flaw> {
        let vertices = lumps.records("VERTEXES", MAX_RECORDS, |record: &[u8; 4]| {
            let [x, y] = words(record);
            Ok(vertex(x, y))
        })?;
        let vertex_of = |user, index: u16| {
            vertices.get(usize::from(index)).copied().ok_or(Flaw::Dangling(user, "a vertex"))
        };
        let sector_of = |side: u16| {
            let sector = side_sectors.get(usize::from(side)).ok_or(Flaw::Dangling("a line", "a side"))?;
            sector.ok_or(Flaw::Dangling("a side", "a sector"))
        };

        let lines = lumps.records("LINEDEFS", MAX_RECORDS, |record: &[u8; 14]| {
            let [start, end, flags, special, tag, front, back] = words(record);
            let mut flags = LineFlags::from_bits_truncate(flags & 0x1ff);
            if back == ABSENT {
                flags.remove(LineFlags::TWO_SIDED);
            }
            let details = LineDetails { tag, front_side: SideId(front), back_side: SideId(back) };
            push(self.line_details.0.to_mut(), details)?;
            Ok(Line {
                start: vertex_of("a line", start)?,
                end: vertex_of("a line", end)?,
                flags,
                front: sector_of(front)?,
                back: if back == ABSENT { SectorId(ABSENT) } else { sector_of(back)? },
                special,
            })
        })?;
        self.lines = lines.into();

        let segs = lumps.records("SEGS", MAX_RECORDS, |record: &[u8; 12]| {
            let [start, end, angle, line, is_back, offset] = words(record);
            let (start, end) = (vertex_of("a seg", start)?, vertex_of("a seg", end)?);
            let id = self.lines.id(line).ok_or(Flaw::Dangling("a seg", "a line"))?;
            let (line, details) = (&self.lines[id], &self.line_details[id]);
            let (side, front, back) = match is_back {
                0 => (details.front_side, line.front, line.back),
                _ => (details.back_side().ok_or(Flaw::Dangling("a seg", "a side"))?, line.back, line.front),
            };
            let mut flags = line.flags;
            flags.set(LineFlags::SEG_IS_LINE, (start, end) == (line.start, line.end));
            flags.set(LineFlags::SEG_IS_LINE_REVERSED, (end, start) == (line.start, line.end));
            Ok(Seg { start, end, angle, offset: offset as i16, flags, side, line: id, front, back })
        })?;
        self.segs = segs.into();
        Ok(())
    }

    /// Maps for the original often keep a few of Boom's specials from their editing, to no effect.
    /// An add-on's map is taken to need Boom only if one of them has a sector to work on.
    fn check_specials(&self, name: LumpName, observer: &mut dyn Observer) -> Result<(), Flaw> {
        for (line, details) in self.lines.iter().zip(self.line_details.iter()) {
            let is_generalised = (0x2f80..0x8000).contains(&line.special);
            if !is_generalised && !(142..=269).contains(&line.special) {
                continue;
            }
            let is_door = is_generalised && line.special & 6 == 6 && line.back().is_some();
            if is_door || details.tag != 0 && self.tags.contains(&details.tag) {
                return Err(Flaw::Format("Boom"));
            }
            observer.warn(format_args!("{name}: Boom's line special {} does nothing here", line.special));
        }
        Ok(())
    }

    fn read_bsp(&mut self, lumps: &Lumps) -> Result<(), Flaw> {
        let subsectors = lumps.records("SSECTORS", MAX_FLAGGED_RECORDS, |record: &[u8; 4]| {
            let [seg_count, first_seg] = words(record);
            match self.segs.get(first_seg.into()..) {
                Some(segs @ [first, ..]) if segs.len() >= seg_count.into() => {
                    Ok(Subsector { first_seg, seg_count, sector: first.front })
                }
                _ => Err(Flaw::Dangling("a subsector", "a seg")),
            }
        })?;
        self.subsectors = subsectors.into();
        if self.subsectors.is_empty() {
            return Err(Flaw::Lacks("nodes built"));
        }

        let nodes = lumps.records("NODES", MAX_FLAGGED_RECORDS, |record: &[u8; 28]| {
            let [x, y, dx, dy, .., front, back] = words::<14>(record);
            let bounds = [8, 16].map(|at| {
                let [top, bottom, left, right] = words(&record[at..]).map(|word| word as i16);
                Bounds { top, bottom, left, right }
            });
            push(self.node_bounds.0.to_mut(), bounds)?;
            Ok(Node { origin: vertex(x, y), delta: vertex(dx, dy), children: [Child(front), Child(back)] })
        })?;
        self.nodes = nodes.into();
        self.root = self.nodes.ids().next_back().map_or(Child(Child::LEAF), |last| Child(last.0));
        self.check_tree()
    }

    fn check_tree(&self) -> Result<(), Flaw> {
        let visited = IdSet::new(self.nodes.len())?;
        let mut pending = reserved(MAX_BSP_DEPTH + 1)?;
        pending.push((self.root, 0));
        while let Some((child, depth)) = pending.pop() {
            match child.get() {
                Branch::Leaf(id) if id.index() < self.subsectors.len() => {}
                Branch::Leaf(_) => return Err(Flaw::Dangling("a node", "a subsector")),
                Branch::Node(id) => {
                    let node = self.nodes.get(id.index()).ok_or(Flaw::Dangling("a node", "a node"))?;
                    if !visited.insert(id) {
                        return Err(Flaw::Damaged("its BSP tree has a loop"));
                    }
                    if depth == MAX_BSP_DEPTH {
                        return Err(Flaw::TooMany("levels in its BSP tree", MAX_BSP_DEPTH));
                    }
                    pending.extend(node.children.map(|child| (child, depth + 1)));
                }
            }
        }
        Ok(())
    }
}

/// The tag of each sector, and the tag and number of sides of each line: enough to know a map by.
type Outline = (Vec<u16>, Vec<(u16, usize)>);

pub(crate) fn outline(library: &Library, marker: LumpId) -> Result<Outline, Flaw> {
    let lumps = Lumps { library, marker };
    let sectors =
        lumps.records("SECTORS", MAX_FLAGGED_RECORDS, |record: &[u8; 26]| Ok(words::<13>(record)[12]))?;
    let lines = lumps.records("LINEDEFS", MAX_RECORDS, |record: &[u8; 14]| {
        let [.., tag, _, back] = words::<7>(record);
        Ok((tag, if back == ABSENT { 1 } else { 2 }))
    })?;
    Ok((sectors, lines))
}

/// The lumps that a level is compiled from. There are none if `marker` starts no level.
pub fn lumps_of_level(library: &Library, marker: LumpId) -> impl Iterator<Item = LumpId> {
    const NAMES: &str = "THINGS LINEDEFS SIDEDEFS VERTEXES SEGS SSECTORS NODES SECTORS REJECT BLOCKMAP";
    let belongs = |id| NAMES.split(' ').any(|name| library.name(id) == name.into());
    library.following(marker).take_while(move |&id| !belongs(marker) && belongs(id))
}

/// The lumps after a map's marker.
struct Lumps<'a> {
    library: &'a Library,
    marker: LumpId,
}

impl Lumps<'_> {
    fn find(&self, name: &str) -> Option<LumpId> {
        let name = LumpName::new(name);
        self.library.following(self.marker).take(MAP_LUMPS).find(|&id| self.library.name(id) == name)
    }

    fn check_format(&self) -> Result<(), Flaw> {
        if self.find("TEXTMAP") == self.library.following(self.marker).next()
            && self.find("TEXTMAP").is_some()
        {
            return Err(Flaw::Format("UDMF"));
        }
        if self.find("BEHAVIOR").is_some() {
            return Err(Flaw::Format("Hexen"));
        }
        let mut signature = [0; 4];
        let signed = self.find("NODES").is_some_and(|id| self.library.read_at(id, 0, &mut signature).is_ok());
        match &signature {
            b"XNOD" | b"ZNOD" | b"xNd4" if signed => Err(Flaw::Format("ZDoom or Boom (extended nodes)")),
            _ => Ok(()),
        }
    }

    /// Converts each `SIZE`-byte record of a lump.
    fn records<const SIZE: usize, T>(
        &self,
        name: &'static str,
        limit: usize,
        mut convert: impl FnMut(&[u8; SIZE]) -> Result<T, Flaw>,
    ) -> Result<Vec<T>, Flaw> {
        let lump = self.find(name).ok_or(Flaw::Lacks(name))?;
        self.library.check(lump)?;
        let count = self.library.size(lump) / SIZE;
        if count > limit {
            return Err(Flaw::TooMany(name, limit));
        }
        let mut items = reserved(count)?;
        let mut buffer = filled([0; SIZE], count.min(READ_SIZE / SIZE))?;
        while items.len() < count {
            buffer.truncate(count - items.len());
            self.library.read_at(lump, items.len() * SIZE, buffer.as_flattened_mut())?;
            for record in &buffer {
                items.push(convert(record)?);
            }
        }
        Ok(items)
    }

    /// A short or absent table rejects nothing beyond its end.
    fn reject(&self, sectors: usize) -> Result<Vec<u8>, Flaw> {
        let Some(lump) = self.find("REJECT") else { return Ok(Vec::new()) };
        self.library.check(lump)?;
        let size = self.library.size(lump).min((sectors * sectors).div_ceil(8));
        // A large map's is megabytes of zeros more often than not.
        const PIECE: usize = 128 << 10;
        let mut piece = filled(0, size.min(PIECE))?;
        for offset in (0..size).step_by(PIECE) {
            piece.truncate(size - offset);
            self.library.read_at(lump, offset, &mut piece)?;
            if piece.iter().any(|&byte| byte != 0) {
                let mut bits = filled(0, size)?;
                let (known, rest) = bits[offset..].split_at_mut(piece.len());
                known.copy_from_slice(&piece);
                self.library.read_at(lump, offset + piece.len(), rest)?;
                return Ok(bits);
            }
        }
        Ok(Vec::new())
    }
}

/// Turns the names of textures and flats into ids. A missing one is reported and replaced.
struct Looks<'a> {
    catalog: &'a Catalog,
    observer: &'a mut dyn Observer,
    map: LumpName,
}

impl Looks<'_> {
    fn texture(&mut self, name: &[u8]) -> TextureId {
        if matches!(name[0], b'-' | 0) {
            return TextureId::NONE;
        }
        let name = LumpName::from_bytes(name);
        self.catalog.texture_gallery.find(name).unwrap_or_else(|| {
            self.observer.warn(format_args!("{}: there is no texture {name}", self.map));
            // Any picture hides what is behind a wall better than none.
            self.catalog.textures.id(1u16).unwrap_or(TextureId::NONE)
        })
    }

    fn flat(&mut self, name: &[u8]) -> FlatId {
        let name = LumpName::from_bytes(name);
        self.catalog.flat_gallery.find(name).unwrap_or_else(|| {
            self.observer.warn(format_args!("{}: there is no flat {name}", self.map));
            FlatId(0)
        })
    }
}
