#include "scenes/resolve/advice/advice.h"

#include <stdlib.h>

#include "formats/read/text/words.h"
#include "kernels/core/memory.h"
#include "scenes/resolve/advice/adviser.h"
#include "scenes/resolve/camera_settings.h"

// A scene's author has seen its picture, so it gets less of a look than a data file. The large
// sample is for a picture that the small one leaves blank, or nearly so.
enum { SCENE_SAMPLE = 128, DATA_SAMPLE = 1024, LARGE_SAMPLE = 1 << 16, FEWEST_IN_VIEW = 8 };

Interval sample_span(const CircleSample *sample, int axis) {
    Interval span = interval_empty();
    for (size_t i = 0; i < sample->count; i++) {
        const double place = sample->circles[i].place[axis];
        interval_include(&span, (Interval){place, place});
    }
    return span;
}

double sample_depth(const Adviser *adviser) {
    const Canvas *canvas = &adviser->picture->canvas;
    double area = 0;
    for (size_t i = 0; i < adviser->sample.count; i++) {
        const SampledCircle *circle = &adviser->sample.circles[i];
        area += circle->is_in_view ? M_PI * circle->radius * circle->radius : 0;
    }
    return area * adviser->sample.weight / canvas->width / canvas->height;
}

bool may_move_into_view(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    if (camera_moves(&open->settings))
        return true;
    for (const OpenLayer *layer = open->layers; layer < open->layers + open->layer_count; layer++)
        if (layer->choice.is_authored && layer->loaded && layer->loaded->table->motion)
            return has_later_frames(adviser);
    return false;
}

static bool take_sample(Adviser *adviser, Error *error) {
    const OpenDocument *open = adviser->open;
    CircleSample *sample = &adviser->sample;
    bool has_data = false;
    for (size_t i = 0; i < open->layer_count; i++)
        has_data |= !open->layers[i].choice.is_authored;
    if (!circle_sample_take(sample, adviser->picture, open, has_data ? DATA_SAMPLE : SCENE_SAMPLE,
                            error))
        return false;
    if (sample->weight > 1 && !may_move_into_view(adviser) &&
        (sample->in_view < FEWEST_IN_VIEW || !sample_shows(adviser)) &&
        !circle_sample_take(sample, adviser->picture, open, LARGE_SAMPLE, error))
        return false;
    adviser->numbers = memory_zeroed(sample->count, sizeof(double), error);
    return adviser->numbers != NULL;
}

static void advise_on_coordinates(const Adviser *adviser, const ColumnChoice *choice) {
    if (choice->coordinates.is_doubtful)
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: drawing the numbered pair %s and %s (-x and -y choose others)",
                      choice->series->name, channel_label(choice, CHANNEL_X).text,
                      channel_label(choice, CHANNEL_Y).text);
}

// These names make a formula even where the user meant a column that is not there.
static void advise_on_still_clock(const Adviser *adviser, const ColumnChoice *choice) {
    const Schema *schema = &choice->series->schema;
    for (Channel channel = 0; channel < CHANNEL_COUNT && !has_later_frames(adviser); channel++) {
        const Column *column = columns_have(choice, channel)
                                   ? &schema->columns[choice->channels.columns[channel]]
                                   : NULL;
        if (column && column->role == ROLE_FORMULA &&
            word_is_among(bytes_of(column->name), "frame time"))
            report_notice(adviser->reporter, NOTICE_WARNING,
                          "%s: there is no column \"%s\", so every row takes the picture's own %s; "
                          "`circler info` lists the columns",
                          choice->series->name, column->name, column->name);
    }
}

// A column that numbers frames, or one of times beside one that tells the points apart.
static void advise_on_long_table(const Adviser *adviser) {
    const ColumnChoice *choice = &adviser->open->layers[0].choice;
    const Schema *schema = &choice->series->schema;
    if (adviser->open->document->is_scene || choice->series->frames != 1 ||
        style_has(&choice->style, SETTING_FRAME_BY))
        return;
    const char *ids = "id particle particleid track trackid";
    const bool has_ids = column_named(schema, COLUMN_NUMBER, ids) != NO_COLUMN ||
                         column_named(schema, COLUMN_TEXT, ids) != NO_COLUMN;
    const size_t column =
        column_named(schema, COLUMN_NUMBER, has_ids ? "frame step timestep time t" : "frame");
    if (column != NO_COLUMN && !adviser->open->layers[0].wanted[column])
        report_notice(adviser->reporter, NOTICE_NOTE,
                      "%s: all rows are drawn in one frame; --frame-by %s makes a frame of each "
                      "value in that column",
                      choice->series->name, column_label(schema, column).text);
}

// The skipped rows of a data file are counted, and have a warning of their own.
static void advise_on_undrawn_scene(const Adviser *adviser) {
    const OpenDocument *open = adviser->open;
    for (size_t i = 0; i < open->layer_count; i++)
        if (!open->layers[i].choice.is_authored)
            return;
    report_notice(
        adviser->reporter, NOTICE_WARNING,
        "%s: %s is blank: %s the circles lack a finite x, y or radius, or have a negative "
        "radius; `circler info` names the first",
        open->document->name, has_later_frames(adviser) ? "the first frame" : "the picture",
        all_or_nearly(adviser));
}

static bool advise(const Adviser *adviser, Error *error) {
    const OpenDocument *open = adviser->open;
    for (size_t i = 0; i < open->layer_count; i++) {
        advise_on_coordinates(adviser, &open->layers[i].choice);
        advise_on_still_clock(adviser, &open->layers[i].choice);
    }
    advise_on_unused_colors(adviser);
    advise_on_long_table(adviser);
    advise_on_camera(adviser);
    if (adviser->sample.count == 0) {
        advise_on_undrawn_scene(adviser);
        return true;
    }
    advise_on_years(adviser);
    const bool shows_x_and_y = !settings_alter_view(&open->settings);
    if (!(shows_x_and_y && advise_on_default_view(adviser)) && !advise_on_blank(adviser) &&
        !advise_on_hidden_depth(adviser) && !advise_on_radius(adviser) && !open->settings.spheres)
        advise_on_flood(adviser);
    if (shows_x_and_y)
        advise_on_fitted_view(adviser);
    for (size_t i = 0; i < open->layer_count; i++) {
        const OpenLayer *layer = &open->layers[i];
        if (!layer->loaded || layer->loaded->table->rows == 0)
            continue;
        if (layer->choice.color_meaning == MEANS_VALUES)
            advise_on_values(adviser, i);
        else if (layer->choice.color_meaning == MEANS_CATEGORIES &&
                 !advise_on_categories(adviser, i, error))
            return false;
    }
    return true;
}

bool picture_advise(const ResolvedPicture *picture, const OpenDocument *open,
                    const FilmStatistics *statistics, const Reporter *reporter, Error *error) {
    Adviser adviser = {picture, open, statistics, reporter, .numbers = NULL};
    const bool advised = take_sample(&adviser, error) && advise(&adviser, error);
    free(adviser.sample.circles);
    free(adviser.numbers);
    return advised;
}
