//! Several games on a ring of bad wires.

use std::time::Duration;

use doom_game::{Control, Event, Input, MemoryHost, Options, Screen, Stage, checksum};
use doom_world::{Contest, PlayerId, Skill};
use link::Noise;

use crate::support::*;

struct Party {
    consoles: Vec<Console>,
    /// Which boards are off.
    is_off: [bool; 4],
    noise: Noise,
    now: Duration,
}

impl Party {
    fn boot(boards: impl IntoIterator<Item = (MemoryHost, String)>) -> Self {
        let consoles = boards.into_iter().map(|(card, arguments)| Console::boot(card, &arguments)).collect();
        Self { consoles, is_off: [false; 4], noise: Noise::new(0.001, 1), now: Duration::ZERO }
    }

    /// In a level, with the boards in the order of their colours.
    fn playing(count: usize, game: &MemoryHost, arguments: &str) -> Self {
        let mut party = Self::boot(vec![(game.clone(), format!("{arguments} -net {count}")); count]);
        party.press(0, &[Control::Down, Control::Down, Control::Right]);
        party.run(32 + WIPE_TICS);
        let green = party.consoles.iter().position(|console| console.has_said("linked as Green"));
        party.consoles.rotate_left(green.expect("a game"));
        party
    }

    fn run(&mut self, tics: usize) {
        for _ in 0..tics {
            for (console, _) in self.consoles.iter_mut().zip(self.is_off).filter(|(_, is_off)| !is_off) {
                while console.game.is_examining() {
                    console.game.examine_files().unwrap();
                }
                console.run(1);
            }
            (0..28).for_each(|_| self.carry());
        }
    }

    fn carry(&mut self) {
        self.now += Duration::from_millis(1);
        let link_of = |index: usize| self.consoles[index].card.link.as_ref().filter(|_| !self.is_off[index]);
        for index in 0..self.consoles.len() {
            let mut bytes = Vec::new();
            link_of(index).inspect(|link| link.borrow_mut().transmit(self.now, &mut bytes));
            let arrival = self.now + Duration::from_nanos(100 * index as u64);
            let next = link_of((index + 1) % self.consoles.len());
            next.inspect(|link| link.borrow_mut().receive(arrival, &self.noise.carry(&bytes)));
        }
    }

    /// Each press takes a tic on all boards.
    fn press(&mut self, index: usize, controls: &[Control]) {
        for &control in controls {
            self.consoles[index].input(Input::Press(control));
            self.run(1);
            self.consoles[index].input(Input::Release(control));
        }
    }

    /// Everybody walks, turns, fires and uses at random.
    fn romp(&mut self, tics: usize) {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..tics / 5 {
            for console in &mut self.consoles {
                let control = [Control::Up, Control::Fire, Control::Use][random.usize(..3)];
                console.input(if random.u8(..3) > 0 {
                    Input::Press(control)
                } else {
                    Input::Release(control)
                });
                console.input(Input::Turn(random.i32(-5000..5000)));
            }
            self.run(5);
        }
    }

    fn times(&self) -> Vec<u32> {
        self.consoles.iter().map(|console| console.world().progress.time).collect()
    }

    #[track_caller]
    fn assert_reported(&self, index: usize, text: &str) {
        let console = &self.consoles[index];
        assert!(console.has_said(text), "{:?}", console.card.console);
        assert_eq!(console.game.screen(), Screen::Prompt);
    }

    #[track_caller]
    fn assert_in_sync(&self) {
        for console in &self.consoles {
            assert!(console.game.is_linked() && !console.has_said("error"), "{:?}", console.card.console);
        }
    }
}

fn add_on(change: impl FnOnce(&mut Lumps)) -> Vec<u8> {
    let mut map = map_of(SHAREWARE, "E1M1");
    change(&mut map);
    build(&map)
}

