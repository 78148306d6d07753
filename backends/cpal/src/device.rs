//! Finds and opens cpal's devices.

use std::fmt;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, FromSample, HostId, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize,
    SupportedStreamConfig,
};
use roomtone::{Config, Speakers};
use roomtone_host::Source;

use crate::callback::Callback;
use crate::keeper::Device;
use crate::wiring::{Order, Wiring};
use crate::{Error, Playback};

/// A device, and the format that it is running in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What the host calls it.
    pub name: String,
    /// Frames a second.
    pub rate: u32,
    /// The layout that it is fed.
    pub speakers: Speakers,
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} at {} Hz)", self.name, self.speakers, self.rate)
    }
}

/// An output device that has been found but not yet opened.
pub struct Output {
    host: HostId,
    device: cpal::Device,
    is_default: bool,
    format: SupportedStreamConfig,
    buffer: u32,
}

impl Output {
    /// Finds a device by its id or name, on a host such as `alsa`, `jack` or `wasapi`. `None`
    /// is the default one.
    ///
    /// # Errors
    /// If there is no such host or device, or it cannot play.
    pub fn find(host: Option<&str>, device: Option<&str>) -> Result<Self, Error> {
        let host = find_host(host)?;
        let found = match device {
            None => host.default_output_device(),
            Some(wanted) => outputs(&host)
                .find(|device| id_of(device) == wanted || device.to_string() == wanted),
        };
        let found = found.ok_or_else(|| {
            let known: Vec<_> = outputs(&host).map(|device| id_of(&device)).collect();
            let name = host.id().name();
            Error::NotFound(match device {
                Some(wanted) if !known.is_empty() => {
                    format!("{name} has no device `{wanted}`; choose from {}", known.join(", "))
                }
                _ => format!("{name} has no output device; is its server or driver running?"),
            })
        })?;
        Ok(Self { is_default: device.is_none(), ..Self::new(host.id(), found)? })
    }

    /// The id and the name of each output device of a host, or of the default one.
    ///
    /// # Errors
    /// If there is no such host.
    pub fn list(host: Option<&str>) -> Result<Vec<(String, String)>, Error> {
        Ok(outputs(&find_host(host)?).map(|device| (id_of(&device), device.to_string())).collect())
    }

    /// A device that was found through cpal.
    ///
    /// # Errors
    /// If it cannot play.
    pub fn new(host: HostId, device: cpal::Device) -> Result<Self, Error> {
        let format = device.default_output_config().map_err(|cause| refused(&device, cause))?;
        Ok(Self { host, device, is_default: false, format, buffer: 512 })
    }

    /// Asks for buffers of this many frames, which a host may ignore. Default 512.
    #[must_use]
    pub fn buffer(self, frames: u32) -> Self {
        Self { buffer: frames, ..self }
    }

    /// `config` with the device's own rate and layout, so that nothing needs converting.
    /// Headphones stay stereo.
    pub fn configure(&self, config: Config) -> Config {
        let Wiring { rate, speakers, .. } = self.wiring();
        let speakers = if config.hrtf.is_some() { Speakers::Stereo } else { speakers };
        config.rate(rate.clamp(8_000, 384_000)).speakers(speakers)
    }

    /// Opens the device in the format nearest to the source's, and starts it.
    ///
    /// # Errors
    /// If the device refuses.
    pub fn play<S: Source>(self, source: S) -> Result<Playback<S>, Error> {
        Playback::start(self, source)
    }

    fn is_on(&self, host: &str) -> bool {
        self.host.name().eq_ignore_ascii_case(host)
    }

    fn wiring(&self) -> Wiring {
        // JACK's ports are those of the ALSA card beneath it.
        let is_alsa = self.is_on("alsa") || (cfg!(target_os = "linux") && self.is_on("jack"));
        let order = if is_alsa { Order::Alsa } else { Order::Wav };
        Wiring::new(self.format.sample_rate(), self.format.channels().into(), order)
    }

    fn build<T: SizedSample + FromSample<f32>, S: Source>(
        &self,
        callback: Callback<S>,
    ) -> Result<cpal::Stream, cpal::Error> {
        let attempt = |buffer_size| {
            let (mut callback, health) = (callback.clone(), callback.health.clone());
            self.device.build_output_stream(
                StreamConfig { buffer_size, ..self.format.config() },
                move |samples: &mut [T], _| callback.fill(samples),
                move |error| health.report(error.kind()),
                None,
            )
        };
        let frames = match *self.format.buffer_size() {
            SupportedBufferSize::Range { min, max } => self.buffer.max(min).min(max),
            SupportedBufferSize::Unknown => self.buffer,
        };
        // Devices refuse some sizes that are within their stated range.
        attempt(BufferSize::Fixed(frames)).or_else(|_| attempt(BufferSize::Default))
    }
}

