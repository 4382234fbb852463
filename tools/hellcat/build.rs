//! Puts the board's image, and the sources that apps are built against, inside a tool that will leave the
//! checkout. `HELLCAT_BUNDLE` says how:
//!
//! - `no`, as the checkout's cargo configuration has it: not at all. The tool uses the checkout.
//! - an image's path, as `make dist` has it: with that image.
//! - unset, as under `cargo install --git`, which ignores that configuration: with an image that is built
//!   here by the same steps as in `make`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const IMAGE: &str = "out/yuzukineko.bin";
const SOURCES: [&str; 10] = [
    ".cargo/config.toml",
    "Cargo.toml",
    "Cargo.lock",
    "apps",
    "boards",
    "capsules",
    "chips",
    "docs",
    "kernel",
    "tools",
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=HELLCAT_BUNDLE");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let mut files = Vec::new();
    let setting = env::var_os("HELLCAT_BUNDLE");
    if setting.as_ref().is_none_or(|setting| setting != "no") {
        let checkout = env::current_dir()?.join("../..");
        for name in SOURCES {
            println!("cargo::rerun-if-changed=../../{name}");
            collect(&checkout, name.into(), &mut files)?;
        }
        let image =
            setting.map_or_else(|| build_image(&files, &out.join("source")), |path| Ok(path.into()))?;
        files.push((IMAGE.into(), image));
    }

    let (mut table, mut hasher) = (String::new(), DefaultHasher::new());
    for (name, path) in &files {
        (name, fs::read(path)?).hash(&mut hasher);
        table += &format!("({name:?}, include_bytes!({path:?})),\n");
    }
    println!("cargo::rustc-env=HELLCAT_BUNDLE_HASH={:016x}", hasher.finish());
    fs::write(out.join("bundle.rs"), format!("&[{table}]"))
}

/// Adds each file's name within the checkout, and its path.
fn collect(checkout: &Path, name: PathBuf, files: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
    let path = checkout.join(&name);
    if path.is_file() {
        files.push((name, path));
    } else if !name.ends_with("target") {
        let mut children =
            fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        children.sort();
        children.into_iter().try_for_each(|child| collect(checkout, name.join(child), files))?;
    }
    Ok(())
}

/// Builds in a copy, since a build script may write nowhere else. There the configuration applies again.
fn build_image(files: &[(PathBuf, PathBuf)], copy: &Path) -> io::Result<PathBuf> {
    for (name, path) in files {
        fs::create_dir_all(copy.join(name).with_file_name(""))?;
        fs::copy(path, copy.join(name))?;
    }
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", r#"sh tools/setup/rv32.sh; "$CARGO" run --quiet --locked --package hellcat -- image"#]);
    shell.current_dir(copy).env("CARGO_TARGET_DIR", copy.join("target")).env("HELLCAT_BUNDLE", "no");
    // These would replace the configuration's flags.
    shell.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS").stdout(io::stderr());
    shell
        .status()?
        .success()
        .then(|| copy.join(IMAGE))
        .ok_or_else(|| io::Error::other("the firmware did not build"))
}
