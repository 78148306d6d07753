//! The listener: what distance, zoom, speed and direction do to a sound.

use glam::{Mat3, Vec3};
use roomtone_kernels::{LowPass, MAX_CHANNELS, Panner, Shares};

use crate::error::{check, check_vector};
use crate::{Config, Result, Speakers};

const SPEED_OF_SOUND: f32 = 343.0;
/// Where dullness starts taking octaves from.
const BRIGHTEST_HZ: f32 = 20_000.0;

/// Where the sound is heard from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Listener {
    /// Default the origin.
    pub position: [f32; 3],
    /// Metres a second, for Doppler. Default zero.
    pub velocity: [f32; 3],
    /// Default -Z. It need not be normalised; if it is zero, the listener does not turn.
    pub facing: [f32; 3],
    /// Default +Y. It need not be square to `facing`.
    pub up: [f32; 3],
    /// The camera's scale. Distances are divided by it, so zooming out hears further. Default 1.
    pub zoom: f32,
}

impl Default for Listener {
    fn default() -> Self {
        Self {
            position: [0.0; 3],
            velocity: [0.0; 3],
            facing: [0.0, 0.0, -1.0],
            up: [0.0, 1.0, 0.0],
            zoom: 1.0,
        }
    }
}

setters!(Listener {
    position: [f32; 3],
    velocity: [f32; 3],
    facing: [f32; 3],
    up: [f32; 3],
    zoom: f32
});

impl Listener {
    pub(crate) fn validate(&self) -> Result<()> {
        check_vector("the position", self.position)?;
        check_vector("the velocity", self.velocity)?;
        check_vector("the facing", self.facing)?;
        check_vector("the up vector", self.up)?;
        check("zoom", self.zoom, 1e-9..=1e9)
    }
}

/// How a sound fades with distance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Falloff {
    pub min: f32,
    pub max: f32,
}

impl Falloff {
    #[inline]
    pub fn dry(self, distance: f32) -> f32 {
        self.min / distance.max(self.min) * self.horizon(distance)
    }

    /// A room's reverb is much the same all over it, so sends fall half as fast in decibels.
    #[inline]
    pub fn send(self, distance: f32) -> f32 {
        (self.min / distance.max(self.min)).sqrt() * self.horizon(distance)
    }

    #[inline]
    fn horizon(self, distance: f32) -> f32 {
        let start = (0.75 * self.max).max(self.min);
        if distance <= start {
            return 1.0;
        }
        let left = ((self.max - distance) / (self.max - start)).max(0.0);
        left * left * (3.0 - 2.0 * left)
    }
}

pub(super) struct Ear {
    pub listener: Listener,
    pub position: Vec3,
    /// From the world's axes to the listener's.
    to_head: Mat3,
    pub panner: Panner,
    /// For the four channels of the listener's room.
    quad: Panner,
    pub headphones: bool,
    rate: f32,
    /// Where each of those four is heard.
    pub corners: [Shares; 4],
    /// All of the left, and all of the right.
    pub sides: [Shares; 2],
    pub everywhere: Shares,
}

impl Ear {
    pub fn new(config: &Config) -> Self {
        /// Enough that a tail is never in one ear alone.
        const CORNER_SPREAD: f32 = 0.2;
        let panner = config.panner();
        // Two speakers have no back, so their corners are at the very sides.
        let depth = if panner.channels() == 2 { 0.0 } else { 1.0 };
        let corner = |n: usize, spread| {
            panner.shares([[-1.0, 1.0][n % 2], 0.0, [-depth, depth][n / 2]], spread)
        };
        let side = |n| {
            std::array::from_fn(|channel| {
                0.5 * (corner(n, 0.0)[channel] + corner(n + 2, 0.0)[channel])
            })
        };
        Self {
            listener: Listener::default(),
            position: Vec3::ZERO,
            to_head: Mat3::IDENTITY,
            quad: Panner::new(Speakers::Quad),
            headphones: config.hrtf.is_some(),
            rate: config.rate as f32,
            corners: std::array::from_fn(|n| corner(n, CORNER_SPREAD)),
            sides: std::array::from_fn(side),
            everywhere: panner.shares([0.0; 3], 1.0),
            panner,
        }
    }

