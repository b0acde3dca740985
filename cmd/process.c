#include "cmd/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/console.h"
#include "formats/draft.h"

// Several threads may get a signal at once; the first ends the process.
static void clean_up_once(void) {
    static atomic_flag begun = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&begun))
        pause();
    draft_abandon_all();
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

static void on_lost_input(int number) {
    static const char MESSAGE[] = "circler: an input was cut short or became unreadable while it "
                                  "was being read; run this again once the file is complete\n";
    (void)number;
    clean_up_once();
    (void)!write(STDERR_FILENO, MESSAGE, strlen(MESSAGE));
    _exit(EXIT_FAILURE);
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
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

void process_prepare(void) {
    static const int ENDING_SIGNALS[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                         SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        if (!is_ignored(ENDING_SIGNALS[i])) // as under nohup
            handle(ENDING_SIGNALS[i], on_ending_signal);
    handle(SIGPIPE, on_ending_signal);
    handle(SIGBUS, on_lost_input);
    handle(SIGXFSZ, SIG_IGN); // the write then fails, and is reported

    // CUDA's default of 8 work queues doubles the time it takes to start and leave. This is set
    // here because no other thread runs yet; the user's own value wins, and a failure only costs
    // time.
    (void)setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0);

    occupy_closed_streams();
    // Whole lines, so that processes which share a log do not garble each other's.
    static char error_buffer[BUFSIZ];
    (void)setvbuf(stderr, error_buffer, _IOLBF, sizeof error_buffer);
}
