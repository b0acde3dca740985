#include "scenes/film/film.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/core/clock.h"
#include "kernels/core/computed_rows.h"
#include "kernels/core/memory.h"
#include "scenes/film/annotation.h"
#include "scenes/film/depth.h"
#include "scenes/resolve/camera_settings.h"
#include "scenes/resolve/figure_defaults.h"
#include "scenes/resolve/ink_sample.h"
#include "scenes/resolve/scale_settings.h"
#include "scenes/resolve/view.h"

enum { DENSITY_FRAMES = 5 };    // spread over the film, since its first may be unlike the rest
#define LONG_SURVEY_SECONDS 2.0 // after which a note names the options that avoid it

struct Film {
    FilmRequest request;
    InputSequence sequence;
    FilmStatistics statistics;
    bool covers_film;     // the statistics are of all frames, or of a pipe's first that has rows
    bool needs_pipe_note; // to say that a pipe was measured on its first frame
    bool has_advised;     // on a frame with circles
    ResolvedPicture *picture;
    uint64_t signature;      // of the documents that it serves
    uint64_t resolved_start; // the first frame of the latest of them
    uint64_t camera_frames;  // over which the camera moves, or a still is shown; 0 until it matters

    pthread_mutex_t lock; // over the rest
    SkippedRows skipped;  // that have not been warned of
    uint64_t first_skipping_frame;
    uint64_t first_outgrown_frame; // with circles outside a view fitted to an earlier one; or 0
};

// Skipped rows get one warning: at once if all have been seen, and otherwise at the end.
static void warn_of_skipped(Film *film) {
    const Reporter *reporter = film->request.read.reporter;
    SkippedRows *skipped = &film->skipped;
    Error causes = {0};
    for (AxisScale scale = 0; scale < AXIS_SCALE_COUNT; scale++)
        if (skipped->unplaced[scale] > 0 && skipped->unplaced[scale] < skipped->count)
            error_append(&causes, ", %" PRIu64 " of them for a value %s", skipped->unplaced[scale],
                         scale_limit_text(scale));
    if (skipped->count == 1)
        report_notice(reporter, NOTICE_WARNING, "skipped 1 row: %s", skipped->first);
    else if (skipped->count > 1)
        report_notice(reporter, NOTICE_WARNING, "skipped %" PRIu64 " rows%s; the first is %s",
                      skipped->count, causes.message, skipped->first);
    *skipped = (SkippedRows){0};
}

static void add_skipped(Film *film, uint64_t frame, const SkippedRows *found) {
    pthread_mutex_lock(&film->lock);
    SkippedRows *all = &film->skipped;
    if (found->count > 0 && (all->count == 0 || frame < film->first_skipping_frame)) {
        memcpy(all->first, found->first, sizeof all->first);
        film->first_skipping_frame = frame;
    }
    all->count += found->count;
    for (AxisScale scale = 0; scale < AXIS_SCALE_COUNT; scale++)
        all->unplaced[scale] += found->unplaced[scale];
    pthread_mutex_unlock(&film->lock);
}

static void note_long_survey(const Film *film, const FilmStatistics *statistics) {
    if (statistics->measures_all) {
        report_notice(film->request.read.reporter, NOTICE_NOTE,
                      "every frame is read for the counts and bounds; --frames 0 spares that");
        return;
    }
    Error options = {0};
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (document_lacks(film->sequence.current, id))
            error_append(&options, "%s--%s", options.message[0] ? ", " : "",
                         setting_info(id)->option);
    report_notice(film->request.read.reporter, NOTICE_NOTE,
                  "every frame is read first, so that all are drawn alike; giving %s spares that",
                  options.message);
}

