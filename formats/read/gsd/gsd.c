// A chunk that a frame lacks is that of frame 0, where that has as many particles, and otherwise
// has the schema's default.
#include "formats/read/gsd/gsd.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/columns/typed_table.h"
#include "formats/read/gsd/chunks.h"
#include "formats/read/json/json_tree.h"
#include "formats/read/particles/frame_header.h"
#include "formats/read/series_base.h"
#include "formats/read/text/words.h"

#define LOG_PREFIX "log/particles/"

enum { WIDEST_LOG = 16 };

// Writers leave out positions that are all 0. No bytes back such a count, so it is limited.
enum { MOST_WITHOUT_POSITIONS = 1024 };

// Where a column's values are: one column of a chunk that has a row for each particle.
typedef struct {
    const char *chunk;
    uint32_t width, part;
    double fallback;
} ColumnOrigin;

enum { POSITION = 0, TYPE = 3, TYPE_ID, DIAMETER, IMAGE, UNWRAPPED = IMAGE + AXES };

static const struct {
    const char *name;
    ColumnRole role;
    ColumnOrigin origin;
} STANDARD_COLUMNS[] = {
    [POSITION] = {"x", ROLE_X, {"particles/position", 3, 0, 0}},
    {"y", ROLE_Y, {"particles/position", 3, 1, 0}},
    {"z", ROLE_Z, {"particles/position", 3, 2, 0}},
    [TYPE] = {"type", ROLE_NONE, {0}},
    [TYPE_ID] = {"typeid", ROLE_NONE, {"particles/typeid", 1, 0, 0}},
    [DIAMETER] = {"diameter", ROLE_DIAMETER, {"particles/diameter", 1, 0, 1}},
    [IMAGE] = {"ix", ROLE_NONE, {"particles/image", 3, 0, 0}},
    {"iy", ROLE_NONE, {"particles/image", 3, 1, 0}},
    {"iz", ROLE_NONE, {"particles/image", 3, 2, 0}},
    [UNWRAPPED] = {"xu", ROLE_NONE, {0}},
    {"yu", ROLE_NONE, {0}},
    {"zu", ROLE_NONE, {0}},
    {"vx", ROLE_NONE, {"particles/velocity", 3, 0, 0}},
    {"vy", ROLE_NONE, {"particles/velocity", 3, 1, 0}},
    {"vz", ROLE_NONE, {"particles/velocity", 3, 2, 0}},
    {"mass", ROLE_NONE, {"particles/mass", 1, 0, 1}},
    {"charge", ROLE_NONE, {"particles/charge", 1, 0, 0}},
    {"body", ROLE_NONE, {"particles/body", 1, 0, -1}},
    {"orientation_1", ROLE_NONE, {"particles/orientation", 4, 0, 1}},
    {"orientation_2", ROLE_NONE, {"particles/orientation", 4, 1, 0}},
    {"orientation_3", ROLE_NONE, {"particles/orientation", 4, 2, 0}},
    {"orientation_4", ROLE_NONE, {"particles/orientation", 4, 3, 0}},
};

typedef struct {
    Series series;
    Source *source;
    const Reporter *reporter;
    GsdFile file;
    bool has_steps;
    ColumnList columns;
    ColumnOrigin origins[SERIES_MAX_COLUMNS];
} Gsd;

// One frame while it is read.
typedef struct {
    const Gsd *gsd;
    uint64_t number;
    FrameHeader header;
    TypedTable *table;
} GsdFrame;

static bool fail_at_chunk(const GsdFrame *frame, const char *name, const char *what, Error *error) {
    return error_set(error, "%s is damaged: %.64s of frame %" PRIu64 " %s", frame->gsd->series.name,
                     name, frame->number, what);
}

static GsdChunk own_or_first_chunk(const GsdFrame *frame, const char *name) {
    const GsdChunk own = gsd_find_chunk(&frame->gsd->file, frame->number, name);
    return own.data ? own : gsd_find_chunk(&frame->gsd->file, 0, name);
}

// Leaves `values` alone where there is no such chunk.
static bool read_numbers(const GsdFrame *frame, const char *name, size_t count, double *values,
                         Error *error) {
    const GsdChunk chunk = own_or_first_chunk(frame, name);
    if (chunk.data && chunk.rows * chunk.width != count)
        return fail_at_chunk(frame, name, "has the wrong size", error);
    for (size_t i = 0; chunk.data && i < count; i++)
        values[i] = gsd_chunk_number(chunk, i);
    return true;
}

