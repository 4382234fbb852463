//! Seeded rings of boards on bad wires.

use std::time::Duration;

use fastrand::Rng;
use link::{Ending, Link, Noise, Ring, SILENCE, Stance};

const MILLISECOND: Duration = Duration::from_millis(1);
const STEP: Duration = Duration::from_nanos(1_000_000_000 / 35);

type Input = [u8; 5];

struct Board {
    link: Link<5>,
    noise: Noise,
    /// Until then it is off.
    wakes_at: Duration,
    /// Until then it serves the ring, but takes no step.
    next_step: Duration,
    /// By how many parts in a million its clock is fast.
    drift: u32,
    is_heard: bool,
    given: Vec<Input>,
    played: Vec<[Option<Input>; 4]>,
    /// What its checks are off by.
    error: u16,
}

impl Board {
    fn seat(&mut self) -> usize {
        self.link.lockstep().expect("a game").seat()
    }

    fn ending(&mut self) -> Option<Ending> {
        self.link.lockstep().expect("a game").ending()
    }

    fn play(&mut self, now: Duration, random: &mut Rng) {
        let Some(game) = self.link.lockstep().filter(|_| now >= self.next_step) else { return };
        if game.wants_input() {
            self.given.push([(); 5].map(|()| random.u8(..)));
            game.submit(self.given[self.given.len() - 1], game.step() as u16 ^ self.error);
        }
        if let Some(inputs) = game.advance() {
            self.played.push(inputs);
            self.next_step = self.next_step.max(now.saturating_sub(2 * STEP)) + STEP;
        }
    }
}

struct Table {
    boards: Vec<Board>,
    now: Duration,
    random: Rng,
}

impl Table {
    /// Boards with the same seed, switched on at the same instant.
    fn of(count: usize, rate: f64, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut drifts = Vec::from_iter(0..50);
        random.shuffle(&mut drifts);
        let board = |&drift| Board {
            link: Link::new(7),
            noise: Noise::new(rate, random.u64(..)),
            wakes_at: Duration::ZERO,
            next_step: Duration::ZERO,
            drift,
            is_heard: true,
            given: Vec::new(),
            played: Vec::new(),
            error: 0,
        };
        Self { boards: drifts[..count].iter().map(board).collect(), now: Duration::ZERO, random }
    }

    fn playing(count: usize, rate: f64, seed: u64) -> Self {
        let mut table = Self::of(count, rate, seed);
        for (index, board) in table.boards.iter_mut().enumerate() {
            let lobby = board.link.lobby().unwrap();
            lobby.propose([index as u8; 8]);
            lobby.show(&[], Stance::Eager);
        }
        table.run(3000);
        assert!(table.boards.iter().all(|board| !board.played.is_empty()), "seed {seed}");
        table
    }

    fn run(&mut self, milliseconds: u64) {
        for _ in 0..milliseconds {
            self.now += MILLISECOND;
            let clock = |board: &Board| {
                self.now.checked_sub(board.wakes_at).map(|time| time + time * board.drift / 1_000_000)
            };
            let mut wires = vec![Vec::new(); self.boards.len()];
            for (board, wire) in self.boards.iter_mut().zip(&mut wires) {
                let Some(time) = clock(board) else { continue };
                board.play(self.now, &mut self.random);
                board.link.transmit(time, wire);
                *wire = if board.is_heard { board.noise.carry(wire) } else { Vec::new() };
            }
            wires.rotate_right(1);
            for (board, wire) in self.boards.iter_mut().zip(&wires) {
                clock(board).into_iter().for_each(|time| board.link.receive(time, wire));
            }
        }
    }

    #[track_caller]
    fn assert_numbered(&mut self, seed: u64) {
        let (count, mut last) = (self.boards.len(), None);
        for (index, board) in self.boards.iter_mut().enumerate() {
            let ring = board.link.lobby().unwrap().ring();
            let Ring::Closed { seat, boards } = ring else { panic!("seed {seed}: {ring:?}") };
            assert_eq!((boards.len(), boards[seat].0), (count, &[index as u8][..]), "seed {seed}");
            assert!(last.replace(seat).is_none_or(|last| seat == (last + 1) % count), "seed {seed}");
        }
    }

