//! The vendor's boot loaders, and how each wants an image laid out in the flash.
//!
//! The boot ROM cannot start the PSRAM, so one of them has to run first.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::game;

/// Where an image is linked, loaded and entered.
pub const ENTRY: usize = 0x4000_0000;
/// Where `flash-boot` looks for an application.
pub const APPLICATION: usize = 0x20_0000;

/// The vendor's prebuilt `spinor-boot`, for the F101-S3.
const PREBUILT_URL: &str = "https://raw.githubusercontent.com/YuzukiHD/YuzukiNeko/\
    dcfe149bad18c7908b46b424c6c26e4126b53fc1/02_Firmware/RustSBI-Asterinas/syterkit-3bf4f61f.bin";
const PREBUILT_SHA256: &str = "b2512c8513515112e4d0f8f8f26465977c27a2bbc87e8411f6487c64398e6b7c";

/// The room for a loader. `flash-boot` keeps three copies, one after the other.
const SLOT: usize = 0x1_0000;
const CHECKSUM_SEED: u32 = 0x5F0A_6C39;

/// `spinor-boot` wants a device tree, and takes an empty one.
const EMPTY_TREE: [u32; 18] = [0xD00D_FEED, 72, 56, 72, 40, 17, 16, 0, 0, 16, 0, 0, 0, 0, 1, 0, 2, 9];
/// It then calls its "firmware": `lui t0, 0x40000` and `jr t0`.
const JUMP_TO_ENTRY: [u32; 2] = [0x4000_02B7, 0x0002_8067];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Route {
    /// `spinor-boot`, which takes the image for a Linux kernel
    A,
    /// `flash-boot`, the vendor's loader for plain images
    B,
}

pub struct Loader {
    code: Vec<u8>,
    pub route: Route,
    /// Where it has to be written.
    slots: &'static [usize],
}

impl Loader {
    /// The `flash-boot` that is in the flash, or the prebuilt `spinor-boot`.
    pub fn installed(flash: &[u8]) -> Option<Self> {
        // A power cut can cost the first copy.
        let (slot, code) = (0..3).find_map(|slot| Some((slot, boot_image(&flash[slot * SLOT..])?)))?;
        let route = route_of(code).filter(|&route| route == Route::B || is_prebuilt(code))?;
        Some(Self { code: code.into(), route, slots: if slot == 0 { &[] } else { &[0] } })
    }

    pub fn read(path: &Path, route: Option<Route>) -> Result<Self> {
        let name = path.display();
        let bytes = fs::read(path).with_context(|| format!("cannot read the loader {name}"))?;
        let code = boot_image(&bytes).with_context(|| {
            format!("{name} is no loader that the boot ROM takes: it needs an eGON header with a checksum, and 64 KiB at most")
        })?;
        let route = route.or(route_of(code)).with_context(|| {
            format!("{name} looks like neither the RV32 spinor-boot nor flash-boot; if it is one, add --route a or --route b")
        })?;
        Ok(Self::new(code.into(), route))
    }

    /// The prebuilt `spinor-boot`, which is fetched once.
    pub fn download() -> Result<Self> {
        let folder = dirs::cache_dir().context("there is no cache folder")?.join("hellcat");
        let path = folder.join("spinor-boot.bin");
        if let Some(code) = fs::read(&path).ok().filter(|code| is_prebuilt(code)) {
            return Ok(Self::new(code, Route::A));
        }
        eprintln!("Downloading the loader");
        let mut curl = Command::new("curl");
        curl.args([
            "--silent",
            "--fail",
            "--location",
            "--max-time",
            "60",
            "--max-filesize",
            "65536",
            PREBUILT_URL,
        ]);
        let Some(output) = curl.output().ok().filter(|output| output.status.success()) else {
            bail!("curl could not download the loader; get {PREBUILT_URL} and pass it with --loader");
        };
        ensure!(is_prebuilt(&output.stdout), "the downloaded loader has the wrong SHA-256, and was not used");
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&path, &output.stdout))
            .context("cannot keep the loader")?;
        Ok(Self::new(output.stdout, Route::A))
    }

    fn new(code: Vec<u8>, route: Route) -> Self {
        Self { code, route, slots: if route == Route::A { &[0] } else { &[0, SLOT, 2 * SLOT] } }
    }

    /// Changes a copy of the flash's content so that it boots `image`.
    pub fn lay_out(&self, image: &[u8], flash: &mut [u8]) -> Result<()> {
        let has_game = game::installed(flash).is_some();
        let mut put = |offset: usize, bytes: &[u8]| flash[offset..][..bytes.len()].copy_from_slice(bytes);
        self.slots.iter().for_each(|&slot| put(slot, &self.code));
        match self.route {
            Route::A => {
                check_len(image, 0xD_0000, 6 << 20, has_game)?;
                put(0x1_0000, EMPTY_TREE.map(u32::to_be_bytes).as_flattened());
                put(0x5_0000, JUMP_TO_ENTRY.map(u32::to_le_bytes).as_flattened());
                put(0xD_0000, image);
            }
            Route::B => put(APPLICATION, &application(image, has_game)?),
        }
        Ok(())
    }
}

/// What `flash-boot` wants at [`APPLICATION`]: a page of header, and the image.
pub fn application(image: &[u8], beside_game: bool) -> Result<Vec<u8>> {
    // The older revision's limit, since the two cannot be told apart.
    check_len(image, APPLICATION + 4096, 0x4C_F000, beside_game)?;
    let header = [u32::from_le_bytes(*b"FARD"), 2, ENTRY as u32, image.len() as u32, 0, 0, 0, 0];
    let mut bytes = header.map(u32::to_le_bytes).as_flattened().to_vec();
    bytes.resize(4096, 0xFF);
    bytes.extend(image);
    Ok(bytes)
}

fn check_len(image: &[u8], offset: usize, most: usize, beside_game: bool) -> Result<()> {
    let (most, place) = if beside_game {
        (game::LABEL - offset, "to lie beside a game (--remove-wad takes it out)")
    } else {
        (most, "for the loader")
    };
    ensure!(image.len() <= most, "the image is {} bytes too large {place}", image.len() - most);
    Ok(())
}

/// The program at the front of `bytes`, if the boot ROM would start it.
fn boot_image(bytes: &[u8]) -> Option<&[u8]> {
    let words =
        |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let [_, _, _, checksum, len] = words(bytes.get(..20)?)[..] else { return None };
    let code = bytes
        .get(..len as usize)
        .filter(|code| code.len() <= SLOT && code.get(4..12) == Some(b"eGON.BT0"))?;
    let sum = words(code).into_iter().fold(CHECKSUM_SEED.wrapping_sub(checksum), u32::wrapping_add);
    (sum == checksum).then_some(code)
}

/// Tells the loaders by their messages. `spinor-boot-rv64i`, which switches the core to 64 bits, has neither.
fn route_of(code: &[u8]) -> Option<Route> {
    let text = String::from_utf8_lossy(code);
    if text.contains("system program") {
        Some(Route::B)
    } else {
        (is_prebuilt(code) || text.contains("SBI handoff")).then_some(Route::A)
    }
}

fn is_prebuilt(code: &[u8]) -> bool {
    String::from_iter(Sha256::digest(code).iter().map(|byte| format!("{byte:02x}"))) == PREBUILT_SHA256
}
