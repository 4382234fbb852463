//! Finds a scene the memory that it needs.
//!
//! A survey that runs out of room is made again: in a larger block while the budget allows one, and
//! else once for each part of the scene. So nothing is ever copied, and no two blocks are held at once.

use alloc::vec::Vec;

use doom_world::table::filled;

use super::brush::Brush;
use super::grid::{Double, Grid, Original};
use super::{Assets, Part, Scene, Stage};
use crate::{Canvas, Error, Resolution, Sketch};

/// Room for most scenes.
const FIRST_BLOCK_WORDS: usize = 8 << 10;
/// What a block gains when even a single part does not fit within the budget.
const OVERDRAFT_WORDS: usize = 256;

pub struct Workspace {
    block: Vec<u32>,
    budget_words: usize,
    /// Vanilla never resets this, so each frame's fuzz depends on all before it.
    pub fuzz_phase: usize,
}

impl Workspace {
    pub fn new(budget_bytes: usize) -> Self {
        Self { block: Vec::new(), budget_words: budget_bytes / size_of::<u32>(), fuzz_phase: 0 }
    }

    pub fn release(&mut self) {
        self.block = Vec::new();
    }

    pub fn held_bytes(&self) -> usize {
        size_of_val(&*self.block)
    }

    pub fn draw(&mut self, stage: &Stage, assets: &mut Assets, canvas: &mut Canvas) -> Result<(), Error> {
        match canvas.resolution {
            Resolution::Original => self.draw_on::<Original>(stage, assets, canvas),
            Resolution::Double => self.draw_on::<Double>(stage, assets, canvas),
        }
    }

    pub fn sketch(&mut self, stage: &Stage, assets: &mut Assets, sketch: &mut Sketch) -> Result<(), Error> {
        while !self.with_scene(stage, assets, None, |scene, assets| scene.sketch(stage, assets, sketch))? {
            self.grow()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn draw_on<G: Grid>(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        canvas: &mut Canvas,
    ) -> Result<(), Error> {
        const ALL_AT_ONCE: &[Step] = &[Step { only: None, finds_fuzz: true, paints: true }];
        const PART_BY_PART: &[Step] = &[
            Step { only: Some(Part::Masked), finds_fuzz: true, paints: false },
            Step { only: Some(Part::Walls), finds_fuzz: false, paints: true },
            Step { only: Some(Part::Planes), finds_fuzz: false, paints: true },
            Step { only: Some(Part::Masked), finds_fuzz: false, paints: true },
        ];
        let mut brush = Brush::<G>::new(canvas, stage.projection, self.fuzz_phase);
        let mut steps = ALL_AT_ONCE;
        while let [step, later @ ..] = steps {
            let done = self.with_scene(stage, assets, step.only, |scene, assets| {
                if step.finds_fuzz {
                    brush.paint_as_indices(scene.strips_with_fuzz(stage));
                }
                if step.paints { scene.paint(stage, assets, &mut brush) } else { Ok(()) }
            })?;
            if done {
                steps = later;
            } else if step.only.is_none() && self.block.len() >= self.budget_words {
                steps = PART_BY_PART;
            } else {
                self.grow()?;
            }
        }
        self.fuzz_phase = brush.finish();
        Ok(())
    }

    /// Surveys a scene and hands it on. Gives false if it does not fit.
    #[inline]
    fn with_scene<G: Grid>(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        only: Option<Part>,
        then: impl FnOnce(&mut Scene<G>, &mut Assets) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let Ok(scene) = &mut Scene::new(stage, only, &mut self.block) else { return Ok(false) };
        match scene.survey(stage, assets) {
            Err(Error::OutOfMemory) => Ok(false),
            surveyed => surveyed.and_then(|()| then(scene, assets)).map(|()| true),
        }
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Error> {
        let words = core::mem::take(&mut self.block).len();
        let within_budget = (2 * words).max(FIRST_BLOCK_WORDS).min(self.budget_words);
        let words =
            if within_budget > words { within_budget } else { words + OVERDRAFT_WORDS.max(words / 16) };
        self.block = filled(0, words)?;
        Ok(())
    }
}

/// One survey, and what is done with it. Fuzz has to be found before anything is painted.
struct Step {
    only: Option<Part>,
    finds_fuzz: bool,
    paints: bool,
}
