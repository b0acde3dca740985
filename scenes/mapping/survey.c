#include "scenes/mapping/survey.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"
#include "scenes/mapping/scale.h"
#include "scenes/mapping/scramble.h"
#include "scenes/mapping/viewport.h"

enum { SAMPLE_CAPACITY = 1 << 15, MAX_NUMBERED_CATEGORIES = 4096 };

Survey survey_empty(void) {
    const Interval none = EMPTY_INTERVAL;
    return (Survey){.centres = {none, none}, .discs = {none, none}, .box = {none, none}};
}

void survey_free(Survey *survey) {
    for (size_t i = 0; i < survey->layer_count; i++) {
        categories_free(&survey->layers[i].categories);
        free(survey->layers[i].sample);
    }
    free(survey->layers);
    *survey = survey_empty();
}

static bool needs_ranges(const Binding *binding) {
    const Style *style = &binding->style;
    return (binding->paint == PAINT_SCALE && !style_has(style, SETTING_COLOR_RANGE)) ||
           (binding->paint == PAINT_CATEGORY && !style_has(style, SETTING_CATEGORIES)) ||
           (binding_maps_radius(binding) && !style_has(style, SETTING_RADIUS_DOMAIN)) ||
           (binding->paint == PAINT_RGB && !binding->is_authored &&
            !style_has(style, SETTING_RGB_MAX)) ||
           (binding_has(binding, CHANNEL_ALPHA) && !style_has(style, SETTING_ALPHA_MAX) &&
            (!binding->is_authored || style_has(style, SETTING_ALPHA_BY)));
}

static bool takes_default_radius(const Binding *binding) {
    return !binding_has(binding, CHANNEL_RADIUS) && !style_has(&binding->style, SETTING_RADIUS);
}

bool survey_is_needed(const Reel *reel) {
    bool is_needed = view_follows_data(reel);
    for (size_t i = 0; i < reel->track_count; i++)
        is_needed |= needs_ranges(&reel->tracks[i].binding) ||
                     takes_default_radius(&reel->tracks[i].binding);
    return is_needed;
}

bool survey_needs_later_frames(const Survey *survey, const Reel *reel) {
    bool is_needed = survey->measures_all || view_follows_data(reel);
    for (size_t i = 0; i < reel->track_count; i++) {
        const Binding *binding = &reel->tracks[i].binding;
        is_needed |= needs_ranges(binding) ||
                     (reel->document->layers[i].timing == LAYER_DATA && !binding->is_authored);
    }
    return is_needed || reel->length == UNKNOWN_LENGTH;
}

static void describe_skipped_row(const Binding *binding, const Table *table, uint64_t row,
                                 Skipped *skipped) {
    Block block;
    binding_read(binding, table, row, 1, &block);
    Channel faulty = CHANNEL_X;
    while (faulty < CHANNEL_RADIUS && isfinite(block.values[faulty][0]))
        faulty++;
    const double value = block.values[faulty][0];
    const char *fault = isinf(value) ? "is infinite" : "holds a negative radius";
    (void)snprintf(
        skipped->first, sizeof skipped->first, "%s %" PRIu64 " of %.300s, where column %s %s",
        table->line_of_row ? "line" : "row",
        table->line_of_row ? table->line_of_row(table, row) : row + 1, binding->series->name,
        column_label(&binding->series->schema, binding->columns[faulty]).text,
        isnan(value) ? "holds no number" : fault);
}

static bool tally_track(const Reel *reel, const Track *track, Tally *tally, Skipped *skipped,
                        Error *error) {
    const Table *table = track->cel->table;
    if (!tally_table(&track->binding, table, reel->request->read.pool, reel->request->read.reporter,
                     tally, error))
        return false;
    track->cel->is_checked = true;
    if (tally->skipped > 0 && skipped->count == 0)
        describe_skipped_row(&track->binding, table, tally->first_skipped, skipped);
    skipped->count += tally->skipped;
    if (tally->skipped > 0 && reel->request->read.strict)
        return error_set(error, "cannot draw %s; mend the row, or leave out --strict to skip it",
                         skipped->first);
    return true;
}

