//! Scene files and their timelines.

use std::collections::HashMap;
use std::ffi::c_char;

use roomtone::{Player, Scene};

use super::clip::roomtone_clip;
use super::{ask, change, roomtone_config, roomtone_engine};
use crate::pointers;
use crate::status::{answer, call, create, destroy, roomtone_status};

/// A scene file, read and checked, with its sounds decoded.
pub struct roomtone_scene(Scene);

/// Plays a scene's timeline, on an engine that has loaded the scene.
pub struct roomtone_player(Player);

/// A clip that stands in for a file.
#[repr(C)]
pub struct roomtone_named_clip<'a> {
    /// As the scene writes it.
    pub filename: *const c_char,
    /// What to use instead.
    pub clip: Option<&'a roomtone_clip>,
}

/// Reads a scene, what it includes, and its sounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_scene_load(
    path: *const c_char,
    out: Option<&mut *mut roomtone_scene>,
) -> roomtone_status {
    // SAFETY: the contract.
    create(out, || Ok(roomtone_scene(Scene::load(unsafe { pointers::path("path", path) }?)?)))
}

/// Reads a scene from `length` bytes of XML, as if it were the file at `path`, which need not exist.
/// The files that it names are taken from `clips`, or else found from there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_scene_parse(
    xml: *const c_char,
    length: usize,
    path: *const c_char,
    clips: *const roomtone_named_clip,
    clip_count: usize,
    out: Option<&mut *mut roomtone_scene>,
) -> roomtone_status {
    create(out, || {
        let mut by_name = HashMap::new();
        // SAFETY: the contract.
        let (xml, path) = unsafe {
            for &roomtone_named_clip { filename, clip } in
                pointers::array("clips", clips, clip_count)?
            {
                by_name
                    .insert(pointers::text("filename", filename)?.into(), given!(clip).0.clone());
            }
            (pointers::array("xml", xml.cast(), length)?, pointers::path("path", path)?)
        };
        Ok(roomtone_scene(Scene::parse_with_clips(pointers::utf8("xml", xml)?, path, &by_name)?))
    })
}

/// Gives `config` the caps, seed and limiter that the scene asks for, and room for its buses.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_scene_configure(
    scene: Option<&roomtone_scene>,
    config: Option<&mut roomtone_config>,
) -> roomtone_status {
    call(|| {
        let (scene, config) = (&given!(scene).0, given!(config));
        *config = config.with_plain(&scene.configure(config.plain()));
        Ok(())
    })
}

/// Seconds in its timeline, or 0 if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_scene_duration(
    scene: Option<&roomtone_scene>,
    out: Option<&mut f64>,
) -> roomtone_status {
    answer(out, || Ok(given!(scene).0.duration().unwrap_or(0.0)))
}

/// Frees a scene.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_scene_destroy(scene: Option<Box<roomtone_scene>>) {
    destroy(scene);
}

/// Loads a scene's definitions, in place of the last scene's. What has the same name keeps its id,
/// and what was added in code is left alone.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_load(
    engine: Option<&mut roomtone_engine>,
    scene: Option<&roomtone_scene>,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.load(&given!(scene).0)?))
}

/// Starts the timeline at the engine's next block.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_player_create(
    engine: Option<&roomtone_engine>,
    scene: Option<&roomtone_scene>,
    out: Option<&mut *mut roomtone_player>,
) -> roomtone_status {
    create(out, || Ok(roomtone_player(Player::new(&given!(scene).0, &given!(engine).0))))
}

/// Does what is due. Call it before each update.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_player_advance(
    player: Option<&mut roomtone_player>,
    engine: Option<&mut roomtone_engine>,
) -> roomtone_status {
    change(engine, |engine| Ok(given!(player).0.advance(engine)?))
}

/// Seconds into the timeline.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_player_time(
    player: Option<&roomtone_player>,
    engine: Option<&roomtone_engine>,
    out: Option<&mut f64>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(given!(player).0.time(engine)))
}

/// Whether the renderer has begun the timeline's last block.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_player_is_over(
    player: Option<&roomtone_player>,
    engine: Option<&roomtone_engine>,
    out: Option<&mut bool>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(given!(player).0.is_over(engine)))
}

/// Carries on from the same time in the timeline of an edited scene, which the engine has loaded.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_player_switch(
    player: Option<&mut roomtone_player>,
    engine: Option<&mut roomtone_engine>,
    scene: Option<&roomtone_scene>,
) -> roomtone_status {
    change(engine, |engine| Ok(given!(player).0.switch(&given!(scene).0, engine)?))
}

/// Frees a player, and stops the voices that it started unless `engine` is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_player_destroy(
    player: Option<Box<roomtone_player>>,
    engine: Option<&mut roomtone_engine>,
) {
    call(|| {
        if let Some((player, engine)) = player.zip(engine) {
            player.0.stop(&mut engine.0);
        }
        Ok(())
    });
}
