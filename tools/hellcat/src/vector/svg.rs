//! A frame as a drawing, in the units of the screen.

use std::io::{Result, Write};

use doom_render::{Figure, HEIGHT, Sketch, Stroke, WIDTH};

use super::{colour, nearness, point};

pub fn write(sketch: &Sketch, out: &mut impl Write) -> Result<()> {
    let size = format!(r#"width="{}" height="{}" viewBox="0 0 {WIDTH} {HEIGHT}""#, 3 * WIDTH, 3 * HEIGHT);
    writeln!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" version="1.1" {size}>"#)?;
    writeln!(out, r#"<path d="M0 0H{WIDTH}V{HEIGHT}H0z" fill="black"/>"#)?;
    writeln!(out, r##"<g stroke="#50ff78" stroke-linecap="round" fill="none">"##)?;
    for &Stroke { from, to } in &sketch.strokes {
        let ([x1, y1], [x2, y2], width) = (point(from), point(to), 0.25 + 0.75 * nearness(from, to));
        writeln!(out, r#"<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke-width="{width:.2}"/>"#)?;
    }
    for &Figure { kind, class, top_left, bottom_right } in &sketch.figures {
        let ([x, y], [right, bottom]) = (point(top_left), point(bottom_right));
        let place = format!(r#"x="{x}" y="{y}" width="{}" height="{}""#, right - x, bottom - y);
        let pen = format!(r##"stroke="#{:06x}" stroke-width="0.5""##, colour(class));
        writeln!(out, "<rect {place} {pen}><title>{}</title></rect>", kind.name())?;
    }
    writeln!(out, "</g>\n</svg>")
}