bool skipped_add(Skipped *skipped, const Reel *reel, Error *error) {
    for (size_t i = 0; i < reel->track_count; i++) {
        const Track *track = &reel->tracks[i];
        // A motion moves the same rows in every frame.
        const bool repeats = reel->document->layers[i].timing == LAYER_MOVING && track->cel_frame;
        Tally tally;
        if (track->cel && !track->cel->is_checked && !track->binding.is_authored && !repeats &&
            !tally_track(reel, track, &tally, skipped, error))
            return false;
    }
    return true;
}

void skipped_report(Skipped *skipped, const Reporter *reporter) {
    if (skipped->count == 1)
        report_notice(reporter, NOTICE_WARNING, "skipped 1 row: %s", skipped->first);
    else if (skipped->count > 1)
        report_notice(reporter, NOTICE_WARNING, "skipped %" PRIu64 " rows; the first is %s",
                      skipped->count, skipped->first);
    skipped->count = 0;
}

// Takes one row from each `sample_stride` of all frames, and thins out the sample when it is full.
static bool sample_values(LayerSurvey *layer, const Binding *binding, const Table *table,
                          Error *error) {
    if (!layer->sample && !(layer->sample = memory_bulk(SAMPLE_CAPACITY, sizeof(double), error)))
        return false;
    const uint64_t start = layer->sample_rows;
    layer->sample_rows += table->rows;
    for (; layer->sample_rows / layer->sample_stride >= SAMPLE_CAPACITY;
         layer->sample_stride *= 2) {
        layer->sample_count /= 2;
        for (size_t i = 0; i < layer->sample_count; i++)
            layer->sample[i] = layer->sample[2 * i + scramble(i) % 2];
    }
    const uint64_t stride = layer->sample_stride;
    for (uint64_t part = start / stride; part * stride < layer->sample_rows; part++) {
        const uint64_t row = part * stride + scramble(part) % stride;
        if (row < start || row >= layer->sample_rows || layer->sample_count == SAMPLE_CAPACITY)
            continue;
        double *value = &layer->sample[layer->sample_count];
        table->read(table, row - start, 1, &binding->columns[CHANNEL_COLOR], 1, &value);
        layer->sample_count += isfinite(*value) != 0;
    }
    return true;
}

// Keeps `known` sorted. False where it is full.
static bool insert_distinct(double *known, size_t *count, double value) {
    size_t place = 0;
    for (size_t step = MAX_NUMBERED_CATEGORIES; step > 0; step /= 2)
        place += place + step <= *count && known[place + step - 1] < value ? step : 0;
    if (place < *count && known[place] == value)
        return true;
    if (*count == MAX_NUMBERED_CATEGORIES)
        return false;
    memmove(known + place + 1, known + place, ((*count)++ - place) * sizeof *known);
    known[place] = value;
    return true;
}

static bool collect_categories(Categories *categories, const Binding *binding, const Table *table,
                               Error *error) {
    const Schema *schema = &binding->series->schema;
    const size_t column = binding->columns[CHANNEL_COLOR];
    size_t count = 0;
    if (schema->columns[column].type == COLUMN_TEXT) {
        const char *const *labels = table->labels(table, column, &count);
        return categories_add(categories, labels, count, error);
    }
    double known[MAX_NUMBERED_CATEGORIES], values[BLOCK_ROWS];
    for (uint64_t first = 0; first < table->rows; first += BLOCK_ROWS) {
        const size_t rows = (size_t)MIN_OF(table->rows - first, BLOCK_ROWS);
        table->read(table, first, rows, &column, 1, (double *const[]){values});
        for (size_t i = 0; i < rows; i++)
            if (isfinite(values[i]) && !insert_distinct(known, &count, values[i]))
                return error_set(error,
                                 "%s: column %s has more different numbers than the limit of %d "
                                 "categories; try --color-scale equalize",
                                 binding->series->name, column_label(schema, column).text,
                                 MAX_NUMBERED_CATEGORIES);
    }
    return categories_add_values(categories, known, count, error);
}

