//! `roomtone convolve`. Decoding, convolving and writing overlap, each on a thread.

use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::{Context, Result, bail, ensure};
use roomtone::kernels::{
    Convolver, Emphasis, ImpulseResponse, MAX_BLOCK, MAX_TAPS, Ramp, ResponseOptions, Routing,
};
use roomtone::{Clip, Decoder, Simd};

use crate::engine_args::count;
use crate::output::Output;
use crate::progress::Progress;
use crate::wav::WavWriter;

/// Frames passed from thread to thread at a time, at least.
const PIECE: usize = 1 << 15;

#[derive(clap::Args)]
pub struct Args {
    /// The sound: WAV, FLAC, Ogg Vorbis or MP3
    input: PathBuf,
    /// The impulse response, which is converted to the sound's rate
    ir: PathBuf,
    /// The WAV file to write, with the whole tail
    #[arg(short, long, value_name = "OUT.wav")]
    output: PathBuf,
    /// Read a four-channel response as LL, LR, RL, RR
    #[arg(long)]
    true_stereo: bool,
    /// The share of the output that is wet, from 0 to 1
    #[arg(long, default_value_t = 1.0, value_parser = number(0.0, 1.0))]
    mix: f32,
    /// Scale the output so that it peaks at 1
    #[arg(long)]
    normalize: bool,
    /// Cut the response's tail, losing at most this much of its energy, such as -50 [default: exact]
    #[arg(long, value_name = "DB", allow_negative_numbers = true, value_parser = number(-400.0, 0.0))]
    threshold: Option<f32>,
    /// Frames convolved at a time [default: the fastest for the response]
    #[arg(long, value_parser = count(1..=MAX_BLOCK))]
    block: Option<usize>,
    /// SIMD back end; `roomtone info` lists this CPU's
    #[arg(long, default_value = "auto")]
    simd: Simd,
}

fn number(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        text.parse()
            .ok()
            .filter(|it| (least..=most).contains(it))
            .ok_or(format!("must be a number from {least} to {most}"))
    }
}

struct Job<'a> {
    args: &'a Args,
    convolver: Convolver,
    emphasis: Option<Emphasis>,
    block: usize,
    /// The output is longer than the input by this much.
    tail: usize,
    expected_frames: u64,
}

pub fn run(args: Args) -> Result<()> {
    let input = Decoder::open(&args.input)?;
    let mut job = Job::new(&args, &input)?;
    let output = Output::create(&args.output, &[&args.input, &args.ir])?;
    let mut wav =
        WavWriter::new(output, job.convolver.outputs(), input.rate(), job.expected_frames)?;

    let mut peak = 0f32;
    if args.normalize {
        // Convolving twice takes less than holding the whole output would.
        job.stream(Decoder::open(&args.input)?, "measuring", |samples| {
            peak = peak.max(args.simd.meter(samples).peak);
            Ok(())
        })?;
    }
    job.stream(input, "convolving", |samples| {
        if peak.is_normal() {
            samples.iter_mut().for_each(|sample| *sample /= peak);
        }
        wav.write(samples)
    })?;
    wav.finish()?.commit()
}

impl<'a> Job<'a> {
    fn new(args: &'a Args, input: &Decoder) -> Result<Self> {
        let (ir, name) = (Decoder::open(&args.ir)?, args.ir.display());
        let routing = match (input.channels(), ir.channels(), args.true_stereo) {
            (1 | 2, 4, true) => Routing::Matrix(2),
            (ours, theirs, true) => {
                bail!(
                    "--true-stereo needs a mono or stereo sound and a response of 4 channels; {} has {ours} and {name} has {theirs}",
                    args.input.display()
                )
            }
            (1, _, _) => Routing::FanOut,
            (ours, 1, _) => Routing::Shared(ours),
            (ours, theirs, _) if ours == theirs => Routing::Parallel,
            (ours, theirs, _) => {
                let hint = if (ours, theirs) == (2, 4) {
                    "; if the response is LL, LR, RL, RR, pass --true-stereo"
                } else {
                    ""
                };
                bail!(
                    "{} has {ours} channels and {name} has {theirs}, but they must match or one be mono{hint}",
                    args.input.display()
                )
            }
        };
        let taps_per_frame = ir.channels() as f64 * f64::from(input.rate()) / f64::from(ir.rate());
        let check_length = |frames: u64| {
            ensure!(
                frames as f64 * taps_per_frame <= MAX_TAPS as f64,
                "{name}: a response may not have over {MAX_TAPS} samples"
            );
            Ok(())
        };
        check_length(ir.frames().unwrap_or(0))?;
        let ir = ir.into_clip()?;
        check_length(ir.frames() as u64)?;
        let mut taps = ir.to_response(input.rate())?;
        let tail = taps[0].len() - 1;
        // A threshold is judged on the response as it is.
        let emphasis = args.threshold.is_none().then(|| Emphasis::offset_in(&mut taps)).flatten();

        let block = args.block.unwrap_or((tail / 4).next_power_of_two().clamp(4_096, MAX_BLOCK));
        let options = ResponseOptions { block, threshold_db: args.threshold, simd: args.simd };
        let response =
            ImpulseResponse::with_options(&taps, options).with_context(|| name.to_string())?;
        // The header comes first, and a pipe gives no chance to mend it.
        let count = || Clip::stream(&args.input).map(|clip| clip.frames() as u64);
        let expected_frames = input.frames().map_or_else(count, Ok)?.saturating_add(tail as u64);
        Ok(Self {
            args,
            convolver: Convolver::with_routing(&response, routing)?,
            emphasis,
            block,
            tail,
            expected_frames,
        })
    }

