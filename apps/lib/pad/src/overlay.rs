use alloc::vec::Vec;

use embedded_graphics::prelude::*;
use libtock::display::{Display, Frame};
use libtock::touch::Touchscreen;

use crate::{Face, Finger, MAX_FINGERS, Pad};

/// Feeds a pad from the touchscreen, and shows it in the display's overlay windows.
pub struct Overlay {
    touchscreen: Touchscreen,
    fingers: heapless::Vec<Finger, MAX_FINGERS>,
    shown: Vec<Face>,
}

impl Overlay {
    pub fn open() -> libtock::Result<Self> {
        Ok(Self { touchscreen: Touchscreen::open()?, fingers: heapless::Vec::new(), shown: Vec::new() })
    }

    /// Brings the pad up to date with the fingers. Never sleeps.
    pub fn sense<A: Copy + PartialEq>(&mut self, pad: &mut Pad<A>, now: libtock::time::Duration) {
        let now_ms = now.as_millis() as u32;
        while let Some(snapshot) = self.touchscreen.next_snapshot() {
            let fingers =
                snapshot.iter().map(|it| Finger { id: it.id, at: Point::new(it.x.into(), it.y.into()) });
            self.fingers = fingers.collect();
            pad.touch(now_ms, &self.fingers);
        }
        pad.touch(now_ms, &self.fingers);
    }

    /// Paints the windows that have changed, for the next flip.
    pub fn show<A: Copy + PartialEq>(
        &mut self,
        pad: &mut Pad<A>,
        display: &mut Display,
    ) -> libtock::Result<()> {
        let Some(faces) = pad.take_faces(display.overlays()) else { return Ok(()) };
        for (window, face) in
            faces.iter().enumerate().filter(|&(window, face)| self.shown.get(window) != Some(face))
        {
            let Size { width, height } = face.area.size;
            let spare =
                core::iter::from_fn(|| display.take_overlay(window)).find(|it| it.size() == face.area.size);
            let mut frame = spare.map_or_else(|| Frame::new(width as u16, height as u16), Ok)?;
            let stride = frame.stride();
            face.paint(frame.pixels_mut(), stride);
            display.show_overlay(window, frame, face.area.top_left)?;
        }
        (faces.len()..self.shown.len()).try_for_each(|window| display.hide_overlay(window))?;
        self.shown = faces;
        Ok(())
    }

    /// Takes the pad off the panel from the next flip on, until it next changes.
    pub fn hide(&mut self, display: &mut Display) -> libtock::Result<()> {
        (0..core::mem::take(&mut self.shown).len()).try_for_each(|window| display.hide_overlay(window))
    }
}
