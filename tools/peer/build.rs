//! Compiles doomgeneric's C with the vendor's settings. `tools/setup/peer.sh` provides the compiler.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const FLAGS: [&str; 11] = [
    "--target=riscv32-unknown-elf",
    "-march=rv32imac_xtheadba_xtheadbb_xtheadbs_xtheadcondmov_xtheadmemidx_xtheadmempair",
    "-mabi=ilp32",
    "-O2",
    "-fno-strict-aliasing",
    "-ffunction-sections",
    "-std=gnu99",
    "-w",
    "-DCMAP256",
    "-DDOOMGENERIC_RESX=320",
    "-DDOOMGENERIC_RESY=200",
];
/// Parts of file names that belong to other platforms.
const LEFT_OUT: [&str; 6] = ["doomgeneric_", "allegro", "sdl", "icon", "gusconf", "mus2mid"];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn source_folder() -> Result<PathBuf> {
    let output =
        Command::new(env::var("CARGO")?).args(["metadata", "--format-version=1", "--locked"]).output()?;
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let package =
        metadata["packages"].as_array().into_iter().flatten().find(|it| it["name"] == "doomgeneric");
    let manifest =
        package.and_then(|it| it["manifest_path"].as_str()).ok_or("cargo does not know doomgeneric")?;
    Ok(Path::new(manifest).with_file_name("doomgeneric/doomgeneric"))
}

fn main() -> Result<()> {
    let (here, out) = (env::current_dir()?, PathBuf::from(env::var("OUT_DIR")?));
    let tools = here.join("../../.cache/peer");
    let mut sources: Vec<PathBuf> =
        fs::read_dir(source_folder()?)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    sources.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".c") && !LEFT_OUT.iter().any(|part| name.contains(part))
    });
    sources.sort();
    let mut clang = Command::new(tools.join("clang"));
    clang.args(FLAGS).arg("-isystem").arg(tools.join("picolibc/include")).arg("-c").args(&sources);
    if !clang.current_dir(&out).status()?.success() {
        return Err("clang failed".into());
    }

    for name in sources.iter().filter_map(|source| source.file_name()) {
        println!("cargo::rustc-link-arg={}", out.join(name).with_extension("o").display());
    }
    // Named as a library, it comes before Rust's own `memcpy`, which is slower.
    println!("cargo::rustc-link-search={}", tools.join("picolibc/lib/release/rv32imac/ilp32").display());
    println!("cargo::rustc-link-lib=c");
    println!("cargo::rustc-link-arg=-T{}", here.join("layout.ld").display());
    println!("cargo::rerun-if-changed=layout.ld");
    Ok(())
}
