//! Runs the `qemu-virt` board's image on QEMU 10, with its console and its monitor on private sockets.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use f101_model::{HEIGHT, WIDTH};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::build::source;
use crate::card::CardImage;

pub const BOARD: &str = "qemu-virt";

const MACHINE: &str = "-machine virt -m 64M -bios none -nic none -no-user-config -nodefaults \
    -cpu rv32,xtheadba=on,xtheadbb=on,xtheadbs=on,xtheadcmo=on,xtheadcondmov=on,xtheadmac=on,xtheadmemidx=on,\
    xtheadmempair=on,xtheadsync=on -device loader,file=image,addr=0x81000000,cpu-num=0,force-raw=on \
    -serial unix:console -qmp unix:monitor -global virtio-mmio.force-legacy=false \
    -device virtio-gpu-device,xres=1024,yres=768 -device virtio-sound-device,audiodev=speaker,streams=1 \
    -device virtio-multitouch-device -device virtio-tablet-device -device virtio-keyboard-device";
/// The card may have no name, so it is QEMU's standard input.
const CARD: &str =
    "-drive if=none,id=card,format=raw,file=/dev/fd/0,file.locking=off -device virtio-blk-device,drive=card";
/// A 1 GHz core, whose clock skips the time that it sleeps.
const OWN_CLOCK: &str = "-icount shift=0,sleep=off";
/// Fills the word in which the board looks for two bits: trace pictures, and own clock.
const REQUEST: &str = "-device loader,addr=0x80000000,data-len=4,data=";

const LOG: &str = "log";

const AXIS_RANGE: usize = 0x8000;
const START_LIMIT: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub card: Option<&'a CardImage>,
    /// Open a window and use the host's speaker, if this QEMU can.
    pub window: bool,
    pub wav: Option<&'a Path>,
    /// Count time in instructions, so that a busy host changes nothing. The panel then stays black.
    pub own_clock: bool,
    /// Have the board print `picture CRC` for each picture, and not show it.
    pub trace_pictures: bool,
    pub gdb: Option<u16>,
}

pub struct Qemu {
    process: Process,
    console: UnixStream,
    unread: Vec<u8>,
    monitor: BufReader<UnixStream>,
}

/// Ends with its owner.
struct Process {
    child: Child,
    folder: TempDir,
}

impl Process {
    /// The last thing that QEMU complained of.
    fn complaint(&self) -> String {
        let log = fs::read_to_string(self.folder.path().join(LOG)).unwrap_or_default();
        log.lines().last().unwrap_or("it gave no reason").into()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The one that `HELLCAT_QEMU` names, or that `make` fetched, or else the one on the `PATH`.
fn program() -> Command {
    let fetched = source().join(".cache/qemu/qemu-system-riscv32");
    let paths = env::var_os("HELLCAT_QEMU").map(Into::into).into_iter().chain([fetched]);
    let found = paths.filter_map(|path| path.canonicalize().ok()).next();
    Command::new(found.map_or(OsString::from("qemu-system-riscv32"), Into::into))
}

/// The first of `wanted` that QEMU lists for this option.
fn offered<'a>(option: &str, wanted: &[&'a str]) -> Option<&'a str> {
    let listing = program().args([option, "help"]).output().ok()?.stdout;
    wanted
        .iter()
        .copied()
        .find(|name| listing.split(|&byte| byte == b'\n').any(|line| line == name.as_bytes()))
}

pub fn window_system() -> Option<&'static str> {
    offered("-display", &["gtk", "cocoa", "sdl"])
}