// Measures as many of the frames as there are.
static bool survey_frames(Film *film, FrameRange range, FilmStatistics *statistics, Error *error) {
    InputSequence *sequence = &film->sequence;
    const uint64_t first = range.first;
    double note_at = range.end == RANGE_OPEN_END ? clock_seconds() + LONG_SURVEY_SECONDS : HUGE_VAL;
    for (uint64_t frame = first; frame < range.end; frame += range.step) {
        bool found = false;
        if (!sequence_load(sequence, frame, &found, error) ||
            (found &&
             !statistics_add(statistics, sequence->current, frame - sequence->current_start,
                             film->request.read, film->request.measurer, error)))
            return frame > first && error_prefix(error, "frame %" PRIu64, frame);
        if (!found)
            break;
        const OpenDocument *open = sequence->current;
        const uint64_t frames = open_document_frames(open);
        if (!statistics_need_later_frames(statistics, open))
            frame = sequence->current_start + frames - 1;
        else if (open->document->is_scene) // readers tell the rest
            report_progress(film->request.read.reporter, "surveying frames",
                            frame - sequence->current_start, frames == UNKNOWN_FRAMES ? 0 : frames);
        if (frame > first && clock_seconds() > note_at &&
            (statistics->measures_all || document_needs_statistics(open))) {
            note_long_survey(film, statistics);
            note_at = HUGE_VAL;
        }
    }
    return statistics_finish(statistics, error);
}

static bool repeats_a_still(const Film *film) {
    return sequence_length(&film->sequence) == 1 && film->camera_frames > 1;
}

// As sequence_load(). Only the attempt at a second frame shows that a pipe holds a still.
static bool load_frame(Film *film, uint64_t index, bool *found, Error *error) {
    InputSequence *sequence = &film->sequence;
    return sequence_load(sequence, index, found, error) &&
           (*found || !repeats_a_still(film) || index >= film->camera_frames ||
            sequence_load(sequence, 0, found, error));
}

// A camera that moves must know the film's length. A pipe's is taken to be that of a still.
static bool count_camera_frames(Film *film, uint64_t index, Error *error) {
    InputSequence *sequence = &film->sequence;
    const Settings *settings = &sequence->current->settings;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an open sequence has a current document
    const double scene_fps = sequence->current->document->fps, fps = film->request.fps;
    const bool has_length = settings_has(settings, SETTING_LENGTH);
    if (film->camera_frames > 0 || !(has_length || camera_moves(settings)))
        return true;
    const uint64_t of_still = camera_still_frames(settings, fps > 0         ? fps
                                                            : scene_fps > 0 ? scene_fps
                                                                            : USUAL_FPS);
    bool found = false;
    if ((!sequence->has_pipe && !sequence_pass_to_end(sequence, error)) ||
        !sequence_load(sequence, index, &found, error))
        return false;
    const uint64_t length = sequence_length(sequence);
    film->camera_frames = length <= 1 || length == UNKNOWN_FRAMES ? of_still : length;
    if (has_length && film->camera_frames != of_still)
        report_notice(film->request.read.reporter, NOTICE_WARNING,
                      "--length is for a still input, and this one has %" PRIu64
                      " frames, which the film keeps; --frames chooses among them",
                      length);
    if (settings->camera_path.count > 1 && !has_length &&
        settings->camera_path.last_frame >= film->camera_frames)
        report_notice(film->request.read.reporter, NOTICE_WARNING,
                      "the camera's path has a key at frame %" PRIu64
                      ", but the input's last frame "
                      "is %" PRIu64 ", so the film ends before it; keys are frame numbers",
                      settings->camera_path.last_frame, film->camera_frames - 1);
    return true;
}

static bool check_pipe_has_length(const Film *film, Error *error) {
    const InputSequence *sequence = &film->sequence;
    const Settings *settings = &sequence->current->settings;
    return !sequence->has_pipe || repeats_a_still(film) || !camera_moves(settings) ||
           settings_has(settings, SETTING_LENGTH) || settings->camera_path.count > 1 ||
           error_usage(error,
                       "the camera moves over the whole film, and the frames of a pipe cannot "
                       "be counted ahead; give their number with --length");
}

static ResolvedPicture *resolve_picture(Film *film, const Reporter *reporter, Error *error) {
    film->sequence.current->film_frames = film->camera_frames;
    return picture_resolve(film->sequence.current, &film->statistics, reporter, error);
}

