use doom_render::{Class, Figure, Mark, Sketch, Stroke};
use doom_stream::{Frame, FrameReader, Key, KeyReader, OtherVersion};
use doom_world::Kind;
use fastrand::Rng;

/// Its depths are among those that need no rounding.
fn frame(tic: u32, strokes: usize) -> Frame {
    let rng = &mut Rng::with_seed(tic.into());
    let mark =
        |rng: &mut Rng| Mark { x: rng.u16(..=320), y: rng.u8(..=200), depth: rng.u16(..32) << rng.u8(..12) };
    let figure = |rng: &mut Rng| Figure {
        kind: Kind::ALL[rng.usize(..Kind::COUNT)],
        class: Class::ALL[rng.usize(..Class::COUNT)],
        top_left: mark(rng),
        bottom_right: mark(rng),
    };
    let figures = (0..strokes / 2).map(|_| figure(rng)).collect();
    let strokes = (0..strokes).map(|_| Stroke { from: mark(rng), to: mark(rng) }).collect();
    Frame { tic, sketch: Sketch { strokes, figures } }
}

fn encoded(frames: &[Frame]) -> Vec<u8> {
    let mut bytes = Vec::new();
    frames.iter().for_each(|frame| frame.encode(&mut bytes));
    bytes
}

fn decoded(bytes: &[u8], piece: usize) -> Vec<Frame> {
    let mut reader = FrameReader::default();
    bytes.chunks(piece).flat_map(|piece| reader.take(piece).unwrap()).collect()
}

fn reseal(packet: &mut Vec<u8>) {
    packet.truncate(packet.len() - 4);
    packet.extend(crc32fast::hash(packet).to_le_bytes());
}

#[test]
fn frames_arrive_in_pieces_of_any_size() {
    let frames: Vec<_> = (0..40).map(|tic| frame(tic, 7 * tic as usize)).collect();
    for piece in [1, 13, 1 << 20] {
        assert_eq!(decoded(&encoded(&frames), piece), frames);
    }
}

#[test]
fn depths_lose_less_than_a_sixteenth() {
    for depth in (1..=u16::MAX).step_by(7) {
        let mut sent = frame(0, 1);
        sent.sketch.strokes[0].to.depth = depth;
        let got = decoded(&encoded(&[sent]), 99)[0].sketch.strokes[0].to.depth;
        assert!(depth - got <= depth / 16, "{depth} became {got}");
    }
}

#[test]
fn a_crowded_view_is_cut_to_fit() {
    let sketch = &decoded(&encoded(&[frame(1, 9000)]), 1 << 20)[0].sketch;
    assert_eq!((sketch.strokes.len(), sketch.figures.len()), (2047, 2047));
}

#[test]
fn damage_costs_only_its_own_frame() {
    let frames = [frame(1, 20), frame(2, 20), frame(3, 20)];
    for place in 0..encoded(&frames[..1]).len() {
        let [mut changed, mut short] = [(); 2].map(|()| encoded(&frames));
        changed[place] ^= 1 << (place % 8);
        short.remove(place);
        assert_eq!([decoded(&changed, 5), decoded(&short, 5)], [&frames[1..]; 2], "at {place}");
    }
}

#[test]
fn nonsense_with_a_good_checksum_stays_on_the_screen() {
    let mut rng = Rng::with_seed(1);
    for tic in 0..2000 {
        let mut packet = encoded(&[frame(tic, 6)]);
        let place = rng.usize(7..packet.len());
        packet[place] = rng.u8(..);
        reseal(&mut packet);
        let mut strokes = decoded(&packet, 99).into_iter().flat_map(|frame| frame.sketch.strokes);
        assert!(strokes.all(|Stroke { from, to }| from.x.max(to.x) <= 320 && from.y.max(to.y) <= 200));
    }
}

#[test]
fn another_version_is_named() {
    let mut packet = encoded(&[frame(0, 3)]);
    packet[2] = 9;
    reseal(&mut packet);
    assert_eq!(FrameReader::default().take(&packet), Err(OtherVersion(9)));
}

#[test]
fn keys_are_found_among_stray_bytes() {
    let [press, release] = [true, false].map(|down| Key { usage: 0xE0, down });
    let bytes = [&[4, 0xFF][..], &press.encode(), &[5], &release.encode()].concat();
    let mut reader = KeyReader::default();
    assert_eq!(bytes.iter().filter_map(|&byte| reader.take(byte)).collect::<Vec<_>>(), [press, release]);
}
