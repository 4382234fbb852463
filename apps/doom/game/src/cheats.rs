//! The cheat codes.

use alloc::{format, string::String};

use doom_world::{Amount, Level, Power, Skill, Weapon};

use crate::{
    Game,
    flow::{Order, Scene},
    music,
};

/// The last characters typed.
pub type Typed = heapless::Deque<u8, 12>;

const POWER_LETTERS: &[u8; Power::COUNT] = b"vsiral";

impl Game {
    pub(crate) fn type_cheat(&mut self, character: u8) {
        if self.typed.is_full() {
            self.typed.pop_front();
        }
        _ = self.typed.push_back(character.to_ascii_lowercase());
        if !matches!(self.scene, Scene::Level) || self.is_linked() {
            return;
        }
        let typed: String = self.typed.iter().map(|&byte| char::from(byte)).collect();
        let patched = self
            .texts
            .cheats
            .iter()
            .filter_map(|(usual, new)| Some((usual, &typed[typed.rfind(new)? + new.len()..])));
        let typed = match patched.min_by_key(|(_, rest)| rest.len()).filter(|(_, rest)| !rest.contains("id"))
        {
            Some((usual, rest)) => format!("{usual}{rest}"),
            None => typed,
        };
        let Some(code) = typed.rfind("id").map(|start| &typed[start + 2..]) else { return };
        if code == "dt" && !self.world.setup.is_deathmatch() {
            self.automap.reveal_more();
        } else if self.is_sealed() || !self.cheat(code) {
            return;
        }
        if code != "behold" {
            self.menu.close();
        }
    }

    /// Says whether the code, which is what follows "id", did anything.
    fn cheat(&mut self, code: &str) -> bool {
        let level_named = |digits: &[u8]| match *digits {
            [tens @ b'0'..=b'9', units @ b'0'..=b'9'] => Some(match self.world.edition.has_episodes() {
                true => Level { episode: tens - b'0', map: units - b'0' },
                false => Level { episode: 0, map: (tens - b'0') * 10 + units - b'0' },
            }),
            _ => None,
        };
        let with_level = |name: &str| level_named(code.strip_prefix(name)?.as_bytes());
        if let Some(level) = with_level("clev").filter(|level| self.art.has(level.lump_name())) {
            self.order = Some(Order::NewGame(self.world.setup, level));
            self.say("STSTR_CLEV");
            return true;
        }
        if let Some(tune) = with_level("mus").map(music::of_level) {
            let exists = self.art.has(self.texts.lump(tune));
            if exists {
                self.play_music(tune, true);
            }
            self.say(if exists { "STSTR_MUS" } else { "STSTR_NOMUS" });
            return true;
        }
        if code == "mypos" {
            let body = self.world.body_of(self.console);
            let degrees = (u64::from(body.angle.0) * 360) >> 32;
            self.tell(&format!("x {}, y {}, facing {degrees}", body.at.x.to_int(), body.at.y.to_int()));
            return true;
        }
        let allowed =
            self.world.setup.skill != Skill::Nightmare && self.world.players[self.console].health > 0;
        allowed && self.empower(code).map(|key| self.say(key)).is_some()
    }

    /// The cheats that change the player. Returns the name of what to say.
    fn empower(&mut self, code: &str) -> Option<&'static str> {
        let (id, amounts) = (self.console, self.world.definitions.amounts);
        let player = &mut self.world.players[id];
        Some(match code {
            "dqd" => {
                player.is_god ^= true;
                if !player.is_god {
                    return Some("STSTR_DQDOFF");
                }
                self.world.set_health(id, amounts[Amount::GodHealth]);
                "STSTR_DQDON"
            }
            "fa" | "kfa" => {
                let (armor, class, message) = match code {
                    "fa" => (Amount::ArmsCheatArmor, Amount::ArmsCheatClass, "STSTR_FAADDED"),
                    _ => (Amount::KeysCheatArmor, Amount::KeysCheatClass, "STSTR_KFAADDED"),
                };
                (player.armor, player.armor_class) = (amounts[armor], amounts[class]);
                (player.weapons, player.ammo) = ([true; _], player.ammo_limits);
                player.keys = player.keys.map(|held| held || code == "kfa");
                message
            }
            "clip" | "spispopd" => {
                player.walks_through_walls ^= true;
                if player.walks_through_walls { "STSTR_NCON" } else { "STSTR_NCOFF" }
            }
            "choppers" => {
                (player.weapons[Weapon::Chainsaw], player.powers[Power::Invulnerability]) = (true, 1);
                "STSTR_CHOPPERS"
            }
            "behold" => "STSTR_BEHOLD",
            _ => {
                let letter = code.strip_prefix("behold")?.as_bytes();
                let power = Power::numbered(POWER_LETTERS.iter().position(|&each| [each] == letter)?)?;
                match player.has(power) {
                    // With one tic left, a timed power ends as it always does.
                    true => {
                        player.powers[power] = (!matches!(power, Power::Strength | Power::AreaMap)).into()
                    }
                    false => _ = self.world.give_power(id, power),
                }
                "STSTR_BEHOLDX"
            }
        })
    }
}
