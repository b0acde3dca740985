// The manual is true. On each page, the blocks marked `sh` run in order in a folder that holds only
// the examples, and draw each picture that the page shows. Each block marked `json` is a scene that
// renders there, and each link within the project leads to a file and its heading.
#include <ctype.h>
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
    assert_succeeds(run_shell("here=$PWD && cd '%s' && cp -r --parents {docs,scenes}/examples "
                              "\"$here\"",
                              repository_path(".")));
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

// As docs/gallery.sh finds them. It reduces their colours, so only the sizes are compared.
static void compare_pictures(const char *page) {
    const char *text = file_read(repository_path(page)).data;
    for (const char *at = strstr(text, "gallery/"); at; at = strstr(at + 1, "gallery/")) {
        const char *path = test_text("docs/%.*s", (int)strcspn(at, "\")` "), at);
        if (!strstr(path, ".png"))
            continue;
        const Image shown = picture_read(repository_path(path));
        const Image drawn = picture_read(strrchr(path, '/') + 1);
        if (shown.width != drawn.width || shown.rows != drawn.rows)
            test_fail("%s does not draw %s; run make gallery", page, path);
    }
}

// `anchor` is a heading in lower case, with dashes for its spaces and without its punctuation.
static bool has_heading(const char *path, const char *anchor) {
    for (const char *at = strstr(file_read(path).data, "\n##"); at; at = strstr(at, "\n##")) {
        const char *spelled = "";
        for (at += strspn(at, "\n# "); *at && *at != '\n'; at++)
            if (isalnum((unsigned char)*at) || strchr(" -_", *at))
                spelled = test_text("%s%c", spelled, *at == ' ' ? '-' : tolower(*at));
        if (strcmp(spelled, anchor) == 0)
            return true;
    }
    return false;
}

static void follow_links(const char *page) {
    const char *path = repository_path(page);
    const int folder_length = (int)(strrchr(path, '/') - path);
    for (const char *at = strstr(file_read(path).data, "]("); at; at = strstr(at + 1, "](")) {
        const char *link = test_text("%.*s", (int)strcspn(at + 2, ") "), at + 2);
        const char *mark = strchrnul(link, '#');
        const char *target =
            mark == link ? path
                         : test_text("%.*s/%.*s", folder_length, path, (int)(mark - link), link);
        if (!strchr(link, ':') &&
            (!file_exists(target) || (*mark && !has_heading(target, mark + 1))))
            test_fail("%s links to %s, which does not exist", page, link);
    }
}

static void page_is_true(void **state) {
    const char *page = *state;
    run_shell_blocks(page);
    compare_pictures(page);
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
