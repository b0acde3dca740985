// The manual is true. On each page, the blocks marked `sh` run in order in one empty folder, each
// block marked `json` is a scene that renders there, and each link within the project leads to a
// file.
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/picture.h"
#include "tests/support/run.h"

typedef struct {
    const char *text;
    int line; // of its opening fence, from 1
} Block;

typedef struct {
    const char *at;
    int line;
} PageCursor;

static PageCursor page_start(const char *page) {
    return (PageCursor){file_read(repository_path(page)).data, 1};
}

// Moves past the next line that is a fence, and returns where that line starts, or NULL.
static const char *next_fence(PageCursor *cursor) {
    while (*cursor->at) {
        const char *start = cursor->at, *end = strchrnul(start, '\n');
        cursor->at = *end ? end + 1 : end;
        cursor->line++;
        if (strncmp(start + strspn(start, " "), "```", 3) == 0)
            return start;
    }
    return NULL;
}

static bool next_block(PageCursor *cursor, const char *language, Block *block) {
    for (const char *fence = next_fence(cursor); fence; fence = next_fence(cursor)) {
        const char *mark = fence + strspn(fence, " `"), *text = cursor->at;
        block->line = cursor->line - 1;
        const char *end = next_fence(cursor);
        if (!end)
            test_fail("the block at line %d is never closed", block->line);
        block->text = test_text("%.*s", (int)(end - text), text);
        if (strcmp(test_text("%.*s", (int)strcspn(mark, " \n"), mark), language) == 0)
            return true;
    }
    return false;
}

static void run_shell_blocks(const char *page) {
    const char *script = "";
    Block block;
    for (PageCursor cursor = page_start(page); next_block(&cursor, "sh", &block);)
        script = test_text("%secho '%s:%d' >&2\n%s", script, page, block.line, block.text);

    const char *const tools[] = {"ffmpeg",   "ffprobe",    "parallel",
                                 "pngcheck", "jsonschema", "python3"};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (strstr(script, test_text("%s ", tools[i])))
            require_program(tools[i]);
    assert_succeeds(run_shell("set -e\n%s", script));
}

static void render_json_blocks(const char *page) {
    Block block;
    for (PageCursor cursor = page_start(page); next_block(&cursor, "json", &block);) {
        const char *scene = file_write_text(test_text("line-%d.json", block.line), block.text);
        assert_succeeds(run_circler("render", scene, "-o", "block.png"));
        assert_true(picture_read("block.png").width > 0);
    }
}

static void follow_links(const char *page) {
    const char *path = repository_path(page);
    const int folder_length = (int)(strrchr(path, '/') - path);
    for (const char *at = strstr(file_read(path).data, "]("); at; at = strstr(at + 1, "](")) {
        const char *target = test_text("%.*s", (int)strcspn(at + 2, "#) "), at + 2);
        if (!strchr(target, ':') && !file_exists(test_text("%.*s/%s", folder_length, path, target)))
            test_fail("%s links to %s, which does not exist", page, target);
    }
}

static void page_is_true(void **state) {
    const char *page = *state;
    run_shell_blocks(page);
    render_json_blocks(page);
    follow_links(page);
}

int main(void) {
    glob_t pages;
    if (glob("{README.md,docs/*.md}", GLOB_BRACE, NULL, &pages) != 0)
        return EXIT_FAILURE;
    struct CMUnitTest *tests = test_keep(calloc(pages.gl_pathc, sizeof *tests));
    for (size_t i = 0; i < pages.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){pages.gl_pathv[i], page_is_true, scratch_enter,
                                       scratch_leave, pages.gl_pathv[i]};
    const int failures = _cmocka_run_group_tests("pages", tests, pages.gl_pathc, NULL, NULL);
    globfree(&pages);
    return failures;
}
