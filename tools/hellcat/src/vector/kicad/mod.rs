//! A frame as a circuit board: in a file, or live in KiCad's editor.

pub mod client;
pub mod editor;
mod file;
mod items;
pub mod layout;
mod packages;
pub mod pool;
pub mod protobuf;

pub use file::write_board;
