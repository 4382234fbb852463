mod files;
mod protocol;
mod stream;
#[path = "../support/mod.rs"]
mod support;
