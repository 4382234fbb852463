//! Paints whatever has holes, from back to front: things, curtains and the weapon.

use core::ops::Range;

use doom_world::Fixed;
use wad::{Picture, Post};

use super::arena::{Arena, Ref};
use super::brush::{Brush, by_strip};
use super::cover::Cover;
use super::grid::{Extent, Grid};
use super::mapping::texel_step;
use super::occluders::{Curtain, Occluder};
use super::things::{Billboard, Finish};
use super::{Assets, Scene, Stage};
use crate::Error;
use crate::canvas::LINE_PIXELS;
use crate::graphics::TEXELS;

impl<G: Grid> Scene<'_, G> {
    /// The strips in which some fuzz shows, a bit each.
    #[inline]
    pub(super) fn strips_with_fuzz(&mut self, stage: &Stage) -> u32 {
        let Self { open, arena, billboards, .. } = self;
        if !billboards.has_fuzz {
            return 0;
        }
        let things = billboards.things.entries().map(|entry| (arena[entry], arena.stack()));
        let mut strips = 0;
        for (billboard, walls) in things.chain(billboards.weapon.map(|layer| (layer, &[][..]))) {
            if let Some(fuzz) = arena.get(billboard).filter(|it| it.finish == Finish::FUZZ)
                && clip(stage, fuzz, walls, arena, open)
            {
                for columns in by_strip(fuzz.columns()) {
                    let strip = columns.start / LINE_PIXELS;
                    strips |= u32::from(open[columns].iter().any(|it| !it.is_empty())) << strip;
                }
            }
        }
        strips
    }

    /// The columns and rows around the part of a thing that the walls and the cover leave to be seen.
    /// It then joins the cover.
    pub(super) fn visible_box(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        thing: &Billboard,
        cover: &mut Cover,
    ) -> Result<Option<[Range<usize>; 2]>, Error> {
        let mut visible: Option<[Range<usize>; 2]> = None;
        if clip(stage, thing, self.arena.stack(), &self.arena, self.open)
            && let Some(picture) = assets.graphics.picture(assets.library, thing.lump)?
        {
            for_each_post(
                stage,
                thing,
                &picture,
                thing.columns().start,
                &self.open[thing.columns()],
                |column, rows, _, _| {
                    let Some(rows) = cover.add(column, rows) else { return };
                    let [all_columns, all_rows] = visible.get_or_insert([column..column, rows.clone()]);
                    all_columns.end = column + 1;
                    *all_rows = all_rows.start.min(rows.start)..all_rows.end.max(rows.end);
                },
            );
        }
        Ok(visible)
    }

    #[inline(never)]
    pub(super) fn paint_masked(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        brush: &mut Brush<G>,
    ) -> Result<(), Error> {
        for entry in self.billboards.things.entries() {
            let place = self.arena[entry];
            if !self.curtains.is_none() {
                self.paint_curtains(stage, assets, Some(place), brush)?;
            }
            let thing = &self.arena[place];
            if clip(stage, thing, self.arena.stack(), &self.arena, self.open) {
                paint_billboard(stage, assets, thing, self.open, brush)?;
            }
        }
        self.paint_curtains(stage, assets, None, brush)?;
        for weapon in self.billboards.weapon.iter().filter_map(|&layer| self.arena.get(layer)) {
            clip(stage, weapon, &[], &self.arena, self.open);
            paint_billboard(stage, assets, weapon, self.open, brush)?;
        }
        Ok(())
    }

    /// Paints what lies behind a thing, or else all that is left.
    #[inline(never)]
    fn paint_curtains(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        behind: Option<Ref<Billboard>>,
        brush: &mut Brush<G>,
    ) -> Result<(), Error> {
        let thing = behind.map(|thing| self.arena[thing]);
        let columns = thing.map_or(0..stage.projection.width, |thing| thing.columns());
        let mut next = self.curtains;
        while let Some(curtain) = self.arena.get(next) {
            next = curtain.nearer;
            if curtain.unpainted.overlaps(columns.clone())
                && thing.as_ref().is_none_or(|thing| is_behind(stage, &self.arena[curtain.wall], thing))
            {
                let run = curtain.unpainted.within(columns.clone());
                paint_curtain(stage, assets, curtain, run.start.into(), self.arena.extents(run), brush)?;
                self.arena.extents_mut(run).fill(G::Extent::default());
            }
        }
        Ok(())
    }
}

