//! Builds the peer, and plays a demo in it on the model.

#[path = "../../../peer/src/calls.rs"]
mod calls;

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use f101_model::{Choices, Counters, Machine, RAM_SIZE};
use object::{Object, ObjectSegment};
use serde_json::Value;

use crate::timedemo::{self, Frame, Timedemo};

const A0: usize = 10;
const PATIENCE: Duration = Duration::from_secs(20);

/// Returns the peer's ELF file.
fn build() -> Result<Vec<u8>> {
    let checkout = crate::build::source();
    let set_up = Command::new(checkout.join("tools/setup/peer.sh")).stdout(std::io::stderr()).status();
    ensure!(
        set_up.context("it needs the checkout that this program was built in")?.success(),
        "it has no compiler"
    );
    let output = Command::new("cargo")
        .args(["build", "--quiet", "--locked", "--package=peer", "--profile=firmware"])
        .args(["--target=riscv32imac-unknown-none-elf", "--message-format=json-render-diagnostics"])
        .current_dir(checkout)
        .output()?;
    if !output.status.success() {
        std::io::stderr().write_all(&output.stderr)?;
    }
    let mut messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let image = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    Ok(fs::read(image.context("cargo failed")?)?)
}

/// What the peer has for a system.
#[derive(Default)]
struct Host {
    arguments: Vec<String>,
    /// By the name that the peer knows them by.
    files: Vec<(String, PathBuf)>,
    /// A handle is an index from 1.
    open: Vec<File>,
    printed: Vec<u8>,
    frames: Vec<Frame>,
    frame_start: Counters,
}

impl Host {
    fn new(demo: &Timedemo) -> Result<Self> {
        let mut files = demo.files.iter().map(PathBuf::as_path).chain([demo.iwad]);
        ensure!(!files.any(crate::pack::is_compressed), "the peer cannot read a pack");
        let mut host =
            Self { arguments: ["doom", "-nogui", "-nosound"].map(String::from).into(), ..Self::default() };
        host.add("-iwad", [("game.wad".into(), demo.iwad)]);
        host.add(
            "-file",
            demo.files.iter().enumerate().map(|(index, path)| (format!("addon{index}.wad"), &**path)),
        );
        match demo.file() {
            Some(path) => host.add("-timedemo", [("recorded.lmp".into(), path)]),
            None => host.arguments.extend(["-timedemo".into(), demo.demo.into()]),
        }
        ensure!(host.arguments.len() < calls::MOST_ARGUMENTS, "there are too many files");
        Ok(host)
    }

    fn add<'a>(&mut self, option: &str, files: impl IntoIterator<Item = (String, &'a Path)>) {
        for (index, (name, path)) in files.into_iter().enumerate() {
            self.arguments.extend((index == 0).then(|| option.into()));
            self.arguments.push(name.clone());
            self.files.push((name, path.into()));
        }
    }

    fn file(&mut self, handle: u32) -> Result<&mut File> {
        self.open.get_mut((handle as usize).wrapping_sub(1)).context("it uses a file that is not open")
    }

    /// Returns the answer, or `None` at the peer's exit.
    fn serve(
        &mut self,
        machine: &mut Machine,
        [request, first, second, third]: [u32; 4],
    ) -> Result<Option<u32>> {
        const OUTSIDE: &str = "it names a buffer outside PSRAM";
        Ok(Some(match request {
            calls::ARGUMENT => {
                let Some(text) = self.arguments.get(first as usize) else { return Ok(Some(0)) };
                machine.poke(second, text.as_bytes()).context(OUTSIDE).map(|()| 1)?
            }
            calls::OPEN => {
                let text = machine.peek(first, calls::ARGUMENT_BYTES).context(OUTSIDE)?;
                let name = text.split(|&byte| byte == 0).next();
                let known = self.files.iter().find(|(known, _)| name == Some(known.as_bytes()));
                let Some((_, path)) = known else { return Ok(Some(0)) };
                self.open.push(File::open(path)?);
                self.open.len() as u32
            }
            calls::SEEK => {
                let offset = i64::from(second as i32);
                let whence =
                    [SeekFrom::Start(second.into()), SeekFrom::Current(offset), SeekFrom::End(offset)];
                self.file(first)?.seek(whence[third as usize % whence.len()])? as u32
            }
            calls::READ => {
                let mut bytes = Vec::new();
                self.file(first)?.take(third.into()).read_to_end(&mut bytes)?;
                machine.poke(second, &bytes).context(OUTSIDE).map(|()| bytes.len() as u32)?
            }
            calls::PRINT => {
                self.printed.push(first as u8);
                first
            }
            calls::FRAME => {
                let cost = machine.counters() - std::mem::replace(&mut self.frame_start, machine.counters());
                self.frames.push(Frame { cost, loads_level: first != 0 });
                0
            }
            calls::EXIT => return Ok(None),
            _ => bail!("it makes the unknown request {request}"),
        }))
    }
}

pub fn play(demo: &Timedemo) -> Result<Vec<Frame>> {
    let elf = build().context("cannot build the peer")?;
    let mut machine = Machine::boot(&vec![0; RAM_SIZE], Choices::default())?;
    for segment in object::File::parse(&elf[..])?.segments() {
        machine
            .poke(segment.address() as u32, segment.data()?)
            .context("the peer does not fit into PSRAM")?;
    }
    let mut host = Host::new(demo)?;
    let progress = timedemo::progress();
    loop {
        machine.run_until_asleep(PATIENCE).context("the peer stopped")?;
        let mut registers = machine.registers();
        let request = std::array::from_fn(|index| registers[A0 + index]);
        let Some(answer) = host.serve(&mut machine, request).context("the peer failed")? else { break };
        registers[A0] = answer;
        machine.set_registers(registers, machine.pc());
        progress.set_position(host.frames.len() as u64);
    }
    progress.finish_and_clear();
    let printed = String::from_utf8_lossy(&host.printed);
    let last_words = printed.trim_end().lines().last().unwrap_or_default();
    ensure!(last_words.starts_with("timed "), "the peer gave up: {last_words}");
    Ok(host.frames)
}
