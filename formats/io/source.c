#include "formats/io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernels/core/memory.h"

enum {
    LEAST_ROOM = 64 << 10,  // a pipe's usual capacity
    READ_AHEAD = 256 << 10, // more would be evicted from the cache before it is parsed
    RELEASE_STEP = 4 << 20, // a multiple of every page size
};

// The bytes are all there (`whole`), are read from `descriptor`, or are decoded from `inner`.
struct Source {
    char *name;
    Bytes window;
    bool is_complete, is_cut_short, is_folder, has_path;
    uint64_t position;
    uint64_t start; // the size of the prefix that was dropped

    Bytes whole;
    bool owns_mapping;
    _Atomic size_t released;
    Pool *pool; // that releases pages

    int descriptor;
    uint64_t file_size; // 0 where it is unknown
    bool can_seek;

    Source *inner;
    Decoder *decoder;

    char *buffer;
    size_t capacity;
};

static Source *source_create(const char *name, Error *error) {
    Source *source = memory_zeroed(1, sizeof *source, error);
    if (!source)
        return NULL;
    source->descriptor = -1;
    source->window = bytes_of("");
    source->name = memory_text(name, strlen(name), error);
    if (source->name)
        return source;
    free(source);
    return NULL;
}

// The pages stay cached, and come back if they are touched again.
static void release_step(void *context, size_t step, unsigned worker) {
    (void)worker;
    const Source *source = context;
    (void)madvise((char *)source->whole.data + source->released + step * RELEASE_STEP, RELEASE_STEP,
                  MADV_DONTNEED);
}

// Waits until there is a step for each thread.
static void release_pages_before(Source *source, size_t end) {
    const size_t steps = (end - source->released) / RELEASE_STEP;
    if (!source->owns_mapping || steps < pool_size(source->pool))
        return;
    pool_run(source->pool, steps, release_step, source);
    source->released += steps * RELEASE_STEP;
}

void source_release_again(const Source *source, Bytes bytes) {
    if (!source->owns_mapping)
        return;
    const size_t start = (size_t)(bytes.data - source->whole.data),
                 page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t first = start / page * page, end = MIN_OF(start + bytes.size, source->released);
    if (first + RELEASE_STEP / 16 < end) // a few pages are not worth a system call
        (void)madvise((char *)source->whole.data + first, end - first, MADV_DONTNEED);
}

void source_release_on(Source *source, Pool *pool) {
    source->pool = pool;
}

void source_close(Source *source) {
    while (source) {
        Source *inner = source->inner;
        source->released = 0; // tables may have touched any page again
        if (source->pool)
            release_pages_before(source, source->whole.size);
        if (source->owns_mapping)
            (void)munmap((void *)source->whole.data, source->whole.size);
        if (source->descriptor >= 0)
            (void)close(source->descriptor); // nothing was written
        if (source->decoder)
            source->decoder->close(source->decoder);
        free(source->buffer);
        free(source->name);
        free(source);
        source = inner;
    }
}

static void set_whole(Source *source, Bytes bytes) {
    source->whole = source->window = bytes;
    source->file_size = bytes.size;
    source->is_complete = source->can_seek = true;
}

// Moves what `source` was into its `inner`, so that the caller's pointer stays valid.
bool source_add_decoder(Source *source, Decoder *decoder, Error *error) {
    if (!decoder)
        return false;
    Source *other = source_create(source->name, error);
    if (!other) {
        decoder->close(decoder);
        return false;
    }
    const Source outer = *other;
    *other = *source;
    *source = outer;
    source->inner = other;
    source->decoder = decoder;
    source->can_seek = other->can_seek;
    return true;
}

bool source_drop_prefix(Source *source, Bytes prefix, Error *error) {
    bool matches = false;
    if (!source_starts_with(source, prefix, &matches, error))
        return false;
    const size_t size = matches ? prefix.size : 0;
    source->start += size;
    source_consume(source, size);
    return true;
}

