#include "bench/host/pipeline.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/first_frame.h"
#include "formats/io/output.h"
#include "kernels/core/clock.h"
#include "kernels/core/memory.h"

_Static_assert((int)FILE_STAGE_COUNT <= (int)MOST_STAGES, "the harness has a row for each stage");

typedef struct {
    Workload workload;
    const FileJob *job;
    Backend *backend;
    Writer *writer;
    Sink file;
    double stage_ms[FILE_STAGE_COUNT];
    double stage_start;
    uint8_t *decoded;
} FileWorkload;

// Adds the time since the last call to `stage`, and returns `ok`.
static bool end_stage(FileWorkload *self, FileStage stage, bool ok) {
    const double now = clock_seconds();
    self->stage_ms[stage] += (now - self->stage_start) * 1e3;
    self->stage_start = now;
    return ok;
}

static bool write_timed(void *context, const void *bytes, size_t size, Error *error) {
    FileWorkload *self = context;
    end_stage(self, FILE_STAGE_ENCODE, true);
    return end_stage(self, FILE_STAGE_WRITE,
                     self->file.write(self->file.context, bytes, size, error));
}

static bool draw_and_encode(FileWorkload *self, const Frame *frame, Error *error) {
    Backend *backend = self->backend;
    Writer *writer = self->writer;
    const Sink sink = {write_timed, self};
    const uint32_t height = frame->canvas.height;
    Band band = {0};
    for (uint32_t top = 0; top < height; top = band_end(&band))
        if (!end_stage(self, FILE_STAGE_DRAW, backend->draw(backend, frame, top, &band, error)) ||
            !end_stage(self, FILE_STAGE_ENCODE, writer->write(writer, &band, sink, error)))
            return false;
    return true;
}

static bool save(FileWorkload *self, const Frame *frame, Error *error) {
    const Safeguards safeguards = {.temporaries = self->job->options->temporaries};
    Output *output = output_open(self->job->output, safeguards, error);
    if (!end_stage(self, FILE_STAGE_WRITE, output != NULL))
        return false;
    self->file = output_sink(output);
    const bool saved = draw_and_encode(self, frame, error) && output_commit(output, error);
    output_close(output);
    return end_stage(self, FILE_STAGE_WRITE, saved);
}

static bool file_run(Workload *workload, Error *error) {
    FileWorkload *self = (FileWorkload *)workload;
    const FileJob *job = self->job;
    memset(self->stage_ms, 0, sizeof self->stage_ms);
    self->stage_start = clock_seconds();
    FirstFrame first;
    const bool done = end_stage(self, FILE_STAGE_READ,
                                first_frame_open(&first, job->options, job->input, false, error)) &&
                      save(self, &first.prepared->frame, error);
    first_frame_close(&first);
    return end_stage(self, FILE_STAGE_READ, done);
}

static bool file_prepare(Workload *workload, Error *error) {
    const char *path = ((FileWorkload *)workload)->job->output;
    return unlink(path) == 0 || errno == ENOENT ||
           error_errno(error, errno, "cannot remove %s", path);
}

static bool file_fetch(Workload *workload, WorkloadOutput *output, Error *error) {
    FileWorkload *self = (FileWorkload *)workload;
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, self->job->output))
        return error_set(error, "libpng cannot read the file: %s", png.message);
    const uint32_t channels = PNG_IMAGE_PIXEL_CHANNELS(png.format);
    const size_t stride = (size_t)png.width * channels;
    free(self->decoded);
    self->decoded = memory_bulk(png.height, stride, error);
    output->image = (Image){self->decoded, stride, png.width, png.height, channels};
    const bool decoded =
        self->decoded && (png_image_finish_read(&png, NULL, self->decoded, 0, NULL) ||
                          error_set(error, "libpng cannot decode the file: %s", png.message));
    png_image_free(&png);
    return decoded;
}

static void file_close(Workload *workload) {
    FileWorkload *self = (FileWorkload *)workload;
    backend_close(self->backend);
    writer_close(self->writer);
    free(self->decoded);
    free(self);
}

Workload *file_workload_open(const BenchProblem *problem, WorkloadFailure *failure) {
    Error *error = &failure->error;
    FileWorkload *self = memory_zeroed(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->workload =
        (Workload){file_prepare, file_run, file_fetch, file_close, NULL, self->stage_ms};
    self->job = problem->job;
    const WriterOptions writer_options = {COMPRESSION_FAST, problem->options.pool};
    self->writer = png_writer_open(&writer_options, error);
    BackendOptions options = problem->options;
    options.may_compress = self->writer && self->writer->takes_compressed;
    self->backend = self->writer ? problem->job->open_backend(&options, error) : NULL;
    if (self->backend)
        return &self->workload;
    file_close(&self->workload);
    return NULL;
}
