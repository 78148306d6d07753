// Roomtone: game audio with rooms and reverb. MIT OR Apache-2.0.
//
// Errors    Calls return ROOMTONE_OK or a cause, which roomtone_last_error() puts into words.
//           A refused call changes nothing, and zeroes the handle or id that it would have given.
// Pointers  NULL is an error, except for an empty array, in *_destroy, and where a comment allows
//           it. Any other pointer must be valid for the call. Nothing that is passed in is kept:
//           samples, text and settings are copied, and clips, responses and scenes may be destroyed
//           while what was made from them lives on. Text is UTF-8.
// Settings  Start from *_default(), then change the fields that you need.
// Ids       An id is a plain value, for the engine that gave it. Zero is none. One that has outlived
//           what it named is refused.
// Threads   Any thread may use any handle. A call that takes it as non-const must not overlap with
//           another call on that handle. An engine and its renderer are separate handles, made to be
//           used at the same time.
// Real time Calls marked "Real-time" never allocate, free, lock or wait for another call.
// Buffers   Samples are 32-bit floats. An output must not overlap another buffer of the same call.
// Units     Metres, seconds and linear gain. Right-handed, +Y up; the listener starts facing -Z.

#ifndef ROOMTONE_H
#define ROOMTONE_H

// Generated. To refresh it: ROOMTONE_WRITE_HEADER=1 cargo test -p roomtone-c header

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ROOMTONE_VERSION "0.1.0"

// The most channels in a planar buffer.
#define ROOMTONE_MAX_CHANNELS 64

// The most samples on either side of a position that affect the frame read there.
#define ROOMTONE_RESAMPLER_REACH 160

// A speaker layout. Channels are in WAV order.
typedef enum {
    // C.
    ROOMTONE_SPEAKERS_MONO,
    // L, R.
    ROOMTONE_SPEAKERS_STEREO,
    // L, R, back L, back R.
    ROOMTONE_SPEAKERS_QUAD,
    // L, R, C, LFE, surround L, surround R.
    ROOMTONE_SPEAKERS_5_1,
    // L, R, C, LFE, back L, back R, side L, side R.
    ROOMTONE_SPEAKERS_7_1,
    // As 7.1, then top front L and R, and top back L and R.
    ROOMTONE_SPEAKERS_7_1_4,
} roomtone_speakers;

// How much CPU to spend on rooms.
typedef enum {
    // Every positioned sound gets the reverb of the listener's room.
    ROOMTONE_TIER_BASE,
    // Each sound gets its own room's reverb, chained and directional.
    ROOMTONE_TIER_BETTER,
    // As BETTER, with whole stereo responses and band-limited resampling.
    ROOMTONE_TIER_BEST,
} roomtone_tier;

// A SIMD back end. One that this CPU cannot run is refused.
typedef enum {
    // The widest that this CPU has.
    ROOMTONE_SIMD_AUTO,
    // None.
    ROOMTONE_SIMD_SCALAR,
    // What every CPU of its family has, such as SSE2.
    ROOMTONE_SIMD_BASELINE,
    // AVX2 with FMA.
    ROOMTONE_SIMD_AVX2,
    // AVX-512.
    ROOMTONE_SIMD_AVX512,
    // NEON.
    ROOMTONE_SIMD_NEON,
} roomtone_simd;

// How a call went.
typedef enum {
    // It worked.
    ROOMTONE_OK = 0,
    // A pointer is NULL.
    ROOMTONE_ERROR_NULL = 1,
    // A value is out of range, or makes no sense.
    ROOMTONE_ERROR_INVALID = 2,
    // The voice has ended. Games that do not track their sounds can ignore this.
    ROOMTONE_ERROR_VOICE_ENDED = 3,
    // There is nothing of that id or name.
    ROOMTONE_ERROR_NOT_FOUND = 4,
    // A file cannot be used.
    ROOMTONE_ERROR_FILE = 5,
    // A scene has problems. The message has a line for each.
    ROOMTONE_ERROR_SCENE = 6,
    // The system refused a thread.
    ROOMTONE_ERROR_SYSTEM = 7,
    // A bug in Roomtone. Destroy the handle that the call was made on.
    ROOMTONE_ERROR_PANIC = 8,
} roomtone_status;

// What the channels of a four-channel impulse response are.
typedef enum {
    // It does not have four.
    ROOMTONE_LAYOUT_NONE,
    // First-order ambisonics: W, X, Y, Z.
    ROOMTONE_LAYOUT_BFORMAT,
    // First-order ambisonics: W, Y, Z, X, with SN3D gains.
    ROOMTONE_LAYOUT_AMBIX,
    // LL, LR, RL, RR.
    ROOMTONE_LAYOUT_TRUE_STEREO,
    // Front left and right, back left and right.
    ROOMTONE_LAYOUT_QUAD,
} roomtone_layout;

// Which fields of a shape count.
typedef enum {
    // From its least corner `a` to its greatest `b`.
    ROOMTONE_SHAPE_BOX,
    // The same in the screen plane of a 2D game: z is ignored.
    ROOMTONE_SHAPE_RECTANGLE,
    // From its tip `a` to the middle of its base `b`, with a `radius`.
    ROOMTONE_SHAPE_CONE,
    // The convex hull of `points`.
    ROOMTONE_SHAPE_CONVEX,
} roomtone_shape_kind;

// What happens when a sound already has its most instances.
typedef enum {
    // The new instance does not play.
    ROOMTONE_LIMIT_REJECT,
    // The oldest instance gives way.
    ROOMTONE_LIMIT_OLDEST,
    // The quietest instance gives way.
    ROOMTONE_LIMIT_QUIETEST,
    // Further loops add their volume to one that is playing.
    ROOMTONE_LIMIT_MERGE,
} roomtone_limit;

// How the channels of a response join inputs to outputs.
typedef enum {
    // One input, and an output for each channel.
    ROOMTONE_ROUTING_FAN_OUT,
    // An input and an output for each channel.
    ROOMTONE_ROUTING_PARALLEL,
    // As many inputs as outputs, all through a mono response.
    ROOMTONE_ROUTING_SHARED,
    // Every input to every output, the first input's first. True stereo is LL, LR, RL, RR.
    ROOMTONE_ROUTING_MATRIX,
} roomtone_routing;

