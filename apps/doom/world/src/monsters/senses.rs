//! How monsters notice players.

use alloc::vec::Vec;

use crate::{
    combat::MELEE_RANGE,
    table::{filled, push},
    *,
};

#[derive(Default)]
pub(crate) struct Noise {
    /// Who was last heard in each sector.
    pub makers: Table<SectorId, Option<ThingId>>,
    /// The last noise. The same again changes nothing, until a sector moves.
    pub latest: Option<(ThingId, SectorId)>,
    reached: IdSet<SectorId>,
    queue: Vec<SectorId>,
}

impl Noise {
    pub fn new(sectors: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { makers: filled(None, sectors)?.into(), reached: IdSet::new(sectors)?, ..Self::default() })
    }
}

impl World {
    /// Noise spreads through every open gap, and through at most one line that muffles it.
    pub(crate) fn make_noise(&mut self, maker: ThingId) {
        let source = self.things[maker].sector;
        if self.noise.latest.replace((maker, source)) != Some((maker, source)) {
            let outcome = self.flood(maker, source);
            self.agenda.note(outcome);
        }
    }

    /// Lets every monster hear a player, however far away and however deaf it is.
    pub fn wake_monsters(&mut self, player: PlayerId) {
        self.noise.makers.fill(Some(self.players[player].body));
        for id in (0..self.things.slot_count()).map(ThingId::from_index) {
            if self.things.body(id).is_some() {
                self.things[id].flags.remove(Flags::AMBUSH);
            }
        }
    }

    fn flood(&mut self, maker: ThingId, source: SectorId) -> Result<(), OutOfMemory> {
        self.noise.reached.clear();
        self.noise.queue.clear();
        self.noise.reached.insert(source);
        push(&mut self.noise.queue, source)?;
        // The first round finds the sectors that hear it in full. From those, the second goes on
        // through muffling lines too.
        let mut loud = 0;
        for _ in 0..2 {
            let mut place = 0;
            while let Some(&sector) = self.noise.queue.get(place) {
                for neighbour in self.map.neighbours_of(sector) {
                    let next = neighbour.sector();
                    let passes =
                        (place < loud || !neighbour.is_muffled()) && !self.noise.reached.contains(next);
                    if passes && !self.opening(sector, next).is_shut() {
                        self.noise.reached.insert(next);
                        push(&mut self.noise.queue, next)?;
                    }
                }
                place += 1;
            }
            loud = place;
        }
        for &sector in &self.noise.queue {
            self.noise.makers[sector] = Some(maker);
        }
        Ok(())
    }

    /// An idle monster's look round. It writes to the monster only if something changes.
    pub(super) fn look(&mut self, id: ThingId) {
        if self.things[id].grudge != 0 {
            self.things[id].grudge = 0;
        }
        let heard = self.noise.makers[self.things[id].sector];
        let mut alerted = false;
        if let Some(maker) = heard.filter(|&maker| self.things[maker].is(Flags::SHOOTABLE)) {
            if self.things[id].target != heard {
                self.things[id].target = heard;
            }
            alerted = !self.things[id].is(Flags::AMBUSH) || self.sees(id, maker);
        }
        if alerted || self.find_player(id, false) {
            self.call_out(id, self.info_of(id).sight_sound);
            self.set_state(id, self.info_of(id).run);
        }
    }

    /// Looks at up to two players, and takes one that it sees for its target.
    pub(super) fn find_player(&mut self, id: ThingId, all_round: bool) -> bool {
        let first = self.things[id].watching as usize;
        let last = PlayerId::ALL[(first + PlayerId::COUNT - 1) % PlayerId::COUNT];
        let in_turn =
            (first..first + 3 * PlayerId::COUNT).map(|place| PlayerId::ALL[place % PlayerId::COUNT]);
        let (mut previous, mut found) = (None, None);
        for (looks, player) in in_turn.filter(|&player| self.setup.present[player]).enumerate() {
            let again = previous.replace(player) == Some(player);
            if looks == 2 || player == last {
                break;
            }
            let Player { body, health, .. } = self.players[player];
            if !again && health > 0 && (all_round || self.could_notice(id, body)) && self.sees(id, body) {
                found = Some(body);
                break;
            }
        }
        if let Some(watching) = previous.filter(|&player| player as usize != first) {
            self.things[id].watching = watching;
        }
        if found.is_some() {
            self.things[id].target = found;
        }
        found.is_some()
    }

    /// Whether a thing is in front of a monster, or close enough to be felt.
    fn could_notice(&self, id: ThingId, other: ThingId) -> bool {
        let (monster, way) = (&self.things[id], self.things[other].at - self.things[id].at);
        let bearing = Angle::of(way) - monster.angle;
        bearing <= Angle::DEG_90 || bearing >= Angle::DEG_270 || way.rough_length() <= MELEE_RANGE
    }

    pub(super) fn can_reach(&self, id: ThingId, target: ThingId) -> bool {
        let reach = MELEE_RANGE - Fixed::from_int(20) + self.info_of(target).radius;
        (self.things[target].at - self.things[id].at).rough_length() < reach && self.sees(id, target)
    }

    /// Decides whether to attack from afar. The nearer the target, the likelier that is.
    pub(super) fn dares_to_fire(&mut self, id: ThingId, target: ThingId) -> bool {
        let monster = self.things[id];
        let provoked = monster.is(Flags::JUST_HIT);
        if !provoked && monster.reaction_time != 0 || !self.sees(id, target) {
            return false;
        }
        if provoked {
            self.things[id].flags.remove(Flags::JUST_HIT);
            return true;
        }
        let near = if self.info_of(id).melee == StateId::NULL { 192 } else { 64 };
        let distance =
            ((monster.at - self.things[target].at).rough_length() - Fixed::from_int(near)).to_int();
        let reluctance = match monster.kind {
            Kind::ArchVile if distance > 14 * 64 => return false,
            Kind::Revenant if distance < 196 => return false,
            Kind::Cyberdemon => (distance >> 1).min(160),
            Kind::Revenant | Kind::SpiderMastermind | Kind::LostSoul => distance >> 1,
            _ => distance,
        };
        self.random.draw() >= reluctance.min(200)
    }
}
