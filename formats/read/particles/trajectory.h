// Frames that follow each other in a file, as simulations leave them: the last may be unfinished,
// and steps may repeat. A format reads one frame; this finds any frame, and warns.
#pragma once

#include "formats/read/particles/frame_header.h"
#include "formats/read/reader.h"

typedef struct Trajectory Trajectory;

// Where a frame is only incomplete, both functions fail with the header's `cut` set.
typedef struct {
    // Fills in `header`, which starts as zeros, and sets `is_at_rows` unless the input has ended.
    bool (*read_header)(Trajectory *self, uint64_t frame, Error *error);
    // Reads the rest of the frame into `table`, or passes over it where that is NULL.
    bool (*take_rows)(Trajectory *self, uint64_t frame, const bool *wanted, Table **table,
                      Error *error);
    void (*free_own)(Trajectory *self); // may be NULL
} TrajectoryMethods;

typedef struct {
    uint64_t position, line; // in the source, and the number of the line before
} FrameStart;

// The first member of a format's own state.
struct Trajectory {
    Series series;
    Lines lines; // a binary format uses only its source
    ReadOptions options;
    FrameHeader first;     // its columns are the series'
    FrameHeader header;    // the latest
    bool is_at_rows;       // that header has been read, and its rows have not
    uint64_t whole_frames; // seen so far; a second reading of one must not repeat its warnings

    // The rest is for trajectory.c alone.
    TrajectoryMethods methods;
    uint64_t frame;     // the one that `lines` stands at; UNKNOWN_FRAMES after a failure
    FrameStart *starts; // of the frames reached so far; a pipe keeps only the first
    size_t start_count, start_capacity;
    uint64_t last_step;
    uint64_t repeat_frame, repeat_steps[2]; // where the steps first fail to rise, or frame 0
    bool has_last_step, has_varied_steps, has_warned_of_steps;
};

// A zeroed block of `size` bytes. Takes over the source, even when it fails.
void *trajectory_create(size_t size, TrajectoryMethods methods, Source *source, ReadOptions options,
                        Error *error) MUST_CHECK;

// Reads the header of the first frame, which starts at the source's position.
bool trajectory_start(Trajectory *self, Error *error) MUST_CHECK;

// If `ok`, makes the schema of the columns in `first`. Otherwise closes it, and returns NULL.
Series *trajectory_finish_opening(Trajectory *self, bool ok);

// Marks the frame as cut by the end of the input, and fails.
bool trajectory_fail_at_end(Trajectory *self, Error *error);

// For a doubt that `error` describes: warns, or fails with --strict.
bool trajectory_warn(const Trajectory *self, const Error *error) MUST_CHECK;
