//! Doom on the `qemu-virt` board: the same kernel, capsules and app on an emulator that we did not write.

mod support;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::time::{Duration, Instant};

use hellcat::firmware::Firmware;
use hellcat::qemu::{Options, Qemu};
use serde_json::json;
use support::{built, card_with, hellcat, output_of, wad};

/// Generous, since QEMU runs in the host's time.
const PATIENCE: Duration = Duration::from_secs(60);

fn doom(arguments: &str, options: Options) -> Qemu {
    let firmware = Firmware::load(Some(&built("qemu-virt.bin"))).expect("`make test` builds the image");
    let card = card_with(&[wad("doom1.wad")]);
    Qemu::boot(
        &firmware.starting(&format!("doom {arguments}")).unwrap().bytes,
        Options { card: Some(&card), ..options },
    )
    .unwrap()
}

#[test]
fn every_picture_is_the_engine_s() {
    let trace = output_of(hellcat("trace").args(["--demo", "DEMO3", "--iwad"]).arg(wad("doom1.wad")));
    let mut rows =
        trace.lines().filter(|row| !row.starts_with('#')).map(|row| row.split('\t').collect::<Vec<_>>());
    let column = rows.next().unwrap().iter().position(|&name| name == "rgb565_crc").unwrap();
    let wanted: Vec<_> = rows.map(|row| row[column]).collect();

    let mut qemu = doom(
        "-timedemo DEMO3 -trace",
        Options { own_clock: true, trace_pictures: true, ..Options::default() },
    );
    let lines = std::iter::repeat_with(|| qemu.next_line(PATIENCE).unwrap())
        .take_while(|line| !line.starts_with("doom: timed"));
    let pictures: Vec<_> = lines.filter_map(|line| Some(line.strip_prefix("picture ")?.to_owned())).collect();
    assert_eq!((pictures.len(), wanted.len()), (2134, 2134));
    for (tic, (picture, wanted)) in pictures.iter().zip(wanted).enumerate() {
        assert!(picture == wanted || wanted == "-", "tic {tic}");
    }
}

/// Takes screenshots until `wanted` likes the pixels in a square of 64 at this place.
fn wait_for_picture(
    qemu: &mut Qemu,
    file: &Path,
    (x, y): (usize, usize),
    wanted: impl Fn(&[[u8; 3]]) -> bool,
) -> Vec<[u8; 3]> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        qemu.read(Duration::from_millis(100)).unwrap();
        qemu.screenshot(file).unwrap();
        let mut reader = png::Decoder::new(BufReader::new(File::open(file).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        let square: Vec<_> = bytes
            .as_chunks()
            .0
            .chunks(1024)
            .skip(y)
            .take(64)
            .flat_map(|row| row[x..x + 64].to_vec())
            .collect();
        if wanted(&square) {
            return square;
        }
        assert!(Instant::now() < deadline, "the picture did not come");
    }
}

#[test]
fn a_finger_and_a_key_fire_and_it_is_heard() {
    const FIRE: (usize, usize) = (892, 490);
    const AMMO: (usize, usize) = (70, 660);
    let folder = tempfile::tempdir().unwrap();
    let (picture, wav) = (folder.path().join("panel.png"), folder.path().join("sound.wav"));
    let mut qemu = doom("-warp 1 1 -nomonsters -nomusic", Options { wav: Some(&wav), ..Options::default() });
    while !qemu.next_line(PATIENCE).unwrap().contains(" tics, ") {}
    let share = |pixels: &[[u8; 3]], like: fn(&[u8; 3]) -> bool| {
        pixels.iter().filter(|pixel| like(pixel)).count() * 100 / pixels.len()
    };
    let amber = |pixels: &[[u8; 3]]| share(pixels, |&[red, _, blue]| red > 150 && blue < 70) > 50;
    let full = wait_for_picture(&mut qemu, &picture, AMMO, |pixels| {
        share(pixels, |&[red, green, _]| red > 100 && green < 30) > 10
    });

    qemu.touch(2, Some((924, 548))).unwrap();
    wait_for_picture(&mut qemu, &picture, FIRE, amber);
    wait_for_picture(&mut qemu, &picture, AMMO, |pixels| pixels != full);
    qemu.touch(2, None).unwrap();
    wait_for_picture(&mut qemu, &picture, FIRE, |pixels| !amber(pixels));

    while !qemu.next_line(PATIENCE).unwrap().contains(" tics, ") {}
    let fewer = wait_for_picture(&mut qemu, &picture, AMMO, |_| true);
    let press = json!({"type": "key", "data": {"down": true, "key": {"type": "qcode", "data": "ctrl"}}});
    qemu.execute("input-send-event", json!({ "events": [press] })).unwrap();
    wait_for_picture(&mut qemu, &picture, AMMO, |pixels| pixels != fewer);
    qemu.quit().unwrap();

    let loudest = hound::WavReader::open(&wav).unwrap().samples::<i16>().map(Result::unwrap).max();
    assert!(loudest > Some(2000), "{loudest:?}");
}
