// The files that this process reads, so that no output replaces one under whatever name.
// Any thread may call these.
#pragma once

#include <sys/stat.h>

#include "kernels/core/error.h"

// Ignores all but regular files.
bool protect_file(const struct stat *file, Error *error) MUST_CHECK;
bool is_protected_file(const struct stat *file);
