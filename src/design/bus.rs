use roomtone_kernels::Planar;

use crate::error::check_gain;
use crate::{BusId, Format, Result, ReverbId};

/// A submix. Its sounds pass its [effects](crate::Engine::set_effects), then its volume, and go to
/// its parent. It costs nothing once it has no input and its tails have ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bus {
    /// The bus that it feeds. Default the master.
    pub parent: Option<BusId>,
    /// Default 1. It also scales what its sounds send to rooms.
    pub volume: f32,
    /// A reverb of its own, for all its sounds, positioned or not.
    pub reverb: Option<ReverbId>,
    /// The share of its output that goes to that reverb. Default 0.3.
    pub send: f32,
}

impl Default for Bus {
    fn default() -> Self {
        Self { parent: None, volume: 1.0, reverb: None, send: 0.3 }
    }
}

setters!(Bus { parent: BusId => Some, volume: f32, reverb: ReverbId => Some, send: f32 });

impl Bus {
    pub(crate) fn validate(&self) -> Result<()> {
        check_gain("volume", self.volume)?;
        check_gain("send", self.send)
    }
}

/// DSP of your own, on a bus. It runs on the audio thread or a worker, with denormals flushed, and
/// should not allocate or lock.
///
/// Output that is not finite is silenced. An effect that panics is bypassed from then on, and
/// counted in [`Stats::failed_effects`](crate::Stats::failed_effects).
///
/// ```
/// use roomtone::kernels::Planar;
///
/// struct Overdrive;
///
/// impl roomtone::Effect for Overdrive {
///     fn process(&mut self, block: &mut Planar) {
///         block.iter_mut().flatten().for_each(|sample| *sample = sample.clamp(-0.2, 0.2));
///     }
/// }
/// ```
pub trait Effect: Send {
    /// Called once on the game thread, before any audio. Allocate here.
    fn prepare(&mut self, format: Format) {
        let _ = format;
    }

    /// Processes one block in place.
    fn process(&mut self, block: &mut Planar);

    /// Frames of output still to come if the input stays silent. While the bus has no input and
    /// this is 0, the effect is not called.
    fn remaining_tail(&self) -> usize {
        0
    }
}
