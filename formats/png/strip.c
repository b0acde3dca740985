#include "formats/png/strip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zlib.h>

#include "formats/png/filter.h"
#include "kernels/core/memory.h"

// A strip starts with no history, which costs size. Fast strips stay in the second-level cache and
// give 16 threads work at 1024 x 1024; small ones are long enough for that cost to vanish.
enum { FAST_STRIP_BYTES = 96 << 10, SMALL_STRIP_BYTES = 1 << 20 };

struct StripEncoder {
    Compression compression;
    z_stream zlib; // for COMPRESSION_SMALL only
    struct isal_zstream isal;
    _Alignas(64) uint8_t isal_memory[ISAL_DEF_LVL1_DEFAULT];
    uint8_t filtered[];
};

uint32_t strip_height(Compression compression, const Image *image) {
    const size_t bytes = compression == COMPRESSION_FAST ? FAST_STRIP_BYTES : SMALL_STRIP_BYTES;
    return (uint32_t)DIVIDE_UP(bytes, filtered_row_size(image));
}

// Both compressors fall back on stored blocks, which add far less than this.
size_t strip_capacity(size_t input_size) {
    return input_size + input_size / 64 + 1024;
}

StripEncoder *strip_encoder_open(Compression compression, size_t input_size, Error *error) {
    StripEncoder *encoder = memory_bulk(1, sizeof *encoder + input_size, error);
    if (!encoder)
        return NULL;
    encoder->compression = compression;
    encoder->zlib = (z_stream){0};
    if (compression == COMPRESSION_SMALL &&
        deflateInit2(&encoder->zlib, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        free(encoder);
        error_format(error, false, "out of memory: could not start zlib");
        return NULL;
    }
    return encoder;
}

void strip_encoder_close(StripEncoder *encoder) {
    if (encoder && encoder->compression == COMPRESSION_SMALL)
        (void)deflateEnd(&encoder->zlib); // it only reports that the stream was unfinished
    free(encoder);
}

static size_t deflate_with_isal(StripEncoder *encoder, const Strip *strip) {
    struct isal_zstream *stream = &encoder->isal;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = encoder->isal_memory;
    stream->level_buf_size = sizeof encoder->isal_memory;
    stream->flush = strip->is_last ? NO_FLUSH : FULL_FLUSH;
    stream->end_of_stream = strip->is_last;
    stream->next_in = encoder->filtered;
    stream->avail_in = (uint32_t)strip->input_size;
    stream->next_out = strip->bytes;
    stream->avail_out = (uint32_t)strip_capacity(strip->input_size);
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

static size_t deflate_with_zlib(StripEncoder *encoder, const Strip *strip) {
    z_stream *stream = &encoder->zlib;
    if (deflateReset(stream) != Z_OK)
        return 0;
    stream->next_in = encoder->filtered;
    stream->avail_in = (uInt)strip->input_size;
    stream->next_out = strip->bytes;
    stream->avail_out = (uInt)strip_capacity(strip->input_size);
    const bool done = strip->is_last ? deflate(stream, Z_FINISH) == Z_STREAM_END
                                     : deflate(stream, Z_SYNC_FLUSH) == Z_OK;
    return done && stream->avail_out > 0 ? stream->total_out : 0;
}

// Flat discs deflate best unfiltered and soft ones filtered, and only trying tells which these are.
static Filter try_filters(StripEncoder *encoder, const Strip *strip) {
    static const Filter candidates[] = {FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_PAETH,
                                        FILTER_BY_ROW};
    Filter best = FILTER_NONE;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        filter_rows(candidates[i], &strip->rows, strip->above, encoder->filtered);
        const size_t size = deflate_with_isal(encoder, strip);
        if (size < least) {
            least = size;
            best = candidates[i];
        }
    }
    return best;
}

void strip_encode(StripEncoder *encoder, Strip *strip) {
    const bool is_fast = encoder->compression == COMPRESSION_FAST;
    strip->input_size = strip->rows.rows * filtered_row_size(&strip->rows);
    const Filter filter = is_fast ? FILTER_UP : try_filters(encoder, strip);
    filter_rows(filter, &strip->rows, strip->above, encoder->filtered);
    strip->checksum = isal_adler32(1, encoder->filtered, strip->input_size);
    strip->size = is_fast ? deflate_with_isal(encoder, strip) : deflate_with_zlib(encoder, strip);
}
