#include <string.h>

#include "bench/report/report.h"

enum { CASE, VARIANT, BACKEND, MEDIAN, LEAST, MOST, RATE, SHARE, RATIO, COLUMNS };
enum { FIRST_NUMBER = MEDIAN, CELL_SIZE = 96 };

typedef struct {
    char cells[COLUMNS][CELL_SIZE];
} ReportLine;

static const ReportLine heading = {
    {"case", "variant", "back end", "ms", "min", "max", "rate", "of limit", "vs peer"}};

// A file's name may hold anything, and the output may be a terminal.
static char printable(char letter) {
    if ((unsigned char)letter < ' ' || letter == '\x7f')
        return '?';
    return letter;
}

static void set_text(char *cell, const char *text) {
    const size_t length = strnlen(text, CELL_SIZE - 1);
    for (size_t i = 0; i < length; i++)
        cell[i] = printable(text[i]);
    cell[length] = '\0';
}

// Leaves the cell empty for 0.
static void set_number(char *cell, double value, int decimals, const char *unit) {
    if (value > 0)
        (void)snprintf(cell, CELL_SIZE, "%.*f%s", decimals, value, unit);
}

static void set_rate(char *cell, const BenchResult *result) {
    const double rate = result_rate(result);
    if (result->unit == UNIT_BYTES)
        set_number(cell, rate / 1e9, 1, " GB/s");
    else if (result->unit == UNIT_CIRCLES)
        set_number(cell, rate / 1e6, 3, " M circles/s");
    else if (result->unit == UNIT_FRAMES)
        set_number(cell, rate, 1, " frames/s");
}

static ReportLine line_of_result(BenchResults results, const BenchResult *result) {
    ReportLine line = {0};
    set_text(line.cells[CASE], result->case_name);
    set_text(line.cells[VARIANT], result->variant.name);
    set_text(line.cells[BACKEND], result->variant.backend);
    if (result->state != RESULT_MEASURED) {
        set_text(line.cells[MEDIAN], result->state == RESULT_SKIPPED ? "skipped" : "FAILED");
        return line;
    }
    set_number(line.cells[MEDIAN], result->ms, 4, "");
    set_number(line.cells[LEAST], result->min_ms, 4, "");
    set_number(line.cells[MOST], result->max_ms, 4, "");
    set_rate(line.cells[RATE], result);
    set_number(line.cells[SHARE], 100 * result_share_of_limit(results, result), 1, "%");
    set_number(line.cells[RATIO], result_ratio_to_peer(results, result), 2, "x");
    return line;
}

// A column that no row fills keeps a width of 0, and is left out.
static void measure_columns(BenchResults results, int *widths) {
    for (size_t i = 0; i < results.count; i++) {
        const ReportLine line = line_of_result(results, &results.items[i]);
        for (int column = 0; column < COLUMNS; column++) {
            const int width = (int)strlen(line.cells[column]);
            const int least = width ? (int)strlen(heading.cells[column]) : 0;
            widths[column] = MAX_OF(widths[column], MAX_OF(width, least));
        }
    }
}

static void write_line(FILE *out, const ReportLine *line, const int *widths) {
    int end = COLUMNS;
    while (end > 0 && (!widths[end - 1] || !line->cells[end - 1][0]))
        end--;
    for (int column = 0; column < end; column++)
        if (widths[column])
            (void)fprintf(out, "  %*s", column < FIRST_NUMBER ? -widths[column] : widths[column],
                          line->cells[column]);
    (void)fputc('\n', out);
}

static size_t count_with_reason(const BenchResult *results, size_t count, const char *reason) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += results[i].reason && strcmp(results[i].reason, reason) == 0;
    return found;
}

// Gives each reason once, however many rows share it.
static void write_reasons(FILE *out, BenchResults results) {
    for (size_t i = 0; i < results.count; i++) {
        const BenchResult *result = &results.items[i];
        if (!result->reason || count_with_reason(results.items, i, result->reason))
            continue;
        const ReportLine line = line_of_result(results, result);
        (void)fprintf(out, "  %s %s, %s", line.cells[MEDIAN], line.cells[CASE],
                      line.cells[VARIANT]);
        const size_t others = count_with_reason(results.items, results.count, result->reason) - 1;
        if (others)
            (void)fprintf(out, " and %zu more", others);
        (void)fputs(": ", out);
        for (const char *letter = result->reason; *letter; letter++)
            (void)fputc(printable(*letter), out);
        (void)fputc('\n', out);
    }
}

static void write_unverified(FILE *out, BenchResults results) {
    for (size_t i = 0; i < results.count; i++) {
        const BenchResult *result = &results.items[i];
        if (result->state != RESULT_MEASURED || result->is_verified)
            continue;
        const ReportLine line = line_of_result(results, result);
        (void)fprintf(out, "  not verified %s, %s: it has no output\n", line.cells[CASE],
                      line.cells[VARIANT]);
    }
}

void report_table(FILE *out, BenchResults results) {
    if (results.count == 0)
        return;
    int widths[COLUMNS] = {0};
    measure_columns(results, widths);
    (void)fprintf(out, "\n%s\n", results.items[0].suite);
    write_line(out, &heading, widths);
    for (size_t i = 0; i < results.count; i++) {
        const ReportLine line = line_of_result(results, &results.items[i]);
        write_line(out, &line, widths);
    }
    write_reasons(out, results);
    write_unverified(out, results);
}

void report_machine(FILE *out, const BenchMachine *machine, const char *version) {
    (void)fprintf(out, "circler %s on %s, %u %s", version, machine->cpu, machine->cores,
                  machine->cores == 1 ? "core" : "cores");
    if (machine->has_gpu)
        (void)fprintf(out, "; %s, driver for CUDA %d.%d", machine->gpu.name,
                      machine->gpu.driver / 1000, machine->gpu.driver % 1000 / 10);
    (void)fputc('\n', out);
}
