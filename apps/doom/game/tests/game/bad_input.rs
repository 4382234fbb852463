//! Files that are odd, foreign or damaged.

use doom_game::{Control::*, MemoryHost, Screen, Stage};
use doom_world::Edition;

use crate::support::*;

#[track_caller]
fn refusal(card: MemoryHost, arguments: &str) -> String {
    let outcome = Console::try_boot(card, arguments)
        .and_then(|mut console| (0..50).try_for_each(|_| console.try_tick()));
    outcome.expect_err("a refusal").to_string()
}

fn with_map(change: impl FnOnce(&mut Lumps)) -> MemoryHost {
    let mut lumps = map_of(SHAREWARE, "E1M1");
    change(&mut lumps);
    with(card(SHAREWARE), "/map.wad", build(&lumps))
}

#[test]
fn a_game_is_known_by_its_lumps() {
    for (game, edition) in
        [(SHAREWARE, Edition::Shareware), (FREEDOOM_1, Edition::Ultimate), (FREEDOOM_2, Edition::Doom2)]
    {
        let disguised = with(MemoryHost::default(), "/TNT.WAD", [b"P", &wad(game)[1..]].concat());
        let cluttered =
            with(with(disguised, "/._TNT.WAD", [0; 99]), "/A.wad", build(&map_of(SHAREWARE, "E1M1")));
        let console = Console::boot(cluttered, "-warp 1");
        assert_eq!((console.world().edition, &*console.card.console[0]), (edition, "WAD /TNT.WAD"));
    }
}

#[test]
fn an_add_on_gets_the_game_that_its_maps_are_for() {
    let cards = with(card(SHAREWARE), "/more.wad", data("wads/arena2.wad"));
    assert_eq!(
        refusal(cards.clone(), "/more.wad"),
        "/more.wad: this is only an add-on: it needs doom2.wad or freedoom2.wad on the card as well"
    );
    assert!(Console::boot(with(cards, "/z.wad", wad(FREEDOOM_2)), "/more.wad").has_said("WAD /z.wad"));
}

#[test]
fn files_that_cannot_be_played_are_refused_by_name() {
    let alone = |bytes: Vec<u8>| refusal(with(MemoryHost::default(), "/x.wad", bytes), "");
    assert!(refusal(MemoryHost::default(), "").starts_with("there is no game WAD"));
    assert!(alone(wad(SHAREWARE)[..1 << 20].into()).starts_with("/x.wad: the file is cut short"));
    assert_eq!(
        alone(build(&vec![("MUS_E1M1".into(), vec![0])])),
        "/x.wad: this WAD is for Heretic, not for Doom"
    );
    assert_eq!(refusal(card(SHAREWARE), "-file /no.wad"), "/no.wad: there is no such file");
    assert_eq!(refusal(card(SHAREWARE), "-warp 2 -turbo"), "there is no option -turbo");
    for (bytes, cause) in [
        (&b"Dear diary,"[..], "this is not a WAD, a DeHackEd patch or a demo"),
        (b"\x89PNG\0", "this is not a WAD, a DeHackEd patch or a demo"),
        (b"m\x02\x01", "damaged: too short for a demo"),
        (b"m\x02\x01\x01\0\0\0\0\0\x01\0\0\0\x32\0\0\0\x32", "damaged: the demo is cut short"),
    ] {
        assert_eq!(refusal(with(card(SHAREWARE), "/x", bytes), "/x"), format!("/x: {cause}"));
    }
}

#[test]
fn maps_that_cannot_be_played_are_refused_by_name() {
    type Change = fn(&mut Lumps);
    let cases: [(Change, &str); 8] = [
        (|map| map.push(("BEHAVIOR".into(), vec![])), "this is a Hexen map"),
        (|map| map[1].0 = "TEXTMAP".into(), "this is a UDMF map"),
        (|map| lump(map, "LINEDEFS")[6..10].copy_from_slice(&[242, 0, 1, 0]), "this is a Boom map"),
        (|map| lump(map, "NODES")[..4].copy_from_slice(b"XNOD"), "this is a ZDoom or Boom"),
        (|map| lump(map, "NODES")[24..26].fill(0), "damaged: its BSP tree has a loop"),
        (|map| lump(map, "VERTEXES").truncate(40), "damaged: a line refers to a vertex"),
        (|map| lump(map, "THINGS").clear(), "it has no start for the player"),
        (|map| lump(map, "SECTORS").resize(26 << 15, 0), "it has more than 32767 SECTORS"),
    ];
    for (change, cause) in cases {
        let message = refusal(with_map(change), "/map.wad -warp 1");
        assert!(message.starts_with(&format!("/map.wad: E1M1: {cause}")), "{message}");
    }
}

#[test]
fn a_bad_map_chosen_from_the_menu_is_reported_and_the_title_comes_back() {
    let mut console = Console::boot(with_map(|map| lump(map, "SEGS").clear()), "/map.wad");
    console.press(&[Menu, Enter, Enter, Enter]);
    console.run(WIPE_TICS);
    assert!(console.has_said("error: /map.wad: E1M1: damaged"));
    assert_eq!((console.game.screen(), console.game.stage()), (Screen::Prompt, Stage::Title));
}

#[test]
fn what_is_missing_from_a_map_is_named_once_and_the_rest_is_played() {
    let card = with_map(|map| {
        lump(map, "REJECT").truncate(3);
        lump(map, "THINGS").extend([0, 0, 0, 0, 0, 0, 0x39, 0x30, 7, 0].repeat(2));
        lump(map, "SIDEDEFS")
            .chunks_mut(30)
            .take(9)
            .for_each(|side| side[20..28].copy_from_slice(b"NOWHERE\0"));
    });
    let mut console = Console::boot(card, "/map.wad -warp 1");
    console.hold(Up, 50);
    console.picture();
    assert_eq!(
        console.card.console[2..],
        [
            "warning: E1M1: there is no texture NOWHERE",
            "warning: E1M1: things of the unknown type 12345 are left out"
        ]
    );
}

/// A picture of one colour for each column.
fn stripes(colours: impl ExactSizeIterator<Item = u8>) -> Vec<u8> {
    let width = colours.len();
    let mut bytes = [width as u16, 200, 0, 0].map(u16::to_le_bytes).concat();
    bytes.extend((0..width).flat_map(|x| ((8 + 4 * width + 205 * x) as u32).to_le_bytes()));
    colours.for_each(|colour| bytes.extend([&[0, 200, 0][..], &[colour; 200], &[0, 0xff]].concat()));
    bytes
}

#[test]
fn a_wide_title_is_cropped_to_its_middle_and_a_missing_one_replaced() {
    let title = |name: &str, picture: Vec<u8>| {
        let mut lumps = lumps_of(SHAREWARE);
        lumps.retain(|lump| lump.0 != "TITLEPIC");
        lumps.push((name.into(), picture));
        Console::boot(with(MemoryHost::default(), "/doom.wad", build(&lumps)), "").picture()
    };
    let plain = title("TITLEPIC", stripes((53..373).map(|x| x as u8)));
    assert!(plain[0] != plain[100] && plain == title("TITLEPIC", stripes((0..426).map(|x| x as u8))));
    assert!(plain == title("DMENUPIC", stripes((53..373).map(|x| x as u8))));
}