    fn show_cards(&mut self) {
        for (index, board) in self.boards.iter_mut().enumerate() {
            board.link.lobby().unwrap().show(&[index as u8], Stance::Ready);
        }
    }

    /// Every board has played what each one gave, a step later, and nothing else.
    #[track_caller]
    fn assert_faithful(&mut self) {
        for giver in 0..self.boards.len() {
            let seat = self.boards[giver].seat();
            for board in &self.boards {
                for (step, inputs) in board.played.iter().enumerate().skip(1) {
                    assert_eq!(inputs[seat].as_ref(), self.boards[giver].given.get(step - 1));
                }
            }
        }
    }

    fn steps(&self) -> Vec<usize> {
        self.boards.iter().map(|board| board.played.len()).collect()
    }
}

fn sizes_and_seeds(rounds: u64) -> impl Iterator<Item = (usize, u64)> {
    (0..3 * rounds).map(|seed| (2 + seed as usize % 3, seed))
}

#[test]
fn identical_boards_that_start_at_the_same_instant_number_themselves() {
    for (count, seed) in sizes_and_seeds(30) {
        let mut table = Table::of(count, 0.0, seed);
        table.show_cards();
        table.run(1000);
        table.assert_numbered(seed);
    }
}

#[test]
fn boards_may_come_in_any_order_and_start_again() {
    for (count, seed) in sizes_and_seeds(20) {
        let mut table = Table::of(count, 0.001, seed);
        table.boards.iter_mut().for_each(|board| board.wakes_at = MILLISECOND * table.random.u32(..2000));
        table.show_cards();
        table.run(3500);
        table.assert_numbered(seed);

        table.boards[0].link = Link::new(seed);
        table.show_cards();
        table.run(1500);
        table.assert_numbered(seed);
    }
}

#[test]
fn what_is_no_ring_of_two_to_four_is_told_apart() {
    let ring_of = |count, change: fn(&mut Table), expected: Ring| {
        let mut table = Table::of(count, 0.0, 1);
        table.run(1000);
        change(&mut table);
        table.run(1500);
        assert_eq!(table.boards[0].link.lobby().unwrap().ring(), expected);
    };
    ring_of(1, |_| {}, Ring::Open(0));
    ring_of(5, |_| {}, Ring::TooLarge);
    ring_of(3, |table| table.boards[0].is_heard = false, Ring::Open(2));

    let plain = [link::VERSION + 1, 0];
    let (mut frame, mut link) = ([0; 8], Link::<5>::new(0));
    cobs::encode(&[&plain[..], &crc32fast::hash(&plain).to_le_bytes()].concat(), &mut frame);
    link.receive(Duration::ZERO, &frame);
    assert_eq!(link.lobby().unwrap().ring(), Ring::OtherVersion);
}

#[test]
fn a_game_starts_when_all_are_ready_on_the_terms_last_proposed() {
    for (count, seed) in sizes_and_seeds(5) {
        let mut table = Table::of(count, 0.001, seed);
        for (index, stance) in [(0, Stance::Eager), (1, Stance::Unready)] {
            table.boards[2..].iter_mut().for_each(|it| it.link.lobby().unwrap().show(&[], Stance::Ready));
            let lobby = table.boards[index].link.lobby().unwrap();
            lobby.show(&[], stance);
            lobby.propose([9 - index as u8; 8]);
            table.run(1500);
        }
        table.boards[1].link.lobby().expect("no game yet").show(&[], Stance::Ready);
        table.run(1000);
        for board in &mut table.boards {
            assert_eq!(board.link.lockstep().map(|game| (game.terms(), game.seats())), Some(([8; 8], count)));
        }
    }
}

#[test]
fn twins_that_are_eager_from_the_first_instant_all_get_into_the_game() {
    sizes_and_seeds(200).for_each(|(count, seed)| Table::playing(count, 0.01, seed).assert_faithful());
}

