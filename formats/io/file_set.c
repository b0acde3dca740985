#include "formats/io/file_set.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"

typedef struct {
    uint64_t device, inode;
} FileId;

static int compare_ids(const void *a, const void *b) {
    return memcmp(a, b, sizeof(FileId));
}

bool file_set_add(FileSet *set, const struct stat *file, Error *error) {
    if (!S_ISREG(file->st_mode))
        return true;
    FileId *id = memory_zeroed(1, sizeof *id, error);
    if (!id)
        return false;
    *id = (FileId){file->st_dev, file->st_ino};
    pthread_mutex_lock(&set->lock);
    FileId *const *node = tsearch(id, &set->tree, compare_ids);
    if (!node || *node != id)
        free(id);
    pthread_mutex_unlock(&set->lock);
    return node || error_set(error, "out of memory");
}

bool file_set_has(FileSet *set, const struct stat *file) {
    const FileId id = {file->st_dev, file->st_ino};
    pthread_mutex_lock(&set->lock);
    const bool found = tfind(&id, &set->tree, compare_ids) != NULL;
    pthread_mutex_unlock(&set->lock);
    return found;
}

void file_set_free(FileSet *set) {
    tdestroy(set->tree, free);
    set->tree = NULL;
}
