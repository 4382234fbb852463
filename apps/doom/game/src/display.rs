//! Puts a frame together.

use alloc::rc::Rc;
use core::cell::RefCell;

use doom_render::{Canvas, Colors, Rect, Renderer, SCREEN_SIZES, WIDTH};
use doom_world::{Fixed, Player, Power, table::filled};

use crate::{
    Error, Game, Setting, Settings,
    flow::Scene,
    paint::{BLACK, Painter, SCREEN, lump},
    screens::*,
};

/// What any view of E1M6 needs, when it is drawn in parts.
const FRUGAL_VIEW_BYTES: usize = 10 << 10;

/// A frame buffer on loan.
pub struct Frame<'a> {
    /// At least [`doom_render::Resolution::frame_len`] of the game's resolution.
    pub pixels: &'a mut [u16],
    /// Stays with the buffer, and is 0 at first. By it the game knows what the buffer still holds.
    pub stamp: &'a mut u32,
    /// Whether `cbo.zero` may be used on it.
    pub zeroes_lines: bool,
}

pub(crate) struct Display {
    pub renderer: Renderer,
    pub status_bar: StatusBar,
    /// Whether the last tic moved the world, so that pictures may lie between it and the one before.
    pub is_moving: bool,
    /// Shared, since a canvas borrows them while the whole game draws on it.
    colors: Rc<RefCell<Colors>>,
    wipe: Option<Wipe>,
    palette: usize,
    /// The number of the latest picture.
    serial: u32,
    /// Pictures before this one are of no use, for their palette or their layout.
    valid_from: u32,
}

impl Display {
    pub fn new(colors: Colors, is_frugal: bool) -> Self {
        Self {
            renderer: if is_frugal { Renderer::new(FRUGAL_VIEW_BYTES) } else { Renderer::default() },
            status_bar: StatusBar::new(is_frugal),
            is_moving: false,
            colors: Rc::new(colors.into()),
            wipe: None,
            palette: 0,
            serial: 0,
            valid_from: 1,
        }
    }

    pub fn apply(&mut self, settings: &Settings) {
        self.colors.borrow_mut().set_gamma(settings[Setting::Gamma]);
        self.renderer.set_screen_size(settings[Setting::ScreenSize]);
        self.wipe = None;
        self.forget_frames();
    }

    /// Makes the next pictures build on no earlier one.
    pub fn forget_frames(&mut self) {
        self.valid_from = self.serial + 1;
    }

    pub fn is_wiping(&self) -> bool {
        self.wipe.is_some()
    }

    /// Says whether a wipe is running, which holds the game up.
    pub fn advance_wipe(&mut self) -> bool {
        self.is_moving &= self.wipe.is_none();
        self.wipe.take_if(|wipe| !wipe.advance());
        self.wipe.is_some()
    }
}

/// Which of PLAYPAL's palettes tints what a player sees.
fn tint(player: &Player) -> usize {
    const RED: i32 = 1;
    const GOLD: i32 = 9;
    const GREEN: i32 = 13;
    let rage = if player.has(Power::Strength) { 12 - (player.powers[Power::Strength] >> 6) } else { 0 };
    let step = |tics: i32, last: i32| (tics.clamp(0, 64) as u32).div_ceil(8).min(last as u32) as i32;
    (match player.hurt.max(rage) {
        red @ 1.. => RED + step(red, 7),
        _ if player.bonus != 0 => GOLD + step(player.bonus, 3),
        _ if player.shows(Power::RadiationSuit) => GREEN,
        _ => 0,
    }) as usize
}

impl Game {
    /// Which of PLAYPAL's palettes is shown.
    pub fn palette(&self) -> usize {
        if matches!(self.scene, Scene::Level) { tint(&self.world.players[self.console]) } else { 0 }
    }

    /// The colours of that palette.
    pub fn rgb565(&self) -> [u16; 256] {
        self.display.colors.borrow().rgb565(self.palette())
    }

    /// Draws the game as it is `progress` of the way through the last tic.
    pub fn draw(&mut self, frame: Frame, progress: Fixed) -> Result<(), Error> {
        let palette = self.palette();
        let display = &mut self.display;
        display.serial += 1;
        if core::mem::replace(&mut display.palette, palette) != palette {
            display.valid_from = display.serial;
        }
        let held = Some(core::mem::take(frame.stamp)).filter(|&stamp| stamp >= display.valid_from);
        let progress = if display.is_moving { progress } else { Fixed::ONE };
        let reusable = self.on_canvas(frame.pixels, palette, |game, canvas| {
            let mut canvas = canvas.zeroing_lines(frame.zeroes_lines);
            if game.display.wipe.as_mut().is_some_and(|wipe| wipe.melt_frame(&mut canvas)) {
                return Ok(false);
            }
            let reusable = game.draw_scene(&mut canvas, held, progress)?;
            if let Some(wipe) = &game.display.wipe {
                wipe.draw(&mut canvas);
            }
            if game.menu.is_open() {
                dim(&mut canvas);
                game.draw_menu(&mut canvas);
            }
            Ok(reusable && !game.menu.is_open() && game.display.wipe.is_none())
        })?;
        if reusable {
            *frame.stamp = self.display.serial;
        }
        self.art.failure.take().map_or(Ok(()), |error| Err(error.into()))
    }

