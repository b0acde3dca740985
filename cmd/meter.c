#include "cmd/meter.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char text[24];
} Phrase;

void meter_follow(Meter *meter, const char *activity, uint64_t done, double now) {
    if (strncmp(meter->activity, activity, sizeof meter->activity - 1) == 0 &&
        done >= meter->done_at_start)
        return;
    *meter = (Meter){.start = now, .done_at_start = done};
    (void)snprintf(meter->activity, sizeof meter->activity, "%s", activity);
}

static Phrase amount_phrase(double amount) {
    Phrase phrase;
    if (amount >= 1e9)
        (void)snprintf(phrase.text, sizeof phrase.text, "%.2fG", amount / 1e9);
    else if (amount >= 1e6)
        (void)snprintf(phrase.text, sizeof phrase.text, "%.1fM", amount / 1e6);
    else
        (void)snprintf(phrase.text, sizeof phrase.text, amount >= 100 ? "%.0f" : "%.3g", amount);
    return phrase;
}

static Phrase duration_phrase(double seconds) {
    Phrase phrase = {"?"};
    if (!(seconds < 1e7)) // nothing is done yet
        return phrase;
    const int whole = (int)ceil(seconds);
    if (whole >= 3600)
        (void)snprintf(phrase.text, sizeof phrase.text, "%d:%02d:%02d", whole / 3600,
                       whole / 60 % 60, whole % 60);
    else
        (void)snprintf(phrase.text, sizeof phrase.text, "%d:%02d", whole / 60, whole % 60);
    return phrase;
}

void meter_describe(const Meter *meter, uint64_t done, uint64_t total, double now,
                    char line[METER_LINE_SIZE]) {
    const double rate = (double)(done - meter->done_at_start) / fmax(now - meter->start, 1e-9);
    if (done >= total) {
        (void)snprintf(line, METER_LINE_SIZE, "%s %s, %s/s", meter->activity,
                       amount_phrase((double)done).text, amount_phrase(rate).text);
        return;
    }
    char bar[] = "--------------------";
    memset(bar, '#', (size_t)((double)done / (double)total * (double)strlen(bar)));
    (void)snprintf(line, METER_LINE_SIZE, "%s [%s] %s/%s, %s/s, %s left", meter->activity, bar,
                   amount_phrase((double)done).text, amount_phrase((double)total).text,
                   amount_phrase(rate).text, duration_phrase((double)(total - done) / rate).text);
}