// How to find the signal between its samples.
typedef enum {
    // Four-point Lagrange. Pitching up aliases.
    ROOMTONE_INTERPOLATION_CUBIC,
    // A windowed sinc, which narrows when pitching up.
    ROOMTONE_INTERPOLATION_SINC,
} roomtone_interpolation;

// Audio in memory, or a file to stream. All that is made from it shares one copy.
typedef struct roomtone_clip roomtone_clip;

// Convolves a stream with a response, with no delay.
typedef struct roomtone_convolver roomtone_convolver;

// One mono convolution for each speaker, so that a sound on the left has its reverb on the left.
typedef struct roomtone_directional_reverb roomtone_directional_reverb;

// The game thread's half: it plays sounds and keeps the world. Nothing that it is told is heard
// until roomtone_engine_update.
typedef struct roomtone_engine roomtone_engine;

// Where the host writes the samples of a voice: speech from the network, video sound, a synth.
// It is a handle of its own, so its thread need not be the engine's.
typedef struct roomtone_feed roomtone_feed;

// Mixes on one SIMD back end. It has no state, so threads may share it.
typedef struct roomtone_mixer roomtone_mixer;

// Places sounds on a layout at constant power. It has no state, so threads may share it.
typedef struct roomtone_panner roomtone_panner;

// Plays a scene's timeline, on an engine that has loaded the scene.
typedef struct roomtone_player roomtone_player;

// Every reverb, ready for a new tier.
typedef struct roomtone_prepared_tier roomtone_prepared_tier;

// The search for ways from the listener through the portals, to be run on any thread.
typedef struct roomtone_propagation roomtone_propagation;

// The audio thread's half: it makes the engine's sound.
typedef struct roomtone_renderer roomtone_renderer;

// Reads a signal at any speed, with no delay. It has no state, so threads may share it.
typedef struct roomtone_resampler roomtone_resampler;

// The spectra of an impulse response. Convolvers made from it share one copy.
typedef struct roomtone_response roomtone_response;

// A scene file, read and checked, with its sounds decoded.
typedef struct roomtone_scene roomtone_scene;

// A reverb of 16 delay lines, with one input and up to four uncorrelated outputs.
typedef struct roomtone_synthetic_reverb roomtone_synthetic_reverb;

// The slow part of a change of tier, to be run on any thread.
typedef struct roomtone_tier_job roomtone_tier_job;

// What a worker should call, as `task(work)`. It runs the engine's jobs until there are none left.
// `work` owns nothing: the call may be made at any time, any number of times or never, even after
// the engine has been destroyed. Real-time while the engine lives.
typedef void (*roomtone_task)(void *work);

// Asks the host for up to `workers` threads to call `task(work)`.
typedef void (*roomtone_dispatch)(void *user, roomtone_task task, void *work, size_t workers);

// The host's job system. Set `request` or `parallel_for`; with neither, everything runs on the
// thread that calls. That thread takes jobs too, and never waits for a worker that has not started.
// Late, busy or absent workers cost speed, and the output is the same to the bit.
typedef struct {
    // The most threads that should work at once, counting the one that asks. Default 1.
    size_t threads;
    // Called inside render and update, perhaps by both at once. It must not block.
    roomtone_dispatch request;
    // Called on a thread of Roomtone's own. It may lock, allocate and wait for the tasks.
    roomtone_dispatch parallel_for;
    // Passed to the callbacks.
    void *user;
    // May be NULL, and then destroying the last of the engine and its renderer waits for a
    // `parallel_for` that is under way. If it is set nothing waits, and it is called once, on any
    // thread, when `user` is no longer needed, even if roomtone_engine_create fails.
    void (*release)(void *user);
    // Microseconds of work that there must be for each thread. 0 asks for help with every block.
    // Default 40.
    uint32_t work_per_thread_us;
} roomtone_scheduler;

// What is fixed when an engine is made.
typedef struct {
    // Frames a second, from 8,000 to 384,000. Default 48,000.
    uint32_t rate;
    // Frames rendered at a time, from 16 up. Commands take effect between blocks. Default 512.
    size_t block;
    // The output layout. Default stereo.
    roomtone_speakers speakers;
    // A SOFA file, to render binaurally. The layout must be stereo. Default NULL.
    const char *hrtf_path;
    // The tier to start in. The default goes by the number of cores.
    roomtone_tier tier;
    // The SIMD back end.
    roomtone_simd simd;
    // The most voices rendered at once; the rest go virtual. Default 256.
    size_t max_voices;
    // The most rooms and zones whose reverb runs at once. Default 16.
    size_t max_reverbs;
    // The most buses, apart from the master. Default 128.
    size_t max_buses;
    // Seeds the random variation of sounds. Default 0.
    uint64_t seed;
    // Whether a limiter holds the output's peaks under 1. Default true.
    bool limiter;
    // For rendering to a file: update waits for streams and propagation, so that the output does
    // not depend on timing. Default false.
    bool offline;
    // The host's job system. Default none.
    roomtone_scheduler scheduler;
} roomtone_config;

// A bus.
typedef struct {
    // 0 is none.
    uint64_t bits;
} roomtone_bus_id;

// A reverb preset.
typedef struct {
    // 0 is none.
    uint64_t bits;
} roomtone_reverb_id;

// A submix. It costs nothing once it has no input and its tails have ended.
typedef struct {
    // The bus that it feeds. Default 0, the master.
    roomtone_bus_id parent;
    // Default 1. It also scales what its sounds send to rooms.
    float volume;
    // A reverb of its own, for all its sounds, positioned or not. Default none.
    roomtone_reverb_id reverb;
    // The share of its output that goes to that reverb. Default 0.3.
    float send;
} roomtone_bus;

// The shape of a clip.
typedef struct {
    // Frames a second.
    uint32_t rate;
    // Samples in a frame.
    size_t channels;
    // Its length.
    size_t frames;
} roomtone_clip_format;

// A point on a curve.
typedef struct {
    // The game's number.
    float input;
    // What it maps to.
    float output;
} roomtone_keyframe;

