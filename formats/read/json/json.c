#include "formats/read/json/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/io/utf8.h"
#include "formats/read/text/number.h"
#include "kernels/core/memory.h"

enum {
    LONGEST_NUMBER = 1100, // a double's exact decimal expansion is shorter
    RELEASE_EVERY = 1 << 20,
    LONGEST_STRING = 1 << 20,
    REPLACEMENT = 0xFFFD, // the character
    QUOTED_BYTES = 24,
};

static void look_at_window(Json *json) {
    const Bytes window = source_window(json->source);
    json->start = json->at = window.data ? window.data : "";
    json->end = json->start + window.size;
}

void json_start(Json *json, Source *source) {
    *json = (Json){.source = source, .line = 1};
    look_at_window(json);
}

void json_finish(Json *json) {
    free(json->decoded);
    free(json->long_key);
    json->decoded = json->long_key = NULL;
    json->decoded_capacity = 0;
}

// Consumes what lies behind the position, and asks for `size` bytes from there.
static void slide_window(Json *json, size_t size) {
    const size_t behind = (size_t)(json->at - json->start), kept = json->keeps_bytes ? behind : 0;
    source_consume(json->source, behind - kept);
    json->start_offset += behind - kept;
    if (!json->failed && !source_extend(json->source, kept + size, json->error))
        json->failed = json->is_unreadable = true;
    look_at_window(json);
    json->at += kept;
}

int json_byte(Json *json, size_t distance) {
    if (distance >= (size_t)(json->end - json->at))
        slide_window(json, distance + 1);
    return distance < (size_t)(json->end - json->at) ? (unsigned char)json->at[distance] : JSON_END;
}

static void begin_line(Json *json) {
    json->line++;
    json->line_offset = json_offset(json);
}

void json_pass(Json *json, size_t size) {
    const char *const end = json->at + size;
    for (const char *newline; (newline = memchr(json->at, '\n', (size_t)(end - json->at)));) {
        json->at = newline + 1;
        begin_line(json);
    }
    json->at = end;
    if (json->at - json->start > RELEASE_EVERY)
        slide_window(json, 0);
}

