#include "formats/write/png/small.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "formats/write/png/filter.h"
#include "kernels/core/memory.h"
#include "kernels/core/png_scheme.h"

struct SmallEncoder {
    z_stream zlib;
    struct isal_zstream trial;
    _Alignas(64) uint8_t trial_memory[ISAL_DEF_LVL1_DEFAULT];
    uint8_t *deflated;
    uint32_t capacity; // of that
    uint8_t filtered[];
};

SmallEncoder *small_encoder_open(size_t filtered_size, Error *error) {
    const size_t capacity = deflated_capacity(filtered_size);
    SmallEncoder *encoder = memory_bulk(1, sizeof *encoder + filtered_size + capacity, error);
    if (!encoder)
        return NULL;
    encoder->deflated = encoder->filtered + filtered_size;
    encoder->capacity = (uint32_t)capacity;
    encoder->zlib = (z_stream){0};
    if (deflateInit2(&encoder->zlib, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL,
                     Z_FILTERED) == Z_OK)
        return encoder;
    free(encoder);
    error_format(error, false, "out of memory: could not start zlib");
    return NULL;
}

void small_encoder_close(SmallEncoder *encoder) {
    if (encoder)
        (void)deflateEnd(&encoder->zlib); // it only reports that the stream was unfinished
    free(encoder);
}

// What ISA-L's level 1, which is a hundred times quicker than zlib's best, makes of the filtered
// bytes. ISA-L 2.30 hashes the address of its own state when it starts with no history, so that
// about one run in some thousands gives another size. The first byte is therefore its history.
static uint32_t trial_size(SmallEncoder *encoder, uint32_t filtered_size) {
    struct isal_zstream *stream = &encoder->trial;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = encoder->trial_memory;
    stream->level_buf_size = sizeof encoder->trial_memory;
    stream->flush = SYNC_FLUSH;
    stream->next_in = encoder->filtered + 1;
    stream->avail_in = filtered_size - 1;
    stream->next_out = encoder->deflated;
    stream->avail_out = encoder->capacity;
    const bool done = isal_deflate_set_dict(stream, encoder->filtered, 1) == COMP_OK &&
                      isal_deflate(stream) == COMP_OK;
    return done ? stream->total_out : UINT32_MAX;
}

// Flat discs deflate best unfiltered and soft ones filtered, and only trying tells which these are.
static Filter try_filters(SmallEncoder *encoder, const Image *rows, const uint8_t *above,
                          uint32_t filtered_size) {
    Filter best = FILTER_NONE;
    uint32_t least = UINT32_MAX;
    for (Filter filter = FILTER_NONE; filter <= FILTER_BY_ROW; filter++) {
        filter_rows(filter, rows, above, encoder->filtered);
        const uint32_t size = trial_size(encoder, filtered_size);
        if (size < least) {
            least = size;
            best = filter;
        }
    }
    return best;
}

void small_improve(SmallEncoder *encoder, const Image *rows, const uint8_t *above,
                   DeflatedStrip *strip) {
    const Filter filter = try_filters(encoder, rows, above, strip->filtered_size);
    filter_rows(filter, rows, above, encoder->filtered);
    z_stream *stream = &encoder->zlib;
    if (deflateReset(stream) != Z_OK)
        return;
    stream->next_in = encoder->filtered;
    stream->avail_in = strip->filtered_size;
    stream->next_out = encoder->deflated;
    stream->avail_out = MIN_OF(strip->size, encoder->capacity);
    if (deflate(stream, Z_SYNC_FLUSH) != Z_OK || stream->avail_out == 0)
        return;
    strip->bytes = encoder->deflated;
    strip->size = (uint32_t)stream->total_out;
    strip->adler = isal_adler32(1, encoder->filtered, strip->filtered_size);
}
