#include "scenes/resolve/open_document.h"

#include <stdlib.h>
#include <sys/random.h>

#include "kernels/core/frame.h"
#include "kernels/core/memory.h"
#include "scenes/resolve/camera_settings.h"
#include "scenes/resolve/date_settings.h"
#include "scenes/resolve/figure_defaults.h"
#include "scenes/resolve/layer_formulas.h"
#include "scenes/resolve/particles.h"
#include "scenes/resolve/scale_settings.h"

static void lookups_free(TableLookups *lookups) {
    row_order_free(lookups->order);
    row_order_free(lookups->depth_order);
    free(lookups->label_colors);
}

void loaded_table_release(LoadedTable *loaded) {
    if (!loaded || --loaded->users > 0)
        return;
    lookups_free(&loaded->lookups);
    loaded->table->close(loaded->table);
    free(loaded);
}

void open_document_release(OpenDocument *open) {
    if (!open || --open->users > 0)
        return;
    for (size_t i = 0; i < open->layer_count; i++) {
        loaded_table_release(open->layers[i].loaded);
        lookups_free(&open->layers[i].lookups);
        free(open->layers[i].wanted);
        Series *const owned[] = {open->layers[i].computed, open->layers[i].with_radii,
                                 open->layers[i].periodic};
        for (size_t j = 0; j < COUNT_OF(owned); j++)
            if (owned[j])
                owned[j]->close(owned[j]);
    }
    document_close(open->document);
    free(open);
}

OpenDocument *open_document_make(Document *document, const Settings *overrides, Error *error) {
    OpenDocument *open =
        memory_zeroed(1, sizeof *open + document->layer_count * sizeof(OpenLayer), error);
    if (!open) {
        document_close(document);
        return NULL;
    }
    *open = (OpenDocument){1, document, overrides, document->settings,
                           .layer_count = document->layer_count};
    settings_overlay(&open->settings, overrides);
    // An address could come back with another document, and a counter would be process-wide state.
    uint64_t id = 0;
    const bool has_id = getrandom(&id, sizeof id, GRND_NONBLOCK) == sizeof id;
    for (size_t i = 0; i < open->layer_count; i++) {
        OpenLayer *layer = &open->layers[i];
        layer->series_id = has_id ? id + i : 0;
        layer->choice.series = layer->series = document->layers[i].series;
        layer->choice.has_camera = settings_have_camera(&open->settings);
        layer->choice.style.shading = layer->series->schema.defaults.shading;
        style_overlay(&layer->choice.style, &document->settings.style);
        style_overlay(&layer->choice.style, &document->layers[i].style);
        style_overlay(&layer->choice.style, &overrides->style);
        if (open->settings.spheres)
            layer->choice.style.shading = SHADING_FLAT;
    }
    // A scene that calls itself a figure holds data, which seldom lie in the unit square.
    const bool fits = document->settings.figure && !settings_has(&open->settings, SETTING_VIEW) &&
                      !settings_have_camera(&open->settings);
    if ((!fits || settings_parse(&open->settings, SETTING_VIEW, "fit", error)) &&
        camera_settings_apply(&open->settings, &document->settings, overrides, error) &&
        scale_settings_apply(&open->settings, error))
        return open;
    open_document_release(open);
    return NULL;
}

uint64_t open_document_frames(const OpenDocument *open) {
    uint64_t frames = MAX_OF(open->document->frames, 1);
    for (size_t i = 0; open->document->frames == 0 && i < open->layer_count; i++)
        frames = MAX_OF(frames, open->layers[i].series->frames);
    return frames;
}

uint64_t open_document_rows(const OpenDocument *open) {
    uint64_t rows = 0;
    for (size_t i = 0; i < open->layer_count; i++)
        rows += open->layers[i].loaded ? open->layers[i].loaded->table->rows : 0;
    return rows;
}

static const Table *table_of(const OpenLayer *layer) {
    return layer->loaded ? layer->loaded->table : NULL;
}

bool layer_holds_text(const OpenLayer *layer, size_t column) {
    return column_is_text(layer->series, table_of(layer), column);
}

// Finding that the series ends before `frame` leaves the loaded table alone.
static bool load_layer(OpenLayer *layer, uint64_t frame, Error *error) {
    if (frame >= layer->series->frames || (layer->loaded && layer->loaded->frame == frame))
        return true;
    Table *table = NULL;
    if (!layer->series->read(layer->series, frame, layer->wanted, &table, error))
        return false;
    if (!table)
        return true;
    LoadedTable *loaded = memory_zeroed(1, sizeof *loaded, error);
    if (!loaded) {
        table->close(table);
        return false;
    }
    *loaded = (LoadedTable){.users = 1, .table = table, .frame = frame};
    loaded_table_release(layer->loaded);
    layer->loaded = loaded;
    return true;
}

