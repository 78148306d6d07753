//! Plays beeps that circle the listener in a hall, on the default device.

use std::time::Duration;

use roomtone::{Clip, Config, Engine, Play, Reverb, Room, Shape, Sound};
use roomtone_cpal::Output;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let output = Output::find(None, None)?;
    let (mut engine, renderer) = Engine::new(output.configure(Config::default()))?;
    let playback = output.play(renderer)?;

    let hall = engine.add_reverb(Reverb::synthetic(1.8))?;
    engine.add_room(Room::new(Shape::cuboid([-8.0, -2.0, -8.0], [8.0, 6.0, 8.0])?).reverb(hall))?;
    let beep = (0..12_000).map(|n| 0.5 * (n as f32 * 0.1).sin() * (n as f32 / -1_500.0).exp());
    let beep = engine.add_sound(Sound::new(Clip::mono(beep.collect(), 48_000)?))?;

    // A game loop at about 60 Hz.
    for frame in 0..360 {
        if frame % 30 == 0 && frame < 240 {
            let angle = std::f32::consts::TAU * frame as f32 / 240.0;
            engine.play(beep, Play::at([2.0 * angle.sin(), 0.0, -2.0 * angle.cos()]))?;
        }
        engine.update();
        for event in playback.take_events() {
            println!("{event:?}");
        }
        std::thread::sleep(Duration::from_millis(16));
    }
    println!("{} late blocks", playback.status().late_blocks);
    Ok(())
}
