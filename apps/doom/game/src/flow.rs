//! The tic, and the way from one screen to the next.

use alloc::{format, string::String, vec::Vec};

use doom_world::{Command, Edition, Exit, Level, Life, PlayerId, Random, Setup, TICS_PER_SECOND};

use crate::{
    Error, Event, Game, Host, Problem, Setting, Stage,
    content::has_extension,
    demo::{self, Playback},
    host::{File, Terse},
    in_place,
    linked::Plan,
    music,
    screens::*,
    store::{Recording, Slot},
};

pub enum Scene {
    /// Before the first screen, and while a level loads.
    Blank,
    Page {
        picture: &'static str,
        tics_left: u32,
    },
    Level,
    Intermission(alloc::boxed::Box<Intermission>),
    Story(Story),
    Ending(Ending),
    Cast(Cast),
}

pub enum Order {
    /// Shows the next page or demo of the title loop.
    Attract,
    Demo(String),
    NewGame(Setup, Level),
    /// With this board's player.
    LinkedGame(Plan, PlayerId),
    /// Starts the level again after a death.
    Restart,
    Finish(Exit),
    NextLevel,
    Load(Slot),
    Show(Scene),
    Quit,
}

impl Game {
    /// Runs a 35th of a second. An error ends the game: what can be got over is shown by the game itself.
    pub fn tick(&mut self, host: &mut dyn Host) -> Result<(), Error> {
        self.menu.tick();
        self.keep_settings(host);
        self.run_outbox(host, false);
        if self.display.advance_wipe() {
            self.hands.relax();
            return Ok(());
        }
        if self.linked.is_some() && !self.run_link(host) {
            return Ok(());
        }
        let is_starting = matches!(self.scene, Scene::Blank);
        match self.run_tic(host) {
            Err(error) if !is_starting && self.options.demo.is_none() => {
                self.recover(&error, host);
                Ok(())
            }
            outcome => outcome,
        }
    }

    pub(crate) fn recover(&mut self, error: &Error, host: &mut dyn Host) {
        let is_attraction = self.playback.take().is_some() || matches!(self.order, Some(Order::Attract));
        if is_attraction && !self.is_linked() {
            host.warn(format_args!("{error}"));
        } else {
            self.attractions = 0;
            self.report(error, host);
        }
        self.leave_link();
        self.stop_demos();
        self.leave_level();
        self.scene = Scene::Blank;
        self.show(Scene::Page { picture: self.title_picture(), tics_left: 0 });
        self.order = Some(Order::Attract);
    }

    /// Tells of a failure on the screen and on the console.
    pub(crate) fn report(&mut self, error: &Error, host: &mut dyn Host) {
        host.print(format_args!("error: {error}"));
        self.menu.notify(format!("{error}"));
    }

    fn run_tic(&mut self, host: &mut dyn Host) -> Result<(), Error> {
        self.display.is_moving = false;
        self.bring_players_back();
        while let Some(order) = self.order.take() {
            self.carry_out(order, host)?;
        }
        if self.lobby().is_some() {
            self.hands.relax();
            return Ok(());
        }
        if let Scene::Page { tics_left, .. } = &mut self.scene {
            *tics_left = tics_left.saturating_sub(1);
            self.order = (*tics_left == 0).then_some(Order::Attract);
        }
        if self.stage() == Stage::Title || self.menu.is_open() && self.playback.is_none() && !self.is_linked()
        {
            self.hands.relax();
            return Ok(());
        }
        self.automap.steer(&self.hands);
        if !self.take_commands()? {
            self.end_demo();
            return Ok(());
        }
        self.run_scene()?;
        self.world.game_tics = self.world.game_tics.wrapping_add(1);
        self.audio.listen(&mut self.world, self.console);
        Ok(())
    }

    fn bring_players_back(&mut self) {
        for id in self.world.setup.players() {
            if self.stage() == Stage::Title || self.world.players[id].life != Life::Returning {
                continue;
            }
            if self.world.setup.is_network() {
                self.world.respawn_player(id);
                if id == self.console {
                    self.wake_up();
                }
            } else if matches!(self.order, None | Some(Order::Finish(_))) {
                self.order = Some(Order::Restart);
            }
        }
    }

