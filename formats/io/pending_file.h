// A file that takes its name only when it is whole.
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct PendingFile PendingFile;

// The pending files that have a temporary name, which a signal handler must remove. All zeros is
// an empty list.
typedef struct {
    pthread_mutex_t lock;
    PendingFile *first;
    atomic_int changing_threads;
    atomic_bool is_abandoned;
    _Atomic pid_t writing_process; // a child that writes an output for us, or 0
} TemporaryFiles;

struct PendingFile {
    int descriptor;
    char path[PATH_MAX];      // the name that it will take
    char temporary[PATH_MAX]; // the name that it has meanwhile; usually none
    TemporaryFiles *list;     // which it is in while it has that name
    PendingFile *next;
};

// Like system calls, these leave the cause of a failure in errno. `path` is no symbolic link.
// The file must not move between a successful pending_file_open() and pending_file_close().
bool pending_file_open(PendingFile *file, const char *path, TemporaryFiles *list);
bool pending_file_publish(PendingFile *file);

// Removes the file unless it was published.
void pending_file_close(PendingFile *file);

// For a signal handler that is about to end the process: kills the writing process, removes the
// listed files, and blocks for ever any thread that would add or rename one.
void temporary_files_abandon(TemporaryFiles *list);
