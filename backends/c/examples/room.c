// Claps once in a hall, and writes two seconds of 48 kHz stereo floats to room.raw.
#include <roomtone.h>
#include <stdio.h>
#include <stdlib.h>

static void check(roomtone_status status) {
    if (status != ROOMTONE_OK) {
        fprintf(stderr, "roomtone: %s\n", roomtone_last_error());
        exit(1);
    }
}

int main(void) {
    roomtone_config config = roomtone_config_default();
    roomtone_engine *engine;
    roomtone_renderer *renderer;
    check(roomtone_engine_create(&config, &engine, &renderer));

    // A hall round the listener, who starts at the origin.
    roomtone_reverb reverb = roomtone_reverb_default();
    reverb.decay = 2.0f;
    roomtone_shape box = roomtone_shape_box((roomtone_vec3){-5, -2, -5}, (roomtone_vec3){5, 2, 5});
    roomtone_room room = roomtone_room_default();
    room.shapes = &box;
    room.shape_count = 1;
    roomtone_room_id hall;
    check(roomtone_reverb_add(engine, &reverb, &room.reverb));
    check(roomtone_room_add(engine, &room, &hall));

    // A sound from samples in memory. roomtone_clip_load would read a file.
    float noise[960];
    for (int n = 0; n < 960; n++) noise[n] = (rand() % 2001 - 1000) * (960 - n) / 1e6f;
    roomtone_clip *clip;
    check(roomtone_clip_create(noise, 1, 960, 48000, &clip));
    roomtone_sound sound = roomtone_sound_default();
    sound.clip = clip;
    roomtone_sound_id clap;
    check(roomtone_sound_add(engine, &sound, &clap));
    roomtone_clip_destroy(clip);

    roomtone_play play = roomtone_play_at((roomtone_vec3){2, 0, -1});
    check(roomtone_sound_play(engine, clap, &play, NULL));

    static float stereo[120][2 * 800];
    for (int frame = 0; frame < 120; frame++) {
        check(roomtone_engine_update(engine));                            // The game loop.
        check(roomtone_renderer_render(renderer, stereo[frame], 2, 800)); // The audio callback.
    }
    roomtone_renderer_destroy(renderer);
    roomtone_engine_destroy(engine);

    FILE *file = fopen("room.raw", "wb");
    if (!file || fwrite(stereo, sizeof stereo, 1, file) != 1 || fclose(file) != 0) {
        perror("room.raw");
        return 1;
    }
    return 0;
}
