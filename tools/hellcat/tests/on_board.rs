//! `hellcat trace --on-board` and `hellcat bench`, on the shortest demo.

mod support;

use support::on_board::{bench, compare_pictures, with_demo};
use support::{built, error_of, hellcat};

#[test]
fn the_display_engine_is_given_the_pictures_that_the_host_draws() {
    compare_pictures("freedoom1.wad", "DEMO3");
}

#[test]
fn bench_measures_each_frame_that_loads_no_level_and_names_the_data_that_misses() {
    let folder = tempfile::tempdir().unwrap();
    let figures = bench("freedoom1.wad", "DEMO3", &["--profile", folder.path().to_str().unwrap()]);
    let profile = std::fs::read_to_string(folder.path().join("profile.txt")).unwrap();
    for data in ["heap of doom_render::texture::compile_wall", "heap of libtock::frame::Frame", "TANGENTS"] {
        assert!(profile.contains(data), "{data}");
    }

    let figure = |name: &str| figures[name].as_u64().unwrap();
    assert_eq!((figure("frames"), figures["level_load_cycles"].as_array().unwrap().len()), (1240, 1));
    assert!(
        figure("instructions") > 64_000
            && figure("cycles") > figure("instructions") + 79 * figure("data_fills")
    );
    assert!((figure("cycles")..=figure("cycles_worst")).contains(&figure("cycles_p99")));
}

#[test]
fn the_boards_refusal_is_passed_on() {
    let message =
        error_of(with_demo("bench", "doom1.wad", "DEMO9").arg("--image").arg(built("yuzukineko.bin")));
    assert!(message.contains("on the board") && message.contains("DEMO9"), "{message}");
}

#[test]
fn bench_ends_quietly_when_nobody_reads_its_output() {
    let (_, closed) = std::io::pipe().unwrap();
    let output = hellcat("bench").args(["--waits", "--table", "any.wad"]).stdout(closed).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
