// Parquet's packed integers. Damage fails the cursor that they are read from.
#pragma once

#include "formats/io/byte_cursor.h"

// Runs of one repeated value and of bit-packed values: levels, booleans and dictionary indices.
typedef struct {
    ByteCursor cursor;
    unsigned width; // in bits, at most 32
    uint64_t left;  // in the current run
    bool is_packed;
    uint32_t repeated;
    Bytes packed;
    uint64_t bit;
} RunDecoder;

RunDecoder run_decoder_start(Bytes bytes, unsigned width);
bool run_decoder_take(RunDecoder *runs, size_t count, uint32_t *values);

// Whether the bytes start with one run of at least `count` times the value.
bool runs_start_with(RunDecoder runs, uint32_t value, uint64_t count);

// DELTA_BINARY_PACKED: `count` integers, of which the low `size` bytes are stored, 4 or 8.
void deltas_decode(ByteCursor *cursor, size_t count, size_t size, char *values);

// BYTE_STREAM_SPLIT: `size` streams of `count` bytes, each of which holds one byte of every value.
void byte_streams_join(const char *streams, size_t count, size_t size, char *values);
