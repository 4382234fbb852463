use core::ops::RangeInclusive;

use doom_world::{Fixed, OutOfMemory, PlayerId, World};
use wad::Library;

use crate::prefetch::Prefetch;
use crate::sprites::SpriteIndex;
use crate::tween::Past;
use crate::view::{Assets, Projection, Scene, Stage};
use crate::{Canvas, Graphics, HEIGHT, Rect, Resolution, WIDTH};

/// 10 fills the width above the status bar, and 11 the whole screen.
pub const SCREEN_SIZES: RangeInclusive<u8> = 3..=11;

const ABOVE_STATUS_BAR: i32 = 168;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Wad(#[from] wad::Error),
    #[error("not enough memory to draw this view")]
    OutOfMemory,
}

impl From<OutOfMemory> for Error {
    fn from(_: OutOfMemory) -> Self {
        Self::OutOfMemory
    }
}

/// Draws the 3D view and the weapon. It serves one library and one set of definitions.
pub struct Renderer {
    window: Rect,
    /// These three are made when first needed, which is after the title screen.
    projection: Option<Projection>,
    sprites: Option<SpriteIndex>,
    prefetch: Option<Prefetch>,
    past: Past,
    scene: Scene,
}

impl Default for Renderer {
    fn default() -> Self {
        Self {
            window: window_of(10),
            projection: None,
            sprites: None,
            prefetch: None,
            past: Past::default(),
            scene: Scene::default(),
        }
    }
}

impl Renderer {
    pub fn set_screen_size(&mut self, size: u8) {
        self.window = window_of(size.clamp(*SCREEN_SIZES.start(), *SCREEN_SIZES.end()).into());
    }

    /// The part of the screen that [`draw`](Self::draw) fills.
    pub fn window(&self) -> Rect {
        self.window
    }

    /// Call this when the world has loaded a level or a saved game.
    pub fn enter_level(&mut self) {
        self.prefetch = None;
        self.past.forget();
    }

    /// Call this before each tic for smooth motion, which starts from the state that it sees.
    pub fn remember(&mut self, world: &World, player: PlayerId) -> Result<(), Error> {
        Ok(self.past.remember(world, player)?)
    }

    /// Reads one more of the graphics that this level will need, and tells whether there was one.
    pub fn prefetch(
        &mut self,
        graphics: &mut Graphics,
        library: &Library,
        world: &World,
    ) -> Result<bool, Error> {
        let sprites = self.sprites.get_or_insert_with(|| SpriteIndex::new(library, &world.definitions));
        self.prefetch.get_or_insert_with(|| Prefetch::new(world, sprites)).step(graphics, library, world)
    }

    /// Draws what a player sees, `progress` of the way through the last tic. At 1 that is the
    /// world as it is, in vanilla's pixels.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        graphics: &mut Graphics,
        library: &Library,
        world: &World,
        player: PlayerId,
        progress: Fixed,
    ) -> Result<(), Error> {
        let (window, resolution) = (self.window, canvas.resolution);
        self.projection
            .take_if(|projection| (projection.window, projection.resolution) != (window, resolution));
        let stage = Stage::new(
            world,
            &world.players[player as usize],
            self.past.moment(world, player, progress)?,
            self.projection.get_or_insert_with(|| Projection::new(window, resolution)),
        );
        let sprites = self.sprites.get_or_insert_with(|| SpriteIndex::new(library, &world.definitions));
        let assets = &mut Assets { graphics, library, sprites };

        self.scene.survey(&stage, assets)?;
        match resolution {
            Resolution::Original => {
                self.scene.paint::<{ Resolution::Original.stride() }>(&stage, assets, canvas)
            }
            Resolution::Double => self.scene.paint::<{ Resolution::Double.stride() }>(&stage, assets, canvas),
        }
    }
}

fn window_of(size: i32) -> Rect {
    if size > 10 {
        return Rect::new(0, 0, WIDTH, HEIGHT);
    }
    let (width, height) = (WIDTH * size / 10, (ABOVE_STATUS_BAR * size / 10) & !7);
    Rect::new((WIDTH - width) / 2, (ABOVE_STATUS_BAR - height) / 2, width, height)
}
