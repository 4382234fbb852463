//! Watches Doom's title loop.

use std::time::Duration;

use f101_model::{Event, Machine};

/// Runs for `seconds` of board time, in which there may be no violation, fault, error or gap in the sound.
/// Returns the board time of each of Doom's reports, and its tics since the one before.
pub fn watch(machine: &mut Machine, seconds: u64, what: &str) -> Vec<(Duration, u64)> {
    let mut reports = Vec::new();
    let next = |machine: &mut Machine| {
        let event = machine.next_event(Duration::from_secs(seconds));
        event.unwrap_or_else(|stop| panic!("{what}: {stop}\n{}", machine.console()))
    };
    while let Some(event) = next(machine) {
        let Event::Line(line) = event else { continue };
        assert!(!line.starts_with("error") && !line.starts_with("kernel panic"), "{what}: {line}");
        if let Some((tics, rest)) =
            line.strip_prefix("doom: ").and_then(|report| report.split_once(" tics, "))
        {
            assert!(rest.ends_with("sound underruns 0"), "{what}: {line}");
            reports.push((machine.time(), tics.parse().unwrap()));
        }
    }
    let stats = machine.stats();
    assert_eq!((stats.audio_underruns, stats.process_faults), (0, 0), "{what}: underruns and faults");
    assert!(machine.take_sound().iter().any(|sample| sample.unsigned_abs() > 300), "{what}: it is silent");
    reports
}
