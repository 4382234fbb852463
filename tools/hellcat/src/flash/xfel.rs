//! A board in FEL mode, through `xfel`.
//!
//! `xfel` exits with 0 after many failures and hangs after others, so each call has a time limit and is judged
//! by what it prints.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use wait_timeout::ChildExt;

const F101: &str = "0x00193700";
const GET_XFEL: &str = "build 1.4 or newer from https://github.com/xboot/xfel and put it on PATH";

/// Longer than the 10 s for which `xfel` waits for a USB transfer.
const SHORT: Duration = Duration::from_secs(15);
/// For a transfer of up to a few megabytes.
const LONG: Duration = Duration::from_secs(120);

#[derive(Clone, Copy)]
pub enum Memory {
    Ram,
    Flash,
}

pub struct Board {
    scratch: TempDir,
}

impl Board {
    /// Finds the board, and makes sure that its chip is an F101.
    pub fn find() -> Result<Self> {
        let board = Self { scratch: TempDir::new().context("cannot make a temporary folder")? };
        let output = board.call(&["version"], SHORT)?;
        // An xfel that does not know the chip still tells its number.
        let id = output.split(['=', '(', ' ', '\r', '\n']).find(|word| word.starts_with("0x"));
        match id {
            Some(F101) if output.contains("AWUSBFEX") => Ok(board),
            Some(F101) => bail!("this xfel does not know the F101: {GET_XFEL}"),
            Some(id) => bail!("the chip in FEL mode is not an F101: its id is {id}, not {F101}"),
            None if output.contains("Can't connect") => {
                bail!(
                    "you may not use the board's USB port: copy xfel's 99-xfel.rules to /etc/udev/rules.d and plug in again"
                )
            }
            None if output.contains("FEL device") => {
                bail!("no board is in FEL mode: hold its FEL button while you plug in its USB-C cable")
            }
            None => Err(failure("asking for the chip's id", &output)),
        }
    }

    /// The chip's serial number. Reading it also clears the instruction cache, which `xfel` never does by itself,
    /// so it goes before every new piece of code.
    pub fn serial_number(&self) -> Result<String> {
        let output = self.call(&["sid"], SHORT)?;
        let number =
            output.split_whitespace().find(|word| word.len() == 32 && u128::from_str_radix(word, 16).is_ok());
        number.map(String::from).ok_or_else(|| failure("reading the chip's serial number", &output))
    }

    /// Runs `xfel`'s own PSRAM set-up, which is for the F101-S3.
    pub fn start_psram(&self) -> Result<()> {
        self.serial_number()?;
        let output = self.call(&["ddr", "f101-s3"], SHORT)?;
        ensure!(!has_failed(&output), failure("starting the PSRAM", &output));
        Ok(())
    }

    pub fn flash_len(&self) -> Result<usize> {
        self.serial_number()?;
        let output = self.call(&["spinor"], SHORT)?;
        let len = output
            .split_once("Found spi nor flash")
            .and_then(|(_, rest)| rest.split(' ').rev().nth(1)?.parse().ok());
        len.ok_or_else(|| failure("looking for the flash", &output))
    }

    pub fn read(&self, memory: Memory, span: Range<usize>) -> Result<Vec<u8>> {
        let file = self.scratch.path().join("read");
        _ = fs::remove_file(&file);
        self.transfer(memory, &["read", &format!("{:#x}", span.start), &span.len().to_string()], &file)?;
        let bytes = fs::read(&file).ok().filter(|bytes| bytes.len() == span.len());
        bytes.context("xfel did not save what it read")
    }

    /// Writes, and reads back to compare. In the flash, every 4 KiB sector that this touches is erased first.
    pub fn write(&self, memory: Memory, address: usize, bytes: &[u8]) -> Result<()> {
        let file = self.scratch.path().join("write");
        fs::write(&file, bytes).context("cannot write a temporary file")?;
        self.transfer(memory, &["write", &format!("{address:#x}")], &file)?;
        let found = self.read(memory, address..address + bytes.len())?;
        match found.iter().zip(bytes).position(|(found, wanted)| found != wanted) {
            Some(offset) => {
                bail!("the compare failed: {:#x} does not read back as it was written", address + offset)
            }
            None => Ok(()),
        }
    }

    /// Calls code. If that takes the board over, the USB link goes down, so no outcome tells anything.
    pub fn execute(&self, address: usize) {
        _ = self.call(&["exec", &format!("{address:#x}")], SHORT);
    }

    /// As with [`Self::execute`], there is no outcome.
    pub fn restart(&self) {
        _ = self.call(&["reset"], SHORT);
    }

    fn transfer(&self, memory: Memory, arguments: &[&str], file: &Path) -> Result<()> {
        let (prefix, name): (&[&str], _) = match memory {
            Memory::Ram => (&[], "RAM"),
            Memory::Flash => (&["spinor"], "flash"),
        };
        let file = file.to_str().context("the temporary folder's name is not UTF-8")?;
        let output = self.call(&[prefix, arguments, &[file]].concat(), LONG)?;
        ensure!(!has_failed(&output), failure(&format!("a {} of the {name}", arguments[0]), &output));
        Ok(())
    }

    /// Returns all that `xfel` printed.
    fn call(&self, arguments: &[&str], limit: Duration) -> Result<String> {
        let path = self.scratch.path().join("output");
        let output = fs::File::create(&path).context("cannot write a temporary file")?;
        let mut command = Command::new("xfel");
        command.args(arguments).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        let mut child = match command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!("xfel is missing: {GET_XFEL}"),
            child => child.context("cannot run xfel")?,
        };
        if child.wait_timeout(limit)?.is_none() {
            child.kill().and_then(|()| child.wait())?;
            bail!("`xfel {}` hangs: plug the board in again, holding its FEL button", arguments[0]);
        }
        Ok(String::from_utf8_lossy(&fs::read(path)?).into())
    }
}

fn has_failed(output: &str) -> bool {
    ["error", "can't", "failed", "usage:"].iter().any(|word| output.to_lowercase().contains(word))
}

fn failure(task: &str, output: &str) -> anyhow::Error {
    if output.contains("usb bulk") || output.contains("FEL device") {
        return anyhow::anyhow!("the board stopped answering during {task}; check its cable");
    }
    let last_line = output.split(['\r', '\n']).rfind(|line| !line.trim().is_empty()).unwrap_or("nothing");
    anyhow::anyhow!("{task} failed, and xfel said: {}", last_line.trim())
}
