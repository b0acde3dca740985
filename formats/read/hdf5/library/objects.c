#include "formats/read/hdf5/library/objects.h"

#include <stdio.h>

enum { LARGEST_TEXT = 1 << 20 };

#ifdef H5_HAVE_ROS3_VFD
// From 1.14, libhdf5 always refers to its driver for Amazon S3, so linking it statically would need
// libcurl and OpenSSL. circler reads only local files, and this definition keeps that driver out.
// NOLINTNEXTLINE(readability-identifier-naming): libhdf5's name
__attribute__((weak)) hid_t H5FD_ros3_init(void) {
    return H5I_INVALID_HID;
}
#endif

typedef struct {
    char cause[256];
} FailureCause;

static herr_t take_innermost(unsigned index, const H5E_error2_t *failure, void *context) {
    FailureCause *innermost = context;
    if (index == 0 && failure->desc)
        (void)snprintf(innermost->cause, sizeof innermost->cause, "%.*s",
                       (int)strcspn(failure->desc, "\n"), failure->desc);
    return 0;
}

bool hdf5_failure(Error *error) {
    FailureCause innermost = {"no reason given"};
    (void)H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &innermost);
    if (strstr(innermost.cause, "truncated"))
        return error_set(error, "the HDF5 file is cut short, or is still being written (%s)",
                         innermost.cause);
    if (strstr(innermost.cause, "open for write"))
        return error_set(error, "the HDF5 file is still being written, or was never closed: wait, "
                                "or run `h5clear -s` on it");
    return error_set(error,
                     "the HDF5 file is damaged (%s), or needs a later libhdf5 than %d.%d: if h5py "
                     "reads it, copy it with libver=(\"earliest\", \"v110\")",
                     innermost.cause, H5_VERS_MAJOR, H5_VERS_MINOR);
}

static void close_id(hid_t id) {
    if (id >= 0)
        (void)H5Idec_ref(id);
}

// Sets the entry's kind and dtype, and returns their type in memory, or a negative number.
static hid_t describe_scalar(hid_t type, Hdf5Object *object) {
    const H5T_class_t family = H5Tget_class(type);
    const size_t size = H5Tget_size(type);
    StoreEntry *entry = &object->entry;
    if (family == H5T_STRING && size > 0 && size <= LARGEST_TEXT) {
        const hid_t copy = H5Tcopy(type);
        object->has_variable_texts = H5Tis_variable_str(type) > 0;
        if (H5Tget_strpad(copy) == H5T_STR_SPACEPAD)
            (void)H5Tset_strpad(copy, H5T_STR_NULLPAD);
        entry->kind = ENTRY_TEXTS;
        entry->dtype = (Dtype){.kind = DTYPE_BYTES, .size = (uint32_t)size};
        return copy;
    }
    if (family != H5T_FLOAT && family != H5T_INTEGER && family != H5T_ENUM &&
        family != H5T_BITFIELD)
        return -1;
    hid_t native = -1;
    if (family == H5T_FLOAT)
        native = H5Tcopy(size <= sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE);
    else if (size <= sizeof(uint64_t))
        native = H5Tget_native_type(type, H5T_DIR_ASCEND);
    if (native < 0)
        return native;
    const bool is_signed = family != H5T_BITFIELD && H5Tget_sign(native) == H5T_SGN_2;
    const DtypeKind integer = is_signed ? DTYPE_SIGNED : DTYPE_UNSIGNED;
    entry->kind = ENTRY_NUMBERS;
    entry->dtype = (Dtype){.kind = family == H5T_FLOAT ? DTYPE_FLOAT : integer,
                           .size = (uint32_t)H5Tget_size(native)};
    return native;
}

static hid_t describe_item(hid_t type, Hdf5Object *object) {
    StoreEntry *entry = &object->entry;
    if (H5Tget_class(type) != H5T_ARRAY)
        return describe_scalar(type, object);
    hsize_t length = 0;
    if (entry->dimensions == 0 || entry->dimensions == ARRAY_MOST_DIMENSIONS ||
        H5Tget_array_ndims(type) != 1 || H5Tget_array_dims2(type, &length) < 0)
        return -1;
    entry->shape[entry->dimensions++] = length;
    const hid_t inner = H5Tget_super(type), scalar = describe_scalar(inner, object);
    const hid_t array = scalar >= 0 ? H5Tarray_create2(scalar, 1, &length) : -1;
    close_id(inner);
    close_id(scalar);
    return array;
}

// libhdf5 reads one field if it is asked for records that have no other.
static hid_t describe_member(hid_t records, const char *name, Hdf5Object *object) {
    const int index = H5Tget_member_index(records, name);
    if (index < 0) {
        object->entry.kind = ENTRY_ABSENT;
        return -1;
    }
    const hid_t type = H5Tget_member_type(records, (unsigned)index);
    const hid_t item = describe_item(type, object);
    const hid_t record = item >= 0 ? H5Tcreate(H5T_COMPOUND, H5Tget_size(item)) : -1;
    const bool ok = record >= 0 && H5Tinsert(record, name, 0, item) >= 0;
    close_id(type);
    close_id(item);
    return ok ? record : -1;
}

