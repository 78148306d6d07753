//! Whole jobs on files, by wall time.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use roomtone::{Config, Decoder, Engine, Scene, Tier};
use roomtone_benches::{fastest, fft_convolver};
use roomtone_kernels::testkit::{measure, reference};
use roomtone_workloads::timing::micros;
use roomtone_workloads::{Convolution, signals};

use super::{PAR, Venue};
use crate::check::{self, EXACT_DB, PEER_DB};
use crate::race::median;
use crate::table::{Goal, Row};
use crate::zita::{self, Zita};

const RATE: usize = 48_000;
const FRAMES: usize = 600 * RATE;
const MAX_ROUNDS: usize = 3;
/// The smallest and largest partitions that `afir` is tried with. It takes none over 32,768.
const AFIR_PARTITIONS: [[usize; 2]; 4] = [[8_192; 2], [16_384; 2], [32_768; 2], [8_192, 32_768]];

/// `roomtone convolve` against ffmpeg's `afir`, on ten minutes of stereo and a response of `seconds`.
pub fn convolve(name: &str, venue: &Venue, seconds: usize, goal: Goal) -> Result<Vec<Row>> {
    let (program, folder) = (program(venue)?, tempfile::tempdir()?);
    let [input, response, ours, theirs] =
        ["in", "ir", "ours", "theirs"].map(|name| folder.path().join(format!("{name}.wav")));
    let taps = [0, 1].map(|seed| signals::response(seed, seconds * RATE));
    let mut dry = [2, 3].map(|seed| signals::noise(seed, FRAMES));
    write_wav(&input, &dry)?;
    write_wav(&response, &taps)?;

    let roomtone = || {
        let mut command = Command::new(&program);
        command.arg("convolve").args([&input, &response]).args([
            "--simd",
            venue.setup.simd.name(),
            "-o",
        ]);
        time_process(&mut command, &ours)
    };
    let afir = |[least, most]: [usize; 2], length: &str| {
        let tail = taps[0].len() - 1;
        let filter = format!(
            "[0]apad=pad_len={tail}[dry];[dry][1]afir=gtype=none:maxir=60:minp={least}:maxp={most}"
        );
        let mut command = Command::new("ffmpeg");
        command
            .args(["-v", "error", "-nostdin", "-t", length, "-i"])
            .arg(&input)
            .arg("-i")
            .arg(&response);
        time_process(command.args(["-filter_complex", &filter, "-c:a", "pcm_f32le"]), &theirs)
    };
    let trials: Vec<_> =
        AFIR_PARTITIONS.iter().map(|&it| Ok((afir(it, "120")?, it))).collect::<Result<_>>()?;
    let (_, best) = trials.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).context("no trials")?;
    let round = |_| Ok([roomtone()?, afir(best, "600")?]);
    let rounds: Vec<_> = (0..venue.rounds.min(MAX_ROUNDS)).map(round).collect::<Result<_>>()?;

    // The start is checked against a reference, and the whole of each against the other.
    let (ours, theirs, start) = (read_wav(&ours)?, read_wav(&theirs)?, (seconds + 2) * RATE);
    for side in 0..2 {
        let lengths = [ours[side].len(), theirs[side].len()];
        ensure!(
            lengths == [FRAMES + taps[side].len() - 1; 2],
            "the outputs have {lengths:?} frames"
        );
        dry[side].truncate(start);
        check::close(&ours[side][..start], &reference::convolve(&dry[side], &taps[side]), EXACT_DB)
            .context("Roomtone")?;
        // In ffmpeg 5.1, afir's output is exactly twice the convolution.
        let is_doubled = measure::energy(&theirs[side]) > 2.0 * measure::energy(&ours[side]);
        let gain = if is_doubled { 2.0 } else { 1.0 };
        let ours: Vec<_> = ours[side].iter().map(|&sample| gain * f64::from(sample)).collect();
        check::close(&theirs[side], &ours, PEER_DB).context("afir")?;
    }
    let [ours, theirs] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])));
    Ok(vec![Row::new(
        name,
        ours,
        format!("ffmpeg afir (partitions {} to {})", best[0], best[1]),
        theirs,
        goal,
    )])
}

