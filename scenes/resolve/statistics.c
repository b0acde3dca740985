#include "scenes/resolve/statistics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/core/computed_rows.h"
#include "kernels/core/memory.h"
#include "kernels/core/sort.h"
#include "scenes/resolve/camera_statistics.h"
#include "scenes/resolve/categories.h"
#include "scenes/resolve/color_range.h"
#include "scenes/resolve/figure_defaults.h"
#include "scenes/resolve/scale_settings.h"
#include "scenes/words.h"

// Percentiles lie in the tails, so they need more values than equalising does.
enum { EQUALIZING_SAMPLE = 1 << 15, PERCENTILE_SAMPLE = 1 << 17 };

FilmStatistics statistics_empty(void) {
    const Interval none = interval_empty();
    return (FilmStatistics){.centres = {none, none, none},
                            .discs = {none, none},
                            .box = {none, none, none},
                            .whole_box = {none, none, none}};
}

LayerStatistics layer_statistics_empty(void) {
    return (LayerStatistics){
        .rows = row_statistics_empty(), .alphas.least = INFINITY, .sample_stride = 1};
}

void statistics_free(FilmStatistics *statistics) {
    for (size_t i = 0; i < statistics->layer_count; i++) {
        labels_free(&statistics->layers[i].categories);
        free(statistics->layers[i].sample);
    }
    free(statistics->layers);
    free(statistics->clocks);
    *statistics = statistics_empty();
}

static const Style *first_style(const OpenDocument *open) {
    return open->layer_count ? &open->layers[0].choice.style : &open->settings.style;
}

Style document_density_style(const OpenDocument *open) {
    Style style = open->settings.blend == BLEND_MEAN ? (Style){0} : *first_style(open);
    if (!style_has(&style, SETTING_COLOR_SCALE))
        style.color_scale = SCALE_LOG;
    if (!style_has(&style, SETTING_COLORMAP))
        style.colormap = figure_colormap(&open->settings);
    return style;
}

bool document_lacks_ink_range(const OpenDocument *open) {
    if (open->settings.blend == BLEND_MEAN)
        return !settings_has(&open->settings, SETTING_INK_RANGE);
    return open->settings.blend == BLEND_DENSITY &&
           !style_fixes(first_style(open), SETTING_COLOR_RANGE);
}

bool document_lacks(const OpenDocument *open, SettingId id) {
    if (camera_lacks(open, id))
        return true;
    if (id == SETTING_VIEW)
        return settings_has(&open->settings, id)
                   ? open->settings.view.kind != VIEW_CORNERS
                   : !open->document->is_scene &&
                         !open->layers[0].series->schema.defaults.shows_unit_square;
    bool lacks = id == SETTING_COLOR_RANGE && document_lacks_ink_range(open);
    for (size_t i = 0; !lacks && i < open->layer_count; i++)
        lacks = columns_lack(&open->layers[i].choice, id);
    return lacks;
}

bool document_needs_statistics(const OpenDocument *open) {
    SettingId id = 0;
    while (id < SETTING_COUNT && !document_lacks(open, id))
        id++;
    return id < SETTING_COUNT;
}

static void describe_skipped_row(const ColumnChoice *choice, const Table *table, uint64_t row,
                                 SkippedRows *skipped) {
    RowBlock block;
    block_read(&block, &choice->channels, table, NULL, row, 1);
    Channel faulty = CHANNEL_X;
    block_fill_z(&choice->channels, &block, 1);
    const AxisScale scales[CHANNEL_RADIUS] = {choice->channels.scales[0],
                                              choice->channels.scales[1]};
    while (faulty < CHANNEL_RADIUS && scale_can_place(scales[faulty], block.values[faulty][0]))
        faulty++;
    const double value = block.values[faulty][0];
    const bool is_off_scale = isfinite(value) && faulty < CHANNEL_RADIUS;
    const char *fault = is_off_scale   ? "holds a value "
                        : isinf(value) ? "is infinite"
                                       : "holds a negative radius";
    (void)snprintf(
        skipped->first, sizeof skipped->first, "%s %" PRIu64 " of %.300s, where column %s %s%s",
        table->line_of_row ? "line" : "row",
        table->line_of_row ? table->line_of_row(table, row) : table_source_row(table, row) + 1,
        choice->series->name,
        column_label(&choice->series->schema, choice->channels.columns[faulty]).text,
        isnan(value) ? "holds no number" : fault,
        is_off_scale ? scale_limit_text(scales[faulty]) : "");
}

