//! What things do on entering a state.

mod attacks;
mod bosses;
mod chase;
mod senses;
mod vile;

pub(crate) use senses::Noise;

use crate::*;

impl World {
    pub(crate) fn act(&mut self, id: ThingId, action: ThingAction) {
        use ThingAction::*;
        match action {
            Look => self.look(id),
            Chase => self.chase(id),
            HoofStep => self.stomp(id, Effect::Hoof),
            MetalStep => self.stomp(id, Effect::Metal),
            ArachnotronStep => self.stomp(id, Effect::Bspwlk),
            ChaseOrRevive => self.chase_or_revive(id),
            Face => self.face_target(id),

            CryOut => self.play(id, self.info_of(id).pain_sound),
            Scream => self.call_out(id, self.info_of(id).death_sound),
            Splatter => self.play(id, Effect::Slop),
            PlayerScream => {
                let mangled = !self.edition.has_episodes() && self.things.health(id) < -50;
                self.play(id, if mangled { Effect::Pdiehi } else { Effect::Pldeth });
            }
            Collapse => self.things[id].flags.remove(Flags::SOLID),
            Explode => self.blast(id, self.things[id].target, 128),
            BfgSpray => self.spray(id),

            GunnerRefire => self.keep_firing(id, 40),
            SpiderRefire => self.keep_firing(id, 10),
            Home => self.home_in(id),
            MancubusAim => {
                self.face_target(id);
                self.play(id, Effect::Manatk);
            }
            MancubusLeft => self.fire_pair(id, 2, [0, 2]),
            MancubusRight => self.fire_pair(id, -2, [0, -4]),
            MancubusBoth => self.fire_pair(id, 0, [-1, 1]),
            BurstIntoSouls => {
                self.act(id, Collapse);
                for turn in [Angle::DEG_90, Angle::DEG_180, Angle::DEG_270] {
                    self.spit_soul(id, self.things[id].angle + turn);
                }
            }

            VileChant => self.play(id, Effect::Vilatk),
            FlameStart => self.follow_with_flame(id, Some(Effect::Flamst)),
            FlameCrackle => self.follow_with_flame(id, Some(Effect::Flame)),
            FlameFollow => self.follow_with_flame(id, None),

            BossDeath => self.boss_died(id),
            KeenDeath => self.keen_died(id),
            BrainAwake => self.wake_brain(),
            BrainPain => self.play(Origin::Everywhere, Effect::Bospn),
            BrainScream => self.blow_up_brain(id),
            BrainExplode => {
                let at = self.things[id].at + Point::new(self.random.scatter(11), Fixed::ZERO);
                self.spawn_brain_explosion(at);
            }
            BrainDeath => self.progress.exit = Some(Exit::Normal),
            SpitCube => self.spit_cube(id),
            CubeHum => {
                self.play(id, Effect::Boscub);
                self.fly_cube(id);
            }
            CubeFly => self.fly_cube(id),

            _ => {
                if let Some(target) = self.things[id].target {
                    self.attack(id, target, action);
                }
            }
        }
    }

    fn stomp(&mut self, id: ThingId, effect: Effect) {
        self.play(id, effect);
        self.chase(id);
    }

    /// A waking or dying cry. Some come in several voices, and the two big bosses are heard anywhere.
    fn call_out(&mut self, id: ThingId, effect: Option<Effect>) {
        use Effect::*;
        const VOICES: [&[Effect]; 4] =
            [&[Posit1, Posit2, Posit3], &[Bgsit1, Bgsit2], &[Podth1, Podth2, Podth3], &[Bgdth1, Bgdth2]];
        let Some(mut effect) = effect else { return };
        if let Some(voices) = VOICES.iter().find(|voices| voices.contains(&effect)) {
            effect = voices[self.random.draw() as usize % voices.len()];
        }
        match self.things[id].kind {
            Kind::SpiderMastermind | Kind::Cyberdemon => self.play(Origin::Everywhere, effect),
            _ => self.play(id, effect),
        }
    }
}