// Keyframes joined by straight lines, and level beyond the ends.
typedef struct {
    // In any order.
    const roomtone_keyframe *keys;
    // With none, the curve does nothing.
    size_t key_count;
} roomtone_curve;

// Maps one number from the game, such as an engine's load, to several changes in a voice.
typedef struct {
    // Multiplies the pitch.
    roomtone_curve pitch;
    // Adds to the pan.
    roomtone_curve pan;
    // Multiplies the volume.
    roomtone_curve volume;
    // A cutoff in hertz.
    roomtone_curve low_pass;
    // Multiplies the sound's send.
    roomtone_curve send;
} roomtone_control;

// A control.
typedef struct {
    // 0 is none.
    uint64_t bits;
} roomtone_control_id;

// A sound that an engine knows.
typedef struct {
    // 0 is none.
    uint64_t bits;
} roomtone_sound_id;

// A point, a direction or a velocity.
typedef struct {
    // To the right.
    float x;
    // Up.
    float y;
    // Behind.
    float z;
} roomtone_vec3;

// How to start one instance of a sound.
typedef struct {
    // If not, it is an interface sound: no distance, zoom or room applies.
    bool positioned;
    // Where it is, if `positioned`.
    roomtone_vec3 position;
    // Metres a second, for Doppler.
    roomtone_vec3 velocity;
    // Multiplies the sound's. Default 1.
    float volume;
    // Multiplies the sound's. Default 1.
    double pitch;
    // Adds to the sound's.
    float pan;
    // The frame of roomtone_engine_now to start on. If 0, or if it has passed, the next block.
    uint64_t start_frame;
    // Seconds into the sound to start from.
    double offset;
    // Seconds to fade in over. Default 0, which keeps the attack.
    float fade_in;
} roomtone_play;

// One playing instance of a sound.
typedef struct {
    // 0 is none.
    uint64_t bits;
} roomtone_voice_id;

// Counters, as of the last update and the last block.
typedef struct {
    // Voices rendered, one for each layer.
    size_t voices;
    // Sounds that are playing with no voice: inaudible, paused, merged or over a limit.
    size_t virtual_voices;
    // Rooms, zones and buses whose reverb is awake.
    size_t reverbs;
    // Emitters whose room had to be looked up.
    size_t lookups;
    // Memory in the spectra of the responses.
    size_t response_bytes;
    // Blocks so far in which a stream or a feed ran dry.
    uint64_t starved_blocks;
} roomtone_stats;

// Where the sound is heard from.
typedef struct {
    // Default the origin.
    roomtone_vec3 position;
    // Metres a second, for Doppler.
    roomtone_vec3 velocity;
    // Default -Z. It need not be normalised.
    roomtone_vec3 facing;
    // Default +Y. It need not be square to `facing`.
    roomtone_vec3 up;
    // The camera's scale. Distances are divided by it. Default 1.
    float zoom;
} roomtone_listener;

// A room.
typedef struct {
    // 0 is none.
    uint64_t bits;
} roomtone_room_id;

// A portal.
typedef struct {
    // 0 is none.
    uint64_t bits;
} roomtone_portal_id;

// A zone.
typedef struct {
    // 0 is none.
    uint64_t bits;
} roomtone_zone_id;

// What a renderer puts out.
typedef struct {
    // Frames a second.
    uint32_t rate;
    // Samples in a frame.
    size_t channels;
    // Frames that it renders at a time. Calls of this length take the most even time.
    size_t block;
    // Frames by which the limiter delays the output.
    size_t latency;
} roomtone_format;

// A reverb preset. It convolves if `clip` or `path` is set, and is synthetic if both are NULL.
typedef struct {
    // An impulse response in memory.
    const roomtone_clip *clip;
    // An impulse response in a file, which is read again at each change of tier.
    const char *path;
    // For a synthetic reverb, RT60 in seconds. Default 1.5.
    float decay;
    // For a synthetic reverb, how much faster the highs die, from 0 to 1. Default 0.3.
    float damping;
    // Default 1.
    float volume;
    // Seconds added before it. Default 0.
    float predelay;
    // Whether to remove a response's leading silence and direct sound. Default true.
    bool trim;
    // Whether to scale a response to unit energy. Default true.
    bool normalize;
    // Needed for a response with four channels.
    roomtone_layout layout;
} roomtone_reverb;

// Part of a room or a zone. Make one with roomtone_shape_box and the like.
typedef struct {
    // Which of the next fields count.
    roomtone_shape_kind kind;
    // A corner, or a tip.
    roomtone_vec3 a;
    // The opposite corner, or the middle of a base.
    roomtone_vec3 b;
    // Of a cone's base.
    float radius;
    // Of a hull.
    const roomtone_vec3 *points;
    // How many of those there are.
    size_t point_count;
    // Degrees to turn it about the middle of its bounds: about +Y, then its own X and Z.
    float rotation[3];
} roomtone_shape;

// A space with walls. Sound gets in and out by portals, and faintly through the walls.
typedef struct {
    // It is the union of these.
    const roomtone_shape *shapes;
    // At least 1.
    size_t shape_count;
    // Default none.
    roomtone_reverb_id reverb;
    // Where rooms overlap the highest wins, and among equals the smallest.
    float priority;
    // The gain through its walls, which also muffle. Default 0.03.
    float transmission;
    // Unless 0, cuts it into parts about this wide, whose reverbs are panned separately.
    float split;
} roomtone_room;

// A rectangular opening between two rooms: a door, a window, a hatch.
typedef struct {
    // The room on one side.
    roomtone_room_id from;
    // The room on the other. Default 0, the outside.
    roomtone_room_id to;
    // Its middle.
    roomtone_vec3 center;
    // Its width and height. In a floor, those are along X and Z.
    float size[2];
    // Straight through it, either way.
    roomtone_vec3 normal;
    // From 0, shut, to 1. Default 1.
    float open;
    // Within this distance, a sound also feeds the room beyond. Default 2.
    float blend;
    // The share of one room's reverb that goes through into the next room's. Default 0.6.
    float send;
} roomtone_portal;

