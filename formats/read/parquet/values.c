#include "formats/read/parquet/values.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/io/utf8.h"
#include "formats/read/parquet/encodings.h"
#include "formats/read/parquet/geometry.h"
#include "formats/read/text/date.h"

enum { BATCH = 1024, NOT_YET_LABELLED = -1 };

// Labels are numbered as rows first use them, and a dictionary may hold texts that none uses.
typedef struct {
    Bytes value;
    int32_t label;
} DictionaryText;

void page_buffers_free(PageBuffers *buffers) {
    free(buffers->page.data);
    free(buffers->dictionary_page.data);
    free(buffers->dictionary.data);
    free(buffers->unpacked.data);
    free(buffers->text.data);
    free(buffers->digits.data);
}

static bool damaged(Error *error) {
    return error_set(error, "a page's values are damaged");
}

static double big_endian_number(Bytes value) {
    long double number = value.size > 0 && (value.data[0] & 0x80) ? -1 : 0;
    for (size_t i = 0; i < value.size; i++)
        number = number * 256 + (uint8_t)value.data[i];
    return (double)number;
}

static double julian_nanoseconds(Bytes value) {
    enum { DAY_OF_1970 = 2440588 };
    const long double within = cell_number((CellType){CELL_SIGNED, 8, false}, value.data);
    const long double day = cell_number((CellType){CELL_SIGNED, 4, false}, value.data + 8);
    return (double)((day - DAY_OF_1970) * 86400e9 + within);
}

static double number_of(const ValueDecoder *decoder, Bytes value) {
    const ParquetField *field = decoder->field;
    if (field->meaning == VALUES_BIG_ENDIAN)
        return big_endian_number(value) / field->divisor;
    const double number = field->meaning == VALUES_JULIAN_TIME
                              ? julian_nanoseconds(value)
                              : cell_number(field->cell, value.data) / field->divisor;
    if (field->date_unit == decoder->date_unit)
        return number;
    return date_from_seconds(decoder->date_unit, date_to_seconds(field->date_unit, number));
}

// Bytes that are no text, such as a UUID's, are labelled by their hexadecimal digits.
static bool label_of(ValueDecoder *decoder, Bytes value, int32_t *label, Error *error) {
    if (decoder->field->meaning != VALUES_TEXT)
        return label_of_number(decoder->labels, decoder->field->cell, value.data, label, error);
    uint32_t known = 0;
    if (labels_find(decoder->labels, value, &known)) {
        *label = (int32_t)known;
        return true;
    }
    if (memchr(value.data, '\0', value.size) || !utf8_is_valid(value)) {
        PageBuffer *digits = &decoder->buffers->digits;
        if (!page_buffer_fit(digits, 2 * value.size, error))
            return false;
        for (size_t i = 0; i < 2 * value.size; i++)
            digits->data[i] =
                "0123456789abcdef"[(uint8_t)value.data[i / 2] >> (i % 2 ? 0 : 4) & 15];
        value = (Bytes){digits->data, 2 * value.size};
    }
    return label_of_text(decoder->labels, value, label, error);
}

static bool store_value(ValueDecoder *decoder, Bytes value, char *cell, Error *error) {
    if (decoder->storage == STORE_AS_LABELS)
        return label_of(decoder, value, (int32_t *)cell, error);
    if (decoder->field->meaning == VALUES_POINTS)
        return wkb_point_coordinate(value, decoder->field->axis, (double *)cell) ||
               error_set(error, "it holds a shape that is no point: save the shapes' centroids, "
                                "or name other columns with -x and -y");
    if (decoder->storage == STORE_AS_DOUBLES)
        *(double *)cell = number_of(decoder, value);
    else
        memcpy(cell, value.data, value.size);
    return true;
}

// Values of a fixed width, one after another.
static bool store_values(ValueDecoder *decoder, const char *values, size_t count, char *cells,
                         Error *error) {
    const size_t width = decoder->field->width;
    if (decoder->storage == STORE_AS_WRITTEN) {
        if (values != cells)
            memcpy(cells, values, count * width);
        return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!store_value(decoder, (Bytes){values + i * width, width},
                         cells + i * decoder->cell_size, error))
            return false;
    return true;
}

// Where values of a fixed width are put before store_values(); NULL on failure.
static char *unpacking_place(ValueDecoder *decoder, size_t count, char *cells, Error *error) {
    PageBuffer *unpacked = &decoder->buffers->unpacked;
    if (decoder->storage == STORE_AS_WRITTEN)
        return cells;
    return page_buffer_fit(unpacked, count * decoder->field->width, error) ? unpacked->data : NULL;
}

