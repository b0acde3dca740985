#include "tests/scenes/filming.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "scenes/color.h"
#include "scenes/film/film.h"

enum { MOST_INPUTS = 8, THREADS = 3, ODD_READ = 2500 };

static void keep_notice(void *context, NoticeKind kind, const char *message) {
    Filmed *filmed = context;
    filmed->notices =
        test_text("%s%s: %s\n", filmed->notices, kind == NOTICE_NOTE ? "note" : "warning", message);
}

static void keep_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    Filmed *filmed = context;
    if (strcmp(activity, "reading") != 0) // the others may come from any thread
        return;
    const char *step = test_text("%" PRIu64 "/%" PRIu64 " ", done, total);
    const size_t kept = strlen(filmed->progress);
    // A report that repeats the last does not move the bar.
    if (kept < strlen(step) || strcmp(filmed->progress + kept - strlen(step), step) != 0)
        filmed->progress = test_text("%s%s", filmed->progress, step);
}

Settings settings_of_text(const char *options) {
    Settings settings = {0};
    Error error;
    char *rest = test_text("%s", options);
    for (char *value; (value = strtok_r(rest, " ", &rest));) {
        const SettingId id = setting_of_key(strsep(&value, "="));
        if (id == SETTING_COUNT || !value || !settings_parse(&settings, id, value, &error))
            test_fail("bad options: %s", options);
    }
    return settings;
}

static void read_circles(const Frame *frame, Filmed *filmed) {
    filmed->canvas = frame->canvas;
    filmed->count = frame_circle_count(frame);
    filmed->discs = test_keep(calloc(filmed->count + 1, sizeof(Disc)));
    filmed->colors = test_keep(calloc(filmed->count + 1, sizeof(Color)));
    for (size_t first = 0; first < filmed->count; first += ODD_READ)
        frame_read(frame, first, MIN_OF(filmed->count - first, ODD_READ), filmed->discs + first,
                   filmed->colors + first);
    if (frame->density)
        filmed->density = *frame->density;
}

Filmed film_frame(const char *inputs, const char *options, uint64_t frame) {
    Filmed filmed = {.notices = "", .progress = ""};
    Error error = {.message = "there is no such frame"};
    const Settings settings = settings_of_text(options);
    const Reporter reporter = {keep_notice, keep_progress, &filmed};
    const char *names[MOST_INPUTS];
    FilmRequest request = {.inputs = names,
                           .overrides = &settings,
                           .read.pool = pool_create(THREADS, &error),
                           .read.reporter = &reporter};
    for (char *rest = test_text("%s", inputs); rest && request.input_count < MOST_INPUTS;)
        names[request.input_count++] = strsep(&rest, " ");

    Film *film = film_open(&request, &error);
    PreparedFrame *prepared = NULL;
    if (film && film_take(film, frame, &prepared, &error) && prepared)
        read_circles(&prepared->frame, &filmed);
    else
        filmed.error = test_text("%s", error.message);
    prepared_frame_close(prepared);
    film_close(film);
    pool_destroy(request.read.pool);
    return filmed;
}

Filmed try_text(const char *text, const char *options) {
    return film_frame(file_write_text("data.txt", text), options, 0);
}

Filmed film_text(const char *text, const char *options) {
    const Filmed filmed = try_text(text, test_text("size=100 view=0,0,100,100 %s", options));
    if (filmed.error)
        test_fail("%s", filmed.error);
    return filmed;
}

const char *filmed_colors(Filmed filmed) {
    const char *text = "";
    for (size_t i = 0; i < filmed.count; i++)
        text = test_text("%s%s%s", text, i ? " " : "", color_text(filmed.colors[i]).text);
    return text;
}

const char *filmed_values(Filmed filmed, FilmedValue which) {
    const char *text = "";
    for (size_t i = 0; i < filmed.count; i++) {
        const Disc disc = filmed.discs[i];
        const float values[] = {disc.x, disc.y, disc.radius, filmed.colors[i].alpha};
        text = test_text("%s%s%.4g", text, i ? " " : "", (double)values[which]);
    }
    return text;
}
