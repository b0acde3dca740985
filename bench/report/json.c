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

static bool add_machine(cJSON *root, const BenchMachine *machine, const char *version) {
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

static bool add_measures(cJSON *object, BenchResults results, const BenchResult *result) {
    static const char *const rate_keys[] = {[UNIT_BYTES] = "bytes_per_second",
                                            [UNIT_CIRCLES] = "circles_per_second",
                                            [UNIT_FRAMES] = "frames_per_second"};
    // false would mean that the output was wrong.
    const cJSON *verified = result->is_verified ? cJSON_AddTrueToObject(object, "verified")
                                                : cJSON_AddNullToObject(object, "verified");
    return verified && add_number(object, "ms", result->ms) &&
           add_number(object, "min_ms", result->min_ms) &&
           add_number(object, "max_ms", result->max_ms) &&
           add_number(object, "repeats", result->repeats) &&
           add_unless_zero(object, rate_keys[result->unit], result_rate(result)) &&
           add_unless_zero(object, "share_of_limit", result_share_of_limit(results, result)) &&
           add_unless_zero(object, "ratio_to_peer", result_ratio_to_peer(results, result));
}

static bool add_result(cJSON *array, BenchResults results, const BenchResult *result) {
    cJSON *object = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(array, object) || !add_text(object, "suite", result->suite) ||
        !add_text(object, "case", result->case_name) ||
        !add_text(object, "variant", result->variant.name) ||
        !add_text(object, "backend", result->variant.backend))
        return false;
    if (result->state == RESULT_SKIPPED)
        return add_text(object, "skipped", result->reason);
    if (result->state == RESULT_FAILED)
        return cJSON_AddFalseToObject(object, "verified") &&
               add_text(object, "error", result->reason);
    return add_measures(object, results, result);
}

bool report_json(FILE *out, const BenchMachine *machine, const char *version, BenchResults results,
                 Error *error) {
    cJSON *root = cJSON_CreateObject();
    cJSON *array =
        root && add_machine(root, machine, version) ? cJSON_AddArrayToObject(root, "rows") : NULL;
    bool built = array != NULL;
    for (size_t i = 0; built && i < results.count; i++)
        built = add_result(array, results, &results.items[i]);
    char *text = built ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    if (!text)
        return error_set(error, "out of memory while writing the results as JSON");
    (void)fprintf(out, "%s\n", text);
    cJSON_free(text);
    return true;
}
