//! The `.kicad_pcb` format, as KiCad 9 has it.

use std::io::{Result, Write};

use doom_render::{Figure, Sketch};

use super::layout::{self, OUTLINE, Object, PEN, Shape, VIA_DIAMETER, VIA_DRILL};
use super::packages::{Package, Pad};

const NET: &str = "DOOM";
const HEADER: &str = r#"(kicad_pcb (version 20241229) (generator "hellcat")
  (general (thickness 1.6))
  (paper "A4")
  (layers
    (0 "F.Cu" signal) (2 "B.Cu" signal) (1 "F.Mask" user) (3 "B.Mask" user) (5 "F.SilkS" user) (7 "B.SilkS" user)
    (13 "F.Paste" user) (15 "B.Paste" user) (25 "Edge.Cuts" user) (35 "F.Fab" user) (33 "B.Fab" user))
  (net 0 "")"#;

fn mm(micrometres: i32) -> f64 {
    f64::from(micrometres) / 1000.0
}

fn pair([x, y]: [i32; 2]) -> String {
    format!("{} {}", mm(x), mm(y))
}

fn rectangle([start, end]: [[i32; 2]; 2], layer: &str) -> String {
    let (start, end, pen) = (pair(start), pair(end), mm(PEN));
    format!(r#"(start {start}) (end {end}) (stroke (width {pen}) (type solid)) (fill no) (layer "{layer}")"#)
}

pub fn write_board(sketch: &Sketch, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{HEADER}\n  (net 1 \"{NET}\")\n  (gr_rect {})", rectangle(OUTLINE, "Edge.Cuts"))?;
    for (number, figure) in (1..).zip(&sketch.figures) {
        let Object { shape, at, .. } = layout::part(figure);
        if let Shape::Footprint(package) = shape {
            write_footprint(package, at, number, figure, out)?;
        } else {
            let (at, size, drill) = (pair(at), mm(VIA_DIAMETER), mm(VIA_DRILL));
            writeln!(
                out,
                r#"  (via (at {at}) (size {size}) (drill {drill}) (layers "F.Cu" "B.Cu") (net 1))"#
            )?;
        }
    }
    for Object { at, end, width, .. } in sketch.strokes.iter().map(layout::track) {
        let (start, end, width) = (pair(at), pair(end), mm(width));
        writeln!(out, r#"  (segment (start {start}) (end {end}) (width {width}) (layer "B.Cu") (net 1))"#)?;
    }
    writeln!(out, ")")
}

fn write_footprint(
    package: Package,
    at: [i32; 2],
    number: u32,
    figure: &Figure,
    out: &mut impl Write,
) -> Result<()> {
    writeln!(
        out,
        r#"  (footprint "Hellcat:{}" (layer "F.Cu") (at {}) (attr smd)"#,
        package.name(),
        pair(at)
    )?;
    for (name, value) in [("Reference", &*format!("U{number}")), ("Value", figure.kind.name())] {
        writeln!(out, r#"    (property "{name}" "{value}" (at 0 0) (layer "F.Fab") (hide yes))"#)?;
    }
    let corner = package.outline();
    writeln!(out, "    (fp_rect {})", rectangle([corner.map(|half| -half), corner], "F.SilkS"))?;
    for (number, Pad { at, size }) in (1..).zip(package.pads()) {
        let (at, size, layers) = (pair(at), pair(size), r#""F.Cu" "F.Mask" "F.Paste""#);
        writeln!(
            out,
            r#"    (pad "{number}" smd rect (at {at}) (size {size}) (layers {layers}) (net 1 "{NET}"))"#
        )?;
    }
    writeln!(out, "  )")
}
