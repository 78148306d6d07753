use std::ops::Range;

use crate::error::{check, check_count, check_cutoff, check_gain, check_pitch, check_seconds};
use crate::limits::{MAX_COORDINATE, MAX_EMITTERS, MAX_LAYERS};
use crate::{BusId, Clip, Error, Result};

/// What happens when a sound already has its most instances. Instances out of earshot take no
/// place. A loop that loses is never lost: it waits as a virtual voice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limit {
    /// The new instance does not play.
    #[default]
    Reject,
    /// The oldest instance gives way.
    Oldest,
    /// The quietest instance gives way.
    Quietest,
    /// Further loops add their volume to one that is playing, and pull it their way.
    Merge,
}

/// One of the clips that a sound plays at once, in step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// Each instance picks one at random, never the same twice running.
    pub clips: Vec<Clip>,
    /// Default 1.
    pub volume: f32,
    /// Silent at the first zoom and full at the second, on a log scale.
    pub zoom_fade_in: Option<[f32; 2]>,
    /// Full at the first zoom and silent at the second, on a log scale.
    pub zoom_fade_out: Option<[f32; 2]>,
    /// The first frame of the loop. Default the clip's own, or 0.
    pub loop_start: Option<usize>,
    /// The frame after the loop's last. Default the clip's own, or its length.
    pub loop_end: Option<usize>,
}

setters!(Layer {
    volume: f32,
    zoom_fade_in: [f32; 2] => Some,
    zoom_fade_out: [f32; 2] => Some,
    loop_start: usize => Some,
    loop_end: usize => Some,
});

impl Layer {
    /// A layer that picks from `clips`.
    pub fn random(clips: impl IntoIterator<Item = Clip>) -> Self {
        let clips = clips.into_iter().collect();
        Self {
            clips,
            volume: 1.0,
            zoom_fade_in: None,
            zoom_fade_out: None,
            loop_start: None,
            loop_end: None,
        }
    }

    pub(crate) fn loop_of(&self, clip: &Clip) -> Range<usize> {
        let marked = clip.loop_points().unwrap_or(0..clip.frames());
        self.loop_start.unwrap_or(marked.start)..self.loop_end.unwrap_or(marked.end)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_gain("volume", self.volume)?;
        check_zoom_fades([self.zoom_fade_in, self.zoom_fade_out])?;
        if self.clips.is_empty() {
            return Err(Error::invalid("a layer needs a clip"));
        }
        for clip in &self.clips {
            let (Range { start, end }, frames) = (self.loop_of(clip), clip.frames());
            if start >= end || end > frames {
                return Err(Error::invalid(format!(
                    "the loop from {start} to {end} is not within the clip's {frames} frames"
                )));
            }
        }
        Ok(())
    }
}

impl From<Clip> for Layer {
    fn from(clip: Clip) -> Self {
        Self::random([clip])
    }
}

/// How something sounds, each time that it is [played](crate::Engine::play).
///
/// ```
/// use roomtone::{Clip, Layer, Sound};
///
/// # let (crack, boom) = (Clip::mono(vec![0.1], 48_000)?, Clip::mono(vec![0.1], 48_000)?);
/// let cannon = Sound::new(Layer::from(crack).zoom_fade_out([2.0, 8.0]))
///     .layer(Layer::from(boom).zoom_fade_out([20.0, 100.0]))
///     .max_instances(4)
///     .shake(0.3);
/// assert_eq!(cannon.layers.len(), 2);
/// # Ok::<(), roomtone::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// What it plays. Each layer takes a voice.
    pub layers: Vec<Layer>,
    /// Default the master.
    pub bus: Option<BusId>,
    /// Default 1.
    pub volume: f32,
    /// Speed, up to 16. Default 1.
    pub pitch: f64,
    /// Semitones added to the pitch. Default 0.
    pub semitone_change: f64,
    /// From -1 (left) to 1 (right), when it has no position. Default 0.
    pub pan: f32,
    /// A cutoff in hertz. Default none (infinity).
    pub low_pass: f32,
    /// The share that goes to the reverb of rooms and zones, when it has a position. Default 0.3.
    pub send: f32,
    /// Whether it repeats until stopped. Default false.
    pub looping: bool,
    /// Seconds that it fades for after a stop. Default 0, which is still too smooth to click.
    pub sustain: f32,
    /// Each instance is up to this many semitones higher or lower. Default 0.
    pub random_semitones: f32,
    /// Each instance is quieter by up to this share. Default 0.
    pub random_volume: f32,
    /// Within this it is at full gain, and beyond it the gain is `min_distance / distance`. Default 1.
    pub min_distance: f32,
    /// It fades to silence over the last quarter of this. Default 100.
    pub max_distance: f32,
    /// It widens as the listener nears this distance, and surrounds them inside it. Default 0.
    pub radius: f32,
    /// Scales the Doppler shift; 1 is natural. Default 0.
    pub doppler: f32,
    /// As [`Layer::zoom_fade_in`](Layer#structfield.zoom_fade_in), for the whole sound.
    pub zoom_fade_in: Option<[f32; 2]>,
    /// As [`Layer::zoom_fade_out`](Layer#structfield.zoom_fade_out), for the whole sound.
    pub zoom_fade_out: Option<[f32; 2]>,
    /// The most instances heard at once. Default no limit.
    pub max_instances: Option<usize>,
    /// What happens past that.
    pub limit: Limit,
    /// The most gain that merged loops add up to. Default 2.
    pub merge_ceiling: f32,
    /// Past the voice cap, lower priorities go virtual first, and among equals the quieter. Default 0.
    pub priority: f32,
    /// How much it adds to [`Engine::shake`](crate::Engine::shake) as it starts. Default 0.
    pub shake: f32,
    /// Seconds over which that dies away. Default 0.5.
    pub shake_duration: f32,
}