    fn on_canvas<T>(
        &mut self,
        pixels: &mut [u16],
        palette: usize,
        draw: impl FnOnce(&mut Self, Canvas) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (colors, resolution) = (self.display.colors.clone(), self.resolution());
        draw(self, Canvas::new(pixels, resolution, colors.borrow_mut().paints(palette)?))
    }

    /// Keeps the screen as it is, to melt it away. A frugal game melts its one frame instead.
    #[inline(never)]
    pub(crate) fn start_wipe(&mut self) {
        let resolution = self.resolution();
        if self.art.is_frugal() {
            return self.display.wipe = Some(Wipe::in_frame(self.whim));
        }
        let Ok(mut pixels) = filled(0, resolution.frame_len()) else { return };
        if self
            .on_canvas(&mut pixels, 0, |game, mut canvas| game.draw_scene(&mut canvas, None, Fixed::ONE))
            .is_ok()
        {
            self.display.wipe = Some(Wipe::new(pixels, resolution, self.whim));
        }
    }

    /// `held` is the picture that the canvas holds. Says whether the next one can build on this.
    fn draw_scene(&mut self, canvas: &mut Canvas, held: Option<u32>, progress: Fixed) -> Result<bool, Error> {
        let painter = &mut Painter { surface: canvas, art: &mut self.art };
        match &self.scene {
            Scene::Level => return self.draw_level(canvas, held, progress),
            Scene::Blank => painter.surface.fill(SCREEN, BLACK),
            Scene::Page { picture, .. } => {
                if held.is_none() {
                    painter.backdrop(*picture);
                }
                return Ok(true);
            }
            Scene::Intermission(screen) => screen.draw(painter),
            Scene::Story(story) => story.draw(painter),
            Scene::Ending(ending) => ending.draw(painter),
            Scene::Cast(cast) => cast.draw(painter, &self.world.definitions, &self.texts),
        }
        if self.paused {
            draw_pause_sign(painter, 0);
        }
        if self.is_linked() {
            self.message.draw(canvas, &mut self.art);
        }
        Ok(false)
    }

    fn draw_level(&mut self, canvas: &mut Canvas, held: Option<u32>, progress: Fixed) -> Result<bool, Error> {
        let (display, art, world) = (&mut self.display, &mut self.art, &*self.world);
        let (window, on_map) = (display.renderer.window(), self.automap.is_open);
        let has_bar = on_map || self.settings[Setting::ScreenSize] < *SCREEN_SIZES.end();
        let has_border = !on_map && window.width < WIDTH;
        if has_bar {
            let subject = (world, self.console, self.face.expression);
            display.status_bar.draw(canvas, art, subject, (display.serial, held));
        }
        if !on_map {
            display.renderer.draw(
                canvas,
                &mut art.graphics,
                &art.library,
                world,
                self.viewpoint,
                progress,
            )?;
            if art.is_frugal() {
                // Saving and loading use the same memory.
                display.renderer.release_memory();
            }
        }

        let painter = &mut Painter { surface: canvas, art };
        if on_map {
            self.automap.draw(painter, world, self.console, &self.texts);
        } else if has_border && held.is_none() {
            draw_border(painter, window, if world.edition.has_episodes() { "FLOOR7_2" } else { "GRNROCK" });
        }

        if self.paused {
            draw_pause_sign(painter, if on_map { 0 } else { window.y });
        }
        let wrote = self.message.draw(canvas, art);
        Ok(!(on_map || has_border && wrote))
    }
}

/// Halves the brightness of RGB565 pixels, so that red letters stand out on any picture.
fn dim(canvas: &mut Canvas) {
    let resolution = canvas.resolution();
    for row in canvas.pixels().chunks_exact_mut(resolution.stride()) {
        row[..resolution.width()].iter_mut().for_each(|pixel| *pixel = *pixel >> 1 & 0x7bef);
    }
}

fn draw_pause_sign(painter: &mut Painter, top: i32) {
    painter.draw((WIDTH - 68) / 2, top + 4, "M_PAUSE");
}

fn draw_border(painter: &mut Painter, window: Rect, flat: &str) {
    const TILE: i32 = 8;
    let (right, bottom) = (window.columns().end, window.rows().end);
    painter.tile(Rect::new(0, 0, WIDTH, window.y), flat);
    painter.tile(Rect::new(0, bottom, WIDTH, BAR_TOP - bottom), flat);
    painter.tile(Rect { x: 0, width: window.x, ..window }, flat);
    painter.tile(Rect { x: right, width: WIDTH - right, ..window }, flat);
    let rows = [(window.y - TILE, "T"), (bottom, "B")].into_iter();
    for (y, row) in rows.chain(window.rows().step_by(TILE as usize).map(|y| (y, ""))) {
        painter.draw(window.x - TILE, y, lump!("BRDR_{row}L"));
        painter.draw(right, y, lump!("BRDR_{row}R"));
        for x in window.columns().step_by(TILE as usize).filter(|_| !row.is_empty()) {
            painter.draw(x, y, lump!("BRDR_{row}"));
        }
    }
}
