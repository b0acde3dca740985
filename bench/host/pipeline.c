#include "bench/host/pipeline.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/still.h"
#include "formats/io/output.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

_Static_assert((int)STAGE_COUNT <= (int)MOST_STAGES, "the harness has a row for each stage");

typedef struct {
    Trial trial;
    const FileJob *job;
    Backend *backend;
    Writer *writer;
    Sink file;
    double stage_ms[STAGE_COUNT];
    double lap_start;
    uint8_t *decoded;
} Pipeline;

// Gives the time since the last lap to `stage`, and passes `ok` on.
static bool lap(Pipeline *pipeline, Stage stage, bool ok) {
    const double now = clock_seconds();
    pipeline->stage_ms[stage] += (now - pipeline->lap_start) * 1e3;
    pipeline->lap_start = now;
    return ok;
}

static bool write_timed(void *context, const void *bytes, size_t size, Error *error) {
    Pipeline *pipeline = context;
    lap(pipeline, STAGE_ENCODE, true);
    return lap(pipeline, STAGE_WRITE,
               pipeline->file.write(pipeline->file.context, bytes, size, error));
}

static bool draw_and_encode(Pipeline *pipeline, const Frame *frame, Error *error) {
    Backend *backend = pipeline->backend;
    Writer *writer = pipeline->writer;
    const Sink sink = {write_timed, pipeline};
    const uint32_t height = frame->canvas.height;
    Band band = {0};
    for (uint32_t top = 0; top < height; top = band_end(&band))
        if (!lap(pipeline, STAGE_DRAW, backend->draw(backend, frame, top, &band, error)) ||
            !lap(pipeline, STAGE_ENCODE, writer->write(writer, &band, sink, error)))
            return false;
    return true;
}

static bool save(Pipeline *pipeline, const Frame *frame, Error *error) {
    const Safeguards safeguards = {.temporaries = pipeline->job->options->temporaries};
    Output *output = output_open(pipeline->job->output, safeguards, error);
    if (!lap(pipeline, STAGE_WRITE, output != NULL))
        return false;
    pipeline->file = output_sink(output);
    const bool saved = draw_and_encode(pipeline, frame, error) && output_commit(output, error);
    output_close(output);
    return lap(pipeline, STAGE_WRITE, saved);
}

static bool pipeline_run(Trial *trial, Error *error) {
    Pipeline *pipeline = (Pipeline *)trial;
    const FileJob *job = pipeline->job;
    memset(pipeline->stage_ms, 0, sizeof pipeline->stage_ms);
    pipeline->lap_start = clock_seconds();
    Opening opening;
    const bool done =
        lap(pipeline, STAGE_READ, opening_take(&opening, job->options, job->input, false, error)) &&
        save(pipeline, shot_frame(opening.shot), error);
    opening_close(&opening);
    return lap(pipeline, STAGE_READ, done);
}

static bool pipeline_prepare(Trial *trial, Error *error) {
    const char *path = ((Pipeline *)trial)->job->output;
    return unlink(path) == 0 || errno == ENOENT ||
           error_errno(error, errno, "cannot remove %s", path);
}

static bool pipeline_fetch(Trial *trial, Outcome *outcome, Error *error) {
    Pipeline *pipeline = (Pipeline *)trial;
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, pipeline->job->output))
        return error_set(error, "libpng cannot read the file: %s", png.message);
    const uint32_t channels = PNG_IMAGE_PIXEL_CHANNELS(png.format);
    const size_t stride = (size_t)png.width * channels;
    free(pipeline->decoded);
    pipeline->decoded = memory_bulk(png.height, stride, error);
    outcome->image = (Image){pipeline->decoded, stride, png.width, png.height, channels};
    const bool decoded =
        pipeline->decoded && (png_image_finish_read(&png, NULL, pipeline->decoded, 0, NULL) ||
                              error_set(error, "libpng cannot decode the file: %s", png.message));
    png_image_free(&png);
    return decoded;
}

static void pipeline_close(Trial *trial) {
    Pipeline *pipeline = (Pipeline *)trial;
    backend_close(pipeline->backend);
    writer_close(pipeline->writer);
    free(pipeline->decoded);
    free(pipeline);
}

Trial *file_trial_open(const Problem *problem, Refusal *refusal) {
    Error *error = &refusal->error;
    Pipeline *pipeline = memory_zeroed(1, sizeof *pipeline, error);
    if (!pipeline)
        return NULL;
    pipeline->trial = (Trial){pipeline_prepare, pipeline_run, pipeline_fetch,
                              pipeline_close,   NULL,         pipeline->stage_ms};
    pipeline->job = problem->job;
    const WriterOptions writer_options = {COMPRESSION_FAST, problem->options.pool};
    pipeline->writer = png_writer_open(&writer_options, error);
    BackendOptions options = problem->options;
    options.may_compress = pipeline->writer && pipeline->writer->takes_compressed;
    pipeline->backend = pipeline->writer ? problem->job->open_backend(&options, error) : NULL;
    if (pipeline->backend)
        return &pipeline->trial;
    pipeline_close(&pipeline->trial);
    return NULL;
}
