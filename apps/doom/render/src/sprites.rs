//! Which lump shows each frame of each sprite from each side.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use bytemuck::{Pod, Zeroable};
use doom_world::{Definitions, Sprite, State};
use wad::{Array, InPlace, Library, LumpId, Parts, Section};

/// Frames run from A to Z and on through ASCII to `]`.
const MAX_FRAMES: u8 = 29;

/// One frame from eight sides, starting with its front.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Rotations {
    lumps: [LumpId; 8],
    mirrored: u8,
    /// How many sides differ: 1 or 8, and 0 if the WADs lack the frame.
    sides: u8,
}

impl Rotations {
    #[inline]
    pub fn turns(&self) -> bool {
        self.sides > 1
    }

    /// The lump, and whether it is drawn mirrored.
    #[inline]
    pub fn seen_from(&self, side: usize) -> (LumpId, bool) {
        (self.lumps[side], self.mirrored >> side & 1 != 0)
    }
}

#[derive(Default)]
pub struct SpriteIndex {
    /// Where each sprite's frames start, and where the last one's end.
    starts: Array<u16>,
    frames: Array<Rotations>,
}

impl InPlace for SpriteIndex {
    fn parts(&mut self, parts: &mut impl Parts) {
        parts.array(&mut self.starts);
        parts.array(&mut self.frames);
    }
}

impl SpriteIndex {
    /// The lump that holds it in an in-place pack.
    pub const LUMP: &str = "S_START";

    #[cold]
    pub fn new(library: &Library, definitions: &Definitions) -> Self {
        library.laid_out(Self::LUMP).unwrap_or_else(|| Self::read(library, definitions))
    }

    fn read(library: &Library, definitions: &Definitions) -> Self {
        let mut by_name: BTreeMap<&[u8], Vec<Rotations>> =
            Sprite::ALL.iter().map(|&sprite| (definitions.sprite_name(sprite), vec![])).collect();
        for id in library.section_in_load_order(Section::Sprites) {
            let name = library.name(id).bytes();
            let Some(frames) = by_name.get_mut(&name[..4]) else { continue };
            // An add-on may replace a sprite without any markers around it.
            let newest =
                library.find(library.name(id)).filter(|&it| library.file_index(it) > library.file_index(id));
            install(frames, newest.unwrap_or(id), name[4], name[5], false);
            install(frames, newest.unwrap_or(id), name[6], name[7], true);
        }

        let (mut starts, mut frames) = (vec![0], Vec::new());
        for &sprite in Sprite::ALL {
            frames.extend(&by_name[definitions.sprite_name(sprite)]);
            starts.push(frames.len() as u16);
        }
        Self { starts: starts.into(), frames: frames.into() }
    }

    /// `None` if the WADs lack the frame.
    #[inline]
    pub fn rotations(&self, state: &State) -> Option<&Rotations> {
        self.frames_of(state.sprite).get(state.frame.index()).filter(|frame| frame.sides > 0)
    }

    /// Every lump of a sprite, with repeats.
    pub fn lumps_of(&self, sprite: Sprite) -> impl Iterator<Item = LumpId> {
        self.frames_of(sprite).iter().filter(|frame| frame.sides > 0).flat_map(|frame| frame.lumps)
    }

    #[inline]
    fn frames_of(&self, sprite: Sprite) -> &[Rotations] {
        &self.frames[self.starts[sprite as usize].into()..self.starts[sprite as usize + 1].into()]
    }
}

/// Side 0 stands for all sides. A side that no lump gives shows the frame's first lump.
fn install(frames: &mut Vec<Rotations>, lump: LumpId, letter: u8, digit: u8, mirrored: bool) {
    let (frame, side) = (letter.wrapping_sub(b'A'), digit.wrapping_sub(b'0'));
    if frame >= MAX_FRAMES || side > 8 {
        return;
    }
    frames.resize(frames.len().max(usize::from(frame) + 1), Rotations::zeroed());
    let all_alike = Rotations { lumps: [lump; 8], mirrored: if mirrored { u8::MAX } else { 0 }, sides: 1 };
    let rotations = &mut frames[usize::from(frame)];
    if side == 0 || rotations.sides == 0 {
        *rotations = all_alike;
    }
    if let Some(side) = side.checked_sub(1) {
        rotations.lumps[usize::from(side)] = lump;
        rotations.mirrored = rotations.mirrored & !(1 << side) | u8::from(mirrored) << side;
        rotations.sides = 8;
    }
}
