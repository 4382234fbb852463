//! A long linked game.

mod support;

use support::linked::{Party, romp};

#[test]
fn four_boards_play_ten_thousand_tics_over_bad_wires_and_end_in_one_state() {
    // 10,000 tics take 285.7 s. The rest is for the start, and for the demo's last piece.
    const SECONDS: u32 = 290;
    Party::of(4).play(SECONDS, "-record game", &romp(4, SECONDS)).assert_well_played(10_000);
}