// The box is three lengths and three tilt factors, and lies around the origin.
static void set_box(FrameHeader *header, const double *box, bool is_flat) {
    const double height = is_flat ? 0 : box[2];
    const double edges[AXES][AXES] = {
        {box[0], 0, 0}, {box[3] * box[1], box[1], 0}, {box[4] * height, box[5] * height, height}};
    memcpy(header->edges, edges, sizeof edges);
    for (size_t axis = 0; axis < AXES; axis++)
        header->origin[axis] = -(edges[0][axis] + edges[1][axis] + edges[2][axis]) / 2;
    header->has_box = box[0] > 0 && box[1] > 0;
}

static bool read_header(GsdFrame *frame, Error *error) {
    double count = 0, step = 0, dimensions = AXES, box[2 * AXES] = {0};
    if (!read_numbers(frame, "particles/N", 1, &count, error) ||
        !read_numbers(frame, "configuration/step", 1, &step, error) ||
        !read_numbers(frame, "configuration/dimensions", 1, &dimensions, error) ||
        !read_numbers(frame, "configuration/box", COUNT_OF(box), box, error))
        return false;
    if (!(count >= 0 && count < UINT32_MAX))
        return fail_at_chunk(frame, "particles/N", "is impossible", error);
    FrameHeader *header = &frame->header;
    header->rows = (uint64_t)count;
    header->has_step = frame->gsd->has_steps && step >= 0 && step < 0x1p64;
    header->step = header->has_step ? (uint64_t)step : 0;
    set_box(header, box, dimensions == 2);
    return true;
}

// Leaves the chunk's data NULL where the column has its default.
static bool find_chunk(const GsdFrame *frame, size_t column, GsdChunk *chunk, Error *error) {
    const ColumnOrigin *origin = &frame->gsd->origins[column];
    *chunk = own_or_first_chunk(frame, origin->chunk);
    if (chunk->frame != frame->number && chunk->rows != frame->header.rows)
        chunk->data = NULL;
    return !chunk->data || (chunk->rows == frame->header.rows && chunk->width == origin->width) ||
           fail_at_chunk(frame, origin->chunk, "does not have a row for each particle", error);
}

static double value_at(const GsdFrame *frame, size_t column, uint64_t row) {
    const ColumnView view = frame->table->columns[column].view;
    return cell_number(view.type, view.data + row * view.stride);
}

static bool fill_stored(GsdFrame *frame, size_t column, Error *error) {
    const ColumnOrigin *origin = &frame->gsd->origins[column];
    GsdChunk chunk;
    if (frame->table->columns[column].view.data)
        return true;
    if (!find_chunk(frame, column, &chunk, error))
        return false;
    if (chunk.data) {
        frame->table->columns[column].view = gsd_chunk_column(chunk, origin->part);
        return true;
    }
    float *values = typed_table_allocate(frame->table, column, SINGLE_CELL, error);
    for (uint64_t row = 0; values && row < frame->header.rows; row++)
        values[row] = (float)origin->fallback;
    return values != NULL;
}

static Bytes text_in_row(GsdChunk chunk, uint64_t row) {
    const ColumnView view = gsd_chunk_column(chunk, 0);
    const char *text = view.data + row * view.stride;
    return (Bytes){text, strnlen(text, view.stride)};
}

// Gives the number for a type's row of text, such as its name.
typedef bool TypeReader(TypedColumn *column, Bytes text, float *value, Error *error);

// Fills a column from a chunk that has a row of text for each type.
static bool fill_by_type(GsdFrame *frame, size_t column, GsdChunk texts, TypeReader *read_type,
                         Error *error) {
    const uint64_t type_count = texts.width > 0 ? texts.rows : 0;
    float *values = fill_stored(frame, TYPE_ID, error)
                        ? typed_table_allocate(frame->table, column, SINGLE_CELL, error)
                        : NULL;
    struct {
        bool is_read;
        float value;
    } *types = values ? memory_zeroed(type_count, sizeof *types, error) : NULL;
    bool ok = types != NULL;
    for (uint64_t row = 0; ok && row < frame->header.rows; row++) {
        const double id = value_at(frame, TYPE_ID, row);
        ok = (id >= 0 && id < (double)type_count) ||
             fail_at_chunk(frame, texts.name, "lacks a type that particles/typeid uses", error);
        if (!ok)
            break;
        const size_t type = (size_t)id;
        ok = types[type].is_read || read_type(&frame->table->columns[column],
                                              text_in_row(texts, type), &types[type].value, error);
        types[type].is_read = true;
        values[row] = types[type].value;
    }
    free(types);
    return ok;
}

