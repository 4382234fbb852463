mod bad_input;
mod demos;
mod in_place;
mod linked;
mod patches;
mod playing;
mod saves;
mod sketch;
mod stencil;
#[path = "../support/mod.rs"]
mod support;
