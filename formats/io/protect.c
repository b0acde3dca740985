#include "formats/io/protect.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/core/memory.h"

typedef struct {
    uint64_t device, inode;
} FileId;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *protected_files; // a search tree of FileId, kept until the process ends

static int compare_ids(const void *a, const void *b) {
    return memcmp(a, b, sizeof(FileId));
}

bool protect_file(const struct stat *file, Error *error) {
    if (!S_ISREG(file->st_mode))
        return true;
    FileId *id = memory_zeroed(1, sizeof *id, error);
    if (!id)
        return false;
    *id = (FileId){file->st_dev, file->st_ino};
    pthread_mutex_lock(&lock);
    FileId *const *node = tsearch(id, &protected_files, compare_ids);
    if (!node || *node != id)
        free(id);
    pthread_mutex_unlock(&lock);
    return node || error_set(error, "out of memory");
}

bool is_protected_file(const struct stat *file) {
    const FileId id = {file->st_dev, file->st_ino};
    pthread_mutex_lock(&lock);
    const bool found = tfind(&id, &protected_files, compare_ids) != NULL;
    pthread_mutex_unlock(&lock);
    return found;
}
