// JSON scenes, with the formulas of their generators and the first steps of their motions.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scenes/file/document.h"
#include "tests/fuzz/harness.h"

enum { MOST_SCENES = 3, MOST_LAYERS = 4 };

// A short scene may fairly ask for billions of moving circles. Let it be refused, quickly.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

// A layer's "file" would make the fuzzer open paths of its own invention.
static bool may_name_a_file(const uint8_t *data, size_t size) {
    return memmem(data, size, "file", 4) || memmem(data, size, "\\u006", 5);
}

static const char *path_holding(const uint8_t *data, size_t size) {
    static char path[32];
    static int descriptor = -1;
    if (descriptor < 0) {
        descriptor = memfd_create("scene", MFD_CLOEXEC);
        (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    }
    fuzz_require(ftruncate(descriptor, (off_t)size) == 0);
    fuzz_require(pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (may_name_a_file(data, size))
        return 0;
    const InputRequest request = {.name = path_holding(data, size), .read.format = "json"};
    Error error = {0};
    Input *input = input_open(&request, &error);
    for (int scene = 0; input && scene < MOST_SCENES; scene++) {
        Document *document = NULL;
        uint64_t skipped = 0;
        if (!input_skip(input, (uint64_t)scene, &skipped, &error) ||
            !input_next(input, &document, &error))
            fuzz_require(error.message[0] != '\0');
        if (!document)
            break;
        for (size_t i = 0; i < MIN_OF(document->layer_count, MOST_LAYERS); i++)
            fuzz_series(document->layers[i].series);
        document_close(document);
    }
    input_close(input);
    return 0;
}
