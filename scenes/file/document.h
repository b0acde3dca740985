// Opens an input as documents: picture settings, and layers of rows and columns.
#pragma once

#include "formats/read/reader.h"
#include "scenes/settings.h"

typedef struct {
    Series *series;
    Style style; // only what the scene gives
} DocumentLayer;

// A layer whose series ends before the document does goes on showing its last frame.
typedef struct {
    char *name;            // what messages call it
    bool is_scene;         // otherwise a data file, which makes one layer and gives no settings
    Settings settings;     // only what the scene gives
    uint64_t frames;       // the length it states; with 0, it is as long as its longest layer
    double fps;            // 0 unless it states that or a length
    DocumentLayer *layers; // in painting order
    size_t layer_count, layer_capacity;
    char **texts; // that its settings, styles and series borrow
    size_t text_count, text_capacity;
} Document;

// Close the tables of its layers first. Accepts NULL.
void document_close(Document *document);

typedef struct {
    const char *name;          // a path, "-", or a built-in scene's name; a regular file wins
    const Settings *overrides; // may be NULL; for its seed, rgb_max, alpha_max and frame_by
    ReadOptions read;
    const char *const *merged; // further data files that are parts of the same frames
    size_t merged_count;
} InputRequest;

// Yields one document, or one for each scene in a stream of JSON scenes.
typedef struct Input Input;

// What the request points to must outlive the input and its documents.
Input *input_open(const InputRequest *request, Error *error) MUST_CHECK;
// Its documents stay valid. Accepts NULL.
void input_close(Input *input);

// True only for a plain file with one scene of one frame, which is found without parsing it. Any
// doubt or failure gives false. The request must not name a pipe.
bool input_is_one_frame(const InputRequest *request);

// False for a pipe, which cannot be opened a second time.
bool input_can_reopen(const Input *input);

// The next document, or NULL in `document` after the last. There is always a first. On a pipe it
// waits for nothing beyond the end of that scene.
bool input_next(Input *input, Document **document, Error *error) MUST_CHECK;

// Passes over as many as `most` of the next documents, where that is cheaper than reading them.
// Each was one frame long, and another document follows them.
bool input_skip(Input *input, uint64_t most, uint64_t *skipped, Error *error) MUST_CHECK;
