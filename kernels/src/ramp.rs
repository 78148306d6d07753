//! Gains that change without a click.

/// A gain that follows `start + slope * t + curve * t * t` as `t` goes from 0 to 1 over a call.
/// The frame at `t = 1` is the first of the next call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ramp {
    /// The gain of the first frame.
    pub start: f32,
    /// The linear term.
    pub slope: f32,
    /// The quadratic term.
    pub curve: f32,
}

impl Ramp {
    /// A gain that stays put.
    #[inline]
    pub fn constant(gain: f32) -> Self {
        Self { start: gain, slope: 0.0, curve: 0.0 }
    }

    /// A straight line.
    #[inline]
    pub fn linear(from: f32, to: f32) -> Self {
        Self { start: from, slope: to - from, curve: 0.0 }
    }

    /// The gain at `t`.
    #[inline]
    pub fn at(self, t: f32) -> f32 {
        self.start + t * (self.slope + t * self.curve)
    }

    /// The stretch from `t = from` to `t = to`, as a ramp of its own.
    #[inline]
    pub fn part(self, from: f32, to: f32) -> Self {
        let width = to - from;
        Self {
            start: self.at(from),
            slope: width * (self.slope + 2.0 * self.curve * from),
            curve: width * width * self.curve,
        }
    }

    #[inline]
    pub(crate) fn is_constant(self) -> bool {
        self.slope == 0.0 && self.curve == 0.0
    }
}

impl From<f32> for Ramp {
    #[inline]
    fn from(gain: f32) -> Self {
        Self::constant(gain)
    }
}

/// Turns one target a period into ramps that join with no corner.
///
/// A straight ramp over one block still clicks at about -52 dB, from its corners. This is the
/// quadratic B-spline of the targets: a jump takes two periods, never overshoots, and stays below
/// -70 dB for periods of 5 ms or more, while steady movement comes out as a straight line.
///
/// ```
/// let mut gain = roomtone_kernels::Glide::new(0.0);
/// gain.retarget(1.0);
/// assert_eq!(gain.ramp().at(1.0), 0.5);
/// gain.retarget(1.0);
/// assert_eq!(gain.ramp().at(1.0), 1.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Glide([f32; 3]);

impl Glide {
    /// At rest at `value`.
    #[inline]
    pub fn new(value: f32) -> Self {
        Self([value; 3])
    }

    /// Starts the next period, heading for `target`.
    #[inline]
    pub fn retarget(&mut self, target: f32) {
        self.0 = [self.0[1], self.0[2], target];
    }

    /// The latest target.
    #[inline]
    pub fn target(self) -> f32 {
        self.0[2]
    }

    /// The gain over the current period.
    #[inline]
    pub fn ramp(self) -> Ramp {
        let [oldest, middle, newest] = self.0;
        Ramp {
            start: 0.5 * (oldest + middle),
            slope: middle - oldest,
            curve: 0.5 * ((newest - middle) - (middle - oldest)),
        }
    }

    /// Whether the gain is zero all through the current period.
    #[inline]
    pub fn is_silent(self) -> bool {
        self.0 == [0.0; 3]
    }
}