    /// Says whether there were any, which there are not at the end of a demo.
    fn take_commands(&mut self) -> Result<bool, Error> {
        for id in self.world.setup.players() {
            let command = match &mut self.playback {
                Some(playback) => playback.next_command()?,
                None => {
                    let command = self.linked_command(id).unwrap_or_else(|| self.own_command());
                    Some(
                        self.recording
                            .as_mut()
                            .map_or(command, |recording| recording.add(command, &mut self.outbox)),
                    )
                }
            };
            let Some(command) = command else { return Ok(false) };
            self.world.players[id].command = command;
            if command.buttons.is_pause() {
                self.set_paused(!self.paused);
            }
        }
        // In a linked game, what was pressed while this tic waited is for the next command.
        if !self.is_linked() {
            self.hands.relax();
        }
        Ok(true)
    }

    pub(crate) fn own_command(&mut self) -> Command {
        let (always_run, arrows) = (self.settings.is_on(Setting::AlwaysRun), !self.automap.takes_arrows());
        self.hands.command(&self.world.players[self.console], self.world.edition, always_run, arrows)
    }

    fn set_paused(&mut self, paused: bool) {
        if core::mem::replace(&mut self.paused, paused) != paused {
            self.audio.emit(Event::PauseMusic(paused));
        }
    }

    fn end_demo(&mut self) {
        self.order = Some(if self.options.demo.is_some() { Order::Quit } else { Order::Attract });
        if self.options.is_timed() {
            self.audio.emit(Event::Timed(self.world.game_tics));
        }
    }

    fn run_scene(&mut self) -> Result<(), Error> {
        let pressing =
            self.world.setup.players().any(|id| !self.world.players[id].command.buttons.is_empty());
        let next = match &mut self.scene {
            Scene::Level => return self.run_level(),
            Scene::Intermission(screen) => {
                let over = screen.tick(&mut self.world, &mut self.audio, &mut self.whim);
                if over && self.route.secretly {
                    self.world.players[self.console].found_secret_level = true;
                }
                match Story::after(&self.world, self.route.secretly, &self.texts).filter(|_| over) {
                    // The original goes straight to the story, within this tic.
                    Some(story) => {
                        self.show(Scene::Story(story));
                        None
                    }
                    None => over.then_some(Order::NextLevel),
                }
            }
            Scene::Story(story) => match (story.tick(pressing), self.world.level) {
                (false, _) => None,
                (true, Level { episode: 0, map: 30 }) => {
                    Some(Order::Show(Scene::Cast(Cast::new(&self.world.definitions))))
                }
                (true, Level { episode: 0, .. }) => Some(Order::NextLevel),
                (true, _) => Some(Order::Show(Scene::Ending(Ending::new(&self.world)))),
            },
            Scene::Ending(ending) => {
                ending.tick(&mut self.audio);
                None
            }
            Scene::Cast(cast) => {
                cast.tick(&self.world.definitions, &mut self.audio);
                None
            }
            Scene::Blank | Scene::Page { .. } => None,
        };
        self.order = next;
        Ok(())
    }

    fn run_level(&mut self) -> Result<(), Error> {
        if !self.paused {
            if self.settings.is_on(Setting::Smooth)
                && !self.options.is_timed()
                && self.world.progress.time > 0
            {
                self.display.renderer.remember(&self.world, self.viewpoint)?;
                self.display.is_moving = true;
            }
            let was_alive = self.world.players[self.console].life == Life::Alive;
            self.world.tick().map_err(|flaw| Error::Stuck(self.world.level, flaw))?;
            self.automap.is_open &= !was_alive || self.world.players[self.console].life == Life::Alive;
            self.order = self.world.progress.exit.map(Order::Finish);
        }
        self.face.tick(&self.world, self.console, self.whim.draw());
        self.message.tick();
        if let Some(notice) = self.world.players[self.console].notice.take() {
            self.say(notice.name());
        }
        Ok(())
    }