#[inline]
fn is_behind(stage: &Stage, wall: &Occluder, thing: &Billboard) -> bool {
    let in_front_of_seg = || !stage.world.map.segs[wall.seg as usize].ray().partition_hides(thing.at);
    wall.largest_scale < thing.scale || (wall.smallest_scale < thing.scale && in_front_of_seg())
}

/// Sets the billboard's columns of `open` to the rows in which it shows. Gives false if one wall
/// hides it all.
#[inline(never)]
fn clip<E: Extent>(
    stage: &Stage,
    thing: &Billboard,
    walls: &[Occluder],
    arena: &Arena,
    open: &mut [E],
) -> bool {
    open[thing.columns()].fill(E::new(stage.projection.all_rows()));
    let head = thing.horizon_texel + stage.eye_z();
    for wall in walls
        .iter()
        .rev()
        .filter(|wall| wall.opening.overlaps(thing.columns()) && !is_behind(stage, wall, thing))
    {
        let shared = wall.opening.within(thing.columns());
        let open = &mut open[shared.columns()];
        if wall.opening.is_bare() {
            if shared.columns() == thing.columns() {
                return false;
            }
            open.fill(E::default());
            continue;
        }
        if thing.feet < wall.silhouette.sill {
            open.iter_mut()
                .zip(arena.extents::<E>(shared))
                .for_each(|(open, it)| open.set_bottom(open.bottom().min(it.bottom())));
        }
        if head > wall.silhouette.lintel {
            open.iter_mut()
                .zip(arena.extents::<E>(shared))
                .for_each(|(open, it)| open.set_top(open.top().max(it.top())));
        }
    }
    true
}

/// How the rows of a picture fall on a column of the screen.
struct Stretch {
    scale: Fixed,
    step: Fixed,
    /// The screen's row at the picture's top.
    top: Fixed,
    /// The picture's row at the screen's top.
    texel_at_top: Fixed,
}

impl Stretch {
    #[inline]
    fn new(horizon: i32, horizon_texel: Fixed, scale: Fixed, step: Fixed) -> Self {
        let top = Fixed::from_int(horizon) - horizon_texel * scale;
        Self { scale, step, top, texel_at_top: horizon_texel - step * horizon }
    }

    /// The open rows that a post covers, and its texel in the first of them.
    #[inline]
    fn rows_of(&self, post: &Post, open: impl Extent) -> Option<(Range<usize>, Fixed)> {
        let top = self.top + self.scale * i32::from(post.top);
        let bottom = top + self.scale * post.pixels.len() as i32;
        let start = (top + Fixed(0xffff)).to_int().max(open.top());
        let end = (bottom + Fixed(0xffff)).to_int().min(open.bottom());
        let first_texel = self.texel_at_top + self.step * start - Fixed::from_int(post.top.into());
        (start < end).then_some((start as usize..end as usize, first_texel))
    }
}

#[inline(never)]
fn paint_billboard<G: Grid>(
    stage: &Stage,
    assets: &mut Assets,
    billboard: &Billboard,
    open: &[G::Extent],
    brush: &mut Brush<G>,
) -> Result<(), Error> {
    let Some(picture) = assets.graphics.picture(assets.library, billboard.lump)? else { return Ok(()) };
    let (colormap, step) = (usize::from(billboard.colormap), billboard.texel_step.abs());
    for columns in brush.by_shades(billboard.columns()) {
        let shade = &brush.shades_at(columns.start).lit[colormap];
        brush.in_bands(columns.start, &open[columns], |brush, start, open| match billboard.finish {
            Finish::PLAIN => {
                let mut pen = brush.pen();
                for_each_post(stage, billboard, &picture, start, open, |column, rows, post, first_texel| {
                    pen.column(column, rows, texels(&picture, post), shade, first_texel, step);
                });
            }
            Finish::FUZZ => for_each_post(stage, billboard, &picture, start, open, |column, rows, _, _| {
                brush.fuzz(column, rows);
            }),
            Finish(colour) => {
                for_each_post(stage, billboard, &picture, start, open, |column, rows, post, first_texel| {
                    brush.column_of(
                        column,
                        rows,
                        shade,
                        recoloured(&picture, post, first_texel, step, colour),
                    );
                })
            }
        });
    }
    Ok(())
}

