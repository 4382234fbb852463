//! Has cargo compile firmware.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::elf::Place;

const TARGET: &str = "riscv32imac-unknown-none-elf";

/// Only the last step needs these, since it compiles the whole program.
const APP_FLAGS: [&str; 4] =
    ["-Crelocation-model=pie", "-Clink-arg=-pie", "-Clink-arg=-znorelro", "-Clink-arg=-Tapp.ld"];

/// Stable Rust passes the XThead features on, but says this of each, for every crate.
const XTHEAD_WARNING: &str = "unknown and unstable feature specified for `-Ctarget-feature`: `xthead";

pub struct Binary {
    pub name: String,
    pub manifest: PathBuf,
    /// A board's own apps, from `[package.metadata.hellcat]`.
    pub apps: Vec<String>,
}

pub struct Workspace {
    pub binaries: Vec<Binary>,
}

impl Workspace {
    pub fn of(folder: &Path) -> Result<Self> {
        // In a checkout, `make` has done this.
        if let Some(source) = crate::bundle::folder() {
            let status = Command::new("sh").arg(source.join("tools/setup/rv32.sh")).status();
            ensure!(
                status.is_ok_and(|status| status.success()),
                "building needs Rust with its RV32 libraries"
            );
        }
        let mut command = cargo("metadata", &folder.join("Cargo.toml"))?;
        let output = command.args(["--no-deps", "--format-version=1"]).stderr(Stdio::inherit()).output();
        let output = output.context("cannot run cargo")?;
        ensure!(output.status.success(), "cargo cannot read the crate in {}", folder.display());
        let metadata: Value = serde_json::from_slice(&output.stdout)?;
        let binaries = items(&metadata["packages"]).flat_map(|package| {
            items(&package["targets"]).filter(|target| target["kind"][0] == "bin").map(|target| Binary {
                name: text(&target["name"]),
                manifest: text(&package["manifest_path"]).into(),
                apps: items(&package["metadata"]["hellcat"]["apps"]).map(text).collect(),
            })
        });
        Ok(Self { binaries: binaries.collect() })
    }

    pub fn binary(&self, name: &str) -> Result<&Binary> {
        let binary = self.binaries.iter().find(|binary| binary.name == name);
        binary.with_context(|| format!("there is no board or app named {name}"))
    }
}

impl Binary {
    /// Returns the ELF file's bytes.
    pub fn build_kernel(&self, features: &[&str]) -> Result<Vec<u8>> {
        self.build("firmware", features, &[])
    }

    /// Returns the ELF file's bytes. With no place, the app is position-independent.
    pub fn build_app(&self, place: Option<Place>) -> Result<Vec<u8>> {
        let Some(Place { code, ram_start, ram_end }) = place else {
            return self.build("firmware", &[], &APP_FLAGS);
        };
        let symbols = [("_code_start", code), ("_ram_start", ram_start), ("_ram_end", ram_end)];
        let [code, start, end] =
            symbols.map(|(name, value)| format!("-Clink-arg=--defsym={name}={value:#x}"));
        self.build("in-place", &[], &[&code, &start, &end, "-Clink-arg=-Tin_place.ld"])
    }

    fn build(&self, profile: &str, features: &[&str], flags: &[&str]) -> Result<Vec<u8>> {
        let mut cargo = cargo("rustc", &self.manifest)?
            .args(["--quiet", "--bin", &self.name, "--target", TARGET, "--profile", profile])
            .args(["--message-format=json", "--features", &features.join(","), "--"])
            .args(flags)
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot run cargo")?;
        let (mut executable, mut announced) = (None, false);
        for line in BufReader::new(cargo.stdout.take().context("cargo has no output")?).lines() {
            let event: Value = serde_json::from_str(&line?)?;
            if event["fresh"] == false && !std::mem::replace(&mut announced, true) {
                eprintln!("Building {}", self.name);
            }
            if !text(&event["message"]["message"]).starts_with(XTHEAD_WARNING) {
                eprint!("{}", text(&event["message"]["rendered"]));
            }
            executable = event["executable"].as_str().map(PathBuf::from).or(executable);
        }
        let built = cargo.wait()?.success();
        Ok(fs::read(executable.filter(|_| built).with_context(|| format!("{} did not build", self.name))?)?)
    }
}

/// Runs in Hellcat's checkout, whose configuration names the target's features and libraries.
fn cargo(subcommand: &str, manifest: &Path) -> Result<Command> {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| OsString::from("cargo")));
    ensure!(super::source().is_dir(), "building needs Hellcat's source in {}", super::source().display());
    // The variable would replace the configuration's flags.
    command.current_dir(super::source()).env_remove("RUSTFLAGS");
    command.arg(subcommand).arg("--manifest-path").arg(std::path::absolute(manifest)?);
    Ok(command)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
