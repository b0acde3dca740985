#include "formats/write/png/strip.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

#include "formats/write/png/block.h"
#include "formats/write/png/filter.h"
#include "formats/write/png/small.h"
#include "kernels/core/memory.h"

// zlib starts each strip with no history, and at this length that costs little. A small strip is
// made of whole fast ones, so that it can fall back on their very bytes.
enum { FAST_STRIPS_IN_SMALL = 6 };

struct StripEncoder {
    SmallEncoder *small; // NULL for COMPRESSION_FAST
    Vectors vectors;
    Tokens tokens;
    uint8_t *filtered;
    _Alignas(max_align_t) uint8_t memory[];
};

uint32_t strip_height(Compression compression, const Image *image) {
    return strip_rows_for(image->width * image->channels) *
           (compression == COMPRESSION_FAST ? 1 : FAST_STRIPS_IN_SMALL);
}

static size_t largest_fast_size(const Image *largest) {
    return MIN_OF(strip_height(COMPRESSION_FAST, largest), largest->rows) *
           filtered_row_size(largest);
}

size_t strip_capacity(const Image *largest) {
    return DIVIDE_UP(largest->rows, strip_height(COMPRESSION_FAST, largest)) *
           deflated_capacity(largest_fast_size(largest));
}

StripEncoder *strip_encoder_open(Compression compression, const Image *largest, Vectors vectors,
                                 Error *error) {
    const size_t size = largest_fast_size(largest);
    const size_t padded = TOKENS_SLACK + ROUND_UP(size, 64) + TOKENS_SLACK;
    StripEncoder *encoder = memory_zeroed(1, sizeof *encoder + padded + tokens_memory(size), error);
    if (!encoder)
        return NULL;
    encoder->vectors = vectors;
    encoder->filtered = encoder->memory + TOKENS_SLACK;
    tokens_init(&encoder->tokens, encoder->memory + padded, size, largest->channels);
    if (compression == COMPRESSION_FAST)
        return encoder;
    encoder->small = small_encoder_open(largest->rows * filtered_row_size(largest), error);
    if (encoder->small)
        return encoder;
    free(encoder);
    return NULL;
}

void strip_encoder_close(StripEncoder *encoder) {
    if (encoder)
        small_encoder_close(encoder->small);
    free(encoder);
}

static DeflatedStrip deflate_quickly(StripEncoder *encoder, const Strip *strip) {
    DeflatedStrip deflated = {.bytes = strip->memory, .adler = 1};
    const uint32_t step = strip_height(COMPRESSION_FAST, &strip->rows);
    for (uint32_t top = 0; top < strip->rows.rows; top += step) {
        const Image rows = image_rows(&strip->rows, top, MIN_OF(step, strip->rows.rows - top));
        const size_t size = rows.rows * filtered_row_size(&rows);
        filter_strip(&rows, top == 0 ? strip->above : rows.pixels - rows.stride, encoder->filtered);
        deflated.filtered_size += (uint32_t)size;
        deflated.adler = isal_adler32(deflated.adler, encoder->filtered, size);
        tokens_find(&encoder->tokens, encoder->filtered, &rows, encoder->vectors);
        deflated.size += (uint32_t)block_write(&encoder->tokens, encoder->vectors,
                                               strip->memory + deflated.size);
    }
    return deflated;
}

void strip_encode(StripEncoder *encoder, Strip *strip) {
    DeflatedStrip *deflated = &strip->deflated;
    *deflated = deflate_quickly(encoder, strip);
    if (encoder->small) {
        small_improve(encoder->small, &strip->rows, strip->above, deflated);
        deflated->bytes = memmove(strip->memory, deflated->bytes, deflated->size);
    }
    deflated->crc = crc32_gzip_refl(IDAT_TYPE_CRC, deflated->bytes, deflated->size);
}