// A space with no walls, which adds its reverb to the sounds inside it and to no others.
typedef struct {
    // It is the union of these.
    const roomtone_shape *shapes;
    // At least 1.
    size_t shape_count;
    // What it adds.
    roomtone_reverb_id reverb;
    // Where zones overlap the highest wins, and among equals the smallest.
    float priority;
} roomtone_zone;

// A clip that stands in for a file.
typedef struct {
    // As the scene writes it.
    const char *filename;
    // What to use instead.
    const roomtone_clip *clip;
} roomtone_named_clip;

// One of the clips that a sound plays at once, in step.
typedef struct {
    // Each instance picks one at random, never the same twice running.
    const roomtone_clip *const *clips;
    // At least 1.
    size_t clip_count;
    // Default 1.
    float volume;
    // Silent at the first zoom and full at the second. {0, 0} is no fade.
    float zoom_fade_in[2];
    // Full at the first zoom and silent at the second. {0, 0} is no fade.
    float zoom_fade_out[2];
    // The first frame of the loop. If this and `loop_end` are 0, it is the clip's own loop.
    size_t loop_start;
    // The frame after the loop's last. 0 is the clip's own, or its length.
    size_t loop_end;
} roomtone_layer;

// How something sounds, each time that it is played. Fields default to 0 unless they say otherwise.
typedef struct {
    // What it plays. May be NULL if it has layers, or is only for feeds.
    const roomtone_clip *clip;
    // What else it plays. Each takes a voice.
    const roomtone_layer *layers;
    // How many of those there are.
    size_t layer_count;
    // 0 is the master.
    roomtone_bus_id bus;
    // Default 1.
    float volume;
    // Speed, up to 16. Default 1.
    double pitch;
    // Semitones added to the pitch.
    double semitone_change;
    // From -1 (left) to 1 (right), when it has no position.
    float pan;
    // A cutoff in hertz. Default none (infinity).
    float low_pass;
    // The share that goes to the reverb of rooms and zones, when it has a position. Default 0.3.
    float send;
    // Whether it repeats until stopped.
    bool looping;
    // Seconds that it fades for after a stop. Even 0 does not click.
    float sustain;
    // Each instance is up to this many semitones higher or lower.
    float random_semitones;
    // Each instance is quieter by up to this share.
    float random_volume;
    // Within this it is at full gain, and beyond it the gain is min_distance / distance. Default 1.
    float min_distance;
    // It fades to silence over the last quarter of this. Default 100.
    float max_distance;
    // It widens as the listener nears this distance, and surrounds them inside it.
    float radius;
    // Scales the Doppler shift; 1 is natural.
    float doppler;
    // Silent at the first zoom and full at the second. {0, 0} is no fade.
    float zoom_fade_in[2];
    // Full at the first zoom and silent at the second. {0, 0} is no fade.
    float zoom_fade_out[2];
    // The most instances heard at once. 0 is no limit.
    size_t max_instances;
    // What happens past that.
    roomtone_limit limit;
    // The most gain that merged loops add up to. Default 2.
    float merge_ceiling;
    // Past the voice cap, lower priorities go virtual first.
    float priority;
    // How much it adds to roomtone_engine_shake as it starts.
    float shake;
    // Seconds over which that dies away. Default 0.5.
    float shake_duration;
} roomtone_sound;

// How to plan a response.
typedef struct {
    // The usual length of a call. Calls of any length work. Default 512.
    size_t block;
    // If negative, cuts each band short so long as the energy lost stays this many decibels from
    // the whole. Default 0, which is exact.
    float threshold_db;
    // The back end that its convolvers run on.
    roomtone_simd simd;
} roomtone_response_options;

// A place in a signal, and its speed.
typedef struct {
    // In samples.
    double position;
    // Samples moved for each frame, from 0 to 16.
    double step;
} roomtone_cursor;

// What a synthetic reverb sounds like.
typedef struct {
    // RT60, from 0.05 to 100 seconds. Default 1.5.
    float decay;
    // How much faster the highs die, from 0 to 1. Default 0.3.
    float damping;
    // Seconds before the first echo, up to 10. Default 0.
    float predelay;
    // Reverbs with different variants are uncorrelated.
    uint32_t variant;
    // The back end that it runs on.
    roomtone_simd simd;
} roomtone_synthetic_settings;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version. Compare it with ROOMTONE_VERSION: structs may change between versions.
const char *roomtone_version(void);

// Why this thread's last failed call failed, or "" if none has. It is never NULL, and lasts until
// the thread's next failure. Real-time after a real-time call.
const char *roomtone_last_error(void);

// The channels in a layout, or 0 if it is not one.
size_t roomtone_speakers_channels(roomtone_speakers layout);

// Stereo at 48 kHz, on the calling thread.
roomtone_config roomtone_config_default(void);

// Makes an engine for the game thread and its renderer for the audio thread. Destroy both, in
// either order.
roomtone_status roomtone_engine_create(const roomtone_config *config,
                                       roomtone_engine **out_engine,
                                       roomtone_renderer **out_renderer);

// Applies limits, follows sounds through the rooms, and hands the result to the renderer. Call it
// once a frame. It never waits for the renderer.
roomtone_status roomtone_engine_update(roomtone_engine *engine);

// Lowers the caps on voices and reverbs, or raises them back as far as the config's.
roomtone_status roomtone_engine_set_caps(roomtone_engine *engine,
                                         size_t max_voices,
                                         size_t max_reverbs);

// Frees an engine.
void roomtone_engine_destroy(roomtone_engine *engine);

// A dry bus that feeds the master.
roomtone_bus roomtone_bus_default(void);

// The bus that all others lead to.
roomtone_status roomtone_bus_master(const roomtone_engine *engine, roomtone_bus_id *out);

// Adds a bus.
roomtone_status roomtone_bus_add(roomtone_engine *engine,
                                 const roomtone_bus *bus,
                                 roomtone_bus_id *out);

// Changes a bus while it plays.
roomtone_status roomtone_bus_replace(roomtone_engine *engine,
                                     roomtone_bus_id id,
                                     const roomtone_bus *bus);

