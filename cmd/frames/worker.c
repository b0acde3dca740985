#include "cmd/frames/worker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/clock.h"
#include "kernels/core/memory.h"
#include "scenes/film/annotation.h"

// Holding its bytes lets a frame be encoded before its turn. A larger write is finished pixels,
// which are better left where they are than copied.
enum { MOST_HELD = 32 << 20, LARGEST_HELD_WRITE = 2 << 20 };

static bool write_now(FrameWorker *worker, const void *bytes, size_t size, Error *error) {
    const double start = clock_seconds();
    const Sink sink = output_sink(worker->output);
    const bool written = size == 0 || sink.write(sink.context, bytes, size, error);
    worker->totals.seconds[STAGE_WRITE] += clock_seconds() - start;
    worker->totals.bytes += size;
    return written;
}

static bool take_turn(FrameWorker *worker, Error *error) {
    if (worker->output)
        return true;
    if (!turns_wait(worker->turns, worker->position))
        return error_set(error, "an earlier frame failed");
    worker->output = worker->stream;
    return write_now(worker, worker->held, worker->held_size, error);
}

static bool hold_bytes(FrameWorker *worker, const void *bytes, size_t size, Error *error) {
    if (!memory_reserve(&worker->held, &worker->held_capacity, worker->held_size + size, 1, error))
        return false;
    memcpy(worker->held + worker->held_size, bytes, size);
    worker->held_size += size;
    return true;
}

static bool worker_write(void *context, const void *bytes, size_t size, Error *error) {
    FrameWorker *worker = context;
    const double start = clock_seconds();
    const bool can_hold =
        !worker->output && size <= LARGEST_HELD_WRITE && worker->held_size + size <= MOST_HELD;
    const bool written = can_hold
                             ? hold_bytes(worker, bytes, size, error)
                             : take_turn(worker, error) && write_now(worker, bytes, size, error);
    worker->sink_seconds += clock_seconds() - start;
    return written;
}

// Every band takes a pass over all the circles.
static void note_costly_bands(const FrameWorker *worker, const Frame *frame, uint32_t band_rows) {
    enum { MANY_BANDS = 16, MANY_READS = 1 << 28 };
    const uint64_t bands = DIVIDE_UP(frame->canvas.height, band_rows);
    if (bands >= MANY_BANDS && bands * frame_circle_count(frame) >= MANY_READS)
        report_notice(worker->plan->reporter, NOTICE_NOTE,
                      "the memory cap cuts the picture into about %" PRIu64
                      " bands, and the circles "
                      "are read again for each; a higher --memory is faster",
                      bands);
}

static bool draw_and_encode(FrameWorker *worker, const Frame *frame, Error *error) {
    const uint32_t height = frame->canvas.height;
    Band band;
    for (uint32_t top = 0; top < height; top = band_end(&band)) {
        report_progress(worker->plan->reporter, "drawing rows", top, height);
        const double start = clock_seconds();
        if (!worker->backend->draw(worker->backend, frame, top, &band, error))
            return false;
        if (top == 0 && worker->position == 0)
            note_costly_bands(worker, frame, band_end(&band));
        const double drawn = clock_seconds();
        worker->sink_seconds = 0;
        if (!worker->writer->write(worker->writer, &band, (Sink){worker_write, worker}, error))
            return false;
        worker->totals.seconds[STAGE_DRAW] += drawn - start;
        worker->totals.seconds[STAGE_ENCODE] += clock_seconds() - drawn - worker->sink_seconds;
    }
    return true;
}

static bool open_backend_and_writer(FrameWorker *worker, Error *error) {
    const double start = clock_seconds();
    const WriterOptions options = {worker->plan->compression, worker->drawing.options.pool};
    if (!worker->writer && !(worker->writer = worker->plan->format->open(&options, error)))
        return false;
    worker->drawing.options.may_compress = worker->writer->takes_compressed;
    worker->backend = chooser_open(worker->drawing.chooser, &worker->drawing.options, error);
    worker->starting = clock_seconds() - start;
    return worker->backend != NULL;
}

static bool begin_output(FrameWorker *worker, const QueuedFrame *queued, Error *error) {
    worker->position = queued->position;
    worker->held_size = 0;
    if (worker->stream) {
        worker->output = queued->position == 0 ? worker->stream : NULL;
        return true;
    }
    const double start = clock_seconds();
    char name[PATH_MAX];
    pattern_name(&worker->plan->name, queued->index, name);
    worker->output = output_open(name, worker->plan->safeguards, error);
    worker->totals.seconds[STAGE_WRITE] += clock_seconds() - start;
    return worker->output != NULL;
}

static bool end_output(FrameWorker *worker, bool is_whole, Error *error) {
    const double start = clock_seconds();
    const bool is_written = is_whole && (worker->stream ? output_flush(worker->output, error)
                                                        : output_commit(worker->output, error));
    if (!worker->stream)
        output_close(worker->output);
    worker->totals.seconds[STAGE_WRITE] += clock_seconds() - start;
    return is_written;
}

bool worker_render(FrameWorker *worker, const QueuedFrame *queued, Error *error) {
    const Frame *frame = &queued->prepared->frame;
    const double start = clock_seconds();
    if (!film_check_rows(worker->film, queued->prepared, worker->drawing.options.pool, error) ||
        !prepared_frame_annotate(queued->prepared, worker->drawing.options.pool,
                                 worker->plan->reporter, error))
        return false;
    worker->totals.seconds[STAGE_DRAW] += clock_seconds() - start;
    if ((!worker->backend && !open_backend_and_writer(worker, error)) ||
        !begin_output(worker, queued, error))
        return false;
    const bool is_whole = draw_and_encode(worker, frame, error) && take_turn(worker, error);
    if (!end_output(worker, is_whole, error))
        return false;
    worker->totals.frames++;
    worker->totals.circles += frame_circle_count(frame);
    return true;
}

void worker_close(FrameWorker *worker) {
    writer_close(worker->writer);
    backend_close(worker->backend);
    free(worker->held);
}