    pub fn set(&mut self, listener: Listener) {
        let last = self.to_head.transpose();
        let back = (-Vec3::from(listener.facing)).normalize_or(last.z_axis);
        // Looking straight up or down, the ears stay where they were.
        let across = Vec3::from(listener.up).normalize_or(Vec3::Y).cross(back);
        let right = if across.length_squared() > 1e-8 {
            across
        } else {
            last.x_axis.reject_from_normalized(back)
        };
        let right = right.normalize_or(back.any_orthonormal_vector());
        self.to_head = Mat3::from_cols(right, back.cross(right), back).transpose();
        (self.listener, self.position) = (listener, listener.position.into());
    }

    #[inline]
    pub fn shares(&self, direction: Vec3, spread: f32) -> Shares {
        self.panner.shares((self.to_head * direction).into(), spread)
    }

    #[inline]
    pub fn write_shares(&self, direction: Vec3, spread: f32, shares: &mut Shares) {
        self.panner.write_shares((self.to_head * direction).into(), spread, shares);
    }

    #[inline]
    pub fn quad_shares(&self, direction: Vec3, spread: f32) -> [f32; 4] {
        let shares = self.quad.shares((self.to_head * direction).into(), spread);
        [shares[0], shares[1], shares[2], shares[3]]
    }

    /// The gain of each channel, for shares that sum to 1.
    #[inline]
    pub fn gains(&self, shares: &Shares) -> [f32; MAX_CHANNELS] {
        if !self.headphones {
            let mut gains = [0.0; MAX_CHANNELS];
            let quads = gains.as_chunks_mut::<4>().0.iter_mut().zip(shares.as_chunks::<4>().0);
            quads
                .take(self.panner.channels().div_ceil(4))
                .for_each(|(gains, shares)| *gains = shares.map(f32::sqrt));
            return gains;
        }
        // At the ear, virtual speakers add in amplitude at low frequencies and in power at high
        // ones. This is halfway between the two laws.
        let scale =
            shares.iter().map(|share| share * share).sum::<f32>().max(1e-12).sqrt().sqrt().recip();
        shares.map(|share| share * scale)
    }

    /// A low-pass cutoff as a share of the rate, for a ceiling in hertz and a dullness in octaves.
    #[inline]
    pub fn cutoff(&self, hertz: f32, dullness: f32) -> f32 {
        let hertz =
            if dullness > 0.02 { hertz.min(BRIGHTEST_HZ * (-dullness).exp2()) } else { hertz };
        (hertz / self.rate).min(LowPass::OPEN)
    }

    /// The pitch that movement gives a source. Speeds are held below that of sound.
    pub fn doppler(&self, source: Vec3, velocity: Vec3, scale: f32) -> f32 {
        let away = (source - self.position).normalize_or_zero() * scale / SPEED_OF_SOUND;
        let mach = |velocity: Vec3| velocity.dot(away).clamp(-0.75, 0.75);
        (1.0 + mach(self.listener.velocity.into())) / (1.0 + mach(velocity))
    }

    /// What the zoom leaves of a sound or layer with these fades.
    #[inline]
    pub fn zoom_gain(&self, fade_in: Option<[f32; 2]>, fade_out: Option<[f32; 2]>) -> f32 {
        let zoom = self.listener.zoom;
        let progress = |[from, to]: [f32; 2]| match from == to {
            true => f32::from(zoom >= to),
            false => ((zoom / from).ln() / (to / from).ln()).clamp(0.0, 1.0),
        };
        fade_in.map_or(1.0, progress) * (1.0 - fade_out.map_or(0.0, progress))
    }
}

/// `sum += weight * shares`.
#[inline]
pub(super) fn accumulate<const N: usize>(sum: &mut [f32; N], shares: &[f32; N], weight: f32) {
    sum.iter_mut().zip(shares).for_each(|(sum, share)| *sum += weight * share);
}
