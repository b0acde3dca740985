// The documents of all the inputs, end to end, with their frames numbered through.
#pragma once

#include "kernels/core/frame.h"
#include "scenes/resolve/open_document.h"

typedef struct {
    const char *const *inputs; // paths, "-" or built-in scenes' names, in frame order
    size_t input_count;
    const Settings *overrides; // from the command line, or NULL; they win over a scene file's
    ReadOptions read;
    LayerMeasurer measurer; // may be zeroed
    bool merges;            // the inputs are parts of the same frames, not frames in turn
    double fps;             // of the video that is to be made, or 0
} FilmRequest;

typedef struct {
    const FilmRequest *request;
    size_t input_count;      // of those that follow each other; merged ones count as the first
    Reporter reporter;       // for the inputs
    uint64_t *input_offsets; // the bytes before each input, and then of all
    bool has_pipe;           // so it cannot go back
    uint64_t *input_starts;  // each input's first frame, and then the length
    size_t starts_known;
    size_t input_index;
    Input *input;
    Document *upcoming;    // read ahead, to learn whether the input ends
    OpenDocument *current; // stays the last one once the end is reached
    uint64_t current_start;
    SharedGuesses guesses;
    uint64_t last_step; // of the data frame last loaded, or NO_STEP
    size_t last_step_input;
    bool has_warned_of_steps;
} InputSequence;

// Opens the first document, and chooses its columns. Close the sequence whether or not this
// succeeds, and do not move it.
bool sequence_open(InputSequence *sequence, const FilmRequest *request, Error *error) MUST_CHECK;
void sequence_close(InputSequence *sequence);

// UNKNOWN_FRAMES until the end has been seen.
uint64_t sequence_length(const InputSequence *sequence);

// Passes over all the frames, to find the length.
bool sequence_pass_to_end(InputSequence *sequence, Error *error) MUST_CHECK;

// Loads a frame into `current`, earlier ones included. `found` is false past the end.
bool sequence_load(InputSequence *sequence, uint64_t frame, bool *found, Error *error) MUST_CHECK;