    fn carry_out(&mut self, order: Order, host: &mut dyn Host) -> Result<(), Error> {
        match order {
            Order::Attract => self.attract(),
            Order::Demo(name) => {
                // Should it fail, the title loop goes on.
                self.order = Some(Order::Attract);
                let playback = self.open_demo(&name, host)?;
                let level = self.world.edition.level(playback.episode, playback.map);
                self.start(playback.setup, level, playback.viewpoint, host)?;
                (self.playback, self.order) = (Some(playback), None);
            }
            Order::NewGame(setup, level) => self.new_game(setup, level, PlayerId::Green, host)?,
            Order::LinkedGame(Plan { setup, level }, console) => {
                self.new_game(setup, level, console, host)?
            }
            Order::Load(slot) => match self.load(slot, host) {
                Err(error) if !matches!(self.scene, Scene::Blank) => self.report(&error, host),
                outcome => outcome?,
            },
            Order::Restart => self.enter(self.world.level, host)?,
            Order::NextLevel => {
                self.enter(Level { map: self.route.next_map, ..self.world.level }, host)?;
                self.save_automatically(host);
            }
            Order::Finish(exit) => self.finish(exit),
            Order::Show(scene) => self.show(scene),
            Order::Quit => {
                self.stop_recording();
                self.run_outbox(host, true);
                self.keep_settings(host);
                self.run_outbox(host, true);
                self.audio.emit(Event::Quit);
            }
        }
        Ok(())
    }

    fn new_game(
        &mut self,
        setup: Setup,
        level: Level,
        console: PlayerId,
        host: &mut dyn Host,
    ) -> Result<(), Error> {
        self.stop_demos();
        self.start(setup, level, console, host)?;
        self.recording = self.options.record.take().map(|name| Recording::new(&name, &setup, level, console));
        self.save_automatically(host);
        Ok(())
    }

    fn save_automatically(&mut self, host: &mut dyn Host) {
        if self.can_save() {
            self.save(Slot::Automatic, host);
        }
    }

    fn stop_recording(&mut self) {
        if let Some(mut recording) = self.recording.take() {
            recording.flush(&mut self.outbox);
        }
    }

    pub(crate) fn stop_demos(&mut self) {
        self.stop_recording();
        (self.playback, self.options.demo) = (None, None);
    }

