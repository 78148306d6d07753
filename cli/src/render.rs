//! `roomtone render`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use roomtone::{Config, Engine, Player, Scene, Tier};

use crate::engine_args::EngineArgs;
use crate::output::{Output, say};
use crate::progress::Progress;
use crate::report::Recorder;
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
    /// Write a page that shows the rooms, paths, levels, buses and jobs
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl Options {
    /// Whether they ask for a file besides the audio.
    pub fn name_an_output(&self) -> bool {
        self.stats.is_some() || self.report.is_some()
    }
}

pub fn run(args: Args) -> Result<()> {
    let scene = Scene::load(&args.scene)?;
    render(&scene, &args.scene.to_string_lossy(), &args.output, &args.options)
}

/// `name` is what errors and the report call the scene.
pub fn render(scene: &Scene, name: &str, path: &Path, options: &Options) -> Result<()> {
    let seconds =
        scene.duration().with_context(|| format!("{name}: there is no <Timeline> to render"))?;
    // A file must not depend on the machine, so the tier is not detected.
    let defaults =
        Config::default().tier(Tier::Best).offline(true).trace_jobs(options.report.is_some());
    let config = options.engine.config(scene.configure(defaults))?;
    let (rate, channels) = (config.rate, config.speakers.channels());
    let frames = (seconds * f64::from(rate)).round() as u64;

    let inputs: Vec<_> = scene.files().iter().chain(&options.engine.hrtf).collect();
    let audio = Output::create(path, &inputs)?;
    let create = |path: &Option<PathBuf>| {
        path.as_deref().map(|path| Output::create(path, &inputs)).transpose()
    };
    let (mut stats_file, mut report_file) = (create(&options.stats)?, create(&options.report)?);
    Output::check_distinct([&audio].into_iter().chain(&stats_file).chain(&report_file))?;
    let mut wav = WavWriter::new(audio, channels, rate, frames)?;

    let (mut engine, mut renderer) = Engine::new(config)?;
    engine.load(scene)?;
    let mut player = Player::new(scene, &engine);
    let mut tally = Tally::new(&engine, options.engine.threads());
    let mut recorder = report_file.is_some().then(|| Recorder::new(&engine, frames));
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
        let took = updated.elapsed();
        tally.add(&engine, updated - start, took);
        engine.take_stream_error().map_or(Ok(()), Err)?;

        let sample_at = |frame: u64| (frame.clamp(first, engine.now()) - first) as usize * channels;
        let samples = &block[sample_at(wanted.start)..sample_at(wanted.end)];
        wav.write(samples)?;
        if let Some(recorder) = &mut recorder {
            recorder.add(&engine, first, took, samples)?;
        }
        progress.reach(first)?;
    }
    drop(progress);

    let (audio, stats) = (wav.finish()?, tally.finish());
    if let Some(file) = &mut stats_file {
        file.write((serde_json::to_string_pretty(&stats)? + "\n").as_bytes())?;
    }
    if let Some((file, recorder)) = report_file.as_mut().zip(recorder) {
        file.write(recorder.page(name, &engine, &stats)?.as_bytes())?;
    }
    let outputs: Vec<_> = [audio].into_iter().chain(stats_file).chain(report_file).collect();
    let are_files = outputs.iter().all(Output::is_file);
    outputs.into_iter().try_for_each(Output::commit)?;
    if are_files {
        say(format!(
            "wrote {}: {seconds} s of {} at {rate} Hz\n{stats}",
            path.display(),
            renderer.speakers()
        ));
    }
    Ok(())
}
