use alloc::{rc::Rc, vec::Vec};
use core::convert::Infallible;

use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_10X20};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Ellipse, PrimitiveStyle, Rectangle, RoundedRectangle, Triangle};
use embedded_graphics::text::{Alignment, Baseline, Text, TextStyleBuilder};

use crate::{Argb4444, Direction, Image, Label, Shape};

const IDLE_OPACITY: u32 = 30;
const PRESSED_OPACITY: u32 = 70;
const LABEL_OPACITY: u32 = 80;
const CORNER: Size = Size::new_equal(16);

/// What is drawn within a control's shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    Label(Label),
    Image(Rc<Image>),
    /// A stick's knob, this far from the centre.
    Knob(Point),
}

impl Look {
    fn knob_diameter(ring: Size) -> u32 {
        ring.width.min(ring.height) / 3
    }

    pub fn knob_travel(ring: Size) -> u32 {
        (ring.width.min(ring.height) - Self::knob_diameter(ring)) / 2
    }
}

/// A control as it looks now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub area: Rectangle,
    pub shape: Shape,
    pub look: Look,
    pub pressed: bool,
}

/// One window of the pad as it looks now. Equal faces paint the same pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Face {
    /// Its place on the panel.
    pub area: Rectangle,
    pub(crate) parts: Vec<Part>,
    pub(crate) opacity_percent: u32,
}

impl Face {
    /// Fills a window's pixels, `stride` of them to the row.
    pub fn paint(&self, pixels: &mut [u16], stride: usize) {
        pixels[..stride * self.area.size.height as usize].fill(Argb4444::CLEAR.0);
        for part in &self.parts {
            let area = part.area.translate(-self.area.top_left);
            let mut brush = Brush { pixels, stride, clip: area, origin: area.center(), zoom: 1 };
            let Ok(()) = self.paint_part(part, &mut brush);
        }
    }

    fn tint(&self, color: Argb4444, opacity: u32) -> Argb4444 {
        color.with_opacity(opacity * self.opacity_percent / 100)
    }

    fn paint_part(&self, part: &Part, brush: &mut Brush) -> Result<(), Infallible> {
        let idle = self.tint(Argb4444::WHITE, IDLE_OPACITY);
        let pressed = self.tint(Argb4444::AMBER, PRESSED_OPACITY);
        let ink = self.tint(Argb4444::WHITE, LABEL_OPACITY);
        let size = part.area.size;
        let area = Rectangle::with_center(Point::zero(), size);
        let fill = if part.pressed { pressed } else { idle };

        if let Look::Knob(offset) = part.look {
            let ring = Circle::with_center(Point::zero(), size.width.min(size.height) - 4);
            ring.into_styled(PrimitiveStyle::with_stroke(idle, 4)).draw(brush)?;
            let knob = Circle::with_center(offset, Look::knob_diameter(size));
            return knob.into_styled(PrimitiveStyle::with_fill(fill)).draw(brush);
        }
        let fill = PrimitiveStyle::with_fill(fill);
        match part.shape {
            Shape::Round => Ellipse::new(area.top_left, size).into_styled(fill).draw(brush)?,
            Shape::Bare if !part.pressed => {}
            _ => RoundedRectangle::with_equal_corners(area, CORNER).into_styled(fill).draw(brush)?,
        }
        match &part.look {
            Look::Label(Label::Text(text)) => paint_text(text, size, ink, brush),
            Look::Label(Label::Arrow(direction)) => {
                arrow(*direction, size).into_styled(PrimitiveStyle::with_fill(ink)).draw(brush)
            }
            Look::Image(image) => self.paint_image(image, size, brush),
            Look::Knob(_) => Ok(()),
        }
    }

    /// As large as fits, in proportion.
    fn paint_image(&self, image: &Image, room: Size, brush: &mut Brush) -> Result<(), Infallible> {
        const ONE: u32 = 256;
        let step = (image.size * ONE).component_div(room) + Size::new_equal(1);
        let step = step.width.max(step.height).max(ONE / 3);
        let area = Rectangle::with_center(Point::zero(), image.size * ONE / step);
        brush.draw_iter(area.points().filter_map(|point| {
            let source = (point - area.top_left) * step as i32 / ONE as i32;
            let color =
                *image.pixels.get(source.y as usize * image.size.width as usize + source.x as usize)?;
            (color != Argb4444::CLEAR).then(|| Pixel(point, self.tint(color, LABEL_OPACITY)))
        }))
    }
}

fn paint_text(text: &str, room: Size, ink: Argb4444, brush: &mut Brush) -> Result<(), Infallible> {
    let centred = TextStyleBuilder::new().alignment(Alignment::Center).baseline(Baseline::Middle).build();
    let text = Text::with_text_style(text, Point::zero(), MonoTextStyle::new(&FONT_10X20, ink), centred);
    // The largest built-in font is barely a millimetre high on this panel.
    brush.zoom = if text.bounding_box().size.width * 2 <= room.width { 2 } else { 1 };
    text.draw(brush).map(drop)
}

fn arrow(direction: Direction, room: Size) -> Triangle {
    let reach = room.width.min(room.height) as i32 / 5;
    let tip = match direction {
        Direction::Up => Point::new(0, -reach),
        Direction::Down => Point::new(0, reach),
        Direction::Left => Point::new(-reach, 0),
        Direction::Right => Point::new(reach, 0),
    };
    let across = Point::new(tip.y, tip.x);
    Triangle::new(tip, across - tip, -across - tip)
}

/// Draws into a window around the centre of one part, magnified, and never outside that part.
struct Brush<'a> {
    pixels: &'a mut [u16],
    stride: usize,
    clip: Rectangle,
    origin: Point,
    zoom: u32,
}

impl Dimensions for Brush<'_> {
    fn bounding_box(&self) -> Rectangle {
        self.clip.translate(-self.origin)
    }
}

impl DrawTarget for Brush<'_> {
    type Color = Argb4444;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Argb4444>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let dot = |point| Rectangle::new(point, Size::new_equal(1));
        pixels.into_iter().try_for_each(|Pixel(point, color)| self.fill_solid(&dot(point), color))
    }

    fn fill_solid(&mut self, area: &Rectangle, color: Argb4444) -> Result<(), Infallible> {
        let area = Rectangle::new(self.origin + area.top_left * self.zoom as i32, area.size * self.zoom);
        let area = area.intersection(&self.clip);
        for y in area.rows().filter(|_| !area.is_zero_sized()) {
            let start = y as usize * self.stride + area.top_left.x as usize;
            self.pixels[start..][..area.size.width as usize].fill(color.0);
        }
        Ok(())
    }
}
