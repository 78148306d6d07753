// The engine from C. A level built from structs must sound as the same level does in XML.
#define _POSIX_C_SOURCE 200809L
#include <stdatomic.h>
#include <time.h>

#include "check.h"

enum { BLOCK = 512, BLOCKS = 40, SAMPLES = 2 * BLOCK * BLOCKS };
static roomtone_engine *engine;
static roomtone_renderer *renderer;
static roomtone_clip *noise;
static float heard[SAMPLES];

static void start(roomtone_config config) {
    config.tier = ROOMTONE_TIER_BEST;
    OK(roomtone_engine_create(&config, &engine, &renderer));
}

static void finish(void) {
    roomtone_engine_destroy(engine);
    roomtone_renderer_destroy(renderer);
}

static double listen(void) {
    for (int block = 0; block < BLOCKS; block++) {
        OK(roomtone_engine_update(engine));
        OK(roomtone_renderer_render(renderer, heard + 2 * BLOCK * block, 2, BLOCK));
    }
    return energy(heard, SAMPLES);
}

static roomtone_status parse(const char *xml, roomtone_scene **scene) {
    roomtone_named_clip named = {"noise", noise};
    return roomtone_scene_parse(xml, strlen(xml), "level.xml", &named, 1, scene);
}

static const char LEVEL[] =
    "<Scene maxVoices='300' seed='7'>"
    "<Reverb name='Hall' decay='1.1' damping='0.6' predelay='0.01' volume='0.8'/>"
    "<Reverb name='Cave' filename='noise' trim='0'/>"
    "<Bus name='Effects' volume='0.7' reverb='Hall' send='0.2'/>"
    "<Sound name='Hiss' filename='noise' bus='Effects' loop='1' loopStart='100' loopEnd='3000'"
    " volume='0.9' pitch='1.2' semitoneChange='-1' lowPass='5000' send='0.5' minDistance='2'"
    " maxDistance='9' radius='3' randomSemitones='2' randomVolume='0.1' zoomFadeOut='0.5 4'/>"
    "<Control name='Load'><Pitch><Keyframe input='0' output='0.5'/>"
    "<Keyframe input='1' output='1.5'/></Pitch></Control>"
    "<Room name='Near' reverb='Hall' transmission='0.1'><Box min='-3 -2 -3' max='3 2 3'/></Room>"
    "<Room name='Far' reverb='Cave'><Box min='3 -2 -3' max='9 2 3'/></Room>"
    "<Portal name='Door' from='Near' to='Far' center='3 0 1' size='1 2' normal='1 0 0' open='0.6'"
    " blend='4' send='0.4'/>"
    "<Zone name='Niche' reverb='Hall'><Box min='5 -1 -2' max='7 1 0'/></Zone>"
    "<Timeline duration='0.4'><Listener time='0' position='1 0 0' facing='1 0 -1' zoom='1.5'/>"
    "<Play time='0' sound='Hiss' id='a' position='6 0 -1' volume='0.8' pitch='0.9'/>"
    "<Set time='0' id='a' control='Load' value='0.25'/></Timeline></Scene>";

static void play_level_from_xml(float *samples) {
    roomtone_scene *scene;
    roomtone_player *player;
    roomtone_config config = roomtone_config_default();
    OK(parse(LEVEL, &scene));
    OK(roomtone_scene_configure(scene, &config));
    EXPECT(config.max_voices == 300 && config.seed == 7);
    start(config);
    OK(roomtone_engine_load(engine, scene));
    OK(roomtone_player_create(engine, scene, &player));
    roomtone_scene_destroy(scene);

    bool over;
    for (int block = 0; block < BLOCKS; block++) {
        OK(roomtone_player_is_over(player, engine, &over));
        EXPECT(over == (block * BLOCK >= 19200));
        OK(roomtone_player_advance(player, engine));
        OK(roomtone_engine_update(engine));
        OK(roomtone_renderer_render(renderer, samples + 2 * BLOCK * block, 2, BLOCK));
    }
    roomtone_room_id far, found;
    OK(roomtone_room_named(engine, "Far", &far));
    OK(roomtone_room_at(engine, VEC(6, 0, 0), &found));
    EXPECT(far.bits == found.bits);
    REFUSED(roomtone_room_named(engine, "Attic", &far), NOT_FOUND, "`Attic`");
    EXPECT(far.bits == 0);
    roomtone_player_destroy(player, engine);
    finish();
}

