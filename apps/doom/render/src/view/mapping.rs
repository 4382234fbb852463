//! Projects a wall: its scale and its texture's column in each column of the screen.

use core::ops::Range;

use doom_world::{Angle, FINE_ANGLES, Fixed, Point, Sector, Seg, Side, arctangent, sine};

use super::Stage;
use super::light::Level;
use super::trig::{Factor, QUARTER_TURN, TANGENTS};

const MIN_SCALE: Fixed = Fixed(256);
const MAX_SCALE: Fixed = Fixed::from_int(64);

/// A seg that faces the eye.
pub struct Sighting<'a> {
    pub seg: &'a Seg,
    pub index: u16,
    pub to_start: Angle,
}

/// How a wall's texture falls on the columns of the screen.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Mapping {
    /// Pixels to a texel, carried back to column 0, and its change with each column.
    scale: Fixed,
    pub scale_step: Fixed,
    /// How far the wall's line passes from the eye, and where in the texture it is nearest.
    distance: Fixed,
    nearest_texel: Fixed,
    /// The place in [`TANGENTS`] of the line of sight, as seen from the wall's normal.
    slant: i16,
    pub level: Level,
}

impl Mapping {
    #[inline]
    pub fn scale_at(&self, column: usize) -> Fixed {
        self.scale + self.scale_step * column as i32
    }

    /// The texture's column in a column of the screen that has this bearing. `None` where the
    /// wall is so nearly edge on that vanilla runs off the end of its table.
    #[inline]
    pub fn texel_at(&self, bearing: i16) -> Option<i32> {
        let slope = *TANGENTS.get((i32::from(self.slant) - i32::from(bearing)) as usize)?;
        Some((self.nearest_texel - Factor::new(self.distance).times(slope)).to_int())
    }
}

/// Texels to a pixel.
#[inline]
pub fn texel_step(scale: Fixed) -> Fixed {
    Fixed((u32::MAX / (scale.0 as u32).max(1)) as i32)
}

/// The wall's mapping, and its scale in the last column before that was rounded into a step.
#[inline]
pub fn project(
    stage: &Stage,
    sighting: &Sighting,
    side: &Side,
    front: &Sector,
    columns: Range<usize>,
) -> (Mapping, Fixed) {
    let seg = sighting.seg;
    let normal = seg.angle() + Angle::DEG_90;
    let from_normal = normal - sighting.to_start;
    let skew = from_normal.min(-from_normal).min(Angle::DEG_90);
    let to_start = length(seg.start.point() - stage.eye());
    let distance = to_start * (Angle::DEG_90 - skew).sin();
    let along = to_start * skew.sin();
    let nearest_texel = if from_normal < Angle::DEG_180 { -along } else { along };

    let slant = (Angle::DEG_90 + stage.angle() - normal).fine();
    let first_scale = scale(stage, slant, distance, columns.start);
    let (last_scale, scale_step) = match columns.len() - 1 {
        0 => (first_scale, Fixed::ZERO),
        steps => {
            let last_scale = scale(stage, slant, distance, columns.end - 1);
            (last_scale, (last_scale - first_scale) / steps as i32)
        }
    };
    let mapping = Mapping {
        scale: first_scale - scale_step * columns.start as i32,
        scale_step,
        distance,
        nearest_texel: nearest_texel + side.x_offset.into() + seg.offset.into(),
        slant: ((FINE_ANGLES + 3 * QUARTER_TURN - 1 - slant) % FINE_ANGLES) as i16 - QUARTER_TURN as i16,
        level: stage.lighting.of_wall(front.light, seg),
    };
    (mapping, last_scale)
}

/// Pixels to a texel where a column's ray meets a wall.
#[inline(never)]
fn scale(stage: &Stage, slant: usize, distance: Fixed, column: usize) -> Fixed {
    let projection = stage.projection;
    let fine = slant.wrapping_add_signed(projection.bearings[column].into()) % FINE_ANGLES;
    let numerator = sine(fine) * projection.focal_length.to_int();
    let denominator = distance * Fixed(projection.cosines[column].into());
    if denominator > numerator >> 16 {
        (numerator / denominator).clamp(MIN_SCALE, MAX_SCALE)
    } else {
        MAX_SCALE
    }
}

/// The length of a vector, by way of its angle.
#[inline]
fn length(vector: Point) -> Fixed {
    let (x, y) = (vector.x.abs(), vector.y.abs());
    let (long, short) = (x.max(y), x.min(y));
    let slope = if long.is_zero() { 0 } else { (short / long).0 as usize >> 5 };
    long / (arctangent(slope) + Angle::DEG_90).sin()
}