/// Loading a scene with 50 stereo rooms, against reading the same files into a peer's convolvers.
pub fn load(name: &str, venue: &Venue) -> Result<Vec<Row>> {
    const ROOMS: usize = 50;
    let folder = tempfile::tempdir()?;
    let (path, mut xml) = (|room| folder.path().join(format!("{room}.wav")), String::new());
    for room in 0..ROOMS {
        write_wav(&path(room), &signals::room(room, ROOMS, RATE as u32))?;
        xml += &format!("<Reverb name='{room}' filename='{room}.wav'/>");
    }
    let scene = folder.path().join("scene.xml");
    std::fs::write(&scene, format!("<Scene>{xml}</Scene>"))?;

    let read = |room| {
        anyhow::Ok(Convolution { responses: read_wav(&path(room))?, block: 512, calls: vec![512] })
    };
    let middle = read(ROOMS / 2)?;
    let (settings, _) = fastest(fft_convolver::candidates(&middle), fft_convolver::cycle(&middle))?;
    let roomtone = || {
        let (mut engine, _) =
            Engine::new(Config::default().tier(Tier::Best).simd(venue.setup.simd))?;
        engine.load(&Scene::load(&scene)?)?;
        engine.update();
        // Spectra take at least as much as the taps, which average 2 seconds.
        ensure!(
            engine.stats().response_bytes >= ROOMS * 2 * 2 * RATE * 4 * 9 / 10,
            "responses are missing"
        );
        Ok(engine)
    };
    let two_stage = |room| {
        let work = read(room)?;
        let mut candidates = fft_convolver::candidates(&work);
        let chosen = candidates.iter().position(|(name, _)| *name == settings).unwrap_or(0);
        candidates.swap_remove(chosen).1()
    };
    let zita = |room| Zita::new(&read(room)?, zita::MAX_PARTITION, false);
    let round = |_| {
        Ok([
            time(roomtone)?,
            time(|| (0..ROOMS).map(two_stage).collect::<Result<Vec<_>>>())?,
            time(|| (0..ROOMS).map(zita).collect::<Result<Vec<_>>>())?,
        ])
    };
    let rounds: Vec<_> = (0..venue.rounds.min(MAX_ROUNDS)).map(round).collect::<Result<_>>()?;
    let [ours, two_stage, zita] = [0, 1, 2].map(|it| median(rounds.iter().map(|round| round[it])));
    let peer = if zita < two_stage { "zita-convolver" } else { "fft-convolver" };
    Ok(vec![Row::new(name, ours, peer, zita.min(two_stage), PAR)])
}

fn program(venue: &Venue) -> Result<PathBuf> {
    if let Some(path) = &venue.roomtone {
        return Ok(path.clone());
    }
    let this = std::env::current_exe()?;
    let target = this.ancestors().nth(2).context("set ROOMTONE_BIN")?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).args([
        "build",
        "--release",
        "-p",
        "roomtone-cli",
    ]);
    ensure!(cargo.arg("--target-dir").arg(target).status()?.success(), "cannot build roomtone");
    Ok(target.join("release/roomtone"))
}

/// Microseconds, without the time to drop what it made.
fn time<T>(job: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    let _made = black_box(job()?);
    Ok(micros(start.elapsed()))
}

/// `output` is its last argument. An old one is removed first, since that takes time too.
fn time_process(command: &mut Command, output: &Path) -> Result<f64> {
    if output.exists() {
        std::fs::remove_file(output)?;
    }
    let name = command.get_program().display().to_string();
    time(|| {
        let done = command.arg(output).output().with_context(|| format!("cannot run {name}"))?;
        ensure!(done.status.success(), "{name}: {}", String::from_utf8_lossy(&done.stderr));
        Ok(())
    })
}

fn write_wav(path: &Path, [left, right]: &[Vec<f32>; 2]) -> Result<()> {
    let sample_format = hound::SampleFormat::Float;
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: RATE as u32,
        bits_per_sample: 32,
        sample_format,
    };
    let mut wav = hound::WavWriter::create(path, spec)?;
    left.iter()
        .zip(right)
        .flat_map(|(&left, &right)| [left, right])
        .try_for_each(|it| wav.write_sample(it))?;
    Ok(wav.finalize()?)
}

fn read_wav(path: &Path) -> Result<Vec<Vec<f32>>> {
    let mut decoder = Decoder::open(path)?;
    let mut channels = vec![Vec::new(); decoder.channels()];
    while let Some(piece) = decoder.read()? {
        channels
            .iter_mut()
            .zip(piece)
            .for_each(|(channel, piece)| channel.extend_from_slice(piece));
    }
    Ok(channels)
}
