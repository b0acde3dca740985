#include "formats/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "formats/io/subprocess.h"
#include "kernels/core/memory.h"

enum { BUFFER_SIZE = 32 << 10 }; // gathers small writes; larger ones are not copied
enum { MOST_LINKS = 40 };        // as many as the kernel follows
// The most that Linux allows by default. A frame then crosses a pipe in a few steps, not fifty.
enum { PIPE_SIZE = 1 << 20 };

typedef enum { DESTINATION_FILE, DESTINATION_STREAM, DESTINATION_STANDARD_OUTPUT } DestinationKind;

typedef struct {
    DestinationKind kind;
    bool exists;
    struct stat status;
    char path[PATH_MAX]; // with the links at its end followed
} Destination;

struct Output {
    DestinationKind kind;
    int descriptor;
    PendingFile file; // for DESTINATION_FILE
    TemporaryFiles *temporaries;
    Subprocess *program; // may be NULL
    char name[PATH_MAX];
    size_t buffered;
    uint8_t buffer[BUFFER_SIZE];
};

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Unlike realpath(), this also follows a link to a file that is yet to be made.
static bool follow_links(char path[PATH_MAX]) {
    for (int links = 0; links < MOST_LINKS; links++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(path, link, sizeof link);
        if (length <= 0)
            return true;
        const char *slash = strrchr(path, '/');
        const size_t kept = link[0] == '/' || !slash ? 0 : (size_t)(slash + 1 - path);
        if (kept + (size_t)length >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(path + kept, link, (size_t)length);
        path[kept + (size_t)length] = '\0';
    }
    errno = ELOOP;
    return false;
}

static bool find_destination(const char *path, Destination *destination) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        destination->kind = DESTINATION_STANDARD_OUTPUT;
        destination->exists = fstat(STDOUT_FILENO, &destination->status) == 0;
        return destination->exists;
    }
    destination->exists = stat(path, &destination->status) == 0;
    if (!destination->exists && errno != ENOENT)
        return false;
    (void)snprintf(destination->path, sizeof destination->path, "%s",
                   path); // stat() refuses longer ones
    if (!follow_links(destination->path))
        return false;
    // A link such as /dev/fd/3 can lead to a file that has no name to replace.
    struct stat named;
    const bool is_replaceable =
        !destination->exists ||
        (S_ISREG(destination->status.st_mode) && stat(destination->path, &named) == 0 &&
         is_same_file(&named, &destination->status));
    destination->kind = is_replaceable ? DESTINATION_FILE : DESTINATION_STREAM;
    return true;
}

bool output_is_stream(const char *path) {
    Destination destination;
    return find_destination(path, &destination) && destination.kind != DESTINATION_FILE &&
           !S_ISDIR(destination.status.st_mode);
}

bool output_exists(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
}

static bool holds_picture(const char *path) {
    char head[16];
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const ssize_t size = read(descriptor, head, sizeof head);
    (void)close(descriptor); // nothing was written
    return size > 0 && image_format_recognises((Bytes){head, (size_t)size});
}

static bool check_replaceable(const Destination *destination, const char *name, Error *error) {
    if (destination->kind != DESTINATION_FILE || !destination->exists ||
        destination->status.st_size == 0)
        return true;
    const char *dot = strrchr(destination->path, '.');
    if ((dot && image_format_named(dot + 1)) || holds_picture(destination->path))
        return true;
    const bool is_link = strcmp(name, destination->path) != 0;
    return error_set(error,
                     "%s%s is an input or some other data, and is left as it is; give -o "
                     "another name, or remove that file first",
                     name, is_link ? " leads to a file that" : "");
}

bool output_may_replace(const char *path, Error *error) {
    Destination destination;
    return !find_destination(path, &destination) || check_replaceable(&destination, path, error);
}

static bool make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        const bool made = access(path, F_OK) == 0 || mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!made)
            return false;
    }
    return true;
}

static bool open_file(Output *output, Destination *destination, TemporaryFiles *temporaries) {
    // A rename would get round a file's own write protection.
    if (destination->exists && faccessat(AT_FDCWD, destination->path, W_OK, AT_EACCESS) != 0)
        return false;
    if (!pending_file_open(&output->file, destination->path, temporaries) &&
        !(errno == ENOENT && make_folders(destination->path) &&
          pending_file_open(&output->file, destination->path, temporaries)))
        return false;
    output->descriptor = output->file.descriptor;
    if (destination->exists) // not every file system has modes
        (void)fchmod(output->descriptor, destination->status.st_mode & ACCESSPERMS);
    return true;
}

