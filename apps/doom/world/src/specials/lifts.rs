use super::*;

const SPEED: Fixed = Fixed::ONE;
const WAIT: i32 = 3 * TICS_PER_SECOND as i32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LiftMove {
    DownAndBack(Pace),
    Perpetual,
    /// These two take on the flat of the sector in front of the line.
    UpBy(i16),
    UpToNext,
}

impl Machine {
    pub(crate) fn is_lift(self) -> bool {
        (Self::Lift..=Self::PerpetualLift).contains(&self)
    }
}

impl World {
    pub(super) fn move_lifts(&mut self, tag: u16, line: LineId, order: LiftMove) -> bool {
        if order == LiftMove::Perpetual {
            self.halt(tag, Machine::is_lift, false);
        }
        self.each_idle(tag, |world, sector| {
            let lift = world.lift(sector, order);
            world.add_mover(lift);
            if lift.machine != Machine::RisingLift {
                return world.play(sector, Effect::Pstart);
            }
            world.play(sector, Effect::Stnmov);
            world.sectors[sector].floor_flat = world.sectors[world.map.lines[line].front].floor_flat;
            if order == LiftMove::UpToNext {
                world.sectors[sector].special = 0;
            }
        })
    }

    fn lift(&mut self, sector: SectorId, order: LiftMove) -> Mover {
        let (floor, low) = (self.sectors[sector].floor, self.lowest_floor_around(sector));
        let shuttle = |machine, motion, speed, high| Mover {
            low,
            wait: WAIT,
            ..Mover::new(machine, sector, motion, speed, high)
        };
        // The original leaves the lower end of a rising lift unset. It goes there only if it is blocked.
        let rising = |high| Mover {
            low: floor,
            ..Mover::new(Machine::RisingLift, sector, Motion::Up, SPEED / 2, high)
        };
        match order {
            LiftMove::DownAndBack(Pace::Slow) => shuttle(Machine::Lift, Motion::Down, SPEED * 4, floor),
            LiftMove::DownAndBack(Pace::Fast) => shuttle(Machine::Lift, Motion::Down, SPEED * 8, floor),
            LiftMove::Perpetual => {
                let motion = if self.random.draw() & 1 == 0 { Motion::Up } else { Motion::Down };
                shuttle(Machine::PerpetualLift, motion, SPEED, self.highest_floor_around(sector).max(floor))
            }
            LiftMove::UpBy(units) => rising(floor + units.into()),
            LiftMove::UpToNext => rising(self.next_floor_above(sector)),
        }
    }

    pub(super) fn run_lift(&mut self, lift: &mut Mover) -> bool {
        if lift.motion == Motion::Waiting {
            if lift.wait_is_over() {
                lift.motion =
                    if self.sectors[lift.sector].floor == lift.low { Motion::Up } else { Motion::Down };
                self.play(lift.sector, Effect::Pstart);
            }
            return true;
        }
        let (outcome, rising) = (self.move_plane(lift, Plane::Floor), lift.motion == Motion::Up);
        if rising && lift.machine == Machine::RisingLift {
            self.rumble(lift.sector);
        }
        match outcome {
            Outcome::Blocked if rising => {
                lift.motion = Motion::Down;
                self.play(lift.sector, Effect::Pstart);
            }
            Outcome::Arrived => {
                (lift.motion, lift.countdown) = (Motion::Waiting, lift.wait);
                self.play(lift.sector, Effect::Pstop);
                return !rising || lift.machine == Machine::PerpetualLift;
            }
            _ => {}
        }
        true
    }
}
