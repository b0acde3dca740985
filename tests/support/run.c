#include "tests/support/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_MILLISECONDS = 600 * 1000, SIGNAL_STATUS = 128, PIPE_CHUNK = 1 << 16 };
enum { STREAMS = 3 };

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

// NULL where it is not built: tests that run only other programs do without it.
static const char *find_circler(void) {
    const char *given = getenv("CIRCLER");
    if (given && *given)
        return repository_path(given);
    char *folder = test_keep(realpath("/proc/self/exe", NULL));
    for (char *slash = strrchr(folder, '/'); slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        const char *path = test_text("%s/circler", folder);
        if (is_program(path))
            return path;
    }
    return NULL;
}

const char *circler_path(void) {
    const char *path = find_circler();
    if (!path || !is_program(path) || strcmp(strrchr(path, '/'), "/circler") != 0)
        test_fail("no program called circler was found; build it, or set CIRCLER to its path");
    return path;
}

static void put_circler_on_path(void) {
    static bool done;
    if (done || !find_circler())
        return;
    const char *path = circler_path(), *others = getenv("PATH");
    const int folder_length = (int)(strrchr(path, '/') - path);
    const char *joined = test_text("%.*s:%s", folder_length, path, others ? others : "/bin");
    assert_int_equal(setenv("PATH", joined, 1), 0);
    done = true;
}

static pid_t spawn(const char *const argv[], const int ends[STREAMS]) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    sigfillset(&signals);
    assert_int_equal(posix_spawn_file_actions_init(&actions), 0);
    assert_int_equal(posix_spawnattr_init(&attributes), 0);
    // A child would otherwise inherit the signals that this process or its shell ignores.
    assert_int_equal(posix_spawnattr_setsigdefault(&attributes, &signals), 0);
    assert_int_equal(posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF), 0);
    for (int stream = 0; stream < STREAMS; stream++)
        assert_int_equal(posix_spawn_file_actions_adddup2(&actions, ends[stream], stream), 0);
    pid_t id = 0;
    const int code =
        posix_spawnp(&id, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (code != 0)
        test_fail("cannot start %s: %s", argv[0], strerror(code));
    return id;
}

Process process_start(const char *const argv[]) {
    put_circler_on_path();
    int input[2], out[2], err[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0 || pipe2(err, O_CLOEXEC) != 0)
        test_fail("cannot make a pipe: %s", strerror(errno));
    (void)signal(SIGPIPE, SIG_IGN); // a child may rightly stop reading
    const int ends[STREAMS] = {input[0], out[1], err[1]};
    const Process process = {spawn(argv, ends), input[1], out[0], err[0]};
    for (int stream = 0; stream < STREAMS; stream++)
        close(ends[stream]);
    return process;
}

static void close_end(int *end) {
    if (*end >= 0)
        close(*end);
    *end = -1;
}

static void feed(int end, const char **input, size_t *left) {
    const ssize_t sent = write(end, *input, MIN_OF(*left, PIPE_BUF)); // so much never blocks
    *input += MAX_OF(sent, 0);
    *left = sent < 0 ? 0 : *left - (size_t)sent;
}

static void drain(int *end, FILE *into) {
    char chunk[PIPE_CHUNK];
    const ssize_t size = read(*end, chunk, sizeof chunk);
    if (size <= 0)
        close_end(end);
    else
        assert_int_equal(fwrite(chunk, 1, (size_t)size, into), size);
}

static void converse(Process *process, const char *input, size_t left, FILE *out, FILE *err) {
    for (;;) {
        if (left == 0)
            close_end(&process->input);
        if (process->input < 0 && process->out < 0 && process->err < 0)
            return;
        struct pollfd ends[STREAMS] = {
            {process->input, POLLOUT, 0}, {process->out, POLLIN, 0}, {process->err, POLLIN, 0}};
        if (poll(ends, STREAMS, HANG_MILLISECONDS) == 0) {
            kill(process->id, SIGKILL);
            test_fail("a child process hung");
        }
        if (ends[0].revents)
            feed(process->input, &input, &left);
        if (ends[1].revents)
            drain(&process->out, out);
        if (ends[2].revents)
            drain(&process->err, err);
    }
}

Run process_finish(Process *process, const void *input, size_t input_size) {
    char *out = NULL, *err = NULL;
    size_t out_size = 0, err_size = 0;
    FILE *out_file = open_memstream(&out, &out_size);
    FILE *err_file = open_memstream(&err, &err_size);
    if (!out_file || !err_file)
        test_fail("out of memory");
    converse(process, input, input_size, out_file, err_file);
    assert_true(fclose(out_file) == 0 && fclose(err_file) == 0);

    int status = 0;
    struct rusage usage;
    assert_int_equal(wait4(process->id, &status, 0, &usage), process->id);
    const Run run = {
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status),
        .out = test_keep(out),
        .err = test_keep(err),
        .out_size = out_size,
        .peak_memory = (size_t)usage.ru_maxrss * 1024,
    };
    // A sanitizer exits with 1, which a test of a refusal would take for success.
    if (strstr(run.err, "Sanitizer:") || strstr(run.err, ": runtime error: "))
        test_fail("%s", run.err);
    return run;
}

Run run_program(const char *const argv[], const void *input, size_t input_size) {
    Process process = process_start(argv);
    return process_finish(&process, input, input_size);
}

Run run_shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *const argv[] = {"bash", "-o", "pipefail", "-c", test_text_from(format, arguments),
                                NULL};
    va_end(arguments);
    return run_program(argv, NULL, 0);
}

void require_program(const char *program) {
    if (run_shell("command -v '%s'", program).status != 0)
        test_skip_unless_required("CIRCLER_REQUIRE_TOOLS",
                                  test_text("%s is not installed", program));
}

Run check_status(Run run, int status, const char *file, int line) {
    if (run.status != status)
        test_fail("%s:%d: the exit status was %d, not %d, after:\n%.4000s", file, line, run.status,
                  status, run.err);
    return run;
}
