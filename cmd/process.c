#include "cmd/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cmd/console.h"

TemporaryFiles process_temporary_files;
static ProcessCleanUp *_Atomic command_clean_up;

void process_set_clean_up(ProcessCleanUp *clean_up) {
    command_clean_up = clean_up;
}

// Several threads may get a signal at once; the first ends the process.
static void clean_up_once(void) {
    static atomic_flag begun = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&begun))
        pause();
    temporary_files_abandon(&process_temporary_files);
    ProcessCleanUp *clean_up = command_clean_up;
    if (clean_up)
        (void)clean_up();
    console_clear_progress();
}

// Dying of the signal itself is what tells a shell to leave its loop.
static void on_ending_signal(int number) {
    clean_up_once();
    sigset_t pending;
    sigemptyset(&pending);
    sigaddset(&pending, number);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
    pthread_sigmask(SIG_UNBLOCK, &pending, NULL);
    _exit(128 + number); // the first process of a container outlives such signals
}

void process_fail(const Error *error) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); // a handler on this thread would wait for it in vain
    clean_up_once();
    console_print_error(error);
    _exit(error->is_usage ? EXIT_USAGE : EXIT_FAILURE);
}

// A byte at a time, since a signal handler may not allocate a stream. A long line is cut short.
static bool read_line(int descriptor, char line[PATH_MAX]) {
    size_t length = 0;
    while (read(descriptor, &line[length], 1) == 1 && line[length] != '\n')
        length += length < PATH_MAX - 1;
    line[length] = '\0';
    return length > 0;
}

// Each line of the kernel's list is "START-END ... PATH".
static const char *file_mapped_at(uintptr_t address, char line[PATH_MAX]) {
    const int list = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (list < 0)
        return NULL;
    const char *path = NULL;
    for (char *rest = NULL; !path && read_line(list, line);)
        if (strtoull(line, &rest, 16) <= address && *rest == '-' &&
            address < strtoull(rest + 1, NULL, 16))
            path = strchr(line, '/');
    close(list);
    return path;
}

// This signal comes from the very code that reads an input, which holds no lock of stdio's.
static void on_lost_input(int number, siginfo_t *fault, void *context) {
    (void)context;
    if (fault->si_code <= 0) // another process sent it
        on_ending_signal(number);
    char line[PATH_MAX];
    const char *path = file_mapped_at((uintptr_t)fault->si_addr, line);
    Error error;
    error_format(&error, false,
                 "%s was cut short or became unreadable while it was being read; run this again "
                 "once the file is complete",
                 path ? path : "an input");
    process_fail(&error);
}

static void handle(int number, struct sigaction action) {
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static bool is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

// Otherwise a picture could be opened as descriptor 2 and have warnings written into it. Each
// stand-in faces the wrong way, so that using it still fails.
static void occupy_closed_streams(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            (void)open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

uint64_t process_address_cap(void) {
    struct rlimit cap;
    return getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY ? cap.rlim_cur
                                                                            : UINT64_MAX;
}

// Left alone, malloc() reserves 64 MB for each thread, which soon uses up a cap and holds nothing.
static void limit_arenas(void) {
    const uint64_t gigabytes = process_address_cap() >> 30;
    if (gigabytes < INT_MAX)
        (void)mallopt(M_ARENA_MAX, (int)gigabytes + 1);
}

void process_prepare(void) {
    static const int ENDING_SIGNALS[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                         SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    const struct sigaction ending = {.sa_handler = on_ending_signal};
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        if (!is_ignored(ENDING_SIGNALS[i])) // as under nohup
            handle(ENDING_SIGNALS[i], ending);
    handle(SIGPIPE, ending);
    handle(SIGBUS, (struct sigaction){.sa_sigaction = on_lost_input, .sa_flags = SA_SIGINFO});
    (void)signal(SIGXFSZ, SIG_IGN); // the write then fails, and is reported
    (void)signal(SIGCHLD, SIG_DFL); // where it is ignored, a child's exit status is lost

    // CUDA's default of 8 work queues doubles the time it takes to start and leave. This is set
    // here because no other thread runs yet; the user's own value wins, and a failure only costs
    // time.
    (void)setenv("CUDA_DEVICE_MAX_CONNECTIONS", "4", 0);

    limit_arenas();
    occupy_closed_streams();
    // Whole lines, so that processes which share a log do not garble each other's.
    static char error_buffer[BUFSIZ];
    (void)setvbuf(stderr, error_buffer, _IOLBF, sizeof error_buffer);
}
