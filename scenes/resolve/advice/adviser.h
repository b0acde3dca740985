// What advice is judged from, and its topics, each of which has a file.
#pragma once

#include "scenes/resolve/advice/circle_sample.h"

enum { FEWEST_ROWS = 20 }; // fewer have no shape to judge

typedef struct {
    const ResolvedPicture *picture;
    const OpenDocument *open;
    const FilmStatistics *statistics;
    const Reporter *reporter;
    CircleSample sample;
    double *numbers; // scratch, with room for one for each sampled circle
} Adviser;

// Those that return a bool say whether they found a fault, so that it gets only one notice.
bool advise_on_default_view(const Adviser *adviser);
void advise_on_fitted_view(const Adviser *adviser);
bool advise_on_blank(const Adviser *adviser);
void advise_on_flood(const Adviser *adviser);
bool advise_on_radius(const Adviser *adviser);
void advise_on_camera(const Adviser *adviser);
bool advise_on_hidden_depth(const Adviser *adviser);
void advise_on_years(const Adviser *adviser);
void advise_on_unused_colors(const Adviser *adviser);
void advise_on_values(const Adviser *adviser, size_t layer);
bool advise_on_categories(const Adviser *adviser, size_t layer, Error *error) MUST_CHECK;

// Whether the sampled circles leave any mark on the picture.
bool sample_shows(const Adviser *adviser);

// How many circles lie over the average pixel.
double sample_depth(const Adviser *adviser);

// Of the sampled centres along x or y, in data units.
Interval sample_span(const CircleSample *sample, int axis);

// A scene may start its own circles outside the view on purpose, and so may a camera that moves.
bool may_move_into_view(const Adviser *adviser);

// Whether later frames may be unlike the sampled one.
static inline bool has_later_frames(const Adviser *adviser) {
    return open_document_frames(adviser->open) > 1 || adviser->open->film_frames > 1 ||
           adviser->statistics->rows > open_document_rows(adviser->open);
}

// A sample cannot show that something holds for every row.
static inline const char *all_or_nearly(const Adviser *adviser) {
    return adviser->sample.weight > 1 ? "all or nearly all" : "all";
}

static inline ColumnLabel channel_label(const ColumnChoice *choice, Channel channel) {
    return column_label(&choice->series->schema, choice->channels.columns[channel]);
}
