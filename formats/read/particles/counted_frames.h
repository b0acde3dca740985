// Text trajectories whose frames are a header that gives a count, and then so many rows of words.
// Other lines may lie between the frames.
#pragma once

#include "formats/read/particles/frame_header.h"
#include "formats/read/reader.h"

typedef struct {
    bool is_dump; // frames start with "ITEM:", and otherwise with their count
    // Reads the rest of a header whose first line has been taken. `header` starts as zeros.
    bool (*read_header)(Lines *lines, Bytes first_line, FrameHeader *header, Error *error);
    // Whether a line after the rows belongs to their frame; if so, adds it to the header. May be
    // NULL.
    bool (*read_trailer)(Bytes line, FrameHeader *header);
} CountedFormat;

Series *counted_frames_open(Source *source, CountedFormat format, ReadOptions options,
                            Error *error) MUST_CHECK;