static Bytes take_plain_value(ByteCursor *cursor, size_t width) {
    return take_span(cursor, width > 0 ? width : take_little_endian(cursor, 4));
}

static bool decode_booleans(ValueDecoder *decoder, int64_t encoding, ByteCursor *cursor,
                            size_t count, char *cells, Error *error) {
    const bool is_plain = encoding == ENCODING_PLAIN;
    const Bytes bits =
        take_span(cursor, is_plain ? DIVIDE_UP(count, 8) : take_little_endian(cursor, 4));
    RunDecoder runs = run_decoder_start(bits, 1);
    for (size_t done = 0; done < count; done += BATCH) {
        const size_t part = MIN_OF(count - done, BATCH);
        uint32_t repeated[BATCH];
        char values[BATCH];
        if (cursor->failed || (!is_plain && !run_decoder_take(&runs, part, repeated)))
            return damaged(error);
        for (size_t i = 0; i < part; i++)
            values[i] = (char)(is_plain ? (uint8_t)bits.data[(done + i) / 8] >> i % 8 & 1
                                        : repeated[i] != 0);
        if (!store_values(decoder, values, part, cells + done * decoder->cell_size, error))
            return false;
    }
    return true;
}

static bool decode_plain(ValueDecoder *decoder, ByteCursor *cursor, size_t count, char *cells,
                         Error *error) {
    const size_t width = decoder->field->width;
    if (decoder->field->physical == PHYSICAL_BOOLEAN)
        return decode_booleans(decoder, ENCODING_PLAIN, cursor, count, cells, error);
    if (width > 0)
        return count * width <= cursor->rest.size
                   ? store_values(decoder, cursor->rest.data, count, cells, error)
                   : damaged(error);
    for (size_t i = 0; i < count; i++) {
        const Bytes value = take_plain_value(cursor, 0);
        if (cursor->failed)
            return damaged(error);
        if (!store_value(decoder, value, cells + i * decoder->cell_size, error))
            return false;
    }
    return true;
}

static bool decode_byte_streams(ValueDecoder *decoder, Bytes streams, size_t count, char *cells,
                                Error *error) {
    const size_t width = decoder->field->width;
    if (streams.size != count * width)
        return damaged(error);
    char *values = unpacking_place(decoder, count, cells, error);
    if (values)
        byte_streams_join(streams.data, count, width, values);
    return values && store_values(decoder, values, count, cells, error);
}

static bool decode_delta_integers(ValueDecoder *decoder, ByteCursor *cursor, size_t count,
                                  char *cells, Error *error) {
    char *values = unpacking_place(decoder, count, cells, error);
    if (!values)
        return false;
    deltas_decode(cursor, count, decoder->field->width, values);
    return cursor->failed ? damaged(error) : store_values(decoder, values, count, cells, error);
}

// With `has_prefixes`, each value starts with some bytes of the one before it.
static bool decode_delta_bytes(ValueDecoder *decoder, bool has_prefixes, ByteCursor *cursor,
                               size_t count, char *cells, Error *error) {
    PageBuffers *buffers = decoder->buffers;
    if (!page_buffer_fit(&buffers->unpacked, 2 * count * sizeof(uint32_t), error))
        return false;
    uint32_t *prefix_sizes = (uint32_t *)buffers->unpacked.data, *sizes = prefix_sizes + count;
    if (has_prefixes)
        deltas_decode(cursor, count, sizeof *sizes, (char *)prefix_sizes);
    deltas_decode(cursor, count, sizeof *sizes, (char *)sizes);
    if (!page_buffer_fit(&buffers->text, cursor->rest.size, error))
        return false;
    Bytes value = {buffers->text.data, 0};
    for (size_t i = 0; i < count && !cursor->failed; i++) {
        const size_t kept = has_prefixes ? prefix_sizes[i] : 0, width = decoder->field->width;
        const Bytes suffix = take_span(cursor, sizes[i]);
        if (kept > value.size || (width > 0 && kept + suffix.size != width))
            return damaged(error);
        memcpy(buffers->text.data + kept, suffix.data, suffix.size);
        value.size = kept + suffix.size;
        if (!store_value(decoder, value, cells + i * decoder->cell_size, error))
            return false;
    }
    return !cursor->failed || damaged(error);
}

