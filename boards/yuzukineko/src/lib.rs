//! Wiring, memory map and policy of the YuzukiNeko board.

#![no_std]
