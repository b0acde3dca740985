#include "tests/cmd/crossings/grammar.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MOST_VARIABLES = 64, GZIPPED_PERCENT = 15 };

typedef struct {
    const char *name, *value;
} TemplateVariable;

typedef struct {
    Crossing crossing;
    Random random;
    TemplateVariable variables[MOST_VARIABLES];
    size_t variable_count;
    unsigned files, open_files;
    uint64_t repeat; // $(i)
} Expander;

typedef void TemplateFunction(Expander *expander, Bytes argument, FILE *out);
static TemplateFunction expand;

static Bytes capture(Expander *expander, TemplateFunction *function, Bytes argument) {
    char *data = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&data, &size);
    assert_non_null(out);
    function(expander, argument, out);
    assert_int_equal(fclose(out), 0);
    return (Bytes){test_keep(data), size};
}

static const char *expanded(Expander *expander, Bytes text) {
    return capture(expander, expand, text).data;
}

static void put(FILE *out, const char *text) {
    assert_true(fputs(text, out) >= 0);
}

// Removes and returns what stands before the first `mark` outside parentheses, or else all.
static Bytes take_until(Bytes *text, char mark) {
    size_t size = 0;
    for (int depth = 0; size < text->size && (depth > 0 || text->data[size] != mark); size++)
        depth += (text->data[size] == '(') - (text->data[size] == ')');
    const Bytes taken = {text->data, size};
    *text = bytes_after(*text, MIN_OF(size + 1, text->size));
    return taken;
}

static double take_number(Expander *expander, Bytes *text) {
    const Bytes word = take_until(text, ' ');
    return strtod(word.data[0] == '$' ? expanded(expander, word) : word.data, NULL);
}

static bool happens(Expander *expander, double percent) {
    return random_between(&expander->random, 0, 100) < percent;
}

static TemplateVariable *find_variable(Expander *expander, const char *name) {
    for (size_t i = 0; i < expander->variable_count; i++)
        if (strcmp(expander->variables[i].name, name) == 0)
            return &expander->variables[i];
    return NULL;
}

static void expand_one(Expander *expander, Bytes texts, FILE *out) {
    uint64_t count = 0;
    for (Bytes rest = texts; rest.size > 0; count++)
        take_until(&rest, '|');
    for (uint64_t skipped = random_below(&expander->random, count); skipped > 0; skipped--)
        take_until(&texts, '|');
    expand(expander, take_until(&texts, '|'), out);
}

static void expand_maybe(Expander *expander, Bytes text, FILE *out) {
    if (happens(expander, take_number(expander, &text)))
        expand(expander, text, out);
}

static void expand_whole(Expander *expander, Bytes ends, FILE *out) {
    const uint64_t low = (uint64_t)take_number(expander, &ends);
    const uint64_t high = (uint64_t)take_number(expander, &ends);
    assert_true(fprintf(out, "%" PRIu64, low + random_below(&expander->random, high - low + 1)) >
                0);
}

static void expand_real(Expander *expander, Bytes ends, FILE *out) {
    const double low = take_number(expander, &ends), high = take_number(expander, &ends);
    assert_true(fprintf(out, "%.5g", random_between(&expander->random, low, high)) > 0);
}

static void expand_set(Expander *expander, Bytes text, FILE *out) {
    (void)out;
    const char *name = expanded(expander, take_until(&text, ' '));
    const char *value = expanded(expander, text);
    TemplateVariable *variable = find_variable(expander, name);
    if (!variable) {
        assert_true(expander->variable_count < MOST_VARIABLES);
        variable = &expander->variables[expander->variable_count++];
    }
    *variable = (TemplateVariable){name, value};
}

static void repeat(Expander *expander, Bytes text, const char *between, FILE *out) {
    const uint64_t count = (uint64_t)take_number(expander, &text), outer = expander->repeat;
    for (expander->repeat = 0; expander->repeat < count; expander->repeat++) {
        put(out, expander->repeat > 0 ? between : "");
        expand(expander, text, out);
    }
    expander->repeat = outer;
}

static void expand_times(Expander *expander, Bytes text, FILE *out) {
    repeat(expander, text, "", out);
}

static void expand_list(Expander *expander, Bytes text, FILE *out) {
    repeat(expander, text, ",", out);
}

static void expand_i(Expander *expander, Bytes nothing, FILE *out) {
    (void)nothing;
    assert_true(fprintf(out, "%" PRIu64, expander->repeat) > 0);
}

// Numbers stay bare, words are quoted, and a list becomes an array.
static void put_as_json(FILE *out, Bytes value) {
    const bool is_list = memchr(value.data, ',', value.size);
    put(out, is_list ? "[" : "");
    while (value.size > 0) {
        const Bytes item = take_until(&value, ',');
        char *end = NULL;
        (void)strtod(item.data, &end);
        const char *quote = end == bytes_end(item) ? "" : "'";
        put(out, test_text("%s%.*s%s%s", quote, (int)item.size, item.data, quote,
                           value.size > 0 ? "," : ""));
    }
    put(out, is_list ? "]" : "");
}

