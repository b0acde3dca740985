#include <cjson/cJSON.h>
#include <math.h>

#include "bench/report/report.h"

static bool add_text(cJSON *object, const char *key, const char *text) {
    return text ? cJSON_AddStringToObject(object, key, text) : cJSON_AddNullToObject(object, key);
}

// Six decimals: a nanosecond, for a time.
static bool add_number(cJSON *object, const char *key, double value) {
    return cJSON_AddNumberToObject(object, key, round(value * 1e6) / 1e6);
}

static bool add_unless_zero(cJSON *object, const char *key, double value) {
    return value <= 0 || add_number(object, key, value);
}

static bool add_machine(cJSON *root, const Machine *machine, const char *version) {
    char driver[32];
    (void)snprintf(driver, sizeof driver, "%d.%d", machine->gpu.driver / 1000,
                   machine->gpu.driver % 1000 / 10);
    cJSON *object = cJSON_AddObjectToObject(root, "machine");
    return object && add_text(object, "cpu", machine->cpu) &&
           add_number(object, "cores", machine->cores) &&
           add_text(object, "gpu", machine->has_gpu ? machine->gpu.name : NULL) &&
           add_text(object, "driver", machine->has_gpu ? driver : NULL) &&
           add_text(object, "version", version);
}

static bool add_measures(cJSON *object, Rows rows, const Row *row) {
    static const char *const rate_keys[] = {[UNIT_BYTES] = "bytes_per_second",
                                            [UNIT_CIRCLES] = "circles_per_second",
                                            [UNIT_FRAMES] = "frames_per_second"};
    return cJSON_AddTrueToObject(object, "verified") && add_number(object, "ms", row->ms) &&
           add_number(object, "min_ms", row->min_ms) && add_number(object, "max_ms", row->max_ms) &&
           add_number(object, "repeats", row->repeats) &&
           add_unless_zero(object, rate_keys[row->unit], row_rate(row)) &&
           add_unless_zero(object, "share_of_limit", row_share_of_limit(rows, row)) &&
           add_unless_zero(object, "ratio_to_peer", row_ratio_to_peer(rows, row));
}

static bool add_row(cJSON *array, Rows rows, const Row *row) {
    cJSON *object = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(array, object) || !add_text(object, "suite", row->suite) ||
        !add_text(object, "case", row->case_name) ||
        !add_text(object, "variant", row->contender.variant) ||
        !add_text(object, "backend", row->contender.backend))
        return false;
    if (row->state == ROW_SKIPPED)
        return add_text(object, "skipped", row->reason);
    if (row->state == ROW_FAILED)
        return cJSON_AddFalseToObject(object, "verified") && add_text(object, "error", row->reason);
    return add_measures(object, rows, row);
}

bool report_json(FILE *out, const Machine *machine, const char *version, Rows rows, Error *error) {
    cJSON *root = cJSON_CreateObject();
    cJSON *array =
        root && add_machine(root, machine, version) ? cJSON_AddArrayToObject(root, "rows") : NULL;
    bool built = array != NULL;
    for (size_t i = 0; built && i < rows.count; i++)
        built = add_row(array, rows, &rows.items[i]);
    char *text = built ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    if (!text)
        return error_set(error, "out of memory while writing the results as JSON");
    (void)fprintf(out, "%s\n", text);
    cJSON_free(text);
    return true;
}
