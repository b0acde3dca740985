// Where the file system allows, a draft has no name at all, so not even kill -9 leaves anything.
// Elsewhere (NFS, for one) it is ".NAME.N.part", locked while it is in use. Whoever next writes
// NAME finds such a file unlocked, and so knows that it may be removed.
#include "formats/io/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TEMPORARY_NAMES = 1000, NEW_FILE_MODE = 0666 };
// Leaves room in a file name for what a temporary one adds.
enum { LONGEST_STEM = NAME_MAX - 16 };

// Names and this list change only inside a guard, which draft_abandon_all() waits to see empty.
static Draft *named_drafts;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int guarded_threads;
static atomic_bool abandoned;

static sigset_t guard_enter(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    guarded_threads++;
    if (abandoned) {
        guarded_threads--;
        for (;;)
            pause();
    }
    return before;
}

static void guard_leave(const sigset_t *before) {
    const int cause = errno;
    guarded_threads--;
    pthread_sigmask(SIG_SETMASK, before, NULL);
    errno = cause;
}

void draft_abandon_all(void) {
    abandoned = true;
    while (guarded_threads > 0)
        sched_yield();
    for (const Draft *draft = named_drafts; draft; draft = draft->next)
        unlink(draft->temporary);
}

static void remember_name(Draft *draft) {
    pthread_mutex_lock(&list_lock);
    draft->next = named_drafts;
    named_drafts = draft;
    pthread_mutex_unlock(&list_lock);
}

static void forget_name(Draft *draft) {
    pthread_mutex_lock(&list_lock);
    Draft **place = &named_drafts;
    while (*place != draft)
        place = &(*place)->next;
    *place = draft->next;
    pthread_mutex_unlock(&list_lock);
    draft->temporary[0] = '\0';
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

// Gives the draft this name, or fails with EEXIST where it is taken.
typedef bool NameClaim(Draft *draft, const char *name);

static bool create_as(Draft *draft, const char *name) {
    draft->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
    if (draft->descriptor < 0)
        return false;
    if (lock_file(draft->descriptor) && is_name_of(name, draft->descriptor))
        return true;
    close(draft->descriptor); // another process took it for stale before it was locked
    errno = EEXIST;
    return false;
}

static bool link_as(Draft *draft, const char *name) {
    char self[32];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", draft->descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool claim_temporary_name(Draft *draft, NameClaim *claim) {
    const int folder = folder_length(draft->path);
    for (int number = 0; number < MOST_TEMPORARY_NAMES; number++) {
        char name[PATH_MAX];
        if (snprintf(name, sizeof name, "%.*s.%.*s.%d.part", folder, draft->path, LONGEST_STEM,
                     draft->path + folder, number) >= (int)sizeof name) {
            errno = ENAMETOOLONG;
            return false;
        }
        bool claimed = claim(draft, name);
        if (!claimed && errno != EEXIST)
            return false;
        claimed = claimed || (remove_if_stale(name) && claim(draft, name));
        if (claimed) {
            memcpy(draft->temporary, name, sizeof name);
            remember_name(draft);
            return true;
        }
    }
    errno = EEXIST;
    return false;
}

static bool open_without_name(Draft *draft) {
    char folder[PATH_MAX + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", folder_length(draft->path), draft->path);
    if (access("/proc/self/fd", X_OK) != 0) // link_as() needs it
        return false;
    draft->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);
    return draft->descriptor >= 0;
}

bool draft_open(Draft *draft, const char *path) {
    draft->temporary[0] = '\0';
    if (snprintf(draft->path, sizeof draft->path, "%s", path) >= (int)sizeof draft->path) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (open_without_name(draft))
        return true;
    const sigset_t signals = guard_enter();
    const bool opened = claim_temporary_name(draft, create_as);
    guard_leave(&signals);
    return opened;
}

// Network file systems report a full disk on closing. Closing a copy keeps the file and its lock.
static bool flush_file(int descriptor) {
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) == 0;
}

bool draft_publish(Draft *draft) {
    if (!flush_file(draft->descriptor))
        return false;
    const bool has_name = draft->temporary[0] != '\0';
    if (!has_name) {
        if (link_as(draft, draft->path))
            return true;
        // Only rename() can replace a file, and it needs a name to start from.
        if (errno != EEXIST || !lock_file(draft->descriptor))
            return false;
    }
    const sigset_t signals = guard_enter();
    const bool published = (has_name || claim_temporary_name(draft, link_as)) &&
                           rename(draft->temporary, draft->path) == 0;
    if (published)
        forget_name(draft);
    guard_leave(&signals);
    return published;
}

void draft_close(Draft *draft) {
    if (draft->temporary[0]) {
        const sigset_t signals = guard_enter();
        unlink(draft->temporary);
        forget_name(draft);
        guard_leave(&signals);
    }
    close(draft->descriptor);
}
