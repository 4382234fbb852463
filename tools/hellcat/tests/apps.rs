//! The example apps and a new one, started from the card by the shipped image on the model.

mod support;

use std::time::Duration;

use f101_model::{I2cPart, Machine, SOUND_HZ};
use support::{boot, boot_with, built, card_with, error_of, hellcat, ms, output_of, wad};

const MIDNIGHT_BLUE: [u8; 3] = [24, 24, 115];

fn example(name: &str, arguments: &str) -> Machine {
    boot(&[built(&format!("{name}.tab"))], &format!("/{name}.tab {arguments}"))
}

#[track_caller]
fn assert_color(machine: &Machine, x: usize, y: usize, wanted: [u8; 3]) {
    let color = machine.screenshot().pixel(x, y);
    assert!(
        color.iter().zip(wanted).all(|(channel, wanted)| channel.abs_diff(wanted) < 12),
        "{color:?} at {x}, {y}"
    );
}

#[test]
fn hello_gets_its_arguments_and_what_is_typed() {
    let mut machine = example("hello", "one \"two words\"");
    machine.run_until_line(r#"["one", "two words"]"#, ms(1000)).unwrap();
    machine.type_text("x2\n");
    machine.run_until_line("hello exited with code 0", ms(1100)).unwrap();
    assert!(machine.console().contains("from\n2...\n1...\nGoodbye\n"), "{}", machine.console());
}

#[test]
fn a_new_app_builds_and_draws() {
    let folder = tempfile::Builder::new().prefix("a \"folder\" ").tempdir().unwrap();
    let app = folder.path().join("my-app");
    output_of(hellcat("new").arg(&app));
    assert!(error_of(hellcat("new").arg(&app)).contains("exists already"));
    assert!(error_of(hellcat("new").arg(folder.path().join("my app"))).contains("name"));
    assert!(error_of(hellcat("new").arg(folder.path().join("Doom"))).contains("taken"));
    output_of(hellcat("build").current_dir(&app).env("CARGO_TARGET_DIR", env!("CARGO_TARGET_TMPDIR")));

    let mut machine = boot(&[app.join("my-app.tab")], "/my-app.tab");
    machine.run_for(ms(1000)).unwrap();
    assert!(machine.console().contains("Hello from Hellcat"));
    assert_color(&machine, 5, 5, MIDNIGHT_BLUE);
}

#[test]
fn paint_follows_each_finger() {
    let mut machine = example("paint", "");
    machine.run_for(ms(1000)).unwrap();
    for x in (200..=600).step_by(50) {
        (0..3).for_each(|finger| machine.touch(finger, x, 200 + 150 * finger as u16));
        machine.run_for(ms(30)).unwrap();
    }
    machine.run_for(ms(100)).unwrap();
    for (y, color) in [(200, [255, 0, 0]), (350, [0, 255, 0]), (500, [0, 0, 255]), (275, [255; 3])] {
        assert_color(&machine, 425, y, color);
    }
}

#[test]
fn tone_has_its_pitch_and_length() {
    let mut machine = example("tone", "1000");
    machine.run_until_line("tone exited with code 0", ms(4000)).unwrap();
    let sound = machine.take_sound();
    let rises: Vec<_> = (1..sound.len()).filter(|&at| sound[at - 1] < 500 && sound[at] >= 500).collect();
    let seconds = (rises[rises.len() - 1] - rises[0]) as f64 / SOUND_HZ as f64;
    assert!(
        (1.9..2.01).contains(&seconds) && (rises.len() as f64 / seconds - 1000.0).abs() < 5.0,
        "{} in {seconds} s",
        rises.len()
    );
    assert_eq!(machine.stats().audio_underruns, 0);
}

#[test]
fn catch_plays_and_keeps_its_score() {
    let card = card_with(&[built("catch.tab")]);
    let mut machine = boot_with(Some(&card), "/catch.tab", 0);
    machine.run_until_line("the best score is 0", ms(1000)).unwrap();
    // The first star falls into the basket.
    machine.run_for(ms(2600)).unwrap();
    assert!(machine.take_sound().iter().any(|&sample| sample > 1000));
    assert_color(&machine, 512, 730, [255, 165, 0]);
    machine.touch(0, 910, 650);
    machine.run_for(ms(300)).unwrap();
    assert_color(&machine, 512, 730, MIDNIGHT_BLUE);
    assert_eq!(machine.stats().audio_underruns, 0);
    boot_with(Some(&card), "/catch.tab", 0).run_until_line("the best score is 1", ms(1000)).unwrap();
}

/// A TMP102 at 21.5 degrees.
#[derive(Default)]
struct Thermometer {
    bytes_read: usize,
}

impl I2cPart for Thermometer {
    fn start(&mut self, address: u8, _: bool, _: Duration) -> bool {
        self.bytes_read = 0;
        address == 0x48
    }

    fn write(&mut self, register: u8) -> bool {
        register == 0
    }

    fn read(&mut self) -> u8 {
        self.bytes_read += 1;
        [21, 0x80][self.bytes_read - 1]
    }
}

#[test]
fn the_thermometer_shares_the_bus_with_the_touchscreen() {
    let mut machine = example("thermometer", "");
    machine.attach(1, Thermometer::default());
    machine.run_for(ms(1000)).unwrap();
    // These keep the bus busy, and then close the app.
    machine.touch(0, 20, 20);
    machine.touch(1, 1000, 20);
    machine.run_until_line("thermometer was closed", ms(2200)).unwrap();
    assert_eq!(machine.console().matches("21.50 C\n").count(), 6);

    example("thermometer", "").run_until_line("error: the device did not answer", ms(1000)).unwrap();
}

#[test]
fn pins_scans_the_bus_and_follows_its_inputs() {
    let mut machine = example("pins", "");
    machine.attach(1, Thermometer::default());
    machine.run_for(ms(1000)).unwrap();
    assert_eq!(
        machine.console().lines().filter(|line| line.contains("answers")).collect::<Vec<_>>(),
        ["a part answers at 0x48"]
    );
    for (input, level) in [("PD5", false), ("PD5", true), ("PD7", false), ("PD7", true)] {
        machine.drive_pin(input.parse().unwrap(), Some(level));
        machine.run_for(ms(2)).unwrap();
        assert_eq!(machine.pin_output("PD6".parse().unwrap()), Some(!level), "{input}");
    }
}

#[test]
fn the_console_lists_and_closes_an_app() {
    let mut machine = example("draw", "");
    machine.run_for(ms(1000)).unwrap();
    machine.type_text("list\n");
    assert!(machine.run_until_line("draw  ", ms(200)).unwrap().contains("front"));
    machine.type_text("\x03");
    machine.run_until_line("kernel: draw was closed", ms(200)).unwrap();
}

#[test]
fn a_fault_is_named_on_the_console_and_the_panel() {
    // Its one instruction is all zeros.
    let folder = tempfile::tempdir().unwrap();
    let app = folder.path().join("crash.tbf");
    std::fs::write(&app, kernel::puppet::Puppet::binary("crash", 0)).unwrap();
    let mut machine = boot(&[app], "/crash.tbf");
    machine.run_until_line("kernel: crash faulted: illegal instruction at 0x40", ms(1000)).unwrap();
    machine.run_for(ms(1000)).unwrap();
    // The launcher has nothing but its message in the lower right quarter.
    let screenshot = machine.screenshot();
    let quarter = (384..768).flat_map(|y| (512..1024).map(move |x| (x, y)));
    let bright =
        quarter.filter(|&(x, y)| screenshot.pixel(x, y).iter().all(|&channel| channel > 200)).count();
    assert!(bright > 500, "{bright}");
    assert_eq!(machine.process_faults(), 1);
}

#[test]
fn the_watchdog_resets_a_stuck_kernel_only() {
    // `csrw mie, zero` and `wfi`, as after a panic.
    const HALT: [u32; 2] = [0x3040_1073, 0x1050_0073];
    let mut machine = boot(&[], "");
    machine.run_for(ms(9000)).unwrap();
    machine.run_until_asleep(ms(2000)).unwrap();
    machine.poke(machine.pc(), HALT.map(u32::to_le_bytes).as_flattened()).unwrap();
    let stop = machine.run_for(ms(5000)).unwrap_err().to_string();
    assert!(stop.contains("watchdog"), "{stop}");
}

#[test]
fn the_board_s_button_fires_in_doom() {
    let mut machine = boot(&[wad("doom1.wad")], "doom -warp 1 1 -nomonsters -nomusic");
    let mut loudest = |pressed: bool, length| {
        machine.drive_pin("PD5".parse().unwrap(), Some(!pressed));
        machine.run_for(ms(length)).unwrap();
        machine.take_sound().into_iter().max().unwrap()
    };
    assert!(loudest(false, 3000) < 100);
    assert!(loudest(true, 500) > 2000);
}

#[test]
fn system_calls_are_cheap() {
    let json =
        output_of(hellcat("bench").args(["--syscalls", "--json", "--image"]).arg(built("yuzukineko.bin")));
    let figures: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!((70..=200).contains(&figures["null_command"].as_u64().unwrap()), "{json}");
    assert!((280..=1500).contains(&figures["write_round_trip"].as_u64().unwrap()), "{json}");
}
