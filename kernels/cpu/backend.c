#include "kernels/backend.h"

// Until the tile renderer lands, so that the commands link.
Backend *cpu_backend_open(const BackendOptions *options, Error *error) {
    return serial_backend_open(options, error);
}
