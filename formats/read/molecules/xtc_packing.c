#include "formats/read/molecules/xtc_packing.h"

#include "kernels/core/api.h"

enum { AXES = 3, FEWEST_STEP_BITS = 9, MOST_STEP_BITS = 72, MOST_BITS_AT_ONCE = 56 };

// How many values a small step has along an axis, for each number of bits. Each is about the cube
// root of 2^bits, but the format fixes them, with its irregularities such as 5060 and 524287.
static const uint32_t STEP_SIZES[MOST_STEP_BITS - FEWEST_STEP_BITS + 1] = {
    8,       10,       12,       16,      20,      25,      32,      40,      50,      64,
    80,      101,      128,      161,     203,     256,     322,     406,     512,     645,
    812,     1024,     1290,     1625,    2048,    2580,    3250,    4096,    5060,    6501,
    8192,    10321,    13003,    16384,   20642,   26007,   32768,   41285,   52015,   65536,
    82570,   104031,   131072,   165140,  208063,  262144,  330280,  416127,  524287,  660561,
    832255,  1048576,  1321122,  1664510, 2097152, 2642245, 3329021, 4194304, 5284491, 6658042,
    8388607, 10568983, 13316085, 16777216};

__extension__ typedef unsigned __int128 Wide;

// The highest bit of each byte comes first. Past the end, all bits are zero.
typedef struct {
    Bytes bytes;
    uint64_t position;
} BitReader;

// The next MOST_BITS_AT_ONCE bits or more, at the top of a word.
static inline uint64_t peek_bits(const BitReader *reader) {
    const size_t at = reader->position / 8;
    uint64_t word = 0;
    if (at + sizeof word <= reader->bytes.size)
        memcpy(&word, reader->bytes.data + at, sizeof word);
    else
        for (size_t i = at; i < reader->bytes.size; i++)
            word |= (uint64_t)(uint8_t)reader->bytes.data[i] << 8 * (i - at);
    return __builtin_bswap64(word) << reader->position % 8;
}

static inline uint64_t take_bits(BitReader *reader, unsigned count) {
    const uint64_t bits = peek_bits(reader) >> (64 - count);
    reader->position += count;
    return bits;
}

// A number whose lowest byte comes first, and whose highest has only the bits that remain.
static inline uint64_t take_number(BitReader *reader, unsigned count) {
    const uint64_t bytes = __builtin_bswap64(peek_bits(reader));
    const unsigned whole = count / 8 * 8;
    reader->position += count;
    return (bytes & ((UINT64_C(1) << whole) - 1)) | (bytes >> whole & 0xFF) >> (8 - count % 8)
                                                                                   << whole;
}

// Three values that are the digits of one number, in the mixed radix of `sizes`.
static inline void take_triple(BitReader *reader, unsigned bits, const uint32_t *sizes,
                               uint32_t *values) {
    uint64_t rest = take_number(reader, MIN_OF(bits, MOST_BITS_AT_ONCE));
    if (bits <= 32) { // many processors divide these several times quicker
        const uint32_t upper = (uint32_t)rest / sizes[2];
        values[2] = (uint32_t)rest % sizes[2];
        values[1] = upper % sizes[1];
        values[0] = upper / sizes[1];
        return;
    }
    Wide upper = rest / sizes[2];
    values[2] = (uint32_t)(rest % sizes[2]);
    if (bits > MOST_BITS_AT_ONCE) {
        const Wide whole =
            (Wide)take_number(reader, bits - MOST_BITS_AT_ONCE) << MOST_BITS_AT_ONCE | rest;
        upper = whole / sizes[2];
        values[2] = (uint32_t)(whole % sizes[2]);
    }
    rest = (uint64_t)upper;
    values[1] = (uint32_t)(rest % sizes[1]);
    values[0] = (uint32_t)(rest / sizes[1]);
}

static unsigned bit_length(Wide number) {
    unsigned length = 0;
    for (; number > 0; number >>= 1)
        length++;
    return length;
}

// How a position within the bounds is written.
typedef struct {
    uint32_t sizes[AXES];
    unsigned bits; // of all three as one number, or 0 where each has its own
    unsigned own_bits[AXES];
} PositionCode;

static bool choose_code(const XtcPacking *packing, PositionCode *code) {
    Wide product = 1;
    bool is_large = false;
    for (size_t axis = 0; axis < AXES; axis++) {
        const int64_t size = (int64_t)packing->highest[axis] - packing->lowest[axis] + 1;
        if (size <= 0 || size > UINT32_MAX)
            return false;
        code->sizes[axis] = (uint32_t)size;
        code->own_bits[axis] = bit_length(code->sizes[axis]);
        product *= code->sizes[axis];
        is_large |= size > 0xFFFFFF;
    }
    code->bits = is_large ? 0 : bit_length(product);
    return true;
}

typedef struct {
    float *axes[AXES];
    uint32_t lowest[AXES], sizes[AXES];
    float unit;
    bool is_outside;
} AtomWriter;

// The position is counted from the lowest corner.
static inline void write_atom(AtomWriter *writer, uint64_t atom, const uint32_t *position) {
#pragma GCC unroll 3
    for (size_t axis = 0; axis < AXES; axis++) {
        writer->is_outside |= position[axis] >= writer->sizes[axis];
        writer->axes[axis][atom] =
            (float)(int32_t)(position[axis] + writer->lowest[axis]) * writer->unit;
    }
}

bool xtc_unpack(const XtcPacking *packing, uint64_t atoms, float *const axes[3]) {
    PositionCode code;
    if (!choose_code(packing, &code))
        return false;
    AtomWriter writer = {.unit = (float)(1 / (double)packing->precision)};
    for (size_t axis = 0; axis < AXES; axis++) {
        writer.axes[axis] = axes[axis];
        writer.lowest[axis] = (uint32_t)packing->lowest[axis];
        writer.sizes[axis] = code.sizes[axis];
    }
    BitReader reader = {packing->bits, 0};
    uint32_t step_bits = packing->step_bits, run = 0;
    for (uint64_t atom = 0; atom < atoms; atom += 1 + run) {
        uint32_t position[AXES], change = 1;
        if (code.bits > 0)
            take_triple(&reader, code.bits, code.sizes, position);
        else
            for (size_t axis = 0; axis < AXES; axis++)
                position[axis] = (uint32_t)take_bits(&reader, code.own_bits[axis]);
        if (take_bits(&reader, 1)) { // a new length of run, and one bit less or more after it
            const uint32_t both = (uint32_t)take_bits(&reader, 5);
            run = both / 3;
            change = both % 3;
        }
        if (run >= atoms - atom || reader.position > 8 * reader.bytes.size ||
            (run > 0 && (step_bits < FEWEST_STEP_BITS || step_bits > MOST_STEP_BITS)))
            return false;
        // The first two atoms of a group change places, which puts a water's oxygen in the middle.
        write_atom(&writer, atom + (run > 0), position);
        for (uint32_t i = 0; i < run; i++) {
            const uint32_t size = STEP_SIZES[step_bits - FEWEST_STEP_BITS];
            uint32_t step[AXES];
            take_triple(&reader, step_bits, (uint32_t[]){size, size, size}, step);
            for (size_t axis = 0; axis < AXES; axis++)
                position[axis] += step[axis] - size / 2;
            write_atom(&writer, atom + i + (i > 0), position);
        }
        step_bits += change - 1;
    }
    return !writer.is_outside && (reader.position + 7) / 8 == reader.bytes.size;
}
