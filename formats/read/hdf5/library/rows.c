#include "formats/read/hdf5/library/rows.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/read/npy/header.h"
#include "kernels/core/memory.h"

enum {
    ANSWER_STEP = 4 << 20,
    TEXTS_AT_ONCE = 16384,
    LEAST_CHUNK_CACHE = 16 << 20,
    CHUNK_CACHE_SLOTS = 10007, // a prime, as libhdf5 advises
    LARGEST_CHUNK_RATIO = 4096,
};

// libhdf5 would make up the values that were never written.
static bool refuse_unwritten(Error *error) {
    return error_set(error, "the file does not hold all the values that the array's shape claims: "
                            "they were never written, or it is damaged");
}

static bool check_filters(hid_t creation, Error *error) {
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        size_t value_count = 0;
        const H5Z_filter_t filter = H5Pget_filter2(creation, (unsigned)i, NULL, &value_count, NULL,
                                                   sizeof name, name, NULL);
        name[sizeof name - 1] = '\0';
        if (H5Zfilter_avail(filter) <= 0)
            return error_set(error,
                             "the array is compressed with filter %d (%s), which is not read: save "
                             "it again with gzip, as with compression=\"gzip\" in h5py or anndata",
                             filter, name);
    }
    return true;
}

static bool check_chunks(Hdf5Array *array, hid_t creation, hid_t space, size_t item_size,
                         Error *error) {
    const Hdf5Object *object = &array->object;
    hsize_t chunk[H5S_MAX_RANK], stored = 0;
    if (H5Pget_chunk(creation, H5S_MAX_RANK, chunk) != object->rank ||
        H5Dget_num_chunks(object->id, space, &stored) < 0)
        return hdf5_failure(error);
    uint64_t needed = 1;
    array->chunk_bytes = item_size;
    for (int axis = 0; axis < object->rank; axis++) {
        const uint64_t length = object->entry.shape[axis];
        const uint64_t count = length > 0 ? (length - 1) / MAX_OF(chunk[axis], 1) + 1 : 0;
        const bool is_within_row = axis > 0 && axis == object->rank - 1;
        needed = claimed_product(needed, count);
        array->chunk_bytes = claimed_product(
            array->chunk_bytes, claimed_product(chunk[axis], is_within_row ? count : 1));
    }
    return (stored >= needed || refuse_unwritten(error)) && check_filters(creation, error);
}

// A virtual array is made of parts of others, which may lie in files beside this one.
static bool check_parts(hid_t creation, const Source *source, uint64_t items, Error *error) {
    size_t count = 0;
    if (H5Pget_virtual_count(creation, &count) < 0)
        return hdf5_failure(error);
    const char *path = source_name(source), *slash = strrchr(path, '/');
    uint64_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        char name[PATH_MAX] = "", beside[2 * PATH_MAX];
        const hid_t part = H5Pget_virtual_vspace(creation, i);
        if (part < 0 || H5Pget_virtual_filename(creation, i, name, sizeof name - 1) < 0)
            return hdf5_failure(error);
        covered = claimed_sum(covered, (uint64_t)MAX_OF(H5Sget_select_npoints(part), 0));
        (void)H5Sclose(part);
        (void)snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path,
                       name);
        if (strcmp(name, ".") != 0 && access(name, R_OK) != 0 && access(beside, R_OK) != 0)
            return error_set(error, "a part of the array is in %s, which cannot be opened", name);
    }
    return covered >= items || refuse_unwritten(error);
}

// A link may lead to another file.
static bool lies_in(hid_t dataset, hid_t file) {
    char name[PATH_MAX] = "", other[PATH_MAX] = "";
    return H5Fget_name(dataset, name, sizeof name - 1) > 0 &&
           H5Fget_name(file, other, sizeof other - 1) > 0 && strcmp(name, other) == 0;
}

static bool check_storage(Hdf5Array *array, hid_t file, const Source *source, Error *error) {
    const Hdf5Object *object = &array->object;
    const hid_t creation = H5Dget_create_plist(object->id), space = H5Dget_space(object->id);
    const hid_t type = H5Dget_type(object->id);
    if (creation < 0 || space < 0 || type < 0)
        return hdf5_failure(error);
    uint64_t items = 1;
    for (int axis = 0; axis < object->rank; axis++)
        items = claimed_product(items, object->entry.shape[axis]);
    const H5D_layout_t layout = H5Pget_layout(creation);
    const size_t item_size = H5Tget_size(type);
    bool ok = true;
    if (layout == H5D_CHUNKED)
        ok = check_chunks(array, creation, space, item_size, error);
    else if (layout == H5D_VIRTUAL)
        ok = check_parts(creation, source, items, error);
    else if (H5Pget_external_count(creation) > 0)
        ok = error_set(error, "the array's bytes are in another file: join them with h5repack");
    else if (claimed_product(items, item_size) >
             MIN_OF(H5Dget_storage_size(object->id), source_window(source).size))
        ok = refuse_unwritten(error);
    else if (layout == H5D_CONTIGUOUS && !object->has_variable_texts && lies_in(object->id, file) &&
             H5Tequal(type, object->memory_type) > 0)
        array->file_offset = H5Dget_offset(object->id);
    array->chunk_bytes = MIN_OF(array->chunk_bytes,
                                claimed_product(source_window(source).size, LARGEST_CHUNK_RATIO));
    (void)H5Pclose(creation);
    (void)H5Sclose(space);
    (void)H5Tclose(type);
    return ok;
}

