#include "cmd/frames/lane.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/console.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

// Spooling lets a frame be encoded before its turn. A larger write is finished pixels, which are
// better left where they are than copied.
enum { MOST_SPOOLED = 32 << 20, LARGEST_SPOOLED_WRITE = 2 << 20 };

static bool write_now(Lane *lane, const void *bytes, size_t size, Error *error) {
    const double start = clock_seconds();
    const Sink sink = output_sink(lane->output);
    const bool written = size == 0 || sink.write(sink.context, bytes, size, error);
    lane->tally.seconds[STAGE_WRITE] += clock_seconds() - start;
    lane->tally.bytes += size;
    return written;
}

static bool take_turn(Lane *lane, Error *error) {
    if (lane->output)
        return true;
    if (!turns_wait(lane->turns, lane->position))
        return error_set(error, "an earlier frame failed");
    lane->output = lane->stream;
    return write_now(lane, lane->spool, lane->spooled, error);
}

static bool spool(Lane *lane, const void *bytes, size_t size, Error *error) {
    if (!memory_reserve(&lane->spool, &lane->spool_capacity, lane->spooled + size, 1, error))
        return false;
    memcpy(lane->spool + lane->spooled, bytes, size);
    lane->spooled += size;
    return true;
}

static bool lane_write(void *context, const void *bytes, size_t size, Error *error) {
    Lane *lane = context;
    const double start = clock_seconds();
    const bool can_spool =
        !lane->output && size <= LARGEST_SPOOLED_WRITE && lane->spooled + size <= MOST_SPOOLED;
    const bool written = can_spool ? spool(lane, bytes, size, error)
                                   : take_turn(lane, error) && write_now(lane, bytes, size, error);
    lane->sink_seconds += clock_seconds() - start;
    return written;
}

static bool draw_and_encode(Lane *lane, const Frame *frame, Error *error) {
    const uint32_t height = frame->canvas.height;
    Band band;
    for (uint32_t top = 0; top < height; top = band_end(&band)) {
        report_progress(&console_reporter, "drawing rows", top, height);
        const double start = clock_seconds();
        if (!lane->backend->draw(lane->backend, frame, top, &band, error))
            return false;
        const double drawn = clock_seconds();
        lane->sink_seconds = 0;
        if (!lane->writer->write(lane->writer, &band, (Sink){lane_write, lane}, error))
            return false;
        lane->tally.seconds[STAGE_DRAW] += drawn - start;
        lane->tally.seconds[STAGE_ENCODE] += clock_seconds() - drawn - lane->sink_seconds;
    }
    return true;
}

static bool open_tools(Lane *lane, Error *error) {
    const double start = clock_seconds();
    const WriterOptions options = {lane->plan->compression, lane->drawing.options.pool};
    if (!lane->writer && !(lane->writer = lane->plan->format->open(&options, error)))
        return false;
    lane->drawing.options.may_compress = lane->writer->takes_compressed;
    lane->backend = chooser_open(lane->drawing.chooser, &lane->drawing.options, error);
    lane->starting = clock_seconds() - start;
    return lane->backend != NULL;
}

static bool begin_output(Lane *lane, const Take *take, Error *error) {
    lane->position = take->position;
    lane->spooled = 0;
    if (lane->stream) {
        lane->output = take->position == 0 ? lane->stream : NULL;
        return true;
    }
    const double start = clock_seconds();
    char name[PATH_MAX];
    pattern_name(&lane->plan->name, take->frame, name);
    lane->output = output_open(name, lane->plan->safeguards, error);
    lane->tally.seconds[STAGE_WRITE] += clock_seconds() - start;
    return lane->output != NULL;
}

static bool end_output(Lane *lane, bool is_whole, Error *error) {
    const double start = clock_seconds();
    const bool committed = is_whole && output_commit(lane->output, error);
    if (!lane->stream)
        output_close(lane->output);
    lane->tally.seconds[STAGE_WRITE] += clock_seconds() - start;
    return committed;
}

bool lane_render(Lane *lane, const Take *take, Error *error) {
    const Frame *frame = shot_frame(take->shot);
    if ((!lane->backend && !open_tools(lane, error)) || !begin_output(lane, take, error))
        return false;
    const bool is_whole = draw_and_encode(lane, frame, error) && take_turn(lane, error);
    if (!end_output(lane, is_whole, error))
        return false;
    lane->tally.frames++;
    lane->tally.circles += frame_circle_count(frame);
    return true;
}

void lane_close(Lane *lane) {
    writer_close(lane->writer);
    backend_close(lane->backend);
    free(lane->spool);
}
