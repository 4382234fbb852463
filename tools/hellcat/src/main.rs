use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match hellcat::Command::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
