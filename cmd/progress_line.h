// The text of a progress line: a bar, the rate and the time left.
#pragma once

#include <stdint.h>

enum { PROGRESS_LINE_SIZE = 192 };

typedef struct {
    char activity[48];
    double start; // in seconds
    uint64_t done_at_start;
} ProgressLine;

// Starts measuring afresh where this is another activity, or the same one begun again.
void progress_line_update(ProgressLine *progress, const char *activity, uint64_t done, double now);

// `total` is 0 where it is unknown.
void progress_line_format(const ProgressLine *progress, uint64_t done, uint64_t total, double now,
                          char line[PROGRESS_LINE_SIZE]);
