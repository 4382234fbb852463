//! Boards on a ring, through `hellcat run --players`.

mod support;

use std::fs;

use support::linked::{GAME, Party, romp};
use support::player::middle_of_row;
use support::{error_of, hellcat, wad};

/// The game's WAD, with these bits flipped in the first barrel of its first map.
fn give_changed_game(party: &Party, player: usize, change: &[u8]) {
    let mut bytes = fs::read(wad(GAME)).unwrap();
    let library = wad::Library::open(GAME, std::rc::Rc::<[u8]>::from(&bytes[..])).unwrap();
    let things = library.read(library.find_all("THINGS")[0]).unwrap();
    let barrel = things.chunks(10).position(|thing| thing[6..8] == 2035_u16.to_le_bytes()).unwrap();
    let place = memchr::memmem::find(&bytes, &things).unwrap() + 10 * barrel;
    bytes[place..].iter_mut().zip(change).for_each(|(byte, flips)| *byte ^= flips);
    let path = party.folder.path().join(GAME);
    fs::write(&path, bytes).unwrap();
    party.give(player, &path);
}

#[test]
fn four_boards_play_together_with_nothing_to_set_up() {
    let party = Party::of(4).play(11, "-record game", &romp(4, 11));
    party.assert_well_played(250);
    let mut colours = [1, 2, 3, 4].map(|player| party.colour(player));
    colours.sort();
    assert_eq!(colours, ["Brown", "Green", "Grey", "Red"]);
    let picture = |player| fs::read(party.folder.path().join(format!("end-{player}.png"))).unwrap();
    assert!(picture(1) != picture(2), "each sees through their own eyes");
}

#[test]
fn a_deathmatch_is_set_up_by_touch() {
    // Who taps which row, and where: the second player the contest, the first the level and the skill, backwards.
    let taps = [(2, 1, 600), (1, 2, 950), (1, 3, 150), (2, 4, 600), (1, 0, 600)];
    let mut script = romp(2, 12);
    for ((player, row, x), time) in taps.into_iter().zip((1200..).step_by(300)) {
        let y = middle_of_row(row, 5);
        script += &format!("{time} player {player} touch 0 {x} {y}\n{} player {player} lift 0\n", time + 60);
    }
    let party = Party::of(2).play(12, "-net", &script);
    for player in [1, 2] {
        let line = party.lines(player, "doom: linked as ")[0];
        assert!(line.ends_with("of 2 players: Deathmatch, E1M2, Skill Easy, No monsters"), "{line}");
    }
    party.common_state(250);
}

#[test]
fn a_different_wad_is_named_and_no_game_starts() {
    let party = Party::of(2);
    give_changed_game(&party, 2, &[1]);
    let party = party.play(3, "", "");
    for player in [1, 2] {
        let errors = party.lines(player, "error: ");
        assert!(matches!(errors[..], [error] if error.ends_with(" has a different doom1.wad")), "{errors:?}");
        assert!(party.lines(player, "doom: linked").is_empty());
    }
}

#[test]
fn a_board_out_of_sync_is_named() {
    // CRC-32's own polynomial moves a barrel, and leaves the file's checksum as it was.
    let party = Party::of(3);
    give_changed_game(&party, 2, &[0x41, 0x06, 0x71, 0xDB, 0x01]);
    let party = party.play(5, "", "");
    for player in 1..=3 {
        let errors = party.lines(player, "error: ");
        let expected = format!("{}'s game is out of sync at tic ", party.colour(2));
        assert!(matches!(errors[..], [error] if error.starts_with(&expected)), "{errors:?}");
    }
}

#[test]
fn a_player_who_leaves_is_named_and_so_is_a_board_that_goes_off() {
    let script = "3500 player 2 key F7 down\n3600 player 2 key Y down\n4500 player 3 power-cut";
    let party = Party::of(3).play(8, "", script);
    let farewell = format!("doom: {} has left the game", party.colour(2));
    assert!([1, 3].iter().all(|&player| party.lines(player, &farewell).len() == 1));
    assert_eq!(party.lines(1, "error: the ring is broken: nothing comes from "), [party.colour(3)]);
}

#[test]
fn what_cannot_be_wired_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("script"), "5 player 3 eject").unwrap();
    let refusal = |flags: &str| error_of(hellcat("run").current_dir(&folder).args(flags.split(' ')));
    assert!(refusal("--players 2 --script script").contains("player 3"));
    assert!(refusal("--players 2 --board qemu-virt").contains("only the model"));
}
