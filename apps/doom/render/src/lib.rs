//! The Doom renderer: the 3D view, and the surfaces that the 2D screens are drawn on.
//!
//! Pixels are always 16 bits, taken from [`Paints`]. Those are RGB565 for a panel, or the palette
//! indices themselves for comparing frames with vanilla's, so both run the same code.

#![no_std]
#![deny(unsafe_code)]

extern crate alloc;

mod audit;
mod cache;
mod canvas;
mod colors;
mod graphics;
mod prefetch;
mod renderer;
mod sheet;
mod sketch;
mod sprites;
mod surface;
mod texture;
mod tween;
mod view;

pub use audit::Audit;
pub use canvas::{Canvas, Dot, Resolution};
pub use colors::{Colors, GAMMA_LEVELS, Paints, PixelFormat};
pub use graphics::{Flat, Graphics, TEXELS};
pub use prefetch::{Showing, textures_shown};
pub use renderer::{Error, Renderer, SCREEN_SIZES};
pub use sheet::Sheet;
pub use sketch::{Class, Figure, Mark, Sketch, Stroke};
pub use sprites::SpriteIndex;
pub use surface::{Rect, Surface};

/// The size of the screen in the units that everything but the 3D view is drawn in.
pub const WIDTH: i32 = 320;
pub const HEIGHT: i32 = 200;
/// The status bar's first row.
pub const BAR_TOP: i32 = 168;
