#include "cmd/frames/shard.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/arguments.h"

enum { MOST_SHARDS = 1000000000 };

// Leaves `number` alone where the variable is not set.
static bool read_variable(const char *name, uint64_t *number, Error *error) {
    const char *text = getenv(name), *rest = text;
    if (text && !(scan_whole_number(&rest, number) && !*rest && *number <= MOST_SHARDS))
        return error_usage(error, "--shard auto: expected a whole number in %s, not \"%s\"", name,
                           text);
    return true;
}

static bool read_array(Shard *shard, Error *error) {
    uint64_t id = 0, least = 0, step = 1, count = 0;
    if (!read_variable("SLURM_ARRAY_TASK_ID", &id, error) ||
        !read_variable("SLURM_ARRAY_TASK_MIN", &least, error) ||
        !read_variable("SLURM_ARRAY_TASK_STEP", &step, error) ||
        !read_variable("SLURM_ARRAY_TASK_COUNT", &count, error))
        return false;
    step = MAX_OF(step, 1);
    uint64_t most = least + (MAX_OF(count, 1) - 1) * step;
    if (!read_variable("SLURM_ARRAY_TASK_MAX", &most, error))
        return false;
    const bool is_bounded = count > 0 || getenv("SLURM_ARRAY_TASK_MAX");
    const uint64_t places = (most - least) / step + 1;
    if (!is_bounded || id < least || id > most || (id - least) % step != 0 ||
        (count > 0 && count != places))
        return error_usage(error, "--shard auto: this Slurm array is not one evenly spaced range, "
                                  "so some frames would be left out; use --array=A-B[:STEP], or "
                                  "give --shard K/N");
    *shard = (Shard){(id - least) / step, places, 0};
    return true;
}

// The variables in which a launcher tells each process its place.
typedef struct {
    const char *rank, *size, *local_rank;
    const char *unless; // with this one set, they do not describe processes that were launched
} Launcher;

// Inside a Slurm job, mpirun's come first: Slurm's then count its daemons. A batch script is told
// how many tasks it may launch, yet is one process; only a step's count is of running ones.
static const Launcher LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", NULL},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", "SLURM_JOB_ID"},
};

static const Launcher *find_launcher(void) {
    for (const Launcher *launcher = LAUNCHERS; launcher < LAUNCHERS + COUNT_OF(LAUNCHERS);
         launcher++)
        if (getenv(launcher->rank) && getenv(launcher->size) &&
            !(launcher->unless && getenv(launcher->unless)))
            return launcher;
    return NULL;
}

static bool read_tasks(const Launcher *launcher, Shard *shard, Error *error) {
    uint64_t seat = 0;
    if (!read_variable(launcher->rank, &shard->index, error) ||
        !read_variable(launcher->size, &shard->count, error) ||
        !read_variable(launcher->local_rank, &seat, error))
        return false;
    shard->seat = (unsigned)seat;
    return shard->index < shard->count ||
           error_usage(error, "--shard auto: %s is not below %s", launcher->rank, launcher->size);
}

// Each element of an array may itself launch several tasks.
static bool ask_environment(Shard *shard, Error *error) {
    const Launcher *launcher = find_launcher();
    const bool in_array = getenv("SLURM_ARRAY_TASK_ID") != NULL;
    if (!launcher && !in_array && !getenv("SLURM_JOB_ID"))
        return error_usage(error, "--shard auto: found neither Slurm's variables nor Open MPI's; "
                                  "run under sbatch --array, srun or mpirun, or give --shard K/N");
    Shard element = {0, 1, 0}, task = {0, 1, 0};
    if ((in_array && !read_array(&element, error)) ||
        (launcher && !read_tasks(launcher, &task, error)))
        return false;
    if (element.count * task.count > MOST_SHARDS)
        return error_usage(error, "--shard auto: more than %d shards", MOST_SHARDS);
    const uint64_t earlier = element.index * task.count;
    *shard =
        (Shard){earlier + task.index, element.count * task.count, (unsigned)earlier + task.seat};
    return true;
}

bool shard_parse(const char *text, Shard *shard, Error *error) {
    if (strcmp(text, "auto") == 0)
        return ask_environment(shard, error);
    *shard = (Shard){0};
    const char *rest = text;
    if (!scan_whole_number(&rest, &shard->index) || *rest++ != '/' ||
        !scan_whole_number(&rest, &shard->count) || *rest || shard->index >= shard->count ||
        shard->count > MOST_SHARDS)
        return error_usage(error,
                           "--shard: expected auto, or K/N with K from 0 to N - 1 (such as "
                           "0/4), not \"%s\"",
                           text);
    return true;
}

FrameRange shard_range(Shard shard, FrameRange range) {
    return (FrameRange){range.first + shard.index * range.step, range.end,
                        range.step * shard.count};
}
