#include "tests/support/shared.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/run.h"

const char *shared_path(const char *relative) {
    const char *given = getenv("CIRCLER_SHARED");
    const char *folder = repository_path(given && *given ? given : "../shared");
    const char *path = test_text("%s/%s", folder, relative);
    if (!file_exists(path))
        test_skip_unless_required("CIRCLER_REQUIRE_SHARED", test_text("%s is absent", path));
    return path;
}

const char *shared_unpack(const char *relative) {
    const char *packed = shared_path(relative), *name = strrchr(packed, '/') + 1;
    require_program("xz");
    const char *const argv[] = {"xz", "--decompress", "--stdout", packed, NULL};
    const Run run = assert_succeeds(run_program(argv, NULL, 0));
    const int stem_length = (int)(strlen(name) - strlen(".xz"));
    return file_write(test_text("%.*s", stem_length, name), run.out, run.out_size);
}
