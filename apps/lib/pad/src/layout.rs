use alloc::{string::String, vec::Vec};

use embedded_graphics::{prelude::*, primitives::Rectangle};

/// What a control does with a finger. `A` is the app's type of action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role<A> {
    /// Held while a finger is on it. Fingers slide from one button to the next.
    Button(A),
    /// Held until its finger lifts, and that finger drags meanwhile.
    DragButton(A),
    /// Centres itself under a finger that lands within its margin.
    Stick,
    /// One finger drags, and two pinch.
    Drag,
}

impl<A: Copy> Role<A> {
    pub fn action(self) -> Option<A> {
        match self {
            Self::Button(action) | Self::DragButton(action) => Some(action),
            Self::Stick | Self::Drag => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Round,
    Box,
    /// Only the label shows, until the control is pressed.
    Bare,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    Text(String),
    Arrow(Direction),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Control<A> {
    pub role: Role<A>,
    /// The app's screens on which it shows.
    pub screens: Vec<&'static str>,
    pub area: Rectangle,
    pub shape: Shape,
    /// How far outside its area a finger still counts, in pixels.
    pub margin: u16,
    /// How long it outlasts its finger, since touch controllers leave fingers out of some reports.
    pub hold_ms: u16,
    pub label: Label,
}

impl<A> Control<A> {
    /// How far a point lies outside the area, or `None` if that is beyond the margin.
    pub(crate) fn reach(&self, point: Point) -> Option<i32> {
        let before = self.area.top_left - point;
        let after = point - self.area.bottom_right()?;
        let outside = before.component_max(after);
        let distance = outside.x.max(outside.y).max(0);
        (distance <= self.margin.into()).then_some(distance)
    }
}

/// A player's adjustments to a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub left_handed: bool,
    pub size_percent: u32,
    pub opacity_percent: u32,
}

impl Default for Style {
    fn default() -> Self {
        Self { left_handed: false, size_percent: 100, opacity_percent: 100 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout<A> {
    pub panel: Size,
    pub controls: Vec<Control<A>>,
}

impl<A> Layout<A> {
    pub(crate) fn styled(mut self, style: Style) -> Self {
        if style.left_handed {
            self.mirror();
        }
        for control in self.controls.iter_mut().filter(|control| control.shape != Shape::Hidden) {
            let size = (control.area.size * style.size_percent / 100).component_max(Size::new_equal(1));
            control.area = fit(Rectangle::with_center(control.area.center(), size), self.panel);
        }
        self
    }

    /// Swaps the hands' controls. Buttons whose margins meet move as one, so that an arrow to the
    /// left stays left of an arrow to the right, and a row of keys stays in order.
    fn mirror(&mut self) {
        let mut clusters: Vec<usize> = (0..self.controls.len()).collect();
        for (index, control) in self.controls.iter().enumerate() {
            for (other_index, other) in self.controls[..index].iter().enumerate() {
                let buttons = matches!((&control.role, &other.role), (Role::Button(_), Role::Button(_)));
                let reach = i32::from(control.margin) + i32::from(other.margin) + 1;
                if buttons
                    && control.screens == other.screens
                    && overlap(control.area.offset(reach), other.area)
                {
                    let (joined, kept) = (clusters[index], clusters[other_index]);
                    clusters
                        .iter_mut()
                        .filter(|cluster| **cluster == joined)
                        .for_each(|cluster| *cluster = kept);
                }
            }
        }
        let areas: Vec<_> = self.controls.iter().map(|control| control.area).collect();
        for (control, cluster) in self.controls.iter_mut().zip(&clusters) {
            let members = areas.iter().zip(&clusters).filter(|(_, other)| *other == cluster);
            let whole = members.fold(control.area, |whole, (&area, _)| envelope(whole, area));
            control.area.top_left.x += (self.panel.width - whole.size.width) as i32 - 2 * whole.top_left.x;
        }
    }
}

/// Moves an area onto the panel.
pub(crate) fn fit(area: Rectangle, panel: Size) -> Rectangle {
    let size = area.size.component_min(panel);
    let last = Point::zero() + (panel - size);
    Rectangle::new(area.top_left.component_max(Point::zero()).component_min(last), size)
}

pub(crate) fn overlap(one: Rectangle, other: Rectangle) -> bool {
    !one.intersection(&other).is_zero_sized()
}

pub(crate) fn envelope(one: Rectangle, other: Rectangle) -> Rectangle {
    let end = (one.top_left + one.size).component_max(other.top_left + other.size);
    Rectangle::with_corners(one.top_left.component_min(other.top_left), end - Point::new_equal(1))
}
