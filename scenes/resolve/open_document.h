// A document at one of its frames: each layer's chosen columns, and its table.
#pragma once

#include <stdatomic.h>

#include "scenes/file/document.h"
#include "scenes/resolve/column_choice.h"

// What is worked out from a table's cells for drawing. It is made once, on first use.
typedef struct {
    RowOrder *order, *depth_order; // the second is for a camera that does not turn
    Color *label_colors;           // for each label of the colour column
} TableLookups;

// One frame of one layer, shared by the prepared frames that show it.
typedef struct {
    atomic_uint users;
    Table *table;
    uint64_t frame;
    TableLookups lookups;
    bool is_checked; // its skipped rows have been counted, or are about to be
} LoadedTable;

typedef struct {
    Series *series; // the last of these three that is not NULL, or else the document's
    Series *periodic, *with_radii, *computed; // each lies over the one before
    uint64_t series_id;                       // as in Layer
    ColumnChoice choice;
    bool *wanted;
    LoadedTable *loaded;  // NULL for a series without frames
    TableLookups lookups; // from columns that are the same in every frame
} OpenLayer;

typedef struct {
    atomic_uint users;
    Document *document;
    const Settings *overrides;
    Settings settings; // the document's, with the options on top
    bool has_choices;
    size_t layer_count;
    ComputedSetup formula_setup; // the film sets the members that the document cannot know
    uint64_t film_frames;        // over which the camera moves; the film sets it
    OpenLayer layers[];
} OpenDocument;

// Takes over the document, even if it fails. Reads no rows.
OpenDocument *open_document_make(Document *document, const Settings *overrides,
                                 Error *error) MUST_CHECK;

// UNKNOWN_FRAMES until the end of every layer has been seen.
uint64_t open_document_frames(const OpenDocument *open);

// Chooses each layer's columns, once. It reads the first frame only to guess the coordinates, or
// the defaults of spheres.
bool open_document_choose(OpenDocument *open, SharedGuesses *shared, const Reporter *reporter,
                          Error *error) MUST_CHECK;

// Passes over the frames before `frame`, as far as that is needed to learn the length.
bool open_document_seek(OpenDocument *open, uint64_t frame, Error *error) MUST_CHECK;

// Loads each layer's table for `frame`, after choosing. If the document ends first, its length
// becomes known and the tables stay as they were.
bool open_document_load(OpenDocument *open, uint64_t frame, SharedGuesses *shared,
                        Error *error) MUST_CHECK;

// Whether a column holds text, by the schema or by the loaded table.
bool layer_holds_text(const OpenLayer *layer, size_t column);

// In the tables that are loaded.
uint64_t open_document_rows(const OpenDocument *open);

// Any thread may release. A table must be released before its document. Both accept NULL.
void open_document_release(OpenDocument *open);
void loaded_table_release(LoadedTable *loaded);