// Ink depends on the view and the radii, so it is sampled from frames that are placed already.
static bool sample_ink(Film *film, uint64_t first, uint64_t count, Error *error) {
    InputSequence *sequence = &film->sequence;
    const uint64_t samples = MIN_OF(count, DENSITY_FRAMES);
    Style style = {0};
    InkSample sample = {0};
    bool sampled = true, found = false;
    for (uint64_t i = 0; sampled && i < samples; i++) {
        const uint64_t frame = first + i * (count - 1) / MAX_OF(samples - 1, 1);
        ResolvedPicture *picture =
            load_frame(film, frame, &found, error) ? resolve_picture(film, NULL, error) : NULL;
        PreparedFrame *prepared =
            picture ? prepared_frame_make(sequence->current, picture, frame, error) : NULL;
        sampled = prepared && frame_prepare(&prepared->frame, film->request.read.pool, error) &&
                  ink_sample_add(&sample, &prepared->frame, prepared->picture->ink_unit,
                                 film->request.read.pool, error);
        if (picture && i == 0)
            style = document_density_style(sequence->current);
        prepared_frame_close(prepared);
        picture_release(picture);
    }
    film->statistics.ink_range = ink_sample_finish(&sample, &style);
    return sampled;
}

// Replaces the statistics by those of frames [first, end), the first of which is in the current
// document.
static bool measure(Film *film, uint64_t first, uint64_t end, Error *error) {
    InputSequence *sequence = &film->sequence;
    const bool needs_ink = document_lacks_ink_range(sequence->current);
    picture_release(film->picture);
    film->picture = NULL;
    // Text in a later file makes categories of the numbers in earlier ones, which are read again.
    bool had_text = false;
    do {
        had_text = sequence->guesses.has_text_categories;
        statistics_free(&film->statistics);
        if (!survey_frames(film, (FrameRange){first, end, 1}, &film->statistics, error))
            return false;
    } while (sequence->guesses.has_text_categories && !had_text && film->statistics.has_values &&
             end > first + 1);
    if (!count_camera_frames(film, first, error))
        return false;
    const uint64_t last =
        repeats_a_still(film) ? film->camera_frames : MIN_OF(end, sequence_length(sequence));
    if (needs_ink && !sample_ink(film, first, last - first, error))
        return false;
    add_skipped(film, first, &film->statistics.skipped);
    return true;
}

Film *film_open(const FilmRequest *request, Error *error) {
    static const Settings NO_OVERRIDES = {0};
    Film *film = memory_zeroed(1, sizeof *film, error);
    if (!film)
        return NULL;
    *film = (Film){*request, .statistics = statistics_empty(), .lock = PTHREAD_MUTEX_INITIALIZER};
    film->request.overrides = request->overrides ? request->overrides : &NO_OVERRIDES;
    InputSequence *sequence = &film->sequence;
    bool is_open = sequence_open(sequence, &film->request, error);
    if (is_open && document_needs_statistics(sequence->current)) {
        film->covers_film = true;
        film->needs_pipe_note = sequence->has_pipe;
        is_open = measure(film, 0, sequence->has_pipe ? 1 : UNKNOWN_FRAMES, error);
        if (is_open && !sequence->has_pipe)
            warn_of_skipped(film);
    }
    if (is_open && count_camera_frames(film, 0, error))
        return film;
    film_close(film);
    return NULL;
}

void film_close(Film *film) {
    if (!film)
        return;
    if (!film->request.read.strict)
        warn_of_skipped(film);
    if (film->first_outgrown_frame > 0)
        report_notice(film->request.read.reporter, NOTICE_WARNING,
                      "in frame %" PRIu64 " circles leave the view, which was settled on the "
                      "pipe's first frame; give a larger --view, or save the input to a file",
                      film->first_outgrown_frame);
    picture_release(film->picture);
    sequence_close(&film->sequence);
    statistics_free(&film->statistics);
    free(film);
}

uint64_t film_known_length(const Film *film) {
    return repeats_a_still(film) ? film->camera_frames : sequence_length(&film->sequence);
}

