#include "formats/read/npz/npz.h"

#include <isa-l/crc.h>
#include <stdlib.h>

#include "formats/io/inflate.h"
#include "formats/read/arrays/array_series.h"
#include "formats/read/npy/header.h"
#include "formats/read/npz/zip.h"
#include "kernels/core/memory.h"

#define MEMBER_SUFFIX ".npy"

enum { SUFFIX_SIZE = sizeof MEMBER_SUFFIX - 1 };

typedef struct {
    ZipMember zip;
    const char *data; // NULL until it is verified
    char *inflated;
} NpzMember;

// Where the elements of one entry lie in a member.
typedef struct {
    size_t member;
    uint64_t offset, strides[ARRAY_MOST_DIMENSIONS];
} NpzPlace;

typedef struct {
    ArrayStore store;
    const Source *source;
    NpzMember *members;
    size_t member_count, member_capacity;
    EntryList entries;
    NpzPlace *places; // one for each entry
    size_t place_capacity;
} Npz;

static size_t index_of(const Npz *self, const char *path) {
    size_t index = 0;
    while (index < self->entries.count && strcmp(self->entries.items[index].path, path) != 0)
        index++;
    return index;
}

static bool npz_find(ArrayStore *store, const char *path, StoreEntry *entry, Error *error) {
    (void)error;
    const Npz *self = (const Npz *)store;
    const size_t index = index_of(self, path);
    *entry = index < self->entries.count
                 ? self->entries.items[index]
                 : (StoreEntry){.kind = path[0] ? ENTRY_ABSENT : ENTRY_GROUP};
    return true;
}

static bool npz_list(ArrayStore *store, const char *group, EntryList *entries, Error *error) {
    const Npz *self = (const Npz *)store;
    const size_t size = strlen(group);
    for (size_t i = 0; i < self->entries.count; i++) {
        const StoreEntry *entry = &self->entries.items[i];
        if (entry_name(entry) == entry->path + size + (size > 0) &&
            strncmp(entry->path, group, size) == 0 && !entry_list_add(entries, entry, error))
            return false;
    }
    return true;
}

static bool load_member(const Npz *self, NpzMember *member, Error *error) {
    const ZipMember *zip = &member->zip;
    if (zip->is_deflated && !member->inflated &&
        !(member->inflated = memory_bulk(zip->size, 1, error)))
        return false;
    const char *data = zip->is_deflated ? member->inflated : zip->stored.data;
    if (zip->is_deflated &&
        !inflate_exactly(DEFLATE_BARE, zip->stored, member->inflated, zip->size))
        return error_set(error, "the compressed data is damaged");
    if (zip->is_deflated)
        source_release(self->source, zip->stored);
    if (crc32_gzip_refl(0, (const uint8_t *)data, zip->size) != zip->checksum)
        return error_set(error, "the data is damaged: its checksum is wrong");
    member->data = data;
    return true;
}

static bool npz_read(ArrayStore *store, const StoreEntry *array, uint64_t frame, uint64_t first,
                     ArrayRows *rows, Error *error) {
    const Npz *self = (const Npz *)store;
    const NpzPlace *place = &self->places[index_of(self, array->path)];
    NpzMember *member = &self->members[place->member];
    if (!member->data && !load_member(self, member, error))
        return false;
    const size_t axis = frame != NO_FRAME_AXIS;
    const uint64_t offset =
        place->offset + (axis ? frame * place->strides[0] : 0) + first * place->strides[axis];
    *rows = (ArrayRows){
        array->dtype,         member->data + offset,    entry_length(array, axis) - first,
        place->strides[axis], place->strides[axis + 1], true};
    return true;
}

static void npz_close(ArrayStore *store) {
    Npz *self = (Npz *)store;
    for (size_t i = 0; i < self->member_count; i++)
        free(self->members[i].inflated);
    free(self->members);
    free(self->entries.items);
    free(self->places);
    free(self);
}

static bool add_entry(Npz *self, const StoreEntry *entry, NpzPlace place, Error *error) {
    if (self->entries.count == SERIES_MAX_COLUMNS * 2)
        return error_set(error, "more than the limit of %d arrays", SERIES_MAX_COLUMNS * 2);
    if (index_of(self, entry->path) < self->entries.count)
        return error_set(error, "two arrays are called %s", entry->path);
    if (!memory_reserve((void *)&self->places, &self->place_capacity, self->entries.count + 1,
                        sizeof place, error))
        return false;
    self->places[self->entries.count] = place;
    return entry_list_add(&self->entries, entry, error);
}

// A member's name may have slashes.
static bool add_groups_above(Npz *self, const char *path, Error *error) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        StoreEntry group = {.kind = ENTRY_GROUP};
        memcpy(group.path, path, (size_t)(slash - path));
        if (index_of(self, group.path) == self->entries.count &&
            !add_entry(self, &group, (NpzPlace){0}, error))
            return false;
    }
    return true;
}

