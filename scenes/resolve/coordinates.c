#include "scenes/resolve/coordinates.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/read/text/words.h"
#include "kernels/core/memory.h"
#include "scenes/resolve/number_kind.h"

enum { WIDEST_LIKELY_POINT = 16 };

typedef char PlainName[PLAIN_NAME_SIZE];

typedef struct {
    const Schema *schema;
    PlainName *names;
    size_t count; // pairs found, of which the first two are kept
    size_t x[2], y[2];
    bool is_doubtful;
} PairSearch;

static size_t find_name(const PairSearch *search, const char *name, size_t from) {
    for (size_t i = from; i < search->schema->column_count; i++)
        if (strcmp(search->names[i], name) == 0)
            return i;
    return NO_COLUMN;
}

// Pairs column `x` with each column whose name has `word` in place of `length` letters at `at`.
static void pair_by_replacing(PairSearch *search, size_t x, size_t at, size_t length,
                              const char *word) {
    char wanted[2 * PLAIN_NAME_SIZE];
    const char *name = search->names[x];
    (void)snprintf(wanted, sizeof wanted, "%.*s%s%s", (int)at, name, word, name + at + length);
    for (size_t y = 0; search->count < 2 && (y = find_name(search, wanted, y)) != NO_COLUMN; y++) {
        search->x[search->count] = x;
        search->y[search->count++] = y;
    }
}

// Whether some letters are all words that go with a place. "vx" and "x_error" are no coordinates.
static bool has_only_place_words(const char *letters, size_t length) {
    static const char WORDS[] =
        "c pos position coord coords coordinate coordinates center centre centroid loc location "
        "point cell map utm world global spatial image umap tsne pca embedding m km cm mm um nm "
        "pix pixel pixels px";
    bool reaches[PLAIN_NAME_SIZE] = {true};
    for (size_t end = 1; end <= length; end++)
        for (size_t start = 0; start < end && !reaches[end]; start++) {
            PlainName word = "";
            memcpy(word, letters + start, end - start);
            reaches[end] = reaches[start] && word_is_among(bytes_of(word), WORDS);
        }
    return reaches[length];
}

static void pair_plain(PairSearch *search, size_t x) {
    if (strcmp(search->names[x], "x") == 0)
        pair_by_replacing(search, x, 0, 1, "y");
}

// Only ASCII letters are put in lower case, so the others stand here in both.
static const struct {
    const char *x, *y;
    bool are_degrees;
} MAP_AXES[] = {
    {"longitude", "latitude", true},
    {"longitude", "lat", true},
    {"long", "lat", true},
    {"long", "latitude", true},
    {"lon", "lat", true},
    {"lng", "lat", true},
    {"lon", "latitude", true},
    {"lng", "latitude", true},
    {"easting", "northing", false},
    {"längengrad", "breitengrad", true},
    {"laengengrad", "breitengrad", true},
    {"rechtswert", "hochwert", false},
    {"lengtegraad", "breedtegraad", true},
    {"Долгота", "Широта", true},
    {"долгота", "широта", true},
    {"経度", "緯度", true},
    {"经度", "纬度", true},
    {"經度", "緯度", true},
    {"경도", "위도", true},
};

static void pair_geographic(PairSearch *search, size_t x, bool is_whole_name) {
    const char *name = search->names[x];
    for (size_t i = 0; i < COUNT_OF(MAP_AXES); i++) {
        const char *at = strstr(name, MAP_AXES[i].x);
        const size_t length = strlen(MAP_AXES[i].x), before = search->count;
        if (at && (!is_whole_name || strlen(name) == length))
            pair_by_replacing(search, x, (size_t)(at - name), length, MAP_AXES[i].y);
        // The axis may stand beside the word, as in x_lon and y_lat.
        if (at && !is_whole_name && search->count == before && strlen(name) == length + 1 &&
            name[at == name ? length : 0] == 'x') {
            PlainName other;
            (void)snprintf(other, sizeof other, at == name ? "%sy" : "y%s", MAP_AXES[i].y);
            pair_by_replacing(search, x, 0, length + 1, other);
        }
        if (search->count > before)
            return;
    }
}

