//! `roomtone demo`: a built-in scene, whose sounds and room responses are synthesised.

mod responses;
mod sounds;
mod synth;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use roomtone::{Clip, Scene, Simd};

use crate::output::{Output, say};
use crate::render::{Options, render};
use crate::wav::WavWriter;

const SCENE: &str = include_str!("scene.xml");
const SCENE_NAME: &str = "scene.xml";

#[derive(clap::Args)]
pub struct Args {
    /// The WAV file to write [default: demo.wav]
    #[arg(short, long, value_name = "OUT.wav")]
    output: Option<PathBuf>,
    /// Write the scene and its sounds into a folder, and render only if an output is named too
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

/// The name that the scene gives a WAV file, and its channels.
type Asset = (String, Vec<Vec<f32>>);

pub fn run(args: Args) -> Result<()> {
    let assets: Vec<_> = sounds::all().into_iter().chain(responses::all()).collect();
    if let Some(folder) = &args.export {
        export(folder, &assets)?;
        if args.output.is_none() && !args.options.name_an_output() {
            let scene = folder.join(SCENE_NAME);
            say(format!(
                "wrote {0} and {1} WAV files\nedit it, then run: roomtone render {0} -o out.wav",
                scene.display(),
                assets.len()
            ));
            return Ok(());
        }
    }
    let clips = assets
        .into_iter()
        .map(|(name, channels)| Ok((name, Clip::planar(channels, synth::RATE)?)))
        .collect::<Result<HashMap<_, _>>>()?;
    let scene = Scene::parse_with_clips(SCENE, SCENE_NAME, &clips)?;
    render(&scene, "Demo", args.output.as_deref().unwrap_or(Path::new("demo.wav")), &args.options)
}

/// Writes nothing if any of the files is there already: it may hold someone's work.
fn export(folder: &Path, assets: &[Asset]) -> Result<()> {
    for name in [SCENE_NAME].into_iter().chain(assets.iter().map(|(name, _)| name.as_str())) {
        let path = folder.join(name);
        ensure!(
            path.symlink_metadata().is_err(),
            "{} already exists, so nothing was exported; choose another folder",
            path.display()
        );
    }
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let create = |name: &str| Output::create(&folder.join(name), &[] as &[&Path]);
    let mut outputs = Vec::new();
    for (name, channels) in assets {
        let frames = channels[0].len();
        let mut samples = vec![0.0; frames * channels.len()];
        Simd::default().interleave(channels, &mut samples);
        let mut wav = WavWriter::new(create(name)?, channels.len(), synth::RATE, frames as u64)?;
        wav.write(&samples)?;
        outputs.push(wav.finish()?);
    }
    let mut scene = create(SCENE_NAME)?;
    scene.write(SCENE.as_bytes())?;
    outputs.into_iter().chain([scene]).try_for_each(Output::commit)
}
