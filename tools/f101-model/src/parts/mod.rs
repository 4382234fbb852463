//! The parts on the board.

pub mod card;
pub mod gt967;
pub mod nor;
pub mod panel;
