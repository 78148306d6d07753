//! What the engine refuses. Each is far above real use.

/// Frames in a block.
pub const MAX_BLOCK: usize = 16_384;
/// Voices rendered at once.
pub const MAX_VOICES: usize = 16_384;
/// Sounds playing at once, virtual ones included.
pub const MAX_EMITTERS: usize = 1 << 20;
/// Rooms and zones whose reverb runs at once.
pub const MAX_REVERBS: usize = 1_024;
/// Buses.
pub const MAX_BUSES: usize = 4_096;
/// Layers in a sound.
pub const MAX_LAYERS: usize = 8;
/// Samples in a clip that is held in memory, over all its channels: 46 minutes of stereo at 48 kHz.
pub const MAX_CLIP_SAMPLES: usize = 1 << 28;
/// Channels in a sound file.
pub const MAX_FILE_CHANNELS: usize = 32;
/// Seconds in a reverb's impulse response.
pub const MAX_RESPONSE_SECONDS: f64 = 120.0;
/// Bytes in a SOFA file.
pub const MAX_SOFA_BYTES: u64 = 512 << 20;
/// Points in a convex hull.
pub const MAX_HULL_POINTS: usize = 128;
/// Parts that a room is split into.
pub const MAX_ROOM_PARTS: usize = 4_096;
/// Metres from the origin along any axis.
pub const MAX_COORDINATE: f64 = 1e9;
/// Linear gain.
pub const MAX_GAIN: f64 = 1e4;
/// Seconds in a timeline, a fade or a seek: a week.
pub const MAX_SECONDS: f64 = 604_800.0;
/// Bytes in a scene, with all that it includes.
pub const MAX_SCENE_BYTES: u64 = 32 << 20;
/// Elements and comments in a scene, with all that it includes.
pub const MAX_SCENE_ELEMENTS: usize = 500_000;
/// Depth of includes.
pub const MAX_INCLUDE_DEPTH: usize = 32;
