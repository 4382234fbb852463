use alloc::vec::Vec;

use kernel::loader::LoadError;
use kernel::memory::PAGE;
use kernel::puppet::Puppet;
use kernel::tbf::{HEADER_ROOM, Header, write_header};

use crate::bench::{Bench, PUPPET_PAGES, PUPPET_RAM, bytes};

tests!(
    ram_starts_on_the_page_after_the_code,
    a_fixed_address_is_kept_or_refused,
    each_refusal_has_its_reason,
    a_greedy_app_leaves_some_memory,
    an_unfinished_load_leaves_nothing,
    no_damaged_header_panics,
);

/// Words in a header from `write_header`.
const CHECKSUM: usize = 3;
const FLAGS: usize = 2;
const KERNEL_VERSION: usize = 15;

/// A puppet's TBF with some words of the header replaced.
fn changed(words: &[(usize, u32)]) -> Vec<u8> {
    let mut binary = Puppet::binary("app", PUPPET_RAM);
    let (all, _) = binary.as_chunks_mut();
    for &(index, value) in words {
        let before = u32::from_le_bytes(core::mem::replace(&mut all[index], value.to_le_bytes()));
        all[CHECKSUM] = (u32::from_le_bytes(all[CHECKSUM]) ^ before ^ value).to_le_bytes();
    }
    binary.into()
}

fn refusal(bench: Bench, binary: &[u8]) -> Option<LoadError> {
    bench.kernel.load(binary).and_then(|loading| loading.start("")).err()
}

fn ram_starts_on_the_page_after_the_code() {
    let app = Bench::new().process("app");
    let [ram, ram_end, code, code_end] = [2, 3, 4, 5].map(|operation| app.memop(operation, 0).values()[0]);
    assert_eq!((code % PAGE, code_end - code, ram - code), (0, HEADER_ROOM + 4, PAGE));
    assert_eq!(ram_end - ram, PUPPET_RAM as usize + PAGE);
    assert_eq!(bytes(app.memory(app.allocate(2 * PAGE), 2 * PAGE)), [0; 2 * PAGE]);
}

fn a_fixed_address_is_kept_or_refused() {
    let bench = Bench::new();
    let first = bench.process("first").memop(4, 0).values()[0];
    let fixed = |code: usize, ram: usize| {
        // In place of the kernel version and the wanted RAM: the addresses, and an empty entry.
        changed(&[(14, 5 | 8 << 16), (15, ram as u32), (16, (code + HEADER_ROOM) as u32), (17, 0x7F)])
    };
    assert_eq!(refusal(bench, &fixed(0x1000, 0x2000)), Some(LoadError::FixedAddress(0x1000)));
    // A host's addresses do not fit in a header.
    if u32::try_from(first).is_ok() {
        let (code, ram) = (first - 2 * PAGE + 256, first - 7 * PAGE);
        assert_eq!(refusal(bench, &fixed(code, first + PAGE)), Some(LoadError::FixedAddress(first + PAGE)));
        assert_eq!(refusal(bench, &fixed(code, ram + 4)), Some(LoadError::FixedAddress(ram + 4)));
        let app = Puppet::adopt(bench.kernel.load(&fixed(code, ram)).unwrap().start("").unwrap());
        assert_eq!([4, 2].map(|operation| app.memop(operation, 0).values()[0]), [code, ram]);
    }
}

fn each_refusal_has_its_reason() {
    let bench = Bench::new();
    let mut flipped = changed(&[]);
    flipped[20] ^= 1;
    for (binary, error) in [
        (&b"PWAD and so on, for a while"[..], LoadError::NotTbf),
        (&flipped, LoadError::Damaged),
        (&changed(&[])[..HEADER_ROOM], LoadError::Truncated),
        (&changed(&[(FLAGS, 0)]), LoadError::Disabled),
        (&changed(&[(KERNEL_VERSION, 3)]), LoadError::KernelVersion),
        (&Puppet::binary("../game", 0), LoadError::BadName),
        (&Puppet::binary("", 0), LoadError::BadName),
        (&Puppet::binary("GaMe", 0), LoadError::NameTaken),
        (&Puppet::binary("huge", 1 << 30), LoadError::NoMemory { needed: (1 << 30) + HEADER_ROOM + 4 }),
    ] {
        assert_eq!(refusal(bench, binary), Some(error));
    }
    assert_eq!(bench.kernel.start("solitaire").err(), Some(LoadError::NoSuchApp));
    assert_eq!(bench.kernel.start_with("game", &"x".repeat(1025)).err(), Some(LoadError::LongArguments));
    let errors = [(); 4].map(|()| bench.kernel.start("game").err());
    assert_eq!(errors, [None, None, None, Some(LoadError::TooManyProcesses)]);
}

fn a_greedy_app_leaves_some_memory() {
    let bench = Bench::with_pages(80);
    let header = write_header("greedy", HEADER_ROOM as u32 + 4, HEADER_ROOM as u32, 0, u32::MAX);
    assert_eq!(refusal(bench, &[&header[..], &[0; 4]].concat()), None);
    assert_eq!(bench.kernel.free_memory(), 256 * 1024);
}

fn an_unfinished_load_leaves_nothing() {
    let bench = Bench::new();
    let loading = bench.kernel.load(&changed(&[])[..HEADER_ROOM]).unwrap();
    assert_eq!(bench.kernel.free_memory(), 2 * PUPPET_PAGES * PAGE);
    drop(loading);
    assert_eq!(bench.kernel.free_memory(), 3 * PUPPET_PAGES * PAGE);
}

fn no_damaged_header_panics() {
    let (bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(1));
    let mut started = 0;
    for _ in 0..3000 {
        let mut change = || {
            let value = [random.u32(..), random.u32(..200), !random.u32(..200), random.u32(..10) | random.u32(..30) << 16];
            (random.usize(CHECKSUM + 1..20), value[random.usize(..4)])
        };
        let mut binary = changed(&[change(), change()]);
        binary.truncate(random.usize(..10 * binary.len()));
        if let Ok(process) = bench.kernel.load(&binary).and_then(|loading| loading.start("")) {
            assert!(Header::parse(&binary).unwrap().layout().unwrap().entry < binary.len());
            Puppet::adopt(process).exit(0);
            started += 1;
        }
    }
    assert!(started > 100);
    assert_eq!(bench.kernel.free_memory(), 3 * PUPPET_PAGES * PAGE);
}
