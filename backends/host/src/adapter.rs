//! From a source's rate and layout to a host's.

use roomtone::kernels::{Cursor, Error, Interpolation, MAX_CHANNELS, Planar, Remix, Resampler};
use roomtone::{Renderer, Result, Simd, Speakers};

/// Frames converted at a time.
const CHUNK: usize = 256;
/// The resampler rounds alike only for calls that start on a multiple of this.
const GROUP: usize = 16;
const REACH: usize = Resampler::REACH;
const WINDOW: usize = (CHUNK + 2 * GROUP) * Cursor::MAX_STEP as usize + 2 * REACH + 2;

/// Endless audio at one rate and layout. A [`Renderer`] is one.
pub trait Source: Send + 'static {
    /// Frames a second. It must not change.
    fn rate(&self) -> u32;
    /// The layout. It must not change.
    fn speakers(&self) -> Speakers;
    /// Overwrites one buffer for each speaker, all of one length. Runs on the audio thread.
    fn fill(&mut self, channels: &mut [&mut [f32]]);
}

impl Source for Renderer {
    fn rate(&self) -> u32 {
        self.rate()
    }

    fn speakers(&self) -> Speakers {
        self.speakers()
    }

    fn fill(&mut self, channels: &mut [&mut [f32]]) {
        self.render_planar(channels);
    }
}

/// Plays a source at another rate, through a sinc, and on other speakers, through a [`Remix`].
///
/// Where rate and layout match, the samples pass unchanged. It adds no delay, but when it resamples
/// it reads [`Resampler::REACH`] frames ahead.
///
/// ```
/// use roomtone::{Config, Engine, Speakers};
///
/// let (_engine, renderer) = Engine::new(Config::default())?;
/// let mut adapter = roomtone_host::Adapter::new(renderer);
/// adapter.set_rate(44_100)?;
/// adapter.set_speakers(Speakers::Mono);
/// let mut mono = [1.0; 441];
/// adapter.render(441, |done, channels| {
///     mono[done..][..channels[0].len()].copy_from_slice(channels[0]);
/// });
/// assert_eq!(mono, [0.0; 441]);
/// # Ok::<(), roomtone::Error>(())
/// ```
pub struct Adapter<S = Renderer> {
    source: S,
    /// The source's frames round the cursor, of which `filled` are valid.
    window: Planar,
    filled: usize,
    /// At the start of a group, of which `delivered` frames have been made already.
    cursor: Cursor,
    delivered: usize,
    resampler: Resampler,
    resampled: Planar,
    remix: Option<(Remix, Planar)>,
}

impl<S: Source> Adapter<S> {
    /// Starts at the source's own rate and layout.
    pub fn new(source: S) -> Self {
        let channels = source.speakers().channels();
        Self {
            source,
            window: Planar::new(channels, WINDOW),
            filled: REACH,
            cursor: Cursor::new(REACH as f64, 1.0),
            delivered: 0,
            resampler: Resampler::new(Simd::default(), Interpolation::Sinc),
            resampled: Planar::new(channels, CHUNK + GROUP),
            remix: None,
        }
    }

    /// What it plays.
    pub fn source(&self) -> &S {
        &self.source
    }

    /// Gives the source back.
    pub fn into_source(self) -> S {
        self.source
    }

    /// Carries on from the same place at another rate. It does not allocate.
    ///
    /// # Errors
    /// If `rate` is under a sixteenth of the source's.
    pub fn set_rate(&mut self, rate: u32) -> Result<()> {
        let own = f64::from(self.source.rate());
        let lowest = (own / Cursor::MAX_STEP).ceil().max(1.0);
        Error::check_range("the output's rate", rate, lowest..=f64::from(u32::MAX))?;
        let position = self.cursor.advanced(std::mem::take(&mut self.delivered)).position();
        let step = own / f64::from(rate);
        // Only from a whole frame can the samples pass unchanged.
        self.cursor = Cursor::new(if step == 1.0 { position.round() } else { position }, step);
        Ok(())
    }

    /// Changes the layout of the output. It allocates.
    pub fn set_speakers(&mut self, speakers: Speakers) {
        let own = self.source.speakers();
        self.remix = (own != speakers).then(|| {
            (Remix::new(Simd::default(), own, speakers), Planar::new(speakers.channels(), CHUNK))
        });
    }

    /// Passes `frames` to `write` in pieces, each with the count of frames before it and a buffer
    /// for each speaker. It does not allocate, and the output does not depend on the calls' lengths.
    pub fn render(&mut self, frames: usize, mut write: impl FnMut(usize, &[&[f32]])) {
        for done in (0..frames).step_by(CHUNK) {
            let len = CHUNK.min(frames - done);
            self.resample(len);
            let mut output = &self.resampled;
            if let Some((remix, mixed)) = &mut self.remix {
                let (from, to) = (output.channels(), mixed.channels());
                remix.process(&heads(output, len)[..from], &mut parts(mixed, 0, len)[..to]);
                output = mixed;
            }
            write(done, &heads(output, len)[..output.channels()]);
        }
    }

    fn resample(&mut self, len: usize) {
        let (cursor, channels) = (self.cursor, self.window.channels());
        let (skipped, len) = (self.delivered, self.delivered + len);
        self.delivered = len % GROUP;
        let next = cursor.advanced(len - self.delivered);
        let needed = cursor.advanced(len).frame() as usize
            + if cursor.is_verbatim() { 0 } else { REACH + 1 };
        if needed > self.filled {
            self.source.fill(&mut parts(&mut self.window, self.filled, needed)[..channels]);
            self.filled = needed;
        }
        let spent = next.frame() as usize - REACH;
        for (window, output) in self.window.iter_mut().zip(self.resampled.iter_mut()) {
            if cursor.is_verbatim() {
                output[..len].copy_from_slice(&window[cursor.frame() as usize..][..len]);
            } else {
                self.resampler.process(window, cursor, &mut output[..len]);
            }
            output.copy_within(skipped..len, 0);
            window.copy_within(spent..self.filled, 0);
        }
        self.filled -= spent;
        self.cursor = next.shifted(-(spent as i64));
    }
}

fn heads(planar: &Planar, len: usize) -> [&[f32]; MAX_CHANNELS] {
    let mut channels = planar.iter();
    std::array::from_fn(|_| channels.next().map_or(&[][..], |channel| &channel[..len]))
}

fn parts(planar: &mut Planar, start: usize, end: usize) -> [&mut [f32]; MAX_CHANNELS] {
    let mut channels = planar.iter_mut();
    std::array::from_fn(|_| channels.next().map_or(&mut [][..], |channel| &mut channel[start..end]))
}
