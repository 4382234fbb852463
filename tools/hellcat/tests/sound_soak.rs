//! Ten minutes of level changes, saves and loads on a card that stalls at every write.

mod support;

#[test]
fn the_sound_never_breaks_in_ten_minutes() {
    let played = support::soak::play_maps(1..=32, 14);
    println!("{played:.0?} without an underrun");
    assert!(played.as_secs() >= 600);
}
