//! Head-related impulse responses, for headphones.

use std::sync::Arc;

use roomtone_kernels::{
    Convolver, ImpulseResponse, MAX_CHANNELS, Panner, ResponseOptions, Routing,
};

use super::convert_response;
#[cfg(feature = "files")]
use super::foreign::{Cause, contained, open_file};
use crate::{Error, Format, Result};

/// How a head hears 16 virtual speakers. Sounds are panned to those, so the cost of binaural
/// rendering does not grow with the voices.
#[derive(Clone, Debug)]
pub struct Hrtf {
    rate: u32,
    /// The left ear, then the right, for each speaker.
    responses: Arc<[Vec<f32>]>,
}

impl Hrtf {
    /// Asks `ears` for the left and right responses in each direction that is needed, a unit vector
    /// with +X right, +Y up and -Z ahead. They are scaled alike, so that a sound from the front
    /// has the power that it would have on speakers.
    ///
    /// # Errors
    /// If the rate is out of range, a response is empty or not finite, or those for the front are
    /// silent.
    pub fn from_fn(rate: u32, ears: impl FnMut([f32; 3]) -> [Vec<f32>; 2]) -> Result<Self> {
        roomtone_kernels::Error::check_rate(rate)?;
        let panner = Panner::virtual_speakers();
        let mut pairs: Vec<_> =
            (0..MAX_CHANNELS).filter_map(|speaker| panner.direction(speaker)).map(ears).collect();
        let front =
            panner.shares([0.0, 0.0, -1.0], 0.0).iter().position(|&share| share > 0.5).unwrap_or(0);
        let energy: f32 = pairs[front].iter().flatten().map(|tap| tap * tap).sum();
        let is_sound = |taps: &Vec<f32>| !taps.is_empty() && taps.iter().all(|tap| tap.is_finite());
        if !energy.is_normal() || !pairs.iter().flatten().all(is_sound) {
            return Err(Error::invalid("the HRTF is silent, empty or not finite"));
        }
        pairs.iter_mut().flatten().flatten().for_each(|tap| *tap /= energy.sqrt());
        Ok(Self { rate, responses: pairs.into_iter().flatten().collect() })
    }

    /// Reads a SOFA file.
    ///
    /// # Errors
    /// If the file is missing or is not a SOFA file of impulse responses.
    #[cfg(feature = "files")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self> {
        let path = path.as_ref();
        contained(|| Self::read_sofa(open_file(path)?)).map_err(|cause| Error::file(path, cause))
    }

    #[cfg(feature = "files")]
    fn read_sofa(mut file: std::fs::File) -> Result<Self, Cause> {
        use sofar::reader::{Filter, OpenOptions};

        let size = file.metadata()?.len() as f64;
        crate::error::check("the size in bytes", size, 0.0..=crate::limits::MAX_SOFA_BYTES as f64)?;
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut file, &mut bytes)?;
        let sofa = OpenOptions::new().open_data(&bytes);
        let sofa = sofa.map_err(|cause| format!("not a usable SOFA file ({cause})"))?;
        let rate = sofa.sample_rate();
        let mut filter = Filter::new(sofa.filter_len());
        let ears = |[right, up, back]: [f32; 3]| {
            sofa.filter_nointerp(-back, -right, up, &mut filter);
            [(&filter.left, filter.ldelay), (&filter.right, filter.rdelay)].map(|(taps, delay)| {
                let silence =
                    std::iter::repeat_n(0.0, (delay.clamp(0.0, 1.0) * rate).round() as usize);
                silence.chain(taps.iter().copied()).collect()
            })
        };
        Ok(Self::from_fn(rate.round() as u32, ears)?)
    }

    pub(crate) fn convolver(&self, format: Format) -> Result<Convolver> {
        let convert = |taps: &Vec<f32>| convert_response(taps.clone(), self.rate, format.rate);
        let taps: Vec<_> = self.responses.iter().map(convert).collect();
        let options = ResponseOptions { simd: format.simd, ..ResponseOptions::new(format.block) };
        Ok(Convolver::with_routing(
            &ImpulseResponse::with_options(&taps, options)?,
            Routing::Matrix(2),
        )?)
    }
}