static bool is_space(int byte) {
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static int skip_space(Json *json) {
    int byte = json_byte(json, 0);
    for (; is_space(byte); byte = json_byte(json, 0)) {
        json->at++;
        if (byte == '\n')
            begin_line(json);
    }
    return byte;
}

// Between the tokens of bulk data there is seldom more than one space.
static inline int peek(Json *json) {
    if (json->at < json->end && *json->at == ' ')
        json->at++;
    const bool is_at_token = json->at != json->end && *json->at > ' ';
    return is_at_token ? *json->at : skip_space(json);
}

static inline JsonPosition position_of(const Json *json) {
    return (JsonPosition){json->line, json_offset(json) - json->line_offset + 1};
}

int json_peek(Json *json) {
    const int byte = peek(json);
    json->token = position_of(json);
    return byte;
}

int json_peek_at(Json *json, size_t distance) {
    while (is_space(json_byte(json, distance)))
        distance++;
    return json_byte(json, distance);
}

bool json_enter(Json *json, char opener, const char *expected) {
    if (json_peek(json) != opener)
        return json_expected(json, expected);
    if (json->depth == JSON_MAX_DEPTH)
        return json_fail(json, JSON_TOO_DEEP);
    if (json->at - json->start > RELEASE_EVERY)
        slide_window(json, 1);
    JsonLevel *level = &json->levels[json->depth++];
    level->is_array = opener == '[';
    level->count = 0;
    json->at++;
    return true;
}

// The length of the string at hand, quotes included, if it has no escape and is all in the window.
static inline size_t plain_string_size(const Json *json) {
    for (const char *at = json->at + 1; at < json->end; at++) {
        if (*at == '"')
            return (size_t)(at + 1 - json->at);
        if (*at == '\\' || (unsigned char)*at < ' ')
            break;
    }
    return 0;
}

// The value of the \u escape at `distance`, or -1 where there is none.
static int32_t unicode_escape_at(Json *json, size_t distance) {
    if (json_byte(json, distance) != '\\' || json_byte(json, distance + 1) != 'u')
        return -1;
    int32_t unit = 0;
    for (size_t i = 2; i < 6; i++) {
        const int digit = json_byte(json, distance + i);
        if (!isxdigit(digit))
            return -1;
        unit = unit * 16 + (isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10);
    }
    return unit;
}

// The character that the escape at `*distance` stands for, or -1 for a bad one. Moves past it.
static int32_t take_escape(Json *json, size_t *distance) {
    enum { HIGH = 0xD800, LOW = 0xDC00, SURROGATES = 0x400 };
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(LETTERS, json_byte(json, *distance + 1), sizeof LETTERS - 1);
    const int32_t first = letter ? MEANINGS[letter - LETTERS] : unicode_escape_at(json, *distance);
    *distance += letter ? 2 : 6;
    if (first < HIGH || first >= LOW + SURROGATES)
        return first;
    const int32_t second = first < LOW ? unicode_escape_at(json, *distance) : -1;
    if (second < LOW || second >= LOW + SURROGATES)
        return REPLACEMENT;
    *distance += 6;
    return 0x10000 + (first - HIGH) * SURROGATES + (second - LOW);
}

// What is wrong with a string in which this character follows, or NULL.
static const char *string_fault(int32_t code, bool is_escape) {
    if (is_escape && code <= 0)
        return code == 0 ? JSON_HOLDS_ZERO : JSON_INVALID;
    if (!is_escape && code < ' ')
        return code == JSON_END ? JSON_CUT_SHORT : JSON_UNCLOSED_STRING;
    return NULL;
}

static bool decode_string(Json *json, bool replaces_zero, Bytes *text) {
    size_t size = 0;
    for (size_t distance = 1; distance < LONGEST_STRING;) {
        if (!memory_reserve(&json->decoded, &json->decoded_capacity, size + UTF8_LONGEST, 1,
                            json->error)) {
            json->failed = json->is_unreadable = true;
            return false;
        }
        const JsonPosition position = {json->token.line, json->token.column + distance};
        const int byte = json_byte(json, distance);
        if (byte == '"') {
            json->at += distance + 1;
            *text = (Bytes){json->decoded, size};
            return true;
        }
        int32_t code = byte == '\\' ? take_escape(json, &distance) : byte;
        if (replaces_zero && byte == '\\' && code == 0)
            code = REPLACEMENT;
        const char *fault = string_fault(code, byte == '\\');
        if (fault)
            return json_fail_at(json, position, "%s", fault);
        if (byte == '\\') {
            size += utf8_encode((uint32_t)code, json->decoded + size);
        } else {
            json->decoded[size++] = (char)byte;
            distance++;
        }
    }
    return json_fail(json, "this string is longer than the limit of 1 MiB");
}

static inline bool read_string(Json *json, bool replaces_zero, Bytes *text) {
    const size_t size = plain_string_size(json);
    if (size == 0)
        return decode_string(json, replaces_zero, text);
    *text = (Bytes){json->at + 1, size - 2};
    json->at += size;
    return true;
}

bool json_string(Json *json, const char *expected, Bytes *text) {
    return json_peek(json) == '"' ? read_string(json, false, text) : json_expected(json, expected);
}

static bool keep_long_key(Json *json, Bytes key) {
    free(json->long_key);
    json->long_key = memory_text(key.data, key.size, json->error);
    if (!json->long_key)
        json->failed = json->is_unreadable = true;
    return !json->failed;
}

static bool read_key(Json *json, JsonLevel *level) {
    Bytes key;
    level->key[0] = '\0';
    if (!json_string(json, "a key in double quotes", &key))
        return false;
    json->key = json->token;
    json->key_size = key.size;
    const size_t size = MIN_OF(key.size, JSON_KEY_SIZE - 1);
    if (size <= sizeof(uint64_t) && key.data != json->decoded && json->end - key.data > 8)
        memcpy(level->key, key.data, sizeof(uint64_t)); // a fixed size needs no call
    else
        memcpy(level->key, key.data, size);
    level->key[size] = '\0';
    if (size < key.size && !keep_long_key(json, key))
        return false;
    if (peek(json) != ':')
        return json_expected(json, "':' after the key");
    json->at++;
    return true;
}

bool json_next(Json *json) {
    JsonLevel *level = &json->levels[json->depth - 1];
    const int closer = level->is_array ? ']' : '}';
    const int byte = peek(json);
    if (json->failed)
        return false;
    if (byte == closer) {
        json->at++;
        json->depth--;
        return false;
    }
    if (level->count > 0) {
        if (byte != ',')
            return json_expected(json, level->is_array ? "',' or ']'" : "',' or '}'");
        json->at++;
        if (peek(json) == closer)
            return json_fail_at(json, position_of(json), "JSON allows no comma before '%c'",
                                closer);
    }
    level->count++;
    return level->is_array || read_key(json, level);
}

// Brings the whole of a number into the window, waiting for no more of a pipe than the next byte.
static void await_number(Json *json) {
    for (size_t size = 1; size < LONGEST_NUMBER; size++) {
        const int byte = json_byte(json, size);
        if (byte <= 0 || !strchr("0123456789.eE+-", byte))
            break;
    }
}

bool json_number(Json *json, const char *expected, double *number) {
    const int byte = json_peek(json);
    if (json->end - json->at < LONGEST_NUMBER && byte != JSON_END)
        await_number(json);
    const char *digits = json->at + (byte == '-');
    if (digits >= json->end || *digits < '0' || *digits > '9')
        return json_expected(json, expected);
    const Number parsed = number_parse(json->at, json->end);
    if (!isfinite(parsed.value))
        return json_fail(json, "expected a finite number, but this one is too large to hold");
    *number = parsed.value;
    json->at = parsed.end;
    return true;
}

static bool take_word(Json *json, const char *word, JsonScalar *value) {
    const size_t size = strlen(word);
    if (json_byte(json, 0) != word[0] || json_byte(json, 1) != word[1] ||
        json_byte(json, size - 1) == JSON_END || memcmp(json->at, word, size) != 0)
        return false;
    json->at += size;
    value->text = bytes_of(word);
    return true;
}

bool json_scalar(Json *json, JsonScalar *value) {
    static const struct {
        const char *word;
        JsonKind kind;
        double number;
    } WORDS[] = {{"null", JSON_NULL, NAN},
                 {"true", JSON_TEXT, NAN},
                 {"false", JSON_TEXT, NAN},
                 {"NaN", JSON_NULL, NAN},
                 {"Infinity", JSON_NUMBER, INFINITY},
                 {"-Infinity", JSON_NUMBER, -INFINITY}};
    const int byte = json_peek(json);
    *value = (JsonScalar){byte == '"' ? JSON_TEXT : JSON_NUMBER, NAN, bytes_of("")};
    if (byte == '"')
        return read_string(json, true, &value->text);
    if (isdigit(byte) || (byte == '-' && json_byte(json, 1) != 'I')) {
        const uint64_t start = json_offset(json);
        if (!json_number(json, "a value", &value->number))
            return false;
        value->text = bytes_between(json->at - (json_offset(json) - start), json->at);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (take_word(json, WORDS[i].word, value)) {
            value->kind = WORDS[i].kind;
            value->number = WORDS[i].number;
            return true;
        }
    }
    return json_expected(json, "a value");
}

bool json_skip(Json *json, uint64_t last_offset) {
    const int byte = json_peek(json);
    if (json_offset(json) > last_offset)
        return json_fail(json, "this value is too long");
    if (byte != '[' && byte != '{')
        return json_scalar(json, &(JsonScalar){0});
    bool ok = json_enter(json, (char)byte, "a value");
    while (ok && json_next(json))
        ok = json_skip(json, last_offset);
    return ok && !json->failed;
}

bool json_skip_null(Json *json) {
    if (peek(json) != 'n' || json_byte(json, 3) != 'l' || memcmp(json->at, "null", 4) != 0)
        return false;
    json->token = position_of(json);
    json->at += 4;
    return true;
}

void json_place_descend(JsonPlace *place, const char *key, uint64_t index) {
    const size_t used = strlen(place->path), room = sizeof place->path - used;
    if (!key)
        (void)snprintf(place->path + used, room, "[%" PRIu64 "]", index);
    else if (*key)
        (void)snprintf(place->path + used, room, "%s%s", used ? "." : "", key);
}

JsonPlace json_place(const Json *json, JsonPosition position) {
    JsonPlace place = {source_name(json->source), position, ""};
    for (const JsonLevel *level = json->levels; level < json->levels + json->depth; level++)
        if (level->count > 0)
            json_place_descend(&place, level->is_array ? NULL : level->key, level->count - 1);
    return place;
}

void json_place_locate_error(const JsonPlace *place, Error *error) {
    error_add_prefix(error, "%s:%" PRIu64 ":%" PRIu64 "%s%s", place->name, place->position.line,
                     place->position.column, place->path[0] ? ": " : "", place->path);
    error->is_usage = false;
}

// Whether the text at hand opens more levels than are allowed before it closes any.
static bool opens_too_deep(const Json *json) {
    size_t depth = json->depth;
    for (const char *at = json->at; at < json->end && *at != ']' && *at != '}'; at++)
        if ((*at == '[' || *at == '{') && ++depth > JSON_MAX_DEPTH)
            return true;
    return false;
}

void json_locate_error(Json *json, JsonPosition position) {
    if (opens_too_deep(json)) // report the limit rather than any other fault
        error_format(json->error, false, JSON_TOO_DEEP);
    const JsonPlace place = json_place(json, position);
    json_place_locate_error(&place, json->error);
    json->failed = true;
}

void json_set_error(Json *json, JsonPosition position, const char *format, ...) {
    if (json->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(json->error->message, sizeof json->error->message, format, arguments);
    va_end(arguments);
    json_locate_error(json, position);
}

// As much of the token at hand as has arrived and is printable.
static int quotable_size(const Json *json) {
    const bool is_string = *json->at == '"';
    int size = 1;
    for (; size < QUOTED_BYTES && json->at + size < json->end; size++) {
        const unsigned char byte = (unsigned char)json->at[size];
        if (is_string && byte == '"')
            return size + 1;
        if (byte < ' ' || byte > '~' || (!is_string && strchr(" ,:]}", byte)))
            break;
    }
    return size;
}

void json_set_expected(Json *json, const char *expected) {
    const int byte = json_peek(json);
    const JsonPosition position = json->token;
    if (byte == JSON_END)
        json_set_error(json, position, "expected %s, but the input ends; is it cut short?",
                       expected);
    else if (byte == '[' || byte == '{')
        json_set_error(json, position, "expected %s, not an %s", expected,
                       byte == '[' ? "array" : "object");
    else if (byte == '/' || byte == '#')
        json_set_error(json, position, "expected %s; JSON has no comments", expected);
    else if (!isprint(byte))
        json_set_error(json, position, "expected %s, not the byte 0x%02x", expected,
                       (unsigned)byte);
    else
        json_set_error(json, position, "expected %s, not %.*s", expected, quotable_size(json),
                       json->at);
}
