//! Two thumbs finish Freedoom's E1M1 on the board, at the easiest skill, monsters and all.
//!
//! The player looks into the model's RAM to see where things are, and acts through the glass alone.

mod support;

use std::f64::consts::{PI, TAU};

use doom_world::{Flags, Level, Skill, Weapon};
use support::bodies::{Bodies, Body};
use support::ms;
use support::player::{DRAG, FIRE, MAP, MENU, Player, STICK, USE};

type Place = [i16; 2];
type Setback = String;

#[rustfmt::skip]
const TO_THE_GATE_SWITCH: &[Place] = &[
    [0, 140], [900, 100], [960, 40], [960, -150], [1200, -180], [1220, -320], [1540, -320], [1700, -320],
    [2080, -280], [2080, -130],
];
const TO_THE_BLUE_KEY: &[Place] =
    &[[2080, -260], [2350, -260], [2350, 60], [2272, 260], [2272, 430], [2200, 570]];
#[rustfmt::skip]
const TO_THE_EXIT_SWITCH: &[Place] = &[
    [2272, 440], [2272, 260], [2350, 60], [2350, -280], [1700, -320], [1220, -320], [1200, -180], [960, -150],
    [960, 80], [832, 400], [832, 640], [800, 1024], [640, 1024], [420, 1024], [400, 1480], [200, 1540],
    [-224, 1480], [-224, 1300], [-380, 1280],
];

const FIST: (u16, u16) = (176, 72);
const PISTOL: (u16, u16) = (288, 72);
const NEXT: (u16, u16) = FIRE;

/// The monsters act otherwise with every change of timing, and may win now and then.
const ATTEMPTS: usize = 4;
const STEP_MS: u64 = 30;
const STICK_THROW: f64 = 60.0;
const RADIANS_A_PIXEL: f64 = 48.0 * TAU / 65_536.0;
/// Walking cannot pass 8.4 units a tic.
const RUNNING_SPEED: f64 = 14.0;
const FIGHTING_RANGE: f64 = 280.0;
/// Longer than a door takes to open, since another push would shut it.
const PATIENCE_MS: u64 = 1500;

struct Thumbs {
    player: Player,
    bodies: Bodies,
    /// Where the right thumb landed, and how far across it is now.
    right: Option<((u16, u16), f64)>,
    top_speed: f64,
}

impl Thumbs {
    fn own(&self) -> Body {
        self.bodies.own(&self.player.machine)
    }

    fn is_alive(&self) -> bool {
        self.own().flags.contains(Flags::SHOOTABLE)
    }

    fn let_go(&mut self) {
        self.right = None;
        self.player.let_go();
    }

    fn load_the_quick_save(&mut self) {
        self.let_go();
        self.player.tap(MENU);
        [(2, 5), (0, 2)].into_iter().for_each(|(row, rows)| self.player.pick(row, rows));
        self.player.wait(1500);
        self.bodies = Bodies::find(&mut self.player);
    }

    fn play_the_level(&mut self) -> Result<(), Setback> {
        self.player.tap(PISTOL);
        self.follow(TO_THE_GATE_SWITCH)?;
        self.push([2080.0, 0.0]);
        self.follow(TO_THE_BLUE_KEY)?;
        self.follow(TO_THE_EXIT_SWITCH)?;
        self.push([-500.0, 1280.0]);
        Ok(())
    }

    fn follow(&mut self, route: &[Place]) -> Result<(), Setback> {
        self.let_go();
        self.player.touch(0, STICK);
        self.player.wait(STEP_MS);
        route.iter().try_for_each(|&place| self.go_to(place.map(f64::from)))?;
        self.let_go();
        Ok(())
    }

    /// Shoots what comes near, and pushes at what is in the way: a door or a lift.
    fn go_to(&mut self, goal: [f64; 2]) -> Result<(), Setback> {
        let start = self.player.machine.time();
        let (mut next_push, mut slow_steps) = (start, 0);
        while distance(self.own().at, goal) > 28.0 {
            let (own, now) = (self.own(), self.player.machine.time());
            if !self.is_alive() {
                return Err(format!("killed on the way to {goal:?}"));
            } else if now > start + ms(15_000) {
                return Err(format!("stuck at {:?} on the way to {goal:?}", own.at));
            }
            let speed = distance(own.velocity, [0.0; 2]);
            self.top_speed = self.top_speed.max(speed);
            slow_steps = if speed < 2.5 { slow_steps + 1 } else { 0 };

            self.steer(goal);
            match self.nearest_foe() {
                Some(foe) if distance(foe.at, own.at) < 64.0 => self.aim(foe.at, true),
                _ if slow_steps > 4 && now >= next_push => {
                    self.push(goal);
                    next_push = self.player.machine.time() + ms(PATIENCE_MS);
                }
                Some(foe) => self.aim(foe.at, true),
                None => self.aim(goal, false),
            }
        }
        Ok(())
    }

