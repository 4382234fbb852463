//! A linked game's tics: each runs on all players' commands, or not at all.

use alloc::format;

use crc32fast::Hasher;
use doom_world::{Command, PlayerId, World};
use link::Ending;

use super::{Linked, Phase, Plan, Term, name_of};
use crate::{
    Error, Game, Host, Stage,
    demo::{decode, encode},
    flow::Order,
    screens::Message,
    trace::{sectors_crc, things_crc},
};

pub const COMMAND_SIZE: usize = 5;

/// Every so many tics the check covers the whole level, and not only the players.
const THOROUGH_PERIOD: u32 = 25;
const PRINT_PERIOD: u32 = 10 * THOROUGH_PERIOD;
/// After so many tics in vain, each of which has waited for some time, the player is told who is awaited.
const PATIENCE: u32 = 6;

#[derive(Default)]
pub struct Play {
    /// This tic's.
    commands: [Command; PlayerId::COUNT],
    has_left: [bool; PlayerId::COUNT],
    tics_in_vain: u32,
}

/// Of the generator and the players, which almost any difference soon reaches.
fn quick_checksum(world: &World) -> Hasher {
    let mut hasher = Hasher::new();
    let mut add = |words: &[i32]| words.iter().for_each(|word| hasher.update(&word.to_le_bytes()));
    add(&[world.random.0.into(), world.game_tics as i32, world.progress.time as i32]);
    for id in world.setup.players() {
        let (player, body) = (&world.players[id], world.body_of(id));
        add(&[body.at.x.0, body.at.y.0, body.z.0, body.angle.0 as i32]);
        add(&[player.health, player.armor, player.weapon as i32, player.score.kills]);
        add(&player.ammo);
    }
    hasher
}

/// Of a level's state: its generator, players, things and sectors.
pub fn checksum(world: &World) -> u32 {
    let mut hasher = quick_checksum(world);
    hasher.update([things_crc(world), sectors_crc(world)].map(u32::to_le_bytes).as_flattened());
    hasher.finalize()
}

impl Game {
    pub(super) fn start_linked_game(&mut self, host: &mut dyn Host) {
        let Some(Linked { link, phase }) = self.linked.as_deref_mut() else { return };
        let mut end = link.borrow_mut();
        let Some(game) = end.lockstep() else { return };
        let (seat, seats) = (game.seat(), game.seats());
        let plan = Plan::agreed(game.terms(), seats, self.world.edition);
        drop(end);

        *phase = Phase::Playing(Play::default());
        let terms = Term::ALL.map(|term| plan.describe(term)).join(", ");
        host.print(format_args!("doom: linked as {}, of {seats} players: {terms}", name_of(seat)));
        self.menu = Default::default();
        self.order = Some(Order::LinkedGame(plan, PlayerId::ALL[seat]));
    }

    /// Whether the next tic would not have to wait for other boards. Call it when that tic is due: it sends this
    /// player's command on its way.
    pub fn is_ready(&mut self, host: &mut dyn Host) -> bool {
        let Some(Linked { link, phase: Phase::Playing(_) }) = self.linked.as_deref() else { return true };
        let link = link.clone();
        let due = link.borrow_mut().lockstep().filter(|game| game.wants_input()).map(|game| game.step());
        if self.display.is_wiping() {
            return true;
        }
        let turn = due.map(|tic| (encode(self.own_command()), self.check(tic, host)));
        link.borrow_mut().lockstep().is_none_or(|game| {
            turn.into_iter().for_each(|(command, check)| game.submit(command, check as u16));
            game.ending().is_some() || game.awaited().is_none()
        })
    }

    fn check(&self, tic: u32, host: &mut dyn Host) -> u32 {
        // Before the first tic, the world is whatever each board had before.
        if tic == 0 || self.stage() == Stage::Title {
            return 0;
        }
        if !tic.is_multiple_of(THOROUGH_PERIOD) {
            return quick_checksum(&self.world).finalize();
        }
        let checksum = checksum(&self.world);
        if tic.is_multiple_of(PRINT_PERIOD) {
            host.print(format_args!("doom: tic {tic} has the state {checksum:08x}"));
        }
        checksum
    }

    /// Gets everybody's commands for this tic, if they are there.
    pub(super) fn take_turns(&mut self, host: &mut dyn Host) -> bool {
        self.is_ready(host);
        let Some(Linked { link, phase: Phase::Playing(play) }) = self.linked.as_deref_mut() else {
            return true;
        };
        let mut end = link.borrow_mut();
        let Some(game) = end.lockstep() else { return false };
        let Some(inputs) = game.advance() else {
            let cause = game.ending().map(|ending| match ending {
                Ending::Silent(seat) if game.has_left(seat) => {
                    format!("{} has quit, and the ring is broken", name_of(seat))
                }
                Ending::Silent(seat) => format!("the ring is broken: nothing comes from {}", name_of(seat)),
                Ending::Diverged(seat) => {
                    format!("{}'s game is out of sync at tic {}", name_of(seat), game.step())
                }
            });
            play.tics_in_vain += 1;
            if let Some(seat) = game.awaited().filter(|_| play.tics_in_vain >= PATIENCE) {
                self.message.show(&format!("Waiting for {}.", name_of(seat)));
            }
            drop(end);
            self.display.is_moving = false;
            cause.into_iter().for_each(|cause| self.recover(&Error::Link(cause), host));
            return false;
        };
        let (tic, seats) = (game.step(), game.seats());
        drop(end);

        if core::mem::take(&mut play.tics_in_vain) >= PATIENCE {
            self.message = Message::default();
        }
        if tic == 2 {
            self.message.show(&format!("You are {}.", self.console.name()));
        }
        for (seat, input) in inputs.into_iter().enumerate().take(seats) {
            // One who has left stays in the world and does nothing, so that a demo can tell the same story.
            play.commands[seat] = input.map(decode).unwrap_or_default();
            if input.is_none() && !core::mem::replace(&mut play.has_left[seat], true) {
                host.print(format_args!("doom: {} has left the game", name_of(seat)));
                self.message.show(&format!("{} has left the game.", name_of(seat)));
            } else if play.commands[seat].buttons.is_pause() && !self.paused {
                self.message.show(&format!("{} has paused the game.", name_of(seat)));
            }
        }
        if self.stage() != Stage::Level {
            self.message.tick();
        }
        true
    }

    pub(crate) fn linked_command(&self, id: PlayerId) -> Option<Command> {
        if let Phase::Playing(play) = &self.linked.as_ref()?.phase { Some(play.commands[id]) } else { None }
    }
}
