#include "formats/png/strip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "formats/png/filter.h"
#include "formats/png/literals.h"
#include "formats/png/sparse.h"
#include "kernels/core/memory.h"

// A strip starts with no history, which costs size. Fast strips stay in the second-level cache and
// give 16 threads work at 1024 x 1024; small ones are long enough for that cost to vanish.
enum { FAST_STRIP_BYTES = 192 << 10, SMALL_STRIP_BYTES = 1 << 20 };

// A prime, so that a sample of a strip favours no channel and no column.
enum { SAMPLE_STEP = 47 };
// Shares of the filtered bytes that repeat the pixel before. With fewer than the first, the sparse
// encoder is slower than ISA-L; with more than the second, the runs need references.
#define SPARSE_LEAST_FLAT 0.96
#define LITERALS_MOST_FLAT 0.6

// A strip that ISA-L shrinks by this ratio may be a pattern, which the sparse encoder makes up to
// three times smaller still. It gives up at a token for every few of ISA-L's bytes.
enum { PATTERN_LEAST_RATIO = 16, PATTERN_BYTES_PER_TOKEN = 3 };

// References are tried on pieces from all over a strip. Going without them is several times
// quicker, and is worth up to this growth: the snow scenes, which lose most by it, stay within 1.4
// times libpng's size.
enum { TRIAL_PIECES = 8, PIECE_BYTES = 1024, TRIAL_BYTES = TRIAL_PIECES * PIECE_BYTES };
#define MOST_GROWTH_FOR_SPEED 1.35

struct StripEncoder {
    Compression compression;
    z_stream zlib; // for COMPRESSION_SMALL only
    BlockCode code;
    Sparse sparse;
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

// Returns the size of the result, or 0 for a failure.
static size_t deflate_with_isal(StripEncoder *encoder, uint8_t *input, const Strip *strip) {
    struct isal_zstream *stream = &encoder->isal;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = encoder->isal_memory;
    stream->level_buf_size = sizeof encoder->isal_memory;
    stream->flush = strip->is_last ? NO_FLUSH : FULL_FLUSH;
    stream->end_of_stream = strip->is_last;
    stream->next_in = input;
    stream->avail_in = (uint32_t)strip->input_size;
    stream->next_out = strip->bytes;
    stream->avail_out = (uint32_t)strip_capacity(strip->input_size);
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

static void apply_filter(StripEncoder *encoder, const Strip *strip, Filter filter) {
    filter_rows(filter, &strip->rows, strip->above, encoder->filtered);
}

static uint32_t filtered_checksum(const StripEncoder *encoder, const Strip *strip) {
    return isal_adler32(1, encoder->filtered, strip->input_size);
}

static double flat_share(const uint8_t *bytes, size_t size, size_t pixel_size) {
    size_t flat = 0, sampled = 0;
    for (size_t i = pixel_size; i < size; i += SAMPLE_STEP, sampled++)
        flat += bytes[i] == bytes[i - pixel_size];
    return (double)flat / (double)sampled;
}

// Leaves the encoder's code ready for the literals.
static bool literals_suffice(StripEncoder *encoder, const Strip *strip) {
    if (strip->input_size < 4 * TRIAL_BYTES ||
        !literals_prepare(&encoder->code, encoder->filtered, strip->input_size, SAMPLE_STEP))
        return false;
    const size_t step = (strip->input_size - PIECE_BYTES) / TRIAL_PIECES;
    uint8_t pieces[TRIAL_BYTES];
    for (size_t i = 0; i < TRIAL_PIECES; i++)
        memcpy(pieces + i * PIECE_BYTES, encoder->filtered + step / 2 + i * step, PIECE_BYTES);
    const Strip trial = {.bytes = strip->bytes, .input_size = TRIAL_BYTES};
    return (double)literals_size(&encoder->code, pieces, TRIAL_BYTES) <=
           MOST_GROWTH_FOR_SPEED * (double)deflate_with_isal(encoder, pieces, &trial);
}

// Replaces the strip's bytes where the sparse encoder's are fewer.
static void try_to_improve(StripEncoder *encoder, Strip *strip, Passage passage) {
    passage.result += strip->size;
    passage.room -= strip->size;
    const size_t size = sparse_deflate(&encoder->sparse, &encoder->code, passage,
                                       strip->size / PATTERN_BYTES_PER_TOKEN);
    if (size > 0 && size < strip->size) {
        memcpy(strip->bytes, passage.result, size);
        strip->size = size;
    }
}

// The Up filter is the quickest, and about as good as any. What it leaves picks the encoder.
static void encode_fast(StripEncoder *encoder, Strip *strip) {
    apply_filter(encoder, strip, FILTER_UP);
    strip->checksum = filtered_checksum(encoder, strip);
    const Passage passage = {encoder->filtered, strip->input_size, strip->is_last, strip->bytes,
                             strip_capacity(strip->input_size)};
    const double flat = flat_share(passage.bytes, passage.size, strip->rows.channels);
    strip->size = 0;
    if (flat >= SPARSE_LEAST_FLAT)
        strip->size = sparse_deflate(&encoder->sparse, &encoder->code, passage, SPARSE_MOST_TOKENS);
    else if (flat <= LITERALS_MOST_FLAT && literals_suffice(encoder, strip))
        strip->size = literals_deflate(&encoder->code, passage);
    if (strip->size > 0)
        return;
    strip->size = deflate_with_isal(encoder, encoder->filtered, strip);
    if (flat < SPARSE_LEAST_FLAT && strip->size < passage.size / PATTERN_LEAST_RATIO)
        try_to_improve(encoder, strip, passage);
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
        const size_t size = deflate_with_isal(encoder, encoder->filtered, strip);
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