bool coordinates_are_degrees(const Column *x, const Column *y) {
    for (size_t i = 0; i < COUNT_OF(MAP_AXES); i++) {
        const char *across = MAP_AXES[i].x, *up = MAP_AXES[i].y;
        // Both colon_plate_x and colon_plate_y hold "lon" and "lat".
        const bool is_accident = strcasestr(x->name, up) && strcasestr(y->name, across);
        if (strcasestr(x->name, across) && strcasestr(y->name, up) && !is_accident)
            return MAP_AXES[i].are_degrees;
    }
    return false;
}

static void pair_longitude(PairSearch *search, size_t x) {
    pair_geographic(search, x, true);
}

static void pair_qualified(PairSearch *search, size_t x) {
    const char *name = search->names[x];
    for (const char *at = name; (at = strchr(at, 'x')); at++)
        if (has_only_place_words(name, (size_t)(at - name)) &&
            has_only_place_words(at + 1, strlen(at + 1)))
            pair_by_replacing(search, x, (size_t)(at - name), 1, "y");
    pair_geographic(search, x, false);
}

// UMAP-1 and UMAP-2, or pc0 and pc1, but not the V1 and V2 that programs give to nameless columns.
static void pair_numbered(PairSearch *search, size_t x) {
    PlainName stem;
    memcpy(stem, search->names[x], sizeof stem);
    const size_t length = strlen(stem);
    if (length < 2 || isdigit((unsigned char)stem[length - 2]) ||
        search->schema->columns[x].type != COLUMN_NUMBER)
        return;
    const char digit = stem[length - 1];
    stem[length - 1] = '0';
    if (digit != '0' && (digit != '1' || find_name(search, stem, 0) != NO_COLUMN))
        return;
    stem[length - 1] = '\0';
    if (word_is_among(bytes_of(stem), "v c f col column field var unnamed id index"))
        return;
    const size_t before = search->count;
    pair_by_replacing(search, x, length - 1, 1, digit == '0' ? "1" : "2");
    if (search->count > before && search->schema->column_count > 2)
        search->is_doubtful =
            !has_only_place_words(stem, length - 1) &&
            !word_is_among(bytes_of(stem), "x pc dim component mds phate xumap xtsne xpca");
}

// Finds the pairs of the most telling kind that there is.
static bool search_names(PairSearch *search, Error *error) {
    static void (*const KINDS[])(PairSearch *, size_t) = {pair_plain, pair_longitude,
                                                          pair_qualified, pair_numbered};
    const Schema *schema = search->schema;
    search->x[0] = column_with_role(schema, ROLE_X);
    search->y[0] = column_with_role(schema, ROLE_Y);
    search->count = search->x[0] != NO_COLUMN && search->y[0] != NO_COLUMN;
    if (search->count > 0)
        return true;
    search->names = memory_zeroed(schema->column_count, sizeof *search->names, error);
    if (!search->names)
        return false;
    for (size_t i = 0; i < schema->column_count; i++)
        column_plain_name(&schema->columns[i], search->names[i]);
    for (size_t kind = 0; kind < COUNT_OF(KINDS) && search->count == 0; kind++)
        for (size_t i = 0; i < schema->column_count; i++)
            KINDS[kind](search, i);
    free(search->names);
    return true;
}

static bool is_identifier(const Schema *schema, size_t index) {
    const Column *column = &schema->columns[index];
    PlainName plain;
    column_plain_name(column, plain);
    const char *name = column->name;
    const size_t length = strlen(name);
    // "cell_id" and "cellID", but not "grid".
    const bool ends_in_id = length > 2 && strcasecmp(name + length - 2, "id") == 0 &&
                            (!isalpha((unsigned char)name[length - 3]) ||
                             (name[length - 2] == 'I' && islower((unsigned char)name[length - 3])));
    return column->role == ROLE_ID || column->role == ROLE_COUNTER ||
           column->role == ROLE_FORMULA || column->is_internal || ends_in_id ||
           (schema->has_header && !plain[0]) ||
           word_is_among(bytes_of(plain),
                         "id index idx row rowid rownames fid objectid no nr unnamed0");
}