static bool confirm_layer(OpenDocument *open, OpenLayer *layer, SharedGuesses *shared,
                          Error *error) {
    if (!layer_convert_color_dates(open, layer, shared, error) ||
        !columns_confirm(&layer->choice, table_of(layer), &open->overrides->style, shared, error))
        return false;
    columns_mark_wanted(&layer->choice, layer->wanted);
    return !layer->loaded || date_settings_apply(open, layer, error);
}

static bool guess_coordinates(OpenDocument *open, OpenLayer *layer, SharedGuesses *shared,
                              const Reporter *reporter, Error *error) {
    Coordinates *coordinates = &layer->choice.coordinates;
    if (open->document->is_scene || memcmp(shared->candidates.candidates, coordinates->candidates,
                                           sizeof coordinates->candidates) != 0) {
        shared->candidates = shared->chosen = *coordinates;
        if (!load_layer(layer, 0, error) ||
            !coordinates_from_rows(layer->series, table_of(layer), reporter, &shared->chosen,
                                   error))
            return false;
    }
    *coordinates = shared->chosen;
    return confirm_layer(open, layer, shared, error);
}

// Data files share the first one's guesses. Each layer of a scene has its own.
static bool guess_particles(OpenDocument *open, OpenLayer *layer, SharedGuesses *shared,
                            Error *error) {
    if (!particles_lack_defaults(open, layer))
        return true;
    ParticleGuesses own = {0}, *guesses = open->document->is_scene ? &own : &shared->particles;
    if (!guesses->are_known &&
        !(load_layer(layer, 0, error) && confirm_layer(open, layer, shared, error) &&
          particles_judge(open, layer, guesses, error)))
        return false;
    return particles_apply(layer, guesses, error);
}

bool open_document_choose(OpenDocument *open, SharedGuesses *shared, const Reporter *reporter,
                          Error *error) {
    for (size_t i = 0; !open->has_choices && i < open->layer_count; i++) {
        OpenLayer *layer = &open->layers[i];
        if (!particles_wrap_layer(open, layer, error) || !layer_add_formulas(open, i, layer, error))
            return false;
        layer->wanted = memory_zeroed(layer->series->schema.column_count, sizeof(bool), error);
        if (!layer->wanted ||
            !columns_choose(&layer->choice, &open->overrides->style, open->settings.blend, error))
            return false;
        memcpy(layer->choice.channels.scales, open->settings.scales, sizeof open->settings.scales);
        columns_mark_wanted(&layer->choice, layer->wanted);
        if (layer->series->keep_digits && columns_have_bare_categories(&layer->choice))
            layer->series->keep_digits(layer->series,
                                       layer->choice.channels.columns[CHANNEL_COLOR]);
        if ((layer->choice.coordinates.candidate_count > 0 &&
             !guess_coordinates(open, layer, shared, reporter, error)) ||
            !guess_particles(open, layer, shared, error))
            return false;
        figure_choose_sizes(&open->settings, &layer->choice);
    }
    open->has_choices = true;
    return true;
}

bool open_document_seek(OpenDocument *open, uint64_t frame, Error *error) {
    for (size_t i = 0; open->document->frames == 0 && i < open->layer_count; i++) {
        Series *series = open->layers[i].series;
        if (series->frames == UNKNOWN_FRAMES && !series->seek(series, frame, error))
            return false;
    }
    return true;
}

bool open_document_load(OpenDocument *open, uint64_t frame, SharedGuesses *shared, Error *error) {
    for (size_t i = 0; i < open->layer_count; i++) {
        OpenLayer *layer = &open->layers[i];
        const bool is_first = !layer->loaded;
        if (!load_layer(layer, frame, error))
            return false;
        // A layer that has ended goes on showing its last frame.
        if (frame >= layer->series->frames && frame < open_document_frames(open) &&
            !load_layer(layer, layer->series->frames - 1, error))
            return false;
        if (is_first && !confirm_layer(open, layer, shared, error))
            return false;
    }
    return open_document_rows(open) <= FRAME_MAX_CIRCLES ||
           error_set(error, "%s: a frame has more circles than the limit of 4 billion",
                     open->document->name);
}
