mod bad_input;
mod demos;
mod patches;
mod playing;
mod saves;
#[path = "../support/mod.rs"]
mod support;
