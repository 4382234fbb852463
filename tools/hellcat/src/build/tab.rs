//! Tock application bundles: tar files with a TBF for each architecture.

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use kernel::loader::LoadError;
use kernel::tbf::Header;

/// `name` is one that a TBF may have.
pub fn pack(name: &str, tbf: &[u8]) -> Result<Vec<u8>> {
    let metadata = format!("tab-version = 1\nname = \"{name}\"\nminimum-tock-kernel-version = \"2.0\"\n");
    let mut bundle = tar::Builder::new(Vec::new());
    for (path, content) in [("metadata.toml", metadata.as_bytes()), ("rv32imac.tbf", tbf)] {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        bundle.append_data(&mut header, path, content)?;
    }
    Ok(bundle.into_inner()?)
}

/// Reads a TBF file, or the first RV32 one in a bundle.
pub fn read_app(path: &Path) -> Result<Vec<u8>> {
    let read = || -> Result<_> {
        let bytes = fs::read(path)?;
        let is_bundle = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tab"));
        let tbf = if is_bundle { unpack(&bytes)? } else { bytes };
        let header = Header::parse(&tbf)?;
        header.name()?;
        header.layout()?;
        Ok(tbf.get(..header.total_len()).ok_or(LoadError::Truncated)?.to_vec())
    };
    read().with_context(|| format!("cannot use the app {}", path.display()))
}

fn unpack(bundle: &[u8]) -> Result<Vec<u8>> {
    for entry in tar::Archive::new(bundle).entries()? {
        let mut entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if (name.starts_with("rv32") || name.starts_with("riscv32")) && name.ends_with(".tbf") {
            let mut tbf = Vec::new();
            entry.read_to_end(&mut tbf)?;
            return Ok(tbf);
        }
    }
    bail!("it has no TBF for RV32")
}