static bool add_fields(Npz *self, const char *path, const NpyHeader *header, Error *error) {
    StoreEntry entry = {.dimensions = header->dimensions};
    NpzPlace place = {.member = self->member_count - 1};
    uint64_t size = header->item_size;
    for (size_t i = 0; i < header->dimensions; i++) {
        const size_t axis = header->is_fortran_order ? i : header->dimensions - 1 - i;
        entry.shape[axis] = header->shape[axis];
        place.strides[axis] = size;
        size = claimed_product(size, header->shape[axis]);
    }
    if (claimed_sum(header->size, size) != self->members[place.member].zip.size)
        return error_set(error, "%s is damaged: its size is not what its header declares", path);
    for (size_t i = 0; i < header->columns.count; i++) {
        entry.dtype = header->fields[i].dtype;
        entry.kind = dtype_is_text(entry.dtype) ? ENTRY_TEXTS : ENTRY_NUMBERS;
        place.offset = header->size + header->fields[i].offset;
        if (entry.dtype.size > 0 &&
            store_path_join(entry.path, path,
                            header->has_names ? header->columns.items[i].name : "") &&
            !(add_groups_above(self, entry.path, error) && add_entry(self, &entry, place, error)))
            return false;
    }
    return true;
}

// An array that is not read, such as one of pickled objects, need not keep the others from being.
static bool add_entries(Npz *self, NpzMember *member, Bytes start, Error *error) {
    StoreEntry whole = {.kind = ENTRY_OTHER};
    memcpy(whole.path, member->zip.name.data, member->zip.name.size - SUFFIX_SIZE);
    if (!bytes_start_with(start, NPY_MAGIC))
        return error_set(error, "%s is damaged: it is no .npy array", whole.path);
    Source *source = source_from_memory(whole.path, start, error);
    NpyHeader header = {.may_be_text = true};
    bool ok = source && npy_header_read(&header, source, error);
    if (ok && header.dimensions <= ARRAY_MOST_DIMENSIONS)
        ok = add_fields(self, whole.path, &header, error);
    else if (ok || header.has_unsupported_type) // which damage may be the cause of
        ok = (ok || load_member(self, member, error) || error_prefix(error, "%s", whole.path)) &&
             add_groups_above(self, whole.path, error) &&
             add_entry(self, &whole, (NpzPlace){0}, error);
    npy_header_free(&header);
    source_close(source);
    return ok;
}

static bool add_member(Npz *self, const ZipMember *zip, Error *error) {
    enum { LONGEST_HEADER = 64 << 10 }; // NumPy itself refuses one of 10,000 bytes
    if (!memory_reserve((void *)&self->members, &self->member_capacity, self->member_count + 1,
                        sizeof *self->members, error))
        return false;
    NpzMember *member = &self->members[self->member_count++];
    *member = (NpzMember){.zip = *zip};
    if (!zip->is_deflated)
        return add_entries(self, member, zip->stored, error);
    char *start = memory_bulk(LONGEST_HEADER, 1, error);
    const bool ok =
        start &&
        add_entries(self, member, (Bytes){start, inflate_start(zip->stored, start, LONGEST_HEADER)},
                    error);
    free(start);
    return ok;
}

static bool names_array(Bytes name) {
    return name.size > SUFFIX_SIZE && name.size < STORE_PATH_SIZE &&
           bytes_start_with(bytes_after(name, name.size - SUFFIX_SIZE), MEMBER_SUFFIX);
}

static ArrayStore *open_store(const Source *source, Error *error) {
    Npz *self = memory_zeroed(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->store = (ArrayStore){npz_find, npz_list, npz_read, NULL, npz_close};
    self->source = source;
    ZipDirectory directory;
    bool ok = zip_directory_open(&directory, source_window(source), error);
    for (ZipMember member; ok && directory.members_left > 0;)
        ok = zip_directory_next(&directory, &member, error) &&
             (!names_array(member.name) || add_member(self, &member, error));
    if (ok)
        return &self->store;
    npz_close(&self->store);
    return NULL;
}

// Other zip archives are refused by name.
bool npz_probe(Source *source, const ReadOptions *options, bool *matches, Error *error) {
    (void)options;
    if (!source_starts_with(source, bytes_of(ZIP_MEMBER_MAGIC), matches, error) ||
        (*matches && !source_extend(source, ZIP_NAME_OFFSET + STORE_PATH_SIZE, error)))
        return false;
    ByteCursor header = {.rest = source_window(source)};
    take_span(&header, ZIP_NAME_SIZE_OFFSET);
    const uint64_t name_size = take_little_endian(&header, 2);
    take_span(&header, 2);
    *matches = *matches && names_array(take_span(&header, name_size));
    return true;
}

Series *npz_open(Source *source, ReadOptions options, Error *error) {
    return array_series_open(source, options, open_store, array_layout_of_group, error);
}
