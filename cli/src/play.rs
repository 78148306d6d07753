//! `roomtone play`.

#[cfg(any(feature = "playback", windows, target_os = "macos"))]
mod live;

use std::path::PathBuf;

#[cfg(any(feature = "playback", windows, target_os = "macos"))]
pub use live::run;

use crate::engine_args::EngineArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    #[arg(required_unless_present = "list_devices")]
    scene: Option<PathBuf>,
    /// Start again at the end of the timeline
    #[arg(long = "loop")]
    looping: bool,
    /// Apply each saved change to the scene or its files while it plays
    #[arg(long)]
    watch: bool,
    /// The device's id or name [default: the system's]
    #[arg(long)]
    device: Option<String>,
    /// The sound system, such as alsa or jack [default: the system's]
    #[arg(long)]
    host: Option<String>,
    /// List the host's devices, and exit
    #[arg(long)]
    list_devices: bool,
    /// Milliseconds to render ahead of the device
    #[arg(long, value_name = "MS", default_value_t = 50)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=2_000))]
    ahead: u32,
    #[command(flatten)]
    engine: EngineArgs,
}

#[cfg(not(any(feature = "playback", windows, target_os = "macos")))]
pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!(
        "this build cannot play, because playback on Linux needs the ALSA headers. To get it:
  sudo apt install libasound2-dev pkg-config    (Fedora: alsa-lib-devel; Arch: alsa-lib)
  cargo install --path cli --features playback  (in Roomtone's source folder)
`roomtone render SCENE -o OUT.wav` writes the same sound to a file."
    )
}