    fn nearest_foe(&self) -> Option<Body> {
        let own = self.own();
        let away = |body: &Body| distance(body.at, own.at);
        (self.bodies.monsters(&self.player.machine))
            .filter(|body| body.has_target && body.flags.contains(Flags::SHOOTABLE | Flags::COUNTS_AS_KILL))
            .filter(|body| away(body) < FIGHTING_RANGE && (body.z - own.z).abs() < 64.0)
            .min_by(|one, other| away(one).total_cmp(&away(other)))
    }

    /// The stick moves the player in any direction, wherever they look. It brakes ahead of the goal.
    fn steer(&mut self, goal: [f64; 2]) {
        let own = self.own();
        let coasted = [0, 1].map(|axis| own.at[axis] + 6.0 * own.velocity[axis]);
        let reach = (2.0 * distance(coasted, goal)).min(STICK_THROW);
        let (left, ahead) = bearing(Body { at: coasted, ..own }, goal).sin_cos();
        let from_centre = |centre: u16, part: f64| centre.strict_sub_signed((reach * part) as i16);
        self.player.touch(0, (from_centre(STICK.0, left), from_centre(STICK.1, ahead)));
    }

    /// One step of the right thumb. It lifts to reach the fire button, and when it runs out of glass.
    fn aim(&mut self, target: [f64; 2], hostile: bool) {
        let off = bearing(self.own(), target);
        let button = if hostile && off.abs() < 0.4 { FIRE } else { DRAG };
        match self.right {
            None => self.place_right(button, button.0.into()),
            Some((held, x)) if held == button && (300.0..1020.0).contains(&x) => {
                self.place_right(button, (x - 0.5 * off / RADIANS_A_PIXEL).clamp(299.0, 1020.0));
            }
            Some(_) => self.lift_right(),
        }
    }

    fn place_right(&mut self, button: (u16, u16), x: f64) {
        self.right = Some((button, x));
        self.player.touch(1, (x as u16, button.1));
        self.player.wait(STEP_MS);
    }

    fn lift_right(&mut self) {
        self.right = None;
        self.player.machine.lift(1);
        self.player.wait(3 * STEP_MS);
    }

    fn push(&mut self, toward: [f64; 2]) {
        self.player.touch(0, STICK);
        while bearing(self.own(), toward).abs() > 0.15 && self.is_alive() {
            self.aim(toward, false);
        }
        self.lift_right();
        self.place_right(USE, USE.0.into());
        self.lift_right();
    }

    fn darkness(&self) -> f64 {
        self.player.picture()[..320 * 168].iter().filter(|&&pixel| pixel == 0).count() as f64
            / (320.0 * 168.0)
    }
}

fn distance(one: [f64; 2], other: [f64; 2]) -> f64 {
    (one[0] - other[0]).hypot(one[1] - other[1])
}

/// How far to the left of straight ahead a place lies.
fn bearing(from: Body, to: [f64; 2]) -> f64 {
    ((to[1] - from.at[1]).atan2(to[0] - from.at[0]) - from.angle + PI).rem_euclid(TAU) - PI
}

#[test]
fn two_thumbs_finish_the_first_level() {
    let mut player = Player::switch_on("freedoom1.wad", "");
    player.tap(DRAG);
    // New Game, the first episode, the easiest skill.
    [(0, 5), (0, 4), (0, 5)].into_iter().for_each(|(row, rows)| player.pick(row, rows));
    player.wait(2000);

    player.tap(FIST);
    player.wait(700);
    let saved = player.saved_game();
    let (world, hero) = (saved.world().unwrap(), saved.player().unwrap());
    assert_eq!((world.setup.skill, hero.weapon), (Skill::ALL[0], Weapon::Fist));
    assert!(world.progress.possible.kills > 0);
    let bodies = Bodies::find(&mut player);
    let mut thumbs = Thumbs { player, bodies, right: None, top_speed: 0.0 };

    let start = thumbs.own().at;
    thumbs.follow(&TO_THE_GATE_SWITCH[..1]).unwrap();
    for is_open in [true, false] {
        thumbs.player.tap(MAP);
        assert_eq!(thumbs.darkness() > 0.8, is_open);
    }

    let finished = (0..ATTEMPTS).any(|_| {
        thumbs.load_the_quick_save();
        assert_eq!(thumbs.own().at, start);
        thumbs.play_the_level().inspect_err(|setback| println!("{setback}")).is_ok()
    });
    assert!(finished);
    assert!(thumbs.top_speed > RUNNING_SPEED, "{}", thumbs.top_speed);

    let mut player = thumbs.player;
    for _ in 0..5 {
        player.wait(800);
        player.tap(NEXT);
    }
    player.wait(2000);
    let next = player.on_host(&["-loadgame", "7"]);
    println!("{:.0?} of play, {} health left", player.machine.time(), next.player().unwrap().health);
    assert_eq!(next.world().unwrap().level, Level { episode: 1, map: 2 });
    assert_eq!(player.machine.process_faults(), 0);
}