bool hdf5_array_open(hid_t file, const Source *source, const char *path, Hdf5Array *array,
                     Error *error) {
    *array = (Hdf5Array){0};
    if (!hdf5_object_open(file, path, H5P_DEFAULT, &array->object, error) ||
        !(entry_is_array(&array->object.entry) || hdf5_failure(error)) ||
        !check_storage(array, file, source, error))
        return false;
    if (array->chunk_bytes == 0)
        return true;
    // Each chunk is decompressed once if the cache holds all those of a row.
    hdf5_object_close(&array->object);
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    const size_t cache_size = array->chunk_bytes + LEAST_CHUNK_CACHE;
    const bool ok = H5Pset_chunk_cache(access, CHUNK_CACHE_SLOTS, cache_size, 1) >= 0
                        ? hdf5_object_open(file, path, access, &array->object, error)
                        : hdf5_failure(error);
    (void)H5Pclose(access);
    return ok;
}

static bool read_rows(const Hdf5Object *object, const Hdf5Request *request, uint64_t count,
                      void *items, Error *error) {
    const int axis = request->frame != NO_FRAME_AXIS;
    hsize_t start[ARRAY_MOST_DIMENSIONS] = {request->frame}, lengths[ARRAY_MOST_DIMENSIONS] = {1};
    if (object->rank <= axis && object->rank > 0)
        return error_set(error, "the array's frames are within its items, which is not read");
    start[axis] = request->first;
    lengths[axis] = count;
    lengths[axis + 1] = entry_length(&object->entry, (size_t)axis + 1);
    const hid_t part = H5Dget_space(object->id);
    const hid_t whole = H5Screate_simple(object->rank, lengths, NULL);
    const bool ok =
        ((object->rank == 0 ||
          H5Sselect_hyperslab(part, H5S_SELECT_SET, start, NULL, lengths, NULL) >= 0) &&
         H5Dread(object->id, object->memory_type, whole, part, H5P_DEFAULT, items) >= 0) ||
        hdf5_failure(error);
    (void)H5Sclose(part);
    (void)H5Sclose(whole);
    return ok;
}

// Pads texts of any length to one size, for as many rows as then fit in an answer.
static bool pad_texts(uint64_t rows, uint64_t width, Hdf5Reply *reply, void **answer,
                      Error *error) {
    char **texts = (char **)*answer;
    size_t longest = 1, count = 0;
    for (size_t i = 0, size = 1; i < rows * width; i++) {
        size = MAX_OF(size, texts[i] ? strlen(texts[i]) : 0);
        if (size * (i + 1) > LARGEST_ANSWER)
            break;
        if ((i + 1) % width == 0) {
            count = i + 1;
            longest = size;
        }
    }
    char *padded = count > 0 || error_set(error, "a row's text is longer than 64 MiB")
                       ? memory_zeroed(count, longest, error)
                       : NULL;
    for (size_t i = 0; i < rows * width; i++) {
        if (padded && i < count && texts[i])
            memcpy(padded + i * longest, texts[i], strlen(texts[i]));
        (void)H5free_memory(texts[i]);
    }
    free((void *)texts);
    *answer = padded;
    *reply = (Hdf5Reply){.dtype_size = (uint32_t)longest, .size = count * longest};
    return padded != NULL;
}

bool hdf5_array_read(const Hdf5Array *array, const Hdf5Request *request, Hdf5Reply *reply,
                     void **answer, Error *error) {
    const Hdf5Object *object = &array->object;
    const StoreEntry *entry = &object->entry;
    const size_t axis = request->frame != NO_FRAME_AXIS;
    const uint64_t length = entry_length(entry, axis), width = entry_length(entry, axis + 1);
    const uint64_t row_size = claimed_product(width, entry->dtype.size);
    reply->dtype_size = entry->dtype.size;
    if (array->file_offset > 0) {
        const uint64_t rows_before = (axis ? request->frame * length : 0) + request->first;
        reply->file_offset = claimed_sum(array->file_offset, rows_before * row_size);
        return true;
    }
    if (row_size == 0 || row_size > LARGEST_ANSWER)
        return error_set(error, "a row of the array is longer than 64 MiB");
    const uint64_t step = object->has_variable_texts ? DIVIDE_UP(TEXTS_AT_ONCE, width)
                                                     : DIVIDE_UP(ANSWER_STEP, row_size);
    const uint64_t rows = MIN_OF(length - request->first, step);
    reply->size = rows * row_size;
    *answer = memory_zeroed(rows, row_size, error);
    return *answer && read_rows(object, request, rows, *answer, error) &&
           (!object->has_variable_texts || pad_texts(rows, width, reply, answer, error));
}
