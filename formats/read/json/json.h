// Walks JSON a token at a time as it arrives, keeping track of the line, the column and the path.
//
// This is for data and for a scene's long arrays, which would be many times their size as a tree.
// A scene's small values go to cJSON: see json_tree.h.
#pragma once

#include "formats/io/source.h"

enum { JSON_MAX_DEPTH = 64, JSON_KEY_SIZE = 64, JSON_PATH_SIZE = 256, JSON_END = -1 };

#define JSON_TOO_DEEP "nested deeper than the limit of 64 levels"
#define JSON_CUT_SHORT "the input ends inside this value; is it cut short?"
#define JSON_UNCLOSED_STRING "expected a closing quote, not a control character"
#define JSON_HOLDS_ZERO "a string may not hold the character 0"
#define JSON_INVALID "expected valid JSON; check the commas, quotes, brackets and backslashes"

typedef struct {
    uint64_t line, column; // from 1; a column is a byte
} JsonPosition;

// Where a value is, for a message that comes after the walk has moved on.
typedef struct {
    const char *name;
    JsonPosition position;
    char path[JSON_PATH_SIZE];
} JsonPlace;

typedef struct {
    bool is_array;
    uint64_t count;          // of the members reached so far
    char key[JSON_KEY_SIZE]; // of the latest; a longer one is cut short
} JsonLevel;

// The first failure is final: it stays in `error`, and no call succeeds after it.
typedef struct {
    Source *source;
    Error *error;
    bool failed;
    bool is_unreadable;           // the failure is the source's, not a fault in the JSON
    bool keeps_bytes;             // set it to look ahead: the source is then never consumed
    const char *start, *at, *end; // the source's window, and the position in it
    uint64_t start_offset, line_offset, line;
    JsonPosition token; // where json_peek() last stopped
    JsonPosition key;   // where the latest key starts
    size_t key_size;    // its bytes, before it is cut short
    size_t depth;
    JsonLevel levels[JSON_MAX_DEPTH];
    char *decoded; // the latest string that had escapes
    size_t decoded_capacity;
    char *long_key; // the latest key that was cut short
} Json;

// Borrows the source. Set `error` before each use.
void json_start(Json *json, Source *source);
void json_finish(Json *json);

// Skips white space, and returns the next byte or JSON_END.
int json_peek(Json *json);

// The first byte that is no white space, from `distance` past the position on, or JSON_END.
int json_peek_at(Json *json, size_t distance);

// The byte `distance` past the position, or JSON_END. Pointers into the window become invalid.
int json_byte(Json *json, size_t distance);

// Moves past `size` bytes that json_byte() has shown.
void json_pass(Json *json, size_t size);

// Steps into the array or object at hand, which must start with `opener`.
bool json_enter(Json *json, char opener, const char *expected) MUST_CHECK;

// Moves to the value of the next member. False after stepping out past the last, or on failure.
bool json_next(Json *json) MUST_CHECK;

static inline const char *json_key(const Json *json) {
    return json->levels[json->depth - 1].key;
}

// The latest key, however long. Call it before reading the key's value.
static inline Bytes json_whole_key(const Json *json) {
    return (Bytes){json->key_size < JSON_KEY_SIZE ? json_key(json) : json->long_key,
                   json->key_size};
}

// How many bytes have been passed.
static inline uint64_t json_offset(const Json *json) {
    return json->start_offset + (uint64_t)(json->at - json->start);
}

typedef enum { JSON_NULL, JSON_NUMBER, JSON_TEXT } JsonKind;

typedef struct {
    JsonKind kind; // true and false are text
    double number; // NaN unless it is one
    Bytes text;    // as it is written, or decoded from a string; valid until the next call
} JsonScalar;

// Any value but an array or an object. Takes NaN and Infinity too, which Python writes, and
// replaces the character 0 in a string.
bool json_scalar(Json *json, JsonScalar *value) MUST_CHECK;

// Passes over any value, and fails if that would go beyond `last_offset`.
bool json_skip(Json *json, uint64_t last_offset) MUST_CHECK;

// Refuses a number too large for a double.
bool json_number(Json *json, const char *expected, double *number) MUST_CHECK;

// `text` is valid until the next call.
bool json_string(Json *json, const char *expected, Bytes *text) MUST_CHECK;

// Passes over a null if one is at hand.
bool json_skip_null(Json *json);

// The current path, at `position`.
JsonPlace json_place(const Json *json, JsonPosition position);

// Adds ".key" or, where `key` is NULL, "[index]".
void json_place_descend(JsonPlace *place, const char *key, uint64_t index);

// Puts "name:line:column: path: " before the message. A scene's fault is never a usage error.
void json_place_locate_error(const JsonPlace *place, Error *error);

// Fails with the message that is already in `error`.
void json_locate_error(Json *json, JsonPosition position);
void json_set_error(Json *json, JsonPosition position, const char *format, ...) PRINTF_LIKE(3);
// "expected <this>, not <what is at hand>"
void json_set_expected(Json *json, const char *expected);

// Like error_set(), each yields false.
#define json_fail(json, ...) (json_set_error(json, (json)->token, __VA_ARGS__), error_failed())
#define json_fail_at(json, position, ...)                                                          \
    (json_set_error(json, position, __VA_ARGS__), error_failed())
#define json_expected(json, expected) (json_set_expected(json, expected), error_failed())
#define json_place_fail(place, error, ...)                                                         \
    (error_format(error, false, __VA_ARGS__), json_place_locate_error(place, error), error_failed())
