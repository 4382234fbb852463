//! Where and how players enter the level.

use crate::{lifecycle::Height, *};

const DEATHMATCH_TRIES: usize = 20;

impl World {
    /// A second start for the same player leaves a body behind that shares the player's fate.
    pub(crate) fn spawn_player(&mut self, id: PlayerId, spot: Spot) {
        if self.players[id].life == Life::Returning {
            self.players[id] = Player { score: self.players[id].score, ..Player::new(&self.definitions) };
        }
        let body_id = self.spawn(Kind::Player, spot.at.point(), Height::Floor);
        let (player, body) = (&mut self.players[id], &mut self.things[body_id]);
        (body.angle, body.player) = (spot.angle(), Some(id));
        body.flags.insert(Flags::of_colour(id as usize));
        *player = Player {
            body: body_id,
            life: Life::Alive,
            view_z: body.z + Player::EYE_HEIGHT,
            eye_height: Player::EYE_HEIGHT,
            extra_light: 0,
            fixed_colormap: 0,
            hurt: 0,
            bonus: 0,
            refiring: false,
            notice: None,
            next_weapon: None,
            keys: player.keys.map(|held| held || self.setup.is_deathmatch()),
            ..*player
        };
        player.sprites.iter_mut().for_each(|sprite| sprite.state = StateId::NULL);
        self.things.traits_mut(body_id).health = player.health;
        self.take_weapon_out(id);
    }

    /// Brings a player of a network game back, and leaves the corpse where it lies.
    pub fn respawn_player(&mut self, id: PlayerId) {
        self.begin_tic();
        self.things[self.players[id].body].player = None;
        self.find_start(id);
    }

    pub(crate) fn find_start(&mut self, id: PlayerId) {
        let (starts, arena) = (self.landmarks.player_starts, self.landmarks.deathmatch_starts.clone());
        let mut in_order = starts[id].into_iter().chain(starts.into_iter().flatten());
        let fallback = in_order.clone().next().or(arena.first().copied());
        let free = if self.setup.is_deathmatch() && !arena.is_empty() {
            (0..DEATHMATCH_TRIES).find_map(|_| {
                let spot = arena[self.random.draw() as usize % arena.len()];
                self.claim(id, spot).then_some(spot)
            })
        } else {
            in_order.find(|&spot| self.claim(id, spot))
        };
        if let Some(spot) = self.agenda.note(free.or(fallback).ok_or(Flaw::Lacks("start for the player"))) {
            self.spawn_player(id, spot);
        }
    }

    /// Whether a start is free. If so, the player's old body joins the corpses, and fog appears.
    fn claim(&mut self, id: PlayerId, spot: Spot) -> bool {
        let (at, corpse) = (spot.at.point(), self.players[id].body);
        if corpse == ThingId::NOBODY {
            return self
                .setup
                .players()
                .take_while(|&other| other < id)
                .all(|other| self.body_of(other).at != at);
        }
        if !self.fits(corpse, at) {
            return false;
        }
        if self.landmarks.bodies.is_full()
            && let Some(oldest) = self.landmarks.bodies.pop_front()
        {
            self.remove(oldest);
        }
        _ = self.landmarks.bodies.push_back(corpse);
        let floor = self.sectors[self.map.sector_at(at)].floor;
        self.spawn_fog(at + fog_offset(spot.angle()), floor);
        true
    }
}

/// The original takes the angle as signed here. From 180 degrees on, it reads before the start of
/// its table of sines, where its tangents lie.
fn fog_offset(angle: Angle) -> Point {
    let entry = |index: i32| match usize::try_from(index) {
        Ok(fine) => sine(fine),
        Err(_) => tangent((index + FINE_ANGLES as i32 / 2) as usize),
    };
    let fine = angle.0 as i32 >> 19;
    Point::new(entry(fine + FINE_ANGLES as i32 / 4) * 20, entry(fine) * 20)
}