bool film_count_frames(Film *film, uint64_t *frames, Error *error) {
    if (film_known_length(film) == UNKNOWN_FRAMES && film->sequence.has_pipe)
        return error_set(error,
                         "the frames of a pipe cannot be counted ahead; save them to a file");
    const bool passed = sequence_pass_to_end(&film->sequence, error);
    *frames = film_known_length(film);
    return passed;
}

// A first document that left nothing open spared the film its survey, so a later one that does is
// measured on its own first frame. A pipe that began with empty frames is measured on its first
// rows.
static bool measure_if_lacking(Film *film, uint64_t index, Error *error) {
    InputSequence *sequence = &film->sequence;
    const OpenDocument *open = sequence->current;
    const bool is_measured =
        (film->covers_film || (film->picture && film->resolved_start == sequence->current_start)) &&
        !(sequence->has_pipe && film->statistics.rows == 0) &&
        !(document_lacks_ink_range(open) && film->statistics.ink_range.count == 0);
    if (is_measured || !document_needs_statistics(open))
        return true;
    const uint64_t first =
        sequence->has_pipe && !repeats_a_still(film) ? index : sequence->current_start;
    bool found = false;
    return measure(film, first, first + 1, error) && load_frame(film, index, &found, error);
}

// One picture serves all the documents with one signature. Advice waits for a frame with circles.
static bool resolve_if_lacking(Film *film, Error *error) {
    OpenDocument *open = film->sequence.current;
    figure_choose_categories(open, &film->statistics);
    const bool advises = !film->has_advised && open_document_rows(open) > 0;
    const uint64_t signature = document_signature(open);
    if (!film->picture || advises || signature != film->signature) {
        picture_release(film->picture);
        film->picture = resolve_picture(film, advises ? film->request.read.reporter : NULL, error);
        film->has_advised |= advises;
    }
    film->signature = signature;
    film->resolved_start = film->sequence.current_start;
    return film->picture != NULL;
}

bool film_read(Film *film, uint64_t index, PreparedFrame **frame, Error *error) {
    InputSequence *sequence = &film->sequence;
    bool found = false;
    *frame = NULL;
    if (!load_frame(film, index, &found, error))
        return false;
    if (!found)
        return true;
    if (!count_camera_frames(film, index, error) ||
        (index > 0 && !check_pipe_has_length(film, error)))
        return false;
    if (film->needs_pipe_note && index > 0 && !repeats_a_still(film) && film->statistics.rows > 0 &&
        document_needs_statistics(sequence->current)) {
        report_notice(
            film->request.read.reporter, NOTICE_NOTE,
            "a pipe is read only once, so the view, colours and radius are settled on its "
            "first frame; `circler info` prints the options that fix them");
        film->needs_pipe_note = false;
    }
    if (!measure_if_lacking(film, index, error) || !resolve_if_lacking(film, error) ||
        !picture_check(film->picture, error) ||
        !(*frame = prepared_frame_make(sequence->current, film->picture, index, error)))
        return false;
    (*frame)->has_fitted_view = sequence->has_pipe &&
                                document_lacks(sequence->current, SETTING_VIEW) &&
                                !settings_alter_view(&sequence->current->settings);
    prepared_frame_surround(*frame);
    prepared_frame_view_spheres(*frame);
    for (size_t i = 0; i < sequence->current->layer_count; i++) {
        LoadedTable *loaded = (*frame)->tables[i].loaded;
        if (!loaded || loaded->is_checked || (film->covers_film && !sequence->has_pipe))
            continue;
        (*frame)->tables[i].needs_check = layer_needs_check(&sequence->current->layers[i]);
        loaded->is_checked = true;
    }
    // A fault that stops the film must be found before any later frame is handed out.
    if (!film->request.read.strict || film_check_rows(film, *frame, film->request.read.pool, error))
        return true;
    prepared_frame_close(*frame);
    *frame = NULL;
    return false;
}

static void note_outgrown_view(Film *film, uint64_t frame) {
    pthread_mutex_lock(&film->lock);
    if (film->first_outgrown_frame == 0 || frame < film->first_outgrown_frame)
        film->first_outgrown_frame = frame;
    pthread_mutex_unlock(&film->lock);
}

