//! The runtime and system calls of a Hellcat app.

#![no_std]
