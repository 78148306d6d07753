//! Constant-power panning.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::Speakers;
use crate::speakers::Speaker;

/// The most channels that a [`Panner`] has.
pub const MAX_CHANNELS: usize = 16;

/// Each channel's share of a sound's power. Shares of several directions can be blended by
/// adding; a gain is the square root of a share.
pub type Shares = [f32; MAX_CHANNELS];

/// Places sounds on a layout at constant power. Nothing is panned to LFE.
///
/// Directions are the listener's: +X is right, +Y up and -Z ahead. They need not be normalised;
/// one that is zero or not finite is everywhere at once. `spread` goes from 0, a point, to 1,
/// every speaker alike.
///
/// ```
/// use roomtone_kernels::{Panner, Speakers};
///
/// let gains = Panner::new(Speakers::Quad).gains([1.0, 0.0, -1.0], 0.0);
/// assert!((gains[1] - 1.0).abs() < 1e-6); // Front right.
/// ```
#[derive(Clone, Debug)]
pub struct Panner {
    placement: Vec<Speaker>,
    level: Ring,
    top: Ring,
    everywhere: Shares,
}

/// The speakers at one height, clockwise: channel, how far right and how far ahead.
#[derive(Clone, Debug)]
struct Ring(Vec<(usize, f32, f32)>);

impl Panner {
    /// A panner for real speakers.
    pub fn new(speakers: Speakers) -> Self {
        Self::place(speakers.placement().into())
    }

    /// A panner for 16 virtual speakers, to be heard on headphones: one every 30 degrees round
    /// the listener and four above. See [`direction`](Self::direction).
    pub fn virtual_speakers() -> Self {
        let level = (-5..=6).map(|step| Speaker::Level(30.0 * step as f32));
        Self::place(level.chain([-45.0, 45.0, -135.0, 135.0].map(Speaker::Top)).collect())
    }

    fn place(placement: Vec<Speaker>) -> Self {
        let ring = |azimuth: fn(Speaker) -> Option<f32>| {
            let members = placement.iter().enumerate();
            let mut members: Vec<_> =
                members.filter_map(|(n, &speaker)| Some((n, azimuth(speaker)?))).collect();
            members.sort_by(|a, b| a.1.total_cmp(&b.1));
            let placed = |(n, degrees): (usize, f32)| {
                (n, degrees.to_radians().sin(), degrees.to_radians().cos())
            };
            Ring(members.into_iter().map(placed).collect())
        };
        let level = ring(
            |speaker| if let Speaker::Level(azimuth) = speaker { Some(azimuth) } else { None },
        );
        let top =
            ring(|speaker| if let Speaker::Top(azimuth) = speaker { Some(azimuth) } else { None });
        let mut everywhere = [0.0; MAX_CHANNELS];
        for &(channel, ..) in level.0.iter().chain(&top.0) {
            everywhere[channel] = 1.0 / (level.0.len() + top.0.len()) as f32;
        }
        Self { placement, level, top, everywhere }
    }

    /// How many channels it pans to.
    #[inline]
    pub fn channels(&self) -> usize {
        self.placement.len()
    }

    /// The unit vector towards a channel's speaker, or `None` for LFE.
    pub fn direction(&self, channel: usize) -> Option<[f32; 3]> {
        let (azimuth, height, radius) = match *self.placement.get(channel)? {
            Speaker::Level(azimuth) => (azimuth, 0.0, 1.0),
            Speaker::Top(azimuth) => (azimuth, FRAC_1_SQRT_2, FRAC_1_SQRT_2),
            Speaker::Lfe => return None,
        };
        let (right, ahead) = azimuth.to_radians().sin_cos();
        Some([right * radius, height, -ahead * radius])
    }

    /// The gain of each channel. Their squares sum to 1.
    pub fn gains(&self, direction: [f32; 3], spread: f32) -> [f32; MAX_CHANNELS] {
        self.shares(direction, spread).map(f32::sqrt)
    }

    /// The power of each channel. They sum to 1.
    #[inline]
    pub fn shares(&self, direction: [f32; 3], spread: f32) -> Shares {
        let mut shares = [0.0; MAX_CHANNELS];
        self.write_shares(direction, spread, &mut shares);
        shares
    }

