//! Presses keys, which are named as in a script and have spaces between them.

use std::time::Duration;

use anyhow::{Context, Result};
use f101_model::Machine;

use crate::run::keyboard::usage_by_name;

/// Each in turn, in no time.
pub fn tap(machine: &mut Machine, keys: &str) -> Result<()> {
    keys.split_whitespace().try_for_each(|key| set(machine, key, true).and(set(machine, key, false)))
}

/// All together.
pub fn hold(machine: &mut Machine, keys: &str, time: Duration) -> Result<()> {
    set(machine, keys, true)?;
    machine.run_for(time)?;
    set(machine, keys, false)
}

pub fn set(machine: &mut Machine, keys: &str, pressed: bool) -> Result<()> {
    for key in keys.split_whitespace() {
        machine.key(usage_by_name(key).with_context(|| format!("there is no key {key}"))?, pressed);
    }
    Ok(())
}
