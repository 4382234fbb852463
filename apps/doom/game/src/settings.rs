//! What the player can adjust, and the game remembers.

use core::ops::{Index, RangeInclusive};

use doom_render::{GAMMA_LEVELS, SCREEN_SIZES};

doom_world::enumeration! {
    /// Each is a small number, with 0 and 1 for off and on. Those of `doom.cfg` have their names there.
    Setting:
    ScreenSize="screenblocks" Gamma="usegamma" Messages="show_messages"
    // 16:10 with bars, not 4:3.
    Letterbox
    Smooth HighResolution
    EffectsVolume="sfx_volume" MusicVolume="music_volume" SpeakerVolume
    // Buttons, not a stick and a drag.
    Layout
    LeftHanded Sensitivity="mouse_sensitivity" PadSize PadOpacity AlwaysRun
}

impl Setting {
    pub fn range(self) -> RangeInclusive<u8> {
        match self {
            Self::ScreenSize => SCREEN_SIZES,
            Self::Gamma => 0..=GAMMA_LEVELS - 1,
            Self::EffectsVolume | Self::MusicVolume | Self::SpeakerVolume => 0..=15,
            Self::Sensitivity => 0..=9,
            Self::PadSize | Self::PadOpacity => 0..=4,
            _ => 0..=1,
        }
    }

    fn default(self) -> u8 {
        match self {
            Self::ScreenSize => 10,
            Self::Messages | Self::Smooth => 1,
            Self::EffectsVolume | Self::MusicVolume => 8,
            Self::SpeakerVolume => 12,
            Self::Sensitivity => 5,
            Self::PadSize | Self::PadOpacity => 2,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings(pub(crate) [u8; Setting::COUNT]);

impl Default for Settings {
    fn default() -> Self {
        Self(core::array::from_fn(|index| Setting::ALL[index].default()))
    }
}

impl Settings {
    pub fn is_on(&self, setting: Setting) -> bool {
        self[setting] != 0
    }

    /// A value out of range becomes the nearest one within it.
    pub(crate) fn set(&mut self, setting: Setting, value: i32) {
        let (low, high) = setting.range().into_inner();
        self.0[setting] = value.clamp(low.into(), high.into()) as u8;
    }
}

impl Index<Setting> for Settings {
    type Output = u8;

    fn index(&self, setting: Setting) -> &u8 {
        &self.0[setting]
    }
}
