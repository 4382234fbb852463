//! One game from start to end: its tics and its pictures.

use alloc::boxed::Box;

use doom_game::{Event, Frame, Game, Options, Setting};
use doom_render::PixelFormat;
use doom_world::Fixed;
use libtock::time::{self, Duration};
use libtock::{heap, println, process};

use crate::board::Board;
use crate::controls::Controls;
use crate::memory::MemoryReport;
use crate::pace::Pace;
use crate::soundtrack::Soundtrack;
use crate::vector::VectorLink;
use crate::{Error, Profile};

/// No reading ahead starts later than this into a picture's time, so that it ends before the next is due.
const PREFETCH_TIME: Duration = Duration::from_millis(9);

pub struct Session {
    game: Box<Game>,
    board: Board,
    zeroes_lines: bool,
    memory: Option<MemoryReport>,
    vector: Option<Box<VectorLink>>,
}

impl Session {
    #[inline(never)]
    pub fn start(options: &Options, mut board: Board) -> Result<Self, Error> {
        let memory = (board.panel.profile() == Profile::Small).then(MemoryReport::new);
        // The other half is for the level, the frames and the sounds.
        let game =
            Game::new(options, PixelFormat::Rgb565, heap::available() / 2, &mut board).map(Box::new)?;
        let vector = options.vector.then(VectorLink::open).transpose()?;
        // On the frame that is being shown, zeroed lines would flash.
        let zeroes_lines = board.panel.profile() == Profile::Full && process::has_cache_block_zero();
        Ok(Self { game, board, vector, zeroes_lines, memory })
    }

    /// One picture for each tic, as fast as the panel takes them, with no sound and no controls.
    pub fn run_timed(&mut self) -> Result<(), Error> {
        for picture in 0_u32.. {
            self.game.tick(&mut self.board)?;
            while let Some(event) = self.game.next_event() {
                match event {
                    Event::LevelLoaded => println!("doom: picture {picture} loads a level"),
                    Event::Timed(tics) => {
                        self.board.panel.display().wait_for_flip();
                        self.memory.iter().for_each(MemoryReport::print);
                        println!("doom: timed {tics} tics");
                        return Ok(());
                    }
                    _ => {}
                }
            }
            self.vector.iter_mut().try_for_each(|link| link.send(&mut self.game))?;
            self.draw(Fixed::ONE)?;
            self.board.panel.flip()?;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn run(&mut self) -> Result<(), Error> {
        // The first picture waits for neither the pad nor the sound.
        self.game.tick(&mut self.board)?;
        self.draw(Fixed::ONE)?;
        self.board.panel.flip()?;

        let mut controls = Controls::open(&mut self.game, self.board.panel.profile())?;
        let ended = self.play(&mut controls);
        controls.hide(&self.board)?;
        ended
    }

    fn play(&mut self, controls: &mut Controls) -> Result<(), Error> {
        let chores = self.board.chores.clone();
        let mut soundtrack = Soundtrack::start(chores.sound.clone())
            .inspect_err(|error| println!("doom: no sound: {error}"))
            .ok();
        let mut pace = Pace::starting(time::now());
        let mut stale = false;
        loop {
            let now = time::now();
            if pace.report_if_due(now, || chores.sound.underruns()) {
                self.memory.iter().for_each(MemoryReport::print);
            }
            controls.read(now, &mut self.game, &mut self.board);
            chores.ring.serve();
            while pace.take_tic(now, || self.game.is_ready(&mut self.board)) {
                chores.ring.serve();
                self.game.tick(&mut self.board)?;
                while let Some(event) = self.game.next_event() {
                    match (event, &mut soundtrack) {
                        (Event::Quit, _) => return Ok(()),
                        (_, Some(soundtrack)) => soundtrack.play(event, self.game.library()),
                        (_, None) => {}
                    }
                }
                self.vector.iter_mut().try_for_each(|link| link.exchange(&mut self.game, &mut self.board))?;
                soundtrack.iter_mut().for_each(|soundtrack| soundtrack.keep_up_with(&mut self.game));
                chores.serve();
                stale = true;
            }

            chores.serve();
            let smooth = self.game.settings().is_on(Setting::Smooth) && self.game.player().is_some();
            if (stale || smooth) && !self.board.panel.display().is_flipping() {
                time::serve_until(self.board.panel.time_to_draw()?, || chores.serve());
                self.draw(if smooth { pace.progress(now) } else { Fixed::ONE })?;
                controls.show(&mut self.game, &self.board)?;
                self.board.panel.flip()?;
                chores.serve();
                pace.count_picture();
                stale = false;
                while time::now() < now + PREFETCH_TIME && self.game.prefetch()? {}
                while self.game.is_examining() && time::now() < pace.next_tic {
                    self.game.examine_files()?;
                }
            } else {
                time::wake_at(chores.ring.deadline().into_iter().fold(pace.deadline(), Duration::min));
                libtock::wait();
            }
        }
    }

    fn draw(&mut self, progress: Fixed) -> Result<(), Error> {
        let Self { game, zeroes_lines, .. } = self;
        let (resolution, letterbox) = (game.resolution(), game.settings().is_on(Setting::Letterbox));
        Ok(self.board.panel.draw(resolution, letterbox, |pixels, stamp| {
            game.draw(Frame { pixels, stamp, zeroes_lines: *zeroes_lines }, progress)
        })??)
    }
}