#[test]
fn a_deathmatch_is_the_same_everywhere_and_each_board_records_it() {
    let mut party = Party::playing(3, &card(SHAREWARE), "-altdeath -warp 1 2 -skill 4 -record match");
    party.romp(3000);
    party.assert_in_sync();
    let setup = party.consoles[0].world().setup;
    assert_eq!(party.consoles[0].level(), "E1M2");
    assert_eq!((setup.contest, setup.skill, setup.players().count()), (Contest::AltDeath, Skill::Hard, 3));

    // One leaves on the way, and the demo still fits.
    party.press(0, &[Control::EndGame, Control::Yes]);
    party.romp(500);
    let red = &mut party.consoles[2];
    let (tics, state, health) = (red.world().game_tics, checksum(red.world()), red.player().health);
    red.press(&[Control::EndGame, Control::Yes]);
    red.run(20);
    let mut replay = Console::boot(red.card.clone(), "-timedemo match");
    replay.run(tics as usize - 1);
    assert_eq!((checksum(replay.world()), replay.player().health), (state, health));
}

#[test]
fn the_lobby_is_worked_by_keys_from_any_board_and_whatever_each_was_doing() {
    use Control::*;
    let mut party = Party::boot(["", "-warp 3 -skill 5"].map(|it| (card(FREEDOOM_2), it.into())));
    party.run(500);
    party.press(0, &[Menu, Enter, Up, Up, Up, Enter, Enter]);
    assert_eq!(party.consoles[0].game.screen(), Screen::Prompt, "there is nobody to start with");
    party.press(1, &[Menu, Enter, Up, Up, Up, Enter]);
    party.run(20);
    party.press(0, &[Enter, Down, Right, Down, Left, Left, Left, Left]);
    party.run(10);
    party.press(1, &[Up, Right, Up, Right, Right, Up, Up, Up, Enter]);
    party.run(20 + WIPE_TICS);
    party.romp(200);
    party.assert_in_sync();
    for console in &party.consoles {
        assert!(
            console.has_said("of 2 players: Deathmatch, MAP31, Skill Easy, No monsters"),
            "{:?}",
            console.card.console
        );
    }
}

#[test]
fn menus_saves_and_cheats_leave_the_game_alone_and_a_pause_holds_all() {
    use Control::*;
    let mut party = Party::playing(2, &card(SHAREWARE), "");
    party.press(0, &[QuickSave, Load, Menu]);
    b"iddqd".iter().for_each(|&letter| party.consoles[1].input(Input::Character(letter)));
    let before = party.times();
    party.run(35);
    assert_eq!(party.times(), [before[0] + 35, before[1] + 35]);
    assert!(!party.consoles[1].player().is_god);
    assert!(party.consoles.iter().all(|console| console.card.files.len() == 1), "nothing is saved");

    party.press(0, &[Enter]);
    party.run(5);
    let paused = party.times();
    party.run(35);
    assert_eq!((party.times(), paused[0]), (paused.clone(), paused[1]));
    party.press(1, &[Pause]);
    party.run(35);
    assert!(party.times()[0] > paused[0] + 30);
    party.assert_in_sync();
}

#[test]
fn an_input_takes_effect_on_every_board_one_tic_later() {
    let mut party = Party::playing(4, &card(SHAREWARE), "");
    let angles = |party: &Party| {
        Vec::from_iter(party.consoles.iter().map(|it| it.world().body_of(PlayerId::Red).angle))
    };
    let before = angles(&party);
    party.consoles[3].input(Input::Turn(0x1234));
    party.run(1);
    assert_eq!(angles(&party), before);
    party.run(1);
    assert!(angles(&party).iter().all(|angle| angle.0 == before[0].0.wrapping_add(0x1234 << 16)));
}

#[test]
fn the_boards_go_through_an_intermission_together_though_one_stalls() {
    // The first player starts in front of the exit switch.
    let near_exit = add_on(|map| {
        let start = lump(map, "THINGS").as_chunks_mut::<10>().0.iter_mut().find(|it| it[6..8] == [1, 0]);
        start.unwrap()[..6].copy_from_slice([2944, -4768, 180].map(i16::to_le_bytes).as_flattened());
    });
    let mut party = Party::playing(2, &with(card(SHAREWARE), "/exit.wad", near_exit), "/exit.wad");
    party.press(0, &[Control::Use]);
    party.run(5);
    party.is_off[1] = true;
    party.run(70);
    party.is_off[1] = false;
    assert!(party.consoles.iter().all(|console| console.game.stage() == Stage::Intermission));
    party.romp(500);
    party.assert_in_sync();
    assert!(party.consoles.iter().all(|console| console.level() == "E1M2"));
}

