//! The figures that an intermission counts up.

use doom_render::WIDTH;
use doom_world::{Effect, PlayerId, Score, Setup, TICS_PER_SECOND, World};

use super::status_bar::NO_NUMBER;
use crate::{
    audio::Audio,
    paint::{Painter, lump},
};

const PLAYERS: usize = PlayerId::COUNT;
const ROW_HEIGHT: i32 = 33;
/// A longer time is not worth giving.
const LONGEST_TIME: i32 = 3599;

#[derive(Clone, Copy, Default)]
struct Counter {
    shown: i32,
    goal: i32,
}

/// The counters are in four groups that run one after another, with a pause before each and after
/// the last. A lone player has kills, items, secrets, and both times. A team has kills, items,
/// secrets and frags, by player. In deathmatch the groups are the rows of the table, and run at once.
pub struct Tally {
    counters: [[Counter; PLAYERS]; 4],
    groups: usize,
    finished_groups: usize,
    pause: u32,
    setup: Setup,
    console: PlayerId,
    balances: [i32; PLAYERS],
    shows_par: bool,
}

impl Tally {
    pub fn new(world: &World, console: PlayerId, par: u16, shows_frags: &mut bool) -> Self {
        let (setup, possible) = (world.setup, world.progress.possible);
        let shares = |score: Score| {
            [(score.kills, possible.kills), (score.items, possible.items), (score.secrets, possible.secrets)]
                .map(|(count, of)| count.saturating_mul(100) / of.max(1))
        };
        let (mut goals, mut balances) = ([[0; PLAYERS]; 4], [0; PLAYERS]);
        for id in setup.players() {
            let score = world.players[id].score;
            let [kills, items, secrets] = shares(score);
            balances[id] = score.frag_balance(id);
            if setup.is_deathmatch() {
                goals[id] = score.frags;
            } else if setup.is_network() {
                (0..)
                    .zip([kills, items, secrets, balances[id]])
                    .for_each(|(group, goal)| goals[group][id] = goal);
            } else if id == console {
                let seconds = (world.progress.time / TICS_PER_SECOND) as i32;
                goals = [[kills; _], [items; _], [secrets; _], [seconds, par.into(), 0, 0]];
            }
        }
        let alone = !setup.is_network() && !setup.is_deathmatch();
        *shows_frags |= balances.iter().fold(0, |sum: i32, &each| sum.wrapping_add(each)) != 0;
        Self {
            counters: goals
                .map(|group| group.map(|goal| Counter { shown: if alone { -1 } else { 0 }, goal })),
            groups: if setup.is_deathmatch() { 1 } else { 3 + usize::from(alone || *shows_frags) },
            finished_groups: 0,
            pause: TICS_PER_SECOND,
            setup,
            console,
            balances,
            shows_par: world.level.episode < 4,
        }
    }

    /// Says whether the players have seen enough.
    pub fn tick(&mut self, hurried: bool, tics: u32, audio: &mut Audio) -> bool {
        if self.finished_groups == self.groups && self.pause == 0 {
            return hurried;
        }
        if hurried {
            self.counters.as_flattened_mut().iter_mut().for_each(|counter| counter.shown = counter.goal);
            (self.finished_groups, self.pause) = (self.groups, 0);
            audio.play(Effect::Barexp);
        } else if self.pause > 0 {
            self.pause -= 1;
        } else {
            if tics.is_multiple_of(4) {
                audio.play(Effect::Pistol);
            }
            if self.count() {
                let were_frags = self.finished_groups == 3 && self.setup.is_network();
                audio.play(if were_frags { Effect::Pldeth } else { Effect::Barexp });
                (self.finished_groups, self.pause) = (self.finished_groups + 1, TICS_PER_SECOND);
            }
        }
        false
    }

    /// Says whether the group is done. In deathmatch that is noticed a tic late.
    fn count(&mut self) -> bool {
        let (step, counters) = match self.finished_groups {
            _ if self.setup.is_deathmatch() => (1, self.counters.as_flattened_mut()),
            3 => (if self.setup.is_network() { 1 } else { 3 }, &mut self.counters[3][..]),
            group => (2, &mut self.counters[group][..]),
        };
        let is_done = |counters: &[Counter]| counters.iter().all(|counter| counter.shown == counter.goal);
        let was_done = is_done(counters);
        counters
            .iter_mut()
            .for_each(|counter| counter.shown = counter.shown.saturating_add(step).min(counter.goal));
        if self.setup.is_deathmatch() { was_done } else { is_done(counters) }
    }

    pub fn draw(&self, painter: &mut Painter) {
        match (self.setup.is_deathmatch(), self.setup.is_network()) {
            (true, _) => self.draw_deathmatch(painter),
            (false, true) => self.draw_team(painter),
            (false, false) => self.draw_alone(painter),
        }
    }

