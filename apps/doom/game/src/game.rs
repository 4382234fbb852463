use alloc::{boxed::Box, vec::Vec};

use doom_render::{Colors, PixelFormat, Resolution};
use doom_world::{Player, PlayerId, Random, Skill, World};
use wad::{Library, LumpId, LumpName};

use crate::{
    DemoMode, Error, Host, Net, Options, Setting, Settings,
    audio::Audio,
    cheats::Typed,
    content::Content,
    dehacked::Patched,
    demo::Playback,
    display::Display,
    flow::{Order, Scene},
    input::{Hands, Keyboard},
    linked::{Digest, Linked},
    menu::{Menu, Page},
    packs::Packs,
    paint::Art,
    screens::*,
    store::{Outbox, Recording},
    text::Texts,
};

/// Something for the caller to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The volume goes up to 127. The pan goes from 0, on the left, to 255.
    Play {
        channel: usize,
        lump: LumpId,
        volume: u8,
        pan: u8,
    },
    Place {
        channel: usize,
        volume: u8,
        pan: u8,
    },
    Stop {
        channel: usize,
    },
    Music {
        lump: Option<LumpId>,
        looping: bool,
    },
    PauseMusic(bool),
    /// This tic loaded a level.
    LevelLoaded,
    /// A timed demo has ended after so many tics. This call ran none.
    Timed(u32),
    /// The game is over, and everything has been written.
    Quit,
}

/// Which controls are of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// The title pages and demos, which any press leaves for the menu.
    Title,
    Play,
    Automap,
    Menu,
    /// A question, or a notice to be dismissed.
    Prompt,
    /// An intermission or a finale.
    Interlude,
    /// The page on which cheats are typed.
    Keyboard,
}

/// What the game is doing, under whatever menu there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Level,
    Intermission,
    Finale,
    Title,
}

pub struct Game {
    pub(crate) options: Options,
    pub(crate) settings: Settings,
    pub(crate) texts: Texts,
    pub(crate) art: Art,
    pub(crate) audio: Box<Audio>,
    pub(crate) display: Box<Display>,

    packs: Packs,
    pub(crate) outbox: Outbox,
    pub(crate) stored_settings: Settings,
    pub(crate) patches_checksum: u32,
    pub(crate) patches: Vec<Digest>,
    /// Names the files of saved games. It is worked out when first needed.
    pub(crate) set_id: Option<u32>,

    pub(crate) world: Box<World>,
    /// Whose game this is, and through whose eyes it is seen.
    pub(crate) console: PlayerId,
    pub(crate) viewpoint: PlayerId,
    pub(crate) scene: Scene,
    /// What happens at the start of the next tic.
    pub(crate) order: Option<Order>,
    pub(crate) route: Route,
    pub(crate) playback: Option<Playback>,
    pub(crate) recording: Option<Recording>,
    pub(crate) linked: Option<Box<Linked>>,
    /// How many pages and demos the title loop has shown.
    pub(crate) attractions: usize,
    pub(crate) paused: bool,
    /// The generator for all that has no effect on play.
    pub(crate) whim: Random,

    pub(crate) hands: Hands,
    pub(crate) keyboard: Keyboard,
    pub(crate) typed: Typed,
    pub(crate) menu: Menu,
    pub(crate) automap: Automap,
    pub(crate) face: Face,
    pub(crate) message: Message,
}

impl Game {
    /// Opens the files that the options name. `graphics_budget` bounds the cache of pictures, in bytes.
    pub fn new(
        options: &Options,
        format: PixelFormat,
        graphics_budget: usize,
        host: &mut dyn Host,
    ) -> Result<Self, Error> {
        let Content { library, edition, patches, mut demos, packs } = Content::gather(options, host)?;
        let mut options = options.clone();
        options.demo = options.demo.or(demos.pop().map(|path| (DemoMode::Play, path)));
        let Patched { definitions, texts, checksum, digests } =
            Patched::load(&library, !options.no_dehacked, &patches, host)?;
        let require = |name| doom_world::Error::require(&library, name);
        let colors = Colors::load(&library, require("PLAYPAL")?, require("COLORMAP")?, format)?;

        let first_order = match (&options.demo, options.first_level(edition)) {
            _ if options.net.is_some() => Order::Attract,
            (Some((_, name)), _) => Order::Demo(name.clone()),
            (None, Some(level)) => {
                Order::NewGame(options.setup(options.skill.unwrap_or(Skill::Medium)), level)
            }
            (None, None) => Order::Attract,
        };
        let art = Art::new(library, graphics_budget);
        let mut game = Self {
            settings: Settings::default(),
            audio: boxed(|| Audio::new(&art.library, &texts, &options)),
            display: boxed(|| Display::new(colors, art.is_frugal())),
            art,
            world: boxed(|| World::new(definitions, edition)),
            console: PlayerId::Green,
            viewpoint: PlayerId::Green,
            scene: Scene::Blank,
            order: Some(first_order),
            route: Route::default(),
            playback: None,
            recording: None,
            packs,
            linked: None,
            outbox: Outbox::default(),
            stored_settings: Settings::default(),
            patches_checksum: checksum,
            patches: digests,
            set_id: None,
            attractions: 0,
            paused: false,
            whim: Random::default(),
            hands: Hands::default(),
            keyboard: Keyboard::default(),
            typed: Typed::new(),
            menu: Menu::default(),
            automap: Automap::default(),
            face: Face::default(),
            message: Message::default(),
            options,
            texts,
        };
        if game.options.trace {
            game.settings.set(Setting::Messages, 0);
            game.stored_settings = game.settings;
        } else {
            game.read_settings(host);
        }
        if let Some(number) = game.options.load_slot {
            game.order = Some(Order::Load(game.slot_numbered(number, host)));
        }
        game.apply_settings();
        if let Some(net) = game.options.net {
            game.open_lobby(if let Net::Boards(boards) = net { Some(boards) } else { None }, host)?;
            game.show_page(Page::Lobby, host);
        }
        Ok(game)
    }

