#include "kernels/choose.h"

#include <stdlib.h>

#include "kernels/core/memory.h"

const char *const BACKEND_KIND_NAMES[BACKEND_KIND_COUNT] = {"auto", "gpu", "cpu", "serial"};

struct Chooser {
    BackendKind kind;
};

Chooser *chooser_create(const ChooserOptions *options, Error *error) {
    Chooser *chooser = memory_zeroed(1, sizeof *chooser, error);
    if (chooser)
        chooser->kind = options->kind == BACKEND_AUTO ? BACKEND_CPU : options->kind;
    return chooser;
}

void chooser_destroy(Chooser *chooser) {
    free(chooser);
}

void chooser_expect_input(Chooser *chooser, uint64_t bytes, uint64_t pixels) {
    (void)chooser, (void)bytes, (void)pixels;
}

void chooser_expect_frames(Chooser *chooser, const Frame *frame, uint64_t frames) {
    (void)chooser, (void)frame, (void)frames;
}

Backend *chooser_open(Chooser *chooser, const BackendOptions *options, Error *error) {
    if (chooser->kind == BACKEND_GPU)
        return gpu_backend_open(options, error);
    return (chooser->kind == BACKEND_CPU ? cpu_backend_open : serial_backend_open)(options, error);
}

Choice chooser_choice(Chooser *chooser) {
    return (Choice){BACKEND_KIND_NAMES[chooser->kind], "as asked"};
}
