//! The stream from the shipped image.

use std::process::Stdio;

use doom_stream::{Frame, FrameReader, Key};
use f101_model::Machine;
use hellcat::timedemo::Timedemo;
use hellcat::vector::source::{Engine, Model, Source, UART, for_each_frame};
use serial2::SerialPort;

use crate::support::{boot, hellcat, ms, wad};

fn take(source: &mut dyn Source, count: usize) -> Vec<Frame> {
    let mut frames = Vec::new();
    for_each_frame(source, |frame| {
        frames.push(frame);
        Ok(frames.len() < count)
    })
    .unwrap();
    frames
}

fn on_host(game: &str, count: usize) -> Vec<Frame> {
    let demo = Timedemo { iwad: &wad(game), files: &[], demo: "DEMO1", options: "", image: None, seed: 0 };
    take(&mut Engine::open(&demo).unwrap(), count)
}

fn doom(game: &str, options: &str) -> Machine {
    boot(&[wad(game)], &format!("doom /{game} {options}"))
}

#[test]
fn the_board_sends_what_the_host_computes_for_less_than_a_picture() {
    const FRAMES: usize = 150;
    for game in ["doom1.wad", "freedoom2.wad"] {
        let [(raster, quiet), (both, machine)] = ["", "-vector"].map(|option| {
            let mut machine = doom(game, &format!("-trace -nosound -timedemo DEMO1 {option}"));
            let flips: Vec<_> =
                (0..FRAMES + 3).map(|_| machine.run_until_flip(ms(5000)).unwrap().counters.cycles).collect();
            ((flips[FRAMES + 2] - flips[2]) / FRAMES as u64, machine)
        });
        println!("{game}: {raster} cycles for a tic and its picture, and {} for its lines", both - raster);
        assert!(both - raster < raster && quiet.uart_output(UART).is_empty());
        assert!(
            FrameReader::default().take(machine.uart_output(UART)).unwrap()[..FRAMES]
                == on_host(game, FRAMES)
        );
    }
}

#[test]
fn it_keeps_up_with_the_game_and_takes_keys() {
    const RIGHT: u8 = 0x4F;
    let mut board = Model::new(doom("freedoom2.wad", "-vector -warp 1 -nomonsters"));
    let still = take(&mut board, 70).pop().unwrap();
    assert!(
        !still.sketch.strokes.is_empty()
            && take(&mut board, 3).pop().unwrap().sketch.strokes == still.sketch.strokes
    );

    board.send(Key { usage: RIGHT, down: true }).unwrap();
    let progress =
        |board: &mut Model| board.machine().map(|machine| (machine.time(), machine.stats().frames)).unwrap();
    let (before, turning, after) = (progress(&mut board), take(&mut board, 70), progress(&mut board));
    assert!(turning.windows(2).all(|pair| pair[1].tic == pair[0].tic + 1));
    assert!(turning[5..].windows(2).all(|pair| pair[0].sketch != pair[1].sketch));
    assert!(after.0 - before.0 < ms(2070) && after.1 - before.1 >= 69, "{before:?} {after:?}");

    board.send(Key { usage: RIGHT, down: false }).unwrap();
    let stopped = take(&mut board, 8);
    assert_eq!(stopped[6].sketch.strokes, stopped[7].sketch.strokes);
}

#[test]
fn a_serial_port_is_read_from_the_middle_of_a_frame() {
    let (board, adapter) = SerialPort::pair().unwrap();
    let port =
        std::fs::read_link(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&adapter))).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.jsonl");
    let mut command = hellcat("vector");
    let mut child = command
        .arg("--port")
        .arg(port)
        .arg("-o")
        .arg(&path)
        .args(["--seconds", "0.05"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It says when it is listening.
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();

    let mut bytes = Vec::new();
    on_host("doom1.wad", 3).iter().for_each(|frame| frame.encode(&mut bytes));
    board.write_all(&bytes[20..]).unwrap();
    assert!(child.wait().unwrap().success());
    let tic = |line: &str| line.parse::<serde_json::Value>().unwrap()["tic"].clone();
    assert_eq!(std::fs::read_to_string(path).unwrap().lines().map(tic).collect::<Vec<_>>(), [1, 2]);
}
