// The first frame of an input, which is what the benchmark draws.
#pragma once

#include "bench/bench.h"
#include "scenes/film/film.h"
#include "scenes/settings.h"

// An input opened at the options' size, up to its first frame. It must not be moved.
typedef struct {
    const char *input;
    Settings settings;
    FilmRequest request;
    Film *film;
    PreparedFrame *prepared;
} FirstFrame;

// `smooth` overrides the input's own edges. Close it whether or not this succeeds.
bool first_frame_open(FirstFrame *first, const BenchOptions *options, const char *input,
                      bool smooth, Error *error) MUST_CHECK;
void first_frame_close(FirstFrame *first);

// A copy with all its circles in memory, so that drawing it neither parses nor generates them.
typedef struct {
    Frame frame;
    Layer *layers;
    Disc *discs;
    Color *colors;
    DensityMap density;
    SphereView spheres;
} StoredFrame;

StoredFrame *stored_frame_load(const BenchOptions *options, const char *input, bool smooth,
                               Error *error);
// Accepts NULL.
void stored_frame_free(StoredFrame *stored);
