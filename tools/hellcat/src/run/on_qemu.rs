//! `hellcat run --board qemu-virt`. The board's time is the host's.

use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::Args;
use super::script::{Action, Script};
use crate::console::take_line;
use crate::firmware::{self, Firmware, PANIC};
use crate::qemu::{self, Options, Qemu};

const PRESS: u8 = 0xFE;
const RELEASE: u8 = 0xFF;

const STEP: Duration = Duration::from_millis(10);

pub fn run(args: &Args, mut script: Script) -> Result<()> {
    ensure!(
        args.stats.is_none() && args.nor.is_none() && args.profile.is_none(),
        "only the model has --stats, --nor and --profile"
    );
    ensure!(!args.no_card || args.files.is_empty(), "QEMU's board has no flash, so the files need a card");
    let path = args.image.clone().unwrap_or(firmware::folder()?.join("qemu-virt.bin"));
    ensure!(path.exists(), "there is no {}: `hellcat image --board qemu-virt` builds it", path.display());
    let image = Firmware::load(Some(&path))?.starting(&args.command_line()?)?;
    let card = args.card_image()?;
    let args = if !args.headless && qemu::window_system().is_none() { args.blind()? } else { args.clone() };
    let options = Options {
        card: card.as_ref(),
        window: !args.headless,
        wav: args.wav.as_deref(),
        gdb: args.gdb,
        ..Options::default()
    };
    let mut qemu = Qemu::boot(&image.bytes, options)?;
    let mut keyboard = qemu.keyboard()?;
    thread::spawn(move || io::copy(&mut io::stdin(), &mut keyboard));

    let (start, mut unread) = (Instant::now(), Vec::new());
    'run: while args.seconds.is_none_or(|seconds| start.elapsed() < seconds) {
        let Some(bytes) = qemu.read(STEP)? else { return qemu.quit() };
        io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())?;
        unread.extend(bytes);
        while let Some(line) = take_line(&mut unread) {
            ensure!(!line.starts_with(PANIC), "{line}");
        }
        while let Some(action) = script.take_due(start.elapsed()) {
            match action {
                Action::Touch { finger, x, y } => qemu.touch(finger, Some((x, y)))?,
                Action::Lift { finger } => qemu.touch(finger, None)?,
                Action::Type(line) => qemu.keyboard()?.write_all(line.as_bytes())?,
                Action::Key { usage, pressed } => {
                    qemu.keyboard()?.write_all(&[if pressed { PRESS } else { RELEASE }, usage])?
                }
                Action::Screenshot(path) => qemu.screenshot(&path)?,
                Action::PowerCut => break 'run,
                Action::Drive { .. } | Action::Eject | Action::Insert => {
                    bail!("QEMU's board has no pins and no card slot")
                }
            }
        }
    }
    args.screenshot.as_ref().map_or(Ok(()), |path| qemu.screenshot(path))?;
    qemu.quit()
}