impl Qemu {
    pub fn boot(image: &[u8], options: Options) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("image"), image)?;
        let [console, monitor] =
            ["console", "monitor"].map(|name| UnixListener::bind(folder.path().join(name)));
        let speaker = match options.wav {
            Some(path) => {
                let path = std::path::absolute(path)?.to_string_lossy().replace(',', ",,");
                format!("wav,out.frequency=48000,out.channels=1,path={path}")
            }
            None if options.window => {
                offered("-audiodev", &["pipewire", "pa", "coreaudio", "alsa"]).unwrap_or("none").into()
            }
            None => "none".into(),
        };
        let mut command = program();
        command.current_dir(folder.path()).args(["-audiodev", &format!("{speaker},id=speaker")]);
        command.args(["-display", options.window.then(window_system).flatten().unwrap_or("none")]);
        let request = u8::from(options.trace_pictures) | u8::from(options.own_clock) << 1;
        for (wanted, arguments) in [
            (true, MACHINE),
            (options.card.is_some(), CARD),
            (options.own_clock, OWN_CLOCK),
            (request != 0, &format!("{REQUEST}{request}")),
            (options.gdb.is_some(), &format!("-S -gdb tcp:127.0.0.1:{}", options.gdb.unwrap_or(0))),
        ] {
            command.args(arguments.split_whitespace().filter(|_| wanted));
        }
        command.stdin(options.card.map(CardImage::file).transpose()?.map_or_else(Stdio::null, Stdio::from));
        command.stderr(fs::File::create(folder.path().join(LOG))?);
        let child =
            command.spawn().context("cannot start QEMU 10: run tools/setup/qemu.sh, or install it")?;
        let mut process = Process { child, folder };
        let (console, monitor) =
            (accept(&console?, &mut process)?, BufReader::new(accept(&monitor?, &mut process)?));
        let mut qemu = Self { process, console, unread: Vec::new(), monitor };
        qemu.execute("qmp_capabilities", json!({}))?;
        Ok(qemu)
    }

    /// What the console has printed, waiting at most `limit` for anything. `None` when QEMU has ended.
    pub fn read(&mut self, limit: Duration) -> Result<Option<Vec<u8>>> {
        let mut bytes = vec![0; 4096];
        self.console.set_read_timeout(Some(limit.max(Duration::from_millis(1))))?;
        match self.console.read(&mut bytes) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Ok(Some(Vec::new()))
            }
            Ok(0) | Err(_) => Ok(None),
            Ok(len) => Ok(Some(bytes[..len].to_vec())),
        }
    }

    /// The console's next line, within `limit` of the host's time.
    pub fn next_line(&mut self, limit: Duration) -> Result<String> {
        let deadline = Instant::now() + limit;
        loop {
            if let Some(line) = crate::console::take_line(&mut self.unread) {
                return Ok(line);
            }
            let left = deadline.checked_duration_since(Instant::now());
            let bytes =
                self.read(left.with_context(|| format!("the board printed no line for {limit:?}"))?)?;
            self.unread.extend(bytes.context("QEMU has ended")?);
        }
    }

    /// Where to write what is typed.
    pub fn keyboard(&self) -> Result<UnixStream> {
        Ok(self.console.try_clone()?)
    }

    /// Puts a finger down or moves it, in the panel's pixels, or lifts it.
    pub fn touch(&mut self, finger: usize, place: Option<(u16, u16)>) -> Result<()> {
        let event = |kind, axis, value: usize| {
            let id = place.map_or(-1, |_| finger as i64);
            json!({"type": "mtt", "data": {"type": kind, "slot": finger, "tracking-id": id, "axis": axis, "value": value}})
        };
        let scale = |value: u16, len: usize| (usize::from(value) * AXIS_RANGE).div_ceil(len);
        let events = match place {
            Some((x, y)) => vec![
                event("update", "x", 0),
                event("data", "x", scale(x, WIDTH)),
                event("data", "y", scale(y, HEIGHT)),
            ],
            None => vec![event("end", "x", 0)],
        };
        self.execute("input-send-event", json!({ "events": events }))
    }

    /// Saves the panel as a PNG file.
    pub fn screenshot(&mut self, path: &Path) -> Result<()> {
        self.execute("screendump", json!({"filename": std::path::absolute(path)?, "format": "png"}))
    }

    /// Lets QEMU finish its files.
    pub fn quit(mut self) -> Result<()> {
        // It may have ended already, or end before it answers.
        _ = self.execute("quit", json!({}));
        ensure!(self.process.child.wait()?.success(), "QEMU failed: {}", self.process.complaint());
        Ok(())
    }

    /// Runs a command of QEMU's machine protocol.
    pub fn execute(&mut self, command: &str, arguments: Value) -> Result<()> {
        self.monitor
            .get_mut()
            .write_all(format!("{}\n", json!({"execute": command, "arguments": arguments})).as_bytes())?;
        for line in (&mut self.monitor).lines() {
            let answer: Value = serde_json::from_str(&line?)?;
            if let Some(reason) = answer["error"]["desc"].as_str() {
                bail!("QEMU refuses {command}: {reason}");
            } else if answer.get("return").is_some() {
                return Ok(());
            }
        }
        bail!("QEMU has ended")
    }
}

fn accept(listener: &UnixListener, qemu: &mut Process) -> Result<UnixStream> {
    let deadline = Instant::now() + START_LIMIT;
    listener.set_nonblocking(true)?;
    loop {
        if let Ok((stream, _)) = listener.accept() {
            stream.set_nonblocking(false)?;
            return Ok(stream);
        }
        ensure!(
            qemu.child.try_wait()?.is_none() && Instant::now() < deadline,
            "QEMU, which must be version 10, did not start: {}",
            qemu.complaint()
        );
        thread::sleep(POLL);
    }
}
