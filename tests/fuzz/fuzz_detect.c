// Telling the format from the content, behind gzip, UTF-16 and carriage returns.
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_reader(NULL, data, size);
    return 0;
}
