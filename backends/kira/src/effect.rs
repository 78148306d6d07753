//! The reverb as an effect.

use kira::command::{CommandReader, CommandWriter, ValueChangeCommand, command_writer_and_reader};
use kira::effect::{Effect, EffectBuilder};
use kira::info::Info;
use kira::{Frame, Mix, Parameter, Tween, Value};
use roomtone::kernels::{MAX_BLOCK, Planar};
use roomtone_host::{Levels, Preset, StereoReverb};

const DEFAULT_MIX: Mix = Mix(0.5);

/// A convolution or synthetic reverb for a kira track. It adds no delay.
///
/// At a sample rate outside 1 to 768 kHz, it lets its input pass.
#[derive(Clone, Debug)]
pub struct ReverbBuilder {
    preset: Preset,
    mix: Value<Mix>,
}

impl ReverbBuilder {
    /// Half dry and half wet, as kira's own reverb is.
    pub fn new(preset: Preset) -> Self {
        Self { preset, mix: Value::Fixed(DEFAULT_MIX) }
    }

    /// Sets the share of the power that is reverb. A send track wants [`Mix::WET`].
    #[must_use]
    pub fn mix(self, mix: impl Into<Value<Mix>>) -> Self {
        Self { mix: mix.into(), ..self }
    }
}

impl EffectBuilder for ReverbBuilder {
    type Handle = ReverbHandle;

    fn build(self) -> (Box<dyn Effect>, ReverbHandle) {
        let (writer, commands) = command_writer_and_reader();
        let effect = ReverbEffect {
            preset: self.preset,
            reverb: None,
            mix: Parameter::new(self.mix, DEFAULT_MIX),
            commands,
            input: Planar::new(2, 1),
            output: [Vec::new(), Vec::new()],
        };
        (Box::new(effect), ReverbHandle(writer))
    }
}

/// Controls a reverb that is on a track.
#[derive(Debug)]
pub struct ReverbHandle(CommandWriter<ValueChangeCommand<Mix>>);

impl ReverbHandle {
    /// Changes the share of the power that is reverb.
    pub fn set_mix(&mut self, mix: impl Into<Value<Mix>>, tween: Tween) {
        self.0.write(ValueChangeCommand { target: mix.into(), tween });
    }
}

struct ReverbEffect {
    preset: Preset,
    reverb: Option<StereoReverb>,
    mix: Parameter<Mix>,
    commands: CommandReader<ValueChangeCommand<Mix>>,
    input: Planar,
    output: [Vec<f32>; 2],
}

impl ReverbEffect {
    fn levels(&self) -> Levels {
        let wet = self.mix.value().0.clamp(0.0, 1.0);
        Levels { dry: (1.0 - wet).sqrt(), wet: wet.sqrt() }
    }
}

impl Effect for ReverbEffect {
    fn init(&mut self, rate: u32, block: usize) {
        let block = block.clamp(1, MAX_BLOCK);
        (self.input, self.output) = (Planar::new(2, block), [vec![0.0; block], vec![0.0; block]]);
        self.on_change_sample_rate(rate);
    }

    // kira calls this between streams, on the thread that opens them, so it may allocate.
    fn on_change_sample_rate(&mut self, rate: u32) {
        self.reverb =
            StereoReverb::new(&self.preset, rate, self.input.frames(), self.levels()).ok();
    }

    fn on_start_processing(&mut self) {
        self.mix.read_command(&mut self.commands);
    }

    fn process(&mut self, frames: &mut [Frame], dt: f64, info: &Info) {
        self.mix.update(dt * frames.len() as f64, info);
        let levels = self.levels();
        let Some(reverb) = &mut self.reverb else { return };
        reverb.set_levels(levels);
        for frames in frames.chunks_mut(self.input.frames()) {
            let len = frames.len();
            self.input[0].iter_mut().zip(&*frames).for_each(|(to, frame)| *to = frame.left);
            self.input[1].iter_mut().zip(&*frames).for_each(|(to, frame)| *to = frame.right);
            let [left, right] = &mut self.output;
            reverb.process(
                [&self.input[0][..len], &self.input[1][..len]],
                [&mut left[..len], &mut right[..len]],
            );
            crate::weave(left, right, frames);
        }
    }
}
