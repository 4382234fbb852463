//! `hellcat vector -o`

use std::collections::BTreeSet;
use std::fs;

use hellcat::timedemo::Timedemo;
use hellcat::vector::scope::{self, HZ, UNITS};
use hellcat::vector::source::{Engine, for_each_frame};
use serde_json::Value;

use crate::support::{hellcat, wad};

/// The file, or else the error.
fn export(name: &str, options: &str) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, "before").unwrap();
    let mut command = hellcat("vector");
    command.arg("--iwad").arg(wad("freedoom2.wad")).args(options.split(' ')).arg("-o").arg(&path);
    let (output, content) = (command.output().unwrap(), fs::read(path).unwrap());
    assert_eq!((content != b"before", fs::read_dir(&folder).unwrap().count()), (output.status.success(), 1));
    if output.status.success() { Ok(content) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[test]
fn every_format_holds_the_same_scene() {
    let file = |name| export(name, "--demo DEMO1 --tic 840").unwrap();
    let [json, svg, board] =
        ["a.jsonl", "A.SVG", "a.kicad_pcb"].map(|name| String::from_utf8(file(name)).unwrap());
    let frame: Value = serde_json::from_str(&json).unwrap();
    let [lines, things] = ["lines", "things"].map(|key| frame[key].as_array().unwrap());
    assert_eq!([svg.matches("<line").count(), board.matches("(segment").count()], [lines.len(); 2]);
    assert_eq!(svg.matches("<rect").count(), things.len());
    for (class, part) in
        [("pickup", "SOT-23"), ("decoration", "SOIC-8"), ("monster", "QFP-64"), ("projectile", "(via")]
    {
        let count = things.iter().filter(|thing| thing["class"] == class).count();
        assert!(count > 0 && board.matches(part).count() == count, "{class}");
    }

    let wav = file("a.wav");
    let mut wav = hound::WavReader::new(&wav[..]).unwrap();
    assert_eq!((wav.spec().channels, wav.spec().sample_rate), (2, 96_000));
    let samples: Vec<i64> = wav.samples::<i16>().map(|sample| sample.unwrap().into()).collect();
    for twentieth in samples.chunks_exact(2 * 4800).take(3) {
        let lit: BTreeSet<_> = twentieth.chunks(2).collect();
        for line in lines {
            let [x, y] = [0, 1].map(|axis| line[axis].as_i64().unwrap());
            assert!(lit.contains(&[(x - 160) * 200, (100 - y) * 200][..]), "{line}");
        }
    }
}

#[test]
fn a_refusal_names_its_cause_and_keeps_the_old_file() {
    assert!(export("a.png", "--demo DEMO1").unwrap_err().contains("must end in .svg"));
    assert!(export("a.svg", "--demo NONE").unwrap_err().contains("NONE"));
    assert!(export("a.svg", "--demo DEMO1 --tic 99999").unwrap_err().contains("there is no tic 99999"));
}

#[test]
fn frames_are_small_and_the_beam_is_quick() {
    for game in ["doom1.wad", "freedoom1.wad", "freedoom2.wad"] {
        let (mut sizes, mut passes, mut coarse) = (Vec::new(), Vec::new(), 0);
        for demo in &["DEMO1", "DEMO2", "DEMO3", "DEMO4"][..if game == "doom1.wad" { 3 } else { 4 }] {
            let demo = Timedemo { iwad: &wad(game), files: &[], demo, options: "", image: None, seed: 0 };
            for_each_frame(&mut Engine::open(&demo).unwrap(), |frame| {
                let mut bytes = Vec::new();
                frame.encode(&mut bytes);
                sizes.push(bytes.len());
                if frame.tic % 7 == 0 {
                    let pass = scope::pass(&frame.sketch);
                    let step = |pair: &[[i16; 2]]| {
                        [0, 1].map(|axis| f32::from(pair[1][axis]) - f32::from(pair[0][axis]))
                    };
                    // Lines end on whole pixels, so a long step from or to anywhere else is a lit one.
                    let is_jump =
                        |pair: &[[i16; 2]]| pair.as_flattened().iter().all(|at| at % UNITS as i16 == 0);
                    let mut lit = pass.windows(2).filter(|pair| !is_jump(pair)).map(step);
                    coarse += usize::from(lit.any(|[x, y]| x.hypot(y) > 2.0 * UNITS));
                    passes.push(pass.len());
                }
                Ok(true)
            })
            .unwrap();
        }
        let (mean, largest) = (sizes.iter().sum::<usize>() / sizes.len(), *sizes.iter().max().unwrap());
        let slowest = HZ as usize / passes.iter().max().unwrap();
        println!(
            "{game}: {mean} bytes, at most {largest}; {slowest} Hz or more, {coarse} of {} coarse",
            passes.len()
        );
        assert!(mean <= 1024 && largest <= 150_000 / 35);
        assert!(slowest >= 20 && coarse * 100 <= passes.len());
    }
}
