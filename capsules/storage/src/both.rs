//! A card and a flash as one tree of files.
//!
//! The flash's game lies in the root. An app's file is the flash's if the flash has one of that name, and else the
//! card's. A new one goes on the card, or without one into the flash. So what was written last is what is read,
//! whatever became of the card meanwhile. A path that starts with `flash:` or `card:` looks only there.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use capsules_files::{Backend, Error, Listed, Mode, Opened, Result};
use capsules_flash::{Content, FlashFiles, Game, Nor, name_hash};
use kernel::ProcessId;
use kernel::dma::DmaBuffer;

use crate::card::{Card, MAX_OPEN, Path};

/// Marks the positions of a listing's second part.
const IN_FLASH: u32 = 1 << 31;
const NOT_ON_CARD: usize = 0xFF;

/// Where things are in the flash.
pub struct Layout {
    pub game: Range<u32>,
    pub store: Range<u32>,
}

/// A folder can be open on both sides, and a file on one. A card's file keeps the card's own number.
#[derive(Clone, Copy)]
struct Handle {
    card: Option<usize>,
    flash: InFlash,
}

#[derive(Clone, Copy, PartialEq)]
enum InFlash {
    Nothing,
    Root,
    Game,
    Store(usize),
}

impl From<usize> for Handle {
    fn from(number: usize) -> Self {
        let flash = match number >> 8 {
            0 => InFlash::Nothing,
            1 => InFlash::Root,
            2 => InFlash::Game,
            other => InFlash::Store(other - 3),
        };
        Self { card: Some(number & 0xFF).filter(|&handle| handle != NOT_ON_CARD), flash }
    }
}

impl Handle {
    fn number(self) -> usize {
        let flash = match self.flash {
            InFlash::Nothing => 0,
            InFlash::Root => 1,
            InFlash::Game => 2,
            InFlash::Store(handle) => handle + 3,
        };
        flash << 8 | self.card.unwrap_or(NOT_ON_CARD)
    }

    fn card(self) -> Result<usize> {
        self.card.ok_or(Error::BadRequest)
    }
}

fn on_card((handle, len): Opened) -> Opened {
    (Handle { card: Some(handle), flash: InFlash::Nothing }.number(), len)
}

fn in_store((handle, len): Opened) -> Opened {
    (Handle { card: None, flash: InFlash::Store(handle) }.number(), len)
}

pub(crate) struct Both {
    card: Card,
    flash: FlashFiles<MAX_OPEN>,
    game_room: Range<u32>,
    game: Option<Game>,
}

impl Both {
    pub fn new(card: Card, nor: Nor, layout: Layout) -> Self {
        Self { card, flash: FlashFiles::new(nor, layout.store), game_room: layout.game, game: None }
    }

    /// Looks through the flash, while the card is still starting.
    pub async fn start(&mut self) -> Result<()> {
        let nor = self.flash.nor().await?;
        self.game = Game::find(nor, self.game_room.clone()).await?;
        if self.game.is_some() {
            nor.claim().await?;
        }
        self.flash.content().await.map(drop)
    }

    /// A board that was only loaded into RAM may have another system in its flash, which must stay whole.
    async fn check_store(&mut self) -> Result<()> {
        let is_foreign = self.flash.content().await? == Content::Foreign && self.game.is_none();
        if is_foreign { Err(Error::FlashForeign) } else { Ok(()) }
    }

    async fn open_in_flash(&mut self, owner: ProcessId, text: &str, mode: Mode) -> Result<Opened> {
        let path = Path::parse(text, &owner.name())?;
        let is_game = self.game.is_some_and(|game| game.name().eq_ignore_ascii_case(path.text()));
        match (mode, self.game) {
            _ if path.is_own => {
                self.check_store().await?;
                self.flash.open(owner, text, mode).await.map(in_store)
            }
            (Mode::Write, _) => Err(Error::Forbidden),
            (Mode::Read, _) if is_game => self.open_game(),
            (Mode::List, Some(_)) if path.text().is_empty() => {
                Ok((Handle { card: None, flash: InFlash::Root }.number(), 0))
            }
            _ => Err(Error::NotFound),
        }
    }

