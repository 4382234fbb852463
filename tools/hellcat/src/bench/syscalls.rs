//! `hellcat bench --syscalls`: has the test app count the instructions of system calls, on the shipped kernel.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use crate::build::{self, TEST_APP};
use crate::firmware::{COMMAND_LINE_BYTES, Firmware};

const RESULT: &str = "bench: ";
const LIMIT: Duration = Duration::from_secs(10);

pub fn measure(image: Option<&Path>, seed: u64) -> Result<Map<String, Value>> {
    let mut firmware = Firmware::load(image)?.starting(&format!("{TEST_APP} bench"))?;
    let end_of_apps = firmware.bytes.len() - COMMAND_LINE_BYTES;
    firmware.bytes.splice(end_of_apps..end_of_apps, build::workspace_app(TEST_APP)?);
    let line = firmware.boot(seed)?.run_until_line(RESULT, LIMIT)?;
    Ok(serde_json::from_str(line.strip_prefix(RESULT).context("the result is garbled")?)?)
}
