// Random .npy arrays, written with none of circler's own code.
#include <math.h>
#include <string.h>

#include "tests/cmd/crossings/grammar.h"

enum { MOST_FIELDS = 8, HEADER_ALIGNMENT = 64, PREAMBLE_SIZE = 10 };

typedef struct {
    char kind; // NumPy's letter
    unsigned size;
    bool is_big_endian;
} NumpyType;

// The floats come first. They are repeated because most arrays hold them.
static const NumpyType NUMBER_TYPES[] = {
    {'f', 4, false}, {'f', 8, false}, {'f', 4, false}, {'f', 8, false}, {'f', 2, false},
    {'i', 1, false}, {'i', 2, false}, {'i', 4, false}, {'i', 8, false}, {'u', 1, false},
    {'u', 2, false}, {'u', 4, false}, {'u', 8, false}, {'b', 1, false},
};
enum { WIDE_FLOAT_TYPES = 4, FLOAT_TYPES = 5 };

static NumpyType random_type(Random *random, size_t among) {
    NumpyType type = NUMBER_TYPES[random_below(random, among)];
    type.is_big_endian = random_below(random, 3) == 0;
    return type;
}

static const char *type_text(NumpyType type) {
    const int order = type.size == 1 || type.kind == 'S' ? '|' : type.is_big_endian ? '>' : '<';
    return test_text("'%c%c%u'", order, type.kind, type.kind == 'U' ? type.size / 4 : type.size);
}

// Floats lie between 0 and 1, and a few are not finite.
static uint64_t random_float_bits(Random *random, unsigned size) {
    static const double NOT_FINITE[] = {NAN, INFINITY, -INFINITY};
    static const uint64_t NOT_FINITE_HALVES[] = {0x7E00, 0x7C00, 0xFC00};
    const uint64_t odd = random_below(random, 400);
    const bool is_finite = odd >= COUNT_OF(NOT_FINITE);
    if (size == 2)
        return is_finite ? 0x3000 + random_below(random, 0xC00) : NOT_FINITE_HALVES[odd];
    const union {
        double value;
        uint64_t bits;
    } wide = {is_finite ? random_between(random, 0, 1) : NOT_FINITE[odd]};
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)wide.value};
    return size == 4 ? narrow.bits : wide.bits;
}

static uint64_t random_element_bits(Random *random, NumpyType type) {
    const uint64_t span = type.size == 1 ? 250 : 60000;
    switch (type.kind) {
    case 'f':
        return random_float_bits(random, type.size);
    case 'i':
        return random_below(random, span) - span / 2;
    case 'u':
        return random_below(random, span);
    case 'b':
        return random_below(random, 2);
    default:
        return 'A' + random_below(random, 3);
    }
}

static void write_element(FILE *out, Random *random, NumpyType type) {
    const uint64_t bits = random_element_bits(random, type);
    uint8_t bytes[sizeof bits];
    for (unsigned i = 0; i < type.size; i++)
        bytes[type.is_big_endian ? type.size - 1 - i : i] = (uint8_t)(bits >> 8 * i);
    assert_int_equal(fwrite(bytes, 1, type.size, out), type.size);
}

// A row's elements, and how the header describes them.
typedef struct {
    NumpyType types[MOST_FIELDS];
    size_t count;
    const char *description, *last_axis;
} NumpyRow;

static NumpyRow structured_row(Random *random) {
    static const char *const NAMES[MOST_FIELDS] = {"x", "y", "vx", "vy", "z", "mass", "id", "kind"};
    NumpyRow row = {.count = MOST_FIELDS, .description = "", .last_axis = ""};
    for (size_t i = 0; i < MOST_FIELDS; i++) {
        row.types[i] = random_type(random, i < 5 ? FLOAT_TYPES : COUNT_OF(NUMBER_TYPES));
        if (strcmp(NAMES[i], "kind") == 0)
            row.types[i] = random_below(random, 2)
                               ? (NumpyType){'S', 2, false}
                               : (NumpyType){'U', 4, row.types[i].is_big_endian};
        row.description =
            test_text("%s('%s', %s), ", row.description, NAMES[i], type_text(row.types[i]));
    }
    row.description = test_text("[%s]", row.description);
    return row;
}

static NumpyRow complex_row(Random *random) {
    const NumpyType part = random_type(random, WIDE_FLOAT_TYPES);
    const NumpyType whole = {'c', 2 * part.size, part.is_big_endian};
    return (NumpyRow){{part, part}, 2, type_text(whole), ""};
}

// Without the last type, since flags are not taken for coordinates.
static NumpyRow plain_row(Random *random) {
    const NumpyType type = random_type(random, COUNT_OF(NUMBER_TYPES) - 1);
    return (NumpyRow){{type, type, type, type}, 4, type_text(type), " 4"};
}

void write_random_npy(FILE *out, Random *random, const char *layout, size_t frames, size_t rows) {
    const NumpyRow row = strcmp(layout, "structured") == 0 ? structured_row(random)
                         : strcmp(layout, "complex") == 0  ? complex_row(random)
                                                           : plain_row(random);
    // The values are independent, so the same bytes serve for either memory order.
    const char *header =
        test_text("{'descr': %s, 'fortran_order': %s, 'shape': (%s%zu,%s), }", row.description,
                  random_below(random, 3) == 0 ? "True" : "False",
                  frames > 1 ? test_text("%zu, ", frames) : "", rows, row.last_axis);
    const int size =
        (int)((PREAMBLE_SIZE + strlen(header)) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT -
        PREAMBLE_SIZE;
    assert_true(
        fprintf(out, "\x93NUMPY\1%c%c%c%-*s\n", 0, size & 0xFF, size >> 8, size - 1, header) > 0);
    for (size_t i = 0; i < frames * rows * row.count; i++)
        write_element(out, random, row.types[i % row.count]);
}
