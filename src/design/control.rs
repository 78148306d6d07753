use crate::error::{check, check_cutoff, check_gain, check_pitch};
use crate::{Error, Result};

/// Keyframes joined by straight lines, and level beyond the ends.
///
/// ```
/// let curve = roomtone::Curve::new([(0.0, 0.5), (1.0, 1.5)])?;
/// assert_eq!([-1.0, 0.25, 9.0].map(|input| curve.at(input)), [0.5, 0.75, 1.5]);
/// # Ok::<(), roomtone::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(Vec<(f32, f32)>);

impl Curve {
    /// A curve through `(input, output)` keys, in any order.
    ///
    /// # Errors
    /// If there is no key, or one is not finite.
    pub fn new(keys: impl IntoIterator<Item = (f32, f32)>) -> Result<Self> {
        let mut keys: Vec<_> = keys.into_iter().collect();
        if keys.is_empty() {
            return Err(Error::invalid("a curve needs at least one keyframe"));
        }
        keys.iter()
            .flat_map(|&(input, output)| [input, output])
            .try_for_each(|part| check("a keyframe", part, -1e9..=1e9))?;
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self(keys))
    }

    /// The output for `input`.
    pub fn at(&self, input: f32) -> f32 {
        let next = self.0.partition_point(|key| key.0 <= input);
        match (self.0.get(next.wrapping_sub(1)), self.0.get(next)) {
            (Some(from), Some(to)) => {
                from.1 + (to.1 - from.1) * ((input - from.0) / (to.0 - from.0))
            }
            (Some(last), None) => last.1,
            (None, _) => self.0[0].1,
        }
    }
}

/// Maps one number from the game, such as an engine's load, to several changes in a voice.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Control {
    /// Multiplies the pitch.
    pub pitch: Option<Curve>,
    /// Adds to the pan.
    pub pan: Option<Curve>,
    /// Multiplies the volume.
    pub volume: Option<Curve>,
    /// A cutoff in hertz. The lowest of a voice's cutoffs applies.
    pub low_pass: Option<Curve>,
    /// Multiplies the sound's send.
    pub send: Option<Curve>,
}

setters!(Control {
    pitch: Curve => Some,
    pan: Curve => Some,
    volume: Curve => Some,
    low_pass: Curve => Some,
    send: Curve => Some,
});

impl Control {
    pub(crate) fn validate(&self) -> Result<()> {
        let each = |curve: &Option<Curve>, check: fn(f32) -> Result<()>| {
            curve.iter().flat_map(|curve| &curve.0).try_for_each(|&(_, output)| check(output))
        };
        each(&self.pitch, |pitch| check_pitch(pitch.into()))?;
        each(&self.pan, |pan| check("pan", pan, -2.0..=2.0))?;
        each(&self.volume, |volume| check_gain("volume", volume))?;
        each(&self.low_pass, check_cutoff)?;
        each(&self.send, |send| check_gain("send", send))
    }
}

/// What a voice's controls add up to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Modulation {
    pub pitch: f32,
    pub pan: f32,
    pub volume: f32,
    pub low_pass: f32,
    pub send: f32,
}

impl Modulation {
    pub const NONE: Self =
        Self { pitch: 1.0, pan: 0.0, volume: 1.0, low_pass: f32::INFINITY, send: 1.0 };

    pub fn with(self, control: &Control, input: f32) -> Self {
        let at = |curve: &Option<Curve>, neutral: f32| {
            curve.as_ref().map_or(neutral, |curve| curve.at(input))
        };
        let most = crate::limits::MAX_GAIN as f32;
        Self {
            pitch: (self.pitch * at(&control.pitch, 1.0)).min(most),
            pan: self.pan + at(&control.pan, 0.0),
            volume: (self.volume * at(&control.volume, 1.0)).min(most),
            low_pass: self.low_pass.min(at(&control.low_pass, f32::INFINITY)),
            send: (self.send * at(&control.send, 1.0)).min(most),
        }
    }
}
