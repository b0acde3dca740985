// Seeded random frames, and assertions about the pictures drawn from them.
#pragma once

#include "kernels/backend.h"

BEGIN_C_API

// A stream of random numbers. Any value will do as a seed.
typedef struct {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);
uint64_t random_below(Random *random, uint64_t limit);
double random_between(Random *random, double low, double high);
// Uniform in the logarithm.
double random_scale(Random *random, double low, double high);

typedef struct {
    Frame frame;
    char description[768]; // the seed and what it led to, for failure messages
} RandomFrame;

// Seeds 0 to 199 meet every size, kind of circle, edge, blend, shading and background. The serial
// painter draws any one within about 50 ms. The layers compute their circles when read.
RandomFrame *random_frame_make(uint64_t seed);

// The same, but with pictures of a million pixels or more and up to a million circles, so that
// the least memory cap forces several bands and slabs. Serial takes up to about a second.
RandomFrame *random_frame_make_large(uint64_t seed);

void random_frame_free(RandomFrame *frame);

// Writes circles [first, first + count) of a layer. Several threads may call it at once.
typedef void CircleFunction(const void *source, uint64_t first, size_t count, Disc *discs,
                            Color *colors);

// A table whose rows are a function's circles, so that a test can have billions of them.
typedef struct {
    Table table;
    CircleFunction *make;
    const void *source;
} FunctionTable;

// A flat layer at the back of its frame, which reads `table` after filling it in.
Layer layer_of_function(FunctionTable *table, uint64_t count, CircleFunction *make,
                        const void *source);

// These fail the current test, naming `what`. The caller frees the pixels that are returned.
Image draw_with(Backend *backend, const Frame *frame, const char *what);
// Opens a back end for this one frame. NULL options are the defaults.
Image draw_once(BackendOpen *open, const BackendOptions *options, const Frame *frame,
                const char *what);
// Every channel within CONTRACT_LEVELS of the serial painter's picture.
void assert_within_contract(const Image *drawn, const Image *serial, const char *what);
// Every byte equal.
void assert_identical(const Image *a, const Image *b, const char *what);

END_C_API