    /// Passes the whole output to `sink`, interleaved, a piece at a time.
    fn stream(
        &mut self,
        input: Decoder,
        label: &'static str,
        mut sink: impl FnMut(&mut [f32]) -> Result<()>,
    ) -> Result<()> {
        self.convolver.reset();
        let mut progress =
            Progress::new(label, self.expected_frames * self.convolver.outputs() as u64);
        let (args, piece, tail) = (self.args, PIECE.next_multiple_of(self.block), self.tail);
        let mut filters = Vec::from_iter(self.emphasis).repeat(input.channels());
        std::thread::scope(|scope| {
            let ((send_dry, dry), (send_wet, wet)) = (sync_channel(4), sync_channel(4));
            let decoding = scope.spawn(move || decode(args, input, piece, tail, send_dry));
            scope.spawn(move || {
                dry.into_iter().try_for_each(|dry: Vec<_>| {
                    send_wet.send(self.convolve(&dry, &mut filters)).ok()
                })
            });
            let mut done = 0;
            for mut samples in wet {
                sink(&mut samples)?;
                done += samples.len() as u64;
                progress.reach(done)?;
            }
            decoding
                .join()
                .unwrap_or_else(|_| bail!("{}: the decoder failed", args.input.display()))
        })
    }

    fn convolve(&mut self, dry: &[Vec<f32>], filters: &mut [Emphasis]) -> Vec<f32> {
        let mut filtered = dry[..filters.len()].to_vec();
        filters.iter_mut().zip(&mut filtered).for_each(|(filter, samples)| filter.process(samples));
        let fed = if filters.is_empty() { dry } else { &filtered };
        let (frames, simd, mix) = (dry[0].len(), self.args.simd, self.args.mix);
        let mut wet = vec![vec![0.0; frames]; self.convolver.outputs()];
        for start in (0..frames).step_by(self.block) {
            let range = start..frames.min(start + self.block);
            let inputs: Vec<_> = fed
                .iter()
                .cycle()
                .take(self.convolver.inputs())
                .map(|it| &it[range.clone()])
                .collect();
            let mut outputs: Vec<_> = wet.iter_mut().map(|it| &mut it[range.clone()]).collect();
            self.convolver.process_channels(&inputs, &mut outputs);
        }
        for (wet, dry) in wet.iter_mut().zip(dry.iter().cycle()).filter(|_| mix < 1.0) {
            simd.scale(wet, Ramp::constant(mix));
            simd.mix(dry, Ramp::constant(1.0 - mix), wet);
        }
        let mut interleaved = vec![0.0; frames * wet.len()];
        simd.interleave(&wet, &mut interleaved);
        interleaved
    }
}

/// Sends the input, and then `tail` frames of silence, in pieces of `piece` frames.
fn decode(
    args: &Args,
    mut input: Decoder,
    piece: usize,
    mut tail: usize,
    pieces: SyncSender<Vec<Vec<f32>>>,
) -> Result<()> {
    let mut pending = vec![Vec::new(); input.channels()];
    let mut has_ended = false;
    while !has_ended || tail > 0 || !pending[0].is_empty() {
        pending.iter_mut().for_each(|channel| channel.reserve(piece + 8_192));
        while pending[0].len() < piece && !has_ended {
            let decoded = input.read()?;
            has_ended = decoded.is_none();
            for (channel, decoded) in pending.iter_mut().zip(decoded.into_iter().flatten()) {
                let is_sane =
                    decoded.iter().fold(true, |sane, sample| sane & (sample.abs() <= 1e15));
                ensure!(
                    is_sane,
                    "{}: it holds a sample that is NaN, infinite or absurdly large",
                    args.input.display()
                );
                channel.extend_from_slice(decoded);
            }
        }
        let silence = tail.min(piece.saturating_sub(pending[0].len()));
        pending.iter_mut().for_each(|channel| channel.resize(channel.len() + silence, 0.0));
        tail -= silence;
        let rest =
            pending.iter_mut().map(|channel| channel.split_off(piece.min(channel.len()))).collect();
        if pieces.send(std::mem::replace(&mut pending, rest)).is_err() {
            break;
        }
    }
    Ok(())
}