// A scene reports its own faulty circles as it is read, but not those that a scale leaves out.
static bool reports_own_faults(const ColumnChoice *choice) {
    return choice->is_authored && channels_are_linear(&choice->channels);
}

// A motion repeats its first frame's faults.
bool layer_needs_check(const OpenLayer *layer) {
    return !reports_own_faults(&layer->choice) &&
           !(layer->loaded->table->motion && layer->loaded->frame > 0);
}

bool layer_count_skipped(const ColumnChoice *choice, const Table *table, const RowStatistics *rows,
                         bool is_strict, SkippedRows *skipped, Error *error) {
    if (!skipped || rows->skipped == 0)
        return true;
    if (skipped->count == 0)
        describe_skipped_row(choice, table, rows->first_skipped, skipped);
    skipped->count += rows->skipped;
    for (AxisScale scale = 0; scale < AXIS_SCALE_COUNT; scale++)
        skipped->unplaced[scale] += rows->unplaced[scale];
    return !is_strict ||
           error_set(error, "cannot draw %s; mend the row, or leave out --strict to skip it",
                     skipped->first);
}

// Takes one row from each `sample_stride` of all frames, and thins out the sample when it is full.
static bool sample_values(LayerStatistics *layer, const ColumnChoice *choice, const Table *table,
                          Error *error) {
    const bool has_percentiles = range_has_percentiles(&choice->style.color_range);
    const size_t capacity = has_percentiles ? PERCENTILE_SAMPLE : EQUALIZING_SAMPLE;
    const size_t *channels = choice->channels.columns;
    const size_t columns[] = {channels[CHANNEL_COLOR], channels[CHANNEL_X], channels[CHANNEL_Y]};
    if (!memory_reserve(&layer->sample, &layer->sample_capacity, capacity, sizeof(double), error))
        return false;
    const uint64_t start = layer->sample_rows;
    layer->sample_rows += table->rows;
    for (; layer->sample_rows / layer->sample_stride >= capacity; layer->sample_stride *= 2) {
        layer->sample_count /= 2;
        for (size_t i = 0; i < layer->sample_count; i++)
            layer->sample[i] = layer->sample[2 * i + scramble(i) % 2];
    }
    const uint64_t stride = layer->sample_stride;
    for (uint64_t part = start / stride; part * stride < layer->sample_rows; part++) {
        const uint64_t row = part * stride + scramble(part) % stride;
        if (row < start || row >= layer->sample_rows || layer->sample_count >= capacity)
            continue;
        double *value = &layer->sample[layer->sample_count], x = 0, y = 0;
        table->read(table, row - start, 1, columns, has_percentiles ? COUNT_OF(columns) : 1,
                    (double *const[]){value, &x, &y});
        layer->sample_count += isfinite(*value) && isfinite(x) && isfinite(y);
    }
    return true;
}

