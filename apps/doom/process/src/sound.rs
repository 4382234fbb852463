//! Keeps the speaker fed from the music and the mixer.

use alloc::{boxed::Box, rc::Rc};
use core::cell::{RefCell, RefMut};

use libtock::audio::Speaker;
use mixer::{BLOCK, Mixer, SAMPLE_RATE};
use music::Music;

/// 32 ms. Any less would not outlast a slow frame, and any more would be heard as lag.
const QUEUED_SAMPLES: usize = SAMPLE_RATE as usize * 32 / 1000;
const BLOCKS_A_WRITE: usize = 4;

#[derive(Default)]
pub struct Output {
    /// `None` while the game is silent.
    pub speaker: Option<Speaker>,
    pub mixer: Mixer,
    /// `None` until the first song.
    pub music: Option<Box<Music>>,
}

/// A handle, since the sound is refilled from wherever the process waits.
#[derive(Clone, Default)]
pub struct Sound(Rc<RefCell<Output>>);

impl Sound {
    pub fn start(&self) -> libtock::Result<()> {
        self.output().speaker = Some(Speaker::open()?);
        Ok(())
    }

    pub fn stop(&self) {
        self.0.take().speaker.inspect(|speaker| speaker.stop());
    }

    pub fn output(&self) -> RefMut<'_, Output> {
        self.0.borrow_mut()
    }

    pub fn underruns(&self) -> usize {
        self.output().speaker.map_or(0, |speaker| speaker.underruns())
    }

    pub fn refill(&self) {
        let Output { speaker: Some(speaker), mixer, music } = &mut *self.output() else { return };
        let writes = QUEUED_SAMPLES.saturating_sub(speaker.queued()).div_ceil(BLOCKS_A_WRITE * BLOCK);
        for _ in 0..writes {
            let mut blocks = [[0; BLOCK]; BLOCKS_A_WRITE];
            if let Some(music) = music {
                music.render(blocks.as_flattened_mut());
            }
            blocks.iter_mut().for_each(|block| mixer.mix(block));
            _ = speaker.write(blocks.as_flattened());
        }
    }
}
