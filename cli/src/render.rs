//! `roomtone render`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use roomtone::{Config, Engine, Player, Scene, Tier};

use crate::engine_args::EngineArgs;
use crate::output::{Output, say};
use crate::progress::Progress;
use crate::stats::Tally;
use crate::wav::WavWriter;

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    scene: PathBuf,
    /// The WAV file to write
    #[arg(short, long, value_name = "OUT.wav")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    engine: EngineArgs,
    /// Write timings and counters as JSON
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let scene = Scene::load(&args.scene)?;
    let seconds = scene
        .duration()
        .with_context(|| format!("{}: there is no <Timeline> to render", args.scene.display()))?;
    render(&scene, seconds, &args.output, &args.options)
}

pub fn render(scene: &Scene, seconds: f64, path: &Path, options: &Options) -> Result<()> {
    // A file must not depend on the machine, so the tier is not detected.
    let config =
        options.engine.config(scene.configure(Config::default().tier(Tier::Best).offline(true)))?;
    let (rate, channels) = (config.rate, config.speakers.channels());
    let frames = (seconds * f64::from(rate)).round() as u64;

    let inputs: Vec<_> = scene.files().iter().chain(&options.engine.hrtf).collect();
    let audio = Output::create(path, &inputs)?;
    let mut stats_file =
        options.stats.as_deref().map(|path| Output::create(path, &inputs)).transpose()?;
    Output::check_distinct([&audio].into_iter().chain(&stats_file))?;
    let mut wav = WavWriter::new(audio, channels, rate, frames)?;

    let (mut engine, mut renderer) = Engine::new(config)?;
    engine.load(scene)?;
    let mut player = Player::new(scene, &engine);
    let mut tally = Tally::new(&engine, options.engine.threads());
    let mut progress = Progress::new("rendering", frames);
    let mut block = vec![0.0; channels * renderer.block()];
    // The limiter's delay is cut off the front.
    let wanted = renderer.latency() as u64..renderer.latency() as u64 + frames;
    while engine.now() < wanted.end {
        let (first, start) = (engine.now(), Instant::now());
        player.advance(&mut engine)?;
        engine.update();
        let updated = Instant::now();
        renderer.render(&mut block);
        tally.add(&engine, updated - start, updated.elapsed());
        engine.take_stream_error().map_or(Ok(()), Err)?;

        let sample_at = |frame: u64| (frame.clamp(first, engine.now()) - first) as usize * channels;
        wav.write(&block[sample_at(wanted.start)..sample_at(wanted.end)])?;
        progress.reach(first)?;
    }
    drop(progress);

    let (audio, stats) = (wav.finish()?, tally.finish());
    if let Some(file) = &mut stats_file {
        file.write((serde_json::to_string_pretty(&stats)? + "\n").as_bytes())?;
    }
    let is_file = audio.is_file();
    [audio].into_iter().chain(stats_file).try_for_each(Output::commit)?;
    if is_file {
        say(format!(
            "wrote {}: {seconds} s of {} at {rate} Hz\n{stats}",
            path.display(),
            renderer.speakers()
        ));
    }
    Ok(())
}
