//! The tool as people get it, used in a folder outside the checkout. It takes minutes.

mod support;

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use support::{built, wad};
use tempfile::TempDir;

/// Runs a command without what cargo and the checkout's configuration have put in the environment.
fn run(program: impl AsRef<Path>, arguments: &[&str], folder: &Path) -> String {
    let mut command = Command::new(program.as_ref());
    for (name, _) in env::vars().filter(|(name, _)| name.starts_with("HELLCAT_")) {
        command.env_remove(name);
    }
    command
        .args(arguments)
        .current_dir(folder)
        .env("XDG_DATA_HOME", folder.join("data"))
        .stdin(Stdio::null());
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{arguments:?}: {text}");
    text
}

fn plays_and_builds_an_app(hellcat: &Path, folder: &Path) {
    let boot = |file: &str, seconds| {
        run(hellcat, &["run", "--headless", "--fresh", "--seconds", seconds, file], folder)
    };
    assert!(boot(wad("doom1.wad").to_str().unwrap(), "6").contains("sound underruns 0"));
    run(hellcat, &["new", "mine"], folder);
    let manifest = fs::read_to_string(folder.join("mine/Cargo.toml")).unwrap();
    assert!(!manifest.contains(built("..").canonicalize().unwrap().to_str().unwrap()), "{manifest}");
    run(hellcat, &["build", "mine"], folder);
    let console = boot("mine/mine.tab", "1");
    assert!(
        console.contains("launcher: /mine.tab") && !console.contains("error") && !console.contains("fault"),
        "{console}"
    );
}

#[test]
fn from_the_archive() {
    let folder = TempDir::new().unwrap();
    let made = run("make", &["--silent", "-o", "all", "dist"], &built(".."));
    let archive = built("..").join(made.trim());
    run("tar", &["-xzf", archive.to_str().unwrap(), "--strip-components=1"], folder.path());
    plays_and_builds_an_app(&folder.path().join("hellcat"), folder.path());
}

/// This installs the last commit, not the working tree.
#[test]
fn from_a_git_url() {
    let folder = TempDir::new().unwrap();
    let url = format!("file://{}", built("..").canonicalize().unwrap().display());
    run("cargo", &["install", "--quiet", "--git", &url, "--root", ".", "hellcat"], folder.path());
    plays_and_builds_an_app(&folder.path().join("bin/hellcat"), folder.path());
}
