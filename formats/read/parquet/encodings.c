#include "formats/read/parquet/encodings.h"

#include "kernels/core/api.h"

// Eight bytes, with zeros for any past the end.
SHARED_INLINE uint64_t word_at(Bytes bytes, uint64_t at) {
    uint64_t word = 0;
    if (at + sizeof word <= bytes.size)
        memcpy(&word, bytes.data + at, sizeof word);
    else if (at < bytes.size)
        memcpy(&word, bytes.data + at, bytes.size - at);
    return word;
}

// The caller masks the result to `width` bits.
SHARED_INLINE uint64_t bits_at(Bytes bytes, uint64_t bit, unsigned width) {
    const uint64_t low = word_at(bytes, bit / 8) >> bit % 8;
    return width + bit % 8 <= 64 ? low : low | word_at(bytes, bit / 8 + 8) << (64 - bit % 8);
}

RunDecoder run_decoder_start(Bytes bytes, unsigned width) {
    RunDecoder runs = {.cursor = {.rest = bytes}, .width = width};
    if (width > 32)
        byte_cursor_fail(&runs.cursor);
    return runs;
}

static bool start_run(RunDecoder *runs) {
    const uint64_t header = take_varint(&runs->cursor);
    if (runs->cursor.failed || header > UINT32_MAX)
        return byte_cursor_fail(&runs->cursor);
    runs->is_packed = header & 1;
    runs->left = header >> 1;
    if (!runs->is_packed) {
        runs->repeated = (uint32_t)take_little_endian(&runs->cursor, DIVIDE_UP(runs->width, 8));
        return !runs->cursor.failed;
    }
    // The length counts groups of eight, and some writers leave out the last group's padding.
    runs->packed = runs->cursor.rest;
    runs->bit = 0;
    const Bytes run = take_span(&runs->cursor, MIN_OF(runs->left * runs->width, runs->packed.size));
    runs->left = runs->width > 0 ? run.size * 8 / runs->width : runs->left * 8;
    return true;
}

static void unpack(RunDecoder *runs, size_t count, uint32_t *restrict values) {
    const Bytes packed = runs->packed;
    const unsigned width = runs->width;
    const uint64_t mask = (UINT64_C(1) << width) - 1;
    uint64_t bit = runs->bit;
    for (size_t i = 0; i < count; i++, bit += width)
        values[i] = (uint32_t)(word_at(packed, bit / 8) >> bit % 8 & mask);
    runs->bit = bit;
}

bool run_decoder_take(RunDecoder *runs, size_t count, uint32_t *values) {
    for (size_t done = 0, part = 0; done < count; done += part, runs->left -= part) {
        if (runs->left == 0 && !start_run(runs))
            return false;
        part = MIN_OF(count - done, runs->left);
        if (runs->is_packed)
            unpack(runs, part, values + done);
        else
            for (size_t i = 0; i < part; i++)
                values[done + i] = runs->repeated;
    }
    return true;
}

bool runs_start_with(RunDecoder runs, uint32_t value, uint64_t count) {
    return start_run(&runs) && !runs.is_packed && runs.repeated == value && runs.left >= count;
}

// Sums wrap around, so the low half of a 64-bit sum is the 32-bit one.
SHARED_INLINE void decode_deltas(ByteCursor *cursor, size_t count, size_t size, char *values) {
    const uint64_t block_length = take_varint(cursor), miniblocks = take_varint(cursor);
    const uint64_t total = take_varint(cursor);
    uint64_t value = (uint64_t)take_zigzag(cursor);
    const uint64_t length = miniblocks > 0 ? block_length / miniblocks : 0;
    if (total != count || length == 0 || length % 8 != 0 || block_length > UINT32_MAX)
        byte_cursor_fail(cursor);
    if (count > 0)
        memcpy(values, &value, size);
    for (size_t done = 1; done < count && !cursor->failed;) {
        const uint64_t least = (uint64_t)take_zigzag(cursor);
        const Bytes widths = take_span(cursor, miniblocks);
        for (size_t i = 0; i < widths.size && done < count; i++) {
            const unsigned width = (uint8_t)widths.data[i];
            const Bytes packed = cursor->rest;
            const size_t part = MIN_OF(length, count - done);
            if (width > 64 || part * width > packed.size * 8) {
                byte_cursor_fail(cursor);
                return;
            }
            take_span(cursor, MIN_OF(length / 8 * width, packed.size));
            const uint64_t mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
            for (size_t k = 0; k < part; k++, done++) {
                value += least + (bits_at(packed, k * width, width) & mask);
                memcpy(values + done * size, &value, size);
            }
        }
    }
}

void deltas_decode(ByteCursor *cursor, size_t count, size_t size, char *values) {
    if (size == 4)
        decode_deltas(cursor, count, 4, values);
    else
        decode_deltas(cursor, count, 8, values);
}

// Blocks of a fixed length are vectorised at -O2 where the size is a constant.
SHARED_INLINE void join(const char *restrict streams, size_t count, size_t size,
                        char *restrict values) {
    enum { BLOCK = 16 };
    size_t done = 0;
    for (; done + BLOCK <= count; done += BLOCK)
        for (size_t i = 0; i < BLOCK; i++) {
            UNROLL(8)
            for (size_t k = 0; k < size; k++)
                values[(done + i) * size + k] = streams[k * count + done + i];
        }
    for (; done < count; done++)
        for (size_t k = 0; k < size; k++)
            values[done * size + k] = streams[k * count + done];
}

void byte_streams_join(const char *streams, size_t count, size_t size, char *values) {
    if (size == 4)
        join(streams, count, 4, values);
    else if (size == 8)
        join(streams, count, 8, values);
    else
        join(streams, count, size, values);
}
