/// How loud a sound is and where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// From 0 to 127.
    pub volume: u8,
    /// From 0, the far left, to 255.
    pub pan: u8,
}

impl Placement {
    pub const CENTRE: u8 = 128;
    pub const FULL: Self = Self { volume: 127, pan: Self::CENTRE };

    /// The level of each ear, up to 256. Each falls with the square of the way to the other side.
    pub fn stereo(self) -> [i32; 2] {
        let ear = |away: i32| 2 * i32::from(self.volume.min(127)) * (256 * 256 - away * away) / (256 * 256);
        [ear(self.pan.into()), ear(256 - i32::from(self.pan))]
    }

    /// Both ears mixed down for one speaker, so a sound to the side is softer than one ahead.
    pub(crate) fn gain(self) -> i32 {
        let [left, right] = self.stereo();
        (left + right) / 2
    }
}
