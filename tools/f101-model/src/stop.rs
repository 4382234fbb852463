//! Why the machine stops.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// The software did something that would fail on silicon, or that the model cannot vouch for.
    #[error("violation: {0}")]
    Violation(String),
    #[error("a watchdog reset the chip")]
    Reset,
    #[error("the power was cut")]
    PowerCut,
    /// The machine can go on from this.
    #[error("the core is at a breakpoint")]
    Breakpoint,
    /// The caller's time limit passed. The machine can go on from this too.
    #[error("gave up waiting for {0}")]
    TimedOut(String),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause} (pc {pc:#010x}, at {:.3} ms)", time.as_secs_f64() * 1e3)]
pub struct Stop {
    pub cause: Cause,
    pub pc: u32,
    pub time: Duration,
}

pub type Checked<T = ()> = Result<T, Cause>;

impl Cause {
    /// Says in which register or activity a violation happened.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Violation(what) => Self::Violation(format!("{place}: {what}")),
            other => other,
        }
    }
}

/// Returns with a violation.
macro_rules! violation {
    ($($message:tt)*) => {
        return Err($crate::stop::Cause::Violation(format!($($message)*)).into())
    };
}

/// Returns with a violation unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            $crate::stop::violation!($($message)*);
        }
    };
}

pub(crate) use {require, violation};