// `member` is empty for the dataset itself.
static bool describe_dataset(Hdf5Object *object, const char *member, Error *error) {
    StoreEntry *entry = &object->entry;
    const hid_t space = H5Dget_space(object->id), type = H5Dget_type(object->id);
    hsize_t shape[H5S_MAX_RANK];
    object->rank = space >= 0 && type >= 0 ? H5Sget_simple_extent_dims(space, shape, NULL) : -1;
    if (object->rank < 0)
        return hdf5_failure(error);
    entry->kind = ENTRY_OTHER;
    entry->dimensions = (size_t)MIN_OF(object->rank, ARRAY_MOST_DIMENSIONS);
    for (size_t i = 0; i < entry->dimensions; i++)
        entry->shape[i] = shape[i];
    const bool has_records = H5Tget_class(type) == H5T_COMPOUND;
    if (has_records != (member[0] != '\0'))
        entry->kind = has_records ? ENTRY_GROUP : ENTRY_ABSENT;
    else if (object->rank <= ARRAY_MOST_DIMENSIONS && H5Sget_simple_extent_type(space) != H5S_NULL)
        object->memory_type =
            has_records ? describe_member(type, member, object) : describe_item(type, object);
    if (entry_is_array(entry) && object->memory_type < 0)
        entry->kind = ENTRY_OTHER;
    close_id(space);
    close_id(type);
    return true;
}

// A soft or external link that leads nowhere is absent, but a hard one shows damage.
static bool open_child(hid_t *id, const char *name, hid_t access, Error *error) {
    const hid_t group = *id;
    H5L_info_t link;
    const htri_t exists = name[0] ? H5Lexists(group, name, H5P_DEFAULT) : 0;
    if (exists < 0 || (exists && H5Lget_info(group, name, &link, H5P_DEFAULT) < 0))
        return hdf5_failure(error);
    *id = exists ? H5Oopen(group, name, H5P_DEFAULT) : -1;
    if (*id >= 0 && access != H5P_DEFAULT && H5Iget_type(*id) == H5I_DATASET) {
        close_id(*id);
        *id = H5Dopen2(group, name, access);
    }
    if (exists && *id < 0 && link.type == H5L_TYPE_HARD)
        return hdf5_failure(error);
    close_id(group);
    return true;
}

bool hdf5_object_open(hid_t file, const char *path, hid_t access, Hdf5Object *object,
                      Error *error) {
    *object = (Hdf5Object){.id = H5Oopen(file, "/", H5P_DEFAULT), .memory_type = -1};
    (void)store_path_join(object->entry.path, "", path);
    if (object->id < 0)
        return hdf5_failure(error);
    const char *rest = path;
    while (rest[0] && object->id >= 0 && H5Iget_type(object->id) == H5I_GROUP) {
        char name[STORE_PATH_SIZE] = "";
        const size_t size = strcspn(rest, "/");
        memcpy(name, rest, size);
        if (!open_child(&object->id, name, access, error))
            return error_prefix(error, "%.*s", (int)(rest + size - path), path);
        rest += size + (rest[size] == '/');
    }
    const H5I_type_t type = object->id >= 0 ? H5Iget_type(object->id) : H5I_BADID;
    object->entry.kind = type == H5I_GROUP ? ENTRY_GROUP : ENTRY_ABSENT;
    return type != H5I_DATASET || describe_dataset(object, rest, error) ||
           error_prefix(error, "%s", path);
}

void hdf5_object_close(Hdf5Object *object) {
    close_id(object->id);
    close_id(object->memory_type);
}

typedef struct {
    hid_t file;
    const char *group;
    EntryList *entries;
    bool has_failed;
    Error *error;
} GroupListing;

static bool add_child(GroupListing *listing, const char *name) {
    char path[STORE_PATH_SIZE];
    if (!name || !name[0] || !store_path_join(path, listing->group, name))
        return true;
    Hdf5Object child;
    listing->has_failed =
        !hdf5_object_open(listing->file, path, H5P_DEFAULT, &child, listing->error) ||
        (child.entry.kind != ENTRY_ABSENT &&
         !entry_list_add(listing->entries, &child.entry, listing->error));
    hdf5_object_close(&child);
    return !listing->has_failed;
}

static herr_t add_link(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    (void)group;
    (void)link;
    return !add_child(context, name);
}

bool hdf5_object_list(hid_t file, const Hdf5Object *group, EntryList *entries, Error *error) {
    GroupListing listing = {file, group->entry.path, entries, false, error};
    if (group->entry.kind != ENTRY_GROUP)
        return true;
    if (H5Iget_type(group->id) == H5I_GROUP)
        return H5Literate(group->id, H5_INDEX_NAME, H5_ITER_INC, NULL, add_link, &listing) == 0 ||
               (!listing.has_failed && hdf5_failure(error));
    const hid_t records = H5Dget_type(group->id);
    for (int i = 0; i < H5Tget_nmembers(records) && !listing.has_failed; i++) {
        char *name = H5Tget_member_name(records, (unsigned)i);
        add_child(&listing, name);
        (void)H5free_memory(name);
    }
    close_id(records);
    return !listing.has_failed;
}
