// What is learned from the frames in order to settle what the options leave open.
#pragma once

#include "scenes/mapping/categories.h"
#include "scenes/mapping/reel.h"
#include "scenes/mapping/tally.h"

typedef struct {
    uint64_t count;
    char first[512]; // where the first one is, and why it was skipped
} Skipped;

// Layers are matched by their place, from one document to the next.
typedef struct {
    Tally tally;
    Categories categories;
    double *sample; // of the colour column, to equalise it
    size_t sample_count;
    uint64_t sample_stride, sample_rows;
    ColorRange quantiles;
} LayerSurvey;

// Start from survey_empty().
typedef struct {
    bool measures_all;        // a scene's own circles too, though no setting asks for that
    bool has_scene;           // so, without that, it may not have measured everything
    uint64_t rows, most_rows; // in all frames, and in the fullest
    Skipped skipped;
    Interval centres[2], discs[2]; // along x and y; discs include radii in data units
    Interval box[2];               // the simulation boxes, along the columns drawn
    double largest_radius;         // in data units
    double largest_pixels;         // of the radii given in pixels
    double default_radius_scale;   // the largest of any layer that takes the default radius
    LayerSurvey *layers;
    size_t layer_count, layer_capacity;
} Survey;

Survey survey_empty(void);
void survey_free(Survey *survey);

// Whether a bound reel leaves anything for a survey to settle.
bool survey_is_needed(const Reel *reel);

// Whether frames after a reel's first could teach the survey anything.
bool survey_needs_later_frames(const Survey *survey, const Reel *reel);

// Adds the frame that the reel stands at, which is `frame` within it.
bool survey_add(Survey *survey, const Reel *reel, uint64_t frame, Error *error) MUST_CHECK;

// Call this after the last frame, or after each where there is no last.
void survey_finish(Survey *survey);

// Counts the skipped rows of the cels that no survey has seen.
bool skipped_add(Skipped *skipped, const Reel *reel, Error *error) MUST_CHECK;
// Warns of them, if there are any, and starts counting afresh.
void skipped_report(Skipped *skipped, const Reporter *reporter);