// Returns the radius in data units of rows without their own, or 0 where that is in pixels.
static double extend_bounds(FilmStatistics *all, const ColumnChoice *choice,
                            const RowStatistics *rows) {
    const Style *style = &choice->style;
    const double scale = style_radius_scale(style);
    double pixels = style->min_radius, radius = 0;
    if (choice->channels.sizes_by_area)
        pixels = fmax(pixels, fmax(style->radius_range.low, style->radius_range.high) * scale);
    else if (columns_have(choice, CHANNEL_RADIUS))
        all->largest_radius =
            fmax(all->largest_radius, rows->radius.high * choice->channels.radius_factor);
    if (!columns_have(choice, CHANNEL_RADIUS) || rows->lacks_radius) {
        if (!style_has(style, SETTING_RADIUS))
            all->default_radius_scale = fmax(all->default_radius_scale, scale);
        else if (style->radius.in_pixels)
            pixels = fmax(pixels, style->radius.value * scale);
        else
            radius = style->radius.value * scale;
    }
    all->largest_pixels = fmax(all->largest_pixels, pixels);
    all->largest_radius = fmax(all->largest_radius, radius);
    const bool lies_at_0 = !columns_have(choice, CHANNEL_Z) && !interval_is_empty(rows->centres[0]);
    interval_include(&all->centres[2], lies_at_0 ? (Interval){0, 0} : rows->centres[2]);
    for (int axis = 0; axis < 2; axis++) {
        const Interval centres = rows->centres[axis];
        interval_include(&all->centres[axis], centres);
        interval_include(&all->discs[axis], rows->discs[axis]);
        interval_include(&all->discs[axis],
                         (Interval){centres.low - radius, centres.high + radius});
    }
    return radius;
}

static void extend_box(FilmStatistics *all, const ColumnChoice *choice, const Table *table,
                       bool is_asked_for) {
    for (int axis = 0; table->has_box && axis < 3; axis++)
        interval_include(&all->whole_box[axis],
                         (Interval){table->box_low[axis], table->box_high[axis]});
    for (int axis = 0; table->has_box && axis < 2 + columns_have(choice, CHANNEL_Z); axis++) {
        const Column *column =
            &choice->series->schema.columns[choice->channels.columns[CHANNEL_X + axis]];
        const int along = column_box_axis(column);
        if (along != NO_AXIS && (column->role != ROLE_NONE || is_asked_for))
            interval_include(&all->box[axis],
                             (Interval){table->box_low[along], table->box_high[along]});
    }
}

// For the frame that is being added. The first layer that has a step or a time gives both.
static bool note_clock(FilmStatistics *all, const Table *table, Error *error) {
    if (!(table->has_step || table->has_time) || all->clock_count == all->frames)
        return true;
    if (!memory_reserve(&all->clocks, &all->clock_capacity, all->frames, sizeof *all->clocks,
                        error))
        return false;
    for (; all->clock_count < all->frames; all->clock_count++) {
        const bool is_own = all->clock_count + 1 == all->frames;
        all->clocks[all->clock_count][0] = is_own && table->has_step ? (double)table->step : NAN;
        all->clocks[all->clock_count][1] = is_own && table->has_time ? table->time : NAN;
    }
    return true;
}

// Whether a setting is lacking, and the frames so far may not have settled it.
static bool is_open(const LayerStatistics *layer, const ColumnChoice *choice, SettingId id,
                    Channel first, Channel last) {
    if (!columns_lack(choice, id))
        return false;
    bool may_change = !layer->has_measured_constants;
    for (Channel channel = first; channel <= last; channel++)
        may_change |=
            !choice->series->schema.columns[choice->channels.columns[channel]].is_constant;
    return may_change;
}

// The channels that a frame of this layer still has to be measured for. False for none.
static bool channels_to_measure(const FilmStatistics *all, const OpenDocument *open, size_t index,
                                Channels *channels) {
    const LayerStatistics *layer = &all->layers[index];
    const ColumnChoice *choice = &open->layers[index].choice;
    const bool values = is_open(layer, choice, SETTING_COLOR_RANGE, CHANNEL_COLOR, CHANNEL_COLOR);
    const bool rgb = is_open(layer, choice, SETTING_RGB_MAX, CHANNEL_RED, CHANNEL_BLUE);
    const bool alpha = is_open(layer, choice, SETTING_ALPHA_MAX, CHANNEL_ALPHA, CHANNEL_ALPHA);
    *channels = choice->channels;
    const bool is_kept[CHANNEL_COUNT] = {true, true, true, true, rgb, rgb, rgb, values, alpha};
    // Another scene of the film may lack what this one gives, and its range then covers both.
    for (Channel channel = 0; !open->document->is_scene && channel < CHANNEL_COUNT; channel++)
        channels->columns[channel] = is_kept[channel] ? channels->columns[channel] : NO_COLUMN;
    return values || rgb || alpha || layer_needs_check(&open->layers[index]) || all->measures_all ||
           is_open(layer, choice, SETTING_RADIUS_DOMAIN, CHANNEL_RADIUS, CHANNEL_RADIUS) ||
           document_lacks(open, SETTING_VIEW) || camera_needs_bounds(open);
}

