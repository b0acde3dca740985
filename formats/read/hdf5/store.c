#include "formats/read/hdf5/store.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/read/hdf5/child_process.h"
#include "formats/read/hdf5/messages.h"
#include "formats/read/npy/header.h"
#include "kernels/core/memory.h"

// A larger array of several columns is copied in steps of this size, so that only those wanted
// stay in memory.
enum { LARGEST_VIEW = 32 << 20 };

typedef struct {
    ArrayStore store;
    const Source *source;
    ChildProcess child;
    Hdf5Reply reply;
    char *answer;
    size_t answer_capacity;
    Bytes last_step; // of the file's own bytes
} Hdf5Store;

static bool refuse_answer(Hdf5Store *self, Error *error) {
    return error_set(error, "the HDF5 file is damaged: libhdf5 %s",
                     child_process_stop(&self->child) ? "does not finish reading it"
                                                      : "crashes on it, or runs out of memory");
}

static bool ask(Hdf5Store *self, Hdf5Request request, const char *path, Error *error) {
    (void)store_path_join(request.path, "", path); // which is a store's path already
    if (self->child.id == 0 && !child_process_start(&self->child, hdf5_serve, self->source, error))
        return false;
    const int socket = self->child.socket;
    if (!socket_send(socket, &request, sizeof request) ||
        !socket_receive(socket, &self->reply, sizeof self->reply) ||
        self->reply.size > LARGEST_ANSWER)
        return refuse_answer(self, error);
    if (!memory_reserve(&self->answer, &self->answer_capacity, self->reply.size + 1, 1, error)) {
        child_process_stop(&self->child);
        return false;
    }
    if (!socket_receive(socket, self->answer, self->reply.size))
        return refuse_answer(self, error);
    return !self->reply.has_failed || error_set(error, "%.*s", (int)self->reply.size, self->answer);
}

static bool take_entry(Hdf5Store *self, size_t index, StoreEntry *entry, Error *error) {
    if ((index + 1) * sizeof *entry > self->reply.size)
        return refuse_answer(self, error);
    memcpy(entry, self->answer + index * sizeof *entry, sizeof *entry);
    entry->path[STORE_PATH_SIZE - 1] = '\0';
    entry->dtype = (Dtype){.kind = entry->dtype.kind, .size = entry->dtype.size};
    const bool is_number = entry->dtype.kind <= DTYPE_UNSIGNED &&
                           entry->dtype.size <= sizeof(double) &&
                           __builtin_popcount(entry->dtype.size) == 1;
    return (entry->kind <= ENTRY_OTHER && entry->dimensions <= ARRAY_MOST_DIMENSIONS &&
            (entry->kind != ENTRY_NUMBERS || is_number)) ||
           refuse_answer(self, error);
}

static bool hdf5_find(ArrayStore *store, const char *path, StoreEntry *entry, Error *error) {
    Hdf5Store *self = (Hdf5Store *)store;
    return ask(self, (Hdf5Request){.action = HDF5_FIND}, path, error) &&
           take_entry(self, 0, entry, error);
}

static bool hdf5_list(ArrayStore *store, const char *group, EntryList *entries, Error *error) {
    Hdf5Store *self = (Hdf5Store *)store;
    bool ok = ask(self, (Hdf5Request){.action = HDF5_LIST}, group, error);
    StoreEntry entry;
    for (size_t i = 0; ok && i < self->reply.size / sizeof entry; i++)
        ok = take_entry(self, i, &entry, error) && entry_list_add(entries, &entry, error);
    return ok;
}

bool hdf5_read_attribute(ArrayStore *store, const char *path, const char *name, NumberList *numbers,
                         Error *error) {
    Hdf5Store *self = (Hdf5Store *)store;
    Hdf5Request request = {.action = HDF5_ATTRIBUTE};
    (void)snprintf(request.attribute, sizeof request.attribute, "%s", name);
    if (!ask(self, request, path, error))
        return false;
    const size_t count = self->reply.size / sizeof(double);
    if (!memory_reserve((void *)&numbers->values, &numbers->capacity, numbers->count + count + 1,
                        sizeof(double), error))
        return false;
    memcpy(numbers->values + numbers->count, self->answer, count * sizeof(double));
    numbers->count += count;
    return true;
}

static bool view_file(Hdf5Store *self, bool is_frame, ArrayRows *rows, Error *error) {
    const Bytes file = source_window(self->source);
    const uint64_t offset = self->reply.file_offset;
    const uint64_t size = claimed_product(rows->count, rows->row_stride);
    if (claimed_sum(offset, size) > file.size)
        return error_set(error, "the array is cut short: the file ends before it does");
    rows->data = file.data + offset;
    rows->is_lasting = !is_frame && (size <= LARGEST_VIEW || rows->row_stride == rows->part_stride);
    if (!rows->is_lasting) {
        rows->count = MIN_OF(rows->count, DIVIDE_UP(LARGEST_VIEW, rows->row_stride));
        self->last_step = (Bytes){rows->data, rows->count * rows->row_stride};
    }
    return true;
}

static void release_last_step(Hdf5Store *self) {
    if (self->last_step.size > 0)
        source_release(self->source, self->last_step);
    self->last_step.size = 0;
}

static bool hdf5_read(ArrayStore *store, const StoreEntry *array, uint64_t frame, uint64_t first,
                      ArrayRows *rows, Error *error) {
    Hdf5Store *self = (Hdf5Store *)store;
    release_last_step(self);
    if (!ask(self, (Hdf5Request){.action = HDF5_READ, .frame = frame, .first = first}, array->path,
             error))
        return false;
    const size_t axis = frame != NO_FRAME_AXIS;
    const uint32_t size = self->reply.dtype_size;
    *rows = (ArrayRows){array->kind == ENTRY_TEXTS ? (Dtype){.kind = DTYPE_BYTES, .size = size}
                                                   : array->dtype,
                        self->answer,
                        entry_length(array, axis) - first,
                        claimed_product(entry_length(array, axis + 1), size),
                        size,
                        false};
    if (size == 0 || size != rows->dtype.size)
        return refuse_answer(self, error);
    if (self->reply.file_offset > 0)
        return view_file(self, axis > 0, rows, error);
    rows->count = MIN_OF(rows->count, self->reply.size / rows->row_stride);
    return rows->count > 0 || refuse_answer(self, error);
}

// While the child lives, it shares this process's pages, and writing to one copies it.
static void hdf5_pause(ArrayStore *store) {
    Hdf5Store *self = (Hdf5Store *)store;
    child_process_stop(&self->child);
    release_last_step(self);
    free(self->answer);
    self->answer = NULL;
    self->answer_capacity = 0;
}

static void hdf5_close(ArrayStore *store) {
    hdf5_pause(store);
    free(store);
}

ArrayStore *hdf5_store_open(const Source *source, Error *error) {
    Hdf5Store *self = memory_zeroed(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->store = (ArrayStore){hdf5_find, hdf5_list, hdf5_read, hdf5_pause, hdf5_close};
    self->source = source;
    return &self->store;
}
