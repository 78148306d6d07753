// The kernels from C, against sums worked out here.
#include "check.h"

enum { TAPS = 300, FRAMES = 1000 };
static float taps[4][TAPS], in[2][FRAMES], out[2][FRAMES];
static const float *const TAP_PLANES[] = {taps[0], taps[1], taps[2], taps[3]};
static const float *const INS[] = {in[0], in[1]};
static float *const OUTS[] = {out[0], out[1]};

static double convolved(int input, int channel, int frame) {
    double sum = 0;
    for (int n = 0; n < TAPS && n <= frame; n++) sum += (double)taps[channel][n] * in[input][frame - n];
    return sum;
}

static roomtone_response *response_of(size_t channels) {
    roomtone_response_options options = roomtone_response_options_default();
    options.block = 64;
    roomtone_response *response;
    OK(roomtone_response_create(TAP_PLANES, channels, TAPS, &options, &response));
    return response;
}

static void mono_convolver(void) {
    roomtone_response *response = response_of(1);
    roomtone_convolver *convolver;
    OK(roomtone_convolver_create(response, &convolver));
    roomtone_response_destroy(response);

    OK(roomtone_convolver_process(convolver, in[0], out[0], 37));
    REFUSED(roomtone_convolver_process(convolver, out[0], out[0] + 9, 10), INVALID, "overlaps");
    REFUSED(roomtone_convolver_process(convolver, NULL, out[0], 10), NULL, "`input`");
    REFUSED(roomtone_convolver_process(convolver, in[0], out[0], (size_t)-1), INVALID, "negative");
    OK(roomtone_convolver_process(convolver, NULL, NULL, 0));
    OK(roomtone_convolver_process(convolver, in[0] + 37, out[0] + 37, FRAMES - 37));
    for (int n = 0; n < FRAMES; n++) NEAR(out[0][n], convolved(0, 0, n));

    size_t tail;
    OK(roomtone_convolver_remaining_tail(convolver, &tail));
    EXPECT(tail >= TAPS - 1);
    OK(roomtone_convolver_reset(convolver));
    OK(roomtone_convolver_remaining_tail(convolver, &tail));
    EXPECT(tail == 0);
    roomtone_convolver_destroy(convolver);
}

static void true_stereo_convolver(void) {
    roomtone_response *response = response_of(4);
    roomtone_convolver *convolver;
    REFUSED(roomtone_convolver_create_routed(response, ROOMTONE_ROUTING_MATRIX, 3, &convolver), INVALID, "4 channels");
    REFUSED(roomtone_convolver_create_routed(response, ROOMTONE_ROUTING_MATRIX, 0, &convolver), INVALID, "4 channels");
    REFUSED(roomtone_convolver_create_routed(response, (roomtone_routing)9, 2, &convolver), INVALID, "`routing`");
    EXPECT(convolver == NULL);
    OK(roomtone_convolver_create_routed(response, ROOMTONE_ROUTING_MATRIX, 2, &convolver));

    float *const twice[] = {out[0], out[0]};
    REFUSED(roomtone_convolver_process_planar(convolver, INS, 2, twice, 2, 8), INVALID, "overlaps");
    REFUSED(roomtone_convolver_process_planar(convolver, INS, 1, OUTS, 2, 8), INVALID, "must be 2");
    REFUSED(roomtone_convolver_process(convolver, in[0], out[0], 8), INVALID, "must be 1");
    OK(roomtone_convolver_process_planar(convolver, INS, 2, OUTS, 2, FRAMES));
    for (int side = 0; side < 2; side++)
        for (int n = 0; n < FRAMES; n++)
            NEAR(out[side][n], convolved(0, side, n) + convolved(1, 2 + side, n));
    roomtone_convolver_destroy(convolver);
    roomtone_response_destroy(response);
}

