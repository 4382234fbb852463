//! Paints whatever has holes, from back to front: things, curtains and the weapon.

use core::ops::Range;

use doom_world::Fixed;
use wad::{Picture, Post, Posts};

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
use crate::colors::Shade;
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
            let mut reader = Reader::new(stage, thing, picture, thing.columns().start);
            for column in thing.columns() {
                reader.next_column(&self.open[column], |rows, _, _| {
                    let Some(rows) = cover.add(column, rows) else { return };
                    let [all_columns, all_rows] = visible.get_or_insert([column..column, rows.clone()]);
                    all_columns.end = column + 1;
                    *all_rows = all_rows.start.min(rows.start)..all_rows.end.max(rows.end);
                });
            }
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
    /// The screen's row at the picture's top, and just under one more, so that rows are rounded up.
    top: Fixed,
    /// The picture's row at the screen's top.
    texel_at_top: Fixed,
}

impl Stretch {
    #[inline]
    fn new(horizon: i32, horizon_texel: Fixed, scale: Fixed, step: Fixed) -> Self {
        let top = Fixed::from_int(horizon) - horizon_texel * scale + Fixed(0xffff);
        Self { scale, step, top, texel_at_top: horizon_texel - step * horizon }
    }

    /// Visits each post that covers some open rows, with those and its texel in the first of them.
    #[inline(always)]
    fn for_each(&self, posts: Posts, open: &impl Extent, mut visit: impl FnMut(Range<usize>, &Post, Fixed)) {
        let open = open.top()..open.bottom();
        for post in posts {
            let top = self.top + self.scale * i32::from(post.top);
            let bottom = top + self.scale * post.pixels.len() as i32;
            let (start, end) = (top.to_int().max(open.start), bottom.to_int().min(open.end));
            if start < end {
                let first_texel = self.texel_at_top + self.step * start - Fixed::from_int(post.top.into());
                visit(start as usize..end as usize, &post, first_texel);
            }
        }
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
    for columns in brush.by_shades(billboard.columns()) {
        let shade = &brush.shades_at(columns.start).lit[usize::from(billboard.colormap)];
        brush.in_bands(columns.start, &open[columns], |brush, start, open| {
            let reader = Reader::new(stage, billboard, picture, start);
            match billboard.finish {
                Finish::PLAIN => paint_plainly(reader, start, open, shade, brush),
                finish => paint_with_finish(reader, start, open, shade, finish, brush),
            }
        });
    }
    Ok(())
}

/// A leaf of its own, so that the loop keeps all that it needs in registers.
#[inline(never)]
fn paint_plainly<G: Grid>(
    mut reader: Reader,
    start: usize,
    open: &[G::Extent],
    shade: &Shade,
    brush: &mut Brush<G>,
) {
    let (picture, step) = (reader.picture, reader.stretch.step);
    brush.for_each_column(start, open.iter(), |open, column| {
        reader.next_column(open, |rows, post, first_texel| {
            column.paint(rows, texels(&picture, post), shade, first_texel, step)
        })
    });
}

#[inline(never)]
fn paint_with_finish<G: Grid>(
    mut reader: Reader,
    start: usize,
    open: &[G::Extent],
    shade: &Shade,
    finish: Finish,
    brush: &mut Brush<G>,
) {
    let (picture, step) = (reader.picture, reader.stretch.step);
    for (column, open) in (start..).zip(open) {
        reader.next_column(open, |rows, post, first_texel| match finish {
            Finish::FUZZ => brush.fuzz(column, rows),
            Finish(colour) => {
                brush.column_of(column, rows, shade, recoloured(&picture, post, first_texel, step, colour))
            }
        });
    }
}

/// Goes through a billboard's picture, a column of the screen at a time.
struct Reader<'a> {
    picture: Picture<'a>,
    stretch: Stretch,
    texel: Fixed,
    texel_step: Fixed,
}

impl<'a> Reader<'a> {
    #[inline]
    fn new(stage: &Stage, billboard: &Billboard, picture: Picture<'a>, start: usize) -> Self {
        let &Billboard { horizon_texel, scale, first_texel, texel_step, .. } = billboard;
        let stretch = Stretch::new(stage.projection.horizon, horizon_texel, scale, texel_step.abs());
        let texel = first_texel + texel_step * (start - billboard.columns().start) as i32;
        Self { picture, stretch, texel, texel_step }
    }

    /// Visits each post that shows, with its rows and its texel in the first of them.
    #[inline(always)]
    fn next_column(&mut self, open: &impl Extent, visit: impl FnMut(Range<usize>, &Post, Fixed)) {
        if !open.is_empty() {
            self.stretch.for_each(self.picture.aligned_columns()(self.texel.to_int() as usize), open, visit);
        }
        self.texel += self.texel_step;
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
    let (posts_at, last_column) = (picture.aligned_columns(), usize::from(picture.header.width) - 1);
    for columns in brush.by_shades(start..start + unpainted.len()) {
        let shades = brush.shades_at(columns.start);
        brush.in_bands(
            columns.start,
            &unpainted[columns.start - start..columns.end - start],
            |brush, start, unpainted| {
                brush.for_each_column(start, (start..).zip(unpainted), |(x, open), column| {
                    if open.is_empty() {
                        return;
                    }
                    let scale = mapping.scale_at(x);
                    let stretch =
                        Stretch::new(projection.horizon, curtain.horizon_texel, scale, texel_step(scale));
                    let shade = &shades.lit[ramp.at(scale)];
                    let texel = mapping.texel_at(projection.bearings[x]).unwrap_or(0) as usize;
                    stretch.for_each(posts_at(texel & last_column), open, |rows, post, first_texel| {
                        column.paint(rows, texels(&picture, post), shade, first_texel, stretch.step)
                    });
                });
            },
        );
    }
    Ok(())
}
