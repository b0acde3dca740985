// Thrift's compact protocol, in which Parquet writes its footer and page headers. A field of
// another type than the one asked for fails the cursor.
#pragma once

#include "formats/io/byte_cursor.h"

typedef struct {
    uint16_t id;
    uint8_t type;
} ThriftField;

// Moves to a structure's next field, which must then be read or skipped. `field` starts as zeros.
bool thrift_next(ByteCursor *cursor, ThriftField *field);

void thrift_skip(ByteCursor *cursor, ThriftField field);
int64_t thrift_integer(ByteCursor *cursor, ThriftField field); // or a boolean
Bytes thrift_text(ByteCursor *cursor, ThriftField field);

// Whether the field is a structure, whose own fields follow.
bool thrift_enter(ByteCursor *cursor, ThriftField field);

// The length of a list of structures, which follow.
uint64_t thrift_enter_list(ByteCursor *cursor, ThriftField field);

enum { THRIFT_MOST_INTEGERS = 12 };

// Reads a whole structure, and stores each of its integers and booleans under its field's id.
void thrift_integers(ByteCursor *cursor, ThriftField field, int64_t values[THRIFT_MOST_INTEGERS]);
