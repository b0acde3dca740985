// The documents of all the inputs, end to end, with their frames numbered through.
#pragma once

#include "scenes/mapping/reel.h"

typedef struct {
    const FilmRequest *request;
    Reporter reporter;       // for the inputs
    uint64_t *input_offsets; // the bytes before each input, and then of all
    bool has_pipe;           // so it cannot go back
    uint64_t *input_starts;  // each input's first frame, and then the length
    size_t starts_known;
    size_t input_index;
    Input *input;
    Document *upcoming; // read ahead, to learn whether the input ends
    Reel *reel;         // stays the last one once the end is reached
    uint64_t reel_start;
    Guess guess;
} Playlist;

// Opens and binds the first document. Close the playlist whether or not this succeeds, and do not
// move it.
bool playlist_open(Playlist *playlist, const FilmRequest *request, Error *error) MUST_CHECK;
void playlist_close(Playlist *playlist);

// UNKNOWN_LENGTH until the end has been seen.
uint64_t playlist_length(const Playlist *playlist);

// Passes over all the frames, to find the length.
bool playlist_pass_to_end(Playlist *playlist, Error *error) MUST_CHECK;

// Makes `reel` stand at a frame, earlier ones included. `found` is false past the end.
bool playlist_load(Playlist *playlist, uint64_t frame, bool *found, Error *error) MUST_CHECK;
