// Jobs on a real Slurm, which with-slurm.sh starts, and under MPICH's launcher, draw the frames
// that a single run does.
#include "tests/support/run.h"

#define FILM "fireworks --size 96 --frames 0:23"

static void submit(const char *options, const char *film) {
    const Run run = run_shell("sbatch --wait %s '%s' %s -o cluster/%%04d.png || "
                              "{ cat ./*.log >&2; false; }",
                              options, repository_path("docs/examples/render.sbatch"), film);
    assert_succeeds(run);
}

static void assert_equals_a_single_run(const char *film) {
    assert_succeeds(run_shell("circler render %s -o single/%%04d.png", film));
    assert_true(file_exists("single/0022.png"));
    assert_succeeds(run_shell("diff -r single cluster >&2"));
}

static void the_script_as_shipped(void **state) {
    (void)state;
    submit("", FILM);
    assert_equals_a_single_run(FILM);
}

static void a_turning_film_of_spheres(void **state) {
    (void)state;
    const char *film = test_text("'%s' --spheres --box --legend --title {frame} --perspective 30 "
                                 "--spin 360 --length 23 --size 200",
                                 repository_path("tests/cmd/release-2/inputs/drop.dump"));
    submit("--array=0-3", film);
    assert_equals_a_single_run(film);
    assert_false(files_equal("cluster/0000.png", "cluster/0001.png"));
}

// Each task writes to a folder of its own, which shows any frame that is drawn twice.
static void assert_each_frame_drawn_once(const char *launch, const char *task_counts) {
    file_write_text("task.sh",
                    "#!/bin/sh\nexec circler render " FILM " --shard auto "
                    "-o \"task-$SLURM_ARRAY_TASK_ID-$SLURM_PROCID-$PMI_RANK/%04d.png\"\n");
    assert_succeeds(run_shell("chmod +x task.sh && %s", launch));
    const Run counts = run_shell("for task in task-*; do ls $task | wc -l; done | sort | xargs");
    assert_string_equal(counts.out, task_counts);
    assert_succeeds(run_shell("mkdir cluster && cp task-*/* cluster"));
    assert_equals_a_single_run(FILM);
}

static void an_array_from_one_with_a_step(void **state) {
    (void)state;
    assert_each_frame_drawn_once("sbatch --wait --array=1-10:3 task.sh", "5 6 6 6\n");
}

static void the_tasks_of_one_job(void **state) {
    (void)state;
    assert_each_frame_drawn_once("srun --ntasks=3 task.sh", "7 8 8\n");
}

static void an_array_submitted_by_one_task_of_another_job(void **state) {
    (void)state;
    assert_each_frame_drawn_once(
        "srun --ntasks=2 sh -c '[ $SLURM_PROCID = 1 ] || sbatch --wait --array=0-1 task.sh'",
        "11 12\n");
}

static void the_shell_of_an_interactive_job(void **state) {
    (void)state;
    file_write_text("typed.sh", "[ ! -t 0 ] || ./task.sh\n");
    assert_each_frame_drawn_once(
        "script --quiet --return --command 'srun --ntasks=3 --pty sh typed.sh' /dev/null", "23\n");
}

static void the_ranks_of_mpiexec(void **state) {
    (void)state;
    assert_each_frame_drawn_once("mpiexec.hydra -n 3 ./task.sh", "7 8 8\n");
}

// Hydra starts one daemon with srun, so Slurm's variables are the same in every rank.
static void the_ranks_of_mpiexec_in_a_job(void **state) {
    (void)state;
    assert_each_frame_drawn_once(
        "sbatch --wait --ntasks=3 --wrap 'mpiexec.hydra -launcher slurm ./task.sh'", "7 8 8\n");
}

static void the_ranks_of_mpiexec_in_an_array(void **state) {
    (void)state;
    assert_each_frame_drawn_once(
        "sbatch --wait --array=0-1 --ntasks=2 --wrap 'mpiexec.hydra ./task.sh'", "5 6 6 6\n");
}

static void the_tasks_of_a_job_with_pmi2(void **state) {
    (void)state;
    assert_each_frame_drawn_once("srun --mpi=pmi2 --ntasks=3 task.sh", "7 8 8\n");
}

static void a_second_submission_draws_only_what_is_missing(void **state) {
    (void)state;
    assert_succeeds(run_shell("circler render " FILM " -o cluster/%%04d.png"));
    assert_succeeds(
        run_shell("rm cluster/0003.png cluster/0020.png && touch -d 2001-01-01 cluster/*"));
    submit("--array=0-2", FILM);
    assert_string_equal(run_shell("find cluster -type f -newermt 2002-01-01 | sort | xargs").out,
                        "cluster/0003.png cluster/0020.png\n");
    assert_equals_a_single_run(FILM);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_script_as_shipped),
        scratch_test(a_turning_film_of_spheres),
        scratch_test(an_array_from_one_with_a_step),
        scratch_test(the_tasks_of_one_job),
        scratch_test(an_array_submitted_by_one_task_of_another_job),
        scratch_test(the_shell_of_an_interactive_job),
        scratch_test(the_ranks_of_mpiexec),
        scratch_test(the_ranks_of_mpiexec_in_a_job),
        scratch_test(the_ranks_of_mpiexec_in_an_array),
        scratch_test(the_tasks_of_a_job_with_pmi2),
        scratch_test(a_second_submission_draws_only_what_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
