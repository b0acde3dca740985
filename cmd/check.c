#include <inttypes.h>
#include <stdio.h>

#include "cmd/command.h"
#include "cmd/console.h"
#include "cmd/drawing.h"
#include "cmd/frames/range.h"
#include "kernels/compare.h"

// A back end, and the rows that it has drawn but that are not yet compared.
typedef struct {
    Backend *backend;
    Image band;
} Painter;

typedef struct {
    Painter tested, serial;
    uint64_t frames, faulty_frames;
} Check;

static bool draw_if_used_up(Painter *painter, const Frame *frame, uint32_t row, Error *error) {
    if (painter->band.rows > 0)
        return true;
    Band band;
    if (!painter->backend->draw(painter->backend, frame, row, &band, error))
        return false;
    painter->band = band.image;
    return true;
}

static Image take_rows(Painter *painter, uint32_t rows) {
    Image taken = painter->band;
    taken.rows = rows;
    painter->band.rows -= rows;
    if (painter->band.rows > 0)
        painter->band.pixels = image_row(&taken, rows);
    return taken;
}

// Band by band, so that any picture that can be drawn can be checked.
static bool compare_frame(Check *check, const Frame *frame, Difference *whole, Error *error) {
    *whole = (Difference){0};
    for (uint32_t row = 0, rows; row < frame->canvas.height; row += rows) {
        report_progress(&console_reporter, "checking rows", row, frame->canvas.height);
        if (!draw_if_used_up(&check->tested, frame, row, error) ||
            !draw_if_used_up(&check->serial, frame, row, error))
            return false;
        rows = MIN_OF(check->tested.band.rows, check->serial.band.rows);
        const Image tested = take_rows(&check->tested, rows);
        const Image serial = take_rows(&check->serial, rows);
        const Difference part = image_compare(&tested, &serial);
        const uint64_t pixels = whole->pixels + part.pixels;
        if (part.largest > whole->largest) {
            *whole = part;
            whole->row += row;
        }
        whole->pixels = pixels;
    }
    return true;
}

static void print_verdict(uint64_t index, const char *backend, const Canvas *canvas,
                          Difference difference) {
    static const char *const CHANNELS[] = {"red", "green", "blue", "alpha"};
    console_clear_progress();
    printf("frame %" PRIu64 ": %s against serial: largest difference %u", index, backend,
           difference.largest);
    if (difference.largest > 0)
        printf(", in %s at column %u, row %u", CHANNELS[difference.channel], difference.column,
               difference.row);
    printf("; %" PRIu64 " of %" PRIu64 " pixels differ: %s\n", difference.pixels,
           (uint64_t)canvas->width * canvas->height,
           difference.largest <= CONTRACT_LEVELS ? "ok" : "FAILED");
}

static bool check_frame(Check *check, const Frame *frame, uint64_t index, Error *error) {
    Difference difference;
    if (!compare_frame(check, frame, &difference, error))
        return false;
    print_verdict(index, check->tested.backend->name, &frame->canvas, difference);
    check->frames++;
    check->faulty_frames += difference.largest > CONTRACT_LEVELS;
    return true;
}

static bool check_film(Check *check, Film *film, FrameRange range, Error *error) {
    for (uint64_t index = range.first; index < range.end; index += range.step) {
        PreparedFrame *prepared = NULL;
        if (!film_take(film, index, &prepared, error))
            return false;
        if (!prepared)
            break;
        const bool checked = check_frame(check, &prepared->frame, index, error);
        prepared_frame_close(prepared);
        if (!checked)
            return false;
    }
    if (check->faulty_frames > 0)
        return error_set(
            error,
            "%s is more than %d level from the serial painter in %" PRIu64 " of %" PRIu64 " frames",
            check->tested.backend->name, CONTRACT_LEVELS, check->faulty_frames, check->frames);
    return range_check_against(range, film, check->frames > 0, &console_reporter, error);
}

static bool run_check(const Arguments *arguments, Error *error) {
    const char *frames = arguments_text(arguments, "frames");
    FrameRange range = {0, job_has_inputs_in_turn(arguments) ? RANGE_OPEN_END : 1, 1};
    Job job;
    Drawing drawing = {0};
    Check check = {0};
    const bool done =
        job_prepare(&job, arguments, error) && (!frames || range_parse(frames, &range, error)) &&
        drawing_prepare(&drawing, arguments, &job, 0, error) &&
        (job.film = film_open(&job.request, error)) && range_resolve(&range, job.film, error) &&
        (check.tested.backend = chooser_open(drawing.chooser, &drawing.options, error)) &&
        (check.serial.backend = serial_backend_open(&drawing.options, error)) &&
        check_film(&check, job.film, range, error);
    backend_close(check.serial.backend);
    backend_close(check.tested.backend);
    chooser_destroy(drawing.chooser);
    job_close(&job);
    return done;
}

static const Option FRAMES[] = {
    {"frames", 0, "K|A:B[:STEP]|last",
     "which frames, from 0, with B left out (default: the first; all of several inputs)"},
};
static const OptionGroup frames_to_check = {"Frames", FRAMES, COUNT_OF(FRAMES)};

const Command check_command = {
    .name = "check",
    .operands = "INPUT",
    .summary = "compare a back end with the serial painter",
    .description = "Draws the input with a back end and with the serial painter, and reports the\n"
                   "largest difference and where it is. Fails if that is more than 1 level of 255.",
    .examples = "  circler check rand10k --backend gpu\n"
                "  circler check points.csv --backend cpu --size 512\n"
                "  circler check fireworks --frames 0:100:10\n",
    .groups = (const OptionGroup *const[]){&drawing_options, SETTING_GROUPS, &frames_to_check,
                                           &input_options, NULL},
    .run = run_check,
};
