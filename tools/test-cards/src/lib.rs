//! Card images as people have them, made by `sfdisk`, `mkfs.vfat` and `mkfs.exfat` and checked by `fsck`.
//!
//! FAT is filled and read back with `fatfs`, which shares nothing with the board's driver. Every function
//! panics on failure.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use fscommon::{BufStream, StreamSlice};
use hadris_fat::exfat::sync::ExFatFs;
use hadris_fat::sync::FatFs;
use hadris_fs::sync::Volume;
use hadris_fs::{MountOptions, OpenOptions};
use hadris_storage::Partition;
use hadris_storage::host::FileDevice;
use tempfile::NamedTempFile;

pub const MIB: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Fat16,
    Fat32,
    ExFat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Table {
    None,
    Mbr,
    /// As a Mac makes it, with an EFI system partition first.
    Gpt,
}

pub const FORMATS: [Format; 3] = [Format::Fat16, Format::Fat32, Format::ExFat];
pub const TABLES: [Table; 3] = [Table::None, Table::Mbr, Table::Gpt];

/// Each file's content, by its path from the root.
pub type Contents = BTreeMap<String, Vec<u8>>;

pub struct TestCard {
    image: NamedTempFile,
    format: Format,
    /// The volume's bytes in the image.
    pub volume: Range<u64>,
}

impl TestCard {
    /// A card that is little more than its volume of 40 MiB.
    pub fn new(format: Format, table: Table) -> Self {
        let start = match table {
            Table::None => 0,
            Table::Mbr => MIB,
            Table::Gpt => 50 * MIB,
        };
        Self::with_volume(format, table, start..start + 40 * MIB)
    }

    /// The image is sparse, so a volume far into it makes a large card cheaply.
    pub fn with_volume(format: Format, table: Table, volume: Range<u64>) -> Self {
        let card =
            Self { image: blank(volume.end + if table == Table::None { 0 } else { MIB }), format, volume };
        let place = format!("start={}, size={}", card.volume.start / 512, card.volume_len() / 512);
        match table {
            Table::None => {}
            Table::Mbr => {
                let kind = ["6", "c", "7"][format as usize];
                card.partition(&format!("label: dos\n{place}, type={kind}\n"));
            }
            Table::Gpt => {
                // Larger than the volume, so that only its type tells it apart.
                let data = "EBD0A0A2-B9E5-4433-87C0-68B6B72699C7";
                card.partition(&format!(
                    "label: gpt\nfirst-lba: 34\nstart=40, size=48MiB, type=U\n{place}, type={data}\n"
                ));
                card.make_volume(Format::Fat32, 40 * 512, 48 * MIB);
            }
        }
        card.make_volume(format, card.volume.start, card.volume_len());
        card
    }

    pub fn path(&self) -> &Path {
        self.image.path()
    }

    pub fn file(&self) -> &File {
        self.image.as_file()
    }