static bool decompress(Source *source, Error *error) {
    static const struct {
        const char *signature;
        Decoder *(*open)(Error *error);
    } FORMATS[] = {{"\x1F\x8B", gzip_decoder_open},
                   {"\x28\xB5\x2F\xFD", zstd_decoder_open},
                   {"\x50\x2A\x4D\x18", zstd_decoder_open}}; // pzstd starts with a skippable frame
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        bool matches = false;
        if (!source_starts_with(source, bytes_of(FORMATS[i].signature), &matches, error))
            return false;
        if (matches)
            return source_add_decoder(source, FORMATS[i].open(error), error);
    }
    return true;
}

// A file that cannot be mapped is read instead, as is standard input once it is partly used up.
static void try_to_map(Source *source, const struct stat *status) {
    if (!S_ISREG(status->st_mode) || lseek(source->descriptor, 0, SEEK_CUR) != 0)
        return;
    source->can_seek = true;
    source->file_size = (uint64_t)status->st_size;
    void *mapping = mmap(NULL, source->file_size, PROT_READ, MAP_PRIVATE, source->descriptor, 0);
    if (mapping == MAP_FAILED)
        return;
    set_whole(source, (Bytes){mapping, source->file_size});
    source->owns_mapping = true;
    (void)close(source->descriptor);
    source->descriptor = -1;
}

