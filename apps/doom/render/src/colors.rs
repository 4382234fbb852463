use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use doom_world::OutOfMemory;
use wad::{Array, Cause, InPlace, Library, LumpId, Parts};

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PixelFormat {
    #[default]
    Rgb565,
    /// The palette index, whichever palette is shown.
    Index,
}

/// The pixels of one palette, unlit and through each colormap, so that lighting and converting
/// a texel take one look-up together.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Shades {
    pub palette: Shade,
    pub lit: [Shade; COLORMAPS],
}

impl Shades {
    /// A vector of one, which is filled where it lies: it is larger than a small chip's stack.
    #[cold]
    fn build(palette: &Shade, index: impl Fn(usize, usize) -> usize) -> Result<Vec<Self>, OutOfMemory> {
        let mut built = bytemuck::try_zeroed_vec::<Self>(1).or(Err(OutOfMemory))?;
        built[0].palette = *palette;
        for (map, shade) in built[0].lit.iter_mut().enumerate() {
            shade.iter_mut().enumerate().for_each(|(texel, pixel)| *pixel = palette[index(map, texel) % 256]);
        }
        Ok(built)
    }
}

/// What a [`Canvas`](crate::Canvas) draws with.
#[derive(Clone, Copy)]
pub struct Paints<'a> {
    pub(crate) pixels: &'a Shades,
    /// The same colormaps, giving palette indices.
    pub(crate) indices: &'a Shades,
}

/// A game's palettes and colormaps.
#[derive(Default)]
pub struct Colors {
    palettes: Array<[[u8; 3]; 256]>,
    /// Just one.
    indices: Array<Shades>,
    /// In an in-place pack, one for each palette at gamma 0.
    ready: Array<Shades>,
    format: PixelFormat,
    gamma: u8,
    /// Built on first use and kept: damage and pickups change the palette on most of their tics.
    built: [Vec<Shades>; PALETTES],
}

impl InPlace for Colors {
    fn parts(&mut self, parts: &mut impl Parts) {
        parts.array(&mut self.palettes);
        parts.array(&mut self.indices);
        parts.array(&mut self.ready);
    }
}

impl Colors {
    /// The lump that holds them in an in-place pack.
    pub const LUMP: &str = "COLORMAP";

    /// Reads the PLAYPAL and COLORMAP lumps.
    pub fn load(
        library: &Library,
        playpal: LumpId,
        colormap: LumpId,
        format: PixelFormat,
    ) -> Result<Self, wad::Error> {
        if let Some(colors) = library.laid_out(Self::LUMP) {
            return Ok(Self { format, ..colors });
        }
        let mut palettes = alloc::vec![[[0; 3]; 256]; (library.size(playpal) / 768).clamp(1, PALETTES)];
        library.read_at(playpal, 0, palettes.as_flattened_mut().as_flattened_mut())?;
        let mut colormaps = alloc::vec![[0; 256]; COLORMAPS];
        library.read_at(colormap, 0, colormaps.as_flattened_mut())?;
        let indices = Shades::build(&INDICES, |map, texel| colormaps[map][texel].into());
        let indices =
            indices.map_err(|_| library.error(colormap, Cause::OutOfMemory(size_of::<Shades>())))?;
        Ok(Self { palettes: palettes.into(), indices: indices.into(), format, ..Self::default() })
    }

    /// Palette indices as they are, through every colormap.
    pub(crate) fn unlit() -> Result<Self, OutOfMemory> {
        let indices = Shades::build(&INDICES, |_, texel| texel)?.into();
        Ok(Self { indices, format: PixelFormat::Index, ..Self::default() })
    }

    /// Builds the shades of every palette, for an in-place pack.
    pub fn make_ready(&mut self) -> Result<(), OutOfMemory> {
        let all = (0..PALETTES).map(|palette| self.build(palette)).collect::<Result<Vec<_>, _>>()?;
        self.ready = all.concat().into();
        Ok(())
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
        let colors = self.palettes.get(palette).unwrap_or(&self.palettes[0]);
        core::array::from_fn(|index| {
            let [red, green, blue] = colors[index].map(|value| u16::from(brighten(value, self.gamma)));
            (red >> 3) << 11 | (green >> 2) << 5 | blue >> 3
        })
    }

    /// What to draw with while one of PLAYPAL's palettes is shown. An in-place game has room to
    /// build the shades of one palette at most, and without that room it does without gamma.
    pub fn paints(&mut self, palette: usize) -> Result<Paints<'_>, OutOfMemory> {
        let palette = if palette < PALETTES { palette } else { 0 };
        let is_ready = self.format == PixelFormat::Index || self.gamma == 0 && !self.ready.is_empty();
        if !is_ready && self.built[palette].is_empty() {
            if !self.ready.is_empty() {
                self.built = Default::default();
            }
            self.built[palette] = self.build(palette).unwrap_or_default();
        }
        let indices = &self.indices[0];
        let pixels = match self.format {
            PixelFormat::Index => indices,
            PixelFormat::Rgb565 => {
                self.built[palette].first().or(self.ready.get(palette)).ok_or(OutOfMemory)?
            }
        };
        Ok(Paints { pixels, indices })
    }

    #[inline(never)]
    fn build(&self, palette: usize) -> Result<Vec<Shades>, OutOfMemory> {
        let colormaps = &self.indices[0].lit;
        Shades::build(&self.rgb565(palette), |map, texel| colormaps[map][texel].into())
    }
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