    fn title_picture(&self) -> &'static str {
        // The BFG edition of Doom II has no title page.
        ["TITLEPIC", "DMENUPIC"].into_iter().find(|&name| self.art.has(name)).unwrap_or("INTERPIC")
    }

    fn attract(&mut self) {
        let edition = self.world.edition;
        let (title, title_tics) =
            (self.title_picture(), if edition.has_episodes() { 170 } else { 11 * TICS_PER_SECOND });
        let step = self.attractions % if self.art.has("DEMO4") { 7 } else { 6 };
        self.attractions += 1;
        self.stop_demos();
        let (picture, tics_left) = match step {
            0 => (title, title_tics),
            4 if !edition.has_episodes() => (title, title_tics),
            4 if edition != Edition::Ultimate && self.art.has("HELP2") => ("HELP2", 200),
            2 | 4 => ("CREDIT", 200),
            _ => return self.order = Some(Order::Demo(format!("DEMO{}", step / 2 + 1))),
        };
        self.show(Scene::Page { picture, tics_left });
        self.leave_level();
        if picture == title {
            self.play_music(music::track(if edition.has_episodes() { "INTRO" } else { "DM2TTL" }), false);
        }
    }

    /// A name stands for a file, for the same with `.lmp`, for one of those in the top folder, or for a lump.
    #[inline(never)]
    fn open_demo(&mut self, name: &str, host: &mut dyn Host) -> Result<Playback, Error> {
        let file = if has_extension(name, "lmp") { name.into() } else { format!("{name}.lmp") };
        let mut paths = Vec::from([name.into(), file.clone()]);
        paths.extend((!name.starts_with('/')).then(|| format!("/{file}")));
        for path in paths.iter().filter(|_| self.options.demo.is_some()) {
            if let Some(file) = File::find(host, path)? {
                return Playback::new(
                    path,
                    file.whole(demo::MAX_SIZE).map_err(|why| Error::in_file(path, why))?.into(),
                );
            }
        }
        let library = &self.art.library;
        let lump = library.find(in_place::demo_lump(name)).or(library.find(name).filter(|_| name.len() <= 8));
        let lump = lump.ok_or_else(|| Error::in_file(name, Problem::Absent))?;
        Playback::new(&format!("{}: {name}", library.file_name(lump)), library.bytes(lump)?)
    }

    fn start(
        &mut self,
        setup: Setup,
        level: Level,
        console: PlayerId,
        host: &mut dyn Host,
    ) -> Result<(), Error> {
        self.load_level(level, host, |game, observer| {
            (game.console, game.whim, game.route) = (console, Random::default(), Route::default());
            Ok(game.world.start(&game.art.library, setup, level, observer)?)
        })
    }

    fn enter(&mut self, level: Level, host: &mut dyn Host) -> Result<(), Error> {
        self.load_level(level, host, |game, observer| {
            Ok(game.world.enter(&game.art.library, level, observer)?)
        })
    }

    /// What goes with any loading of a level.
    pub(crate) fn load_level(
        &mut self,
        level: Level,
        host: &mut dyn Host,
        load: impl FnOnce(&mut Self, &mut Terse) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.show(Scene::Blank);
        self.leave_level();
        if level != self.world.level {
            // The last level's pictures give way to this one's map, however large that is.
            self.art.graphics.clear();
        }
        load(self, &mut Terse::new(host))?;
        if self.options.awake && self.options.record.is_none() && !self.is_sealed() && self.order.is_none() {
            self.world.wake_monsters(self.console);
        }
        (self.scene, self.viewpoint) = (Scene::Level, self.console);
        self.display.renderer.enter_level();
        self.unpack_ahead()?;
        self.outbox.hold_back();
        self.automap.enter_level();
        self.wake_up();
        self.play_music(music::of_level(self.world.level), true);
        self.audio.emit(Event::LevelLoaded);
        Ok(())
    }

    fn leave_level(&mut self) {
        self.set_paused(false);
        self.audio.leave_level();
        self.world.leave();
    }

    /// The console player has a new body.
    fn wake_up(&mut self) {
        self.face.wake_up(&self.world.players[self.console]);
        self.message = Message::default();
        // The original picks the colour before it has read a demo's header, so there it is always green.
        self.display.status_bar.reset(if self.is_linked() { self.console } else { PlayerId::Green });
    }

    #[inline(never)]
    fn finish(&mut self, exit: Exit) {
        let Level { episode, map } = self.world.level;
        self.world.finish_level();
        self.route.leave(self.world.level, exit == Exit::Secret && (episode > 0 || self.art.has("MAP31")));
        if episode > 0 && map == 9 {
            self.world.players.iter_mut().for_each(|player| player.found_secret_level = true);
        }
        let scene = match Story::after(&self.world, false, &self.texts).filter(|_| episode > 0) {
            Some(story) => Scene::Story(story),
            None => {
                let screen = Intermission::new(&self.world, self.console, &mut self.route, &mut self.whim);
                Scene::Intermission(screen.into())
            }
        };
        self.show(scene);
    }

    /// Changes the scene, with a wipe.
    fn show(&mut self, scene: Scene) {
        let turns_page = matches!((&self.scene, &scene), (Scene::Page { .. }, Scene::Page { .. }));
        if !turns_page && !matches!(self.scene, Scene::Blank) && !self.options.is_timed() {
            self.start_wipe();
        }
        let (episodes, is_bunny) = (self.world.edition.has_episodes(), self.world.level.episode == 3);
        match scene {
            Scene::Intermission(_) => {
                self.play_music(music::track(if episodes { "INTER" } else { "DM2INT" }), true)
            }
            Scene::Story(_) => {
                self.play_music(music::track(if episodes { "VICTOR" } else { "READ_M" }), true)
            }
            Scene::Ending(_) if is_bunny => self.play_music(music::track("BUNNY"), false),
            Scene::Cast(_) => self.play_music(music::track("EVIL"), true),
            _ => {}
        }
        self.automap.is_open = false;
        self.display.forget_frames();
        self.scene = scene;
    }
}
