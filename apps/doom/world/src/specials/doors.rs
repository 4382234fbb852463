use super::*;

pub(crate) const DOOR_SPEED: Fixed = Fixed::from_int(2);
const OPEN_TICS: i32 = 150;
const CLOSED_TICS: i32 = 30 * TICS_PER_SECOND as i32;
/// How far below the ceilings around it an open door stops.
const LIP: Fixed = Fixed::from_int(4);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DoorMove {
    OpenAndClose,
    Open,
    Close,
    CloseAndReopen,
}

/// A fast door, lift or floor goes several times as fast as a slow one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    Slow,
    Fast,
}

impl Machine {
    pub(crate) fn is_door(self) -> bool {
        self <= Self::DoorCloseAndReopen
    }
}

impl World {
    fn door(&self, sector: SectorId, order: DoorMove, pace: Pace) -> Mover {
        let open = self.lowest_ceiling_around(sector) - LIP;
        let (machine, motion, top) = match order {
            DoorMove::OpenAndClose => (Machine::DoorOpenAndClose, Motion::Up, open),
            DoorMove::Open => (Machine::DoorOpen, Motion::Up, open),
            DoorMove::Close => (Machine::DoorClose, Motion::Down, open),
            DoorMove::CloseAndReopen => {
                (Machine::DoorCloseAndReopen, Motion::Down, self.sectors[sector].ceiling)
            }
        };
        Mover::new(machine, sector, motion, if pace == Pace::Fast { DOOR_SPEED * 4 } else { DOOR_SPEED }, top)
    }

    fn announce(&mut self, door: &Mover) {
        let [slow, fast] = match door.motion {
            Motion::Up => [Effect::Doropn, Effect::Bdopn],
            _ => [Effect::Dorcls, Effect::Bdcls],
        };
        self.play(door.sector, if door.speed > DOOR_SPEED { fast } else { slow });
    }

    pub(crate) fn move_doors(&mut self, tag: u16, order: DoorMove, pace: Pace) -> bool {
        self.each_idle(tag, |world, sector| {
            let door = world.door(sector, order, pace);
            if door.motion == Motion::Down || door.high != world.sectors[sector].ceiling {
                world.announce(&door);
            }
            world.add_mover(door);
        })
    }

    /// A door that starts with a wait.
    pub(super) fn add_timed_door(&mut self, sector: SectorId, machine: Machine, seconds: u32) {
        let countdown = (seconds * TICS_PER_SECOND) as i32;
        self.add_mover(Mover {
            machine,
            motion: Motion::Waiting,
            countdown,
            ..self.door(sector, DoorMove::OpenAndClose, Pace::Slow)
        });
        self.sectors[sector].special = 0;
    }

    /// Works the door behind a line by hand.
    pub(super) fn push_door(&mut self, line: LineId, by_player: bool, order: DoorMove, pace: Pace) {
        let Some(sector) = self.map.lines[line].back() else { return };
        let busy = self.machinery.mover_of[sector].and_then(|id| self.machinery.movers[id].as_mut());
        match busy.filter(|_| order == DoorMove::OpenAndClose) {
            Some(door) if door.machine.is_door() && door.motion == Motion::Down => door.motion = Motion::Up,
            Some(door) if door.machine.is_door() && by_player => door.motion = Motion::Down,
            // The original takes any mover for a door. A lift has its wait where a door has its direction.
            Some(lift) if lift.machine.is_lift() && lift.wait == -1 => lift.wait = 1,
            Some(lift) if lift.machine.is_lift() && by_player => lift.wait = -1,
            Some(_) => {}
            None => {
                let door = self.door(sector, order, pace);
                self.announce(&door);
                self.add_mover(door);
                if order == DoorMove::Open {
                    self.machinery.spent.insert(line);
                }
            }
        }
    }

    pub(super) fn run_door(&mut self, door: &mut Mover) -> bool {
        use {Machine::*, Motion::*, Outcome::*};
        if door.motion == Waiting {
            if door.wait_is_over() {
                (door.machine, door.motion) = match door.machine {
                    DoorOpenLater => (DoorOpenAndClose, Up),
                    DoorCloseAndReopen => (DoorCloseAndReopen, Up),
                    machine => (machine, Down),
                };
                self.announce(door);
            }
            return true;
        }
        let step = Mover { low: self.sectors[door.sector].floor, ..*door };
        match (self.move_plane(&step, Plane::Ceiling), door.motion, door.machine) {
            (Arrived, Up, DoorOpenAndClose) => (door.motion, door.countdown) = (Waiting, OPEN_TICS),
            (Arrived, Down, DoorCloseAndReopen) => (door.motion, door.countdown) = (Waiting, CLOSED_TICS),
            // A door that was sent another way by hand stays busy for good.
            (Arrived, Up, DoorClose) | (Arrived, Down, DoorOpen) | (Arrived, _, DoorOpenLater) => {}
            (Arrived, ..) => {
                if door.motion == Down && door.speed > DOOR_SPEED {
                    self.announce(door);
                }
                return false;
            }
            (Blocked, Down, machine) if machine != DoorClose => {
                door.motion = Up;
                self.play(door.sector, Effect::Doropn);
            }
            _ => {}
        }
        true
    }
}