    pub fn next_event(&mut self) -> Option<Event> {
        self.audio.events.pop_front()
    }

    /// Frees a channel whose sound has played to its end.
    pub fn sound_ended(&mut self, channel: usize) {
        self.audio.ended(channel);
    }

    /// Reads one more of the graphics that this level will need, or else checks a block of a pack,
    /// and tells whether it did.
    /// It does not while the card is being written.
    pub fn prefetch(&mut self) -> Result<bool, Error> {
        let Art { graphics, library, .. } = &mut self.art;
        let is_free = matches!(self.scene, Scene::Level) && !self.outbox.is_busy();
        let has_read = is_free && self.display.renderer.prefetch(graphics, library, &self.world)?;
        if has_read {
            self.outbox.hold_back();
        }
        Ok(has_read || !self.outbox.is_busy() && self.packs.verify_next()?)
    }

    pub fn library(&self) -> &Library {
        &self.art.library
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn resolution(&self) -> Resolution {
        if self.settings.is_on(Setting::HighResolution) { Resolution::Double } else { Resolution::Original }
    }

    /// The world, unless the title pages are up.
    pub fn world(&self) -> Option<&World> {
        (self.stage() != Stage::Title).then_some(&self.world)
    }

    /// The player whose game this is.
    pub fn player(&self) -> Option<&Player> {
        self.world().map(|world| &world.players[self.console])
    }

    pub fn stage(&self) -> Stage {
        match self.scene {
            Scene::Level => Stage::Level,
            Scene::Intermission(_) => Stage::Intermission,
            Scene::Story(_) | Scene::Ending(_) | Scene::Cast(_) => Stage::Finale,
            Scene::Blank | Scene::Page { .. } => Stage::Title,
        }
    }

    pub fn screen(&self) -> Screen {
        match (self.menu.page(), self.stage()) {
            _ if self.menu.dialog.is_some() => Screen::Prompt,
            (Some(Page::Cheats), _) => Screen::Keyboard,
            (Some(_), _) => Screen::Menu,
            _ if self.is_attracting() => Screen::Title,
            (_, Stage::Level) if self.automap.is_open => Screen::Automap,
            (_, Stage::Level) => Screen::Play,
            _ => Screen::Interlude,
        }
    }

    /// Whether the title loop is running.
    pub(crate) fn is_attracting(&self) -> bool {
        self.stage() == Stage::Title || self.playback.is_some() && self.options.demo.is_none()
    }

    /// Whether nothing but commands may change the world, as in a demo or a linked game.
    pub(crate) fn is_sealed(&self) -> bool {
        self.playback.is_some() || self.recording.is_some() || self.is_linked()
    }

    pub(crate) fn adjust(&mut self, setting: Setting, value: i32) {
        self.settings.set(setting, value);
        self.apply_settings();
    }

    /// Moves a setting on by one, and from its last value back to its first.
    pub(crate) fn cycle(&mut self, setting: Setting) {
        let next = Some(self.settings[setting] + 1).filter(|next| setting.range().contains(next));
        self.adjust(setting, next.unwrap_or(*setting.range().start()).into());
    }

    /// Whether a setting has any effect. A frugal game has one frame of 320x200, and no pad to look at.
    pub(crate) fn offers(&self, setting: Setting) -> bool {
        use Setting::*;
        !(self.art.is_frugal() && matches!(setting, Smooth | HighResolution | Layout | PadSize | PadOpacity))
    }

    fn apply_settings(&mut self) {
        for setting in [Setting::Smooth, Setting::HighResolution] {
            if !self.offers(setting) {
                self.settings.set(setting, 0);
                self.stored_settings.set(setting, 0);
            }
        }
        self.audio.volume = 8 * self.settings[Setting::EffectsVolume];
        self.display.apply(&self.settings);
    }

    pub(crate) fn play_music(&mut self, track: LumpName, looping: bool) {
        self.audio.play_music(self.art.library.find(self.texts.lump(track)), looping);
    }

    pub(crate) fn tell(&mut self, text: &str) {
        if self.settings.is_on(Setting::Messages) {
            self.message.show(text);
        }
    }

    pub(crate) fn say(&mut self, key: &str) {
        if self.settings.is_on(Setting::Messages) {
            self.message.show(self.texts.get(key));
        }
    }
}

/// Builds a large part in a stack frame of its own, so that a small stack never holds two at once.
#[inline(never)]
fn boxed<T>(build: impl FnOnce() -> T) -> Box<T> {
    Box::new(build())
}