static bool read_type_name(TypedColumn *column, Bytes name, float *value, Error *error) {
    uint32_t index = 0;
    const bool ok = name.size == 0 || labels_index(&column->labels, name, &index, error);
    *value = name.size > 0 ? (float)index : NAN;
    return ok;
}

static bool fill_type_names(GsdFrame *frame, Error *error) {
    GsdChunk names = own_or_first_chunk(frame, "particles/types");
    if (!names.data)
        names = (GsdChunk){names.name, "A", .rows = 1, .width = 1, .type.size = 1};
    frame->table->columns[TYPE].is_text = true;
    return fill_by_type(frame, TYPE, names, read_type_name, error);
}

// A shape is JSON, such as {"type": "Sphere", "diameter": 2}.
static bool read_shape_diameter(TypedColumn *column, Bytes text, float *value, Error *error) {
    (void)column;
    cJSON *shape = NULL;
    if (!json_parse(text, false, &shape, NULL))
        return error_set(error, "out of memory: could not read particles/type_shapes");
    const double diameter =
        cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(shape, "diameter"));
    *value = diameter >= 0 && diameter <= FLT_MAX ? (float)diameter : 1;
    cJSON_Delete(shape);
    return true;
}

// Hard spheres have their size in their type's shape.
static bool fill_diameters(GsdFrame *frame, Error *error) {
    const GsdChunk shapes = own_or_first_chunk(frame, "particles/type_shapes");
    GsdChunk stored;
    if (!find_chunk(frame, DIAMETER, &stored, error))
        return false;
    return stored.data || !shapes.data ||
                   shapes.rows < MAX_OF(own_or_first_chunk(frame, "particles/types").rows, 1)
               ? fill_stored(frame, DIAMETER, error)
               : fill_by_type(frame, DIAMETER, shapes, read_shape_diameter, error);
}

static bool fill_unwrapped(GsdFrame *frame, size_t axis, Error *error) {
    for (size_t edge = 0; edge < AXES; edge++)
        if (!fill_stored(frame, IMAGE + edge, error))
            return false;
    double *values = fill_stored(frame, POSITION + axis, error)
                         ? typed_table_allocate(frame->table, UNWRAPPED + axis, DOUBLE_CELL, error)
                         : NULL;
    for (uint64_t row = 0; values && row < frame->header.rows; row++) {
        values[row] = value_at(frame, POSITION + axis, row);
        for (size_t edge = 0; edge < AXES; edge++)
            values[row] += value_at(frame, IMAGE + edge, row) * frame->header.edges[edge][axis];
    }
    return values != NULL;
}

static bool fill_column(GsdFrame *frame, size_t column, Error *error) {
    if (column == TYPE)
        return fill_type_names(frame, error);
    if (column == DIAMETER)
        return fill_diameters(frame, error);
    return column >= UNWRAPPED && column < UNWRAPPED + AXES
               ? fill_unwrapped(frame, column - UNWRAPPED, error)
               : fill_stored(frame, column, error);
}

static bool gsd_read(Series *series, uint64_t number, const bool *wanted, Table **result,
                     Error *error) {
    GsdFrame frame = {.gsd = (Gsd *)series, .number = number};
    GsdChunk positions;
    *result = NULL;
    if (number >= series->frames)
        return true;
    if (!read_header(&frame, error) || !find_chunk(&frame, POSITION, &positions, error))
        return false;
    if (!positions.data && frame.header.rows > MOST_WITHOUT_POSITIONS)
        return error_set(error,
                         "%s: frame %" PRIu64 " declares %" PRIu64 " particles, but no positions",
                         series->name, number, frame.header.rows);
    // Seeking in a mapped file releases the pages of earlier frames.
    if (positions.data && source_is_mapped(frame.gsd->source) &&
        !source_seek(frame.gsd->source, (uint64_t)(positions.data - frame.gsd->file.bytes.data),
                     error))
        return false;
    const size_t column_count = series->schema.column_count;
    frame.table = typed_table_create(column_count, frame.header.rows, error);
    bool ok = frame.table != NULL;
    for (size_t i = 0; ok && i < column_count; i++)
        ok = !wanted[i] || fill_column(&frame, i, error);
    if ((*result = typed_table_finish(frame.table, ok)))
        header_describe(&frame.header, *result);
    if (number > 0)
        report_progress(frame.gsd->reporter, "reading", number, series->frames);
    return ok;
}