/// Visits each post that shows in the columns from `start` on, with its column, its rows and its
/// texel in the first of them.
#[inline]
fn for_each_post(
    stage: &Stage,
    billboard: &Billboard,
    picture: &Picture,
    start: usize,
    open: &[impl Extent],
    mut visit: impl FnMut(usize, Range<usize>, &Post, Fixed),
) {
    let stretch = Stretch::new(
        stage.projection.horizon,
        billboard.horizon_texel,
        billboard.scale,
        billboard.texel_step.abs(),
    );
    let columns = picture.aligned_columns();
    let mut texel = billboard.first_texel + billboard.texel_step * (start - billboard.columns().start) as i32;
    for (column, &open) in (start..).zip(open) {
        if !open.is_empty() {
            for post in columns(texel.to_int() as usize) {
                if let Some((rows, first_texel)) = stretch.rows_of(&post, open) {
                    visit(column, rows, &post, first_texel);
                }
            }
        }
        texel += billboard.texel_step;
    }
}

/// A post's texels, and whatever follows them in the lump.
#[inline]
fn texels<'a>(picture: &Picture<'a>, post: &Post) -> &'a [u8; TEXELS] {
    picture.bytes()[post.offset..].first_chunk().unwrap_or(&[0; TEXELS])
}

/// A post's texels with the greens replaced. Unlike all others, they do not repeat after 128.
fn recoloured(
    picture: &Picture,
    post: &Post,
    first: Fixed,
    step: Fixed,
    colour: u8,
) -> impl Iterator<Item = u8> {
    const GREENS: u8 = 0x70;
    (0..).map(move |row| {
        let at = post.offset.wrapping_add_signed((first + step * row).to_int() as isize);
        let index = picture.bytes().get(at).copied().unwrap_or(0);
        if index & 0xf0 == GREENS { 0x80 - 0x20 * colour + (index & 0x0f) } else { index }
    })
}

#[inline(never)]
fn paint_curtain<G: Grid>(
    stage: &Stage,
    assets: &mut Assets,
    curtain: &Curtain,
    start: usize,
    unpainted: &[G::Extent],
    brush: &mut Brush<G>,
) -> Result<(), Error> {
    let Some(picture) = assets.graphics.masked(assets.library, &stage.world.catalog, curtain.texture)? else {
        return Ok(());
    };
    let (mapping, projection) = (&curtain.mapping, stage.projection);
    let ramp = stage.lighting.by_scale(mapping.level);
    brush.in_bands(start, unpainted, |brush, start, unpainted| {
        for (column, &open) in (start..).zip(unpainted).filter(|(_, open)| !open.is_empty()) {
            let scale = mapping.scale_at(column);
            let stretch = Stretch::new(projection.horizon, curtain.horizon_texel, scale, texel_step(scale));
            let shade = &brush.shades_at(column).lit[ramp.at(scale)];
            let texel = mapping.texel_at(projection.bearings[column]).unwrap_or(0) as usize;
            for post in picture.column(texel & (usize::from(picture.header.width) - 1)) {
                if let Some((rows, first_texel)) = stretch.rows_of(&post, open) {
                    brush.pen().column(
                        column,
                        rows,
                        texels(&picture, &post),
                        shade,
                        first_texel,
                        stretch.step,
                    );
                }
            }
        }
    });
    Ok(())
}
