//! Everything that is drawn, but for the 3D view and the menus.

mod automap;
mod cast;
mod face;
mod finale;
mod intermission;
mod message;
mod status_bar;
mod tally;
mod wipe;
mod world_map;

pub use automap::Automap;
pub use cast::Cast;
pub use face::Face;
pub use finale::{Ending, Story};
pub use intermission::{Intermission, Route};
pub use message::Message;
pub use status_bar::{BAR_TOP, StatusBar};
pub use wipe::Wipe;
