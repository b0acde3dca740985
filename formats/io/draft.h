// A file that takes its name only when it is whole.
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef struct Draft Draft;
struct Draft {
    int descriptor;
    char path[PATH_MAX];      // the name that it will take
    char temporary[PATH_MAX]; // the name that it has meanwhile; usually none
    Draft *next;              // among the drafts that have one
};

// Like system calls, these leave the cause of a failure in errno. `path` is no symbolic link.
// A draft must not move between a successful draft_open() and draft_close().
bool draft_open(Draft *draft, const char *path);
bool draft_publish(Draft *draft);

// Removes the file unless it was published.
void draft_close(Draft *draft);

// For a signal handler that is about to end the process: removes all temporary names, and holds up
// for good any thread that would make another.
void draft_abandon_all(void);
