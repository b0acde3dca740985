// What a source passes its bytes through on their way to a reader.
#pragma once

#include "formats/io/bytes.h"
#include "kernels/core/error.h"

typedef struct {
    Bytes input;  // a step moves this past what it has used
    bool is_last; // nothing follows `input`
    char *output;
    size_t room;       // enough for any one character
    size_t written;    // a step that uses and writes nothing needs more input, or has finished
    bool is_cut_short; // why a step failed: the input ends too early
} DecoderStep;

typedef struct Decoder Decoder;
struct Decoder {
    bool (*step)(Decoder *decoder, DecoderStep *step, Error *error);
    void (*restart)(Decoder *decoder); // the input starts again
    void (*close)(Decoder *decoder);
};

Decoder *gzip_decoder_open(Error *error) MUST_CHECK;
Decoder *zstd_decoder_open(Error *error) MUST_CHECK;

// Carriage returns to line feeds.
Decoder *return_decoder_open(Error *error) MUST_CHECK;

// From an encoding that iconv knows to UTF-8; any other name is a usage error. Bytes that are no
// character become U+FFFD, `replaced_size` of them at a time. Where that is 0, they are an error.
Decoder *encoding_decoder_open(const char *encoding, size_t replaced_size, Error *error) MUST_CHECK;