#[test]
fn an_hour_at_one_damaged_byte_in_a_thousand_loses_nothing_and_no_time() {
    let mut table = Table::playing(4, 0.001, 0);
    let before = table.steps()[0];
    table.run(3_600_000);
    table.assert_faithful();
    assert!(table.steps()[0] - before >= 35 * 3600 - 35, "{:?}", table.steps());
    assert!(table.boards.iter().all(|board| board.noise.damaged > 10_000));
}

#[test]
fn far_worse_wires_and_long_stalls_only_cost_time() {
    for (count, seed) in sizes_and_seeds(4) {
        let mut table = Table::playing(count, 0.01, seed);
        for _ in 0..4 {
            let stalled = table.random.usize(..count);
            table.boards[stalled].next_step = table.now + 2 * SILENCE;
            table.run(5000);
            let seat = table.boards[stalled].seat();
            assert_eq!(table.boards[(stalled + 1) % count].link.lockstep().unwrap().awaited(), Some(seat));
            table.run(5000);
        }
        table.assert_faithful();
        assert!(table.steps().iter().all(|&steps| steps > 300), "seed {seed}: {:?}", table.steps());
    }
}

#[test]
fn the_others_go_on_as_one_after_another_leaves() {
    for (count, seed) in sizes_and_seeds(10) {
        let mut table = Table::playing(count, 0.003, seed);
        let mut order = Vec::from_iter(0..count);
        table.random.shuffle(&mut order);
        let last = order.pop().unwrap();
        for leaver in order {
            table.boards[leaver].link.lockstep().unwrap().leave();
            let (before, pause) = (table.steps()[last], table.random.u64(1..10_000));
            table.run(pause);
            assert!((table.steps()[last] - before + 5) as u64 > pause * 33 / 1000, "seed {seed}");
        }
        table.run(5000);
        table.assert_faithful();
        assert_eq!(table.boards[last].played.last().unwrap().iter().flatten().count(), 1);
        assert!(table.boards.iter_mut().all(|it| it.link.deadline().is_none() && it.ending().is_none()));
    }
}

#[test]
fn every_board_names_the_one_that_fell_silent() {
    for (count, seed) in sizes_and_seeds(10) {
        let mut table = Table::playing(count, 0.001, seed);
        let cut = table.random.usize(..count);
        table.boards[cut].is_heard = false;
        table.run(SILENCE.as_millis() as u64 + 200);
        let ending = Some(Ending::Silent(table.boards[cut].seat()));
        table.boards.iter_mut().for_each(|board| assert_eq!(board.ending(), ending, "seed {seed}"));
        table.assert_faithful();
    }
}

#[test]
fn every_board_names_the_one_that_diverged() {
    for (count, seed) in sizes_and_seeds(10) {
        let mut table = Table::playing(count, 0.001, seed);
        let odd = table.random.usize(..count);
        table.boards[odd].error = 1 << table.random.u8(..16);
        table.run(300);
        // Of two, nobody can tell which.
        let ending = Some(Ending::Diverged(if count == 2 { 1 } else { table.boards[odd].seat() }));
        table.boards.iter_mut().for_each(|board| assert_eq!(board.ending(), ending, "seed {seed}"));
    }
}

#[test]
fn frames_with_a_good_checksum_and_any_content_do_no_harm() {
    for (count, seed) in sizes_and_seeds(20) {
        let mut table =
            if seed % 2 == 0 { Table::playing(count, 0.0, seed) } else { Table::of(count, 0.0, seed) };
        for _ in 0..200 {
            table.run(5);
            let mut sent = Vec::new();
            table.boards[0].link.transmit(table.now + STEP, &mut sent);
            let Some(stuffed) = sent.rsplit_mut(|&byte| byte == 0).nth(1) else { continue };
            let length = cobs::decode_in_place(stuffed).unwrap() - 4;
            let mut plain = stuffed[..length].to_vec();
            plain[table.random.usize(1..length)] = table.random.u8(..);
            plain.resize(table.random.usize(2..2 * length), table.random.u8(..));
            plain.extend(crc32fast::hash(&plain).to_le_bytes());
            let mut frame = [0; 1024];
            cobs::encode(&plain, &mut frame);
            table.boards[1].link.receive(table.now, &frame);
        }
        table.run(100);
    }
}
