#include "kernels/cpu/cores.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CPUS = 8192 }; // the most that Linux can be built for

static unsigned tighter(unsigned a, unsigned b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length > 0 && (size_t)length < sizeof path ? fopen(path, "re") : NULL;
}

// The first two numbers of a file. Those that are missing, as in "max 100000", are 0.
typedef struct {
    long long first, second;
} Numbers;

static Numbers read_numbers(const char *folder, const char *name) {
    Numbers numbers = {0, 0};
    FILE *file = open_in(folder, name);
    if (!file)
        return numbers;
    char line[64], *rest = NULL;
    if (fgets(line, sizeof line, file)) {
        numbers.first = strtoll(line, &rest, 10);
        numbers.second = strtoll(rest, NULL, 10);
    }
    (void)fclose(file);
    return numbers;
}

static unsigned quota_of_group(const char *folder, bool is_v2) {
    const Numbers numbers = read_numbers(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us");
    if (numbers.first <= 0)
        return 0;
    const long long period =
        is_v2 ? numbers.second : read_numbers(folder, "cpu.cfs_period_us").first;
    return period > 0 ? (unsigned)MIN_OF((numbers.first - 1) / period + 1, MOST_CPUS) : 0;
}

// Walks up to the mount point. A container may see its own group there while /proc names the
// host's path, so folders that do not exist are passed over.
static unsigned quota_of_lineage(const char *root, const char *group, bool is_v2) {
    char folder[PATH_MAX];
    const char *mount = is_v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    const int length = snprintf(folder, sizeof folder, "%s%s%s", root, mount,
                                strcmp(group, "/") == 0 ? "" : group);
    if (length < 0 || (size_t)length >= sizeof folder)
        return 0;
    char *below_mount = folder + strlen(root) + strlen(mount);
    unsigned quota = quota_of_group(folder, is_v2);
    for (char *slash; (slash = strrchr(below_mount, '/')) != NULL;) {
        *slash = '\0';
        quota = tighter(quota, quota_of_group(folder, is_v2));
    }
    return quota;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ",")) != NULL;)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

unsigned cores_in_cgroup_quota(const char *root) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return 0;
    unsigned quota = 0;
    // Each line is "number:controllers:path", and v2 lists no controllers.
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        (void)strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        const bool is_v2 = *controllers == '\0';
        if (is_v2 || lists_cpu(controllers))
            quota = tighter(quota, quota_of_lineage(root, group, is_v2));
    }
    (void)fclose(file);
    return quota;
}

unsigned cores_usable(void) {
    cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];
    const long count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                           ? CPU_COUNT_S(sizeof allowed, allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? tighter((unsigned)count, cores_in_cgroup_quota("")) : 1;
}
