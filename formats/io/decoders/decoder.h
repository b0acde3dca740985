// What a source passes its bytes through on their way to a reader.
#pragma once

#include "formats/io/bytes.h"
#include "kernels/core/error.h"

typedef struct {
    Bytes input;  // a step moves this past what it has used
    bool is_last; // nothing follows `input`
    char *output;
    size_t room;    // at least DECODER_LEAST_ROOM
    size_t written; // a step that uses and writes nothing needs more input, or has finished
} DecoderStep;

enum { DECODER_LEAST_ROOM = 4 };

typedef struct {
    size_t state_size; // the state starts as zeros
    bool (*step)(void *state, DecoderStep *step, Error *error);
} Decoder;

extern const Decoder gzip_decoder;
extern const Decoder utf16_little_decoder, utf16_big_decoder;
extern const Decoder return_decoder; // carriage returns to line feeds