// Removes a bus. What fed it goes to the master.
roomtone_status roomtone_bus_remove(roomtone_engine *engine, roomtone_bus_id id);

// Takes a bus to a new volume over `seconds`, which may be 0.
roomtone_status roomtone_bus_set_volume(roomtone_engine *engine,
                                        roomtone_bus_id id,
                                        float volume,
                                        float seconds);

// Pauses or resumes every sound on a bus and on those below it. Tails ring on.
roomtone_status roomtone_bus_set_paused(roomtone_engine *engine, roomtone_bus_id id, bool paused);

// A clip from interleaved frames, at any rate.
roomtone_status roomtone_clip_create(const float *samples,
                                     size_t channels,
                                     size_t frames,
                                     uint32_t rate,
                                     roomtone_clip **out);

// A clip from one buffer for each channel.
roomtone_status roomtone_clip_create_planar(const float *const *samples,
                                            size_t channels,
                                            size_t frames,
                                            uint32_t rate,
                                            roomtone_clip **out);

// Decodes a WAV, FLAC, Ogg Vorbis or MP3 file into memory.
roomtone_status roomtone_clip_load(const char *path, roomtone_clip **out);

// Opens such a file to be decoded as it plays.
roomtone_status roomtone_clip_stream(const char *path, roomtone_clip **out);

// Its rate, channels and length.
roomtone_status roomtone_clip_get_format(const roomtone_clip *clip, roomtone_clip_format *out);

// Lets go of a clip.
void roomtone_clip_destroy(roomtone_clip *clip);

// A control that does nothing.
roomtone_control roomtone_control_default(void);

// Makes a control available to roomtone_voice_set_control.
roomtone_status roomtone_control_add(roomtone_engine *engine,
                                     const roomtone_control *control,
                                     roomtone_control_id *out);

// Changes a control, also in the voices that it is set on.
roomtone_status roomtone_control_replace(roomtone_engine *engine,
                                         roomtone_control_id id,
                                         const roomtone_control *control);

// Forgets a control, and undoes what it did to voices.
roomtone_status roomtone_control_remove(roomtone_engine *engine, roomtone_control_id id);

// Starts a voice with every setting of `sound` but its clips. The feed holds a second of mono or
// stereo frames at `rate`, and plays silence whenever they run out. `out_voice` may be NULL.
roomtone_status roomtone_feed_create(roomtone_engine *engine,
                                     roomtone_sound_id sound,
                                     const roomtone_play *play,
                                     size_t channels,
                                     uint32_t rate,
                                     roomtone_voice_id *out_voice,
                                     roomtone_feed **out);

// Queues as many interleaved frames as there is room for, and gives how many. Real-time.
roomtone_status roomtone_feed_push(roomtone_feed *feed,
                                   const float *samples,
                                   size_t frames,
                                   size_t *out);

// How many frames a push would take now. Real-time.
roomtone_status roomtone_feed_free_frames(const roomtone_feed *feed, size_t *out);

// Whether the voice has gone, so that nothing pushed will be heard. Real-time.
roomtone_status roomtone_feed_is_closed(const roomtone_feed *feed, bool *out);

// Closes a feed. Its voice ends once what it held has played.
void roomtone_feed_destroy(roomtone_feed *feed);

// The counters.
roomtone_status roomtone_engine_stats(const roomtone_engine *engine, roomtone_stats *out);

// The clock: the first frame of the next block that the renderer will begin.
roomtone_status roomtone_engine_now(const roomtone_engine *engine, uint64_t *out);

// How much to shake the screen, as of the last update.
roomtone_status roomtone_engine_shake(const roomtone_engine *engine, float *out);

// How many voices ended in the last update, for whatever reason.
roomtone_status roomtone_engine_ended_count(const roomtone_engine *engine, size_t *out);

// One of those voices, counting from 0.
roomtone_status roomtone_engine_ended_voice(const roomtone_engine *engine,
                                            size_t index,
                                            roomtone_voice_id *out);

// Fails with the reason that a stream ended early, if one has since the last call.
roomtone_status roomtone_engine_take_stream_error(const roomtone_engine *engine);

// At the origin, facing -Z.
roomtone_listener roomtone_listener_default(void);

// Moves, turns or zooms the listener.
roomtone_status roomtone_engine_set_listener(roomtone_engine *engine,
                                             const roomtone_listener *listener);

// The listener as last set.
roomtone_status roomtone_engine_listener(const roomtone_engine *engine, roomtone_listener *out);

// Takes the search through the portals out of update, which then uses the latest result that is
// ready. It gives NULL if nothing has changed, or the last search is still under way.
roomtone_status roomtone_propagation_begin(roomtone_engine *engine, roomtone_propagation **out);

// Searches, and frees the job. Run each job once, even if its engine has gone.
roomtone_status roomtone_propagation_run(roomtone_propagation *job);

// The sound that the loaded scene calls `name`.
roomtone_status roomtone_sound_named(const roomtone_engine *engine,
                                     const char *name,
                                     roomtone_sound_id *out);

// The bus that the loaded scene calls `name`.
roomtone_status roomtone_bus_named(const roomtone_engine *engine,
                                   const char *name,
                                   roomtone_bus_id *out);

// The reverb that the loaded scene calls `name`.
roomtone_status roomtone_reverb_named(const roomtone_engine *engine,
                                      const char *name,
                                      roomtone_reverb_id *out);

// The control that the loaded scene calls `name`. One inside a sound is "Sound/Control".
roomtone_status roomtone_control_named(const roomtone_engine *engine,
                                       const char *name,
                                       roomtone_control_id *out);

// The room that the loaded scene calls `name`.
roomtone_status roomtone_room_named(const roomtone_engine *engine,
                                    const char *name,
                                    roomtone_room_id *out);

// The portal that the loaded scene calls `name`.
roomtone_status roomtone_portal_named(const roomtone_engine *engine,
                                      const char *name,
                                      roomtone_portal_id *out);

// The zone that the loaded scene calls `name`.
roomtone_status roomtone_zone_named(const roomtone_engine *engine,
                                    const char *name,
                                    roomtone_zone_id *out);

