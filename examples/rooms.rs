//! A game loop in small: a bell rings in a hall, and the listener walks in from the porch.
//!
//! `cargo run --release --example rooms`

use roomtone::{Clip, Config, Engine, Listener, Play, Portal, Reverb, Room, Shape, Sound, Tier};

fn main() -> roomtone::Result<()> {
    let (mut engine, mut renderer) = Engine::new(Config::default().tier(Tier::Better))?;

    let (long, short) =
        (engine.add_reverb(Reverb::synthetic(2.5))?, engine.add_reverb(Reverb::synthetic(0.5))?);
    let hall = engine
        .add_room(Room::new(Shape::cuboid([-10.0, 0.0, -20.0], [10.0, 8.0, 0.0])?).reverb(long))?;
    let porch = engine
        .add_room(Room::new(Shape::cuboid([-2.0, 0.0, 0.0], [2.0, 3.0, 8.0])?).reverb(short))?;
    engine.add_portal(Portal::new(hall, [0.0, 1.2, 0.0], [1.2, 2.4], [0.0, 0.0, 1.0]).to(porch))?;

    // `Clip::load("bell.ogg")` reads a file instead.
    let ring =
        (0..48_000).map(|frame| (0.1 * frame as f32).sin() * (-frame as f32 / 6_000.0).exp());
    let bell = engine.add_sound(Sound::new(Clip::mono(ring.collect(), 48_000)?).looping(true))?;
    engine.play(bell, Play::at([-8.0, 2.0, -4.0]))?;

    // A real game moves the renderer to its audio thread; `roomtone-cpal` does that.
    let mut frame_of_audio = [0.0; 2 * 800];
    for second in 0..8 {
        let mut peak = 0f32;
        for frame in 0..60 {
            let z = 7.0 - 1.5 * (second as f32 + frame as f32 / 60.0);
            engine.set_listener(Listener::default().position([0.0, 1.7, z]))?;
            engine.update();
            renderer.render(&mut frame_of_audio);
            peak = peak.max(engine.config().simd.meter(&frame_of_audio).peak);
        }
        let place =
            if engine.room_at(engine.listener().position) == Some(hall) { "hall" } else { "porch" };
        println!(
            "{second} s  {place:5}  peak {:5.1} dB  {} reverbs awake",
            20.0 * peak.log10(),
            engine.stats().reverbs
        );
    }
    Ok(())
}
