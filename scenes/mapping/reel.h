// An open document: the binding of each layer, and the tables of the frame that it stands at.
#pragma once

#include <stdatomic.h>

#include "scenes/film.h"
#include "scenes/mapping/binding.h"

#define UNKNOWN_LENGTH UINT64_MAX

typedef struct Reel Reel;

// One frame of one layer, as in animation, shared by the shots that show it.
typedef struct {
    atomic_uint users;
    Table *table;
    Table *ordered;  // NULL where the table is in painting order, or until `is_ordered`
    bool is_ordered; // only the film's own thread touches these flags
    bool is_checked; // its skipped rows have been counted
} Cel;

typedef struct {
    Series *series;
    Binding binding;
    bool *wanted;
    Cel *cel; // NULL for a series without frames
    uint64_t cel_frame;
    uint64_t length;
} Track;

struct Reel {
    atomic_uint users;
    const FilmRequest *request;
    Document *document;
    Settings settings; // the document's, with the options on top
    uint64_t length;
    bool is_bound;
    size_t track_count;
    Track tracks[];
};

// The columns guessed for a file without telling names, which its like then share.
typedef struct {
    Coordinates candidates, chosen;
} Guess;

// Takes over the document, even if it fails. Reads no rows.
Reel *reel_open(Document *document, const FilmRequest *request, Error *error) MUST_CHECK;

// Makes the bindings, once. It reads the first frame only if it must guess the coordinates.
bool reel_bind(Reel *reel, Guess *guess, Error *error) MUST_CHECK;

// Passes over the frames before `frame`. If the reel ends first, its length becomes known.
bool reel_pass(Reel *reel, uint64_t frame, Error *error) MUST_CHECK;

// Gives each track of a bound reel its cel for `frame`. If the reel ends first, its length
// becomes known and the cels stay as they were.
bool reel_load(Reel *reel, uint64_t frame, Error *error) MUST_CHECK;

// A track's rows in painting order.
const Table *reel_ordered_table(Reel *reel, Track *track, Error *error) MUST_CHECK;

// Any thread may release. A cel must be released before its reel.
Reel *reel_retain(Reel *reel);
void reel_release(Reel *reel);
Cel *cel_retain(Cel *cel);
void cel_release(Cel *cel);
