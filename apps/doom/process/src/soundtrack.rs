//! Plays what the game asks for.

use alloc::{boxed::Box, string::String, string::ToString};

use doom_game::{Event, Game, Setting};
use libtock::println;
use mixer::{CHANNELS, Placement};
use music::{Bank, Music, Song};
use wad::{Library, LumpId};

use crate::clips::Clips;
use crate::sound::Sound;

pub struct Soundtrack {
    sound: Sound,
    clips: Clips,
    speaker_volume: Option<u8>,
}

impl Soundtrack {
    pub fn start(sound: Sound) -> libtock::Result<Self> {
        sound.start()?;
        Ok(Self { sound, clips: Clips::default(), speaker_volume: None })
    }

    /// Tells the game which effects have ended, and takes its volumes.
    pub fn keep_up_with(&mut self, game: &mut Game) {
        let mut output = self.sound.output();
        (0..CHANNELS)
            .filter(|&channel| !output.mixer.is_playing(channel))
            .for_each(|channel| game.sound_ended(channel));
        if let Some(music) = &mut output.music {
            music.set_volume(8 * game.settings()[Setting::MusicVolume]);
        }
        let volume = 17 * game.settings()[Setting::SpeakerVolume];
        if self.speaker_volume.replace(volume) != Some(volume) {
            output.speaker.map(|speaker| speaker.set_volume(volume));
        }
    }

    /// Reading a lump refills the sound, so the output is never held across a read.
    pub fn play(&mut self, event: Event, library: &Library) {
        match event {
            Event::Play { channel, lump, volume, pan } => match self.clips.get(library, lump) {
                Some(clip) => self.sound.output().mixer.play(channel, clip, Placement { volume, pan }),
                None => self.sound.output().mixer.stop(channel),
            },
            Event::Place { channel, volume, pan } => {
                self.sound.output().mixer.place(channel, Placement { volume, pan })
            }
            Event::Stop { channel } => self.sound.output().mixer.stop(channel),
            Event::PauseMusic(paused) => {
                self.sound.output().music.iter_mut().for_each(|music| music.set_paused(paused))
            }
            Event::Music { lump, looping } => {
                self.sound.output().music.iter_mut().for_each(|music| music.stop());
                if let Some(lump) = lump
                    && let Err(problem) = self.play_song(library, lump, looping)
                {
                    println!("doom: music {} is skipped: {problem}", library.name(lump));
                }
            }
            _ => {}
        }
    }

    fn play_song(&self, library: &Library, lump: LumpId, looping: bool) -> Result<(), String> {
        let read = |lump| library.bytes(lump).map_err(|error| error.to_string());
        let song = Song::new(read(lump)?).map_err(|error| error.to_string())?;
        let playing = self.sound.output().music.take();
        let mut music = match playing {
            Some(music) => music,
            None => {
                let instruments = read(library.find("GENMIDI").ok_or("there is no GENMIDI")?)?;
                new_music(Bank::new(instruments).map_err(|_| "GENMIDI is damaged")?)
            }
        };
        music.play(song, looping);
        self.sound.output().music = Some(music);
        Ok(())
    }
}

/// In a stack frame of its own.
#[inline(never)]
fn new_music(bank: Bank) -> Box<Music> {
    Box::new(Music::new(bank))
}
