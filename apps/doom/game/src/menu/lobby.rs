//! What the lobby's page has besides its rows: who is there, and what is awaited.

use doom_render::{Rect, WIDTH};

use crate::linked::Lobby;
use crate::paint::{BLACK, Painter, lump};

const BADGE_PITCH: i32 = 44;
const BADGE_WIDTH: i32 = 35;
const BADGES_TOP: i32 = 6;
const STATUS_TOP: i32 = 42;
const HEIGHT: i32 = 54;

/// Each player has a badge in their colour, and this one's has a face.
pub fn draw_company(painter: &mut Painter, lobby: &Lobby) {
    painter.surface.fill(Rect::new(0, 0, WIDTH, HEIGHT), BLACK);
    painter.text_centred(STATUS_TOP, &lobby.status);
    let Some((own, count)) = lobby.seating else { return };
    let left = (WIDTH - BADGE_WIDTH - (count as i32 - 1) * BADGE_PITCH) / 2;
    for (seat, x) in (0..count).zip((left..).step_by(BADGE_PITCH as usize)) {
        painter.draw(x, BADGES_TOP, lump!("STFB{seat}"));
        if seat == own {
            painter.draw(x, BADGES_TOP, "STFST01");
        }
    }
}