    fn open_game(&self) -> Result<Opened> {
        Ok((Handle { card: None, flash: InFlash::Game }.number(), self.game.ok_or(Error::NotFound)?.len))
    }

    async fn open_file(&mut self, owner: ProcessId, text: &str, mode: Mode) -> Result<Opened> {
        let found = self.open_in_flash(owner, text, Mode::Read).await;
        match (found, mode) {
            (Ok((handle, _)), Mode::Write) => {
                self.close(owner, handle)?;
                return self.open_in_flash(owner, text, mode).await;
            }
            (Ok(_) | Err(Error::TooManyOpen | Error::Forbidden), _) => return found,
            _ => {}
        }
        let Err(no_card) = self.card.mount().await else {
            return self.card.open(owner, text, mode).await.map(on_card);
        };
        // Without a game in the flash, a missing card says more than a missing file.
        let can_do_without = self.game.is_some() || Path::parse(text, &owner.name())?.is_own;
        match self.open_in_flash(owner, text, mode).await {
            Err(Error::FlashForeign | Error::FlashFailed) if self.game.is_none() => Err(no_card),
            Err(Error::NotFound) if !can_do_without => Err(no_card),
            opened => opened,
        }
    }

    async fn open_folder(&mut self, owner: ProcessId, text: &str) -> Result<Opened> {
        let flash = self.open_in_flash(owner, text, Mode::List).await;
        let flash = flash.map_or(InFlash::Nothing, |(handle, _)| Handle::from(handle).flash);
        let card = self.card.open(owner, text, Mode::List).await;
        let handle = Handle { card: card.ok().map(|(handle, _)| handle), flash };
        let will_do = match card {
            Ok(_) => true,
            Err(_) if flash == InFlash::Nothing => false,
            Err(Error::NotFound) => {
                self.names_in_flash(owner, flash).await.is_ok_and(|names| !names.is_empty())
            }
            Err(_) => self.card.mount().await.is_err(),
        };
        if will_do {
            return Ok((handle.number(), 0));
        }
        _ = self.close(owner, handle.number());
        card
    }

    async fn list_flash(
        &mut self,
        owner: ProcessId,
        folder: InFlash,
        position: u32,
        mut take: impl FnMut(Listed) -> bool,
    ) -> Result<Option<u32>> {
        match (folder, &self.game) {
            (InFlash::Store(folder), _) => self.flash.list(owner, folder, position, take).await,
            (InFlash::Root, Some(game)) => {
                Ok((!take(Listed { name: game.name(), len: game.len, is_folder: false, position }))
                    .then_some(0))
            }
            (InFlash::Game, _) => Err(Error::NotFolder),
            _ => Ok(None),
        }
    }

    /// Their hashes.
    async fn names_in_flash(&mut self, owner: ProcessId, folder: InFlash) -> Result<Vec<u32>> {
        let mut names = Vec::new();
        let take = |entry: Listed| {
            names.push(name_hash(entry.name));
            true
        };
        self.list_flash(owner, folder, 0, take).await.map(|_| names)
    }
}

impl Backend for Both {
    async fn mount(&mut self) -> Result<()> {
        self.card.mount().await
    }

    async fn open(&mut self, owner: ProcessId, path: &str, mode: Mode) -> Result<Opened> {
        match path.split_once(':') {
            Some(("flash", path)) => self.open_in_flash(owner, path, mode).await,
            Some(("card", _)) => self.card.open(owner, path, mode).await.map(on_card),
            _ if mode == Mode::List => self.open_folder(owner, path).await,
            _ => self.open_file(owner, path, mode).await,
        }
    }

    async fn open_listed(&mut self, owner: ProcessId, folder: usize, position: u32) -> Result<Opened> {
        let folder = Handle::from(folder);
        let (opened, own_folder) = match folder.flash {
            _ if position & IN_FLASH == 0 => {
                let opened = self.card.open_listed(owner, folder.card()?, position).await?;
                (on_card(opened), self.card.own_folder(owner, opened.0))
            }
            InFlash::Store(folder) => {
                let opened = self.flash.open_listed(owner, folder, position & !IN_FLASH).await?;
                (in_store(opened), self.flash.folder(owner, opened.0).ok())
            }
            _ => return self.open_game(),
        };
        // The other side may have such a folder too.
        let Some(path) = own_folder.map(|path| format!("/{path}")) else { return Ok(opened) };
        self.close(owner, opened.0)?;
        self.open_folder(owner, &path).await
    }

