//! The renderer as a sound.

use std::convert::Infallible;

use kira::command::{CommandReader, CommandWriter, ValueChangeCommand, command_writer_and_reader};
use kira::info::Info;
use kira::sound::{Sound, SoundData};
use kira::{Decibels, Frame, Parameter, Tween, Value};
use roomtone::{Renderer, Speakers};
use roomtone_host::Adapter;

/// A whole engine as one endless sound, converted to stereo at kira's rate.
///
/// It is silent while kira's rate is under a sixteenth of the renderer's.
pub struct RendererData(Renderer);

impl RendererData {
    /// Keep the [`Engine`](roomtone::Engine), and update it as usual.
    pub fn new(renderer: Renderer) -> Self {
        Self(renderer)
    }
}

impl SoundData for RendererData {
    type Error = Infallible;
    type Handle = RendererHandle;

    fn into_sound(self) -> Result<(Box<dyn Sound>, RendererHandle), Infallible> {
        let mut adapter = Adapter::new(self.0);
        adapter.set_speakers(Speakers::Stereo);
        let (volume, volume_commands) = command_writer_and_reader();
        let (stop, stop_commands) = command_writer_and_reader();
        let sound = RendererSound {
            adapter,
            volume: Parameter::new(Value::Fixed(Decibels::IDENTITY), Decibels::IDENTITY),
            volume_commands,
            stop_commands,
            is_stopping: false,
            is_finished: false,
        };
        Ok((Box::new(sound), RendererHandle { volume, stop }))
    }
}

/// Controls an engine that kira is playing. Dropping it leaves the sound playing.
#[derive(Debug)]
pub struct RendererHandle {
    volume: CommandWriter<ValueChangeCommand<Decibels>>,
    stop: CommandWriter<Tween>,
}

impl RendererHandle {
    /// Changes the volume, after the engine's limiter.
    pub fn set_volume(&mut self, volume: impl Into<Value<Decibels>>, tween: Tween) {
        self.volume.write(ValueChangeCommand { target: volume.into(), tween });
    }

    /// Fades out for good. kira then frees the renderer, off the audio thread.
    pub fn stop(&mut self, tween: Tween) {
        self.stop.write(tween);
    }
}

struct RendererSound {
    adapter: Adapter,
    volume: Parameter<Decibels>,
    volume_commands: CommandReader<ValueChangeCommand<Decibels>>,
    stop_commands: CommandReader<Tween>,
    is_stopping: bool,
    is_finished: bool,
}

impl Sound for RendererSound {
    fn on_start_processing(&mut self) {
        if let Some(tween) = self.stop_commands.read() {
            self.volume.set(Value::Fixed(Decibels::SILENCE), tween);
            self.is_stopping = true;
        } else if !self.is_stopping {
            self.volume.read_command(&mut self.volume_commands);
        }
    }

    fn process(&mut self, frames: &mut [Frame], dt: f64, info: &Info) {
        let count = frames.len();
        self.is_finished |= self.volume.update(dt * count as f64, info) && self.is_stopping;
        // A sound learns of kira's rate only through `dt`.
        if self.adapter.set_rate(dt.recip().round() as u32).is_err() {
            return frames.fill(Frame::ZERO);
        }
        self.adapter
            .render(count, |done, sides| crate::weave(sides[0], sides[1], &mut frames[done..]));
        let [from, to] =
            [self.volume.previous_value(), self.volume.value()].map(Decibels::as_amplitude);
        for (index, frame) in frames.iter_mut().enumerate() {
            *frame *= from + (to - from) * (index + 1) as f32 / count as f32;
        }
    }

    fn finished(&self) -> bool {
        self.is_finished
    }
}
