// Parses the part of a batch of rows that one thread takes.
#pragma once

#include "formats/read/text/rows.h"

typedef struct {
    // Input: parse the records that start in [start, limit). The last may run on as far as `end`.
    const char *start, *limit, *end;
    bool is_final; // `end` is the end of the input

    // Output. Lines count from 0 at `start`.
    const char *stop; // before `limit` only where a quoted cell runs past `end`
    uint64_t lines;   // up to `stop`, or up to the record at fault
    RowBuffer *buffer;
    Findings findings;
    bool is_stray; // the current record is short, or has text in place of a number
    bool has_failed;
    Error error;
} ParseTask;

void parse_task_run(ParseTask *task, const RowFormat *format);
