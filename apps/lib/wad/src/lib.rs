//! Streaming access to WAD files.

#![no_std]
