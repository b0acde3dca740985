// AnnData's .h5ad: the embeddings of `obsm`, with the columns of `obs`. Before version 0.7 both
// were arrays of records.
#include <stdio.h>
#include <stdlib.h>

#include "formats/read/hdf5/layouts.h"
#include "formats/read/text/words.h"

// A group is a data frame.
static bool is_embedding(const StoreEntry *entry) {
    return entry->kind == ENTRY_GROUP ||
           (entry->kind == ENTRY_NUMBERS && entry->dimensions == 2 && entry->shape[1] >= 2);
}

// Scanpy writes "X_umap" and calls it "umap". Files that come from R have "UMAP" or "X_UMAP".
static const StoreEntry *embedding_of_kind(const EntryList *embeddings, const char *kind) {
    for (size_t i = 0; i < embeddings->count; i++) {
        const Bytes name = bytes_of(entry_name(&embeddings->items[i]));
        if (is_embedding(&embeddings->items[i]) &&
            word_is(bytes_after(name, bytes_start_with(name, "X_") ? strlen("X_") : 0), kind))
            return &embeddings->items[i];
    }
    return NULL;
}

static const StoreEntry *named_embedding(const EntryList *embeddings, const char *name) {
    for (size_t i = 0; i < embeddings->count; i++) {
        const StoreEntry *entry = &embeddings->items[i];
        if (strcmp(entry->path, name) == 0 || strcmp(entry_name(entry), name) == 0)
            return entry;
    }
    return embedding_of_kind(embeddings, name + (strncmp(name, "X_", 2) == 0 ? 2 : 0));
}

// The first of the usual names, or else the only one there is.
static const StoreEntry *usual_embedding(const EntryList *embeddings) {
    static const char *const NAMES[] = {"X_umap", "X_tsne", "spatial", "X_pca"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const StoreEntry *entry = named_embedding(embeddings, NAMES[i]);
        if (entry && is_embedding(entry))
            return entry;
    }
    return embeddings->count == 1 && is_embedding(embeddings->items) ? embeddings->items : NULL;
}

// A group has `codes` and `categories`, or `values` and a `mask`. Version 0.7 kept the categories
// in a group beside the codes, and earlier ones in `uns`.
static bool find_parts(ArrayStore *store, const StoreEntry *column, LayoutArray *array,
                       Error *error) {
    if (column->kind == ENTRY_GROUP) {
        if (!store_find_in(store, column->path, "codes", &array->array, error))
            return false;
        if (array->array.kind == ENTRY_ABSENT)
            return store_find_in(store, column->path, "values", &array->array, error) &&
                   store_find_in(store, column->path, "mask", &array->mask, error);
        if (!store_find_in(store, column->path, "categories", &array->categories, error))
            return false;
        return array->categories.kind != ENTRY_GROUP ||
               store_find_in(store, column->path, "categories/values", &array->categories, error);
    }
    array->array = *column;
    if (column->kind != ENTRY_NUMBERS || column->dtype.kind == DTYPE_FLOAT)
        return true;
    char old_name[STORE_PATH_SIZE + 16];
    (void)snprintf(old_name, sizeof old_name, "%s_categories", entry_name(column));
    return store_find_in(store, "obs/__categories", entry_name(column), &array->categories,
                         error) &&
           (array->categories.kind != ENTRY_ABSENT ||
            store_find_in(store, "uns", old_name, &array->categories, error));
}

static bool add_column(ArrayStore *store, const StoreEntry *column, ArrayLayout *layout,
                       Error *error) {
    LayoutArray array = {0};
    if (!find_parts(store, column, &array, error))
        return false;
    if (layout->array_count == 0 && entry_is_array(&array.array))
        layout->rows = array.array.shape[0];
    // Each data frame repeats the index.
    if (!array_layout_fits(layout, &array) ||
        column_list_find(&layout->columns, entry_name(column)) < layout->columns.count)
        return true;
    const bool is_plain = array.array.kind == ENTRY_NUMBERS && array.array.dimensions == 1;
    if (!is_plain || !entry_is_array(&array.categories) || array.categories.dimensions != 1)
        array.categories.kind = ENTRY_ABSENT;
    // A text that is masked is also empty.
    if (!is_plain || array.mask.kind != ENTRY_NUMBERS || array.mask.dimensions != 1 ||
        array.mask.shape[0] != layout->rows)
        array.mask.kind = ENTRY_ABSENT;
    return array_layout_add(layout, &array, entry_name(column), error);
}

static bool add_data_frame(ArrayStore *store, const char *group, ArrayLayout *layout,
                           Error *error) {
    EntryList columns = {0};
    StoreEntry row_starts;
    bool ok =
        store_find_in(store, group, "indptr", &row_starts, error) &&
        (row_starts.kind == ENTRY_ABSENT ||
         error_set(error, "%s is a sparse matrix: name an embedding with --dataset", group)) &&
        store->list(store, group, &columns, error);
    for (size_t i = 0; ok && i < columns.count; i++)
        ok = add_column(store, &columns.items[i], layout, error);
    free(columns.items);
    return ok;
}

// A data frame's coordinates are told from their names, which other embeddings would compete with.
static bool add_columns(ArrayStore *store, const EntryList *embeddings, const StoreEntry *chosen,
                        ArrayLayout *layout, Error *error) {
    if (!chosen || chosen->kind == ENTRY_GROUP)
        return (!chosen || add_data_frame(store, chosen->path, layout, error)) &&
               add_data_frame(store, "obs", layout, error);
    bool ok = array_layout_start(layout, chosen, false, entry_name(chosen), error) &&
              add_data_frame(store, "obs", layout, error);
    for (size_t i = 0; ok && i < embeddings->count; i++) {
        LayoutArray array = {.array = embeddings->items[i]};
        if (&embeddings->items[i] != chosen && array_layout_fits(layout, &array))
            ok = array_layout_add(layout, &array, entry_name(&array.array), error);
    }
    return ok;
}

bool anndata_layout(const LayoutRequest *request, ArrayLayout *layout, bool *matches,
                    Error *error) {
    ArrayStore *store = request->store;
    StoreEntry cells, genes;
    *matches = false;
    if (!store_find_in(store, "", "obs", &cells, error) ||
        !store_find_in(store, "", "var", &genes, error))
        return false;
    if (cells.kind != ENTRY_GROUP || genes.kind != ENTRY_GROUP)
        return true;
    EntryList embeddings = {0};
    bool ok = store->list(store, "obsm", &embeddings, error);
    const StoreEntry *chosen = request->dataset ? named_embedding(&embeddings, request->dataset)
                                                : usual_embedding(&embeddings);
    if (ok && !chosen && !request->dataset) {
        ok = error_set(error,
                       "this AnnData file has no usual embedding: give --dataset obs to draw "
                       "columns of obs%s",
                       embeddings.count > 0 ? ", or name one of these" : "");
        for (size_t i = 0; i < embeddings.count; i++)
            error_append(error, "%s %s", i > 0 ? "," : ":", embeddings.items[i].path);
    }
    *matches = ok && (chosen || strcmp(request->dataset, "obs") == 0);
    if (*matches)
        ok = add_columns(store, &embeddings, chosen, layout, error);
    free(embeddings.items);
    return ok;
}
