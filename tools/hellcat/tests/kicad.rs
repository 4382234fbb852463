//! Against a real KiCad 9, whose `pcbnew` and `kicad-cli` must be on `PATH`, as must `Xvfb`.

mod support;

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use hellcat::timedemo::Timedemo;
use hellcat::vector::kicad::client::Client;
use hellcat::vector::kicad::editor;
use hellcat::vector::kicad::layout::{self, OUTLINE, Object, Shape};
use hellcat::vector::kicad::pool::{Change, Pool, parked};
use hellcat::vector::kicad::protobuf::Message;
use hellcat::vector::source::{Engine, for_each_frame};
use support::{hellcat, ms, wad};

const FRAMES: usize = 350;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Running {
    fn cpu_time(&self) -> Duration {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
        ms(10 * stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>())
    }
}

fn frames(game: &str) -> Vec<Vec<Object>> {
    let demo = Timedemo { iwad: &wad(game), files: &[], demo: "DEMO1", options: "", image: None, seed: 0 };
    let mut frames = Vec::new();
    for_each_frame(&mut Engine::open(&demo).unwrap(), |frame| {
        frames.push(layout::objects(&frame.sketch));
        Ok(frames.len() < FRAMES)
    })
    .unwrap();
    frames
}

/// KiDoom's way, at its best: a pool no larger than these frames need, all moved in one request.
fn move_everything(frames: &[Vec<Object>]) -> Vec<Vec<Change>> {
    let of_shape =
        |frame: &[Object], shape| frame.iter().copied().filter(|it| it.shape == shape).collect::<Vec<_>>();
    let shapes: BTreeSet<Shape> = frames.iter().flatten().map(|object| object.shape).collect();
    let most = |shape| frames.iter().map(|frame| of_shape(frame, shape).len()).max().unwrap();
    let slots: Vec<_> =
        shapes.into_iter().flat_map(|shape| (0..most(shape)).map(move |index| (shape, index))).collect();
    let changes = |(number, frame): (usize, &Vec<Object>)| {
        let change = |(slot, &(shape, index)): (usize, &(Shape, usize))| {
            let spare = Change { is_new: number == 0, ..parked(slot, shape) };
            of_shape(frame, shape).get(index).map_or(spare, |&object| Change {
                object,
                is_parked: false,
                ..spare
            })
        };
        slots.iter().enumerate().map(change).collect()
    };
    frames.iter().enumerate().map(changes).collect()
}

#[test]
fn the_live_view_beside_moving_everything() {
    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]).stdout(Stdio::piped());
    let mut xvfb = Running(xvfb.spawn().unwrap());
    let display = BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let home = tempfile::tempdir().unwrap();
    let (folder, board) = (home.path(), editor::prepare(home.path()).unwrap());
    let mut kicad = editor::command(folder);
    let kicad = Running(kicad.env("HOME", folder).env("DISPLAY", format!(":{display}")).spawn().unwrap());
    let connect = || {
        let mut attempts = (0..120).map(|_| {
            std::thread::sleep(ms(500));
            Client::connect(&folder.join(editor::SOCKET), &board)
        });
        attempts.find_map(Result::ok).expect("KiCad answers")
    };

    // The first pictures are slow, whichever way they are made.
    let (mut client, mut pool) = (connect(), Pool::default());
    frames("doom1.wad")[..70].iter().for_each(|frame| client.apply(&pool.arrange(frame)).unwrap());

    for game in ["doom1.wad", "freedoom2.wad"] {
        let (frames, mut pool) = (frames(game), Pool::default());
        let ours = frames.iter().map(|frame| pool.arrange(frame)).collect();
        for (way, edits, refreshes) in [("ours", ours, false), ("everything", move_everything(&frames), true)]
        {
            let mut client = connect();
            let (start, cpu_before) = (Instant::now(), kicad.cpu_time());
            for changes in &edits {
                client.apply(changes).unwrap();
                if refreshes {
                    client.call("RunAction", Message::new().with(1, "common.Control.zoomRedraw")).unwrap();
                }
            }
            let rate = FRAMES as f32 / start.elapsed().as_secs_f32();
            let (cpu, moved) =
                ((kicad.cpu_time() - cpu_before) / FRAMES as u32, edits.concat().len() / FRAMES);
            println!(
                "{game}, {way}: {rate:.1} frames a second; {cpu:.1?} of KiCad's CPU and {moved} moves each"
            );

            let place = |item: &Message| [1, 2].map(|axis| (item.get(2).get(axis).as_number() / 1000) as i32);
            let mut shown: Vec<_> =
                client.items().unwrap().iter().map(place).filter(|at| at[0] < OUTLINE[1][0]).collect();
            let mut wanted: Vec<_> = frames[FRAMES - 1].iter().map(|object| object.at).collect();
            shown.sort();
            wanted.sort();
            assert_eq!(shown, wanted);
        }
    }
}

#[test]
fn exported_boards_are_plotted() {
    for game in ["doom1.wad", "freedoom1.wad", "freedoom2.wad"] {
        let folder = tempfile::tempdir().unwrap();
        let run = |command: &mut Command, line: &str| {
            let output =
                command.args(line.split(' ')).current_dir(&folder).env("HOME", folder.path()).output();
            assert!(output.as_ref().unwrap().status.success(), "{output:?}");
        };
        run(hellcat("vector").arg("--iwad").arg(wad(game)), "--demo DEMO1 --tic 840 -o a.kicad_pcb");
        run(&mut Command::new("kicad-cli"), "pcb export svg --mode-single -l B.Cu,F.Cu -o a.svg a.kicad_pcb");
        run(&mut Command::new("kicad-cli"), "pcb export gerbers a.kicad_pcb");
        let count =
            |name, text| std::fs::read_to_string(folder.path().join(name)).unwrap().matches(text).count();
        let tracks = count("a.kicad_pcb", "(segment");
        assert!(tracks > 10 && count("a-B_Cu.gbl", "D01*") == tracks && count("a.svg", "<path") >= tracks);
    }
}
