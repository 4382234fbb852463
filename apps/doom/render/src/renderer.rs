use core::ops::RangeInclusive;

use doom_world::{Fixed, OutOfMemory, PlayerId, World};
use wad::Library;

use crate::prefetch::Prefetch;
use crate::sprites::SpriteIndex;
use crate::tween::Past;
use crate::view::{Assets, Projection, Stage, Workspace};
use crate::{BAR_TOP, Canvas, Graphics, HEIGHT, Rect, Resolution, Sketch, WIDTH};

/// 10 fills the width above the status bar, and 11 the whole screen.
pub const SCREEN_SIZES: RangeInclusive<u8> = 3..=11;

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
    /// These three are made when first needed, which is after the title screen. One for each resolution.
    projections: [Option<Projection>; 2],
    sprites: Option<SpriteIndex>,
    prefetch: Option<Prefetch>,
    past: Past,
    workspace: Workspace,
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new(usize::MAX)
    }
}

impl Renderer {
    /// A view whose queues do not fit the budget is drawn in three parts, which is slower. Only a part
    /// that does not fit by itself takes more.
    pub fn new(budget_bytes: usize) -> Self {
        Self {
            window: window_of(10),
            projections: [None, None],
            sprites: None,
            prefetch: None,
            past: Past::default(),
            workspace: Workspace::new(budget_bytes),
        }
    }

    /// Frees the view's queues until the next picture.
    pub fn release_memory(&mut self) {
        self.workspace.release();
    }

    pub fn set_screen_size(&mut self, size: u8) {
        let window = window_of(size.clamp(*SCREEN_SIZES.start(), *SCREEN_SIZES.end()).into());
        if window != self.window {
            (self.window, self.projections) = (window, [None, None]);
        }
    }

    /// The part of the screen that [`draw`](Self::draw) fills.
    pub fn window(&self) -> Rect {
        self.window
    }

    /// The heap that the queues have taken.
    pub fn held_bytes(&self) -> usize {
        self.workspace.held_bytes()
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
        if library.is_in_place() {
            return Ok(false);
        }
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
        let resolution = canvas.resolution;
        let (workspace, stage, mut assets) =
            self.set_stage(resolution, graphics, library, world, player, progress)?;
        workspace.draw(&stage, &mut assets, canvas)
    }

    /// Replaces `sketch` with the edges and things that a player sees. The pictures that are drawn
    /// before and after it stay as they would have been.
    pub fn sketch(
        &mut self,
        sketch: &mut Sketch,
        graphics: &mut Graphics,
        library: &Library,
        world: &World,
        player: PlayerId,
    ) -> Result<(), Error> {
        let (workspace, stage, mut assets) =
            self.set_stage(Resolution::Original, graphics, library, world, player, Fixed::ONE)?;
        workspace.sketch(&stage, &mut assets, sketch)
    }

    pub(crate) fn fuzz_phase(&mut self) -> &mut usize {
        &mut self.workspace.fuzz_phase
    }

    #[inline]
    fn set_stage<'a>(
        &'a mut self,
        resolution: Resolution,
        graphics: &'a mut Graphics,
        library: &'a Library,
        world: &'a World,
        player: PlayerId,
        progress: Fixed,
    ) -> Result<(&'a mut Workspace, Stage<'a>, Assets<'a>), Error> {
        let projection = self.projections[resolution as usize]
            .get_or_insert_with(|| Projection::new(self.window, resolution));
        let stage = Stage::new(
            world,
            &world.players[player as usize],
            self.past.moment(world, player, progress)?,
            projection,
        );
        let sprites = self.sprites.get_or_insert_with(|| SpriteIndex::new(library, &world.definitions));
        Ok((&mut self.workspace, stage, Assets { graphics, library, sprites }))
    }
}

fn window_of(size: i32) -> Rect {
    if size > 10 {
        return Rect::new(0, 0, WIDTH, HEIGHT);
    }
    let (width, height) = (WIDTH * size / 10, (BAR_TOP * size / 10) & !7);
    Rect::new((WIDTH - width) / 2, (BAR_TOP - height) / 2, width, height)
}
