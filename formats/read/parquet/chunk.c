#include "formats/read/parquet/chunk.h"

#include <inttypes.h>

#include "formats/read/parquet/encodings.h"

enum { BATCH = 1024, RELEASE_STEP = 8 << 20 };

// The pages are not held to the chunk's size, which old versions of parquet-mr understate.
static ByteCursor pages_of(ChunkInput input) {
    return (ByteCursor){.rest = bytes_after(input.pages, input.chunk->offset)};
}

static bool take_page_within(ByteCursor *pages, uint64_t rows_left, ParquetPage *page,
                             Error *error) {
    return page_take(pages, page, error) &&
           (!page_has_rows(page) || page->count <= rows_left ||
            error_set(error, "the pages are damaged: they have more rows than the footer says"));
}

bool chunk_check(ChunkInput input, Error *error) {
    const ColumnChunk *chunk = input.chunk;
    if (chunk->obstacle)
        return error_set(error, "%s", chunk->obstacle);
    // With a byte for each row, the memory is in proportion to the file whatever the pages say.
    if (chunk->rows <= chunk->size)
        return true;
    ByteCursor pages = pages_of(input);
    ParquetPage page;
    for (uint64_t left = chunk->rows; left > 0; left -= page_has_rows(&page) ? page.count : 0)
        if (!take_page_within(&pages, left, &page, error))
            return error_prefix(error, "the footer claims %" PRIu64 " rows", chunk->rows);
    return true;
}

// Definition levels, which say for each row whether it has a value.
typedef struct {
    RunDecoder runs;
    bool is_bit_packed; // the deprecated encoding, which starts from each byte's highest bit
    uint32_t defined;
} DefinitionLevels;

static DefinitionLevels take_levels(const ParquetPage *page, uint32_t defined, ByteCursor *body) {
    const unsigned width = 32 - (unsigned)__builtin_clz(defined);
    const bool is_bit_packed = page->level_encoding == ENCODING_BIT_PACKED;
    Bytes bytes = page->levels;
    if (page->type == PAGE_DATA)
        bytes = take_span(body, is_bit_packed ? DIVIDE_UP(page->count * width, 8)
                                              : take_little_endian(body, 4));
    if (!is_bit_packed && page->level_encoding != ENCODING_RLE)
        byte_cursor_fail(body);
    return (DefinitionLevels){run_decoder_start(bytes, width), is_bit_packed, defined};
}

static bool next_levels(DefinitionLevels *levels, size_t count, uint32_t *values) {
    RunDecoder *runs = &levels->runs;
    if (!levels->is_bit_packed)
        return run_decoder_take(runs, count, values);
    for (size_t i = 0; i < count; i++) {
        values[i] = 0;
        for (unsigned k = 0; k < runs->width; k++, runs->bit++)
            values[i] =
                values[i] << 1 |
                ((unsigned)runs->cursor.rest.data[runs->bit / 8] >> (7 - runs->bit % 8) & 1U);
    }
    return true;
}

static bool count_values(DefinitionLevels levels, size_t rows, size_t *count) {
    *count = rows;
    if (!levels.is_bit_packed && runs_start_with(levels.runs, levels.defined, rows))
        return true;
    for (size_t done = 0; done < rows; done += BATCH) {
        const size_t part = MIN_OF(rows - done, BATCH);
        uint32_t values[BATCH];
        if (!next_levels(&levels, part, values))
            return false;
        for (size_t i = 0; i < part; i++) {
            if (values[i] > levels.defined)
                return false;
            *count -= values[i] < levels.defined;
        }
    }
    return true;
}

// Moves the values, which lie in the last cells, forward to their rows.
SHARED_INLINE void spread(DefinitionLevels levels, size_t rows, const char *values, size_t size,
                          uint64_t missing, char *cells) {
    uint32_t batch[BATCH];
    for (size_t done = 0; done < rows; done += BATCH) {
        const size_t part = MIN_OF(rows - done, BATCH);
        if (!next_levels(&levels, part, batch))
            return;
        for (size_t i = 0; i < part; i++, cells += size) {
            const bool has_value = batch[i] == levels.defined;
            memmove(cells, has_value ? values : (const char *)&missing, size);
            values += has_value * size;
        }
    }
}

static bool decode_rows(ValueDecoder *decoder, const ParquetPage *page, CellType type, char *cells,
                        bool *needs_missing, Error *error) {
    ByteCursor body = {.rest = page->body};
    DefinitionLevels levels = {0};
    size_t count = page->count;
    if (decoder->field->defined_level > 0) {
        levels = take_levels(page, decoder->field->defined_level, &body);
        if (body.failed || !count_values(levels, page->count, &count))
            return error_set(error, "a page's record of its nulls is damaged");
    }
    const bool has_nulls = count < page->count;
    *needs_missing = has_nulls && type.kind != CELL_FLOAT && type.kind != CELL_TIME;
    char *values = cells + (page->count - count) * type.size;
    if (*needs_missing || !values_decode(decoder, page->encoding, body.rest, count, values, error))
        return *needs_missing;
    if (has_nulls && type.size == 8)
        spread(levels, page->count, values, 8, missing_cell_bits(type), cells);
    else if (has_nulls && type.size == 4)
        spread(levels, page->count, values, 4, missing_cell_bits(type), cells);
    else if (has_nulls)
        spread(levels, page->count, values, type.size, missing_cell_bits(type), cells);
    return true;
}

bool chunk_decode(ChunkInput input, ValueDecoder decoder, CellType type, char *cells,
                  bool *needs_missing, Error *error) {
    const ColumnChunk *chunk = input.chunk;
    ByteCursor pages = pages_of(input);
    const char *unreleased = pages.rest.data;
    *needs_missing = false;
    for (uint64_t done = 0; done < chunk->rows && !*needs_missing;) {
        ParquetPage page;
        if (!take_page_within(&pages, chunk->rows - done, &page, error))
            return false;
        if (page.type == PAGE_DICTIONARY) {
            if (done > 0)
                return error_set(error, "the pages are damaged: a dictionary follows some rows");
            if (!page_decompress(&page, chunk->codec, &decoder.buffers->dictionary_page, error) ||
                !values_set_dictionary(&decoder, &page, error))
                return false;
        } else if (page_has_rows(&page) && page.count > 0) {
            if (!page_decompress(&page, chunk->codec, &decoder.buffers->page, error) ||
                !decode_rows(&decoder, &page, type, cells + done * type.size, needs_missing, error))
                return false;
            done += page.count;
        }
        if (pages.rest.data - unreleased >= RELEASE_STEP || done == chunk->rows) {
            source_release(input.source, bytes_between(unreleased, pages.rest.data));
            unreleased = pages.rest.data;
        }
    }
    return true;
}
