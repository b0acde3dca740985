// A failure to write to standard error has nowhere to be reported, so none is checked.
#include "cmd/console.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/progress_line.h"
#include "formats/io/utf8.h"
#include "formats/read/columns/labels.h"
#include "kernels/core/clock.h"

#define SECONDS_BEFORE_PROGRESS 0.5
#define SECONDS_BETWEEN_UPDATES 0.1

static struct {
    pthread_mutex_t lock;
    bool quiet;
    Labels notices; // those printed so far
    bool counts_frames;
    ProgressLine progress;
    double next_update;
    atomic_bool shows_progress;
} console = {.lock = PTHREAD_MUTEX_INITIALIZER};

// Besides the two ranges of control codes, Unicode has some that break lines or reverse text.
static bool is_control(const char *character, size_t length) {
    static const uint32_t RANGES[][2] = {
        {0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
    uint32_t code = (unsigned char)character[0] & (0xFFU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)character[i] & 0x3FU);
    for (size_t i = 0; i < COUNT_OF(RANGES); i++)
        if (code >= RANGES[i][0] && code <= RANGES[i][1])
            return true;
    return false;
}

// The length of the UTF-8 character at `text`, or 0 where that is malformed or a control.
static size_t printable_length(const char *text) {
    for (size_t length = 1; length <= strnlen(text, UTF8_LONGEST); length++)
        if (utf8_is_valid((Bytes){text, length}))
            return is_control(text, length) ? 0 : length;
    return 0;
}

// With `keeps_lines`, a line break stays one, indented so that it cannot pass for a new message.
static size_t print_escaped(FILE *stream, const char *text, bool keeps_lines) {
    size_t shown = 0;
    while (*text) {
        const size_t length = printable_length(text);
        if (stream && length > 0)
            (void)fwrite(text, 1, length, stream);
        else if (stream && keeps_lines && *text == '\n')
            (void)fputs("\n  ", stream);
        else if (stream)
            (void)fprintf(stream, "\\x%02x", (unsigned char)*text);
        shown += length > 0 ? 1 : strlen("\\xNN");
        text += MAX_OF(length, 1);
    }
    return shown;
}

size_t console_print_text(FILE *stream, const char *text) {
    return print_escaped(stream, text, false);
}

void console_clear_progress(void) {
    static const char ERASE_LINE[] = "\r\033[K";
    if (atomic_exchange(&console.shows_progress, false))
        (void)!write(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE));
}

static void print_message(const char *label, const char *message) {
    pthread_mutex_lock(&console.lock);
    console_clear_progress();
    (void)fprintf(stderr, "circler: %s", label);
    print_escaped(stderr, message, true);
    (void)fputc('\n', stderr);
    pthread_mutex_unlock(&console.lock);
}

void console_print_error(const Error *error) {
    print_message("", error->message);
}

void console_set_quiet(bool quiet) {
    console.quiet = quiet;
}

// A film opens each of its files twice, and a thousand files of one kind give the same note after
// their names. Where memory is short, a notice may be repeated.
static bool is_new_notice(NoticeKind kind, const char *message) {
    const char *after_name = kind == NOTICE_NOTE ? strstr(message, ": ") : NULL;
    const Bytes text = bytes_of(after_name ? after_name : message);
    pthread_mutex_lock(&console.lock);
    const size_t known = console.notices.count;
    const bool is_new = !labels_index_raw(&console.notices, text, &(uint32_t){0}, &(Error){0}) ||
                        console.notices.count > known;
    pthread_mutex_unlock(&console.lock);
    return is_new;
}

static void on_notice(void *context, NoticeKind kind, const char *message) {
    (void)context;
    if (!console.quiet && is_new_notice(kind, message))
        print_message(kind == NOTICE_WARNING ? "warning: " : "note: ", message);
}

// 0 where a line cannot be redrawn, or would land in the midst of what the user is doing.
static size_t terminal_columns(void) {
    const char *kind = getenv("TERM");
    struct winsize size;
    if ((kind && strcmp(kind, "dumb") == 0) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return 0;
    return size.ws_col > 0 ? size.ws_col : 80;
}

static void draw_progress(uint64_t done, uint64_t total, double now) {
    const size_t columns = terminal_columns();
    if (columns == 0)
        return;
    char line[PROGRESS_LINE_SIZE];
    progress_line_format(&console.progress, done, total, now, line);
    // A line that wraps could not be erased.
    for (size_t end = strlen(line); console_print_text(NULL, line) >= columns;)
        line[--end] = '\0';
    console.shows_progress = true;
    (void)fputc('\r', stderr);
    console_print_text(stderr, line);
    (void)fputs("\033[K", stderr);
    (void)fflush(stderr);
}

// Progress through the frames, once it has begun, hides all other progress.
static void on_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context;
    const bool of_frames = strcmp(activity, PROGRESS_OF_FRAMES) == 0;
    if (console.quiet)
        return;
    pthread_mutex_lock(&console.lock);
    const double now = clock_seconds();
    console.counts_frames |= of_frames;
    if (console.counts_frames == of_frames) {
        progress_line_update(&console.progress, activity, done, now);
        if (console.next_update == 0)
            console.next_update = now + SECONDS_BEFORE_PROGRESS;
        if (total > 0 && done >= total) {
            console_clear_progress();
        } else if (now >= console.next_update) {
            console.next_update = now + SECONDS_BETWEEN_UPDATES;
            draw_progress(done, total, now);
        }
    }
    pthread_mutex_unlock(&console.lock);
}

const Reporter console_reporter = {on_notice, on_progress, NULL};
