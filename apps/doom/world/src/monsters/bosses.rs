//! Deaths that change the level, and the last boss of Doom II.

use crate::{specials::*, *};

/// The tags of the sectors that a boss's death moves.
const BOSS_TAG: u16 = 666;
const SECOND_BOSS_TAG: u16 = 667;

/// What a cube turns into, for draws below each bound.
const BROOD: [(i32, Kind); 10] = [
    (50, Kind::Imp),
    (90, Kind::Demon),
    (120, Kind::Spectre),
    (130, Kind::PainElemental),
    (160, Kind::Cacodemon),
    (162, Kind::ArchVile),
    (172, Kind::Revenant),
    (192, Kind::Arachnotron),
    (222, Kind::Mancubus),
    (246, Kind::HellKnight),
];

impl World {
    fn is_last_of_its_kind(&self, id: ThingId) -> bool {
        let kind = self.things[id].kind;
        !self
            .live_things()
            .any(|each| each != id && self.things.health(each) > 0 && self.things.kind(each) == kind)
    }

    pub(super) fn boss_died(&mut self, id: ThingId) {
        use Kind::*;
        let (Level { episode, map }, kind) = (self.level, self.things[id].kind);
        let counts = match (self.edition, episode, map) {
            (_, 0, 7) => matches!(kind, Mancubus | Arachnotron),
            (Edition::Ultimate, 1, 8) => kind == Baron,
            (Edition::Ultimate, 2, 8) | (Edition::Ultimate, 4, 6) => kind == Cyberdemon,
            (Edition::Ultimate, 3 | 4, 8) => kind == SpiderMastermind,
            (Edition::Ultimate, 5.., 8) | (_, 1, 8) => true,
            (_, 2.., 8) => kind != Baron,
            _ => false,
        };
        let survivor = self.setup.players().any(|player| self.players[player].health > 0);
        if !counts || !survivor || !self.is_last_of_its_kind(id) {
            return;
        }
        match (episode, map, kind) {
            (0, _, Arachnotron) => _ = self.move_floors(SECOND_BOSS_TAG, None, FloorMove::UpByTexture),
            (4, 6, _) => _ = self.move_doors(BOSS_TAG, DoorMove::Open, Pace::Fast),
            (0 | 1 | 4, ..) => _ = self.move_floors(BOSS_TAG, None, FloorMove::DownToLowest),
            _ => self.progress.exit = Some(Exit::Normal),
        }
    }

    pub(super) fn keen_died(&mut self, id: ThingId) {
        self.act(id, ThingAction::Collapse);
        if self.is_last_of_its_kind(id) {
            self.move_doors(BOSS_TAG, DoorMove::Open, Pace::Slow);
        }
    }

    pub(crate) fn find_cube_targets(&mut self) {
        let mut targets = alloc::vec::Vec::new();
        let mut found = self.live_things().filter(|&id| self.things.kind(id) == Kind::CubeTarget);
        let outcome = found.try_for_each(|id| table::push(&mut targets, id));
        drop(found);
        self.agenda.note(outcome);
        self.landmarks.cube_targets = targets.into();
    }

    pub(super) fn wake_brain(&mut self) {
        self.find_cube_targets();
        self.play(Origin::Everywhere, Effect::Bossit);
    }

    pub(super) fn blow_up_brain(&mut self, id: ThingId) {
        let brain = self.things[id].at;
        for x in (-196..320).step_by(8) {
            self.spawn_brain_explosion(brain + Point::new(Fixed::from_int(x), Fixed::from_int(-320)));
        }
        self.play(Origin::Everywhere, Effect::Bosdth);
    }

    pub(super) fn spawn_brain_explosion(&mut self, at: Point) {
        let z = Fixed(128) + Fixed::from_int(2 * self.random.draw());
        let id = self.spawn(Kind::Rocket, at, z);
        self.things[id].climb = Fixed(512 * self.random.draw());
        self.set_state(id, StateId::BRAIN_EXPLOSION);
        self.hasten(id, 7);
    }

    pub(super) fn spit_cube(&mut self, id: ThingId) {
        self.leftovers.spat_odd_cube ^= true;
        let rests = self.setup.skill <= Skill::Easy && !self.leftovers.spat_odd_cube;
        let Some(&target) = self.landmarks.cube_targets.front().filter(|_| !rests) else { return };
        self.landmarks.cube_targets.rotate_left(1);
        let cube = self.launch_at(id, target, Kind::Cube);
        let flight = (self.things[target].at.y - self.things[id].at.y) / self.things[cube].velocity.y.0;
        let frames = flight / i32::from(self.look_of(cube).tics);
        let cube = &mut self.things[cube];
        (cube.target, cube.reaction_time) = (Some(target), frames.0 as i16);
        self.play(Origin::Everywhere, Effect::Bospit);
    }

    pub(super) fn fly_cube(&mut self, id: ThingId) {
        let cube = &mut self.things[id];
        cube.reaction_time = cube.reaction_time.wrapping_sub(1);
        if cube.reaction_time != 0 {
            return;
        }
        let target = cube.target.unwrap_or(ThingId::NOBODY);
        let Thing { at, z, .. } = self.things[target];
        let fire = self.spawn(Kind::CubeFire, at, z);
        self.play(fire, Effect::Telept);

        let draw = self.random.draw();
        let kind = BROOD.iter().find(|&&(bound, _)| draw < bound).map_or(Kind::Baron, |&(_, kind)| kind);
        let monster = self.spawn(kind, at, z);
        if self.find_player(monster, true) {
            self.set_state(monster, self.info_of(monster).run);
        }
        self.telefrag_to(monster, self.things[monster].at);
        self.remove(id);
    }
}
