#include "tests/support/testing.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char repository[PATH_MAX];

static struct {
    void **blocks;
    size_t count, capacity;
} kept;

__attribute__((constructor)) static void remember_repository(void) {
    if (!getcwd(repository, sizeof repository))
        abort();
}

void test_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments); // cmocka's own printing stops at 1,024 bytes
    va_end(arguments);
    (void)fputc('\n', stderr);
    fail();
    abort();
}

void test_skip(const char *reason) {
    print_message("skipped: %s\n", reason);
    skip();
    abort();
}

void test_skip_unless_required(const char *required_by, const char *reason) {
    const char *required = getenv(required_by);
    if (required && *required)
        test_fail("%s, and %s is set", reason, required_by);
    test_skip(reason);
}

void *test_keep(void *block) {
    if (!block)
        test_fail("the test ran out of memory");
    if (kept.count == kept.capacity) {
        kept.capacity = 2 * kept.capacity + 64;
        void **grown = reallocarray(kept.blocks, kept.capacity, sizeof *grown);
        if (!grown)
            abort();
        kept.blocks = grown;
    }
    kept.blocks[kept.count++] = block;
    return block;
}

size_t test_mark(void) {
    return kept.count;
}

void test_release(size_t mark) {
    while (kept.count > mark)
        free(kept.blocks[--kept.count]);
}

char *test_text_from(const char *format, va_list arguments) {
    char *text = NULL;
    return test_keep(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *test_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = test_text_from(format, arguments);
    va_end(arguments);
    return text;
}

const char *repository_path(const char *relative) {
    return relative[0] == '/' ? relative : test_text("%s/%s", repository, relative);
}

void check_contains(const char *text, const char *part, bool expected, const char *file, int line) {
    if ((strstr(text, part) != NULL) != expected)
        test_fail("%s:%d: \"%s\" should %sbe in:\n%.4000s", file, line, part,
                  expected ? "" : "not ", text);
}

uint64_t number_from_environment(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    if (!text || !*text)
        return otherwise;
    char *end = NULL;
    const uint64_t number = strtoull(text, &end, 10);
    if (*end)
        test_fail("%s must be a whole number, not \"%s\"", name, text);
    return number;
}