bool film_check_rows(Film *film, PreparedFrame *frame, Pool *pool, Error *error) {
    const ReadOptions *options = &film->request.read;
    SkippedRows skipped = {0};
    bool loses_circles = false;
    for (size_t i = 0; i < frame->document->layer_count; i++) {
        if (!frame->tables[i].needs_check)
            continue;
        frame->tables[i].needs_check = false;
        const ColumnChoice *choice = &frame->document->layers[i].choice;
        Channels channels = choice->channels;
        for (Channel channel = CHANNEL_RADIUS + 1; channel < CHANNEL_COUNT; channel++)
            channels.columns[channel] = NO_COLUMN;
        RowStatistics rows;
        const Table *table = frame->layers[i].table;
        if (!table_measure(table, &channels, pool, options->reporter, &rows, error) ||
            !layer_count_skipped(choice, table, &rows, options->strict, &skipped, error))
            return false;
        loses_circles |= view_loses_circles(frame->picture->shown, rows.centres, 0);
    }
    add_skipped(film, frame->index, &skipped);
    if (loses_circles && frame->has_fitted_view)
        note_outgrown_view(film, frame->index);
    return true;
}

bool film_take(Film *film, uint64_t index, PreparedFrame **frame, Error *error) {
    Pool *pool = film->request.read.pool;
    if (!film_read(film, index, frame, error))
        return false;
    if (!*frame || (film_check_rows(film, *frame, pool, error) &&
                    prepared_frame_annotate(*frame, pool, film->request.read.reporter, error) &&
                    frame_prepare(&(*frame)->frame, pool, error)))
        return true;
    prepared_frame_close(*frame);
    *frame = NULL;
    return false;
}

// A scene of a few lines may compute billions of circles, which no one expects `info` to wait for.
static bool is_long_computation(const Film *film) {
    const double most_rows = 1e8; // about half a second
    const OpenDocument *open = film->sequence.current;
    double rows = 0;
    for (size_t i = 0; i < open->layer_count; i++) {
        const OpenLayer *layer = &open->layers[i];
        const Table *table = layer->loaded ? layer->loaded->table : NULL;
        if (table && table->computed)
            table = table->computed->source;
        if (table && (table->program || table->motion) && layer->series->frames > 1)
            rows += (double)table->rows *
                    (double)MIN_OF(layer->series->frames, open_document_frames(open));
    }
    return rows > most_rows;
}

bool film_describe(Film *film, FrameRange range, bool may_shorten, FilmDescription *description,
                   Error *error) {
    InputSequence *sequence = &film->sequence;
    *description = (FilmDescription){&film->request, .totals = statistics_empty()};
    film->skipped = (SkippedRows){0}; // the description has them
    bool found = false;
    if (!sequence_load(sequence, 0, &found, error) || !measure_if_lacking(film, 0, error) ||
        !resolve_if_lacking(film, error))
        return false;
    description->document = sequence->current;
    description->picture = film->picture;
    description->document->users++;
    description->picture->users++;

    FilmStatistics *totals = &description->totals;
    if (repeats_a_still(film))
        range = (FrameRange){0, RANGE_OPEN_END, 1};
    if (may_shorten && is_long_computation(film)) {
        range = (FrameRange){0, 1, 1};
        report_notice(
            film->request.read.reporter, NOTICE_NOTE,
            "the counts and bounds are frame 0's; --frames 0: computes all the frames for them");
    }
    const bool is_whole = range.first == 0 && range.end == RANGE_OPEN_END && range.step == 1;
    if (is_whole && film->covers_film && !sequence->has_pipe && !film->statistics.has_scene) {
        *totals = film->statistics;
        film->statistics = statistics_empty();
    } else {
        totals->measures_all = true;
        if (!survey_frames(film, range, totals, error) ||
            (film_known_length(film) == UNKNOWN_FRAMES && !sequence_pass_to_end(sequence, error)))
            return false;
    }
    description->frames = film_known_length(film);
    return true;
}

void film_description_free(FilmDescription *description) {
    picture_release(description->picture);
    open_document_release(description->document);
    statistics_free(&description->totals);
}
