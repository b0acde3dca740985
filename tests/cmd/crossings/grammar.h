// Makes random commands, and the files that they read, by expanding the templates of rules.c.
//
// A template is text in which each $(...) is replaced. They may nest.
//
//   $(NAME)            the variable of that name, or else one of the rules of that name
//   $(one A|B|C)       one of the texts
//   $(maybe P TEXT)    the text in P cases of 100
//   $(whole A B)       a whole number from A to B
//   $(real A B)        a number between A and B
//   $(set NAME TEXT)   nothing; the variable holds the expanded text from here on
//   $(times N TEXT)    the text expanded N times, with $(i) counting from 0
//   $(list N TEXT)     the same, with commas between
//   $(key NAME VALUE)  an option or, inside a file, a scene's key with a comma before it
//   $(file TEXT)       the name of a new file that holds the text, with " for '; some are gzipped
//   $(npy LAYOUT)      the same for an array that is "plain", "structured" or "complex"
//   $(sample PATH)     the same for a copy of a file under tests/fuzz/corpus
#pragma once

#include <stdio.h>

#include "tests/support/random_frame.h"
#include "tests/support/scratch.h"

typedef struct {
    const char *name;
    unsigned weight; // its chance, relative to the other rules of its name
    const char *text;
} Production;

extern const Production PRODUCTIONS[];
extern const size_t PRODUCTION_COUNT;

// One case. Its texts are parts of a shell command that runs in `folder`.
typedef struct {
    uint64_t seed;
    const char *folder;
    const char *feed;      // what pipes into circler, with its "|", or ""
    const char *picture;   // the inputs, and the options that `info` takes too
    const char *drawing;   // the options of `render` and `check` that can change the output
    const char *resources; // those that must not
    const char *shard;     // an option of `render`, or ""
    bool *used;            // for each of PRODUCTIONS, whether it had a part in this case
} Crossing;

// Writes the case's files into a new folder. A seed gives the same case until the rules change.
Crossing crossing_make(uint64_t seed);

// Writes a .npy array of a random type, byte order and memory order. One frame gets no axis.
void write_random_npy(FILE *out, Random *random, const char *layout, size_t frames, size_t rows);