// Overwrites `samples` with interleaved frames, any number of them. `channels` must be that of the
// layout. Real-time.
roomtone_status roomtone_renderer_render(roomtone_renderer *renderer,
                                         float *samples,
                                         size_t channels,
                                         size_t frames);

// As roomtone_renderer_render, into one buffer for each speaker. Real-time.
roomtone_status roomtone_renderer_render_planar(roomtone_renderer *renderer,
                                                float *const *outputs,
                                                size_t channels,
                                                size_t frames);

// Its rate, channels, block and latency. Real-time.
roomtone_status roomtone_renderer_format(const roomtone_renderer *renderer, roomtone_format *out);

// Frees a renderer. Stop the audio callback first.
void roomtone_renderer_destroy(roomtone_renderer *renderer);

// A synthetic hall.
roomtone_reverb roomtone_reverb_default(void);

// Prepares a reverb for rooms, zones and buses to use. It costs no time until one is heard.
roomtone_status roomtone_reverb_add(roomtone_engine *engine,
                                    const roomtone_reverb *reverb,
                                    roomtone_reverb_id *out);

// Changes a reverb wherever it is used. The old one's tails ring on.
roomtone_status roomtone_reverb_replace(roomtone_engine *engine,
                                        roomtone_reverb_id id,
                                        const roomtone_reverb *reverb);

// Forgets a reverb. Whatever used it goes dry once its tail has rung out.
roomtone_status roomtone_reverb_remove(roomtone_engine *engine, roomtone_reverb_id id);

// Sets the reverb of everywhere outside the rooms. 0 is none.
roomtone_status roomtone_engine_set_level_reverb(roomtone_engine *engine,
                                                 roomtone_reverb_id reverb);

// A dry room with no shape yet.
roomtone_room roomtone_room_default(void);

// Adds a room.
roomtone_status roomtone_room_add(roomtone_engine *engine,
                                  const roomtone_room *room,
                                  roomtone_room_id *out);

// Changes a room.
roomtone_status roomtone_room_replace(roomtone_engine *engine,
                                      roomtone_room_id id,
                                      const roomtone_room *room);

// Removes a room and its portals. Its reverb rings out.
roomtone_status roomtone_room_remove(roomtone_engine *engine, roomtone_room_id id);

// The room that a point is in, as of the last update, or 0 outside.
roomtone_status roomtone_room_at(const roomtone_engine *engine,
                                 roomtone_vec3 point,
                                 roomtone_room_id *out);

// An open portal with no rooms, place or size yet.
roomtone_portal roomtone_portal_default(void);

// Adds a portal.
roomtone_status roomtone_portal_add(roomtone_engine *engine,
                                    const roomtone_portal *portal,
                                    roomtone_portal_id *out);

// Changes a portal. It stays as open as it was set to be, unless this changes `open`.
roomtone_status roomtone_portal_replace(roomtone_engine *engine,
                                        roomtone_portal_id id,
                                        const roomtone_portal *portal);

// Removes a portal.
roomtone_status roomtone_portal_remove(roomtone_engine *engine, roomtone_portal_id id);

// Swings a portal to `open`, from 0 (shut) to 1, over `seconds`, which may be 0.
roomtone_status roomtone_portal_set_open(roomtone_engine *engine,
                                         roomtone_portal_id id,
                                         float open,
                                         float seconds);

// A zone with no shape or reverb yet.
roomtone_zone roomtone_zone_default(void);

// Adds a zone.
roomtone_status roomtone_zone_add(roomtone_engine *engine,
                                  const roomtone_zone *zone,
                                  roomtone_zone_id *out);

// Changes a zone.
roomtone_status roomtone_zone_replace(roomtone_engine *engine,
                                      roomtone_zone_id id,
                                      const roomtone_zone *zone);

// Removes a zone. Its reverb rings out.
roomtone_status roomtone_zone_remove(roomtone_engine *engine, roomtone_zone_id id);

// Reads a scene, what it includes, and its sounds.
roomtone_status roomtone_scene_load(const char *path, roomtone_scene **out);

// Reads a scene from `length` bytes of XML, as if it were the file at `path`, which need not exist.
// The files that it names are taken from `clips`, or else found from there.
roomtone_status roomtone_scene_parse(const char *xml,
                                     size_t length,
                                     const char *path,
                                     const roomtone_named_clip *clips,
                                     size_t clip_count,
                                     roomtone_scene **out);

// Gives `config` the caps, seed and limiter that the scene asks for, and room for its buses.
roomtone_status roomtone_scene_configure(const roomtone_scene *scene, roomtone_config *config);

// Seconds in its timeline, or 0 if it has none.
roomtone_status roomtone_scene_duration(const roomtone_scene *scene, double *out);

// Frees a scene.
void roomtone_scene_destroy(roomtone_scene *scene);

// Loads a scene's definitions, in place of the last scene's. What has the same name keeps its id,
// and what was added in code is left alone.
roomtone_status roomtone_engine_load(roomtone_engine *engine, const roomtone_scene *scene);

// Starts the timeline at the engine's next block.
roomtone_status roomtone_player_create(const roomtone_engine *engine,
                                       const roomtone_scene *scene,
                                       roomtone_player **out);

// Does what is due. Call it before each update.
roomtone_status roomtone_player_advance(roomtone_player *player, roomtone_engine *engine);

// Seconds into the timeline.
roomtone_status roomtone_player_time(const roomtone_player *player,
                                     const roomtone_engine *engine,
                                     double *out);

// Whether the renderer has begun the timeline's last block.
roomtone_status roomtone_player_is_over(const roomtone_player *player,
                                        const roomtone_engine *engine,
                                        bool *out);

// Carries on from the same time in the timeline of an edited scene, which the engine has loaded.
roomtone_status roomtone_player_switch(roomtone_player *player,
                                       roomtone_engine *engine,
                                       const roomtone_scene *scene);

// Frees a player, and stops the voices that it started unless `engine` is NULL.
void roomtone_player_destroy(roomtone_player *player, roomtone_engine *engine);

// A box along the axes.
roomtone_shape roomtone_shape_box(roomtone_vec3 min, roomtone_vec3 max);

// A rectangle in the screen plane of a 2D game.
roomtone_shape roomtone_shape_rectangle(float min_x, float min_y, float max_x, float max_y);

