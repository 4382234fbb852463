//! The SD card protocol, partitions and files.

#![no_std]
