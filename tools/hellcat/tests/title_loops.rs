//! Each WAD's title loop for 200 s, level loads included.

mod support;

use support::{boot, title_loop, wad};

#[test]
fn each_wad_keeps_35_tics_a_second_without_an_underrun() {
    for name in ["doom1.wad", "freedoom1.wad", "freedoom2.wad"] {
        let reports = title_loop::watch(&mut boot(&[wad(name)], ""), 206, name);
        let [(start, _), .., (end, _)] = reports[..] else { panic!("{name}: Doom reports nothing") };
        let seconds = (end - start).as_secs_f64();
        let tics = reports[1..].iter().map(|&(_, tics)| tics as f64).sum::<f64>();
        println!("{name}: {tics} tics in {seconds:.2} s");
        assert!(seconds > 199.0 && (tics / seconds - 35.0).abs() < 0.1, "{name}: {tics} tics in {seconds} s");
    }
}
