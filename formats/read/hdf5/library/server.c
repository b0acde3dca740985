// Answers the store's requests, each within a limit of time and memory.
#include <stdlib.h>

#include "formats/read/hdf5/child_process.h"
#include "formats/read/hdf5/library/rows.h"
#include "kernels/core/memory.h"

enum {
    REQUEST_SECONDS = 3,
    REQUEST_BYTES = 320 << 20,
    SLOWEST_BYTES_A_SECOND = 16 << 20, // of a filter
    KEPT_ARRAYS = 12,
    MOST_ATTRIBUTE_VALUES = 4096,
};

typedef struct {
    const Source *source;
    hid_t file;
    // A film reads the same arrays in turn, and a chunk may hold several frames.
    Hdf5Array arrays[KEPT_ARRAYS];
    size_t next_array;
    Hdf5Reply reply;
    void *answer;
} Hdf5Server;

// By its name where it has one, so that it can refer to the files beside it.
static bool open_file(Hdf5Server *server, Error *error) {
    const Bytes bytes = source_window(server->source);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    // Plugins are built for the shared library. Locks fail on the file systems of many clusters.
    if (H5Eset_auto2(H5E_DEFAULT, NULL, NULL) < 0 || H5PLset_loading_state(0) < 0 ||
        H5Pset_file_locking(access, false, true) < 0)
        return hdf5_failure(error);
    if (source_is_named_file(server->source))
        server->file = H5Fopen(source_name(server->source), H5F_ACC_RDONLY, access);
    else
        server->file =
            H5LTopen_file_image((void *)bytes.data, bytes.size,
                                H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE);
    return server->file >= 0 || hdf5_failure(error);
}

static void forget_array(Hdf5Array *array) {
    if (array->object.entry.path[0])
        hdf5_object_close(&array->object);
    *array = (Hdf5Array){0};
}

static bool answer_read(Hdf5Server *server, const Hdf5Request *request, Error *error) {
    Hdf5Array *array = server->arrays;
    while (array < server->arrays + KEPT_ARRAYS &&
           strcmp(array->object.entry.path, request->path) != 0)
        array++;
    if (array == server->arrays + KEPT_ARRAYS) {
        array = &server->arrays[server->next_array++ % KEPT_ARRAYS];
        forget_array(array);
        if (!hdf5_array_open(server->file, server->source, request->path, array, error)) {
            *array = (Hdf5Array){0};
            return false;
        }
    }
    child_process_allow(REQUEST_SECONDS + array->chunk_bytes / SLOWEST_BYTES_A_SECOND,
                        REQUEST_BYTES + 4 * array->chunk_bytes);
    return hdf5_array_read(array, request, &server->reply, &server->answer, error);
}

static bool answer_attribute(Hdf5Server *server, hid_t object, const char *name, Error *error) {
    const htri_t exists = object >= 0 ? H5Aexists(object, name) : 0;
    if (exists <= 0)
        return exists == 0 || hdf5_failure(error);
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    if (attribute < 0)
        return hdf5_failure(error);
    const hid_t space = H5Aget_space(attribute), type = H5Aget_type(attribute);
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    const H5T_class_t family = H5Tget_class(type);
    bool ok = true;
    if (count > 0 && count <= MOST_ATTRIBUTE_VALUES &&
        (family == H5T_FLOAT || family == H5T_INTEGER)) {
        server->reply.size = (size_t)count * sizeof(double);
        server->answer = memory_zeroed((size_t)count, sizeof(double), error);
        ok = server->answer &&
             (H5Aread(attribute, H5T_NATIVE_DOUBLE, server->answer) >= 0 || hdf5_failure(error));
    }
    (void)H5Tclose(type);
    (void)H5Sclose(space);
    (void)H5Aclose(attribute);
    return ok;
}

static bool answer(Hdf5Server *server, const Hdf5Request *request, Error *error) {
    if (server->file < 0 && !open_file(server, error))
        return false;
    if (request->action == HDF5_READ)
        return answer_read(server, request, error);
    Hdf5Object object;
    bool ok = hdf5_object_open(server->file, request->path, H5P_DEFAULT, &object, error);
    if (ok && request->action == HDF5_ATTRIBUTE) {
        ok = answer_attribute(server, object.id, request->attribute, error);
    } else if (ok) {
        EntryList entries = {0};
        ok = request->action == HDF5_FIND
                 ? entry_list_add(&entries, &object.entry, error)
                 : hdf5_object_list(server->file, &object, &entries, error);
        server->answer = entries.items;
        server->reply.size = entries.count * sizeof *entries.items;
    }
    hdf5_object_close(&object);
    return ok;
}

void hdf5_serve(int socket, const void *context) {
    Hdf5Server server = {.source = context, .file = -1};
    Hdf5Request request;
    for (bool is_connected = true;
         is_connected && socket_receive(socket, &request, sizeof request);) {
        Error error;
        server.reply = (Hdf5Reply){0};
        server.answer = NULL;
        child_process_allow(REQUEST_SECONDS, REQUEST_BYTES);
        if (!answer(&server, &request, &error))
            server.reply = (Hdf5Reply){.has_failed = true, .size = strlen(error.message)};
        is_connected = socket_send(socket, &server.reply, sizeof server.reply) &&
                       socket_send(socket, server.reply.has_failed ? error.message : server.answer,
                                   server.reply.size);
        free(server.answer);
    }
}