impl Device for Output {
    type Stream = cpal::Stream;

    fn name(&self) -> String {
        self.device.to_string()
    }

    fn negotiate(&mut self, rate: u32, speakers: Speakers) -> Wiring {
        // JACK offers any number of ports, but connects only as many as the card has.
        let most = if self.is_on("jack") { self.format.channels() } else { u16::MAX };
        let channels = [most.min(speakers.channels() as u16), self.format.channels()];
        let rates = [rate, self.format.sample_rate()];
        let mut offers: Vec<_> =
            self.device.supported_output_configs().into_iter().flatten().collect();
        offers.retain(|offer| !offer.sample_format().is_dsd());
        offers.sort_by(|a, b| b.cmp_default_heuristics(a));
        let offer = |channels, rate| {
            let mut matching = offers.iter().filter(|offer| offer.channels() == channels);
            matching.find_map(|offer| offer.try_with_sample_rate(rate))
        };
        let best = channels.into_iter().flat_map(|count| rates.map(|rate| offer(count, rate)));
        self.format = best.flatten().next().unwrap_or(self.format);
        self.wiring()
    }

    fn start<S: Source>(&self, callback: Callback<S>) -> Result<cpal::Stream, Error> {
        let stream = match self.format.sample_format() {
            SampleFormat::F32 => self.build::<f32, S>(callback),
            SampleFormat::F64 => self.build::<f64, S>(callback),
            SampleFormat::I8 => self.build::<i8, S>(callback),
            SampleFormat::I16 => self.build::<i16, S>(callback),
            SampleFormat::I24 => self.build::<cpal::I24, S>(callback),
            SampleFormat::I32 => self.build::<i32, S>(callback),
            SampleFormat::I64 => self.build::<i64, S>(callback),
            SampleFormat::U8 => self.build::<u8, S>(callback),
            SampleFormat::U16 => self.build::<u16, S>(callback),
            SampleFormat::U24 => self.build::<cpal::U24, S>(callback),
            SampleFormat::U32 => self.build::<u32, S>(callback),
            SampleFormat::U64 => self.build::<u64, S>(callback),
            other => Err(cpal::Error::with_message(
                cpal::ErrorKind::UnsupportedConfig,
                format!("it takes only {other} samples, which are not PCM"),
            )),
        };
        stream
            .and_then(|stream| stream.play().map(|()| stream))
            .map_err(|cause| refused(&self.device, cause))
    }

    fn successors(&self) -> impl Iterator<Item = Self> {
        let mut devices = Vec::new();
        if let Ok(host) = cpal::host_from_id(self.host) {
            if !self.is_default {
                devices.extend(self.device.id().ok().and_then(|id| host.device_by_id(&id)));
            }
            devices.extend(host.default_output_device());
            // Other hosts move their default by themselves. ALSA also lists plugins, `null` for one.
            if self.is_on("alsa") {
                devices.extend(outputs(&host).filter(|it| id_of(it).starts_with("sysdefault:")));
            }
        }
        let usable = |device| Some(Self::new(self.host, device).ok()?.buffer(self.buffer));
        devices.into_iter().filter_map(usable)
    }
}

fn find_host(name: Option<&str>) -> Result<cpal::Host, Error> {
    let Some(name) = name else { return Ok(cpal::default_host()) };
    let id = name.parse().map_err(|_| {
        let known: Vec<_> = cpal::ALL_HOSTS.iter().map(|id| id.name().to_lowercase()).collect();
        Error::NotFound(format!("no host `{name}` in this build; choose from {}", known.join(", ")))
    })?;
    cpal::host_from_id(id).map_err(|cause| refused(name, cause))
}

fn outputs(host: &cpal::Host) -> impl Iterator<Item = cpal::Device> {
    host.output_devices().into_iter().flatten()
}

fn id_of(device: &cpal::Device) -> String {
    device.id().map_or_else(|_| device.to_string(), |id| id.id().into())
}

fn refused(name: impl ToString, cause: cpal::Error) -> Error {
    Error::Refused { name: name.to_string(), cause }
}
