//! A frame as a line of JSON.

use doom_render::{Figure, Stroke};
use doom_stream::Frame;
use serde_json::{Value, json};

const VERSION: u32 = 1;

pub fn record(frame: &Frame) -> Value {
    let line = |Stroke { from, to }: &Stroke| json!([from.x, from.y, to.x, to.y, from.depth, to.depth]);
    let thing = |Figure { kind, class, top_left, bottom_right }: &Figure| {
        json!({
            "type": kind.name(),
            "class": class.name().to_lowercase(),
            "box": [top_left.x, top_left.y, bottom_right.x, bottom_right.y],
            "depth": top_left.depth,
        })
    };
    json!({
        "version": VERSION,
        "tic": frame.tic,
        "lines": frame.sketch.strokes.iter().map(line).collect::<Value>(),
        "things": frame.sketch.figures.iter().map(thing).collect::<Value>(),
    })
}
