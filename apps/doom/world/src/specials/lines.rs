//! What each line special does, and what sets it off.

use super::*;
use crate::lifecycle::DAZE;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trigger {
    Walk,
    Switch,
    Gun,
    /// A door that is pushed. It needs no tag.
    Hand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Colour {
    Blue,
    Yellow,
    Red,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Deed {
    Door(DoorMove, Pace),
    LockedDoor(DoorMove, Pace, Colour),
    Floor(FloorMove),
    Stairs(Pace),
    Donut,
    Lift(LiftMove),
    HaltLifts,
    Ceiling(CeilingMove),
    HaltCeilings,
    Light(i16),
    DimLight,
    Strobe,
    Teleport,
    TeleportMonster,
    Leave(Exit),
}

/// For each deed, the specials that do it: once and repeatedly, for each trigger in turn.
#[rustfmt::skip]
const SPECIALS: &[([u8; 8], Deed)] = {
    use {Colour::*, Deed::*, DoorMove::*, Pace::*};
    &[
        //  walk      switch    gun     hand
        ([  4,  90,  29,  63,  0,  0,   0,   1], Door(OpenAndClose, Slow)),
        ([108, 105, 111, 114,  0,  0,   0, 117], Door(OpenAndClose, Fast)),
        ([  2,  86, 103,  61,  0, 46,  31,   0], Door(Open, Slow)),
        ([109, 106, 112, 115,  0,  0, 118,   0], Door(Open, Fast)),
        ([  3,  75,  50,  42,  0,  0,   0,   0], Door(Close, Slow)),
        ([110, 107, 113, 116,  0,  0,   0,   0], Door(Close, Fast)),
        ([ 16,  76,   0,   0,  0,  0,   0,   0], Door(CloseAndReopen, Slow)),
        ([  0,   0,   0,   0,  0,  0,   0,  26], LockedDoor(OpenAndClose, Slow, Blue)),
        ([  0,   0,   0,   0,  0,  0,   0,  27], LockedDoor(OpenAndClose, Slow, Yellow)),
        ([  0,   0,   0,   0,  0,  0,   0,  28], LockedDoor(OpenAndClose, Slow, Red)),
        ([  0,   0,   0,   0,  0,  0,  32,   0], LockedDoor(Open, Slow, Blue)),
        ([  0,   0,   0,   0,  0,  0,  34,   0], LockedDoor(Open, Slow, Yellow)),
        ([  0,   0,   0,   0,  0,  0,  33,   0], LockedDoor(Open, Slow, Red)),
        ([  0,   0, 133,  99,  0,  0,   0,   0], LockedDoor(Open, Fast, Blue)),
        ([  0,   0, 137, 136,  0,  0,   0,   0], LockedDoor(Open, Fast, Yellow)),
        ([  0,   0, 135, 134,  0,  0,   0,   0], LockedDoor(Open, Fast, Red)),
        ([ 19,  83, 102,  45,  0,  0,   0,   0], Floor(FloorMove::DownToHighest)),
        ([ 36,  98,  71,  70,  0,  0,   0,   0], Floor(FloorMove::DownQuicklyToAboveHighest)),
        ([ 38,  82,  23,  60,  0,  0,   0,   0], Floor(FloorMove::DownToLowest)),
        ([ 37,  84,   0,   0,  0,  0,   0,   0], Floor(FloorMove::DownToLowestAndChange)),
        ([  5,  91, 101,  64, 24,  0,   0,   0], Floor(FloorMove::UpToCeiling)),
        ([ 56,  94,  55,  65,  0,  0,   0,   0], Floor(FloorMove::UpAndCrush)),
        ([119, 128,  18,  69,  0,  0,   0,   0], Floor(FloorMove::UpToNext(Slow))),
        ([130, 129, 131, 132,  0,  0,   0,   0], Floor(FloorMove::UpToNext(Fast))),
        ([ 58,  92,   0,   0,  0,  0,   0,   0], Floor(FloorMove::UpBy(24))),
        ([  0,   0, 140,   0,  0,  0,   0,   0], Floor(FloorMove::UpBy(512))),
        ([ 59,  93,   0,   0,  0,  0,   0,   0], Floor(FloorMove::UpBy24AndChange)),
        ([ 30,  96,   0,   0,  0,  0,   0,   0], Floor(FloorMove::UpByTexture)),
        ([  8,   0,   7,   0,  0,  0,   0,   0], Stairs(Slow)),
        ([100,   0, 127,   0,  0,  0,   0,   0], Stairs(Fast)),
        ([  0,   0,   9,   0,  0,  0,   0,   0], Donut),
        ([ 10,  88,  21,  62,  0,  0,   0,   0], Lift(LiftMove::DownAndBack(Slow))),
        ([121, 120, 122, 123,  0,  0,   0,   0], Lift(LiftMove::DownAndBack(Fast))),
        ([ 53,  87,   0,   0,  0,  0,   0,   0], Lift(LiftMove::Perpetual)),
        ([  0,   0,  15,  66,  0,  0,   0,   0], Lift(LiftMove::UpBy(24))),
        ([  0,   0,  14,  67,  0,  0,   0,   0], Lift(LiftMove::UpBy(32))),
        ([ 22,  95,  20,  68, 47,  0,   0,   0], Lift(LiftMove::UpToNext)),
        ([ 54,  89,   0,   0,  0,  0,   0,   0], HaltLifts),
        ([  0,   0,  41,  43,  0,  0,   0,   0], Ceiling(CeilingMove::DownToFloor)),
        ([ 44,  72,   0,   0,  0,  0,   0,   0], Ceiling(CeilingMove::DownToGap)),
        // This one should lower the floor too, but by then the ceiling has made the sector busy.
        ([ 40,   0,   0,   0,  0,  0,   0,   0], Ceiling(CeilingMove::UpToHighest)),
        ([ 25,  73,  49,   0,  0,  0,   0,   0], Ceiling(CeilingMove::Crush(Machine::Crusher))),
        ([  6,  77,   0,   0,  0,  0,   0,   0], Ceiling(CeilingMove::Crush(Machine::FastCrusher))),
        ([141,   0,   0,   0,  0,  0,   0,   0], Ceiling(CeilingMove::Crush(Machine::SilentCrusher))),
        ([ 57,  74,   0,   0,  0,  0,   0,   0], HaltCeilings),
        ([ 12,  80,   0,   0,  0,  0,   0,   0], Light(0)),
        ([ 35,  79,   0, 139,  0,  0,   0,   0], Light(35)),
        ([ 13,  81,   0, 138,  0,  0,   0,   0], Light(255)),
        ([104,   0,   0,   0,  0,  0,   0,   0], DimLight),
        ([ 17,   0,   0,   0,  0,  0,   0,   0], Strobe),
        ([ 39,  97,   0,   0,  0,  0,   0,   0], Teleport),
        ([125, 126,   0,   0,  0,  0,   0,   0], TeleportMonster),
        ([  0,  52,  11,   0,  0,  0,   0,   0], Leave(Exit::Normal)),
        ([  0, 124,  51,   0,  0,  0,   0,   0], Leave(Exit::Secret)),
    ]
};

/// The row and the column of each special in that table.
static PLACES: [Option<(u8, u8)>; 142] = {
    let (mut places, mut cell) = ([None; _], 0);
    while cell < 8 * SPECIALS.len() {
        let (row, column) = (cell / 8, cell % 8);
        places[SPECIALS[row].0[column] as usize] = Some((row as u8, column as u8));
        cell += 1;
    }
    places
};

/// The only specials that anything but a player sets off.
const FOR_MONSTERS: [u16; 12] = [1, 4, 10, 32, 33, 34, 39, 46, 88, 97, 125, 126];

impl World {
    /// 0 once a special that works only once has been used.
    #[inline]
    pub fn line_special(&self, line: LineId) -> u16 {
        let special = self.map.lines[line].special;
        if special != 0 && self.machinery.spent.contains(line) { 0 } else { special }
    }

    /// What a line does when this thing sets it off in this way, and whether it can do so again.
    fn deed_of(&self, line: LineId, thing: ThingId, trigger: Trigger) -> Option<(Deed, bool)> {
        let special = self.line_special(line);
        if special == 0 || self.things[thing].player.is_none() && !FOR_MONSTERS.contains(&special) {
            return None;
        }
        let (row, column) = (*PLACES.get(usize::from(special))?)?;
        (column / 2 == trigger as u8).then(|| (SPECIALS[usize::from(row)].1, column % 2 == 1))
    }

    pub(crate) fn cross_line(&mut self, line: LineId, id: ThingId, from_behind: bool) {
        use Kind::*;
        let Some((deed, repeats)) = self.deed_of(line, id, Trigger::Walk) else { return };
        let thing = &self.things[id];
        // Doom II's missiles were never added to this list, so they open doors and work lifts.
        let is_shot =
            matches!(thing.kind, Rocket | PlasmaBall | BfgBall | ImpBall | CacodemonBall | BaronBall);
        if is_shot || deed == Deed::TeleportMonster && thing.player.is_some() {
            return;
        }
        if !(from_behind && matches!(deed, Deed::Teleport | Deed::TeleportMonster)) {
            self.perform(deed, line, id);
        }
        if !repeats {
            self.machinery.spent.insert(line);
        }
    }

    pub(crate) fn shoot_line(&mut self, line: LineId, shooter: ThingId) {
        if let Some((deed, repeats)) = self.deed_of(line, shooter, Trigger::Gun) {
            self.perform(deed, line, shooter);
            self.flip_switch(line, repeats);
        }
    }

    /// Says whether a monster has found a door, even one that will not open for it.
    pub(crate) fn use_line(&mut self, line: LineId, user: ThingId) -> bool {
        let by_player = self.things[user].player.is_some();
        if !by_player && self.map.lines[line].flags.contains(LineFlags::SECRET) {
            return false;
        }
        if let Some((deed, repeats)) = self.deed_of(line, user, Trigger::Switch)
            && self.perform(deed, line, user)
        {
            self.flip_switch(line, repeats);
        }
        let door = self.deed_of(line, user, Trigger::Hand);
        match door {
            Some((Deed::LockedDoor(.., colour), _)) if !self.unlocks(user, colour, Trigger::Hand) => {}
            Some((Deed::Door(order, pace) | Deed::LockedDoor(order, pace, _), _)) => {
                self.push_door(line, by_player, order, pace);
            }
            _ => {}
        }
        door.is_some()
    }

    fn unlocks(&mut self, user: ThingId, colour: Colour, trigger: Trigger) -> bool {
        let Some(id) = self.things[user].player else { return false };
        let (keys, door, switch) = match colour {
            Colour::Blue => ([Key::BlueCard, Key::BlueSkull], Notice::BlueDoor, Notice::BlueSwitch),
            Colour::Yellow => ([Key::YellowCard, Key::YellowSkull], Notice::YellowDoor, Notice::YellowSwitch),
            Colour::Red => ([Key::RedCard, Key::RedSkull], Notice::RedDoor, Notice::RedSwitch),
        };
        let has_key = keys.iter().any(|&key| self.players[id].keys[key]);
        if !has_key {
            self.players[id].notice = Some(if trigger == Trigger::Hand { door } else { switch });
            self.play(Origin::Everywhere, Effect::Oof);
        }
        has_key
    }

    /// Says whether a switch should show that it has worked.
    fn perform(&mut self, deed: Deed, line: LineId, thing: ThingId) -> bool {
        let tag = self.map.line_details[line].tag;
        match deed {
            Deed::Door(order, pace) => return self.move_doors(tag, order, pace),
            Deed::LockedDoor(order, pace, colour) => {
                return self.unlocks(thing, colour, Trigger::Switch) && self.move_doors(tag, order, pace);
            }
            Deed::Floor(order) => return self.move_floors(tag, Some(line), order),
            Deed::Stairs(pace) => return self.build_stairs(tag, pace),
            Deed::Donut => return self.level_donuts(tag),
            Deed::Lift(order) => return self.move_lifts(tag, line, order),
            Deed::Ceiling(order) => return self.move_ceilings(tag, order),
            Deed::HaltLifts => self.halt(tag, Machine::is_lift, true),
            Deed::HaltCeilings => self.halt(tag, Machine::is_ceiling, true),
            Deed::Light(level) => self.set_lights(tag, level),
            Deed::DimLight => {
                self.each_tagged(tag, |world, sector| {
                    world.sectors[sector].light = world.dimmest_light_around(sector)
                });
            }
            Deed::Strobe => {
                _ = self.each_idle(tag, |world, sector| world.add_light(sector, Pattern::SlowStrobe, false))
            }
            Deed::Teleport | Deed::TeleportMonster => self.teleport(tag, thing),
            Deed::Leave(exit) => self.progress.exit = Some(exit),
        }
        true
    }

    fn teleport(&mut self, tag: u16, id: ThingId) {
        let exits = self.landmarks.teleport_exits.iter().filter(|&&exit| !self.things.is_removed(exit));
        let tagged = exits.map(|&exit| &self.things[exit]).filter(|exit| self.map.tags[exit.sector] == tag);
        let Some(&exit) = tagged.min_by_key(|exit| exit.sector) else { return };
        let before = self.things[id];
        if before.is(Flags::MISSILE) || !self.telefrag_to(id, exit.at) {
            return;
        }
        let thing = &mut self.things[id];
        // Final Doom leaves a thing at the height that it had.
        if !self.edition.is_final() {
            thing.z = thing.floor;
        }
        thing.angle = exit.angle;
        thing.stop();
        if let Some(player) = thing.player {
            thing.reaction_time = DAZE;
            self.players[player].view_z = thing.z + self.players[player].eye_height;
        }
        let z = thing.z;
        self.spawn_fog(before.at, before.z);
        self.spawn_fog(exit.at + exit.angle.vector(Fixed::from_int(20)), z);
    }
}
