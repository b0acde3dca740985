// The frames of a particle format in turn, as simulations leave them: with other lines between the
// frames, or with a frame that was never finished.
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
} TrajectoryFormat;

Series *trajectory_open(Source *source, TrajectoryFormat format, ReadOptions options,
                        Error *error) MUST_CHECK;