// A cone from its tip to the middle of its base.
roomtone_shape roomtone_shape_cone(roomtone_vec3 apex, roomtone_vec3 base, float radius);

// The convex hull of some points, which must last until the shape has been added.
roomtone_shape roomtone_shape_convex(const roomtone_vec3 *points, size_t point_count);

// A layer with no clips yet.
roomtone_layer roomtone_layer_default(void);

// A sound with no clip yet.
roomtone_sound roomtone_sound_default(void);

// Makes a sound playable.
roomtone_status roomtone_sound_add(roomtone_engine *engine,
                                   const roomtone_sound *sound,
                                   roomtone_sound_id *out);

// Changes a sound, also in the instances that are playing.
roomtone_status roomtone_sound_replace(roomtone_engine *engine,
                                       roomtone_sound_id id,
                                       const roomtone_sound *sound);

// Forgets a sound, and ends its instances.
roomtone_status roomtone_sound_remove(roomtone_engine *engine, roomtone_sound_id id);

// The tier that it is running in.
roomtone_status roomtone_engine_tier(const roomtone_engine *engine, roomtone_tier *out);

// Changes tier with no click. It takes a few milliseconds for each reverb; to spare the game
// thread, use roomtone_tier_job_begin.
roomtone_status roomtone_engine_set_tier(roomtone_engine *engine, roomtone_tier tier);

// Starts a change of tier.
roomtone_status roomtone_tier_job_begin(const roomtone_engine *engine,
                                        roomtone_tier tier,
                                        roomtone_tier_job **out);

// Prepares each reverb, on any thread. It frees the job, even if it fails.
roomtone_status roomtone_tier_job_run(roomtone_tier_job *job, roomtone_prepared_tier **out);

// Frees a job that will not be run.
void roomtone_tier_job_destroy(roomtone_tier_job *job);

// Completes a change of tier. It frees `prepared`, even if it fails.
roomtone_status roomtone_engine_apply_tier(roomtone_engine *engine,
                                           roomtone_prepared_tier *prepared);

// Frees a tier that will not be applied.
void roomtone_prepared_tier_destroy(roomtone_prepared_tier *prepared);

// An interface sound.
roomtone_play roomtone_play_default(void);

// A sound in the world.
roomtone_play roomtone_play_at(roomtone_vec3 position);

// Starts a sound. `out` may be NULL. Once the voice has ended, calls that change it return
// ROOMTONE_ERROR_VOICE_ENDED. Every change is ramped.
roomtone_status roomtone_sound_play(roomtone_engine *engine,
                                    roomtone_sound_id sound,
                                    const roomtone_play *play,
                                    roomtone_voice_id *out);

// Whether a voice has yet to end. One that is paused, virtual or fading out has not.
roomtone_status roomtone_voice_is_playing(const roomtone_engine *engine,
                                          roomtone_voice_id voice,
                                          bool *out);

// Seconds into its first layer's clip.
roomtone_status roomtone_voice_playback_position(const roomtone_engine *engine,
                                                 roomtone_voice_id voice,
                                                 double *out);

// Ends a voice, after fading for its sound's `sustain`.
roomtone_status roomtone_voice_stop(roomtone_engine *engine, roomtone_voice_id voice);

// Ends a voice, after fading for `seconds`.
roomtone_status roomtone_voice_fade_out(roomtone_engine *engine,
                                        roomtone_voice_id voice,
                                        float seconds);

// Fades a voice to `level` times its volume over `seconds`.
roomtone_status roomtone_voice_fade_to(roomtone_engine *engine,
                                       roomtone_voice_id voice,
                                       float level,
                                       float seconds);

// Pauses a voice, or resumes it from where it was.
roomtone_status roomtone_voice_set_paused(roomtone_engine *engine,
                                          roomtone_voice_id voice,
                                          bool paused);

// Crossfades to `seconds` from the sound's beginning.
roomtone_status roomtone_voice_seek(roomtone_engine *engine,
                                    roomtone_voice_id voice,
                                    double seconds);

// Lets a looping voice run on to the end of its clip.
roomtone_status roomtone_voice_leave_loop(roomtone_engine *engine, roomtone_voice_id voice);

// Moves a voice. One that had no position gets one.
roomtone_status roomtone_voice_set_position(roomtone_engine *engine,
                                            roomtone_voice_id voice,
                                            roomtone_vec3 position);

// Sets the speed that Doppler works from. It does not move the voice.
roomtone_status roomtone_voice_set_velocity(roomtone_engine *engine,
                                            roomtone_voice_id voice,
                                            roomtone_vec3 velocity);

// Replaces the volume that it was played with.
roomtone_status roomtone_voice_set_volume(roomtone_engine *engine,
                                          roomtone_voice_id voice,
                                          float volume);

// Replaces the pitch that it was played with.
roomtone_status roomtone_voice_set_pitch(roomtone_engine *engine,
                                         roomtone_voice_id voice,
                                         double pitch);

// Replaces the pan that it was played with.
roomtone_status roomtone_voice_set_pan(roomtone_engine *engine, roomtone_voice_id voice, float pan);

// Gives it a low-pass cutoff; infinity is none.
roomtone_status roomtone_voice_set_low_pass(roomtone_engine *engine,
                                            roomtone_voice_id voice,
                                            float hertz);

// Adds occlusion that the host found with its own ray casts, from 0 (none) to 1 (a wall).
roomtone_status roomtone_voice_set_occlusion(roomtone_engine *engine,
                                             roomtone_voice_id voice,
                                             float occlusion);

// Sets the input of a control on a voice. It has no effect until first set.
roomtone_status roomtone_voice_set_control(roomtone_engine *engine,
                                           roomtone_voice_id voice,
                                           roomtone_control_id control,
                                           float input);

// Exact convolution in blocks of 512.
roomtone_response_options roomtone_response_options_default(void);

// Plans a response from one buffer of `frames` taps for each channel.
roomtone_status roomtone_response_create(const float *const *taps,
                                         size_t channels,
                                         size_t frames,
                                         const roomtone_response_options *options,
                                         roomtone_response **out);

