#include "formats/read/parquet/thrift.h"

enum {
    TYPE_STOP,
    TYPE_TRUE,
    TYPE_FALSE,
    TYPE_BYTE,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_DOUBLE,
    TYPE_BINARY,
    TYPE_LIST,
    TYPE_SET,
    TYPE_MAP,
    TYPE_STRUCT,
    TYPE_UUID,
};

enum { DEEPEST_NESTING = 32, LONG_LIST = 15 };

static uint8_t take_byte(ByteCursor *cursor) {
    return (uint8_t)take_little_endian(cursor, 1);
}

bool thrift_next(ByteCursor *cursor, ThriftField *field) {
    const uint8_t byte = take_byte(cursor);
    field->type = byte & 0xF;
    if (field->type == TYPE_STOP)
        return false;
    field->id = (uint16_t)(byte >> 4 ? field->id + (byte >> 4) : take_zigzag(cursor));
    return !cursor->failed;
}

// Every item takes a byte or more, which bounds the loops over them.
static uint64_t checked_length(ByteCursor *cursor, uint64_t length) {
    return length <= cursor->rest.size ? length : byte_cursor_fail(cursor);
}

static uint64_t take_list_header(ByteCursor *cursor, uint8_t *item_type) {
    const uint8_t byte = take_byte(cursor);
    *item_type = byte & 0xF;
    return checked_length(cursor, byte >> 4 == LONG_LIST ? take_varint(cursor) : byte >> 4);
}

static void skip_value(ByteCursor *cursor, uint8_t type, unsigned depth);

// A field's type holds a boolean's value, but in a list or a map it is a byte.
static void skip_item(ByteCursor *cursor, uint8_t type, unsigned depth) {
    skip_value(cursor, type == TYPE_TRUE || type == TYPE_FALSE ? TYPE_BYTE : type, depth);
}

static void skip_container(ByteCursor *cursor, uint8_t type, unsigned depth) {
    if (type == TYPE_STRUCT) {
        for (ThriftField field = {0}; thrift_next(cursor, &field);)
            skip_value(cursor, field.type, depth);
    } else if (type == TYPE_MAP) {
        uint64_t left = checked_length(cursor, take_varint(cursor));
        for (const uint8_t types = left ? take_byte(cursor) : 0; left && !cursor->failed; left--) {
            skip_item(cursor, types >> 4, depth);
            skip_item(cursor, types & 0xF, depth);
        }
    } else {
        for (uint64_t left = take_list_header(cursor, &type); left && !cursor->failed; left--)
            skip_item(cursor, type, depth);
    }
}

static void skip_value(ByteCursor *cursor, uint8_t type, unsigned depth) {
    if (type >= TYPE_TRUE && type <= TYPE_I64)
        thrift_integer(cursor, (ThriftField){.type = type});
    else if (type == TYPE_DOUBLE || type == TYPE_UUID)
        take_span(cursor, type == TYPE_DOUBLE ? 8 : 16);
    else if (type == TYPE_BINARY)
        take_span(cursor, take_varint(cursor));
    else if (type >= TYPE_LIST && type <= TYPE_STRUCT && depth < DEEPEST_NESTING)
        skip_container(cursor, type, depth + 1);
    else
        byte_cursor_fail(cursor);
}

void thrift_skip(ByteCursor *cursor, ThriftField field) {
    skip_value(cursor, field.type, 0);
}

int64_t thrift_integer(ByteCursor *cursor, ThriftField field) {
    if (field.type == TYPE_TRUE || field.type == TYPE_FALSE)
        return field.type == TYPE_TRUE;
    if (field.type == TYPE_BYTE)
        return take_byte(cursor);
    return field.type <= TYPE_I64 ? take_zigzag(cursor) : byte_cursor_fail(cursor);
}

Bytes thrift_text(ByteCursor *cursor, ThriftField field) {
    return take_span(cursor,
                     field.type == TYPE_BINARY ? take_varint(cursor) : byte_cursor_fail(cursor));
}

bool thrift_enter(ByteCursor *cursor, ThriftField field) {
    return field.type == TYPE_STRUCT || byte_cursor_fail(cursor);
}

uint64_t thrift_enter_list(ByteCursor *cursor, ThriftField field) {
    uint8_t item_type = 0;
    const uint64_t length = take_list_header(cursor, &item_type);
    const bool fits = field.type == TYPE_LIST && (length == 0 || item_type == TYPE_STRUCT);
    return fits ? length : byte_cursor_fail(cursor);
}

void thrift_integers(ByteCursor *cursor, ThriftField field, int64_t values[THRIFT_MOST_INTEGERS]) {
    thrift_enter(cursor, field);
    for (ThriftField inner = {0}; thrift_next(cursor, &inner);)
        if (inner.id < THRIFT_MOST_INTEGERS && inner.type <= TYPE_I64)
            values[inner.id] = thrift_integer(cursor, inner);
        else
            thrift_skip(cursor, inner);
}
