// Scratch folders, and the files that tests make and read.
#pragma once

#include "formats/io/source.h"
#include "tests/support/testing.h"

// A cmocka set-up and tear-down: the test runs in an empty folder, which is then removed.
int scratch_enter(void **state);
int scratch_leave(void **state);
#define scratch_test(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, scratch_enter, scratch_leave)

// Each returns `path`, and creates the folders that lead to it.
const char *file_write(const char *path, const void *data, size_t size);
const char *file_write_text(const char *path, const char *text);

// A zero follows the data, so text is a string.
Bytes file_read(const char *path);

bool file_exists(const char *path);
bool files_equal(const char *path, const char *other_path);

// The names in a folder, hidden ones too, sorted and joined by spaces: "a.png b.png".
const char *folder_listing(const char *path);
