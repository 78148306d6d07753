// Drives the engine from the host's own pthread pool, in both shapes, and shows that the output is
// the same bytes however badly the pool behaves. See docs/jobs.md.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <roomtone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WORKERS = 3, QUEUE = 16, BLOCK = 512, BLOCKS = 100, VOICES = 200 };

static void require(bool condition, const char *problem) {
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

static void check(roomtone_status status) {
    if (status != ROOMTONE_OK) require(false, roomtone_last_error());
}

// ---- The host's pool ----

typedef enum {
    PROMPT,
    LATE,   // Each task waits, and so lands in some later block.
    BUSY,   // The workers have other work until the engine has been destroyed.
    SILENT, // Tasks are thrown away.
} Mood;

typedef struct {
    roomtone_task task;
    void *work;
} Job;

typedef struct {
    pthread_t workers[WORKERS];
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Job queue[QUEUE];
    size_t queued, running, asked, answered;
    Mood mood;
    bool closing, released;
} Pool;

static void *worker(void *user) {
    Pool *pool = user;
    pthread_mutex_lock(&pool->lock);
    while (pool->queued > 0 || !pool->closing) {
        if (pool->queued == 0 || pool->mood == BUSY) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        Job job = pool->queue[--pool->queued];
        bool late = pool->mood == LATE;
        pool->running++;
        pthread_mutex_unlock(&pool->lock);

        if (late) nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        job.task(job.work);

        pthread_mutex_lock(&pool->lock);
        pool->running--;
        pool->answered++;
        pthread_cond_broadcast(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

// The lock is held. Tasks that do not fit are dropped, which needs no cleaning up.
static void enqueue(Pool *pool, Job job, size_t copies) {
    pool->asked++;
    for (; copies > 0 && pool->queued < QUEUE && pool->mood != SILENT; copies--)
        pool->queue[pool->queued++] = job;
    pthread_cond_broadcast(&pool->changed);
}

// ---- The two shapes. A real host needs only one. ----

// On the audio thread, so it gives up rather than wait for the lock.
static void request(void *user, roomtone_task task, void *work, size_t workers) {
    Pool *pool = user;
    if (pthread_mutex_trylock(&pool->lock) != 0) return;
    enqueue(pool, (Job){task, work}, workers);
    pthread_mutex_unlock(&pool->lock);
}

// On Roomtone's own thread, so it may block for as long as it likes.
static void parallel_for(void *user, roomtone_task task, void *work, size_t workers) {
    Pool *pool = user;
    pthread_mutex_lock(&pool->lock);
    enqueue(pool, (Job){task, work}, workers);
    while (pool->queued + pool->running > 0) pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

// With this, destroying the engine does not wait for a parallel_for that is stuck.
static void release(void *user) {
    Pool *pool = user;
    pthread_mutex_lock(&pool->lock);
    pool->released = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void pool_start(Pool *pool, Mood mood) {
    *pool = (Pool){.mood = mood};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    for (int n = 0; n < WORKERS; n++)
        require(pthread_create(&pool->workers[n], NULL, worker, pool) == 0, "no thread");
}

// Whatever is still queued runs now, for an engine that has gone.
static void pool_finish(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->mood = PROMPT;
    pthread_cond_broadcast(&pool->changed);
    while (!pool->released) pthread_cond_wait(&pool->changed, &pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (int n = 0; n < WORKERS; n++) pthread_join(pool->workers[n], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}

static bool was_asked(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool asked = pool->asked > 0;
    pthread_mutex_unlock(&pool->lock);
    return asked;
}

// ---- The game ----

static const char SCENE[] =
    "<Scene>"
    "  <Reverb name='Hall' decay='2'/> <Reverb name='Cellar' decay='0.7'/>"
    "  <Sound name='Hum' filename='saw' loop='1' randomSemitones='12'/>"
    "  <Room name='Hall' reverb='Hall'><Box min='-9 -2 -9' max='3 2 9'/></Room>"
    "  <Room name='Cellar' reverb='Cellar'><Box min='3 -2 -9' max='15 2 9'/></Room>"
    "  <Portal name='Door' from='Hall' to='Cellar' center='3 0 0' size='1 2' normal='1 0 0'/>"
    "</Scene>";

typedef float Recording[BLOCKS][2 * BLOCK];

static void record(const roomtone_scene *scene, roomtone_scheduler scheduler, Recording out) {
    roomtone_config config = roomtone_config_default();
    config.tier = ROOMTONE_TIER_BEST;
    config.scheduler = scheduler;
    roomtone_engine *engine;
    roomtone_renderer *renderer;
    check(roomtone_engine_create(&config, &engine, &renderer));
    check(roomtone_engine_load(engine, scene));

    roomtone_sound_id hum;
    roomtone_voice_id voices[VOICES];
    roomtone_play play = roomtone_play_at((roomtone_vec3){0, 0, 0});
    check(roomtone_sound_named(engine, "Hum", &hum));
    for (int n = 0; n < VOICES; n++) check(roomtone_sound_play(engine, hum, &play, &voices[n]));

    for (int block = 0; block < BLOCKS; block++) {
        for (int n = 0; n < VOICES; n++) {
            roomtone_vec3 position = {n * 0.1f - 8, 0, block * 0.05f - 3};
            check(roomtone_voice_set_position(engine, voices[n], position));
        }
        check(roomtone_engine_update(engine));
        check(roomtone_renderer_render(renderer, out[block], 2, BLOCK));
    }

    // On a loaded machine the relay may not have had a turn yet. Play on until it has.
    float spare[2 * BLOCK];
    for (int block = 0; scheduler.user && !was_asked(scheduler.user); block++) {
        require(block < 1000 * BLOCKS, "the pool was never asked");
        check(roomtone_renderer_render(renderer, spare, 2, BLOCK));
    }
    roomtone_engine_destroy(engine);
    roomtone_renderer_destroy(renderer);
}

int main(void) {
    float saw[240];
    for (int n = 0; n < 240; n++) saw[n] = n / 6000.0f - 0.02f;
    roomtone_clip *clip;
    roomtone_scene *scene;
    check(roomtone_clip_create(saw, 1, 240, 48000, &clip));
    roomtone_named_clip named = {"saw", clip};
    check(roomtone_scene_parse(SCENE, strlen(SCENE), "pool.xml", &named, 1, &scene));

    static Recording silence, serial, pooled;
    record(scene, roomtone_config_default().scheduler, serial);
    require(memcmp(serial, silence, sizeof serial) != 0, "the scene is silent");

    const char *moods[] = {"prompt", "late", "busy", "silent"};
    for (int blocking = 0; blocking < 2; blocking++) {
        for (Mood mood = PROMPT; mood <= SILENT; mood++) {
            Pool *pool = malloc(sizeof *pool);
            pool_start(pool, mood);
            roomtone_scheduler scheduler = roomtone_config_default().scheduler;
            scheduler.threads = WORKERS + 1;
            scheduler.request = blocking ? NULL : request;
            scheduler.parallel_for = blocking ? parallel_for : NULL;
            scheduler.user = pool;
            scheduler.release = release;
            scheduler.work_per_thread_us = 0; // Asks with every block. A game keeps the default.

            memset(pooled, 0, sizeof pooled);
            record(scene, scheduler, pooled);
            pool_finish(pool);
            require(memcmp(serial, pooled, sizeof serial) == 0, "the output differs from serial");
            printf("%-12s %-6s same bytes; asked %zu times, ran %zu tasks\n",
                   blocking ? "parallel_for" : "request", moods[mood], pool->asked, pool->answered);
            free(pool);
        }
    }
    roomtone_scene_destroy(scene);
    roomtone_clip_destroy(clip);
    return 0;
}
