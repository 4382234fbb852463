//! The sound effects that were played last, kept apart from the graphics so that neither evicts the other.

use alloc::collections::VecDeque;

use libtock::println;
use mixer::Clip;
use wad::{Library, LumpId, Sound};

/// All of the shareware game's effects take a quarter of this.
const BUDGET_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Clips {
    /// The one played last is first. `None` stands for a lump that cannot be played.
    recent: VecDeque<(LumpId, Option<Clip>)>,
}

impl Clips {
    pub fn get(&mut self, library: &Library, lump: LumpId) -> Option<Clip> {
        if let Some(Sound { rate, samples }) = library.in_place(lump).and_then(Sound::parse) {
            return Some(Clip::new(samples, rate));
        }
        let known =
            self.recent.iter().position(|&(id, _)| id == lump).and_then(|place| self.recent.remove(place));
        let (_, clip) = known.unwrap_or_else(|| (lump, self.load(library, lump)));
        self.recent.push_front((lump, clip.clone()));
        clip
    }

    fn load(&mut self, library: &Library, lump: LumpId) -> Option<Clip> {
        let Some(mut room) = BUDGET_BYTES.checked_sub(library.size(lump)) else {
            println!(
                "doom: sound {} is skipped: it is larger than {} KiB",
                library.name(lump),
                BUDGET_BYTES >> 10
            );
            return None;
        };
        self.recent.retain(|(_, clip)| {
            let rest = room.checked_sub(clip.as_ref().map_or(0, |clip| clip.samples().len()));
            rest.map(|rest| room = rest).is_some()
        });
        let bytes = library.read(lump).inspect_err(|error| println!("doom: {error}")).ok()?;
        let Some(Sound { rate, samples }) = Sound::parse(&bytes) else {
            println!("doom: sound {} is skipped: it is empty or not in Doom's format", library.name(lump));
            return None;
        };
        Some(Clip::new(samples.to_vec(), rate))
    }
}