static bool refuse(const Series *series, Error *error) {
    const Schema *schema = &series->schema;
    // A star catalogue is as often drawn by colour and magnitude, so the sky is only offered.
    const size_t across = column_named(schema, COLUMN_NUMBER, "ra radeg raj2000 raicrs");
    const size_t up =
        column_named(schema, COLUMN_NUMBER, "dec decdeg dedeg decj2000 dej2000 deicrs");
    char sky[3 * COLUMN_LABEL_SIZE] = "";
    if (across != NO_COLUMN && up != NO_COLUMN)
        (void)snprintf(sky, sizeof sky, ", as in -x %s -y %s for the sky",
                       column_label(schema, across).text, column_label(schema, up).text);
    error_format(error, false, "%s: cannot tell which columns to draw; name two with -x and -y%s",
                 series->name, sky);
    return error_list_columns(error, schema);
}

static bool list_candidates(const Series *series, Coordinates *coordinates, Error *error) {
    const Schema *schema = &series->schema;
    size_t count = 0;
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].type != COLUMN_NUMBER || is_identifier(schema, i))
            continue;
        if (count < MAX_CANDIDATES)
            coordinates->candidates[count] = i;
        count++;
    }
    coordinates->candidate_count = MIN_OF(count, MAX_CANDIDATES);
    return (count >= 2 && (count <= MAX_CANDIDATES || !schema->has_header)) ||
           refuse(series, error);
}

// One of the two was given: the other is the one its name says, or the only one left.
static bool complete_pair(const Series *series, size_t given, size_t named, size_t *other,
                          Error *error) {
    *other = named;
    if (named != NO_COLUMN)
        return named != given || refuse(series, error);
    Coordinates left = {0};
    if (!list_candidates(series, &left, error))
        return false;
    *other = left.candidates[left.candidates[0] == given];
    return (left.candidate_count == 2 && left.candidates[left.candidates[0] != given] == given) ||
           refuse(series, error);
}

static bool choose_pair(const Series *series, const Style *style, const Style *options,
                        Coordinates *coordinates, Error *error) {
    *coordinates = (Coordinates){.x = NO_COLUMN, .y = NO_COLUMN};
    const bool has_x = style_has(style, SETTING_X), has_y = style_has(style, SETTING_Y);
    if ((has_x && !column_find(series, setting_name(options, SETTING_X).text, style->x,
                               &coordinates->x, error)) ||
        (has_y && !column_find(series, setting_name(options, SETTING_Y).text, style->y,
                               &coordinates->y, error)))
        return false;

    const Schema *schema = &series->schema;
    PairSearch search = {.schema = schema};
    if (!search_names(&search, error))
        return false;
    if (has_x && has_y) {
        coordinates->is_pair =
            search.count > 0 && search.x[0] == coordinates->x && search.y[0] == coordinates->y;
        return true;
    }
    if (search.count > 1) {
        error_format(error, false,
                     "%s: the coordinates may be %s and %s, or %s and %s; choose with -x and -y",
                     series->name, column_label(schema, search.x[0]).text,
                     column_label(schema, search.y[0]).text, column_label(schema, search.x[1]).text,
                     column_label(schema, search.y[1]).text);
        return error_list_columns(error, schema);
    }
    const size_t x = search.count ? search.x[0] : column_named(schema, COLUMN_NUMBER, "x");
    const size_t y = search.count ? search.y[0] : column_named(schema, COLUMN_NUMBER, "y");
    if (has_x)
        return complete_pair(series, coordinates->x, y, &coordinates->y, error);
    if (has_y)
        return complete_pair(series, coordinates->y, x, &coordinates->x, error);
    if (search.count == 0)
        return list_candidates(series, coordinates, error);
    *coordinates =
        (Coordinates){.x = x, .y = y, .is_pair = true, .is_doubtful = search.is_doubtful};
    return true;
}

