// A set of regular files, each known by its device and inode and so under any of its names.
// Any thread may use it. All zeros is an empty set.
#pragma once

#include <pthread.h>
#include <sys/stat.h>

#include "kernels/core/error.h"

typedef struct {
    pthread_mutex_t lock;
    void *tree; // for tsearch()
} FileSet;

// Ignores all but regular files.
bool file_set_add(FileSet *set, const struct stat *file, Error *error) MUST_CHECK;
bool file_set_has(FileSet *set, const struct stat *file);
void file_set_free(FileSet *set);
