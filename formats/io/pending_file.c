// Where the file system allows, the file has no name at all, so not even kill -9 leaves anything.
// Elsewhere (NFS, for one) it is ".NAME.N.part", locked while it is in use. Whoever next writes
// NAME finds such a file unlocked, and so knows that it may be removed.
#include "formats/io/pending_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TEMPORARY_NAMES = 1000, NEW_FILE_MODE = 0666 };
// Leaves room in a file name for what a temporary one adds.
enum { LONGEST_STEM = NAME_MAX - 16 };

// Temporary names and the list change only between begin_change() and end_change(), with signals
// blocked, so that temporary_files_abandon() can wait until no thread is changing them.
static sigset_t begin_change(TemporaryFiles *list) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    list->changing_threads++;
    if (list->is_abandoned) {
        list->changing_threads--;
        for (;;)
            pause();
    }
    return before;
}

static void end_change(TemporaryFiles *list, const sigset_t *before) {
    const int cause = errno;
    list->changing_threads--;
    pthread_sigmask(SIG_SETMASK, before, NULL);
    errno = cause;
}

void temporary_files_abandon(TemporaryFiles *list) {
    list->is_abandoned = true;
    while (list->changing_threads > 0)
        sched_yield();
    const pid_t process = list->writing_process;
    if (process != 0)
        (void)kill(process, SIGKILL); // it may have ended already
    for (const PendingFile *file = list->first; file; file = file->next)
        unlink(file->temporary);
}

static void remember_name(PendingFile *file) {
    pthread_mutex_lock(&file->list->lock);
    file->next = file->list->first;
    file->list->first = file;
    pthread_mutex_unlock(&file->list->lock);
}

static void forget_name(PendingFile *file) {
    pthread_mutex_lock(&file->list->lock);
    PendingFile **place = &file->list->first;
    while (*place != file)
        place = &(*place)->next;
    *place = file->next;
    pthread_mutex_unlock(&file->list->lock);
    file->temporary[0] = '\0';
}

// With its final slash.
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static bool is_name_of(const char *name, int descriptor) {
    struct stat named, opened;
    return lstat(name, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

static bool remove_if_stale(const char *name) {
    const int descriptor = open(name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool removed = flock(descriptor, LOCK_EX | LOCK_NB) == 0 &&
                         is_name_of(name, descriptor) && unlink(name) == 0;
    close(descriptor);
    return removed;
}

// Where locks do not work, nobody can take the file for stale either.
static bool lock_file(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

// Gives the file this name, or fails with EEXIST where it is taken.
typedef bool NameClaim(PendingFile *file, const char *name);

static bool create_as(PendingFile *file, const char *name) {
    file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
    if (file->descriptor < 0)
        return false;
    if (lock_file(file->descriptor) && is_name_of(name, file->descriptor))
        return true;
    close(file->descriptor); // another process took it for stale before it was locked
    errno = EEXIST;
    return false;
}

static bool link_as(PendingFile *file, const char *name) {
    char self[32];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool claim_temporary_name(PendingFile *file, NameClaim *claim) {
    const int folder = folder_length(file->path);
    for (int number = 0; number < MOST_TEMPORARY_NAMES; number++) {
        char name[PATH_MAX];
        if (snprintf(name, sizeof name, "%.*s.%.*s.%d.part", folder, file->path, LONGEST_STEM,
                     file->path + folder, number) >= (int)sizeof name) {
            errno = ENAMETOOLONG;
            return false;
        }
        bool claimed = claim(file, name);
        if (!claimed && errno != EEXIST)
            return false;
        claimed = claimed || (remove_if_stale(name) && claim(file, name));
        if (claimed) {
            memcpy(file->temporary, name, sizeof name);
            remember_name(file);
            return true;
        }
    }
    errno = EEXIST;
    return false;
}

static bool open_without_name(PendingFile *file) {
    char folder[PATH_MAX + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", folder_length(file->path), file->path);
    if (access("/proc/self/fd", X_OK) != 0) // link_as() needs it
        return false;
    file->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);
    return file->descriptor >= 0;
}

bool pending_file_open(PendingFile *file, const char *path, TemporaryFiles *list) {
    file->list = list;
    file->temporary[0] = '\0';
    if (snprintf(file->path, sizeof file->path, "%s", path) >= (int)sizeof file->path) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (open_without_name(file))
        return true;
    const sigset_t signals = begin_change(file->list);
    const bool opened = claim_temporary_name(file, create_as);
    end_change(file->list, &signals);
    return opened;
}

// Network file systems report a full disk on closing. Closing a copy keeps the file and its lock.
static bool flush_file(int descriptor) {
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) == 0;
}

bool pending_file_publish(PendingFile *file) {
    if (!flush_file(file->descriptor))
        return false;
    const bool has_name = file->temporary[0] != '\0';
    if (!has_name) {
        if (link_as(file, file->path))
            return true;
        // Only rename() can replace a file, and it needs a name to start from.
        if (errno != EEXIST || !lock_file(file->descriptor))
            return false;
    }
    const sigset_t signals = begin_change(file->list);
    const bool published = (has_name || claim_temporary_name(file, link_as)) &&
                           rename(file->temporary, file->path) == 0;
    if (published)
        forget_name(file);
    end_change(file->list, &signals);
    return published;
}

void pending_file_close(PendingFile *file) {
    if (file->temporary[0]) {
        const sigset_t signals = begin_change(file->list);
        unlink(file->temporary);
        forget_name(file);
        end_change(file->list, &signals);
    }
    close(file->descriptor);
}
