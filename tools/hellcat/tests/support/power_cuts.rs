//! Cuts the power while Doom saves. The board plays once, with its writes noted down. A cut is then the card
//! with only the first so many of them, and the board boots from each such card.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use f101_model::{Card, Machine};
use test_cards::{Format, Table, TestCard};

use super::{boot_with, ms, press_and_settle, wad};

const KEY_A: u8 = 0x04;
const RUN_AND_FIRE: [u8; 3] = [0x52, 0xE1, 0xE0];
const NO_KEY: u8 = 0x47;
pub const QUICK_SAVE: u8 = 0x3F;
pub const GAMMA: u8 = 0x44;

/// A sector's offset, and its new content.
type Sector = (u64, [u8; 512]);

/// An image whose writes are only noted down.
struct Journal {
    image: File,
    changed: HashMap<u64, [u8; 512]>,
    writes: Arc<Mutex<Vec<Sector>>>,
}

impl Seek for Journal {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.image.seek(to)
    }
}

impl Read for Journal {
    fn read(&mut self, sector: &mut [u8]) -> io::Result<usize> {
        let offset = self.image.stream_position()?;
        self.image.read_exact(&mut sector[..512])?;
        self.changed.get(&offset).inspect(|bytes| sector[..512].copy_from_slice(*bytes));
        Ok(512)
    }
}

impl Write for Journal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (offset, sector) =
            (self.image.seek(SeekFrom::Current(512))? - 512, bytes[..512].try_into().unwrap());
        self.changed.insert(offset, sector);
        self.writes.lock().unwrap().push((offset, sector));
        Ok(512)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn boot(card: &TestCard, arguments: &str) -> (Machine, Arc<Mutex<Vec<Sector>>>) {
    let (mut machine, writes) = (boot_with(None, &format!("doom {arguments}"), 0), Arc::default());
    let journal = Journal {
        image: File::open(card.path()).unwrap(),
        changed: HashMap::new(),
        writes: Arc::clone(&writes),
    };
    machine.insert(Card::new(journal).unwrap());
    (machine, writes)
}

fn apply(card: &TestCard, writes: &[Sector]) {
    writes.iter().for_each(|(offset, bytes)| card.file().write_all_at(bytes, *offset).unwrap());
}

/// Runs through walls, firing. A save holds only what has changed, and has to span sectors to be torn.
pub fn stir_up(machine: &mut Machine) {
    for letter in "iddqdidclip".bytes() {
        machine.key(letter - b'a' + KEY_A, true);
        machine.key(letter - b'a' + KEY_A, false);
        machine.run_for(ms(30)).unwrap();
    }
    RUN_AND_FIRE.into_iter().for_each(|usage| machine.key(usage, true));
    machine.run_for(ms(3000)).unwrap();
    RUN_AND_FIRE.into_iter().for_each(|usage| machine.key(usage, false));
}

/// The first picture of the quick save, which shows the gamma setting too. `None` if no such save loads.
fn saved_game(card: &TestCard) -> Option<Vec<u8>> {
    let (mut machine, _) = boot(card, "-nomusic -nosfx -loadgame 6");
    let flip = machine.run_until_flip(ms(1000)).unwrap();
    assert_eq!(machine.stats().process_faults, 0);
    let console = machine.console();
    assert!(console.contains("WAD /doom1.wad"), "{console}");
    (!console.contains("error: ")).then(|| machine.pixels(&flip.picture))
}

/// Tries every `step`th cut, and all those within the last few writes of each change.
pub fn cut_at_every(step: usize, format: Format) {
    let card = TestCard::new(format, Table::Mbr);
    let others =
        [("doom1.wad", fs::read(wad("doom1.wad")).unwrap()), ("hellcat/doom/notes.txt", b"mine".repeat(999))];
    card.append(others.iter().map(|(path, bytes)| (*path, &bytes[..])));
    let changes = [
        ("a first save", 7, QUICK_SAVE),
        ("a second save", 3, QUICK_SAVE),
        ("a save over the first", 6, QUICK_SAVE),
        ("the first settings", 1, GAMMA),
        ("a change of settings", 1, GAMMA),
    ];
    let mut old = None;
    for (change, map, key) in changes {
        let (mut machine, journal) = boot(&card, &format!("-nomusic -nosfx -skill 4 -warp 1 {map}"));
        machine.run_for(ms(600)).unwrap();
        if key == QUICK_SAVE {
            stir_up(&mut machine);
        }
        press_and_settle(&mut machine, NO_KEY);
        apply(&card, &journal.lock().unwrap().split_off(0));
        press_and_settle(&mut machine, key);

        let writes = journal.lock().unwrap().split_off(0);
        let can_tear =
            writes.windows(2).any(|pair| pair[1].1.ends_with(b"HSV1") && pair[1].0 == pair[0].0 + 512);
        assert!(can_tear || key != QUICK_SAVE, "{change} fits one sector");
        let mut outcomes = Vec::new();
        for (cut, write) in writes.iter().enumerate() {
            apply(&card, &[*write]);
            if cut % step == 0 || cut + 8 > writes.len() {
                assert!(
                    others.iter().all(|(path, bytes)| card.read(path) == *bytes),
                    "{change}, write {cut}"
                );
                outcomes.push(saved_game(&card));
            }
        }
        let new = outcomes.last().expect(change).clone();
        assert!(new.is_some() && new != old, "{format:?}: {change} does not show");
        let stray = outcomes.iter().position(|outcome| *outcome != old && *outcome != new);
        assert_eq!(stray, None, "{format:?}: after a cut in {change}, neither the old nor the new one loads");
        assert_eq!(card.fsck(), Ok(()));
        println!("{format:?}, {change}: {} writes, {} cuts", writes.len(), outcomes.len());
        old = new;
    }
}
