//! `hellcat run`, as a script or a debugger uses it.

mod support;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use support::{built, error_of, hellcat, output_of, wad};

fn run_in(folder: &Path, flags: &str) -> Command {
    let mut command = hellcat("run");
    command.current_dir(folder).arg("--image").arg(built("yuzukineko.bin")).args(flags.split(' '));
    command.env("HOME", folder).env_remove("XDG_DATA_HOME");
    command
}

#[test]
fn a_scripted_run_leaves_its_pictures_sound_figures_and_profile() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("script"), "100 screenshot dark.png\r\n900 type list\r\n1500 power-cut\r\n")
        .unwrap();
    let flags = "--headless --fresh --script script --screenshot end.png --wav sound.wav --stats stats.json --profile .";
    let console = output_of(run_in(folder.path(), flags).arg(wad("doom1.wad")));
    assert!(console.contains("WAD /doom1.wad") && console.contains("list"), "{console}");

    assert!(read("end.png").len() > 20 * read("dark.png").len());
    let sound: Vec<i16> =
        hound::WavReader::new(&read("sound.wav")[..]).unwrap().samples().flatten().collect();
    assert!(
        sound.len().abs_diff(72_000) < 48 && sound.iter().any(|&sample| sample > 100),
        "{} samples",
        sound.len()
    );
    let stats: serde_json::Value = serde_json::from_slice(&read("stats.json")).unwrap();
    let figure = |name: &str| stats[name].as_f64().unwrap();
    assert!((100.0..1500.0).contains(&figure("first_picture_ms")));
    assert!(figure("card_bytes_to_first_picture") > 64_000.0 && figure("card_bytes_read") < 4e6);
    assert!(figure("frames") > 0.0 && figure("busy_cycles") > 1e6 && figure("ram_bytes") > 128_000.0);
    assert_eq!((figure("audio_underruns"), figure("process_faults")), (0.0, 0.0));
    let stacks = String::from_utf8(read("stacks.txt")).unwrap();
    assert!(stacks.contains("\nyuzukineko;") && stacks.contains(";doom_game::"), "both programs are named");
    assert!(read("flame.svg").starts_with(b"<?xml"));
}

#[test]
fn the_card_lasts_from_run_to_run() {
    let folder = tempfile::tempdir().unwrap();
    output_of(run_in(folder.path(), "--headless --seconds 0").arg(wad("doom1.wad")));
    assert!(output_of(&mut run_in(folder.path(), "--headless --seconds 2")).contains("WAD /doom1.wad"));
}

#[test]
fn bad_input_is_refused_in_one_line() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("script"), "5 wave").unwrap();
    let refusal = |flags: &str| error_of(&mut run_in(folder.path(), &format!("--headless --fresh {flags}")));
    assert!(refusal("absent.wad").contains("cannot read absent.wad"));
    assert!(refusal("--script script").contains("line 1"));
    assert!(refusal("--seconds 0 --wav no/folder.wav").contains("cannot write no/folder.wav"));
    assert!(refusal(&format!("--args {}", "x".repeat(1024))).contains("the most is 1023"));
    assert!(
        error_of(hellcat("run").current_dir(&folder).args(["--no-card", "--nor", "script"]))
            .contains("enters FEL")
    );
}

#[test]
fn a_violation_fails_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let load_from_zero = 0x0000_2003u32;
    fs::write(folder.path().join("image"), load_from_zero.to_le_bytes()).unwrap();
    let message = error_of(hellcat("run").current_dir(&folder).args([
        "--headless",
        "--no-card",
        "--fresh",
        "--image",
        "image",
    ]));
    assert!(message.contains("violation") && message.contains("pc 0x40000000"), "{message}");
}

/// Sends a packet of GDB's protocol, and returns the reply.
fn ask(stream: &mut BufReader<TcpStream>, packet: &str) -> String {
    write!(stream.get_mut(), "+${packet}#{:02x}", packet.bytes().fold(0, u8::wrapping_add)).unwrap();
    let mut reply = Vec::new();
    stream.skip_until(b'$').and_then(|_| stream.read_until(b'#', &mut reply)).unwrap();
    stream.read_exact(&mut [0; 2]).unwrap();
    String::from_utf8(reply).unwrap().trim_end_matches('#').into()
}

#[test]
fn a_debugger_stops_at_a_breakpoint_and_changes_memory() {
    let folder = tempfile::tempdir().unwrap();
    let (count, again) = (0x0017_8793u32, 0xFFDF_F06Fu32);
    fs::write(folder.path().join("image"), [count, again].map(u32::to_le_bytes).concat()).unwrap();
    let flags = ["--headless", "--no-card", "--fresh", "--image", "image", "--gdb", "0", "--seconds", "0.01"];
    let mut board = hellcat("run").current_dir(&folder).args(flags).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(board.stderr.take().unwrap()).lines();
    let invitation = messages.next().unwrap().unwrap();
    let address = invitation.rsplit(' ').next().unwrap();
    assert!(address.starts_with("127.0.0.1:"));

    let stream = &mut BufReader::new(TcpStream::connect(address).unwrap());
    assert_eq!(ask(stream, "Z0,40000004,4"), "OK");
    for _ in 0..2 {
        assert!(ask(stream, "c").starts_with("T05"));
    }
    assert_eq!(ask(stream, "M40100000,2:abcd"), "OK");
    assert_eq!(ask(stream, "m40100000,2"), "abcd");
    assert!(ask(stream, "m2500400,4").starts_with('E'), "reading a register would disturb it");
    assert_eq!(ask(stream, "D"), "OK");
    assert!(board.wait().unwrap().success());
}