setters!(Sound {
    bus: BusId => Some,
    volume: f32,
    pitch: f64,
    semitone_change: f64,
    pan: f32,
    low_pass: f32,
    send: f32,
    looping: bool,
    sustain: f32,
    random_semitones: f32,
    random_volume: f32,
    min_distance: f32,
    max_distance: f32,
    radius: f32,
    doppler: f32,
    zoom_fade_in: [f32; 2] => Some,
    zoom_fade_out: [f32; 2] => Some,
    max_instances: usize => Some,
    limit: Limit,
    merge_ceiling: f32,
    priority: f32,
    shake: f32,
    shake_duration: f32,
});

impl Default for Sound {
    /// A sound with no layers, which can only [play a feed](crate::Engine::play_feed).
    fn default() -> Self {
        Self {
            layers: Vec::new(),
            bus: None,
            volume: 1.0,
            pitch: 1.0,
            semitone_change: 0.0,
            pan: 0.0,
            low_pass: f32::INFINITY,
            send: 0.3,
            looping: false,
            sustain: 0.0,
            random_semitones: 0.0,
            random_volume: 0.0,
            min_distance: 1.0,
            max_distance: 100.0,
            radius: 0.0,
            doppler: 0.0,
            zoom_fade_in: None,
            zoom_fade_out: None,
            max_instances: None,
            limit: Limit::Reject,
            merge_ceiling: 2.0,
            priority: 0.0,
            shake: 0.0,
            shake_duration: 0.5,
        }
    }
}

impl Sound {
    /// A sound of one [`Clip`] or [`Layer`].
    pub fn new(layer: impl Into<Layer>) -> Self {
        Self::default().layer(layer)
    }

    /// Adds a layer.
    #[must_use]
    pub fn layer(mut self, layer: impl Into<Layer>) -> Self {
        self.layers.push(layer.into());
        self
    }

    pub(crate) fn whole_pitch(&self) -> f64 {
        self.pitch * (self.semitone_change / 12.0).exp2()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_count("the number of layers", self.layers.len(), 0..=MAX_LAYERS)?;
        self.layers.iter().try_for_each(Layer::validate)?;
        check_gain("volume", self.volume)?;
        check("the change in semitones", self.semitone_change, -120.0..=120.0)?;
        check_pitch(self.whole_pitch())?;
        check("pan", self.pan, -1.0..=1.0)?;
        check_cutoff(self.low_pass)?;
        check_gain("send", self.send)?;
        check_seconds("sustain", self.sustain)?;
        check("the random semitones", self.random_semitones, 0.0..=48.0)?;
        check("the random volume", self.random_volume, 0.0..=1.0)?;
        check("the minimum distance", self.min_distance, 1e-6..=MAX_COORDINATE)?;
        check(
            "the maximum distance",
            self.max_distance,
            self.min_distance.into()..=MAX_COORDINATE,
        )?;
        check("radius", self.radius, 0.0..=MAX_COORDINATE)?;
        check("doppler", self.doppler, 0.0..=100.0)?;
        check_zoom_fades([self.zoom_fade_in, self.zoom_fade_out])?;
        check_count("the most instances", self.max_instances.unwrap_or(1), 1..=MAX_EMITTERS)?;
        check_gain("the merge ceiling", self.merge_ceiling)?;
        check("priority", self.priority, -1e9..=1e9)?;
        check_gain("shake", self.shake)?;
        check_seconds("the shake's duration", self.shake_duration)
    }
}

fn check_zoom_fades(fades: [Option<[f32; 2]>; 2]) -> Result<()> {
    fades.into_iter().flatten().flatten().try_for_each(|zoom| check("a zoom", zoom, 1e-9..=1e9))
}
