//! `boards/small`, with the app `test-in-place`: its limits, its one frame, and the commands for it.

mod support;

use std::fs;
use std::ops::Range;

use f101_model::{Machine, RAM_BASE, RAM_SIZE};
use hellcat::firmware::Firmware;
use object::{Object, ObjectSymbol};
use support::{built, error_of, hellcat, ms, output_of};

const IMAGE: &str = "small-test.bin";
const RAM_END: u32 = RAM_BASE + RAM_SIZE as u32;
const RAM: Range<u32> = RAM_END - 264 * 1024..RAM_END;
const PROCESS_BYTES: usize = 244 * 1024;

fn firmware() -> Firmware {
    Firmware::load(Some(&built(IMAGE))).expect("`make test` builds the image")
}

fn boot(firmware: Firmware, arguments: &str, seed: u64) -> Machine {
    firmware.starting(&format!("test-in-place {arguments}")).unwrap().boot(seed).unwrap()
}

fn kernel_symbol(name: &str) -> u32 {
    let elf = fs::read(built("small.elf")).unwrap();
    object::File::parse(&elf[..]).unwrap().symbol_by_name(name).unwrap().address() as u32
}

fn numbers<const N: usize>(line: &str) -> [usize; N] {
    Vec::from_iter(line.split(' ').filter_map(|word| word.parse().ok())).try_into().unwrap()
}

/// The kernel's code, the app's, its game data, unused flash, and the last word below the RAM.
fn outside_ram() -> [u32; 5] {
    let app = kernel_symbol("_apps_start");
    [RAM_BASE, app + 128, app + (512 << 10), RAM_BASE + (8 << 20), RAM.start - 4]
}

fn with_megabyte() -> Firmware {
    firmware().with_rom(&[7; 1 << 20]).unwrap()
}

#[test]
fn the_process_can_write_only_its_own_ram_and_its_fault_is_shown() {
    let (kernel, grants) = (RAM.start, RAM.end - 4);
    for address in outside_ram().into_iter().chain([kernel, grants]) {
        let mut machine = boot(with_megabyte(), &format!("write {address}"), 0);
        machine.run_for(ms(900)).unwrap();
        let fault = format!("faulted: forbidden write to {address:#010x}");
        assert_eq!(machine.console().matches(&fault).count(), 4, "{}", machine.console());
        let [notice] = machine.layers()[..] else { panic!("no notice") };
        assert!(notice.size.width == 256 && machine.pixels(&notice).contains(&0xFF));
    }
}

#[test]
fn the_kernel_cannot_write_outside_the_ram() {
    /// `sw zero, 0(a0)`, `wfi`.
    const STORE: [u32; 2] = [0x0005_2023, 0x1050_0073];
    const PLACE: u32 = RAM_BASE + (12 << 20);
    for address in outside_ram() {
        let mut machine = boot(with_megabyte(), "", 0);
        machine.run_until_flip(ms(900)).unwrap();
        machine.run_until_asleep(ms(100)).unwrap();
        let mut registers = machine.registers();
        registers[10] = address;
        machine.poke(PLACE, STORE.map(u32::to_le_bytes).as_flattened());
        machine.set_registers(registers, PLACE);
        let line = machine.run_until_line("kernel panic", ms(100)).unwrap();
        assert!(line.contains(&format!("in the kernel, at {address:#010x}")), "{line}");
    }
}

#[test]
fn one_allocation_can_grow_to_nearly_all_of_the_process_s_ram() {
    let mut machine = boot(firmware(), "memory", 0);
    let [allocated, peak, stack, statics] = numbers(&machine.run_until_line("memory:", ms(2000)).unwrap());
    assert!((2048..4096).contains(&stack) && statics < 512, "{stack} {statics}");
    assert_eq!(4096 + statics + peak, PROCESS_BYTES);
    assert!(peak - allocated < 2048, "{peak} {allocated}");
    assert!((PROCESS_BYTES..=RAM.len()).contains(&(machine.stats().ram_bytes as usize)));
}

