//! From the mix to the speakers: headphone rendering, then the limiter.

use roomtone_kernels::{Convolver, Limiter, MAX_CHANNELS, Planar};

use crate::{Config, Result, Simd};

pub(super) struct Output {
    simd: Simd,
    /// From the virtual speakers to the two ears.
    binaural: Option<Convolver>,
    limiter: Option<Limiter>,
    pub block: Planar,
}

impl Output {
    pub fn new(config: &Config) -> Result<Self> {
        let (simd, channels) = (config.simd, config.speakers.channels());
        Ok(Self {
            simd,
            binaural: config
                .hrtf
                .as_ref()
                .map(|hrtf| hrtf.convolver(config.format()))
                .transpose()?,
            limiter: config
                .limiter
                .then(|| Limiter::new(simd, channels, config.rate))
                .transpose()?,
            block: Planar::new(channels, config.block),
        })
    }

    pub fn latency(&self) -> usize {
        self.limiter.as_ref().map_or(0, Limiter::latency)
    }

    /// `mix` is absent until the first update.
    pub fn finish(&mut self, mix: Option<&Planar>) {
        let Some(mix) = mix else { return };
        let count = self.block.channels();
        let mut channels: [&mut [f32]; MAX_CHANNELS] = Default::default();
        channels.iter_mut().zip(self.block.iter_mut()).for_each(|(slot, channel)| *slot = channel);
        let channels = &mut channels[..count];
        match &mut self.binaural {
            Some(binaural) => {
                let speakers: [&[f32]; MAX_CHANNELS] = std::array::from_fn(|speaker| &mix[speaker]);
                binaural.process_channels(&speakers, channels);
            }
            None => {
                channels.iter_mut().zip(mix.iter()).for_each(|(to, from)| to.copy_from_slice(from))
            }
        }
        match &mut self.limiter {
            Some(limiter) => limiter.process(channels),
            None => channels.iter_mut().for_each(|channel| self.simd.sanitize(channel)),
        }
    }
}
