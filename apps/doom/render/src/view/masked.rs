//! Paints whatever has holes, from back to front: things, curtains and the weapon.

use core::ops::Range;

use doom_world::Fixed;
use wad::{Picture, Post};

use super::brush::Brush;
use super::cover::Cover;
use super::extents::{Extent, Extents};
use super::mapping::texel_step;
use super::occluders::{Curtain, Occluder};
use super::things::{Billboard, Finish};
use super::{Assets, Scene, Stage};
use crate::Error;
use crate::canvas::LINE_PIXELS;
use crate::graphics::TEXELS;

impl Scene {
    /// The strips in which some fuzz shows, a bit each.
    #[inline]
    pub(super) fn strips_with_fuzz(&mut self, stage: &Stage) -> u32 {
        let mut strips = 0;
        for (index, billboard) in
            self.billboards.all.iter().enumerate().filter(|(_, it)| it.finish == Finish::Fuzz)
        {
            let occluders = if index < self.billboards.order.len() { &self.occluders.walls[..] } else { &[] };
            clip(stage, billboard, occluders, &self.extents, &mut self.open);
            let shown = billboard.columns().filter(|&column| !self.open[column].is_empty());
            strips = shown.fold(strips, |strips, column| strips | 1 << (column / LINE_PIXELS));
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
        if clip(stage, thing, &self.occluders.walls, &self.extents, &mut self.open)
            && let Some(picture) = assets.graphics.picture(assets.library, thing.lump)?
        {
            for_each_post(
                stage,
                thing,
                &picture,
                thing.columns().start,
                &self.open[thing.columns()],
                |column, rows, _, _| {
                    let Some(rows) = cover.add(column, rows.rows()) else { return };
                    let [all_columns, all_rows] = visible.get_or_insert([column..column, rows.clone()]);
                    all_columns.end = column + 1;
                    *all_rows = all_rows.start.min(rows.start)..all_rows.end.max(rows.end);
                },
            );
        }
        Ok(visible)
    }

    #[inline(never)]
    pub(super) fn paint_masked<const STRIDE: usize>(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        brush: &mut Brush<STRIDE>,
    ) -> Result<(), Error> {
        let Self { open, extents, occluders, billboards, fuzz_phase, .. } = self;
        for &(_, index) in &billboards.order {
            let thing = &billboards.all[usize::from(index)];
            for curtain in occluders.curtains.iter().rev().filter(|it| it.unpainted.overlaps(thing.columns()))
            {
                if is_behind(stage, &occluders.walls[usize::from(curtain.wall)], thing) {
                    paint_curtain(stage, assets, curtain, thing.columns(), extents, brush)?;
                }
            }
            if clip(stage, thing, &occluders.walls, extents, open) {
                paint_billboard(stage, assets, thing, open, fuzz_phase, brush)?;
            }
        }
        for curtain in occluders.curtains.iter().rev() {
            paint_curtain(stage, assets, curtain, curtain.unpainted.columns(), extents, brush)?;
        }
        for weapon in &billboards.all[billboards.order.len()..] {
            clip(stage, weapon, &[], extents, open);
            paint_billboard(stage, assets, weapon, open, fuzz_phase, brush)?;
        }
        Ok(())
    }
}

#[inline]
fn is_behind(stage: &Stage, wall: &Occluder, thing: &Billboard) -> bool {
    let in_front_of_seg = || !stage.world.map.segs[usize::from(wall.seg)].ray().partition_hides(thing.at);
    wall.largest_scale < thing.scale || (wall.smallest_scale < thing.scale && in_front_of_seg())
}

/// Sets the billboard's columns of `open` to the rows in which it shows. Gives false if one wall
/// hides it all.
#[inline(never)]
fn clip(
    stage: &Stage,
    thing: &Billboard,
    walls: &[Occluder],
    extents: &Extents,
    open: &mut [Extent],
) -> bool {
    open[thing.columns()].fill(stage.projection.all_rows());
    let head = thing.horizon_texel + stage.eye_z();
    for wall in
        walls.iter().filter(|wall| wall.opening.overlaps(thing.columns()) && !is_behind(stage, wall, thing))
    {
        let shared = wall.opening.within(thing.columns());
        let open = &mut open[shared.columns()];
        if wall.solid {
            open.fill(Extent::default());
            if shared.columns() == thing.columns() {
                return false;
            }
            continue;
        }
        if thing.feet < wall.silhouette.sill {
            open.iter_mut()
                .zip(extents.of(shared))
                .for_each(|(open, it)| open.bottom = open.bottom.min(it.bottom));
        }
        if head > wall.silhouette.lintel {
            open.iter_mut().zip(extents.of(shared)).for_each(|(open, it)| open.top = open.top.max(it.top));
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
    fn rows_of(&self, post: &Post, open: Extent) -> Option<(Extent, Fixed)> {
        let top = self.top + self.scale * i32::from(post.top);
        let bottom = top + self.scale * post.pixels.len() as i32;
        let start = (top + Fixed(0xffff)).to_int().max(open.top.into());
        let end = (bottom + Fixed(0xffff)).to_int().min(open.bottom.into());
        let first_texel = self.texel_at_top + self.step * start - Fixed::from_int(post.top.into());
        (start < end).then_some((Extent { top: start as u16, bottom: end as u16 }, first_texel))
    }
}

#[inline(never)]
fn paint_billboard<const STRIDE: usize>(
    stage: &Stage,
    assets: &mut Assets,
    billboard: &Billboard,
    open: &[Extent],
    fuzz_phase: &mut usize,
    brush: &mut Brush<STRIDE>,
) -> Result<(), Error> {
    let Some(picture) = assets.graphics.picture(assets.library, billboard.lump)? else { return Ok(()) };
    let (colormap, step) = (usize::from(billboard.colormap), billboard.texel_step.abs());
    for columns in brush.by_shades(billboard.columns()) {
        let shade = &brush.shades_at(columns.start).lit[colormap];
        brush.in_bands(columns.start, &open[columns], |brush, start, open| match billboard.finish {
            Finish::Plain => {
                let mut pen = brush.pen();
                for_each_post(stage, billboard, &picture, start, open, |column, rows, post, first_texel| {
                    pen.column(column, rows, texels(&picture, post), shade, first_texel, step);
                });
            }
            Finish::Fuzz => for_each_post(stage, billboard, &picture, start, open, |column, rows, _, _| {
                brush.fuzz(column, rows, fuzz_phase);
            }),
            Finish::Recoloured(colour) => {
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
    open: &[Extent],
    mut visit: impl FnMut(usize, Extent, &Post, Fixed),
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
fn paint_curtain<const STRIDE: usize>(
    stage: &Stage,
    assets: &mut Assets,
    curtain: &Curtain,
    columns: Range<usize>,
    extents: &mut Extents,
    brush: &mut Brush<STRIDE>,
) -> Result<(), Error> {
    let Some(picture) = assets.graphics.masked(assets.library, &stage.world.catalog, curtain.texture)? else {
        return Ok(());
    };
    let (run, mapping, projection) = (curtain.unpainted.within(columns), &curtain.mapping, stage.projection);
    let ramp = stage.lighting.ramp(mapping.level);
    brush.in_bands(run.start.into(), extents.of(run), |brush, start, unpainted| {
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
    extents.of_mut(run).fill(Extent::default());
    Ok(())
}