#[test]
fn the_app_reads_its_game_data_in_place() {
    let rom_of = |firmware| numbers(&boot(firmware, "rom", 0).run_until_line("rom:", ms(2000)).unwrap());
    let [len, _, _] = rom_of(firmware());
    assert_eq!(len, 0);
    let [len, address, sum] = rom_of(with_megabyte().with_rom(&vec![3; 4099]).unwrap());
    assert_eq!((len, address % 4096, sum), (4099, 0, 3 * 4099));

    let most = kernel_symbol("_read_only_end") as usize - address - 1024;
    assert!(most > 14 << 20);
    assert_eq!(rom_of(firmware().with_rom(&vec![1; most]).unwrap()), [most, address, most]);
    assert!(firmware().with_rom(&vec![1; most + 1]).is_err());
}

/// The model stops if a refresh begins or ends over dirty lines.
#[test]
fn a_drawing_of_any_length_on_the_one_frame_is_a_flip() {
    for (seed, drawing_ms) in (0..).zip([1, 2, 3, 4, 6, 8, 17, 40]) {
        let mut machine = boot(firmware(), &format!("play {drawing_ms}"), seed);
        let start = machine.run_until_flip(ms(900)).unwrap().time;
        for number in 1..=10_u16 {
            let picture = machine.run_until_flip(ms(100)).unwrap().picture;
            assert!(machine.pixels(&picture) == number.to_le_bytes().repeat(320 * 200));
        }
        assert!(drawing_ms > 8 || machine.time() - start < ms(11 * 17), "{:?}", machine.time() - start);
        assert_eq!(machine.stats().audio_underruns, 0);
    }
}

#[test]
fn saves_go_to_flash_during_drawings_and_outlast_the_power() {
    for seed in 0..4 {
        let mut machine = boot(firmware(), "save", seed);
        machine.run_until_line("found save 3", ms(5000)).unwrap();
        let mut next = boot(firmware(), "save", seed);
        next.fit_nor(machine.take_nor());
        assert_eq!(next.run_until_line("found save", ms(2000)).unwrap(), "found save 3");
    }
}

#[test]
fn every_device_works_within_the_kernel_s_stack() {
    let mut machine = boot(firmware(), "save", 0);
    let stack = kernel_symbol("_stack_bottom")..kernel_symbol("_stack_top");
    let noise = machine.peek(stack.start, stack.len()).unwrap().to_vec();
    machine.run_until_line("found save 2", ms(3000)).unwrap();
    machine.key(4, true);
    machine.run_until_line("usage: 4, pressed: true", ms(100)).unwrap();
    machine.touch(0, 100, 200);
    machine.run_until_line("x: 100, y: 200", ms(100)).unwrap();
    assert!(machine.take_sound().iter().any(|&sample| sample != 0));
    machine.type_text("list\nstart nothing\nstop\n");
    machine.run_until_line("was closed", ms(200)).unwrap();
    machine.run_until_flip(ms(200)).unwrap();

    let now = machine.peek(stack.start, stack.len()).unwrap();
    let unused = noise.iter().zip(now).take_while(|(before, after)| before == after).count();
    println!("the kernel's stack peaks at {} of {} bytes", stack.len() - unused, stack.len());
    assert!(unused >= 512);
}

#[test]
fn run_gives_an_in_place_pack_to_the_app_and_refuses_one_too_large() {
    let folder = tempfile::tempdir().unwrap();
    let (pack, stats) = (folder.path().join("game.pack"), folder.path().join("stats.json"));
    let mut run = hellcat("run");
    run.args(["--headless", "--fresh", "--args", "rom", "--image"])
        .arg(built(IMAGE))
        .arg("--stats")
        .arg(&stats)
        .arg(&pack);

    fs::write(&pack, b"HCINPLAC and more").unwrap();
    assert!(output_of(&mut run).contains("rom: 17 bytes"));
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats).unwrap()).unwrap();
    // The notice of the app's end is most of it.
    assert!((100 << 10..140 << 10).contains(&stats["ram_bytes"].as_u64().unwrap()), "{stats}");

    fs::File::options().write(true).open(&pack).unwrap().set_len(16 << 20).unwrap();
    assert!(error_of(&mut run).contains("the game data has 16384 KiB, and the board small has room for"));
}
