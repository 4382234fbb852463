//! Cuts the power at every sector write of a save and of a change of settings. It takes minutes.

mod support;

use test_cards::Format;

#[test]
fn on_fat32() {
    support::power_cuts::cut_at_every(1, Format::Fat32);
}

#[test]
fn on_exfat() {
    support::power_cuts::cut_at_every(1, Format::ExFat);
}
