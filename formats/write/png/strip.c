#include "formats/write/png/strip.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "formats/write/png/filter.h"
#include "formats/write/png/general.h"
#include "formats/write/png/literals.h"
#include "formats/write/png/sparse.h"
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
    General general;
    uint8_t filtered[];
};

uint32_t strip_height(Compression compression, const Image *image) {
    const size_t bytes = compression == COMPRESSION_FAST ? FAST_STRIP_BYTES : SMALL_STRIP_BYTES;
    return (uint32_t)DIVIDE_UP(bytes, filtered_row_size(image));
}

// ISA-L and zlib fall back on stored blocks, which add far less than this.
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

static Passage apply_filter(StripEncoder *encoder, const Strip *strip, Filter filter) {
    filter_rows(filter, &strip->rows, strip->above, encoder->filtered);
    return (Passage){encoder->filtered, strip->input_size, strip->is_last, strip->bytes,
                     strip_capacity(strip->input_size)};
}

static double flat_share(Passage passage, size_t pixel_size) {
    size_t flat = 0, sampled = 0;
    for (size_t i = pixel_size; i < passage.size; i += SAMPLE_STEP, sampled++)
        flat += passage.bytes[i] == passage.bytes[i - pixel_size];
    return (double)flat / (double)sampled;
}

// Leaves the encoder's code ready for the literals.
static bool literals_suffice(StripEncoder *encoder, Passage passage) {
    if (passage.size < (size_t)4 * TRIAL_BYTES ||
        !literals_prepare(&encoder->code, passage.bytes, passage.size, SAMPLE_STEP))
        return false;
    const size_t step = (passage.size - PIECE_BYTES) / TRIAL_PIECES;
    uint8_t pieces[TRIAL_BYTES];
    for (size_t i = 0; i < TRIAL_PIECES; i++)
        memcpy(pieces + i * PIECE_BYTES, passage.bytes + step / 2 + i * step, PIECE_BYTES);
    const Passage trial = {pieces, TRIAL_BYTES, false, passage.result, passage.room};
    return (double)literals_size(&encoder->code, pieces, TRIAL_BYTES) <=
           MOST_GROWTH_FOR_SPEED * (double)general_deflate(&encoder->general, trial);
}

// Replaces a result of `size` bytes where the sparse encoder's is smaller, and returns the new
// size.
static size_t improve_pattern(StripEncoder *encoder, Passage passage, size_t size) {
    Passage spare = passage;
    spare.result += size;
    spare.room -= size;
    const size_t other =
        sparse_deflate(&encoder->sparse, &encoder->code, spare, size / PATTERN_BYTES_PER_TOKEN);
    if (other == 0 || other >= size)
        return size;
    memcpy(passage.result, spare.result, other);
    return other;
}

static size_t deflate_quickly(StripEncoder *encoder, Passage passage, size_t pixel_size) {
    const double flat = flat_share(passage, pixel_size);
    size_t size = 0;
    if (flat >= SPARSE_LEAST_FLAT)
        size = sparse_deflate(&encoder->sparse, &encoder->code, passage, SPARSE_MOST_TOKENS);
    else if (flat <= LITERALS_MOST_FLAT && literals_suffice(encoder, passage))
        size = literals_deflate(&encoder->code, passage);
    if (size > 0)
        return size;
    size = general_deflate(&encoder->general, passage);
    const bool may_be_pattern =
        flat < SPARSE_LEAST_FLAT && size < passage.size / PATTERN_LEAST_RATIO;
    return may_be_pattern ? improve_pattern(encoder, passage, size) : size;
}

static size_t deflate_with_zlib(z_stream *stream, Passage passage) {
    if (deflateReset(stream) != Z_OK)
        return 0;
    stream->next_in = passage.bytes;
    stream->avail_in = (uInt)passage.size;
    stream->next_out = passage.result;
    stream->avail_out = (uInt)passage.room;
    const bool done = passage.is_last ? deflate(stream, Z_FINISH) == Z_STREAM_END
                                      : deflate(stream, Z_SYNC_FLUSH) == Z_OK;
    return done && stream->avail_out > 0 ? stream->total_out : 0;
}

// Flat discs deflate best unfiltered and soft ones filtered, and only trying tells which these are.
static Filter try_filters(StripEncoder *encoder, const Strip *strip) {
    Filter best = FILTER_NONE;
    size_t least = SIZE_MAX;
    for (Filter filter = FILTER_NONE; filter <= FILTER_BY_ROW; filter++) {
        const size_t size =
            general_deflate(&encoder->general, apply_filter(encoder, strip, filter));
        if (size < least) {
            least = size;
            best = filter;
        }
    }
    return best;
}

static uint32_t checksum_of(Passage passage) {
    return isal_adler32(1, passage.bytes, passage.size);
}

// The Up filter is the quickest, and about as good as any.
static void encode_fast(StripEncoder *encoder, Strip *strip) {
    const Passage passage = apply_filter(encoder, strip, FILTER_UP);
    strip->checksum = checksum_of(passage);
    strip->size = deflate_quickly(encoder, passage, strip->rows.channels);
}

// On nearly blank strips zlib can lose to the fast way, so it has only that much room.
static void encode_small(StripEncoder *encoder, Strip *strip) {
    encode_fast(encoder, strip);
    const size_t to_beat = strip->size;
    Passage passage = apply_filter(encoder, strip, try_filters(encoder, strip));
    passage.room = to_beat;
    strip->checksum = checksum_of(passage);
    strip->size = deflate_with_zlib(&encoder->zlib, passage);
    if (strip->size == 0)
        encode_fast(encoder, strip);
}

void strip_encode(StripEncoder *encoder, Strip *strip) {
    strip->input_size = strip->rows.rows * filtered_row_size(&strip->rows);
    if (encoder->compression == COMPRESSION_FAST)
        encode_fast(encoder, strip);
    else
        encode_small(encoder, strip);
}
