//! Which lump shows each frame of each sprite from each side.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use doom_world::{Definitions, Sprite, State};
use wad::{Library, LumpId, Section};

/// Frames run from A to Z and on through ASCII to `]`.
const MAX_FRAMES: u8 = 29;

/// One frame from eight sides, starting with its front.
#[derive(Clone, Copy)]
pub struct Rotations {
    lumps: [LumpId; 8],
    mirrored: u8,
    /// Whether the sides differ.
    pub turns: bool,
}

impl Rotations {
    /// The lump, and whether it is drawn mirrored.
    #[inline]
    pub fn seen_from(&self, side: usize) -> (LumpId, bool) {
        (self.lumps[side], self.mirrored >> side & 1 != 0)
    }
}

pub struct SpriteIndex {
    /// Where each sprite's frames start, and where the last one's end.
    starts: [u16; Sprite::COUNT + 1],
    frames: Vec<Option<Rotations>>,
}

impl SpriteIndex {
    #[cold]
    pub fn new(library: &Library, definitions: &Definitions) -> Self {
        let mut by_name: BTreeMap<&[u8], Vec<Option<Rotations>>> =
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

        let mut index = Self { starts: [0; _], frames: Vec::new() };
        for &sprite in Sprite::ALL {
            index.frames.extend(&by_name[definitions.sprite_name(sprite)]);
            index.starts[sprite as usize + 1] = index.frames.len() as u16;
        }
        index
    }

    /// `None` if the WADs lack the frame.
    #[inline]
    pub fn rotations(&self, state: &State) -> Option<&Rotations> {
        self.frames_of(state.sprite).get(state.frame.index())?.as_ref()
    }

    /// Every lump of a sprite, with repeats.
    pub fn lumps_of(&self, sprite: Sprite) -> impl Iterator<Item = LumpId> {
        self.frames_of(sprite).iter().flatten().flat_map(|rotations| rotations.lumps)
    }

    #[inline]
    fn frames_of(&self, sprite: Sprite) -> &[Option<Rotations>] {
        &self.frames[self.starts[sprite as usize].into()..self.starts[sprite as usize + 1].into()]
    }
}

/// Side 0 stands for all sides. A side that no lump gives shows the frame's first lump.
fn install(frames: &mut Vec<Option<Rotations>>, lump: LumpId, letter: u8, digit: u8, mirrored: bool) {
    let (frame, side) = (letter.wrapping_sub(b'A'), digit.wrapping_sub(b'0'));
    if frame >= MAX_FRAMES || side > 8 {
        return;
    }
    frames.resize(frames.len().max(usize::from(frame) + 1), None);
    let all_alike =
        Rotations { lumps: [lump; 8], mirrored: if mirrored { u8::MAX } else { 0 }, turns: false };
    let rotations = frames[usize::from(frame)].get_or_insert(all_alike);
    match side.checked_sub(1) {
        None => *rotations = all_alike,
        Some(side) => {
            rotations.lumps[usize::from(side)] = lump;
            rotations.mirrored = rotations.mirrored & !(1 << side) | u8::from(mirrored) << side;
            rotations.turns = true;
        }
    }
}