    fn draw_alone(&self, painter: &mut Painter) {
        let line_height = 3 * painter.art.extent("WINUM0").height / 2;
        for (row, label) in ["WIOSTK", "WIOSTI", "WISCRT2"].into_iter().enumerate() {
            let y = 50 + row as i32 * line_height;
            painter.draw(50, y, label);
            percentage(painter, WIDTH - 50, y, self.counters[row][0].shown);
        }
        for (half, label) in ["WITIME", "WIPAR"].into_iter().enumerate().take(1 + usize::from(self.shows_par))
        {
            let left = half as i32 * WIDTH / 2;
            painter.draw(left + 16, 168, label);
            time(painter, left + WIDTH / 2 - 16, 168, self.counters[3][half].shown);
        }
    }

    fn draw_team(&self, painter: &mut Painter) {
        const COLUMN_WIDTH: i32 = 64;
        let left = painter.art.extent("STFST01").width / 2 + if self.groups == 4 { 32 } else { 64 };
        let right_edges = (1..).map(|column| left + column * COLUMN_WIDTH).take(self.groups);
        let items = if painter.art.has("WIOBJ") { "WIOBJ" } else { "WIOSTI" };
        for (x, label) in right_edges.clone().zip(["WIOSTK", items, "WIOSTS", "WIFRGS"]) {
            let width = painter.art.extent(label).width;
            painter.draw(x - width, 50, label);
        }
        let (top, sign_width) =
            (50 + painter.art.extent("WIOSTK").height, painter.art.extent("WIPCNT").width);
        for (id, y) in self.setup.players().zip((top..).step_by(ROW_HEIGHT as usize)) {
            self.draw_badge(painter, id, |width| left - width, y, "STFST01");
            for (group, x) in right_edges.clone().enumerate() {
                match self.counters[group][id].shown {
                    frags if group == 3 => _ = number(painter, x, y + 10, frags, 1),
                    share => percentage(painter, x - sign_width, y + 10, share),
                }
            }
        }
    }

    fn draw_deathmatch(&self, painter: &mut Painter) {
        const TOTALS: i32 = 269;
        let (column, row) = (|id: PlayerId| 82 + 40 * id as i32, |id: PlayerId| 68 + ROW_HEIGHT * id as i32);
        let (label_width, digit_width) =
            (painter.art.extent("WIMSTT").width, painter.art.extent("WINUM0").width);
        painter.draw(TOTALS - label_width / 2, 45, "WIMSTT");
        painter.draw(10, 100, "WIKILRS");
        painter.draw(5, 50, "WIVCTMS");
        for id in self.setup.players() {
            self.draw_badge(painter, id, |width| column(id) - width / 2, 35, "STFDEAD0");
            self.draw_badge(painter, id, |width| 42 - width / 2, row(id), "STFST01");
        }
        let has_begun =
            self.pause == 0 && self.counters.as_flattened().iter().any(|counter| counter.shown != 0);
        for id in self.setup.players() {
            let total = if has_begun || self.finished_groups > 0 { self.balances[id] } else { 0 };
            let cells = self.setup.players().map(|victim| (column(victim), self.counters[id][victim].shown));
            for (x, frags) in cells.chain([(TOTALS, total)]) {
                number(painter, x + digit_width, row(id) + 10, frags.clamp(-99, 99), 2);
            }
        }
    }

    /// A player's colour, with a face on the console player's. `x` takes the badge's width.
    fn draw_badge(&self, painter: &mut Painter, id: PlayerId, x: impl Fn(i32) -> i32, y: i32, face: &str) {
        let badge = lump!("STPB{}", id as u8);
        let x = x(painter.art.extent(badge).width);
        painter.draw(x, y, badge);
        if id == self.console {
            painter.draw(x, y, face);
        }
    }
}

/// Writes a number that ends at `x`, and returns where it starts.
fn number(painter: &mut Painter, mut x: i32, y: i32, value: i32, least_digits: u32) -> i32 {
    let (width, magnitude) = (painter.art.extent("WINUM0").width, value.unsigned_abs());
    let digits =
        if value == NO_NUMBER { 0 } else { least_digits.max(magnitude.checked_ilog10().unwrap_or(0) + 1) };
    for power in 0..digits {
        x -= width;
        painter.draw(x, y, lump!("WINUM{}", magnitude / 10_u32.pow(power) % 10));
    }
    if value < 0 {
        painter.draw(x - 8, y, "WIMINUS");
    }
    x
}

fn percentage(painter: &mut Painter, x: i32, y: i32, value: i32) {
    if value >= 0 {
        painter.draw(x, y, "WIPCNT");
        number(painter, x, y, value, 1);
    }
}

fn time(painter: &mut Painter, x: i32, y: i32, seconds: i32) {
    if seconds > LONGEST_TIME {
        let width = painter.art.extent("WISUCKS").width;
        painter.draw(x - width, y, "WISUCKS");
    } else if seconds >= 0 {
        let colon = number(painter, x, y, seconds % 60, 2) - painter.art.extent("WICOLON").width;
        painter.draw(colon, y, "WICOLON");
        if seconds >= 60 {
            number(painter, colon, y, seconds / 60, 2);
        }
    }
}
