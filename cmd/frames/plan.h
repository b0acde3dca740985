// Which frames `render` draws and where they go, as far as the command line alone says.
#pragma once

#include "cmd/arguments.h"
#include "cmd/frames/pattern.h"
#include "cmd/frames/shard.h"
#include "formats/io/output.h"

extern const OptionGroup output_options; // --output, --format, --fps, --compression, --stats
extern const OptionGroup frame_options;  // --frames, --shard, --skip-existing

typedef struct {
    NamePattern name;
    bool is_stream; // all frames go, in order, to one video, pipe or device, or standard output
    const ImageFormat *format;
    Compression compression;
    double fps; // 0 where it is not given
    Safeguards safeguards;
    const Reporter *reporter;
    uint64_t address_cap; // see process_address_cap()

    FrameRange asked; // by all shards together
    Shard shard;
    bool may_leave_frames; // only the first is drawn, for want of a name for the others
    bool skips_existing;   // frames
    bool is_done;          // it is one video, which exists and is to be skipped
} OutputPlan;

// There is at least one operand.
bool plan_read(OutputPlan *plan, const Arguments *arguments, FileSet *inputs,
               Error *error) MUST_CHECK;

// A name like the plan's that takes a frame number, to suggest in messages.
void plan_suggest_name(const OutputPlan *plan, char name[PATH_MAX]);
