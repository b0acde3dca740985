// All that a film knows of itself, for `circler info`.
#pragma once

#include "scenes/mapping/mapper.h"

typedef struct {
    Binding binding; // settled
    Legend legend;   // for PAINT_CATEGORY
} LayerDescription;

// The layers and the look are those of the first frame.
typedef struct {
    uint64_t frames;
    Survey census; // the counts and bounds of all frames
    Look look;
    Style density; // the settled map, scale and range, for that blend
    Reel *reel;
    LayerDescription *layers; // one for each of the reel's tracks
} Description;

// Reads a newly opened film to its end. Free the description before the film, even on failure.
bool film_describe(Film *film, Description *description, Error *error) MUST_CHECK;
void description_free(Description *description);