    /// Appends each piece to its file in turn, making files and folders as needed. Pieces of two files that
    /// alternate leave both fragmented.
    pub fn append<'a>(&self, pieces: impl IntoIterator<Item = (&'a str, &'a [u8])>) {
        let pieces = Vec::from_iter(pieces);
        let folders = pieces.iter().filter_map(|(path, _)| Some(path.rsplit_once('/')?.0));
        if self.format == Format::ExFat {
            let volume = self.exfat();
            folders.for_each(|folder| volume.create_dir_all(folder).unwrap());
            for (path, bytes) in pieces {
                let mut file = volume.open(path, OpenOptions::new().write().create().append()).unwrap();
                file.write_all(bytes).unwrap();
                file.close().unwrap();
            }
            return volume.lock().unwrap().sync().unwrap();
        }
        // `fatfs` gives a folder's `.` and `..` long names, which `fsck` rejects.
        let volume = Volume::new(FatFs::mount(self.device(), MountOptions::new()).unwrap());
        folders.for_each(|folder| volume.create_dir_all(folder).unwrap());
        volume.lock().unwrap().sync().unwrap();
        let volume = self.fat();
        for (path, bytes) in pieces {
            let mut file = volume.root_dir().create_file(path).unwrap();
            file.seek(SeekFrom::End(0)).unwrap();
            file.write_all(bytes).unwrap();
        }
    }

    /// Adds a file that takes all the room that is left.
    pub fn fill_up(&self) {
        let room = if self.format == Format::ExFat {
            self.exfat().lock().unwrap().statfs().unwrap().free_bytes()
        } else {
            let stats = self.fat().stats().unwrap();
            u64::from(stats.free_clusters()) * u64::from(stats.cluster_size())
        };
        self.append([("filler", &vec![0; room as usize][..])]);
    }

    /// Unlike [`Self::contents`], this looks at nothing but the way to the file.
    pub fn read(&self, path: &str) -> Vec<u8> {
        if self.format == Format::ExFat {
            return self.exfat().read(path).unwrap();
        }
        let mut bytes = Vec::new();
        self.fat().root_dir().open_file(path).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    }

    pub fn contents(&self) -> Contents {
        let mut contents = Contents::new();
        if self.format == Format::ExFat {
            let volume = self.exfat();
            for found in volume
                .walk("/")
                .unwrap()
                .map(Result::unwrap)
                .filter(|found| found.entry().file_type().is_file())
            {
                let path = String::from_utf8_lossy(found.path()).trim_start_matches('/').into();
                contents.insert(path, volume.read(found.path()).unwrap());
            }
            return contents;
        }
        let volume = self.fat();
        let mut folders = vec![(String::new(), volume.root_dir())];
        while let Some((prefix, folder)) = folders.pop() {
            for entry in folder.iter().map(Result::unwrap) {
                let path = prefix.clone() + &entry.file_name();
                if entry.is_file() {
                    entry.to_file().read_to_end(contents.entry(path).or_default()).unwrap();
                } else if !path.ends_with('.') {
                    folders.push((path + "/", entry.to_dir()));
                }
            }
        }
        contents
    }

    /// What `fsck` has to complain of, if anything.
    pub fn fsck(&self) -> Result<(), String> {
        let volume = blank(self.volume_len());
        copy_sparse(self.file(), self.volume.clone(), volume.as_file(), 0);
        let program = if self.format == Format::ExFat { "fsck.exfat" } else { "fsck.vfat" };
        let output = run(program, &["-n"], volume.path(), "");
        if output.status.success() { Ok(()) } else { Err(text_of(&output)) }
    }

    fn volume_len(&self) -> u64 {
        self.volume.end - self.volume.start
    }

    fn partition(&self, script: &str) {
        let output = run("sfdisk", &["--quiet", "--no-reread", "--no-tell-kernel"], self.path(), script);
        assert!(output.status.success(), "{}", text_of(&output));
    }

    fn make_volume(&self, format: Format, start: u64, len: u64) {
        let volume = blank(len);
        let output = match format {
            Format::Fat16 => run("mkfs.vfat", &["-F", "16"], volume.path(), ""),
            Format::Fat32 => run("mkfs.vfat", &["-F", "32"], volume.path(), ""),
            Format::ExFat => run("mkfs.exfat", &[], volume.path(), ""),
        };
        assert!(output.status.success(), "{}", text_of(&output));
        copy_sparse(volume.as_file(), 0..len, self.file(), start);
    }

    fn fat(&self) -> fatfs::FileSystem<BufStream<StreamSlice<&File>>> {
        let slice = StreamSlice::new(self.file(), self.volume.start, self.volume.end).unwrap();
        fatfs::FileSystem::new(BufStream::new(slice), fatfs::FsOptions::new()).unwrap()
    }

    fn exfat(&self) -> Volume<ExFatFs<Partition<FileDevice>>> {
        Volume::new(ExFatFs::mount(self.device(), MountOptions::new()).unwrap())
    }

    fn device(&self) -> Partition<FileDevice> {
        Partition::new(
            FileDevice::new(self.image.reopen().unwrap()).unwrap(),
            self.volume.start,
            self.volume_len(),
        )
    }
}

/// An image of zeros.
pub fn blank(len: u64) -> NamedTempFile {
    let image = NamedTempFile::new().unwrap();
    image.as_file().set_len(len).unwrap();
    image
}

/// Copies to a blank place, leaving holes where there are only zeros.
fn copy_sparse(from: &File, bytes: Range<u64>, to: &File, start: u64) {
    const PIECE: usize = 64 * 1024;
    let mut piece = vec![0; PIECE];
    for offset in bytes.clone().step_by(PIECE) {
        let piece = &mut piece[..PIECE.min((bytes.end - offset) as usize)];
        from.read_exact_at(piece, offset).unwrap();
        if *piece != [0; PIECE][..piece.len()] {
            to.write_all_at(piece, start + offset - bytes.start).unwrap();
        }
    }
}

fn run(program: &str, arguments: &[&str], image: &Path, input: &str) -> Output {
    let mut command = Command::new(Path::new(env!("HELLCAT_DISK_TOOLS")).join(program));
    command.args(arguments).arg(image).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().expect("tools/setup/disk-tools.sh provides the disk tools");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn text_of(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}
