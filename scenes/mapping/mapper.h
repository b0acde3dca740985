// Turns a table's rows into circles: the Layer.read of every back end.
#pragma once

#include "scenes/mapping/look.h"
#include "scenes/mapping/scale.h"

// For a value that is missing, or is no category that was listed.
#define MISSING_COLOR ((Color){0.7F, 0.7F, 0.7F, 1})

typedef struct {
    const Look *look;
    Binding binding; // settled
    const Table *table;
    Scale *scale;    // for PAINT_SCALE
    Color *palette;  // for each label of a text column, or each of `numbers`
    double *numbers; // the categories of a column of numbers, ascending
    size_t palette_size;
} Mapper;

// Zeroed, it is closed. Close it whether or not this succeeds. `found` are the surveyed categories.
bool mapper_open(Mapper *mapper, const Look *look, const Binding *binding, const Table *table,
                 const Categories *found, Error *error) MUST_CHECK;
void mapper_close(Mapper *mapper);

// A LayerRead whose source is a Mapper. A row that cannot be drawn covers nothing.
void mapper_read(const void *source, uint64_t first, size_t count, Disc *discs, Color *colors);

// A layer's categories, those listed or else those found, with the name and colour of each place.
typedef struct {
    Categories listed;
    const Categories *categories;
    const char **names;
    Color *colors;
} Legend;

// Close it whether or not this succeeds, and do not move it.
bool legend_open(Legend *legend, const Style *style, const Categories *found,
                 Error *error) MUST_CHECK;
void legend_close(Legend *legend);
