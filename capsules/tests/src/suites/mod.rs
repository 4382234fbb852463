//! Tests with fake devices and puppet processes. Commands and upcalls are written as the numbers of
//! `docs/syscalls.md`, since those are what must not change.

suites!(
    loader, syscalls, alarm, console, processes, pins, i2c, display, screen, audio, touch, keys, serial,
    gt967, jd9168s, sd_card, flash, fuzz
);
