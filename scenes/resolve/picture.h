// A document's settings with every gap filled: all that its frames have in common.
#pragma once

#include "kernels/core/frame.h"
#include "scenes/resolve/categories.h"
#include "scenes/resolve/color_range.h"
#include "scenes/resolve/film_camera.h"

enum { DEFAULT_SIDE = 1024 };

typedef struct {
    Style style;   // every member that drawing reads holds its value, given or not
    CircleMap map; // with the columns of the document that it was resolved for
    Stroke stroke;
    Legend legend;
    ColorLevels *levels; // for MEANS_VALUES
} ResolvedLayer;

typedef struct Figure Figure;

// It never changes. Its styles borrow the document's texts, which drawing does not read.
typedef struct ResolvedPicture ResolvedPicture;
struct ResolvedPicture {
    atomic_uint users;
    ResolvedPicture *original; // that owns all it points to, where this is a copy for a later frame
    Settings settings;         // every picture-wide member holds its value, given or not
    // The plot is all of the picture, unless a figure needs margins. The canvas, the corners and
    // the layers' maps are those of the plot alone.
    PixelBox plot;
    Figure *figure; // or NULL
    FilmCamera film_camera;
    uint64_t frame; // of the film, for which the rest is placed
    Camera camera;
    Canvas canvas;
    View shown;          // the exact corners
    Style density_style; // the colour map, scale and range of that blend; for `mean`, its ink range
    double ink_unit;     // what an ink of 1 is in that range: 1, or a weight per unit of data area
    DensityMap density;
    size_t layer_count;
    ResolvedLayer layers[];
};

// Settles every default, and gives `reporter` its advice on the loaded tables. The statistics may
// be empty where the document needs none.
ResolvedPicture *picture_resolve(const OpenDocument *open, const FilmStatistics *statistics,
                                 const Reporter *reporter, Error *error) MUST_CHECK;

// Only while it is being resolved: lays its view on a plot of this size.
void picture_place(ResolvedPicture *picture, Size plot);

// Another reference to the picture or, where the camera has moved, a copy that is placed anew.
ResolvedPicture *picture_at_frame(ResolvedPicture *picture, uint64_t frame,
                                  Error *error) MUST_CHECK;

// Any thread may call it. Accepts NULL.
void picture_release(ResolvedPicture *picture);

// Fails where settings contradict each other, so that the picture can be described but not drawn.
bool picture_check(const ResolvedPicture *picture, Error *error) MUST_CHECK;

// In pixels, for `count` circles that are given none.
double default_radius(const Settings *settings, uint64_t count, bool fills_box);

// For a label of a layer's colour column.
Color color_of_label(const ResolvedLayer *resolved, ColorMeaning meaning, const char *label);

// A hash of all that picture_resolve() takes from a document. Comparing these, the film need not
// keep one document and its rows while it reads the next.
uint64_t document_signature(const OpenDocument *open);

// The loaded tables as a frame, but for their order and the colours of their labels. `layers` has
// room for one for each of the document's, and gets them all, empty or not.
Frame picture_frame(const ResolvedPicture *picture, const OpenDocument *open, Layer *layers);