static void extend_bounds(Survey *survey, const Binding *binding, const Tally *tally) {
    const Style *style = &binding->style;
    const double scale = binding_radius_scale(binding);
    double pixels = style->min_radius * style_has(style, SETTING_MIN_RADIUS), radius = 0;
    if (binding_maps_radius(binding))
        pixels = fmax(pixels, fmax(style->radius_range.low, style->radius_range.high) * scale);
    else if (binding_has(binding, CHANNEL_RADIUS))
        survey->largest_radius =
            fmax(survey->largest_radius, tally->radius.high * binding->radius_factor);
    if (!binding_has(binding, CHANNEL_RADIUS) || tally->lacks_radius) {
        if (!style_has(style, SETTING_RADIUS))
            survey->default_radius_scale = fmax(survey->default_radius_scale, scale);
        else if (style->radius.in_pixels)
            pixels = fmax(pixels, style->radius.value * scale);
        else
            radius = style->radius.value * scale;
    }
    survey->largest_pixels = fmax(survey->largest_pixels, pixels);
    survey->largest_radius = fmax(survey->largest_radius, radius);
    for (int axis = 0; axis < 2; axis++) {
        const Interval centres = tally->centres[axis];
        interval_include(&survey->centres[axis], centres);
        interval_include(&survey->discs[axis], tally->discs[axis]);
        interval_include(&survey->discs[axis],
                         (Interval){centres.low - radius, centres.high + radius});
    }
}

static void extend_box(Survey *survey, const Binding *binding, const Table *table) {
    for (int axis = 0; table->has_box && axis < 2; axis++) {
        const ColumnRole role =
            binding->series->schema.columns[binding->columns[CHANNEL_X + axis]].role;
        if (role >= ROLE_X && role <= ROLE_Z)
            interval_include(&survey->box[axis], (Interval){table->box_low[role - ROLE_X],
                                                            table->box_high[role - ROLE_X]});
    }
}

static bool survey_track(Survey *survey, const Reel *reel, size_t index, Error *error) {
    const Track *track = &reel->tracks[index];
    const Binding *binding = &track->binding;
    const Table *table = track->cel->table;
    LayerSurvey *layer = &survey->layers[index];
    extend_box(survey, binding, table);
    if (binding->is_authored && !survey->measures_all && !view_follows_data(reel) &&
        !needs_ranges(binding))
        return true;
    Tally tally;
    // A scene reports its own faulty circles as it is read.
    if (binding->is_authored && !survey->measures_all
            ? !tally_table(binding, table, reel->request->read.pool, reel->request->read.reporter,
                           &tally, error)
            : !tally_track(reel, track, &tally, &survey->skipped, error))
        return false;
    tally_merge(&layer->tally, &tally);
    extend_bounds(survey, binding, &tally);
    if (binding->paint == PAINT_CATEGORY && !style_has(&binding->style, SETTING_CATEGORIES))
        return collect_categories(&layer->categories, binding, table, error);
    if (binding->paint == PAINT_SCALE && binding->style.color_scale == SCALE_EQUALIZE)
        return sample_values(layer, binding, table, error);
    return true;
}

bool survey_add(Survey *survey, const Reel *reel, uint64_t frame, Error *error) {
    if (!memory_reserve(&survey->layers, &survey->layer_capacity, reel->track_count,
                        sizeof *survey->layers, error))
        return false;
    while (survey->layer_count < reel->track_count)
        survey->layers[survey->layer_count++] =
            (LayerSurvey){.tally = tally_empty(), .sample_stride = 1};
    survey->has_scene |= reel->document->is_scene;
    uint64_t rows = 0;
    for (size_t i = 0; i < reel->track_count; i++) {
        const Track *track = &reel->tracks[i];
        rows += track->cel ? track->cel->table->rows : 0;
        if (track->cel && track->cel_frame == frame && !survey_track(survey, reel, i, error))
            return false;
    }
    survey->rows += rows;
    survey->most_rows = MAX_OF(survey->most_rows, rows);
    return true;
}

void survey_finish(Survey *survey) {
    for (size_t i = 0; i < survey->layer_count; i++) {
        LayerSurvey *layer = &survey->layers[i];
        numbers_sort(layer->sample, layer->sample_count);
        layer->quantiles =
            range_of_quantiles(layer->sample, layer->sample_count, layer->tally.value);
    }
}
