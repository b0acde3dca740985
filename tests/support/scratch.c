#include "tests/support/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static char *folder;
static size_t memory_mark;

int scratch_enter(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    memory_mark = test_mark();
    folder = test_text("%s/circler-test-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int make_writable(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)place;
    return kind == FTW_D || kind == FTW_DNR ? chmod(path, S_IRWXU) : 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int scratch_leave(void **state) {
    (void)state;
    const bool removed = chdir(repository_path(".")) == 0 &&
                         nftw(folder, make_writable, OPEN_FOLDERS, FTW_PHYS) == 0 &&
                         nftw(folder, remove_entry, OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH) == 0;
    test_release(memory_mark);
    return removed ? 0 : -1;
}

static void make_folders_leading_to(const char *path) {
    char *part = test_text("%s", path);
    for (char *slash = strchr(part + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(part, ACCESSPERMS) != 0 && errno != EEXIST)
            test_fail("cannot create %s: %s", part, strerror(errno));
        *slash = '/';
    }
}

const char *file_write(const char *path, const void *data, size_t size) {
    make_folders_leading_to(path);
    FILE *file = fopen(path, "wbe");
    if (!file || (size > 0 && fwrite(data, 1, size, file) != size) || fclose(file) != 0)
        test_fail("cannot write %s: %s", path, strerror(errno));
    return path;
}

const char *file_write_text(const char *path, const char *text) {
    return file_write(path, text, strlen(text));
}

Bytes file_read(const char *path) {
    FILE *file = fopen(path, "rbe");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        test_fail("cannot open %s: %s", path, strerror(errno));
    const size_t size = (size_t)status.st_size;
    char *data = test_keep(calloc(size + 1, 1));
    if (fread(data, 1, size, file) != size || fclose(file) != 0)
        test_fail("cannot read all of %s", path);
    return (Bytes){data, size};
}

bool file_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool files_equal(const char *path, const char *other_path) {
    const size_t mark = test_mark();
    const Bytes one = file_read(path), other = file_read(other_path);
    const bool equal = one.size == other.size && memcmp(one.data, other.data, one.size) == 0;
    test_release(mark);
    return equal;
}

static int is_own_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

const char *folder_listing(const char *path) {
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_own_entry, alphasort);
    if (count < 0)
        test_fail("cannot list %s: %s", path, strerror(errno));
    const char *listing = "";
    for (int i = 0; i < count; i++) {
        listing = test_text("%s%s%s", listing, i > 0 ? " " : "", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return listing;
}
