// What `render` does differently where all frames make one video.
#pragma once

#include "cmd/frames/plan.h"
#include "scenes/film/prepared_frame.h"

// Reads --fps, and refuses what a video cannot go with. The plan has its name, format and shard.
bool video_output_plan(OutputPlan *plan, const Arguments *arguments, Error *error) MUST_CHECK;

// Starts the encoder for `count` frames like the first, or for an unknown number with 0.
bool video_output_start(Output *output, const OutputPlan *plan, const PreparedFrame *first,
                        uint64_t count, Error *error) MUST_CHECK;

// Fails unless a later frame has the size and the channels of the first.
bool video_output_check_frame(const Canvas *first, const Canvas *later, Error *error) MUST_CHECK;
