#include "formats/png/strip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "formats/png/filter.h"
#include "formats/png/literals.h"
#include "kernels/core/memory.h"

// A strip starts with no history, which costs size. Fast strips stay in the second-level cache and
// give 16 threads work at 1024 x 1024; small ones are long enough for that cost to vanish.
enum { FAST_STRIP_BYTES = 96 << 10, SMALL_STRIP_BYTES = 1 << 20 };

// A strip that shrinks by less than this ratio is already near the size that libpng would reach.
// A window of 8 bytes holds two pixels, and did best on the built-in scenes.
enum { NEARLY_BLANK_RATIO = 32, TINY_WINDOW_BITS = 3, LEAST_WORTH_IMPROVING = 64 };

// References are tried on the start of a strip. Going without them halves the time, and is worth up
// to this growth: the snow scenes, which lose most by it, stay within 1.4 times libpng's size.
enum { TRIAL_BYTES = 8 << 10 };
#define MOST_GROWTH_FOR_SPEED 1.25

struct StripEncoder {
    Compression compression;
    z_stream zlib; // for COMPRESSION_SMALL only
    LiteralCode literals;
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
                     Z_FILTERED) != Z_OK) {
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

// Returns the size of the result, or 0 where it needs more than `room`.
static size_t deflate_with_isal(StripEncoder *encoder, const Strip *strip, uint16_t window_bits,
                                uint8_t *result, size_t room) {
    struct isal_zstream *stream = &encoder->isal;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = encoder->isal_memory;
    stream->level_buf_size = sizeof encoder->isal_memory;
    stream->hist_bits = window_bits;
    stream->flush = strip->is_last ? NO_FLUSH : FULL_FLUSH;
    stream->end_of_stream = strip->is_last;
    stream->next_in = encoder->filtered;
    stream->avail_in = (uint32_t)strip->input_size;
    stream->next_out = result;
    stream->avail_out = (uint32_t)room;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

static void apply_filter(StripEncoder *encoder, const Strip *strip, Filter filter) {
    filter_rows(filter, &strip->rows, strip->above, encoder->filtered);
}

static uint32_t filtered_checksum(const StripEncoder *encoder, const Strip *strip) {
    return isal_adler32(1, encoder->filtered, strip->input_size);
}

// Replaces a nearly blank strip's bytes where this attempt is smaller.
static bool try_to_improve(StripEncoder *encoder, Strip *strip, uint16_t window_bits) {
    uint8_t *spare = strip->bytes + strip->size;
    const size_t size = deflate_with_isal(encoder, strip, window_bits, spare,
                                          strip_capacity(strip->input_size) - strip->size);
    if (size == 0 || size >= strip->size)
        return false;
    memcpy(strip->bytes, spare, size);
    strip->size = size;
    return true;
}

static bool try_without_references(StripEncoder *encoder, Strip *strip) {
    if (strip->input_size < 4 * TRIAL_BYTES)
        return false;
    const double share = literals_prepare(&encoder->literals, encoder->filtered, strip->input_size);
    if (share == 0)
        return false;
    const size_t capacity = strip_capacity(strip->input_size);
    const Strip start = {.input_size = TRIAL_BYTES};
    const size_t trial = deflate_with_isal(encoder, &start, MAX_WBITS, strip->bytes, capacity);
    if (share * TRIAL_BYTES > MOST_GROWTH_FOR_SPEED * (double)trial)
        return false;
    strip->size = literals_deflate(&encoder->literals, encoder->filtered, strip->input_size,
                                   strip->is_last, strip->bytes, capacity);
    return strip->size > 0;
}

// The Up filter is the quickest, and on all but nearly blank strips as good as any. On those, ISA-L
// spends most of its bits on far references to zeros that also lie next door, which a tiny window
// forbids. Where that does not help, the strip may be a pattern that repeats along its rows.
static void encode_fast(StripEncoder *encoder, Strip *strip) {
    apply_filter(encoder, strip, FILTER_UP);
    strip->checksum = filtered_checksum(encoder, strip);
    if (try_without_references(encoder, strip))
        return;
    strip->size = deflate_with_isal(encoder, strip, MAX_WBITS, strip->bytes,
                                    strip_capacity(strip->input_size));
    const size_t first_size = strip->size;
    if (first_size <= LEAST_WORTH_IMPROVING || first_size > strip->input_size / NEARLY_BLANK_RATIO)
        return;
    if (try_to_improve(encoder, strip, TINY_WINDOW_BITS) && strip->size < first_size * 3 / 4)
        return;
    apply_filter(encoder, strip, FILTER_SUB);
    if (try_to_improve(encoder, strip, MAX_WBITS))
        strip->checksum = filtered_checksum(encoder, strip);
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
    Filter best = FILTER_NONE;
    size_t least = SIZE_MAX;
    for (Filter filter = FILTER_NONE; filter <= FILTER_BY_ROW; filter++) {
        apply_filter(encoder, strip, filter);
        const size_t size = deflate_with_isal(encoder, strip, MAX_WBITS, strip->bytes,
                                              strip_capacity(strip->input_size));
        if (size < least) {
            least = size;
            best = filter;
        }
    }
    return best;
}

static void encode_small(StripEncoder *encoder, Strip *strip) {
    apply_filter(encoder, strip, try_filters(encoder, strip));
    strip->checksum = filtered_checksum(encoder, strip);
    strip->size = deflate_with_zlib(encoder, strip);
}

void strip_encode(StripEncoder *encoder, Strip *strip) {
    strip->input_size = strip->rows.rows * filtered_row_size(&strip->rows);
    if (encoder->compression == COMPRESSION_FAST)
        encode_fast(encoder, strip);
    else
        encode_small(encoder, strip);
}
