// This process's part of a job that is spread over many.
#pragma once

#include "cmd/frames/range.h"

typedef struct {
    uint64_t index, count;
    // Differs between the processes of one machine, to spread them over its GPUs.
    unsigned local_rank;
} Shard;

// "K/N", or "auto" to ask the environment that Slurm or an MPI launcher has set.
bool shard_parse(const char *text, Shard *shard, Error *error) MUST_CHECK;

// Shards take frames in turn. That needs no length, and evens out frames that grow costlier.
FrameRange shard_range(Shard shard, FrameRange range);