bool values_set_dictionary(ValueDecoder *decoder, const ParquetPage *page, Error *error) {
    const size_t width = decoder->field->width;
    const bool is_text = decoder->storage == STORE_AS_LABELS;
    PageBuffer *dictionary = &decoder->buffers->dictionary;
    ByteCursor cursor = {.rest = page->body};
    if ((page->encoding != ENCODING_PLAIN && page->encoding != ENCODING_PLAIN_DICTIONARY) ||
        page->count * (width > 0 ? width : sizeof(uint32_t)) > page->body.size)
        return damaged(error);
    if (!page_buffer_fit(dictionary,
                         page->count * (is_text ? sizeof(DictionaryText) : decoder->cell_size),
                         error))
        return false;
    decoder->dictionary_count = page->count;
    if (!is_text)
        return decode_plain(decoder, &cursor, page->count, dictionary->data, error);
    for (size_t i = 0; i < page->count; i++)
        ((DictionaryText *)dictionary->data)[i] =
            (DictionaryText){take_plain_value(&cursor, width), NOT_YET_LABELLED};
    return !cursor.failed || damaged(error);
}

static bool look_up_texts(ValueDecoder *decoder, const uint32_t *indices, size_t count,
                          int32_t *labels, Error *error) {
    for (size_t i = 0; i < count; i++) {
        DictionaryText *text = (DictionaryText *)decoder->buffers->dictionary.data + indices[i];
        if (text->label == NOT_YET_LABELLED && !label_of(decoder, text->value, &text->label, error))
            return false;
        labels[i] = text->label;
    }
    return true;
}

SHARED_INLINE void look_up(const char *dictionary, size_t size, const uint32_t *indices,
                           size_t count, char *cells) {
    for (size_t i = 0; i < count; i++)
        memcpy(cells + i * size, dictionary + indices[i] * size, size);
}

static bool decode_indices(ValueDecoder *decoder, ByteCursor *cursor, size_t count, char *cells,
                           Error *error) {
    const unsigned width = (unsigned)take_little_endian(cursor, 1);
    RunDecoder runs = run_decoder_start(cursor->rest, width);
    const char *dictionary = decoder->buffers->dictionary.data;
    const size_t size = decoder->cell_size;
    for (size_t done = 0; done < count; done += BATCH, cells += BATCH * size) {
        const size_t part = MIN_OF(count - done, BATCH);
        uint32_t indices[BATCH], highest = 0;
        if (!run_decoder_take(&runs, part, indices))
            return damaged(error);
        for (size_t i = 0; i < part; i++)
            highest = MAX_OF(highest, indices[i]);
        if (highest >= decoder->dictionary_count)
            return damaged(error);
        if (decoder->storage == STORE_AS_LABELS) {
            if (!look_up_texts(decoder, indices, part, (int32_t *)cells, error))
                return false;
        } else if (size == 8) {
            look_up(dictionary, 8, indices, part, cells);
        } else if (size == 4) {
            look_up(dictionary, 4, indices, part, cells);
        } else {
            look_up(dictionary, size, indices, part, cells);
        }
    }
    return true;
}

bool values_decode(ValueDecoder *decoder, int64_t encoding, Bytes encoded, size_t count,
                   char *cells, Error *error) {
    const PhysicalType type = decoder->field->physical;
    ByteCursor cursor = {.rest = encoded};
    if (count == 0)
        return true;
    if (encoding == ENCODING_PLAIN)
        return decode_plain(decoder, &cursor, count, cells, error);
    if (encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RLE_DICTIONARY)
        return decode_indices(decoder, &cursor, count, cells, error);
    if (encoding == ENCODING_RLE && type == PHYSICAL_BOOLEAN)
        return decode_booleans(decoder, encoding, &cursor, count, cells, error);
    if (encoding == ENCODING_DELTA_BINARY_PACKED &&
        (type == PHYSICAL_INT32 || type == PHYSICAL_INT64))
        return decode_delta_integers(decoder, &cursor, count, cells, error);
    if ((encoding == ENCODING_DELTA_LENGTH_BYTE_ARRAY || encoding == ENCODING_DELTA_BYTE_ARRAY) &&
        type >= PHYSICAL_BYTE_ARRAY)
        return decode_delta_bytes(decoder, encoding == ENCODING_DELTA_BYTE_ARRAY, &cursor, count,
                                  cells, error);
    if (encoding == ENCODING_BYTE_STREAM_SPLIT && decoder->field->width > 0)
        return decode_byte_streams(decoder, encoded, count, cells, error);
    return error_set(error,
                     "a page has encoding number %" PRId64 ", which is not read for its type: "
                     "save the file again with the default encodings",
                     encoding);
}
