// Runs code that may crash, loop or take all memory in a forked process, which a socket joins to
// this one.
#pragma once

#include <sys/types.h>

#include "kernels/core/error.h"

// All zeros is none.
typedef struct {
    pid_t id;
    int socket;
} ChildProcess;

// The child has no other descriptor and no signal handler, and ends when `serve` returns.
bool child_process_start(ChildProcess *child, void (*serve)(int socket, const void *context),
                         const void *context, Error *error) MUST_CHECK;

// Ends any child. Returns whether it had run out of processor time.
bool child_process_stop(ChildProcess *child);

// For the child: from now on it may use this much more processor time and memory. Time that it
// waits for a slow disk does not count.
void child_process_allow(uint64_t seconds, uint64_t bytes);

// Both are false if the other process has ended.
bool socket_send(int socket, const void *data, size_t size) MUST_CHECK;
bool socket_receive(int socket, void *data, size_t size) MUST_CHECK;