static void add_rooms(roomtone_reverb_id hall, roomtone_reverb_id cave) {
    roomtone_portal door = roomtone_portal_default();
    roomtone_shape shape = roomtone_shape_box(VEC(-3, -2, -3), VEC(3, 2, 3));
    roomtone_room room = roomtone_room_default(), near = room;
    REFUSED(roomtone_room_add(engine, &room, &door.from), INVALID, "shape_count");
    near.shapes = room.shapes = &shape;
    near.shape_count = room.shape_count = 1;
    near.reverb = hall, near.transmission = 0.1f, room.reverb = cave;
    OK(roomtone_room_add(engine, &near, &door.from));
    shape = roomtone_shape_box(VEC(3, -2, -3), VEC(9, 2, 3));
    OK(roomtone_room_add(engine, &room, &door.to));

    door.center = VEC(3, 0, 1), door.normal = VEC(1, 0, 0), door.size[0] = 1, door.size[1] = 2;
    door.open = 0.6f, door.blend = 4, door.send = 0.4f;
    OK(roomtone_portal_add(engine, &door, &(roomtone_portal_id){0}));
    shape = roomtone_shape_box(VEC(5, -1, -2), VEC(7, 1, 0));
    OK(roomtone_zone_add(engine, &(roomtone_zone){&shape, 1, hall, 0}, &(roomtone_zone_id){0}));
}

static void structs_say_what_xml_says(void) {
    static float expected[SAMPLES];
    play_level_from_xml(expected);

    roomtone_config config = roomtone_config_default();
    config.max_voices = 300, config.seed = 7;
    start(config);
    roomtone_reverb_id hall, cave;
    roomtone_reverb synthetic = roomtone_reverb_default(), measured = synthetic;
    synthetic.decay = 1.1f, synthetic.damping = 0.6f, synthetic.predelay = 0.01f, synthetic.volume = 0.8f;
    measured.clip = noise, measured.trim = false;
    OK(roomtone_reverb_add(engine, &synthetic, &hall));
    OK(roomtone_reverb_add(engine, &measured, &cave));

    const roomtone_clip *clips[] = {noise};
    roomtone_layer layer = roomtone_layer_default();
    layer.clips = clips, layer.clip_count = 1, layer.loop_start = 100, layer.loop_end = 3000;
    roomtone_sound sound = roomtone_sound_default();
    sound.layers = &layer, sound.layer_count = 1, sound.looping = true, sound.volume = 0.9f;
    sound.pitch = 1.2, sound.semitone_change = -1, sound.low_pass = 5000, sound.send = 0.5f;
    sound.min_distance = 2, sound.max_distance = 9, sound.radius = 3, sound.random_semitones = 2;
    sound.random_volume = 0.1f, sound.zoom_fade_out[0] = 0.5f, sound.zoom_fade_out[1] = 4;
    roomtone_sound_id hiss;
    OK(roomtone_bus_add(engine, &(roomtone_bus){.volume = 0.7f, .reverb = hall, .send = 0.2f}, &sound.bus));
    OK(roomtone_sound_add(engine, &sound, &hiss));

    roomtone_keyframe keys[] = {{0, 0.5f}, {1, 1.5f}};
    roomtone_control_id load;
    OK(roomtone_control_add(engine, &(roomtone_control){.pitch = {keys, 2}}, &load));
    add_rooms(hall, cave);

    roomtone_listener listener = roomtone_listener_default();
    listener.position = VEC(1, 0, 0), listener.facing = VEC(1, 0, -1), listener.zoom = 1.5f;
    OK(roomtone_engine_set_listener(engine, &listener));
    roomtone_play play = roomtone_play_at(VEC(6, 0, -1));
    play.volume = 0.8f, play.pitch = 0.9;
    roomtone_voice_id voice;
    OK(roomtone_sound_play(engine, hiss, &play, &voice));
    OK(roomtone_voice_set_control(engine, voice, load, 0.25f));

    double level = listen();
    for (int n = 0; n < SAMPLES; n++) expected[n] -= heard[n];
    EXPECT(level > 0.1 && energy(expected, SAMPLES) < 1e-9 * level);
    roomtone_stats stats;
    OK(roomtone_engine_stats(engine, &stats));
    EXPECT(stats.voices == 1 && stats.reverbs >= 3 && stats.response_bytes > 0);

    roomtone_tier_job *job;
    roomtone_prepared_tier *prepared;
    roomtone_tier tier;
    OK(roomtone_tier_job_begin(engine, ROOMTONE_TIER_BASE, &job));
    OK(roomtone_tier_job_run(job, &prepared));
    OK(roomtone_engine_apply_tier(engine, prepared));
    OK(roomtone_engine_tier(engine, &tier));
    EXPECT(tier == ROOMTONE_TIER_BASE);

    roomtone_propagation *search;
    listener.position = VEC(5, 0, 0);
    OK(roomtone_engine_set_listener(engine, &listener));
    OK(roomtone_propagation_begin(engine, &search));
    finish();
    OK(roomtone_propagation_run(search));
}