    /// As [`shares`](Self::shares), but faster where the result is to be stored.
    #[inline]
    pub fn write_shares(&self, [x, y, z]: [f32; 3], spread: f32, shares: &mut Shares) {
        let (flat, length_squared) = (x * x + z * z, x * x + y * y + z * z);
        let spread = if spread < 0.0 { 0.0 } else { spread };
        *shares = self.everywhere;
        if !(length_squared > 1e-30 && length_squared < 1e30 && spread < 1.0) {
            return;
        }
        match self.level.0.len() {
            1 => {}
            2 => {
                let right = 0.5 * spread + (1.0 - spread) * right_share(x / length_squared.sqrt());
                (shares[0], shares[1]) = (1.0 - right, right);
            }
            _ => self.focus([x, y, z], 1.0 - flat / length_squared, spread, shares),
        }
    }

    /// Moves all but `spread` of `shares` to a direction. `steepness` is the square of the sine of
    /// its elevation.
    fn focus(&self, [x, y, z]: [f32; 3], steepness: f32, spread: f32, shares: &mut Shares) {
        shares.iter_mut().for_each(|share| *share *= spread);
        let focus = 1.0 - spread;
        // Past a ring's own height a sound widens, until at the pole it is all round.
        if y > 0.0 && !self.top.0.is_empty() {
            let raised = (2.0 * steepness).min(1.0);
            self.level.add(x, -z, focus * (1.0 - raised), 0.0, shares);
            self.top.add(x, -z, focus * raised, 2.0 * steepness - raised, shares);
        } else {
            self.level.add(x, -z, focus, steepness, shares);
        }
    }

    /// The power of each channel for a plain pan across the front, from -1 (left) to 1 (right).
    pub fn shares_across(&self, pan: f32) -> Shares {
        let pan = if pan.is_nan() { 0.0 } else { pan.clamp(-1.0, 1.0) };
        let mut shares = [0.0; MAX_CHANNELS];
        match self.channels() {
            1 => shares[0] = 1.0,
            // Virtual speakers have no front pair; headphones expect hard left to be at the ear.
            MAX_CHANNELS => shares = self.shares([pan, 0.0, -(1.0 - pan * pan).sqrt()], 0.0),
            _ => (shares[0], shares[1]) = (1.0 - right_share(pan), right_share(pan)),
        }
        shares
    }
}

/// The sine law's power on the right, `(1 + sin(pan * pi / 2)) / 2`, to within 1e-6 and exact at
/// the centre and the ends.
#[inline]
fn right_share(pan: f32) -> f32 {
    let square = pan * pan;
    let bulge = 0.570_791 + square * (-0.075_101_8 + square * 0.004_333_1);
    (0.5 + 0.5 * pan * (1.0 + (1.0 - square) * bulge)).clamp(0.0, 1.0)
}

impl Ring {
    /// Gives `power` to the two speakers either side of a bearing, but for a `width` of it that
    /// goes to the whole ring.
    #[inline]
    fn add(&self, right: f32, ahead: f32, power: f32, width: f32, shares: &mut Shares) {
        let mut left_over = power;
        let clockwise = self.0.iter().cycle().skip(1);
        for (&(first, first_right, first_ahead), &(second, second_right, second_ahead)) in
            self.0.iter().zip(clockwise)
        {
            // Each speaker's gain is the sine of the angle to the other one.
            let first_gain = second_right * ahead - second_ahead * right;
            let second_gain = first_ahead * right - first_right * ahead;
            let total = first_gain * first_gain + second_gain * second_gain;
            if first_gain >= 0.0 && second_gain >= 0.0 && total > 1e-35 {
                left_over = power * width;
                shares[first] += (power - left_over) * (first_gain * first_gain / total);
                shares[second] += (power - left_over) * (second_gain * second_gain / total);
                break;
            }
        }
        for &(channel, ..) in &self.0 {
            shares[channel] += left_over / self.0.len() as f32;
        }
    }
}
