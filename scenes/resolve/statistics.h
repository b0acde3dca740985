// What is learned from a film's frames, in order to settle what the options leave open.
#pragma once

#include "formats/read/columns/labels.h"
#include "kernels/core/frame.h"
#include "scenes/resolve/hull.h"
#include "scenes/resolve/open_document.h"
#include "scenes/resolve/value_counts.h"

typedef struct {
    uint64_t count;
    uint64_t unplaced[AXIS_SCALE_COUNT]; // as in RowStatistics
    char first[512];                     // where the first one is, and why it was skipped
} SkippedRows;

// What the pass over all rows does not find of an alpha column.
typedef struct {
    uint64_t count, negatives;
    double least; // of all rows, where none is positive
} AlphaSample;

// Layers are matched by their place, from one document to the next.
typedef struct {
    RowStatistics rows;
    AlphaSample alphas;
    Labels categories;
    ValueCounts value_counts; // of a colour column whose numbers may name kinds
    bool has_kinds;           // they do, and `categories` lists them
    double *sample; // of the colour column, to equalise it or find percentiles; sorted at the end
    size_t sample_count, sample_capacity;
    uint64_t sample_stride, sample_rows;
    ColorRange quantiles;
    bool has_measured_constants; // of the current document, in a frame that skipped no row
} LayerStatistics;

// Start from statistics_empty().
typedef struct {
    bool measures_all;        // a scene's own circles too, though no setting asks for that
    bool has_scene;           // so, without that, it may not have measured everything
    bool has_values;          // some layer was coloured by a scale of values
    uint64_t rows, most_rows; // in all frames, and in the fullest
    uint64_t most_shown_rows; // for a figure, those of a frame that lie in a fixed view
    SkippedRows skipped;
    Interval centres[3], discs[2]; // along x, y and z; discs include radii in data units
    AxisScale scales[2];           // of x and y
    Interval box[3];               // the simulation boxes, along the columns drawn
    Interval whole_box[3];         // the same along x, y and z
    double largest_radius;         // in data units
    double largest_pixels;         // of the radii given in pixels
    double default_radius_scale;   // the largest of any layer that takes the default radius
    ColorRange ink_range;          // for `density` and `mean`; no stops until ink is sampled
    Hull hull;     // for a camera: around the circles, with radii in data units, or their box
    Hull fog_hull; // for the range of fog: around the circles alone
    double median_radius;        // for spheres with a column of radii, in data units
    uint64_t median_radius_rows; // that it was taken from
    uint64_t frames;
    double (*clocks)[2]; // each frame's step and time, or NaN, up to the last frame that has either
    size_t clock_count, clock_capacity;
    LayerStatistics *layers;
    size_t layer_count, layer_capacity;
} FilmStatistics;

LayerStatistics layer_statistics_empty(void);
FilmStatistics statistics_empty(void);
// Leaves them empty.
void statistics_free(FilmStatistics *statistics);

// Whether a setting is not given, and only statistics can settle it for this document.
bool document_lacks(const OpenDocument *open, SettingId id);
// `density` takes its colours from the first layer's style.
Style document_density_style(const OpenDocument *open);
bool document_lacks_ink_range(const OpenDocument *open);
bool document_needs_statistics(const OpenDocument *open);

// Adds the loaded tables, which are those of `frame` within the document.
bool statistics_add(FilmStatistics *statistics, OpenDocument *open, uint64_t frame,
                    ReadOptions options, LayerMeasurer measurer, Error *error) MUST_CHECK;

// Whether the document's frames after the one just added could change them.
bool statistics_need_later_frames(const FilmStatistics *statistics, const OpenDocument *open);

// Call this after the last frame.
bool statistics_finish(FilmStatistics *statistics, Error *error) MUST_CHECK;

// Whether a layer's loaded table may have faulty rows that nothing else reports.
bool layer_needs_check(const OpenLayer *layer);

// Adds the skipped rows of a table that was measured, unless `skipped` is NULL.
bool layer_count_skipped(const ColumnChoice *choice, const Table *table, const RowStatistics *rows,
                         bool is_strict, SkippedRows *skipped, Error *error) MUST_CHECK;
