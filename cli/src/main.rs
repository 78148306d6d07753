//! The `roomtone` command.
#![forbid(unsafe_code)]

mod bench;
mod check;
mod convolve;
mod demo;
mod engine_args;
mod html;
mod info;
mod interrupt;
mod machine;
mod output;
mod play;
mod progress;
mod render;
mod report;
mod stats;
mod wav;

use std::process::ExitCode;

use clap::Parser;

/// Game audio with rooms: render, play and check scenes, convolve files, and benchmark CPUs.
#[derive(Parser)]
#[command(name = "roomtone", version)]
enum Command {
    /// Render a built-in walk through a small level
    Demo(demo::Args),
    /// Render a scene's timeline to a WAV file
    Render(render::Args),
    /// Play a scene's timeline on a sound device
    Play(play::Args),
    /// Convolve a sound file with an impulse response
    Convolve(convolve::Args),
    /// Report every problem in a scene and its files
    Check(check::Args),
    /// Show the CPU, its SIMD back ends, and the tier that it gets
    Info(info::Args),
    /// Time the kernels and whole scenes on this CPU
    Bench(bench::Args),
    /// Line up the results of `roomtone bench` from several CPUs or versions
    Compare(bench::compare::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Demo(args) => demo::run(args),
        Command::Render(args) => render::run(args),
        Command::Play(args) => play::run(args),
        Command::Convolve(args) => convolve::run(args),
        Command::Check(args) => check::run(args),
        Command::Info(args) => info::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Compare(args) => bench::compare::run(args),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    for line in format!("{error:#}").lines() {
        eprintln!("error: {line}");
    }
    ExitCode::FAILURE
}
