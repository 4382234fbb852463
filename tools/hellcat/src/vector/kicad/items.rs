//! Objects as the messages of `kiapi.board.types`, whose field numbers these are.
//!
//! They have no net. With one, KiCad works out a ratsnest for each frame, and shows it whatever its settings.

use super::layout::{Object, PEN, Shape, VIA_DIAMETER, VIA_DRILL};
use super::packages::{Package, Pad};
use super::pool::{Change, Slot};
use super::protobuf::Message;

/// Ours alone begin so.
pub const ID_PREFIX: &str = "4e11ca70-d003-4000-8000-";

const FRONT_COPPER: i64 = 3;
const BACK_COPPER: i64 = 34;
const FRONT_SILKSCREEN: i64 = 40;
const CIRCLE: i64 = 1;
const RECTANGLE: i64 = 2;
const NORMAL_STACK: i64 = 1;
const THROUGH_VIA: i64 = 1;
const SURFACE_PAD: i64 = 2;

/// `child` tells apart the parts of a footprint, and is 0 for an object itself.
fn id(slot: Slot, child: usize) -> Message {
    Message::new().with(1, format!("{ID_PREFIX}{slot:08x}{child:04x}"))
}

fn length(micrometres: i32) -> Message {
    Message::new().number(1, i64::from(micrometres) * 1000)
}

fn vector([x, y]: [i32; 2]) -> Message {
    length(x).number(2, i64::from(y) * 1000)
}

fn pad_stack(shape: i64, size: [i32; 2]) -> Message {
    let copper = Message::new().number(1, FRONT_COPPER).number(2, shape).with(3, vector(size));
    Message::new().number(1, NORMAL_STACK).number(2, FRONT_COPPER).with(5, copper)
}

pub fn item(change: &Change) -> Message {
    let Object { shape, at, end, width } = change.object;
    let item = Message::new().with(1, id(change.slot, 0)).with(2, vector(at));
    match shape {
        Shape::Track => {
            let track = item.with(3, vector(end)).with(4, length(width)).number(6, BACK_COPPER);
            track.named("board.types.Track")
        }
        Shape::Via => {
            let drill =
                Message::new().number(1, FRONT_COPPER).number(2, BACK_COPPER).with(3, vector([VIA_DRILL; 2]));
            let stack = pad_stack(CIRCLE, [VIA_DIAMETER; 2]).number(2, BACK_COPPER).with(3, drill);
            item.with(3, stack).number(6, THROUGH_VIA).named("board.types.Via")
        }
        Shape::Footprint(package) => item
            .number(4, FRONT_COPPER)
            .with(6, footprint(package, change))
            .named("board.types.FootprintInstance"),
    }
}

/// KiCad replaces a footprint whole, and wants its parts in the board's coordinates.
fn footprint(package: Package, change: &Change) -> Message {
    let place = |offset: [i32; 2]| vector([0, 1].map(|axis| change.object.at[axis] + offset[axis]));
    let pads = (1..).zip(package.pads()).map(|(number, Pad { at, size })| {
        let pad = Message::new().with(1, id(change.slot, number)).with(3, number.to_string());
        pad.number(5, SURFACE_PAD)
            .with(6, pad_stack(RECTANGLE, size))
            .with(7, place(at))
            .named("board.types.Pad")
    });
    let corners =
        Message::new().with(1, place(package.outline().map(|half| -half))).with(2, place(package.outline()));
    let pen = Message::new().with(1, Message::new().with(1, length(PEN)));
    let outline =
        Message::new().with(1, Message::new().with(3, pen).with(5, corners)).number(2, FRONT_SILKSCREEN);
    Message::new()
        .with(1, Message::new().with(1, "Hellcat").with(2, package.name()))
        .with_all(11, pads.chain([outline.named("board.types.BoardGraphicShape")]))
}
