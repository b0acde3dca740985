#include "scenes/film/prepared_frame.h"

#include <stdlib.h>

#include "kernels/core/memory.h"
#include "scenes/film/depth.h"

// What is worked out from a column that never changes is kept for all of a layer's frames.
static TableLookups *lookups_for(OpenLayer *layer, size_t column) {
    const Table *table = layer->loaded->table;
    const bool is_constant = column == NO_COLUMN
                                 ? table->program || table->motion
                                 : layer->series->schema.columns[column].is_constant;
    return is_constant ? &layer->lookups : &layer->loaded->lookups;
}

static bool set_order(Layer *drawn, OpenLayer *layer, uint32_t seed, Error *error) {
    const ColumnChoice *choice = &layer->choice;
    const size_t column = choice->order_column;
    if (choice->order == ORDER_INPUT || drawn->count < 2)
        return true;
    RowOrder **order = &lookups_for(layer, column)->order;
    if (!*order) {
        size_t count = 0;
        const char *const *labels =
            column == NO_COLUMN ? NULL : drawn->table->labels(drawn->table, column, &count);
        double *ranks = labels ? labels_rank(labels, count, error) : NULL;
        if ((labels && !ranks) || !(*order = memory_zeroed(1, sizeof **order, error))) {
            free(ranks);
            return false;
        }
        // Seeds 0 and 1 are one stream, as they are for generators.
        **order = (RowOrder){choice->order,
                             column,
                             scramble(MAX_OF(seed, 1)),
                             ranks,
                             count,
                             layer->loaded->frame,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    drawn->order = *order;
    return true;
}

static bool set_label_colors(Layer *drawn, OpenLayer *layer, const ResolvedLayer *resolved,
                             Error *error) {
    const size_t column = layer->choice.channels.columns[CHANNEL_COLOR];
    size_t count = 0;
    const char *const *labels =
        column == NO_COLUMN ? NULL : drawn->table->labels(drawn->table, column, &count);
    if (!labels)
        return true;
    Color **colors = &lookups_for(layer, column)->label_colors;
    if (!*colors) {
        if (!(*colors = memory_zeroed(count, sizeof(Color), error)))
            return false;
        for (size_t i = 0; i < count; i++)
            (*colors)[i] = color_of_label(resolved, layer->choice.color_meaning, labels[i]);
        if (style_has(&layer->choice.style, SETTING_CATEGORIES) &&
            layer->series->schema.columns[column].type == COLUMN_NUMBER)
            legend_match_numbers(&resolved->legend, labels, count, *colors);
    }
    drawn->map.color_rule = COLOR_LABELS;
    drawn->map.bounds = NULL;
    drawn->map.colors = *colors;
    drawn->map.color_count = (uint32_t)count;
    return true;
}

PreparedFrame *prepared_frame_make(OpenDocument *open, ResolvedPicture *first_picture,
                                   uint64_t index, Error *error) {
    ResolvedPicture *picture = picture_at_frame(first_picture, index, error);
    const size_t size =
        sizeof(PreparedFrame) + open->layer_count * sizeof((PreparedFrame *)NULL)->tables[0];
    PreparedFrame *prepared = picture ? memory_zeroed(1, size, error) : NULL;
    if (!prepared) {
        picture_release(picture);
        return NULL;
    }
    prepared->index = index;
    prepared->document = open;
    prepared->picture = picture;
    open->users++;
    Layer *layers = prepared->layers = memory_zeroed(open->layer_count, sizeof(Layer), error);
    bool is_made = layers != NULL;
    if (is_made)
        prepared->frame = picture_frame(picture, open, layers);
    for (size_t i = 0; is_made && i < open->layer_count; i++) {
        OpenLayer *layer = &open->layers[i];
        if (layers[i].count == 0)
            continue;
        prepared->tables[i].loaded = layer->loaded;
        layer->loaded->users++;
        layers[i].series_id = layer->series_id;
        layers[i].frame = layer->loaded->frame;
        is_made = set_order(&layers[i], layer, open->settings.seed, error) &&
                  set_label_colors(&layers[i], layer, &picture->layers[i], error) &&
                  prepared_frame_order_by_depth(prepared, i, error);
    }
    if (is_made)
        return prepared;
    prepared_frame_close(prepared);
    return NULL;
}

void prepared_frame_close(PreparedFrame *prepared) {
    if (!prepared)
        return;
    for (size_t i = 0; i < prepared->document->layer_count; i++) {
        row_order_free(prepared->tables[i].depth_order);
        loaded_table_release(prepared->tables[i].loaded);
    }
    picture_release(prepared->picture);
    open_document_release(prepared->document);
    free(prepared->overlay.parts[OVERLAY_CHANGING].row_starts);
    free(prepared->layers);
    free(prepared->boxed_layers);
    free(prepared);
}