static bool open_stream(Output *output, const Destination *destination, const char *path) {
    output->descriptor = destination->kind == DESTINATION_STANDARD_OUTPUT
                             ? STDOUT_FILENO
                             : open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);
    if (output->descriptor < 0)
        return false;
    if (S_ISFIFO(destination->status.st_mode))
        (void)fcntl(output->descriptor, F_SETPIPE_SZ, PIPE_SIZE); // only a hint
    return true;
}

static bool cannot_write(const Output *output, Error *error) {
    return error_errno(error, errno, "cannot write %s", output->name);
}

static bool open_destination(Output *output, const char *path, Safeguards safeguards,
                             Error *error) {
    Destination destination;
    if (!find_destination(path, &destination))
        return cannot_write(output, error);
    if (destination.exists && safeguards.inputs &&
        file_set_has(safeguards.inputs, &destination.status))
        return error_set(error, "%s is an input, and is left as it is; choose another name with -o",
                         output->name);
    if (!check_replaceable(&destination, path, error))
        return false;
    output->kind = destination.kind;
    const bool opened = destination.kind == DESTINATION_FILE
                            ? open_file(output, &destination, safeguards.temporaries)
                            : open_stream(output, &destination, path);
    return opened || cannot_write(output, error);
}

Output *output_open(const char *path, Safeguards safeguards, Error *error) {
    Output *output = memory_bulk(1, sizeof *output, error);
    if (!output)
        return NULL;
    output->buffered = 0;
    output->temporaries = safeguards.temporaries;
    output->program = NULL;
    (void)snprintf(output->name, sizeof output->name, "%s",
                   strcmp(path, "-") == 0 ? "standard output" : path);
    if (open_destination(output, path, safeguards, error))
        return output;
    free(output);
    return NULL;
}

bool output_is_file(const Output *output) {
    return output->kind == DESTINATION_FILE;
}

static bool program_failed(const Output *output, Error *error) {
    return error_prefix(error, "cannot write %s", output->name);
}

bool output_pass_through(Output *output, const char *const *arguments, Error *error) {
    output->program = subprocess_start(arguments, output->descriptor, output->temporaries, error);
    return output->program || program_failed(output, error);
}

// A descriptor that we inherit may have been left non-blocking.
static bool is_worth_retrying(int descriptor) {
    struct pollfd writable = {descriptor, POLLOUT, 0};
    return errno == EINTR || (errno == EAGAIN && (poll(&writable, 1, -1) > 0 || errno == EINTR));
}

static bool write_buffer_and(Output *output, const void *bytes, size_t size, Error *error) {
    struct iovec parts[] = {{output->buffer, output->buffered}, {(void *)bytes, size}};
    output->buffered = 0;
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        const ssize_t result = writev(output->descriptor, parts, COUNT_OF(parts));
        if (result < 0 && !is_worth_retrying(output->descriptor))
            return cannot_write(output, error);
        size_t written = result < 0 ? 0 : (size_t)result;
        for (size_t i = 0; i < COUNT_OF(parts) && written > 0; i++) {
            const size_t done = MIN_OF(written, parts[i].iov_len);
            parts[i] = (struct iovec){(uint8_t *)parts[i].iov_base + done, parts[i].iov_len - done};
            written -= done;
        }
    }
    return true;
}

static bool output_write(void *context, const void *bytes, size_t size, Error *error) {
    Output *output = context;
    if (output->program)
        return subprocess_write(output->program, bytes, size, error) ||
               program_failed(output, error);
    if (size > BUFFER_SIZE - output->buffered)
        return write_buffer_and(output, bytes, size, error);
    memcpy(output->buffer + output->buffered, bytes, size);
    output->buffered += size;
    return true;
}

Sink output_sink(Output *output) {
    return (Sink){output_write, output};
}

bool output_flush(Output *output, Error *error) {
    return write_buffer_and(output, NULL, 0, error);
}

bool output_commit(Output *output, Error *error) {
    if (output->program && !subprocess_finish(output->program, error))
        return program_failed(output, error);
    return output_flush(output, error) &&
           (output->kind != DESTINATION_FILE || pending_file_publish(&output->file) ||
            cannot_write(output, error));
}

void output_close(Output *output) {
    if (!output)
        return;
    subprocess_close(output->program);
    if (output->kind == DESTINATION_FILE)
        pending_file_close(&output->file);
    else if (output->kind == DESTINATION_STREAM)
        close(output->descriptor);
    free(output);
}
