//! Whatever is written to its registers, the model stops with a message at worst.

use std::time::Duration;

use f101_model::{Card, Choices, Machine, RAM_BASE};
use fastrand::Rng;

const WFI: u32 = 0x1050_0073;
const CCU: u32 = 0x0200_1000;
const BUS_GATES: [u32; 13] =
    [0x60C, 0x70C, 0x7AC, 0x804, 0x84C, 0x90C, 0x91C, 0x984, 0xA5C, 0xAA4, 0xABC, 0xB4C, 0xB7C];
/// Each block's base, and how far its registers reach.
const BLOCKS: [(u32, u32); 14] = [
    (0x0200_0000, 0x344),
    (0x0200_0C00, 0x148),
    (CCU, 0x200),
    (0x0203_0000, 0x30),
    (0x0250_0400, 0x20),
    (0x0250_2400, 0x24),
    (0x0300_2000, 0x140),
    (0x0402_0000, 0x90),
    (0x0500_0000, 0x124),
    (0x0545_0000, 0x60),
    (0x0546_1000, 0x100),
    (0x0C00_0000, 0x48),
    (0x1000_2000, 0x20),
    (0x1020_0000, 0x08),
];

fn any_word(rng: &mut Rng) -> u32 {
    match rng.u8(..3) {
        0 => RAM_BASE + rng.u32(..1 << 24),
        1 => rng.u32(..) >> rng.u32(..32),
        _ => rng.u32(..) & rng.u32(..),
    }
}

#[test]
fn random_register_accesses_never_panic() {
    let mut accepted = 0;
    for (seed, (base, reach)) in (0..200).zip(BLOCKS.into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let mut machine = Machine::boot(&WFI.to_le_bytes(), Choices::from_seed(seed)).unwrap();
        machine.insert(Card::new(std::io::Cursor::new(vec![0; 1 << 20])).unwrap());
        BUS_GATES.into_iter().for_each(|gate| machine.write_register(CCU + gate, !0).unwrap());
        [0x600, 0x830, 0x980]
            .into_iter()
            .for_each(|clock| machine.write_register(CCU + clock, 0x8000_0003).unwrap());
        for _ in 0..1000 {
            let address = base + 4 * rng.u32(..reach / 4);
            accepted += usize::from(machine.write_register(address, any_word(&mut rng)).is_ok());
            _ = machine.read_register(address);
            _ = machine.run_for(Duration::from_micros(rng.u64(..20)));
        }
    }
    assert!(accepted > 30_000, "only {accepted} writes were taken");
}
