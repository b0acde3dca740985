// Makes a Frame of the tables that a reel stands at.
#pragma once

#include "scenes/mapping/mapper.h"

typedef struct {
    Cel *cel;
    Mapper mapper;
} ShotLayer;

struct Shot {
    Frame frame;
    Look look;
    Reel *reel;
    DensityMap *density;
    Layer *layers;
    ShotLayer sources[]; // one for each of the reel's tracks
};

// The shot keeps the reel and its cels, and needs nothing more of the survey.
Shot *shot_open(Reel *reel, const Survey *survey, Error *error) MUST_CHECK;

// Gives a `density` frame its map. `sampled` serves where the settings give no range.
bool shot_set_density(Shot *shot, const ColorRange *sampled, Error *error) MUST_CHECK;

// Fills `discs` from all over the frame, leaving out any that cover nothing. Returns how many.
enum { SHOT_SAMPLE = 128 };
size_t shot_sample(const Shot *shot, Disc discs[SHOT_SAMPLE]);

// Warns of whatever makes this picture unlikely to be the one that was meant.
void shot_advise(const Shot *shot, const Survey *survey, const Reporter *reporter);

// The style whose colour map, scale and range `density` uses: the first layer's.
Style reel_density_style(const Reel *reel, const ColorRange *sampled);

// A layer's surveyed categories, which may be none.
const Categories *survey_categories(const Survey *survey, size_t layer);
