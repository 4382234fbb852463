use super::*;

const SPEED: Fixed = Fixed::ONE;
const GAP: Fixed = Fixed::from_int(8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FloorMove {
    DownToHighest,
    DownQuicklyToAboveHighest,
    DownToLowest,
    /// It takes on the flat and the special of a neighbour at that height.
    DownToLowestAndChange,
    UpToCeiling,
    UpAndCrush,
    UpToNext(Pace),
    UpBy(i16),
    /// It takes on the flat and the special of the sector in front of the line.
    UpBy24AndChange,
    /// By the height of the shortest lower texture around it.
    UpByTexture,
}

impl World {
    pub(crate) fn move_floors(&mut self, tag: u16, line: Option<LineId>, order: FloorMove) -> bool {
        self.each_idle(tag, |world, sector| {
            let mover = world.floor(sector, order);
            world.add_mover(mover);
            if let Some(line) = line.filter(|_| order == FloorMove::UpBy24AndChange) {
                let Sector { floor_flat, special, .. } = world.sectors[world.map.lines[line].front];
                world.sectors[sector] = Sector { floor_flat, special, ..world.sectors[sector] };
            }
        })
    }

    fn floor(&self, sector: SectorId, order: FloorMove) -> Mover {
        use FloorMove::*;
        let Sector { floor, ceiling, floor_flat, .. } = self.sectors[sector];
        let up = |speed, target| Mover::new(Machine::Floor, sector, Motion::Up, speed, target);
        let down = |speed, target| Mover { motion: Motion::Down, ..up(speed, target) };
        let roof = || self.lowest_ceiling_around(sector).min(ceiling);
        match order {
            DownToHighest => down(SPEED, self.highest_floor_around(sector)),
            DownQuicklyToAboveHighest => match self.highest_floor_around(sector) {
                highest if highest == floor => down(SPEED * 4, floor),
                highest => down(SPEED * 4, highest + GAP),
            },
            DownToLowest => down(SPEED, self.lowest_floor_around(sector)),
            DownToLowestAndChange => {
                let lowest = self.lowest_floor_around(sector);
                let model = self.neighbour_at(sector, lowest);
                let (flat, special) =
                    model.map_or((floor_flat, 0), |model| (model.floor_flat, model.special));
                Mover { machine: Machine::FloorAndChange, flat, special, ..down(SPEED, lowest) }
            }
            UpToCeiling => up(SPEED, roof()),
            UpAndCrush => Mover { crushes: true, ..up(SPEED, roof() - GAP) },
            UpToNext(Pace::Slow) => up(SPEED, self.next_floor_above(sector)),
            UpToNext(Pace::Fast) => up(SPEED * 4, self.next_floor_above(sector)),
            UpBy(units) => up(SPEED, floor + units.into()),
            UpBy24AndChange => up(SPEED, floor + Fixed::from_int(24)),
            UpByTexture => up(SPEED, floor + self.shortest_lower_texture(sector)),
        }
    }

    /// The original goes through the sector's lines only as far as the last neighbour has lines.
    fn neighbour_at(&self, sector: SectorId, floor: Fixed) -> Option<&Sector> {
        let mut limit = usize::MAX;
        let lines = self.map.lines_of(sector).iter().enumerate();
        let across = lines.map_while(|(place, &line)| {
            let next = (place < limit).then(|| self.map.lines[line].across_from(sector))?;
            limit = next.map_or(limit, |next| self.map.lines_of(next).len());
            Some(next)
        });
        across.flatten().map(|next| &self.sectors[next]).find(|next| next.floor == floor)
    }

    /// A side without a lower texture counts with the height of the first texture.
    fn shortest_lower_texture(&self, sector: SectorId) -> Fixed {
        let open =
            self.map.lines_of(sector).iter().filter(|&&line| self.map.lines[line].open_back().is_some());
        let details = open.map(|&line| self.map.line_details[line]);
        let sides = details.flat_map(|line| [Some(line.front_side), line.back_side()]).flatten();
        let heights = sides.map(|side| self.catalog.textures[self.sides[side].lower].height);
        heights.min().map_or(Fixed::MAX, |height| Fixed::from_int(height.into()))
    }

    /// Each step leads to the next through the front of a line, for as long as the flat is the same.
    pub(super) fn build_stairs(&mut self, tag: u16, pace: Pace) -> bool {
        let (speed, rise) = if pace == Pace::Fast { (SPEED * 4, GAP * 2) } else { (SPEED / 4, GAP) };
        let (mut latest, mut any) = (None, false);
        while let Some(first) = self.next_tagged(tag, latest) {
            latest = Some(first);
            let Sector { floor, floor_flat, .. } = self.sectors[first];
            let (mut next, mut height) =
                (latest.filter(|_| self.machinery.mover_of[first].is_none()), floor + rise);
            while let Some(step) = next {
                // The search for further tagged sectors goes on from the last step, and may skip some.
                (latest, any) = (next, true);
                if self.add_mover(Mover::new(Machine::Floor, step, Motion::Up, speed, height)).is_none() {
                    return any;
                }
                let lines = self.map.lines_of(step).iter().map(|&line| &self.map.lines[line]);
                let beyond = lines.filter(|line| line.front == step).filter_map(Line::open_back);
                // A step that is busy is passed over, but its rise still counts.
                next = beyond.filter(|&back| self.sectors[back].floor_flat == floor_flat).find(|&back| {
                    height += rise;
                    self.machinery.mover_of[back].is_none()
                });
            }
        }
        any
    }

    /// A pillar sinks, and the pool round it rises, to the floor that lies beyond the pool.
    pub(super) fn level_donuts(&mut self, tag: u16) -> bool {
        self.each_idle(tag, |world, pillar| {
            let lines = |sector| world.map.lines_of(sector).iter().map(|&line| &world.map.lines[line]);
            let Some(pool) = lines(pillar).next().and_then(|line| line.across_from(pillar)) else { return };
            let Some(shore) = lines(pool).filter_map(Line::back).find(|&back| back != pillar) else { return };
            let Sector { floor, floor_flat: flat, .. } = world.sectors[shore];
            world.add_mover(Mover {
                flat,
                ..Mover::new(Machine::FloorAndChange, pool, Motion::Up, SPEED / 2, floor)
            });
            world.add_mover(Mover::new(Machine::Floor, pillar, Motion::Down, SPEED / 2, floor));
        })
    }

    pub(super) fn run_floor(&mut self, mover: &Mover) -> bool {
        let arrived = self.move_plane(mover, Plane::Floor) == Outcome::Arrived;
        self.rumble(mover.sector);
        if arrived {
            self.play(mover.sector, Effect::Pstop);
            if mover.machine == Machine::FloorAndChange {
                let sector = &mut self.sectors[mover.sector];
                (sector.floor_flat, sector.special) = (mover.flat, mover.special);
            }
        }
        !arrived
    }
}
