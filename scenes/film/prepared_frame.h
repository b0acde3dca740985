// A Frame, with counted references to all that it reads. Any thread may draw and close one.
#pragma once

#include "scenes/resolve/picture.h"

typedef struct {
    Frame frame;          // with a layer for each of the document's
    uint64_t index;       // in the film
    bool has_fitted_view; // to a pipe's first frame
    OpenDocument *document;
    ResolvedPicture *picture;
    Layer *layers;
    Layer *boxed_layers; // what the frame has in their place, with --box
    Overlay overlay;     // it owns the changing part
    SphereView spheres;
    struct {
        LoadedTable *loaded;
        RowOrder *depth_order; // its own, where the camera turns
        bool needs_check;      // this frame is the one to count its skipped rows
    } tables[];
} PreparedFrame;

// Of the document's loaded tables, as frame `index` of the film.
PreparedFrame *prepared_frame_make(OpenDocument *open, ResolvedPicture *first_picture,
                                   uint64_t index, Error *error) MUST_CHECK;
// Accepts NULL.
void prepared_frame_close(PreparedFrame *prepared);