// The pass over all rows finds only the largest alpha, so a sample tells of the others. Where none
// is positive the least sets the scale, and takes a pass of its own.
static bool measure_alphas(AlphaSample *alphas, const Channels *channels, const Table *table,
                           double largest, Pool *pool, Error *error) {
    enum { SAMPLE = 256, SAMPLE_OF_COMPUTED = 8 }; // a generator jumps slowly
    const size_t column = channels->columns[CHANNEL_ALPHA];
    const uint64_t parts = MIN_OF(table->rows, table->program ? SAMPLE_OF_COMPUTED : SAMPLE);
    for (uint64_t part = 0; part < parts; part++) {
        double value = 0;
        table->read(table, sample_place(table->rows, parts, part, 1), 1, &column, 1,
                    (double *const[]){&value});
        if (!isfinite(value))
            continue;
        alphas->count++;
        alphas->negatives += value < 0;
        alphas->least = MIN_OF(alphas->least, value);
    }
    if (largest > 0)
        return true;
    Channels as_values = *channels;
    as_values.columns[CHANNEL_COLOR] = column;
    RowStatistics rows;
    if (!table_measure(table, &as_values, pool, NULL, &rows, error))
        return false;
    alphas->least = MIN_OF(alphas->least, rows.value.low);
    return true;
}

static bool needs_sample(const ColumnChoice *choice) {
    return columns_lack(choice, SETTING_COLOR_RANGE) &&
           (choice->style.color_scale == SCALE_EQUALIZE ||
            range_has_percentiles(&choice->style.color_range));
}

static bool measure_layer(const OpenDocument *open, size_t index, const Channels *channels,
                          ReadOptions options, LayerMeasurer measurer, RowStatistics *rows,
                          Error *error) {
    const LoadedTable *loaded = open->layers[index].loaded;
    const Layer layer = {.count = loaded->table->rows,
                         .table = loaded->table,
                         .map.channels = *channels,
                         .series_id = open->layers[index].series_id,
                         .frame = loaded->frame};
    return (measurer.measure && measurer.measure(measurer.context, &layer, index, rows)) ||
           table_measure(loaded->table, channels, options.pool, options.reporter, rows, error);
}

static bool add_layer(FilmStatistics *all, OpenDocument *open, size_t index, ReadOptions options,
                      LayerMeasurer measurer, Error *error) {
    const ColumnChoice *choice = &open->layers[index].choice;
    LoadedTable *loaded = open->layers[index].loaded;
    LayerStatistics *layer = &all->layers[index];
    const size_t color = choice->channels.columns[CHANNEL_COLOR];
    layer->has_measured_constants &= loaded->frame > 0;
    all->has_values |= choice->color_meaning == MEANS_VALUES;
    extend_box(all, choice, loaded->table, open->settings.view.kind == VIEW_BOX);
    if (!note_clock(all, loaded->table, error))
        return false;
    if (is_open(layer, choice, SETTING_CATEGORIES, CHANNEL_COLOR, CHANNEL_COLOR) &&
        !categories_collect(&layer->categories, choice->series, loaded->table, color, options.pool,
                            error))
        return false;
    if (layer_may_hold_kinds(open, choice) &&
        is_open(layer, choice, SETTING_COLOR_RANGE, CHANNEL_COLOR, CHANNEL_COLOR))
        value_counts_add_column(&layer->value_counts, loaded->table, color);
    Channels channels;
    RowStatistics rows = row_statistics_empty();
    bool is_sampled = needs_sample(choice);
    if (channels_to_measure(all, open, index, &channels)) {
        is_sampled |= open->document->is_scene && choice->color_meaning == MEANS_VALUES &&
                      choice->style.color_scale == SCALE_EQUALIZE;
        SkippedRows *skipped =
            reports_own_faults(choice) && !all->measures_all ? NULL : &all->skipped;
        if (!measure_layer(open, index, &channels, options, measurer, &rows, error) ||
            !layer_count_skipped(choice, loaded->table, &rows, options.strict, skipped, error))
            return false;
        loaded->is_checked = true;
        row_statistics_merge(&layer->rows, &rows);
        if (!camera_statistics_add(all, open, index, &rows, extend_bounds(all, choice, &rows),
                                   options.pool, error))
            return false;
        if (channels_have(&channels, CHANNEL_ALPHA) &&
            !measure_alphas(&layer->alphas, &channels, loaded->table, layer->rows.alpha.largest,
                            options.pool, error))
            return false;
    }
    layer->has_measured_constants |= rows.skipped == 0;
    return !is_sampled || sample_values(layer, choice, loaded->table, error);
}