static bool open_file(Source *source, const char *path, FileSet *opened_files, Error *error) {
    source->descriptor =
        path ? open(path, O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        return error_errno(error, errno, "cannot open %s", source->name);
    if (S_ISDIR(status.st_mode) && path) {
        source->is_folder = source->is_complete = source->can_seek = true;
        return true;
    }
    if (S_ISFIFO(status.st_mode)) // fewer, larger reads; a refusal costs only speed
        (void)fcntl(source->descriptor, F_SETPIPE_SZ, 1 << 20);
    source->has_path = path != NULL;
    try_to_map(source, &status);
    return !opened_files || file_set_add(opened_files, &status, error);
}

Source *source_open(const char *path, FileSet *opened_files, Error *error) {
    const bool is_standard = strcmp(path, "-") == 0;
    Source *source = source_create(is_standard ? "standard input" : path, error);
    if (source && open_file(source, is_standard ? NULL : path, opened_files, error) &&
        decompress(source, error))
        return source;
    source_close(source);
    return NULL;
}

Source *source_from_memory(const char *name, Bytes bytes, Error *error) {
    Source *source = source_create(name, error);
    if (!source)
        return NULL;
    set_whole(source, bytes.data ? bytes : bytes_of(""));
    if (decompress(source, error))
        return source;
    source_close(source);
    return NULL;
}

const char *source_name(const Source *source) {
    return source->name;
}

Bytes source_window(const Source *source) {
    return source->window;
}

bool source_is_complete(const Source *source) {
    return source->is_complete;
}

bool source_is_cut_short(const Source *source) {
    return source->is_cut_short || (source->inner && source_is_cut_short(source->inner));
}

bool source_is_mapped(const Source *source) {
    return source->whole.data != NULL;
}

bool source_is_named_file(const Source *source) {
    return source->owns_mapping && source->has_path;
}

bool source_is_folder(const Source *source) {
    return source->is_folder;
}

uint64_t source_position(const Source *source) {
    return source->position - source->start;
}

bool source_can_seek(const Source *source) {
    return source->can_seek;
}

// Leaves at least LEAST_ROOM bytes free after the window, and returns how many; 0 on failure.
static size_t make_room(Source *source, Error *error) {
    const size_t size = source->window.size;
    const size_t offset = source->buffer ? (size_t)(source->window.data - source->buffer) : 0;
    if (source->capacity - offset - size >= LEAST_ROOM)
        return source->capacity - offset - size;
    if (offset > 0)
        source->window.data = memmove(source->buffer, source->window.data, size);
    // Room in proportion to the window keeps the moves linear in the input.
    if (!memory_reserve(&source->buffer, &source->capacity, size + size / 4 + READ_AHEAD, 1, error))
        return 0;
    source->window.data = source->buffer;
    return source->capacity - size;
}

static bool read_more(Source *source, size_t room, Error *error) {
    const ssize_t count = read(source->descriptor, (char *)bytes_end(source->window), room);
    if (count < 0)
        return errno == EINTR || error_errno(error, errno, "cannot read %s", source->name);
    source->window.size += (size_t)count;
    source->is_complete = count == 0;
    return true;
}

static bool decode_more(Source *source, size_t room, Error *error) {
    Source *inner = source->inner;
    DecoderStep step = {
        inner->window, inner->is_complete, (char *)bytes_end(source->window), room, 0, false};
    const bool ok = source->decoder->step(source->decoder, &step, error);
    source->is_cut_short = step.is_cut_short;
    if (!ok)
        return error_prefix(error, "%s", source->name);
    const size_t used = inner->window.size - step.input.size;
    source_consume(inner, used);
    source->window.size += step.written;
    if (used > 0 || step.written > 0)
        return true;
    source->is_complete = inner->is_complete;
    return source_extend(inner, inner->window.size + 1, error);
}

bool source_extend(Source *source, size_t size, Error *error) {
    while (source->window.size < size && !source->is_complete) {
        const size_t free_room = make_room(source, error);
        const size_t room = MIN_OF(free_room, MAX_OF(size - source->window.size, READ_AHEAD));
        if (room == 0 || !(source->inner ? decode_more : read_more)(source, room, error))
            return false;
    }
    return true;
}

// Moves to `target`, or to the start where the bytes are decoded.
static bool jump(Source *source, uint64_t target, Error *error) {
    if (!source->can_seek)
        return error_set(error, "%s is a pipe, and cannot be read twice", source->name);
    source->position = source->inner ? 0 : MIN_OF(target, source->file_size);
    if (source->descriptor >= 0 && lseek(source->descriptor, (off_t)source->position, SEEK_SET) < 0)
        return error_errno(error, errno, "cannot read %s again", source->name);
    source->released = source->position / RELEASE_STEP * RELEASE_STEP;
    source->is_complete = source_is_mapped(source);
    source->window = source->is_complete ? bytes_after(source->whole, source->position)
                                         : (Bytes){source->buffer ? source->buffer : "", 0};
    if (!source->inner)
        return true;
    source->decoder->restart(source->decoder);
    return source_seek(source->inner, 0, error);
}

bool source_seek(Source *source, uint64_t position, Error *error) {
    const uint64_t target = source->start + position;
    const bool is_plain_file = source->can_seek && !source->inner;
    if ((target < source->position ||
         (is_plain_file && target > source->position + source->window.size)) &&
        !jump(source, target, error))
        return false;
    while (source->position < target) {
        if (!source_extend(source, 1, error))
            return false;
        if (source->window.size == 0)
            return error_set(error, "%s was cut short while it was being read", source->name);
        source_consume(source, MIN_OF(target - source->position, source->window.size));
    }
    return true;
}

bool source_starts_with(Source *source, Bytes signature, bool *matches, Error *error) {
    *matches = true;
    for (size_t i = 0; i < signature.size && *matches; i++) {
        if (!source_extend(source, i + 1, error))
            return false;
        *matches = i < source->window.size && source->window.data[i] == signature.data[i];
    }
    return true;
}

void source_consume(Source *source, size_t size) {
    source->window = bytes_after(source->window, size);
    source->position += size;
    release_pages_before(source, source->position);
}

void source_release(const Source *source, Bytes part) {
    if (!source->owns_mapping)
        return;
    const size_t page_offset = (uintptr_t)part.data % (size_t)getpagesize();
    (void)madvise((char *)part.data - page_offset, page_offset + part.size, MADV_DONTNEED);
}

void source_report_progress(const Source *source, const Reporter *reporter) {
    while (source->inner)
        source = source->inner;
    report_progress(reporter, "reading", source->position, source->file_size);
}
