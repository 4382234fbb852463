use alloc::vec::Vec;

use capsules_media::keys::{DRIVER, Keys};
use kernel::hil::keys::KeyClient;
use kernel::puppet::Puppet;

use crate::bench::Bench;

tests!(keys_arrive_in_order, leaving_the_front_releases_keys, a_full_queue_loses_no_release);

fn events(app: &Puppet) -> Vec<(usize, bool)> {
    let results = core::iter::repeat_with(|| app.command(DRIVER, 1, 0, 0)).take_while(|result| result.is_success());
    results.map(|result| (result.values()[0], result.values()[1] != 0)).collect()
}

fn keys_arrive_in_order() {
    let bench = Bench::new();
    let (keys, app) = (bench.add(DRIVER, Keys), bench.process("app"));
    for (usage, pressed) in [(9, false), (4, true), (4, true), (5, true), (4, false)] {
        keys.key(usage, pressed);
    }
    assert_eq!([(); 2].map(|()| app.upcall(DRIVER, 0)), [Some([3, 0, 0]), None]);
    assert_eq!(events(&app), [(4, true), (5, true), (4, false)]);
}

fn leaving_the_front_releases_keys() {
    let bench = Bench::new();
    let (keys, first) = (bench.add(DRIVER, Keys), bench.process("first"));
    keys.key(4, true);
    let second = bench.process("second");
    keys.key(4, false);
    keys.key(5, true);
    assert_eq!([events(&first), events(&second)], [&[(4, true), (4, false)][..], &[(5, true)]]);
}

fn a_full_queue_loses_no_release() {
    let bench = Bench::new();
    let (keys, app) = (bench.add(DRIVER, Keys), bench.process("app"));
    for pressed in [true, false].repeat(10) {
        (4..11).for_each(|usage| keys.key(usage, pressed));
    }
    let events = events(&app);
    assert_eq!((events.len(), events.iter().filter(|event| event.1).count()), (96, 48));
}
