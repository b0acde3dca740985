// Loaded into circler by LD_PRELOAD, this makes the system misbehave as these variables ask:
//
//   FAULT_ALLOCATION=N    the Nth allocation in main() fails, and the file "fault-happened" is made
//   FAULT_DISK_BYTES=N    the disk is full once N bytes were written
//   FAULT_STOP_BYTES=N    the process stops itself, in the midst of a file, after N bytes
//   FAULT_NAMED_ONLY=1    the file system has no files without names, like NFS
//   FAULT_TRUNCATE=FILE   that file is emptied as soon as it is mapped
//   FAULT_UNPRIVILEGED=1  file permissions bind root too
#undef _FORTIFY_SOURCE // it would define open() itself
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// The function of that name which this library hides.
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static long disk_bytes, stop_bytes;
static bool named_only;
static const char *truncated_file;
static atomic_long failing_allocation, allocations, written;

static long read_number(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_faults(void) {
    disk_bytes = read_number("FAULT_DISK_BYTES");
    stop_bytes = read_number("FAULT_STOP_BYTES");
    unsetenv("LD_PRELOAD"); // a program that circler starts is spared
    named_only = read_number("FAULT_NAMED_ONLY");
    truncated_file = getenv("FAULT_TRUNCATE");
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    if (read_number("FAULT_UNPRIVILEGED") && syscall(SYS_capset, &header, none) != 0)
        abort();
}

typedef int Main(int argc, char **argv, char **environment);
static Main *real_main;

// The CUDA runtime registers its kernels before main(), and does not check those allocations.
static int faulty_main(int argc, char **argv, char **environment) {
    failing_allocation = read_number("FAULT_ALLOCATION");
    const int status = real_main(argc, argv, environment);
    failing_allocation = 0;
    return status;
}

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,readability-identifier-naming): glibc's name
int __libc_start_main(Main *program, int argc, char **argv, void (*init)(void), void (*fini)(void),
                      void (*loader_fini)(void), void *stack_end) {
    real_main = program;
    return REAL(__libc_start_main)(faulty_main, argc, argv, init, fini, loader_fini, stack_end);
}

static bool allocation_fails(void) {
    if (failing_allocation == 0 || ++allocations != failing_allocation)
        return false;
    close(creat("fault-happened", 0644));
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
void *malloc(size_t size) {
    return allocation_fails() ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size) {
    // Before glibc 2.34, dlsym() itself calls this, and copes with failure.
    static _Thread_local volatile bool is_looking_up __attribute__((tls_model("initial-exec")));
    if (is_looking_up || allocation_fails())
        return NULL;
    is_looking_up = true;
    __typeof__(calloc) *real = REAL(calloc);
    is_looking_up = false;
    return real(count, size);
}

void *realloc(void *block, size_t size) {
    return allocation_fails() ? NULL : REAL(realloc)(block, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return allocation_fails() ? NULL : REAL(aligned_alloc)(alignment, size);
}

static bool is_file_to_truncate(int descriptor) {
    struct stat mapped, named;
    return truncated_file && fstat(descriptor, &mapped) == 0 && stat(truncated_file, &named) == 0 &&
           mapped.st_dev == named.st_dev && mapped.st_ino == named.st_ino;
}

void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    if (allocation_fails())
        return MAP_FAILED;
    void *mapping = REAL(mmap)(address, size, protection, flags, descriptor, offset);
    if (is_file_to_truncate(descriptor) && truncate(truncated_file, 0) != 0)
        abort();
    return mapping;
}

int open(const char *path, int flags, ...) {
    const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (!is_nameless || !named_only)
        return REAL(open)(path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}

// Under either limit it writes a little at a time, as any write may.
ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    if (disk_bytes == 0 && stop_bytes == 0)
        return REAL(writev)(descriptor, parts, count);
    if (disk_bytes > 0 && written >= disk_bytes) {
        errno = ENOSPC;
        return -1;
    }
    while (count-- > 1 && parts->iov_len == 0)
        parts++;
    const ssize_t size =
        write(descriptor, parts->iov_base, parts->iov_len < 100 ? parts->iov_len : 100);
    const long before = atomic_fetch_add(&written, size);
    if (before < stop_bytes && before + size >= stop_bytes && raise(SIGSTOP) != 0)
        abort();
    return size;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
