use alloc::{vec, vec::Vec};

use embedded_graphics::primitives::Rectangle;

use crate::Face;
use crate::face::{Look, Part};
use crate::layout::{envelope, overlap};

/// Shares parts out among at most `limit` windows. The display reads a clear pixel like any
/// other, so the windows that join are those that add the fewest.
pub fn group(parts: Vec<Part>, limit: usize, opacity_percent: u32) -> Vec<Face> {
    let faces = parts.into_iter().map(|part| Face { area: part.area, parts: vec![part], opacity_percent });
    // A stick moves, and would drag the edges of a shared window along.
    let (sticks, mut fixed): (Vec<_>, Vec<_>) =
        faces.partition(|face| matches!(face.parts[0].look, Look::Knob(_)));

    while let Some((kept, joined)) = next_join(&fixed, fixed.len() + sticks.len() > limit) {
        let joined = fixed.remove(joined);
        fixed[kept].area = envelope(fixed[kept].area, joined.area);
        fixed[kept].parts.extend(joined.parts);
    }
    fixed.into_iter().chain(sticks).take(limit).collect()
}

/// Windows that overlap always join, since the display does not blend them with each other.
fn next_join(faces: &[Face], too_many: bool) -> Option<(usize, usize)> {
    let pixels = |area: Rectangle| (area.size.width * area.size.height) as i32;
    let pairs = (0..faces.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let costs = pairs.filter_map(|pair| {
        let (one, other) = (faces[pair.0].area, faces[pair.1].area);
        let apart = !overlap(one, other);
        (too_many || !apart)
            .then(|| (apart, pixels(envelope(one, other)) - pixels(one) - pixels(other), pair))
    });
    costs.min().map(|(_, _, pair)| pair)
}