static void expand_key(Expander *expander, Bytes text, FILE *out) {
    const Bytes word = take_until(&text, ' '), value = capture(expander, expand, text);
    char *name = test_text("%.*s", (int)word.size, word.data);
    if (expander->open_files > 0) {
        put(out, test_text(", '%s': ", name));
        put_as_json(out, value);
        return;
    }
    for (char *joint = strchr(name, '_'); joint; joint = strchr(joint, '_'))
        *joint = '-';
    put(out, test_text(" --%s='%s'", name, value.data));
}

// The name has no extension, since only the content may tell the format.
static void save(Expander *expander, Bytes content, FILE *out) {
    const char *name = test_text("input%u", ++expander->files);
    const char *path = test_text("%s/%s", expander->crossing.folder, name);
    file_write(path, content.data, content.size);
    if (happens(expander, GZIPPED_PERCENT)) {
        gzFile file = gzopen(path, "wb1");
        assert_non_null(file);
        assert_int_equal(gzfwrite(content.data, 1, content.size, file), content.size);
        assert_int_equal(gzclose(file), Z_OK);
    }
    put(out, name);
}

static void expand_file(Expander *expander, Bytes text, FILE *out) {
    expander->open_files++;
    const Bytes content = capture(expander, expand, text);
    expander->open_files--;
    for (char *quote = strchr(content.data, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    save(expander, content, out);
}

static void write_array(Expander *expander, Bytes layout, FILE *out) {
    Bytes shape = bytes_of("$(data_frames) $(rows)");
    const size_t frames = (size_t)take_number(expander, &shape);
    const size_t rows = (size_t)take_number(expander, &shape);
    write_random_npy(out, &expander->random, expanded(expander, layout), frames, rows);
}

static void expand_npy(Expander *expander, Bytes layout, FILE *out) {
    save(expander, capture(expander, write_array, layout), out);
}

static void expand_sample(Expander *expander, Bytes name, FILE *out) {
    const char *path = test_text("tests/fuzz/corpus/%s", expanded(expander, name));
    save(expander, file_read(repository_path(path)), out);
}

static void expand_production(Expander *expander, const char *name, FILE *out) {
    size_t chosen = PRODUCTION_COUNT;
    uint64_t total = 0;
    for (size_t i = 0; i < PRODUCTION_COUNT; i++) {
        if (PRODUCTIONS[i].name[0] != name[0] || strcmp(PRODUCTIONS[i].name, name) != 0)
            continue;
        total += PRODUCTIONS[i].weight;
        if (random_below(&expander->random, total) < PRODUCTIONS[i].weight)
            chosen = i;
    }
    if (chosen == PRODUCTION_COUNT)
        test_fail("no rule or variable is called \"%s\"", name);
    expander->crossing.used[chosen] = true;
    expand(expander, bytes_of(PRODUCTIONS[chosen].text), out);
}

static void expand_call(Expander *expander, Bytes call, FILE *out) {
    static const struct {
        const char *name;
        TemplateFunction *function;
    } FUNCTIONS[] = {
        {"real", expand_real}, {"whole", expand_whole}, {"one", expand_one},
        {"i", expand_i},       {"maybe", expand_maybe}, {"set", expand_set},
        {"key", expand_key},   {"times", expand_times}, {"list", expand_list},
        {"npy", expand_npy},   {"file", expand_file},   {"sample", expand_sample},
    };
    const Bytes word = take_until(&call, ' ');
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (word.size == strlen(FUNCTIONS[i].name) && bytes_start_with(word, FUNCTIONS[i].name)) {
            FUNCTIONS[i].function(expander, call, out);
            return;
        }
    const char *name = memchr(word.data, '$', word.size)
                           ? expanded(expander, word)
                           : test_text("%.*s", (int)word.size, word.data);
    const TemplateVariable *variable = find_variable(expander, name);
    if (variable)
        put(out, variable->value);
    else
        expand_production(expander, name, out);
}

static void expand(Expander *expander, Bytes text, FILE *out) {
    while (text.size > 0) {
        const bool is_call = bytes_start_with(text, "$(");
        if (!is_call)
            assert_true(fputc(text.data[0], out) != EOF);
        text = bytes_after(text, is_call ? 2 : 1);
        if (is_call)
            expand_call(expander, take_until(&text, ')'), out);
    }
}

Crossing crossing_make(uint64_t seed) {
    Expander expander = {.random = {seed}};
    Crossing *crossing = &expander.crossing;
    crossing->seed = seed;
    crossing->folder = test_text("case%" PRIu64, seed);
    crossing->used = test_keep(calloc(PRODUCTION_COUNT, sizeof(bool)));
    file_write_text(test_text("%s/seed", crossing->folder), test_text("%" PRIu64 "\n", seed));
    crossing->picture = expanded(&expander, bytes_of("$(picture)"));
    crossing->feed = expanded(&expander, bytes_of("$(feed)"));
    crossing->drawing = expanded(&expander, bytes_of("$(drawing)"));
    crossing->resources = expanded(&expander, bytes_of("$(resources)"));
    crossing->shard = expanded(&expander, bytes_of("$(shard)"));
    return *crossing;
}
