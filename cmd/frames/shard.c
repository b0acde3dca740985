#include "cmd/frames/shard.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
        return error_usage(error,
                           "--shard auto: this Slurm array is a list with gaps, "
                           "in which a task cannot tell its place; use --array=A-B[:STEP], or "
                           "give --shard K/N");
    *shard = (Shard){(id - least) / step, places, 0};
    return true;
}

// A batch job inherits the variables of any step that submitted it. Its own list of the node's
// tasks is then just "0", although those variables count several.
static bool is_step_inherited(void) {
    const char *listed = getenv("SLURM_GTIDS"), *per_node = getenv("SLURM_STEP_TASKS_PER_NODE");
    uint64_t on_first_node = 0;
    return listed && strcmp(listed, "0") == 0 && per_node &&
           scan_whole_number(&per_node, &on_first_node) && on_first_node > 1;
}

// Of the tasks of `srun --pty bash`, only the one with the terminal runs what the user types.
static bool is_step_a_shell(void) {
    const int terminal = getenv("SLURM_PTY_PORT") ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
    return terminal >= 0 && close(terminal) == 0;
}

// The variables in which a launcher tells each process its place.
typedef struct {
    const char *rank, *size, *local_rank;
} Launcher;

static bool is_set(const Launcher *launcher) {
    return getenv(launcher->rank) && getenv(launcher->size);
}

// NULL where this process runs alone.
static const Launcher *find_launcher(void) {
    static const Launcher OPEN_MPI = {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                                      "OMPI_COMM_WORLD_LOCAL_RANK"};
    static const Launcher PMI = {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"};
    static const Launcher STEP = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"};
    static const Launcher TASKS = {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID"};
    // Inside a job, MPI's launchers start a daemon on each node, and Slurm's variables count those.
    if (is_set(&OPEN_MPI))
        return &OPEN_MPI;
    // `srun --mpi=pmi2` sets PMI's rank and size too, but only mpiexec sets the local rank.
    if (is_set(&PMI) && getenv(PMI.local_rank))
        return &PMI;
    if (is_set(&STEP))
        return is_step_inherited() || is_step_a_shell() ? NULL : &STEP;
    // A batch script is told how many tasks it may launch, yet is one process.
    if (getenv("SLURM_JOB_ID"))
        return NULL;
    if (is_set(&TASKS))
        return &TASKS;
    return is_set(&PMI) ? &PMI : NULL;
}

static bool read_tasks(const Launcher *launcher, Shard *shard, Error *error) {
    uint64_t local_rank = 0;
    if (!read_variable(launcher->rank, &shard->index, error) ||
        !read_variable(launcher->size, &shard->count, error) ||
        !read_variable(launcher->local_rank, &local_rank, error))
        return false;
    shard->local_rank = (unsigned)local_rank;
    return shard->index < shard->count ||
           error_usage(error, "--shard auto: %s is not below %s", launcher->rank, launcher->size);
}

// Each element of an array may itself launch several tasks.
static bool ask_environment(Shard *shard, Error *error) {
    const Launcher *launcher = find_launcher();
    const bool in_array = getenv("SLURM_ARRAY_TASK_ID") != NULL;
    if (!launcher && !in_array && !getenv("SLURM_JOB_ID"))
        return error_usage(error, "--shard auto: found neither Slurm's variables nor MPI's; "
                                  "run under sbatch --array, srun or mpiexec, or give --shard K/N");
    Shard element = {0, 1, 0}, task = {0, 1, 0};
    if ((in_array && !read_array(&element, error)) ||
        (launcher && !read_tasks(launcher, &task, error)))
        return false;
    if (element.count * task.count > MOST_SHARDS)
        return error_usage(error, "--shard auto: more than %d shards", MOST_SHARDS);
    const uint64_t earlier = element.index * task.count;
    *shard = (Shard){earlier + task.index, element.count * task.count,
                     (unsigned)earlier + task.local_rank};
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