static void stale_ids_are_refused(void) {
    start(roomtone_config_default());
    roomtone_sound sound = roomtone_sound_default();
    sound.clip = noise;
    roomtone_sound_id id;
    roomtone_voice_id first, second, ended;
    roomtone_play play = roomtone_play_default();
    OK(roomtone_sound_add(engine, &sound, &id));
    OK(roomtone_sound_play(engine, id, &play, &first));
    REFUSED(roomtone_voice_set_volume(engine, first, NAN), INVALID, "volume");
    for (size_t count = 0, block = 0; count == 0; block++) {
        EXPECT(block < BLOCKS);
        OK(roomtone_renderer_render(renderer, heard, 2, BLOCK));
        OK(roomtone_engine_update(engine));
        OK(roomtone_engine_ended_count(engine, &count));
    }
    OK(roomtone_engine_ended_voice(engine, 0, &ended));
    EXPECT(ended.bits == first.bits);

    OK(roomtone_sound_play(engine, id, &play, &second)); // It takes the first one's slot.
    REFUSED(roomtone_voice_stop(engine, first), VOICE_ENDED, "ended");
    REFUSED(roomtone_voice_stop(engine, (roomtone_voice_id){0}), VOICE_ENDED, "ended");
    REFUSED(roomtone_voice_stop(engine, (roomtone_voice_id){UINT64_MAX}), VOICE_ENDED, "ended");
    OK(roomtone_voice_stop(engine, second));
    OK(roomtone_sound_remove(engine, id));
    REFUSED(roomtone_sound_play(engine, id, &play, NULL), NOT_FOUND, "sound");
    finish();
}

static void a_feed_plays_and_outlives_its_engine(void) {
    start(roomtone_config_default());
    roomtone_sound sound = roomtone_sound_default();
    roomtone_play play = roomtone_play_default();
    roomtone_sound_id id;
    roomtone_feed *feed;
    static float samples[4800];
    size_t taken;
    fill_with_noise(samples, 4800);
    OK(roomtone_sound_add(engine, &sound, &id));
    OK(roomtone_feed_create(engine, id, &play, 1, 48000, NULL, &feed));
    OK(roomtone_feed_push(feed, samples, 4800, &taken));
    EXPECT(taken == 4800 && fabs(listen() / energy(samples, 4800) - 1) < 0.05);
    finish();
    bool closed;
    OK(roomtone_feed_is_closed(feed, &closed));
    EXPECT(closed);
    roomtone_feed_destroy(feed);
}

static void bad_files_name_their_cause(void) {
    roomtone_clip *clip;
    roomtone_scene *scene;
    REFUSED(roomtone_clip_load("missing.wav", &clip), FILE, "missing.wav");
    REFUSED(roomtone_clip_create(heard, 0, 8, 48000, &clip), INVALID, "channels");
    REFUSED(parse("<Scene>\xff</Scene>", &scene), INVALID, "UTF-8");
    REFUSED(parse("<Scene>\n<A/>\n<B/>\n<C/>\n<D/>\n<E/>\n<F/>\n<G/>\n<H/>\n</Scene>", &scene), SCENE, "level.xml:9:");
    EXPECT(strlen(roomtone_last_error()) > 256);

    FILE *file = fopen("level.xml", "w");
    EXPECT(file && fputs("<Scene><Timeline duration='2.5'/></Scene>", file) >= 0 && !fclose(file));
    double seconds;
    OK(roomtone_scene_load("level.xml", &scene));
    OK(roomtone_scene_duration(scene, &seconds));
    EXPECT(seconds == 2.5);
    roomtone_scene_destroy(scene);
}

static atomic_int entered, left, releases;

static void slow_parallel_for(void *user, roomtone_task task, void *work, size_t workers) {
    (void)user, (void)workers;
    entered++;
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    task(work);
    left++;
}

static void count_release(void *user) {
    (void)user;
    releases++;
}

static void the_host_knows_when_its_pool_is_free(void) {
    roomtone_config config = roomtone_config_default();
    config.scheduler = (roomtone_scheduler){.threads = 2, .parallel_for = slow_parallel_for};
    start(config);
    roomtone_sound sound = roomtone_sound_default();
    roomtone_play play = roomtone_play_default();
    roomtone_sound_id id;
    sound.clip = noise, sound.looping = true;
    OK(roomtone_sound_add(engine, &sound, &id));
    for (int n = 0; n < 100; n++) OK(roomtone_sound_play(engine, id, &play, NULL));
    for (int tries = 0; entered == 0; tries++) EXPECT(listen() > 0 && tries < 10000);
    finish();
    EXPECT(entered == left);

    config.scheduler = (roomtone_scheduler){.threads = 2, .request = slow_parallel_for, .release = count_release};
    config.rate = 1;
    REFUSED(roomtone_engine_create(&config, &engine, &renderer), INVALID, "sample rate");
    EXPECT(releases == 1 && !engine && !renderer);
}

int main(void) {
    float samples[4800];
    fill_with_noise(samples, 4800);
    OK(roomtone_clip_create(samples, 1, 4800, 48000, &noise));
    structs_say_what_xml_says();
    stale_ids_are_refused();
    a_feed_plays_and_outlives_its_engine();
    bad_files_name_their_cause();
    the_host_knows_when_its_pool_is_free();
    roomtone_clip_destroy(noise);
    return 0;
}
