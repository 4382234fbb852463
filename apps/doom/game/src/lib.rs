//! Doom as a value: screens, menus and the flow between levels.

#![no_std]