bool statistics_add(FilmStatistics *statistics, OpenDocument *open, uint64_t frame,
                    ReadOptions options, LayerMeasurer measurer, Error *error) {
    if (!memory_reserve(&statistics->layers, &statistics->layer_capacity, open->layer_count,
                        sizeof *statistics->layers, error))
        return false;
    while (statistics->layer_count < open->layer_count)
        statistics->layers[statistics->layer_count++] = layer_statistics_empty();
    memcpy(statistics->scales, open->settings.scales, sizeof statistics->scales);
    statistics->has_scene |= open->document->is_scene;
    statistics->frames++;
    statistics->rows += open_document_rows(open);
    statistics->most_rows = MAX_OF(statistics->most_rows, open_document_rows(open));
    statistics->most_shown_rows = MAX_OF(statistics->most_shown_rows, figure_rows_in_view(open));
    for (size_t i = 0; i < open->layer_count; i++)
        if (open->layers[i].loaded &&
            (open->layers[i].loaded->frame == frame || statistics->frames == 1) &&
            !add_layer(statistics, open, i, options, measurer, error))
            return false;
    return true;
}

// A column that never changes has the same percentiles in every frame.
static bool needs_later_sample(const ColumnChoice *choice) {
    const size_t column = choice->channels.columns[CHANNEL_COLOR];
    return needs_sample(choice) && !(range_has_percentiles(&choice->style.color_range) &&
                                     choice->series->schema.columns[column].is_constant);
}

bool statistics_need_later_frames(const FilmStatistics *statistics, const OpenDocument *open) {
    bool are_needed = statistics->measures_all;
    for (size_t i = 0; !are_needed && i < open->layer_count; i++) {
        const OpenLayer *layer = &open->layers[i];
        Channels channels;
        are_needed = layer->loaded && layer->loaded->frame + 1 < layer->series->frames &&
                     (channels_to_measure(statistics, open, i, &channels) ||
                      needs_later_sample(&layer->choice) ||
                      is_open(&statistics->layers[i], &layer->choice, SETTING_CATEGORIES,
                              CHANNEL_COLOR, CHANNEL_COLOR));
    }
    return are_needed || open_document_frames(open) == UNKNOWN_FRAMES;
}

static bool list_kinds(LayerStatistics *layer, Error *error) {
    enum { SMALLEST_CLUSTER = 3 };
    const ValueCounts *counts = &layer->value_counts;
    layer->has_kinds = value_counts_name_kinds(counts, SMALLEST_CLUSTER);
    for (size_t i = 0; layer->has_kinds && i < COUNT_OF(counts->slots); i++)
        if (counts->slots[i].rows > 0 &&
            !labels_index(&layer->categories, bytes_of(number_text(counts->slots[i].value).text),
                          &(uint32_t){0}, error))
            return false;
    return true;
}

bool statistics_finish(FilmStatistics *statistics, Error *error) {
    for (size_t i = 0; i < statistics->layer_count; i++) {
        LayerStatistics *layer = &statistics->layers[i];
        numbers_sort(layer->sample, layer->sample_count);
        layer->quantiles =
            range_of_quantiles(layer->sample, layer->sample_count, layer->rows.value);
        if (!list_kinds(layer, error))
            return false;
    }
    return true;
}
