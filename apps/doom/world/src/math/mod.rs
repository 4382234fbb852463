//! Doom's arithmetic. Everything wraps on overflow, as it did on the 386.

mod angle;
mod fixed;
mod geometry;
mod trig;

pub use angle::Angle;
pub use fixed::Fixed;
pub use geometry::{Point, Ray, Vertex};
pub use trig::{FINE_ANGLES, SLOPE_RANGE, arctangent, cosine, sine, tangent};
