// One thread's share of a batch of rows.
#pragma once

#include "formats/read/text/rows.h"

typedef struct {
    // Given: parse the records that start in [start, limit). The last may run on as far as `end`.
    const char *start, *limit, *end;
    bool is_final; // `end` is the end of the input

    // Found. Lines count from 0 at `start`.
    const char *stop; // before `limit` only where a quoted cell runs past `end`
    uint64_t lines;   // up to `stop`, or up to the record at fault
    Chunk *chunk;
    Findings findings;
    bool has_failed;
    Error error;
} Piece;

void piece_parse(Piece *piece, const RowPlan *plan);
