//! Which sounds get a channel, and how loud they are.

use alloc::collections::VecDeque;

use doom_world::{Effect, Fixed, Origin, PlayerId, Point, World};
use wad::{Library, LumpId, LumpName};

use crate::{Event, Options, text::Texts};

pub const CHANNELS: usize = 8;

/// A sound fades from the first distance to the second.
const NEAR: Fixed = Fixed::from_int(200);
const FAR: Fixed = Fixed::from_int(1200);
/// On an episode's last map, and on MAP08 by oversight, nothing fades below this.
const BOSS_MAP_VOLUME: i32 = 15;
const CENTRE: u8 = 128;
const STEREO_SWING: i32 = 96;
/// Events that the caller does not take are dropped beyond this.
const MAX_EVENTS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Placement {
    volume: u8,
    pan: u8,
}

#[derive(Clone, Copy)]
struct Voice {
    effect: Effect,
    origin: Origin,
    placement: Placement,
}

pub struct Audio {
    pub events: VecDeque<Event>,
    /// From 0 to 127.
    pub volume: u8,
    voices: [Option<Voice>; CHANNELS],
    lumps: [Option<LumpId>; Effect::COUNT],
    has_music: bool,
    song: Option<LumpId>,
}

impl Audio {
    pub fn new(library: &Library, texts: &Texts, options: &Options) -> Self {
        let lumps = core::array::from_fn(|index| {
            // The chaingun's entry has no lump of its own.
            let effect =
                if Effect::ALL[index] == Effect::Chgun { Effect::Pistol } else { Effect::ALL[index] };
            let name = texts.lump(LumpName::format(format_args!("DS{}", effect.name())));
            library.find(name).filter(|_| !options.no_effects)
        });
        let (events, voices) = Default::default();
        Self { events, volume: 0, voices, lumps, has_music: !options.no_music, song: None }
    }

    pub fn emit(&mut self, event: Event) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    /// A tune that is playing already goes on.
    pub fn play_music(&mut self, lump: Option<LumpId>, looping: bool) {
        if self.has_music && (lump != self.song || !looping) {
            self.song = lump;
            self.emit(Event::Music { lump, looping });
        }
    }

    /// Plays a sound that comes from nowhere.
    pub fn play(&mut self, effect: Effect) {
        self.start(effect, Origin::Everywhere, Placement { volume: self.volume, pan: CENTRE });
    }

    fn start(&mut self, effect: Effect, origin: Origin, placement: Placement) {
        let Some(lump) = self.lumps[effect].filter(|_| placement.volume > 0) else { return };
        let find = |test: &dyn Fn(Option<Voice>) -> bool| self.voices.iter().position(|&voice| test(voice));
        // Each origin makes one sound at a time.
        let channel = find(&|voice| voice.is_some_and(|voice| voice.origin == origin))
            .or_else(|| find(&|voice| voice.is_none()))
            .or_else(|| find(&|voice| voice.is_some_and(|voice| voice.effect.rank() >= effect.rank())));
        if let Some(channel) = channel {
            self.voices[channel] = Some(Voice { effect, origin, placement });
            self.emit(Event::Play { channel, lump, volume: placement.volume, pan: placement.pan });
        }
    }

    pub fn ended(&mut self, channel: usize) {
        self.voices[channel] = None;
    }

    fn stop(&mut self, channel: usize) {
        if self.voices[channel].take().is_some() {
            self.emit(Event::Stop { channel });
        }
    }

    /// Stops the sounds that come from somewhere in a level which is about to go.
    pub fn leave_level(&mut self) {
        for channel in 0..CHANNELS {
            if self.voices[channel].is_some_and(|voice| voice.origin != Origin::Everywhere) {
                self.stop(channel);
            }
        }
    }

    /// Moves the sounds that are playing, and starts those of the last tic.
    pub fn listen(&mut self, world: &mut World, listener: PlayerId) {
        for channel in 0..CHANNELS {
            let Some(voice) = self.voices[channel] else { continue };
            match self.place(world, listener, voice.origin) {
                None => self.stop(channel),
                Some(placement) if placement == voice.placement => {}
                Some(placement @ Placement { volume, pan }) => {
                    self.voices[channel] = Some(Voice { placement, ..voice });
                    self.emit(Event::Place { channel, volume, pan });
                }
            }
        }
        for sound in &world.sounds {
            let origin =
                if sound.origin == Origin::Private(listener) { Origin::Everywhere } else { sound.origin };
            if self.lumps[sound.effect].is_some()
                && let Some(placement) = self.place(world, listener, origin)
            {
                self.start(sound.effect, origin, placement);
            }
        }
        world.sounds.clear();
    }

    /// `None` if it cannot be heard.
    fn place(&self, world: &World, listener: PlayerId, origin: Origin) -> Option<Placement> {
        let ears = world.body_of(listener);
        let way = match origin {
            Origin::Everywhere => Point::ORIGIN,
            Origin::Thing(id) if !world.things.is_removed(id) => world.things.get(id).at - ears.at,
            Origin::Sector(id) => world.map.shapes[id].centre - ears.at,
            _ => return None,
        };
        let full = i32::from(self.volume);
        let faintest = if world.level.map == 8 { BOSS_MAP_VOLUME.min(full) } else { 0 };
        let distance = Fixed((way.rough_length().0 as u32).min(FAR.0 as u32) as i32).max(NEAR);
        let volume = faintest + (full - faintest) * (FAR - distance).to_int() / (FAR - NEAR).to_int();
        let left =
            if way == Point::ORIGIN { Fixed::ZERO } else { (Point::ORIGIN.angle_to(way) - ears.angle).sin() };
        let pan = i32::from(CENTRE) - (left * STEREO_SWING).to_int();
        (volume > 0).then_some(Placement { volume: volume as u8, pan: pan as u8 })
    }
}
