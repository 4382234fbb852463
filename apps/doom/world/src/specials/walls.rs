//! Switches and scrolling walls.

use wad::LumpName;

use super::*;

/// What follows SW1 and SW2 in the names of switches: those of the shareware game, those that
/// the full game adds, and those of Doom II.
const SWITCHES: [&str; 3] = [
    "BRCOM BRN1 BRN2 BRNGN BROWN COMM COMP DIRT EXIT GRAY GRAY1 METAL PIPE SLAD STARG STON1 STON2 STONE STRTN",
    "BLUE CMT GARG GSTON HOT LION SATYR SKIN VINE WOOD",
    "PANEL ROCK MET2 WDMET BRIK MOD1 ZIM STON6 TEK MARB SKULL",
];

crate::enumeration!(Part: Upper Middle Lower);

impl Side {
    pub fn textures(&self) -> [TextureId; Part::COUNT] {
        [self.upper, self.middle, self.lower]
    }

    pub(crate) fn texture_mut(&mut self, part: Part) -> &mut TextureId {
        match part {
            Part::Upper => &mut self.upper,
            Part::Middle => &mut self.middle,
            Part::Lower => &mut self.lower,
        }
    }
}

/// A switch that will spring back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Button {
    pub line: LineId,
    pub part: Part,
    pub texture: TextureId,
    pub countdown: u8,
}

impl World {
    pub(super) fn flip_switch(&mut self, line: LineId, springs_back: bool) {
        if !springs_back {
            self.machinery.spent.insert(line);
        }
        let side = self.map.line_details[line].front_side;
        let Some((part, flipped)) = self.find_switch(self.sides[side]) else { return };
        let Some(side) = self.agenda.note(self.sides.change(side)) else { return };
        let texture = core::mem::replace(side.texture_mut(part), flipped);
        self.play(Origin::Everywhere, Effect::Swtchn);
        let buttons = &mut self.machinery.buttons;
        if springs_back && buttons.iter().all(|button| button.line != line) {
            self.agenda.note(push(buttons, Button { line, part, texture, countdown: TICS_PER_SECOND as u8 }));
        }
    }

    /// The part of a side that shows a switch, and the switch's other texture.
    fn find_switch(&self, mut side: Side) -> Option<(Part, TextureId)> {
        let sets = match self.edition {
            Edition::Shareware => 1,
            Edition::Registered | Edition::Ultimate => 2,
            _ => 3,
        };
        let switches = Part::ALL.iter().filter_map(|&part| {
            let texture = *side.texture_mut(part);
            let [_, _, position, ref suffix @ ..] = self.catalog.textures[texture].name.bytes();
            let flipped = self.catalog.flipped(texture)?;
            let mut known = SWITCHES[..sets].iter().flat_map(|set| set.split(' '));
            let rank = known.position(|known| LumpName::new(known) == LumpName::from_bytes(suffix))?;
            Some(((rank, position), part, flipped))
        });
        switches.min().map(|(_, part, flipped)| (part, flipped))
    }

    pub(crate) fn scroll_walls(&mut self, units: u32) {
        for &side in &self.machinery.scrolling {
            if let Some(side) = self.agenda.note(self.sides.change(side)) {
                side.x_offset = side.x_offset.wrapping_add(units as i16);
            }
        }
    }

    pub(crate) fn run_walls(&mut self) {
        self.scroll_walls(1);
        let mut buttons = core::mem::take(&mut self.machinery.buttons);
        buttons.retain_mut(|button| {
            button.countdown = button.countdown.saturating_sub(1);
            if button.countdown == 0 {
                let side = self.sides.change(self.map.line_details[button.line].front_side);
                self.agenda.note(side.map(|side| *side.texture_mut(button.part) = button.texture));
                self.play(self.map.lines[button.line].front, Effect::Swtchn);
            }
            button.countdown > 0
        });
        self.machinery.buttons = buttons;
    }
}
