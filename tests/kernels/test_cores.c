// Counting the usable cores, with made-up /proc and /sys trees.
#include <sched.h>

#include "kernels/cpu/cores.h"
#include "tests/support/scratch.h"

static void no_cgroup_files_mean_no_quota(void **state) {
    (void)state;
    assert_int_equal(cores_in_cgroup_quota("."), 0);
    file_write_text("proc/self/cgroup", "nonsense\n0::/\n");
    assert_int_equal(cores_in_cgroup_quota("."), 0);
}

static void version_2_takes_the_tightest_ancestor_and_rounds_up(void **state) {
    (void)state;
    file_write_text("proc/self/cgroup", "0::/jobs/job:7/step\n");
    file_write_text("sys/fs/cgroup/jobs/job:7/step/cpu.max", "max 100000\n");
    assert_int_equal(cores_in_cgroup_quota("."), 0);
    file_write_text("sys/fs/cgroup/jobs/job:7/cpu.max", "800000 100000\n");
    assert_int_equal(cores_in_cgroup_quota("."), 8);
    file_write_text("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
    assert_int_equal(cores_in_cgroup_quota("."), 3);
    file_write_text("sys/fs/cgroup/cpu.max", "1000 100000\n");
    assert_int_equal(cores_in_cgroup_quota("."), 1);
}

static void version_1_is_found_where_a_container_mounts_it(void **state) {
    (void)state;
    file_write_text("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n");
    file_write_text("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "50000\n");
    file_write_text("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "50000\n");
    file_write_text("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    file_write_text("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    assert_int_equal(cores_in_cgroup_quota("."), 0);
    file_write_text("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(cores_in_cgroup_quota("."), 4);
}

static void affinity_limits_the_cores(void **state) {
    (void)state;
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_in_range(cores_usable(), 1, (unsigned)CPU_COUNT(&all));
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const unsigned pinned = cores_usable();
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(pinned, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(no_cgroup_files_mean_no_quota),
        scratch_test(version_2_takes_the_tightest_ancestor_and_rounds_up),
        scratch_test(version_1_is_found_where_a_container_mounts_it),
        cmocka_unit_test(affinity_limits_the_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
