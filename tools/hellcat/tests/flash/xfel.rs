//! A stand-in for `xfel` 1.3.6, with its messages and exit codes. The board is a folder of files.
//!
//! | File | Meaning |
//! |---|---|
//! | `flash`, `ram` | the memories; `ram` exists while the PSRAM runs |
//! | `chip` | `S2`, `S3`, `S4`, or another chip's id |
//! | `calls-left` | the cable comes out after this many calls |
//! | `stuck-byte` | an offset in the flash that cannot be programmed |
//! | `cached` | the program that the instruction cache holds at 0x28000 |
//! | `started` | the address that took the board over |
//! | `denied`, `old`, `no-flash` | no permission; an xfel from before the F101; a flash that does not answer |

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::exit;

const PSRAM: u64 = 0x4000_0000;
const SRAM: u64 = 0x2_0000;
const SECTOR: u64 = 4096;
pub const S4_SET_UP: &[u8] = b"init_psram_efex with the S4's table";

fn say(text: &str) {
    print!("{text}\r\n");
}

fn fail(text: &str) -> ! {
    say(text);
    exit(-1)
}

fn progress(len: usize) {
    say(&format!("\r100% [{}] {:.3} KB, 400.000 KB/s        \r", "=".repeat(48), len as f64 / 1024.0));
}

fn number(text: &str) -> u64 {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16)).unwrap()
}

fn open(name: &str) -> Option<File> {
    File::options().read(true).write(true).open(name).ok()
}

/// The board is the current folder.
pub fn main(arguments: &[&str]) {
    let setting = |name| fs::read_to_string(name).ok();
    let chip = setting("chip").unwrap_or_default();
    let calls_left = setting("calls-left").map(|left| left.parse::<i32>().unwrap());
    if let Some(left) = calls_left {
        fs::write("calls-left", (left - 1).to_string()).unwrap();
    }
    if setting("denied").is_some() {
        say("ERROR: Can't connect to device");
    } else if setting("old").is_some() {
        say("WARNING: Not yet support this device ID 0x00193700");
    } else if calls_left == Some(0) {
        fail("usb bulk send error");
    } else if !chip.is_empty() && calls_left.is_none_or(|left| left > 0) && setting("started").is_none() {
        return command(arguments, &chip);
    }
    fail("ERROR: No FEL device found!");
}

fn command(arguments: &[&str], chip: &str) {
    match *arguments {
        ["version"] => {
            let id = if chip.starts_with('S') { "0x00193700(F101)" } else { chip };
            say(&format!("AWUSBFEX ID={id} dflag=0x44 dlength=0x08 scratchpad=0x00020000"));
        }
        ["sid"] => {
            _ = fs::remove_file("cached");
            say("93406800c0004814010c2a1b5c4f1e92");
        }
        ["reset"] => fs::write("started", "rom").unwrap(),
        ["ddr", "f101-s3"] => {
            run_payload("ddr");
            match chip {
                "S2" => start_psram(8),
                "S3" => start_psram(16),
                // The payload spins for ever.
                _ => fail("usb bulk recv error"),
            }
        }
        ["ddr", ..] => say("Failed to initial ddr controller"),
        ["write", address, file] => {
            let bytes = fs::read(file).unwrap();
            if number(address) == SRAM {
                fs::write("sram", &bytes).unwrap();
            } else {
                let (ram, offset) = ram(number(address));
                ram.write_all_at(&bytes, offset).unwrap();
            }
            progress(bytes.len());
        }
        ["read", address, len, file] => {
            let (memory, offset) =
                if number(address) == SRAM { (open("sram").unwrap(), 0) } else { ram(number(address)) };
            read_out(&memory, offset, len, file);
        }
        ["exec", "0x20000"] if fs::read("sram").unwrap() == S4_SET_UP => start_psram(32),
        ["exec", address] => {
            fs::write("started", address).unwrap();
            fail("usb bulk recv error");
        }
        ["spinor", ref rest @ ..] => spinor(rest),
        _ => say("usage:"),
    }
}

fn spinor(arguments: &[&str]) {
    run_payload("spi");
    let flash = open("flash").filter(|_| !Path::new("no-flash").exists());
    match (arguments, flash) {
        ([], Some(flash)) => {
            say(&format!("Found spi nor flash 'SFDP' with {} bytes", flash.metadata().unwrap().len()))
        }
        ([], None) => say("Can't detect any spi nor flash"),
        (["read", address, len, file], Some(flash)) => read_out(&flash, number(address), len, file),
        (["write", address, file], Some(flash)) => {
            let (start, bytes) = (number(address), fs::read(file).unwrap());
            let erased = start / SECTOR * SECTOR..(start + bytes.len() as u64).next_multiple_of(SECTOR);
            flash.write_all_at(&vec![0xFF; (erased.end - erased.start) as usize], erased.start).unwrap();
            progress(bytes.len());
            flash.write_all_at(&bytes, start).unwrap();
            if let Ok(offset) = fs::read_to_string("stuck-byte") {
                flash.write_all_at(&[0xFF], number(&offset)).unwrap();
            }
            progress(bytes.len());
        }
        ([action @ ("read" | "write"), ..], None) => say(&format!("Can't {action} spi nor flash")),
        _ => say("usage:"),
    }
}

/// Both payloads run at one address, and nothing but `sid` clears the instruction cache.
fn run_payload(name: &str) {
    if fs::read_to_string("cached").is_ok_and(|cached| cached != name) {
        fail("usb bulk recv error");
    }
    fs::write("cached", name).unwrap();
}

fn start_psram(megabytes: u64) {
    File::create("ram").unwrap().set_len(megabytes << 20).unwrap();
}

/// A small PSRAM shows again above its end, and one that is not running hangs the chip.
fn ram(address: u64) -> (File, u64) {
    let ram = open("ram").unwrap_or_else(|| fail("usb bulk send error"));
    let offset = (address - PSRAM) % ram.metadata().unwrap().len();
    (ram, offset)
}

fn read_out(memory: &File, offset: u64, len: &str, file: &str) {
    let mut bytes = vec![0; number(len) as usize];
    memory.read_exact_at(&mut bytes, offset).unwrap();
    progress(bytes.len());
    fs::write(file, bytes).unwrap();
}
