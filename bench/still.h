// The first frame of an input with all its circles in memory, so that drawing it measures drawing
// alone, and neither parsing nor generating.
#pragma once

#include "bench/bench.h"
#include "scenes/film/film.h"
#include "scenes/settings.h"

typedef struct {
    Frame frame;
    Layer *layers;
    Disc *discs;
    Color *colors;
    DensityMap density;
} Still;

// An input opened at the options' size, up to its first frame. It must not be moved.
typedef struct {
    const char *input;
    Settings settings;
    FilmRequest request;
    Film *film;
    PreparedFrame *prepared;
} Opening;

// `smooth` overrides the input's own edges. Close it whether or not this succeeds.
bool opening_take(Opening *opening, const BenchOptions *options, const char *input, bool smooth,
                  Error *error) MUST_CHECK;
void opening_close(Opening *opening);

Still *still_load(const BenchOptions *options, const char *input, bool smooth, Error *error);
// Accepts NULL.
void still_free(Still *still);
