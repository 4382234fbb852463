use std::io;
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match hellcat::Command::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever read the output, such as `head`, has seen enough.
        Err(error) if is_closed_output(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A broken pipe to anything else comes with a context that names it.
fn is_closed_output(error: &anyhow::Error) -> bool {
    error.chain().count() == 1 && error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe)
}
