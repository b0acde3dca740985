#include "cmd/progress_line.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char text[24];
} ProgressFigure;

void progress_line_update(ProgressLine *progress, const char *activity, uint64_t done, double now) {
    if (strncmp(progress->activity, activity, sizeof progress->activity - 1) == 0 &&
        done >= progress->done_at_start)
        return;
    *progress = (ProgressLine){.start = now, .done_at_start = done};
    (void)snprintf(progress->activity, sizeof progress->activity, "%s", activity);
}

static ProgressFigure format_amount(double amount) {
    ProgressFigure figure;
    if (amount >= 1e9)
        (void)snprintf(figure.text, sizeof figure.text, "%.2fG", amount / 1e9);
    else if (amount >= 1e6)
        (void)snprintf(figure.text, sizeof figure.text, "%.1fM", amount / 1e6);
    else
        (void)snprintf(figure.text, sizeof figure.text, amount >= 100 ? "%.0f" : "%.3g", amount);
    return figure;
}

static ProgressFigure format_duration(double seconds) {
    ProgressFigure figure = {"?"};
    if (!(seconds < 1e7)) // nothing is done yet
        return figure;
    const int whole = (int)ceil(seconds);
    if (whole >= 3600)
        (void)snprintf(figure.text, sizeof figure.text, "%d:%02d:%02d", whole / 3600,
                       whole / 60 % 60, whole % 60);
    else
        (void)snprintf(figure.text, sizeof figure.text, "%d:%02d", whole / 60, whole % 60);
    return figure;
}

void progress_line_format(const ProgressLine *progress, uint64_t done, uint64_t total, double now,
                          char line[PROGRESS_LINE_SIZE]) {
    const double rate =
        (double)(done - progress->done_at_start) / fmax(now - progress->start, 1e-9);
    if (done >= total) {
        (void)snprintf(line, PROGRESS_LINE_SIZE, "%s %s, %s/s", progress->activity,
                       format_amount((double)done).text, format_amount(rate).text);
        return;
    }
    char bar[] = "--------------------";
    memset(bar, '#', (size_t)((double)done / (double)total * (double)strlen(bar)));
    (void)snprintf(line, PROGRESS_LINE_SIZE, "%s [%s] %s/%s, %s/s, %s left", progress->activity,
                   bar, format_amount((double)done).text, format_amount((double)total).text,
                   format_amount(rate).text, format_duration((double)(total - done) / rate).text);
}
