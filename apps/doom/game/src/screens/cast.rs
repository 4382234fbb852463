//! The parade of monsters that ends Doom II.

use doom_world::{Definitions, Effect, Kind, KindInfo, StateId};

use crate::{audio::Audio, paint::Painter, text::Texts};

#[rustfmt::skip]
const CAST: [(Kind, &str); 17] = {
    use Kind::*;
    [
        (Zombieman, "CC_ZOMBIE"), (ShotgunGuy, "CC_SHOTGUN"), (Chaingunner, "CC_HEAVY"), (Imp, "CC_IMP"),
        (Demon, "CC_DEMON"), (LostSoul, "CC_LOST"), (Cacodemon, "CC_CACO"), (HellKnight, "CC_HELL"),
        (Baron, "CC_BARON"), (Arachnotron, "CC_ARACH"), (PainElemental, "CC_PAIN"), (Revenant, "CC_REVEN"),
        (Mancubus, "CC_MANCU"), (ArchVile, "CC_ARCH"), (SpiderMastermind, "CC_SPIDER"),
        (Cyberdemon, "CC_CYBER"), (Player, "CC_HERO"),
    ]
};

/// No actions run here, so these states, counted from the start of an attack, make its sounds.
const CUES: [(StateId, &[i32], Effect); 18] = [
    (StateId::ZOMBIEMAN_ATTACK, &[1], Effect::Pistol),
    (StateId::SHOTGUN_GUY_ATTACK, &[1], Effect::Shotgn),
    (StateId::CHAINGUNNER_ATTACK, &[1, 2, 3], Effect::Shotgn),
    (StateId::IMP_ATTACK, &[2], Effect::Claw),
    (StateId::DEMON_MELEE, &[1], Effect::Sgtatk),
    (StateId::LOST_SOUL_ATTACK, &[1], Effect::Sklatk),
    (StateId::CACODEMON_ATTACK, &[1], Effect::Firsht),
    (StateId::HELL_KNIGHT_ATTACK, &[1], Effect::Firsht),
    (StateId::BARON_ATTACK, &[1], Effect::Firsht),
    (StateId::ARACHNOTRON_ATTACK, &[1], Effect::Plasma),
    (StateId::PAIN_ELEMENTAL_ATTACK, &[2], Effect::Sklatk),
    (StateId::REVENANT_MELEE, &[1], Effect::Skeswg),
    (StateId::REVENANT_MELEE, &[3], Effect::Skepch),
    (StateId::REVENANT_ATTACK, &[1], Effect::Skeatk),
    (StateId::MANCUBUS_ATTACK, &[1, 4, 7], Effect::Firsht),
    (StateId::ARCH_VILE_ATTACK, &[1], Effect::Vilatk),
    (StateId::SPIDER_MASTERMIND_ATTACK, &[1, 2], Effect::Shotgn),
    (StateId::CYBERDEMON_ATTACK, &[1, 3, 5], Effect::Rlaunc),
];

/// How many frames an actor walks, and how many it attacks at most.
const ACT: u8 = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Act {
    Walking,
    Attacking,
    Dying,
}

pub struct Cast {
    actor: usize,
    act: Act,
    state: StateId,
    tics_left: i16,
    frames: u8,
    prefers_melee: bool,
}

impl Cast {
    pub fn new(definitions: &Definitions) -> Self {
        let state = StateId::NULL;
        let mut cast =
            Self { actor: 0, act: Act::Walking, state, tics_left: 0, frames: 0, prefers_melee: false };
        cast.begin(Act::Walking, definitions);
        cast
    }

    fn info<'a>(&self, definitions: &'a Definitions) -> &'a KindInfo {
        definitions.kind(CAST[self.actor].0)
    }

    fn begin(&mut self, act: Act, definitions: &Definitions) {
        let KindInfo { run, melee, attack, death, .. } = *self.info(definitions);
        (self.act, self.frames) = (act, 0);
        let state = match act {
            Act::Walking => run,
            Act::Dying => death,
            Act::Attacking => {
                self.prefers_melee ^= true;
                let (first, second) = if self.prefers_melee { (attack, melee) } else { (melee, attack) };
                first.defined().unwrap_or(second)
            }
        };
        self.enter(state, definitions);
    }

    fn enter(&mut self, state: StateId, definitions: &Definitions) {
        let tics = definitions.state(state).tics;
        (self.state, self.tics_left) = (state, if tics < 0 { 15 } else { tics });
    }

    pub fn shoot(&mut self, definitions: &Definitions, audio: &mut Audio) {
        if self.act != Act::Dying {
            self.begin(Act::Dying, definitions);
            self.info(definitions).death_sound.into_iter().for_each(|effect| audio.play(effect));
        }
    }

    pub fn tick(&mut self, definitions: &Definitions, audio: &mut Audio) {
        self.tics_left -= 1;
        if self.tics_left > 0 {
            return;
        }
        let state = definitions.state(self.state);
        self.frames = self.frames.saturating_add(1);
        let attack_is_over = self.frames == ACT
            || state.next == self.info(definitions).run
            || self.state == StateId::PLAYER_ATTACK;
        match self.act {
            _ if state.tics == -1 || state.next == StateId::NULL => {
                self.actor = (self.actor + 1) % CAST.len();
                self.info(definitions).sight_sound.into_iter().for_each(|effect| audio.play(effect));
                self.begin(Act::Walking, definitions);
            }
            Act::Walking if self.frames == ACT => self.begin(Act::Attacking, definitions),
            Act::Attacking if attack_is_over => self.begin(Act::Walking, definitions),
            _ => {
                self.enter(state.next, definitions);
                let cued =
                    CUES.iter().filter(|(start, at, _)| at.iter().any(|&at| start.offset(at) == state.next));
                cued.for_each(|cue| audio.play(cue.2));
            }
        }
    }

    #[inline(never)]
    pub fn draw(&self, painter: &mut Painter, definitions: &Definitions, texts: &Texts) {
        painter.backdrop(texts.lump(texts.get("BGCASTCALL")));
        painter.text_centred(180, texts.get(CAST[self.actor].1));
        let (state, library) = (definitions.state(self.state), &painter.art.library);
        let is_front =
            |frame: &[u8]| frame[0] == b'A' + state.frame.index() as u8 && matches!(frame[1], b'0' | b'1');
        let found = library.ids().rev().find_map(|id| {
            let name = library.name(id).bytes();
            let views = name.strip_prefix(definitions.sprite_name(state.sprite))?;
            Some((id, views.chunks(2).position(is_front)? == 1))
        });
        match (painter.art.load(found.map(|(id, _)| id)), found) {
            (Some(picture), Some((_, true))) => painter.surface.mirrored_picture(160, 170, &picture),
            (Some(picture), _) => painter.surface.picture(160, 170, &picture),
            _ => {}
        }
    }
}
