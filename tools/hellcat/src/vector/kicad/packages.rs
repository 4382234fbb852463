//! Three footprints, worked out from their packages' dimensions. Lengths are in micrometres.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Package {
    Sot23,
    Soic8,
    Qfp64,
}

pub struct Pad {
    pub at: [i32; 2],
    pub size: [i32; 2],
}

/// A row of pads down the left side, turned anticlockwise by some quarters.
fn row(count: i32, pitch: i32, reach: i32, size: [i32; 2], quarters: usize) -> impl Iterator<Item = Pad> {
    (0..count).map(move |index| {
        let pad = Pad { at: [-reach, pitch * (2 * index + 1 - count) / 2], size };
        (0..quarters)
            .fold(pad, |Pad { at: [x, y], size: [long, wide] }, _| Pad { at: [y, -x], size: [wide, long] })
    })
}

impl Package {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sot23 => "SOT-23",
            Self::Soic8 => "SOIC-8",
            Self::Qfp64 => "QFP-64",
        }
    }

    /// In the order of their numbers.
    pub fn pads(self) -> Vec<Pad> {
        match self {
            Self::Sot23 => row(2, 1900, 1100, [900, 600], 0).chain(row(1, 0, 1100, [900, 600], 2)).collect(),
            Self::Soic8 => {
                [0, 2].into_iter().flat_map(|side| row(4, 1270, 2700, [1500, 600], side)).collect()
            }
            Self::Qfp64 => (0..4).flat_map(|side| row(16, 500, 5700, [1200, 300], side)).collect(),
        }
    }

    /// Half the size of the body's outline on the silkscreen, which keeps clear of the pads.
    pub fn outline(self) -> [i32; 2] {
        match self {
            Self::Sot23 => [450, 1450],
            Self::Soic8 => [1750, 2450],
            Self::Qfp64 => [4900, 4900],
        }
    }
}
