#include "formats/read/columns/column_list.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/io/encoding.h"
#include "formats/read/text/words.h"
#include "kernels/core/memory.h"

typedef struct {
    const char *spellings;
    const char *parts[4];
    size_t least, most;
    ColumnRole first_role; // the other parts have the roles that follow it
} KnownVector;

static const KnownVector known_vectors[] = {
    {"pos position positions coords coordinates xy xyz", {"x", "y", "z"}, 2, 3, ROLE_X},
    {"vel velo velocity velocities", {"vx", "vy", "vz"}, 2, 3, ROLE_NONE},
    {"force forces", {"fx", "fy", "fz"}, 2, 3, ROLE_NONE},
    {"color colour colors colours rgb rgba", {"red", "green", "blue", "alpha"}, 3, 4, ROLE_RED},
};

bool column_limit_error(Error *error) {
    return error_set(error, "more than the limit of 4,096 columns; each row should be one point");
}

bool column_list_add(ColumnList *list, Bytes name, ColumnType type, ColumnRole role, Error *error) {
    if (list->count == SERIES_MAX_COLUMNS)
        return column_limit_error(error);
    if (!memory_reserve((void *)&list->items, &list->capacity, list->count + 1, sizeof(Column),
                        error))
        return false;
    const char *copy = utf8_copy(name, error);
    if (copy)
        list->items[list->count++] = (Column){copy, type, role, .dates = NO_DATES};
    return copy != NULL;
}

static const KnownVector *find_known(const ColumnList *list, Bytes name, uint64_t width) {
    for (size_t i = 0; i < COUNT_OF(known_vectors); i++) {
        const KnownVector *known = &known_vectors[i];
        if (width >= known->least && width <= known->most && word_is_among(name, known->spellings))
            return column_list_find(list, known->parts[0]) == list->count ? known : NULL;
    }
    return NULL;
}

bool column_list_add_vector(ColumnList *list, Bytes name, ColumnType type, uint64_t width,
                            Error *error) {
    enum { LONGEST_STEM = 200 };
    if (width == 1)
        return column_list_add(list, name, type, ROLE_NONE, error);
    const KnownVector *known = type == COLUMN_NUMBER ? find_known(list, name, width) : NULL;
    for (unsigned i = 0; i < width; i++) {
        char numbered[LONGEST_STEM + 16];
        (void)snprintf(numbered, sizeof numbered, "%.*s_%u", (int)MIN_OF(name.size, LONGEST_STEM),
                       name.data, i + 1);
        const ColumnRole role = known && known->first_role ? known->first_role + i : ROLE_NONE;
        if (!column_list_add(list, bytes_of(known ? known->parts[i] : numbered), type, role, error))
            return false;
    }
    return true;
}

size_t column_list_find(const ColumnList *list, const char *name) {
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at].name, name) != 0)
        at++;
    return at;
}

void column_list_free(ColumnList *list) {
    for (size_t i = 0; i < list->count; i++)
        free((void *)list->items[i].name);
    free(list->items);
    *list = (ColumnList){0};
}
