// A series' columns: finding them by name, naming them in messages, and copying them.
#pragma once

#include "formats/read/series.h"
#include "scenes/settings.h"

// The most circles that a motion or a generator's sort will hold in memory.
#define MAX_STORED_CIRCLES UINT64_C(100000000)

enum { COLUMN_LABEL_SIZE = 64, PLAIN_NAME_SIZE = 64 };

// The column called `text` in any letter case or, failing that, with that number from 1; or else
// NO_COLUMN.
size_t column_called(const Schema *schema, const char *text);
bool is_column_number(const char *text);

// The same, with an error that names `option`, the nearest match and all the columns.
bool column_find(const Series *series, const char *option, const char *text, size_t *column,
                 Error *error) MUST_CHECK;

// The first column with a role, or NO_COLUMN.
size_t column_with_role(const Schema *schema, ColumnRole role);

// What a column of a scene's own is for, going by its name.
ColumnRole role_of_name(const char *name);

// The axis of the box along which a column lies, as the unwrapped xu does too; or NO_AXIS.
enum { NO_AXIS = -1 };
int column_box_axis(const Column *column);

// The first column of a type whose plain name is among `names`, or NO_COLUMN.
size_t column_named(const Schema *schema, ColumnType type, const char *names);

// A name in lower case, without punctuation or a unit in brackets: "Pos_X [m]" becomes "posx".
void column_plain_name(const Column *column, char plain[PLAIN_NAME_SIZE]);

// What messages call a column: its name in quotes, or its number.
typedef struct {
    char text[COLUMN_LABEL_SIZE];
} ColumnLabel;
ColumnLabel column_label(const Schema *schema, size_t column);

// What messages call a setting: its option where `options` has it, or else its key in a scene.
ColumnLabel setting_name(const Style *options, SettingId id);

// Appends the list of columns to a message that is already set. Yields false, like error_set().
bool error_list_columns(Error *error, const Schema *schema);

// Whether a column holds text, which rows after the first few may show only in the table.
bool column_is_text(const Series *series, const Table *table, size_t column);

// Table.read() of all rows, on all threads.
void table_copy(const Table *table, const size_t *columns, size_t column_count,
                double *const *values, Pool *pool);
