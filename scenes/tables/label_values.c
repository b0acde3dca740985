#include "scenes/tables/label_values.h"

#include <stdatomic.h>
#include <stdio.h>

#include "formats/read/columns/labels.h"
#include "formats/read/text/date.h"
#include "formats/read/text/value.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"
#include "scenes/tables/columns.h"
#include "scenes/words.h"

enum { TASK_LABELS = 1 << 14 };

typedef enum { LABEL_DATE, LABEL_NUMBER, LABEL_BLANK, LABEL_WORDS, LABEL_KIND_COUNT } LabelKind;

static LabelKind read_label(const char *label, double *value) {
    const Bytes text = text_trim(bytes_of(label));
    if (date_parse(text, value))
        return LABEL_DATE;
    if (word_to_number(text, value))
        return LABEL_NUMBER;
    *value = word_is(text, "true");
    if (word_is_among(text, "true false"))
        return LABEL_NUMBER;
    *value = NAN;
    return word_is(text, "NaT") || value_of(text).kind == VALUE_MISSING ? LABEL_BLANK : LABEL_WORDS;
}

bool labels_look_like_dates(const Table *table, size_t column) {
    enum { SAMPLE = 64 };
    size_t count = 0, kinds[LABEL_KIND_COUNT] = {0};
    const char *const *labels = table->labels(table, column, &count);
    for (size_t i = 0; labels && i < MIN_OF(count, SAMPLE); i++)
        kinds[read_label(labels[i * count / MIN_OF(count, SAMPLE)], &(double){0})]++;
    return kinds[LABEL_DATE] > kinds[LABEL_NUMBER] + kinds[LABEL_WORDS];
}

typedef struct {
    const char *const *labels;
    LabelValues *result;
    LabelKind wanted; // a label of another kind gets `otherwise`
    double otherwise;
    atomic_size_t read, unread; // a blank is neither
} SpellingJob;

static void read_labels(void *context, size_t task, unsigned worker) {
    (void)worker;
    SpellingJob *job = context;
    double *values = job->result->values;
    size_t read = 0, unread = 0;
    for (size_t i = task * TASK_LABELS; i < MIN_OF((task + 1) * TASK_LABELS, job->result->count);
         i++) {
        const LabelKind kind = read_label(job->labels[i], &values[i]);
        read += kind == job->wanted;
        unread += kind != job->wanted && kind != LABEL_BLANK;
        values[i] = kind == job->wanted ? values[i] : job->otherwise;
    }
    job->read += read;
    job->unread += unread;
}

static const char *first_unread(const SpellingJob *job) {
    for (size_t i = 0;; i++) {
        const LabelKind kind = read_label(job->labels[i], &(double){0});
        if (kind != job->wanted && kind != LABEL_BLANK)
            return job->labels[i];
    }
}

// Gives each label the number or the date that it spells.
static bool spell_labels(LabelValues *result, const char *const *labels, LabelUse use,
                         const char *name, Pool *pool, Error *error) {
    if (result->are_dates && (use == LABEL_AS_NUMBER || use == LABEL_AGAINST_NUMBER))
        return error_set(error, "column %s holds dates; write a date as \"2024-03-09\", in quotes",
                         name);
    const bool is_compared = use >= LABEL_AGAINST_VALUE;
    result->are_dates |= use == LABEL_AS_DATE;
    SpellingJob job = {labels,
                       result,
                       result->are_dates ? LABEL_DATE : LABEL_NUMBER,
                       is_compared ? UNMATCHED_LABEL : (double)NAN,
                       0,
                       0};
    pool_run(pool, DIVIDE_UP(result->count, TASK_LABELS), read_labels, &job);
    if (is_compared || job.unread == 0)
        return true;
    if (job.unread > job.read)
        return error_set(error,
                         "column %s holds text such as \"%.40s\", where numbers or ISO 8601 dates "
                         "such as 2024-03-09T14:30 are needed%s",
                         name, first_unread(&job),
                         use == LABEL_AS_DATE ? "" : "; a formula can compare it by == or !=");
    error_append(&result->doubt,
                 "column %s has text that is no %s and is taken as missing: \"%.40s\"", name,
                 result->are_dates ? "date" : "number", first_unread(&job));
    return true;
}

static void match_text(LabelValues *result, const char *const *labels, const FormulaInput *input,
                       const char *name) {
    char word[COLUMN_LABEL_SIZE];
    (void)snprintf(word, sizeof word, "%.*s", (int)input->text.size, input->text.data);
    const bool is_date = date_parse(input->text, &(double){0});
    bool is_found = false;
    for (size_t i = 0; i < result->count; i++) {
        double seconds = 0;
        const Bytes label = bytes_of(labels[i]);
        const bool is_match = is_date ? date_parse(label, &seconds) && seconds == input->value
                                      : label.size == input->text.size &&
                                            memcmp(label.data, input->text.data, label.size) == 0;
        result->values[i] = is_match ? input->value : UNMATCHED_LABEL;
        is_found |= is_match;
    }
    if (is_found || result->count == 0)
        return;
    Nearest nearest = {.word = word};
    for (size_t i = 0; !is_date && i < MIN_OF(result->count, TASK_LABELS); i++)
        nearest_offer(&nearest, labels[i]);
    error_append(&result->doubt, "no row has \"%s\" in column %s", word, name);
    if (nearest.best)
        error_append(&result->doubt, " (did you mean \"%.80s\"?)", nearest.best);
}

// Both columns' labels become their places among the labels of one of them.
static bool match_labels(LabelValues *result, const char *const *labels, const char *const *common,
                         size_t common_count, Error *error) {
    Labels known = {0};
    bool ok = true;
    uint32_t place = 0;
    for (size_t i = 0; ok && i < common_count; i++)
        ok = labels_index_raw(&known, bytes_of(common[i]), &place, error);
    for (size_t i = 0; ok && i < result->count; i++)
        result->values[i] =
            labels_find(&known, bytes_of(labels[i]), &place) ? place : UNMATCHED_LABEL;
    labels_free(&known);
    return ok;
}

bool label_values_make(LabelValues *result, const Schema *schema, const Table *table,
                       const FormulaInput *input, Pool *pool, Error *error) {
    *result = (LabelValues){0};
    const ColumnLabel name = column_label(schema, input->column);
    const char *const *labels = table->labels(table, input->column, &result->count);
    if (!labels) {
        if (input->use == LABEL_AGAINST_TEXT && input->value == DBL_MAX && table->rows > 0)
            error_append(&result->doubt, "column %s holds numbers, so no row has \"%.*s\"",
                         name.text, EXCERPT(input->text));
        return true;
    }
    if (!(result->values = memory_zeroed(result->count, sizeof(double), error)))
        return false;
    if (input->use == LABEL_AGAINST_TEXT) {
        match_text(result, labels, input, name.text);
        return true;
    }
    result->are_dates = labels_look_like_dates(table, input->column);
    size_t count = 0;
    if (input->use == LABEL_AGAINST_COLUMN && table->labels(table, input->other, &count) &&
        !(result->are_dates && labels_look_like_dates(table, input->other))) {
        const char *const *common =
            table->labels(table, MIN_OF(input->column, input->other), &count);
        return match_labels(result, labels, common, count, error);
    }
    return spell_labels(result, labels, input->use, name.text, pool, error);
}
