// Assertions for the C tests.
#include <math.h>
#include <roomtone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                  \
    do {                                                                                   \
        if (!(condition)) {                                                                \
            fprintf(stderr, "%s:%d: %s\nlast error: %s\n", __FILE__, __LINE__, #condition, \
                    roomtone_last_error());                                                \
            exit(1);                                                                       \
        }                                                                                  \
    } while (0)

#define OK(call) EXPECT((call) == ROOMTONE_OK)
#define NEAR(value, expected) EXPECT(fabs((double)(value) - (double)(expected)) < 1e-4)

// The call must fail with this status, and its message must hold these words.
#define REFUSED(call, status, words) \
    EXPECT((call) == ROOMTONE_ERROR_##status && strstr(roomtone_last_error(), words))

#define VEC(x, y, z) ((roomtone_vec3){x, y, z})

static inline void fill_with_noise(float *samples, size_t count) {
    for (size_t n = 0; n < count; n++) samples[n] = (rand() % 2001 - 1000) / 4000.0f;
}

static inline double energy(const float *samples, size_t count) {
    double sum = 0;
    for (size_t n = 0; n < count; n++) sum += (double)samples[n] * samples[n];
    return sum;
}