static bool gsd_peek_step(Series *series, uint64_t number, uint64_t *step, Error *error) {
    GsdFrame frame = {.gsd = (Gsd *)series, .number = number};
    const bool ok = number >= series->frames || read_header(&frame, error);
    *step = frame.header.has_step ? frame.header.step : NO_STEP;
    return ok;
}

static void gsd_close(Series *series) {
    Gsd *self = (Gsd *)series;
    column_list_free(&self->columns);
    gsd_file_free(&self->file);
    source_close(self->source);
    free(self);
}

// "log/particles/md/pair/LJ/energies" becomes "md_pair_LJ_energies".
static bool add_log_columns(Gsd *self, GsdChunk chunk, Error *error) {
    char name[200];
    (void)snprintf(name, sizeof name, "%s", chunk.name + strlen(LOG_PREFIX));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    const size_t first = self->columns.count;
    if (!column_list_add_vector(&self->columns, bytes_of(name), COLUMN_NUMBER, chunk.width, error))
        return error_prefix(error, "%s", self->series.name);
    for (uint32_t part = 0; part < chunk.width; part++)
        self->origins[first + part] = (ColumnOrigin){chunk.name, chunk.width, part, NAN};
    return true;
}

static bool list_columns(Gsd *self, Error *error) {
    for (size_t i = 0; i < COUNT_OF(STANDARD_COLUMNS); i++) {
        self->origins[i] = STANDARD_COLUMNS[i].origin;
        if (!column_list_add(&self->columns, bytes_of(STANDARD_COLUMNS[i].name),
                             i == TYPE ? COLUMN_TEXT : COLUMN_NUMBER, STANDARD_COLUMNS[i].role,
                             error))
            return false;
    }
    GsdFrame first = {.gsd = self};
    bool ok = read_header(&first, error);
    for (size_t i = 0; ok && i < self->file.chunk_count; i++) {
        const GsdChunk chunk = gsd_chunk_at(&self->file, i);
        if (chunk.frame > 0)
            break;
        if (strncmp(chunk.name, LOG_PREFIX, strlen(LOG_PREFIX)) == 0 &&
            chunk.rows == first.header.rows && chunk.width <= WIDEST_LOG)
            ok = add_log_columns(self, chunk, error);
    }
    self->series.schema = (Schema){
        .columns = self->columns.items, .column_count = self->columns.count, .has_header = true};
    return ok;
}

// The index may lie anywhere, so a pipe or a compressed file is held whole.
static bool read_file(Gsd *self, Error *error) {
    const char *name = self->series.name;
    if (!source_extend(self->source, SIZE_MAX, error))
        return false;
    Error reason;
    if (!gsd_file_read(&self->file, source_window(self->source), &reason))
        return error_set(error, "%s %s", name, reason.message);
    if (!word_is(self->file.schema, "hoomd"))
        return error_set(error,
                         "%s is a GSD file of the schema \"%.*s\", and only \"hoomd\" is read",
                         name, EXCERPT(self->file.schema));
    self->series.frames = self->file.frames;
    self->has_steps = gsd_has_name(&self->file, "configuration/step");
    return self->file.frames > 0 || error_set(error, "%s holds no frame", name);
}

bool gsd_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    return source_starts_with(source, bytes_of(GSD_SIGNATURE), matches, error);
}

Series *gsd_open(Source *source, ReadOptions options, Error *error) {
    static const Series methods = {
        .read = gsd_read, .close = gsd_close, .peek_step = gsd_peek_step};
    Gsd *self = series_create(sizeof *self, &methods, source, error);
    if (!self)
        return NULL;
    self->source = source;
    self->reporter = options.reporter;
    if (read_file(self, error) && list_columns(self, error))
        return &self->series;
    gsd_close(&self->series);
    return NULL;
}
