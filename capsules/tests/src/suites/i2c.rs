use alloc::vec;

use capsules_core::i2c_master::{DRIVER, I2CMasterDriver};
use capsules_core::virtual_i2c::{MuxI2C, VirtualI2C};
use capsules_media::tmp102::{self, Tmp102};
use kernel::ErrorCode::{BUSY, FAIL, INVAL, NOACK, RESERVE, SIZE};
use kernel::hil::i2c::{Error, I2CDevice, I2CMaster};

use crate::bench::{Bench, bytes, expect, leak};
use crate::fakes::{FakeBus, fake};

tests!(
    a_process_writes_and_reads,
    bad_transfers_are_refused,
    a_failed_read_shows_nothing,
    drivers_take_turns_on_the_bus,
    the_thermometer_reads_for_all_who_ask,
    the_thermometer_survives_a_missing_part,
);

const TOUCHSCREEN: u8 = 0x5D;

/// The I2C driver and the thermometer, on one bus.
pub fn add(bench: Bench) -> &'static FakeBus {
    let bus = fake::<FakeBus>();
    let mux = leak(MuxI2C::new(bus));
    bus.set_master_client(mux);
    let [share, part] = [0, tmp102::ADDRESS].map(|address| leak(VirtualI2C::new(mux, address)).setup());
    share.set_master_client(bench.add(DRIVER, |grant| I2CMasterDriver::new(share, &[TOUCHSCREEN], vec![0; 8].leak(), grant)));
    part.set_client(bench.add(tmp102::DRIVER, |grant| Tmp102::new(part, vec![0; 2].leak(), grant)));
    bus
}

fn a_process_writes_and_reads() {
    let bench = Bench::new();
    let (bus, app) = (add(bench), bench.process("app"));
    let buffer = app.allow_read_write(DRIVER, 1, 4);
    buffer[0].set(9);
    expect(app.command(DRIVER, 3, 1 << 8 | 0x20, 3), ());
    expect(app.command(DRIVER, 2, 0x20, 1), BUSY);
    assert_eq!(bus.answer(Ok(&[5, 6, 7])), Some((0x20, vec![9], 3)));
    assert_eq!((app.upcall(DRIVER, 0), bytes(buffer)), (Some([0, 0, 0]), vec![5, 6, 7, 0]));
}

fn bad_transfers_are_refused() {
    let bench = Bench::new();
    let (bus, app) = (add(bench), bench.process("app"));
    app.allow_read_write(DRIVER, 1, 10);
    for (address, len, error) in [(0, 1, INVAL), (0x15D, 1, INVAL), (0x5D, 1, RESERVE), (0x20, 11, SIZE), (0x20, 9, SIZE)] {
        expect(app.command(DRIVER, 1, address, len), error);
    }
    bus.refusal.set(Some(Error::Bus));
    expect(app.command(DRIVER, 1, 0x20, 8), FAIL);
    expect(app.command(DRIVER, 1, 0x20, 8), ());
}

fn a_failed_read_shows_nothing() {
    let bench = Bench::new();
    let (bus, first, second) = (add(bench), bench.process("first"), bench.process("second"));
    first.allow_read_write(DRIVER, 1, 2);
    first.command(DRIVER, 2, 0x20, 2);
    first.exit(0);
    bus.answer(Ok(b"pw"));
    let buffer = second.allow_read_write(DRIVER, 1, 2);
    second.command(DRIVER, 2, 0x21, 2);
    bus.answer(Err(Error::AddressNak));
    assert_eq!((second.upcall(DRIVER, 0), bytes(buffer)), (Some([NOACK as usize, 0, 0]), vec![0, 0]));
}

fn drivers_take_turns_on_the_bus() {
    let bench = Bench::new();
    let (bus, app) = (add(bench), bench.process("app"));
    app.command(DRIVER, 1, 0x20, 0);
    app.command(tmp102::DRIVER, 1, 0, 0);
    assert_eq!(bus.answer(Ok(&[])).unwrap().0, 0x20);
    expect(app.command(DRIVER, 1, 0x21, 0), ());
    // A transfer that waited, and then cannot start, ends with its error.
    bus.refusal.set(Some(Error::Bus));
    assert_eq!(bus.answer(Ok(&[])).unwrap().0, tmp102::ADDRESS);
    assert_eq!([(); 2].map(|()| app.upcall(DRIVER, 0)), [Some([0; 3]), Some([FAIL as usize, 0, 0])]);
    assert_eq!(bus.answer(Ok(&[])), None);
}

fn the_thermometer_reads_for_all_who_ask() {
    let bench = Bench::new();
    let (bus, apps) = (add(bench), ["first", "second"].map(|name| bench.process(name)));
    apps.iter().for_each(|app| expect(app.command(tmp102::DRIVER, 1, 0, 0), ()));
    assert_eq!(bus.answer(Ok(&[0xE7, 0x80])), Some((0x48, vec![0], 2)));
    assert_eq!(apps.map(|app| app.upcall(tmp102::DRIVER, 0)), [Some([(-2450_isize).cast_unsigned(), 0, 0]); 2]);
}

fn the_thermometer_survives_a_missing_part() {
    let bench = Bench::new();
    let (bus, app) = (add(bench), bench.process("app"));
    for (answer, upcall) in [(Err(Error::AddressNak), [0, NOACK as usize, 0]), (Ok(&[25, 0][..]), [2500, 0, 0])] {
        app.command(tmp102::DRIVER, 1, 0, 0);
        bus.answer(answer);
        assert_eq!(app.upcall(tmp102::DRIVER, 0), Some(upcall));
    }
}