// Lets go of a response.
void roomtone_response_destroy(roomtone_response *response);

// A convolver with one input, and an output for each channel of the response.
roomtone_status roomtone_convolver_create(const roomtone_response *response,
                                          roomtone_convolver **out);

// A convolver with several inputs, and this many outputs.
roomtone_status roomtone_convolver_create_routed(const roomtone_response *response,
                                                 roomtone_routing routing,
                                                 size_t outputs,
                                                 roomtone_convolver **out);

// Convolves mono `input`, overwriting `output`. Real-time.
roomtone_status roomtone_convolver_process(roomtone_convolver *convolver,
                                           const float *input,
                                           float *output,
                                           size_t frames);

// Convolves planar `inputs`, overwriting `outputs`. Real-time.
roomtone_status roomtone_convolver_process_planar(roomtone_convolver *convolver,
                                                  const float *const *inputs,
                                                  size_t input_count,
                                                  float *const *outputs,
                                                  size_t output_count,
                                                  size_t frames);

// Frames of output still to come if the input stays silent. Real-time.
roomtone_status roomtone_convolver_remaining_tail(const roomtone_convolver *convolver, size_t *out);

// Forgets all input. Real-time.
roomtone_status roomtone_convolver_reset(roomtone_convolver *convolver);

// Frees a convolver.
void roomtone_convolver_destroy(roomtone_convolver *convolver);

// A mixer.
roomtone_status roomtone_mixer_create(roomtone_simd simd, roomtone_mixer **out);

// Adds `input` to `bus`, at a gain that goes in a line from `from` on the first frame to `to` on
// the first frame of the next call. Real-time.
roomtone_status roomtone_mixer_mix(const roomtone_mixer *mixer,
                                   const float *input,
                                   float from,
                                   float to,
                                   float *bus,
                                   size_t frames);

// Multiplies `samples` by a gain that moves as in roomtone_mixer_mix. Real-time.
roomtone_status roomtone_mixer_scale(const roomtone_mixer *mixer,
                                     float *samples,
                                     float from,
                                     float to,
                                     size_t frames);

// Weaves planar `inputs` into `channels * frames` samples. Real-time.
roomtone_status roomtone_mixer_interleave(const roomtone_mixer *mixer,
                                          const float *const *inputs,
                                          float *output,
                                          size_t channels,
                                          size_t frames);

// Splits `channels * frames` samples into planar `outputs`. Real-time.
roomtone_status roomtone_mixer_deinterleave(const roomtone_mixer *mixer,
                                            const float *input,
                                            float *const *outputs,
                                            size_t channels,
                                            size_t frames);

// Frees a mixer.
void roomtone_mixer_destroy(roomtone_mixer *mixer);

// A panner for a layout.
roomtone_status roomtone_panner_create(roomtone_speakers speakers, roomtone_panner **out);

// Writes the gain of each of the layout's channels, for a direction from the listener. `spread`
// goes from 0, a point, to 1, every speaker alike. Real-time.
roomtone_status roomtone_panner_gains(const roomtone_panner *panner,
                                      roomtone_vec3 direction,
                                      float spread,
                                      float *gains,
                                      size_t channels);

// Frees a panner.
void roomtone_panner_destroy(roomtone_panner *panner);

// A resampler.
roomtone_status roomtone_resampler_create(roomtone_interpolation interpolation,
                                          roomtone_simd simd,
                                          roomtone_resampler **out);

// Overwrites `output` with `input` as read from `cursor` on, and moves the cursor for the next
// call. Its step glides to `end_step` on the way; pass the same step to hold it. There is silence
// before and after `input`. Real-time.
roomtone_status roomtone_resampler_process(const roomtone_resampler *resampler,
                                           const float *input,
                                           size_t input_frames,
                                           roomtone_cursor *cursor,
                                           double end_step,
                                           float *output,
                                           size_t output_frames);

// Frees a resampler.
void roomtone_resampler_destroy(roomtone_resampler *resampler);

// A medium hall.
roomtone_synthetic_settings roomtone_synthetic_settings_default(void);

// A reverb at rest.
roomtone_status roomtone_synthetic_reverb_create(const roomtone_synthetic_settings *settings,
                                                 uint32_t rate,
                                                 roomtone_synthetic_reverb **out);

// Reverberates mono `input`, overwriting up to four `outputs` with the wet sound. Real-time.
roomtone_status roomtone_synthetic_reverb_process(roomtone_synthetic_reverb *reverb,
                                                  const float *input,
                                                  float *const *outputs,
                                                  size_t output_count,
                                                  size_t frames);

// Frames of output still to come if the input stays silent. Real-time.
roomtone_status roomtone_synthetic_reverb_remaining_tail(const roomtone_synthetic_reverb *reverb,
                                                         size_t *out);

// Forgets all input. Real-time.
roomtone_status roomtone_synthetic_reverb_reset(roomtone_synthetic_reverb *reverb);

// Frees a synthetic reverb.
void roomtone_synthetic_reverb_destroy(roomtone_synthetic_reverb *reverb);

// Deals mono `responses` to the speakers in turn. Those that repeat one are decorrelated from it.
roomtone_status roomtone_directional_reverb_create(const roomtone_response *const *responses,
                                                   size_t response_count,
                                                   roomtone_speakers speakers,
                                                   uint32_t rate,
                                                   roomtone_directional_reverb **out);

// Reverberates one input for each speaker, overwriting `outputs`. Real-time.
roomtone_status roomtone_directional_reverb_process(roomtone_directional_reverb *reverb,
                                                    const float *const *inputs,
                                                    float *const *outputs,
                                                    size_t channels,
                                                    size_t frames);

// Frames of output still to come, from any speaker, if the inputs stay silent. Real-time.
roomtone_status roomtone_directional_reverb_remaining_tail(const roomtone_directional_reverb *reverb,
                                                           size_t *out);

// Forgets all input. Real-time.
roomtone_status roomtone_directional_reverb_reset(roomtone_directional_reverb *reverb);

// Frees a directional reverb.
void roomtone_directional_reverb_destroy(roomtone_directional_reverb *reverb);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ROOMTONE_H */
