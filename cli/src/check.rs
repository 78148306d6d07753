//! `roomtone check`.

use std::path::PathBuf;

use anyhow::Result;
use roomtone::{Config, Engine, Scene};

use crate::output::say;

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    scene: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let scene = Scene::load(&args.scene)?;
    Engine::new(scene.configure(Config::default()))?.0.load(&scene)?;
    // Loading reads only the start of a file that is streamed.
    scene.check_streams()?;
    let timeline = scene
        .duration()
        .map_or("no timeline".into(), |seconds| format!("a timeline of {seconds} s"));
    say(format!(
        "{}: no problems in {} file(s); {timeline}",
        args.scene.display(),
        scene.files().len()
    ));
    Ok(())
}