// The column whose name goes on from theirs, as posz does from posx and posy, or pc3 from pc1 and
// pc2.
static size_t next_in_name(const Schema *schema, size_t x, size_t y) {
    PlainName first, name, other;
    column_plain_name(&schema->columns[x], first);
    column_plain_name(&schema->columns[y], name);
    size_t at = 0;
    while (first[at] && first[at] == name[at])
        at++;
    if (!first[at] || !strchr("x01", first[at]) || name[at] != first[at] + 1 ||
        strcmp(first + at + 1, name + at + 1) != 0)
        return NO_COLUMN;
    name[at]++;
    for (size_t i = 0; i < schema->column_count; i++) {
        column_plain_name(&schema->columns[i], other);
        if (strcmp(other, name) == 0 && schema->columns[i].role != ROLE_FORMULA)
            return i;
    }
    return NO_COLUMN;
}

static size_t find_z(const Schema *schema, size_t x, size_t y) {
    const size_t named = next_in_name(schema, x, y);
    if (named != NO_COLUMN)
        return named;
    if (!schema->columns[x].name[0] && y == x + 1 && y + 1 < schema->column_count &&
        schema->columns[y + 1].role == ROLE_NONE)
        return y + 1;
    // With -x x -y z, it is y.
    static const char *const NAMES[] = {"x", "y", "z"};
    size_t axes[3], drawn = 0, left = NO_COLUMN;
    for (unsigned axis = 0; axis < 3; axis++) {
        if ((axes[axis] = column_with_role(schema, ROLE_X + axis)) == NO_COLUMN)
            axes[axis] = column_named(schema, COLUMN_NUMBER, NAMES[axis]);
        if (axes[axis] == x || axes[axis] == y)
            drawn++;
        else
            left = axes[axis];
    }
    return drawn == 2 || left == axes[2] ? left : NO_COLUMN;
}

bool coordinates_from_schema(const Series *series, const Style *style, const Style *options,
                             Coordinates *coordinates, Error *error) {
    if (!choose_pair(series, style, options, coordinates, error))
        return false;
    coordinates->z = coordinates->candidate_count > 0
                         ? NO_COLUMN
                         : find_z(&series->schema, coordinates->x, coordinates->y);
    return true;
}

static bool has_text_column(const Schema *schema) {
    for (size_t i = 0; i < schema->column_count; i++)
        if (schema->columns[i].type == COLUMN_TEXT && !is_identifier(schema, i))
            return true;
    return false;
}

static void report_guess(const Series *series, const Table *table, const Coordinates *chosen,
                         const Reporter *reporter) {
    const Schema *schema = &series->schema;
    const ColumnLabel x = column_label(schema, chosen->x), y = column_label(schema, chosen->y);
    if (schema->has_header) {
        if (has_text_column(schema))
            report_notice(reporter, NOTICE_NOTE,
                          "%s: drawing the columns of numbers, %s and %s, as x and y", series->name,
                          x.text, y.text);
    } else if (table && (table->rows == 2 || table->rows == 3) &&
               schema->column_count > WIDEST_LIKELY_POINT) {
        report_notice(reporter, NOTICE_WARNING,
                      "%s: read as %d points of %zu columns; if each row is a coordinate, save "
                      "the transposed array",
                      series->name, (int)table->rows, schema->column_count);
    } else if (schema->column_count > 2 || strcmp(schema->format, "npy") != 0) {
        report_notice(reporter, NOTICE_NOTE,
                      "%s has no header: drawing columns %s and %s as x and y (-x and -y choose "
                      "others)",
                      series->name, x.text, y.text);
    }
}

// Why a column of the pair that would be guessed is unlikely to be a coordinate, or NULL. `kinds`
// are those of all the columns that are `left`, in order.
static const char *doubt_about(const Schema *schema, const Table *table, const size_t *left,
                               const NumberKind *kinds, size_t count, size_t place) {
    const NumberKind kind = kinds[place], partner = kinds[!place];
    if (kind == NUMBERS_FLAG || (kind == NUMBERS_CONSTANT && has_text_column(schema)))
        return "a flag";
    if (kind == NUMBERS_IDS && partner != NUMBERS_IDS)
        return "an id";
    // The axes of a grid are whole numbers too, but then both are.
    const bool precedes_pair = place + 2 < count && kinds[place + 1] == NUMBERS_FRACTIONS &&
                               kinds[place + 2] == NUMBERS_FRACTIONS;
    if (place == 0 && precedes_pair &&
        (kind == NUMBERS_WHOLE || kind == NUMBERS_FEW || kind == NUMBERS_CONSTANT) &&
        column_labels_pair(table, left))
        return "an id or a type";
    const bool is_type = place == 1 && precedes_pair && kind == NUMBERS_FEW &&
                         partner == NUMBERS_WHOLE && !columns_form_grid(table, left[0], left[1]);
    return is_type ? "a type" : NULL;
}

