//! `hellcat console`: a real board's console.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, bail};
use serial2::SerialPort;

const BAUD: u32 = 115_200;

/// Shows a real board's console, and sends it the lines that you type. Ctrl-C ends it.
///
/// The console is UART1: connect a 3.3 V adapter's RX to PB0, its TX to PB1, and ground.
#[derive(clap::Args)]
pub struct Args {
    /// The adapter's port, such as /dev/ttyUSB0
    port: PathBuf,
}

pub fn open(path: &Path) -> Result<SerialPort> {
    open_at(path, BAUD)
}

pub fn open_at(path: &Path, baud: u32) -> Result<SerialPort> {
    SerialPort::open(path, baud).or_else(|error| match error.kind() {
        ErrorKind::PermissionDenied => {
            bail!(
                "you may not use {}: join its group (`sudo adduser $USER dialout`) and log in again",
                path.display()
            )
        }
        _ => Err(error).with_context(|| format!("cannot open the serial port {}", path.display())),
    })
}

/// Removes the first whole line from what a console has printed.
pub fn take_line(printed: &mut Vec<u8>) -> Option<String> {
    let line: Vec<u8> = printed.drain(..=printed.iter().position(|&byte| byte == b'\n')?).collect();
    Some(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).into())
}

pub fn run(args: &Args) -> Result<()> {
    let port = open(&args.port)?;
    let mut sender = port.try_clone()?;
    thread::spawn(move || io::copy(&mut io::stdin(), &mut sender));
    let (mut screen, mut bytes) = (io::stdout(), [0; 1024]);
    loop {
        match port.read(&mut bytes) {
            Err(error) if error.kind() == ErrorKind::TimedOut => {}
            Ok(0) | Err(_) => bail!("{} was unplugged", args.port.display()),
            Ok(len) => screen.write_all(&bytes[..len]).and_then(|()| screen.flush())?,
        }
    }
}
