//! Looping voices that circle the listener, described so that any engine can play them.

use std::f64::consts::TAU;

use anyhow::Result;
use roomtone::{Bus, Clip, Engine, Play, Reverb, Sound, Tier};

use crate::{Orbit, Scene, Setup, signals};

/// What is done to each voice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Pitch 1.
    Unpitched,
    /// Pitches from 0.5 to 2, by cubic interpolation.
    Cubic,
    /// As `Cubic`, with a low-pass at [`Voices::CUTOFF`].
    Filtered,
    /// As `Cubic`, by sinc interpolation.
    Sinc,
}

impl Style {
    /// Every style.
    pub const ALL: [Self; 4] = [Self::Unpitched, Self::Cubic, Self::Filtered, Self::Sinc];

    /// Its part in the name of a benchmark.
    pub fn name(self) -> &'static str {
        ["unpitched", "cubic", "low-pass", "sinc"][self as usize]
    }
}

/// Buses that the voices are dealt to, each with a reverb of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reverbs {
    /// So many, each with a decay of 2 seconds.
    Synthetic(usize),
    /// So many, with responses of 1 to 3 seconds.
    Convolved(usize),
}

/// A tone with a clip of its own. No two are heard at the same frequency, so the spectrum of a mix
/// shows whether each was played, and at the right pitch.
#[derive(Clone, Copy, Debug)]
pub struct Voice {
    /// The tone in its clip, an even number.
    pub clip_hz: usize,
    /// The tone that is heard.
    pub heard_hz: usize,
    phase: f64,
    angle: f64,
    /// Radians a second.
    speed: f64,
}

impl Voice {
    /// Its playback speed.
    pub fn pitch(&self) -> f64 {
        self.heard_hz as f64 / self.clip_hz as f64
    }

    /// Half a second of mono.
    pub fn samples(&self, rate: u32) -> Vec<f32> {
        signals::tone(self.clip_hz / 2, self.phase, rate as usize / 2)
    }

    /// Its path, a step for each block.
    pub fn orbit(&self, center: [f32; 3], radius: f64, setup: Setup) -> Orbit {
        Orbit::new(center, radius, self.angle, self.speed * setup.period().as_secs_f64())
    }
}

/// Voices in the open.
#[derive(Clone, Debug)]
pub struct Voices {
    /// Each voice.
    pub all: Vec<Voice>,
    /// What is done to them.
    pub style: Style,
    /// Default none.
    pub reverbs: Reverbs,
}

impl Voices {
    /// Metres from the listener.
    pub const DISTANCE: f32 = 4.0;
    /// Metres within which a voice would be at full gain.
    pub const MIN_DISTANCE: f32 = 2.0;
    /// Hertz, for [`Style::Filtered`].
    pub const CUTOFF: f32 = 3_000.0;

    /// Up to 1,024 voices have tones at least 4 Hz apart, from 300 to 4,400 Hz.
    pub fn new(count: usize, style: Style) -> Self {
        let mut random = fastrand::Rng::with_seed(2);
        let voice = |index: usize| {
            let heard_hz = 300 + 4 * (index * 1_024 / count);
            let pitch = 0.5 * 4f64.powf(random.f64());
            // Adding 2 keeps a pitch that rounds to 1 from skipping the resampler.
            let pitched = 2 * (heard_hz as f64 / pitch / 2.0) as usize;
            let pitched = pitched + 2 * usize::from(pitched == heard_hz);
            let clip_hz = if style == Style::Unpitched { heard_hz } else { pitched };
            let (phase, angle, speed) =
                (random.f64(), TAU * random.f64(), 0.2 + 0.4 * random.f64());
            Voice { clip_hz, heard_hz, phase, angle, speed }
        };
        Self { all: (0..count).map(voice).collect(), style, reverbs: Reverbs::Synthetic(0) }
    }

    /// One still voice, 5 kHz at pitch 1.37, for measuring how clean a resampler is.
    pub fn test_tone(style: Style) -> Self {
        let voice = Voice { clip_hz: 5_000, heard_hz: 6_850, phase: 0.0, angle: -1.0, speed: 0.0 };
        Self { all: vec![voice], ..Self::new(0, style) }
    }

    /// Sets [`reverbs`](#structfield.reverbs).
    #[must_use]
    pub fn through(self, reverbs: Reverbs) -> Self {
        Self { reverbs, ..self }
    }

    /// Each voice's gain before distance. It keeps the mix clear of any limiter.
    pub fn volume(&self) -> f32 {
        0.3 / (self.all.len() as f32).sqrt()
    }

    /// How long its [`scene`](Self::scene) has already played.
    pub fn warm_up_seconds(&self) -> f64 {
        if self.reverbs == Reverbs::Synthetic(0) { 0.2 } else { 3.0 }
    }

    /// The voices on Roomtone's engine, warmed up.
    ///
    /// # Errors
    /// If the setup is out of range, or the engine does not run every voice and reverb.
    pub fn scene(&self, setup: Setup) -> Result<Scene> {
        self.crowd(self.all.len(), setup)
    }

    /// As [`scene`](Self::scene), with further emitters of the same sounds at up to ten times the
    /// distance, making `emitters` in all. The voice cap stays at the number of voices.
    ///
    /// # Errors
    /// As for [`scene`](Self::scene).
    pub fn crowd(&self, emitters: usize, setup: Setup) -> Result<Scene> {
        let tier = if self.style == Style::Sinc { Tier::Best } else { Tier::Better };
        let (mut engine, renderer) = Engine::new(setup.config(tier)?.max_voices(self.all.len()))?;
        let (Reverbs::Synthetic(count) | Reverbs::Convolved(count)) = self.reverbs;
        let mut buses = Vec::new();
        for index in 0..count {
            let reverb = engine.add_reverb(match self.reverbs {
                Reverbs::Synthetic(_) => Reverb::synthetic(2.0),
                Reverbs::Convolved(_) => measured(index, count, setup.rate)?,
            })?;
            buses.push(engine.add_bus(Bus::default().reverb(reverb))?);
        }
        let mut sounds = Vec::new();
        for (index, voice) in self.all.iter().enumerate() {
            let mut sound = self.sound(voice, setup.rate)?;
            sound.bus = index.checked_rem(count).map(|bus| buses[bus]);
            sounds.push(engine.add_sound(sound)?);
        }
        let mut playing = Vec::new();
        for (index, (voice, &sound)) in
            self.all.iter().zip(&sounds).cycle().take(emitters).enumerate()
        {
            let further = 9.0 * (index - index % sounds.len()) as f64 / emitters as f64;
            let mut orbit =
                voice.orbit([0.0; 3], f64::from(Self::DISTANCE) * (1.0 + further), setup);
            playing.push((engine.play(sound, Play::at(orbit.advance()))?, orbit));
        }
        Scene::new((engine, renderer), playing, |_| Ok(())).warmed(
            self.warm_up_seconds(),
            sounds.len(),
            count,
        )
    }

    pub(crate) fn sound(&self, voice: &Voice, rate: u32) -> Result<Sound> {
        let sound = Sound::new(Clip::mono(voice.samples(rate), rate)?).looping(true);
        let sound =
            sound.pitch(voice.pitch()).volume(self.volume()).min_distance(Self::MIN_DISTANCE);
        Ok(if self.style == Style::Filtered { sound.low_pass(Self::CUTOFF) } else { sound })
    }
}

/// Untrimmed, since noise has no direct sound to remove.
pub(crate) fn measured(index: usize, count: usize, rate: u32) -> Result<Reverb> {
    Ok(Reverb::measured(Clip::planar(signals::room(index, count, rate).into(), rate)?).trim(false))
}
