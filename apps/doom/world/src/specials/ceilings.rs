use super::*;

const SPEED: Fixed = Fixed::ONE;
/// The room that a crusher leaves.
const GAP: Fixed = Fixed::from_int(8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CeilingMove {
    DownToFloor,
    DownToGap,
    UpToHighest,
    Crush(Machine),
}

impl Machine {
    pub(crate) fn is_ceiling(self) -> bool {
        self >= Self::Ceiling
    }
}

impl World {
    pub(super) fn move_ceilings(&mut self, tag: u16, order: CeilingMove) -> bool {
        if matches!(order, CeilingMove::Crush(_)) {
            self.halt(tag, Machine::is_ceiling, false);
        }
        self.each_idle(tag, |world, sector| {
            let Sector { floor, ceiling, .. } = world.sectors[sector];
            let down = |machine, speed, low| Mover::new(machine, sector, Motion::Down, speed, low);
            world.add_mover(match order {
                CeilingMove::DownToFloor => down(Machine::Ceiling, SPEED, floor),
                CeilingMove::DownToGap => down(Machine::BlockedCeiling, SPEED, floor + GAP),
                CeilingMove::UpToHighest => {
                    let highest =
                        world.neighbours(sector).map(|next| next.ceiling).fold(Fixed::ZERO, Fixed::max);
                    Mover::new(Machine::Ceiling, sector, Motion::Up, SPEED, highest)
                }
                CeilingMove::Crush(machine) => {
                    let speed = if machine == Machine::FastCrusher { SPEED * 2 } else { SPEED };
                    Mover { high: ceiling, crushes: true, ..down(machine, speed, floor + GAP) }
                }
            });
        })
    }

    pub(super) fn run_ceiling(&mut self, mover: &mut Mover) -> bool {
        use Machine::*;
        let outcome = self.move_plane(mover, Plane::Ceiling);
        if mover.machine != SilentCrusher {
            self.rumble(mover.sector);
        } else if outcome == Outcome::Arrived {
            self.play(mover.sector, Effect::Pstop);
        }
        match (outcome, mover.machine) {
            (Outcome::Arrived, Ceiling | BlockedCeiling) => return false,
            (Outcome::Arrived, machine) => {
                mover.motion = if mover.motion == Motion::Up { Motion::Down } else { Motion::Up };
                if machine != FastCrusher {
                    mover.speed = SPEED;
                }
            }
            (Outcome::Blocked, BlockedCeiling | Crusher | SilentCrusher) => mover.speed = SPEED / 8,
            _ => {}
        }
        true
    }
}