static void reverbs(void) {
    static float impulse[48000] = {1}, wet[48000];
    float *const wets[] = {wet};
    roomtone_synthetic_settings settings = roomtone_synthetic_settings_default();
    settings.decay = 0.5f;
    settings.predelay = 0.1f;
    roomtone_synthetic_reverb *synthetic;
    REFUSED(roomtone_synthetic_reverb_create(&settings, 0, &synthetic), INVALID, "sample rate");
    OK(roomtone_synthetic_reverb_create(&settings, 48000, &synthetic));
    REFUSED(roomtone_synthetic_reverb_process(synthetic, impulse, wets, 5, 8), INVALID, "over 4");
    OK(roomtone_synthetic_reverb_process(synthetic, impulse, wets, 1, 48000));
    EXPECT(energy(wet, 4800) == 0 && fabs(energy(wet, 48000) - 1) < 0.2);
    roomtone_synthetic_reverb_destroy(synthetic);

    roomtone_response *response = response_of(1);
    const roomtone_response *responses[] = {response};
    const float *const left_only[] = {in[0], impulse + 1};
    roomtone_directional_reverb *directional;
    OK(roomtone_directional_reverb_create(responses, 1, ROOMTONE_SPEAKERS_STEREO, 48000, &directional));
    OK(roomtone_directional_reverb_process(directional, left_only, OUTS, 2, FRAMES));
    for (int n = 0; n < FRAMES; n++) NEAR(out[0][n], convolved(0, 0, n));
    EXPECT(energy(out[1], FRAMES) == 0);
    roomtone_directional_reverb_destroy(directional);
    roomtone_response_destroy(response);
}

static void mixing_and_panning(void) {
    roomtone_mixer *mixer;
    OK(roomtone_mixer_create(ROOMTONE_SIMD_AUTO, &mixer));
    memcpy(out[0], in[1], sizeof out[0]);
    OK(roomtone_mixer_mix(mixer, in[0], 0, 1, out[0], FRAMES));
    OK(roomtone_mixer_scale(mixer, out[0], 2, 2, FRAMES));
    for (int n = 0; n < FRAMES; n++) NEAR(out[0][n], 2 * (in[1][n] + in[0][n] * n / FRAMES));

    static float woven[2 * FRAMES];
    OK(roomtone_mixer_interleave(mixer, INS, woven, 2, FRAMES));
    EXPECT(woven[14] == in[0][7] && woven[15] == in[1][7]);
    OK(roomtone_mixer_deinterleave(mixer, woven, OUTS, 2, FRAMES));
    EXPECT(memcmp(in, out, sizeof in) == 0);
    roomtone_mixer_destroy(mixer);

    roomtone_panner *panner;
    float gains[6];
    EXPECT(roomtone_speakers_channels(ROOMTONE_SPEAKERS_5_1) == 6);
    OK(roomtone_panner_create(ROOMTONE_SPEAKERS_5_1, &panner));
    OK(roomtone_panner_gains(panner, VEC(1, 0, -1), 0, gains, 6));
    NEAR(energy(gains, 6), 1);
    EXPECT(gains[1] > 0.5f && gains[0] == 0 && gains[3] == 0);
    roomtone_panner_destroy(panner);
}

static void resampling(void) {
    float sine[FRAMES];
    for (int n = 0; n < FRAMES; n++) sine[n] = 0.5f * (float)sin(0.1 * n);
    roomtone_resampler *resampler;
    OK(roomtone_resampler_create(ROOMTONE_INTERPOLATION_SINC, ROOMTONE_SIMD_BASELINE, &resampler));
    roomtone_cursor cursor = {200, 0.75};
    OK(roomtone_resampler_process(resampler, sine, FRAMES, &cursor, 0.75, out[0], 100));
    OK(roomtone_resampler_process(resampler, sine, FRAMES, &cursor, 0.75, out[0] + 100, 300));
    for (int n = 0; n < 400; n++) NEAR(out[0][n], 0.5 * sin(0.1 * (200 + 0.75 * n)));
    EXPECT(cursor.position == 500);
    REFUSED(roomtone_resampler_process(resampler, sine, FRAMES, &cursor, NAN, out[0], 8), INVALID, "step");
    roomtone_resampler_destroy(resampler);
}

int main(void) {
    for (int n = 0; n < 4; n++) fill_with_noise(taps[n], TAPS);
    for (int n = 0; n < 2; n++) fill_with_noise(in[n], FRAMES);
    EXPECT(strcmp(roomtone_version(), ROOMTONE_VERSION) == 0);
    mono_convolver();
    true_stereo_convolver();
    reverbs();
    mixing_and_panning();
    resampling();
    return 0;
}
