use alloc::{rc::Rc, vec::Vec};
use core::array;

use wad::{Library, LumpId};

/// Gamma runs from 0, which leaves colours as they are, to one less than this.
pub const GAMMA_LEVELS: u8 = 5;

const PALETTES: usize = 14;
/// 32 light levels and the invulnerability map.
pub(crate) const COLORMAPS: usize = 33;

/// What each palette index is drawn as.
pub(crate) type Shade = [u16; 256];

const INDICES: Shade = {
    let (mut shade, mut index) = ([0; 256], 0);
    while index < shade.len() {
        shade[index] = index as u16;
        index += 1;
    }
    shade
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    Rgb565,
    /// The palette index, whichever palette is shown.
    Index,
}

/// The pixels of one palette, unlit and through each colormap, so that lighting and converting
/// a texel take one look-up together.
#[repr(C, align(64))]
pub struct Shades {
    pub(crate) palette: Shade,
    pub(crate) lit: [Shade; COLORMAPS],
    /// `None` if the pixels are indices already.
    indices: Option<Rc<Shades>>,
}

impl Shades {
    /// Palette indices as they are, through every colormap.
    pub(crate) fn unlit() -> Rc<Self> {
        build(INDICES, &[INDICES.map(|index| index as u8); COLORMAPS], None)
    }

    /// The same colormaps, giving palette indices.
    pub(crate) fn as_indices(&self) -> &Self {
        self.indices.as_deref().unwrap_or(self)
    }
}

/// A game's palettes and colormaps.
pub struct Colors {
    palettes: Vec<[[u8; 3]; 256]>,
    colormaps: Vec<[u8; 256]>,
    indices: Rc<Shades>,
    format: PixelFormat,
    gamma: u8,
    /// Built on first use and kept: damage and pickups change the palette on most of their tics.
    built: [Option<Rc<Shades>>; PALETTES],
}

impl Colors {
    /// Reads the PLAYPAL and COLORMAP lumps.
    pub fn load(
        library: &Library,
        playpal: LumpId,
        colormap: LumpId,
        format: PixelFormat,
    ) -> Result<Self, wad::Error> {
        let mut palettes = alloc::vec![[[0; 3]; 256]; (library.size(playpal) / 768).clamp(1, PALETTES)];
        library.read_at(playpal, 0, palettes.as_flattened_mut().as_flattened_mut())?;
        let mut colormaps = alloc::vec![[0; 256]; COLORMAPS];
        library.read_at(colormap, 0, colormaps.as_flattened_mut())?;
        let indices = build(INDICES, &colormaps, None);
        Ok(Self { palettes, colormaps, indices, format, gamma: 0, built: Default::default() })
    }

    pub fn set_gamma(&mut self, level: u8) {
        let level = level.min(GAMMA_LEVELS - 1);
        if level != self.gamma {
            self.gamma = level;
            self.built = Default::default();
        }
    }

    /// One of PLAYPAL's palettes as RGB565, whatever the pixel format.
    pub fn rgb565(&self, palette: usize) -> [u16; 256] {
        self.palettes.get(palette).unwrap_or(&self.palettes[0]).map(|color| {
            let [red, green, blue] = color.map(|value| u16::from(brighten(value, self.gamma)));
            (red >> 3) << 11 | (green >> 2) << 5 | blue >> 3
        })
    }

    /// What to draw with while one of PLAYPAL's palettes is shown.
    pub fn shades(&mut self, palette: usize) -> Rc<Shades> {
        if self.format == PixelFormat::Index {
            return self.indices.clone();
        }
        let palette = if palette < PALETTES { palette } else { 0 };
        if let Some(shades) = &self.built[palette] {
            return shades.clone();
        }
        let shades = build(self.rgb565(palette), &self.colormaps, Some(self.indices.clone()));
        self.built[palette].insert(shades).clone()
    }
}

#[cold]
fn build(palette: Shade, colormaps: &[[u8; 256]], indices: Option<Rc<Shades>>) -> Rc<Shades> {
    let light = |map: usize| colormaps[map].map(|index| palette[usize::from(index)]);
    Rc::new(Shades { palette, lit: array::from_fn(light), indices })
}

/// Raises a colour value to the power `1 - level / 8`, by square roots.
fn brighten(value: u8, level: u8) -> u8 {
    const ONE: u32 = (1 << 16) - 1;
    if level == 0 {
        return value;
    }
    let eighths = 8 - level;
    let mut root = u32::from(value) * (ONE / 255);
    let mut power = ONE;
    for bit in [4, 2, 1] {
        root = (root * ONE).isqrt();
        if eighths & bit != 0 {
            power = power * root / ONE;
        }
    }
    (power >> 8) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gamma_follows_its_power_curve() {
        for level in 0..GAMMA_LEVELS {
            for value in 0..=255 {
                let exact = 255.0 * (f64::from(value) / 255.0).powf(1.0 - f64::from(level) / 8.0);
                assert!((f64::from(brighten(value, level)) - exact).abs() <= 1.0, "{value} at {level}");
            }
        }
    }
}