static bool is_varied(NumberKind kind) {
    return kind == NUMBERS_FRACTIONS || kind == NUMBERS_WHOLE;
}

// The first columns of a picture's mask are often all 0.
static bool is_mask(const Schema *schema, const NumberKind *kinds, size_t count) {
    bool result = !schema->has_header;
    for (size_t i = 0; i < count; i++)
        result &= kinds[i] == NUMBERS_FLAG ||
                  (kinds[i] == NUMBERS_CONSTANT && schema->column_count > WIDEST_LIKELY_POINT);
    return result;
}

// A table of nothing but two columns of numbers is a list of points, whatever they are.
static bool check_guess(const Series *series, const Table *table, const size_t *left, size_t count,
                        Error *error) {
    const Schema *schema = &series->schema;
    const size_t places = column_with_role(schema, ROLE_PLACE);
    if (places != NO_COLUMN) {
        error_format(error, false,
                     "%s: column %s seems to hold both coordinates in each cell; split it in two, "
                     "or name other columns with -x and -y",
                     series->name, column_label(schema, places).text);
        return error_list_columns(error, schema);
    }
    if (!table || schema->column_count == 2)
        return true;
    NumberKind kinds[MAX_CANDIDATES] = {0};
    for (size_t i = 0; i < count; i++)
        kinds[i] = column_number_kind(table, left[i]);
    if (is_mask(schema, kinds, count))
        return error_set(
            error,
            "%s looks like a mask, with two values in its cells, but each row must be a point; "
            "save "
            "the cells' places, as numpy.argwhere() gives them, or name two columns with -x and -y",
            series->name);
    if (count == MAX_CANDIDATES && kinds[1] != NUMBERS_FRACTIONS && is_varied(kinds[2]) &&
        is_varied(kinds[3]) && columns_list_frames(table, left))
        return error_set(
            error,
            "%s: cannot tell which columns to draw, since columns %zu and %zu may be a frame and "
            "an id; "
            "if so, give -x %zu -y %zu, and --frame-by for a film. For a grid, give -x %zu -y %zu",
            series->name, left[0] + 1, left[1] + 1, left[2] + 1, left[3] + 1, left[0] + 1,
            left[1] + 1);
    for (size_t i = 0; i < 2; i++) {
        const char *doubt = doubt_about(schema, table, left, kinds, count, i);
        if (!doubt)
            continue;
        error_format(error, false,
                     "%s: cannot tell which columns to draw, since column %s looks like %s; name "
                     "two with -x and -y",
                     series->name, column_label(schema, left[i]).text, doubt);
        return error_list_columns(error, schema);
    }
    return true;
}

bool coordinates_from_rows(const Series *series, const Table *table, const Reporter *reporter,
                           Coordinates *coordinates, Error *error) {
    const Schema *schema = &series->schema;
    size_t left[MAX_CANDIDATES] = {0}, count = 0;
    for (size_t i = 0; i < coordinates->candidate_count; i++) {
        const bool is_needed = !schema->has_header && count + coordinates->candidate_count - i <= 2;
        if (is_needed || !column_counts_rows(table, coordinates->candidates[i]))
            left[count++] = coordinates->candidates[i];
    }
    if (schema->has_header && count != 2)
        return refuse(series, error);
    if (!check_guess(series, table, left, count, error))
        return false;
    // "y,time" must not put y across.
    PlainName first, second;
    column_plain_name(&schema->columns[left[0]], first);
    column_plain_name(&schema->columns[left[1]], second);
    const bool swaps = word_is_among(bytes_of(first), "y lat latitude breite") ||
                       word_is_among(bytes_of(second), "x lon long lng longitude ra");
    *coordinates =
        (Coordinates){.x = left[swaps], .y = left[!swaps], .z = count > 2 ? left[2] : NO_COLUMN};
    report_guess(series, table, coordinates, reporter);
    return true;
}