    fn close(&mut self, owner: ProcessId, handle: usize) -> Result<()> {
        let handle = Handle::from(handle);
        match handle.flash {
            InFlash::Store(stored) => self.flash.close(owner, stored)?,
            InFlash::Nothing => _ = handle.card()?,
            InFlash::Root | InFlash::Game => {}
        }
        handle.card.map_or(Ok(()), |handle| self.card.close(owner, handle))
    }

    /// The card's entries come first, without those that the flash hides.
    async fn list(
        &mut self,
        owner: ProcessId,
        folder: usize,
        position: u32,
        mut take: impl FnMut(Listed) -> bool,
    ) -> Result<Option<u32>> {
        let folder = Handle::from(folder);
        if folder.flash == InFlash::Nothing || folder.card.is_some() && position & IN_FLASH == 0 {
            let hidden = self.names_in_flash(owner, folder.flash).await?;
            let take =
                |entry: Listed| !hidden.is_empty() && hidden.contains(&name_hash(entry.name)) || take(entry);
            if let Some(next) = self.card.list(owner, folder.card()?, position, take).await? {
                return Ok(Some(next));
            }
        }
        let take = |entry: Listed| take(Listed { position: entry.position | IN_FLASH, ..entry });
        let next = self.list_flash(owner, folder.flash, position.saturating_sub(IN_FLASH), take).await?;
        Ok(next.map(|next| next | IN_FLASH))
    }

    async fn read(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        len: usize,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<usize> {
        let file = Handle::from(file);
        let game = match file.flash {
            InFlash::Nothing => return self.card.read(owner, file.card()?, offset, len, take).await,
            InFlash::Store(file) => return self.flash.read(owner, file, offset, len, take).await,
            InFlash::Root => return Err(Error::IsFolder),
            InFlash::Game => self.game.ok_or(Error::BadRequest)?,
        };
        let (len, mut done) = (len.min(game.len.saturating_sub(offset) as usize), 0);
        while done < len {
            let address = self.game_room.start + Game::CONTENT + offset + done as u32;
            let piece = self.flash.nor().await?.read(address, len - done).await?;
            take(done, piece);
            done += piece.len();
        }
        Ok(len)
    }

    async fn read_into(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        mut target: DmaBuffer,
    ) -> Result<usize> {
        match Handle::from(file) {
            Handle { card: Some(file), .. } => self.card.read_into(owner, file, offset, target).await,
            _ => self.read(owner, file, offset, target.len(), |at, piece| _ = target.write(at, piece)).await,
        }
    }

    async fn write(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        len: usize,
        fetch: impl FnMut(usize, &mut [u8]) -> Result<()>,
    ) -> Result<u32> {
        let file = Handle::from(file);
        match file.flash {
            InFlash::Nothing => self.card.write(owner, file.card()?, offset, len, fetch).await,
            InFlash::Store(file) => self.flash.write(owner, file, offset, len, fetch).await,
            InFlash::Root | InFlash::Game => Err(Error::Forbidden),
        }
    }

    async fn make_folder(&mut self, owner: ProcessId, path: &str) -> Result<()> {
        if self.card.mount().await.is_err() && self.check_store().await.is_ok() {
            return self.flash.make_folder(owner, path).await;
        }
        self.card.make_folder(owner, path).await
    }

    /// From both sides, or the card's file would come to light.
    async fn remove(&mut self, owner: ProcessId, path: &str) -> Result<()> {
        let from_flash = match path.split_once(':') {
            Some(("flash", path)) => return self.flash.remove(owner, path).await,
            Some(("card", _)) => return self.card.remove(owner, path).await,
            _ => self.flash.remove(owner, path).await,
        };
        match from_flash {
            Err(Error::NotEmpty) => from_flash,
            Err(_) => self.card.remove(owner, path).await,
            Ok(()) => self.card.remove(owner, path).await.or(from_flash),
        }
    }

    async fn idle(&mut self, is_wanted: impl Fn() -> bool) {
        self.flash.idle(is_wanted).await;
    }
}
