// A C interface to zita-convolver. All instances share one Convproc, and so one set of threads,
// which is its cheapest way to run many.

#include <algorithm>
#include <memory>
#include <sched.h>
#include <zita-convolver.h>

extern "C" {

Convproc *zita_new(uint32_t instances, uint32_t taps, uint32_t block, uint32_t longest, bool vector) {
    auto zita = std::make_unique<Convproc>();
    zita->set_options(Convproc::OPT_FFTW_MEASURE | (vector ? Convproc::OPT_VECTOR_MODE : 0));
    int failed = zita->configure(instances, instances, taps, block, block, longest, 1.0f / instances);
    return failed ? nullptr : zita.release();
}

int zita_set_response(Convproc *zita, uint32_t instance, const float *taps, uint32_t count) {
    return zita->impdata_create(instance, instance, 1, const_cast<float *>(taps), 0, count);
}

int zita_start(Convproc *zita) { return zita->start_process(0, SCHED_OTHER); }

void zita_process(Convproc *zita, uint32_t instances, uint32_t block, const float *input, float *output) {
    for (uint32_t i = 0; i < instances; i++) std::copy_n(input + i * block, block, zita->inpdata(i));
    zita->process(true);
    for (uint32_t i = 0; i < instances; i++) std::copy_n(zita->outdata(i), block, output + i * block);
}

void zita_free(Convproc *zita) { delete zita; }
}
