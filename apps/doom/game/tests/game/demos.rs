//! The 56 demos of `data/demos.tsv`, against digests of what the original computes and draws.

use crc32fast::Hasher;
use doom_game::MemoryHost;
use doom_game::trace::Tracer;

use crate::support::*;

pub struct Demo {
    pub name: &'static str,
    pub tracer: Tracer,
    pub card: MemoryHost,
    /// The number of tics, and the CRCs of the trace's first 16 columns and of its last 3.
    digest: String,
}

pub fn demos(wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Demo> {
    demos_on(card, wanted)
}

fn demos_on(card: impl Fn(&str) -> MemoryHost, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Demo> {
    include_str!("../data/demos.tsv").lines().skip(1).filter(move |line| wanted(line)).map(move |line| {
        let [name, game, add_on, demo, digest] = line.splitn(5, '\t').collect::<Vec<_>>().try_into().unwrap();
        let (mut card, mut arguments) = (card(game), vec!["-timedemo", demo]);
        for file in [add_on, demo].into_iter().filter(|file| file.contains('/')) {
            card = with(card, file, data(file));
        }
        arguments.extend(Some(add_on).filter(|&file| file != "-"));
        Demo { name, tracer: Tracer::new(&arguments, &mut card).unwrap(), card, digest: digest.into() }
    })
}

fn check(demos: impl Iterator<Item = Demo>, count: usize) {
    let mut checked = 0;
    for Demo { name, mut tracer, mut card, digest } in demos {
        let (mut tics, mut states, mut pictures) = (0, Hasher::new(), Hasher::new());
        while let Some(state) = tracer.tick(&mut card).unwrap() {
            states.update((state + "\n").as_bytes());
            pictures.update((tracer.draw().unwrap() + "\n").as_bytes());
            tics += 1;
        }
        assert_eq!(
            format!("{tics}\t{:08x}\t{:08x}", states.finalize(), pictures.finalize()),
            digest,
            "{name}"
        );
        checked += 1;
    }
    assert_eq!(checked, count);
}

#[test]
fn shareware() {
    check(demos(|name| name.starts_with("doom1")), 9);
}

#[test]
fn freedoom_1() {
    check(demos(|name| name.starts_with("freedoom1")), 16);
}

#[test]
fn freedoom_2() {
    check(demos(|name| name.starts_with("freedoom2")), 31);
}

/// A pack does not record which of its bytes vanilla leaves undefined, so it has a checksum for every picture.
#[test]
fn shareware_plays_alike_in_place() {
    let (pack, is_shareware) = (in_place(SHAREWARE, &[]), |line: &str| line.starts_with("doom1"));
    let packed =
        demos_on(|game| with(MemoryHost::default(), &format!("/{game}"), pack.clone()), is_shareware);
    let mut tics = 0;
    for (mut packed, mut plain) in packed.zip(demos(is_shareware)) {
        while let Some(state) = plain.tracer.tick(&mut plain.card).unwrap() {
            assert_eq!(packed.tracer.tick(&mut packed.card).unwrap().as_ref(), Some(&state));
            let (ours, expected) = (packed.tracer.draw().unwrap(), plain.tracer.draw().unwrap());
            let is_alike = |(ours, expected)| expected == "-" || ours == expected;
            assert!(ours.split('\t').zip(expected.split('\t')).all(is_alike), "{}: {state}", plain.name);
            tics += 1;
        }
    }
    assert!(tics > 20_000, "{tics}");
}