#[test]
fn files_are_compared_by_content_and_named() {
    let (plain, moved) = (add_on(|_| {}), add_on(|map| lump(map, "THINGS")[0] ^= 1));
    let patch = |health: &str| format!("Misc 0\nInitial Health = {health}\n").into_bytes();
    let board = |path: &str, bytes: &[u8]| (with(card(SHAREWARE), path, bytes), format!("{path} -net 2"));
    let bare = || (card(SHAREWARE), "-net 2".into());
    for (boards, reports) in [
        ([board("/a.wad", &plain), board("/a.wad", &moved)], ["has a different a.wad"; 2]),
        ([board("/a.deh", &patch("50")), board("/a.deh", &patch("60"))], ["has a different a.deh"; 2]),
        ([board("/a.wad", &plain), bare()], ["lacks a.wad", "has a.wad, which you lack"]),
    ] {
        let mut party = Party::boot(boards);
        party.run(70);
        (0..2).for_each(|index| party.assert_reported(index, reports[index]));
        assert!(party.consoles.iter().all(|console| !console.game.is_linked()));
    }

    let dos_patch = String::from_utf8(patch("50")).unwrap().replace('\n', "\r\n");
    let mut party = Party::boot([board("/a.deh", &patch("50")), board("/B.DEH", dos_patch.as_bytes())]);
    party.run(100);
    party.assert_in_sync();
}

#[test]
fn the_others_go_on_until_one_who_has_left_breaks_the_ring() {
    let mut party = Party::playing(3, &card(SHAREWARE), "");
    party.press(1, &[Control::Quit, Control::Yes]);
    let before = party.consoles[0].world().progress.time;
    party.run(200);
    assert!(party.consoles[0].world().progress.time >= before + 198);
    assert!([0, 2].iter().all(|&index| party.consoles[index].has_said("Grey has left the game")));
    assert!(!party.consoles[1].events.contains(&Event::Quit), "it asks once more");

    party.press(1, &[Control::Yes]);
    party.run(WIPE_TICS);
    assert!(party.consoles[1].events.contains(&Event::Quit));
    party.is_off[1] = true;
    party.run(120);
    [0, 2]
        .into_iter()
        .for_each(|index| party.assert_reported(index, "Grey has quit, and the ring is broken"));
}

#[test]
fn the_last_player_needs_no_ring() {
    let mut party = Party::playing(2, &card(SHAREWARE), "");
    party.press(0, &[Control::Quit, Control::Yes]);
    party.run(5);
    assert!(party.consoles[0].events.contains(&Event::Quit));
    party.is_off[0] = true;
    party.run(350);
    assert!(party.consoles[1].world().progress.time > 350 && !party.consoles[1].has_said("error"));
}

#[test]
fn after_a_broken_ring_the_boards_can_link_again() {
    let mut party = Party::playing(2, &card(SHAREWARE), "");
    party.is_off[1] = true;
    party.run(120 + WIPE_TICS);
    party.assert_reported(0, "the ring is broken: nothing comes from Grey");
    (party.consoles[1], party.is_off[1]) = (Console::boot(card(SHAREWARE), "-net 2"), false);
    party.press(0, &[Control::Enter, Control::Menu, Control::Enter, Control::Up, Control::Enter]);
    party.run(150);
    assert!(
        party.consoles.iter().all(|console| console.game.is_linked() && console.world().progress.time > 50)
    );
}

#[test]
fn options_that_make_no_linked_game_are_refused() {
    for line in ["-net 1", "-net 5", "-deathmatch", "-net -vector", "-net 2 -loadgame 0", "-net -playdemo a"]
    {
        let error = Options::parse(line.split(' ')).unwrap_err().to_string();
        assert!(error.contains("-net"), "{line}: {error}");
    }
    let small = with(MemoryHost::default(), "/rom", in_place(SHAREWARE, &["E1M1"]));
    let error = Console::try_boot(small, "-iwad /rom -net 2").err().unwrap();
    assert!(error.to_string().contains("cannot be linked"));
}
