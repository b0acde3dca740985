#include "formats/read/hdf5/child_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_SOCKET = STDERR_FILENO + 1 };

// The parent's handlers would remove its unfinished files, and a pipe that the child kept open
// would keep its reader waiting. A failure here leaves the child less apart, but still of use.
static void separate_from_parent(int socket) {
    sigset_t none;
    (void)sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    (void)setpgid(0, 0); // the parent decides what Ctrl-C means, and then closes the socket
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
    (void)dup2(socket, CHILD_SOCKET);
    const int nowhere = open("/dev/null", O_RDWR);
    for (int standard = 0; standard < CHILD_SOCKET; standard++)
        (void)dup2(nowhere, standard);
    closefrom(CHILD_SOCKET + 1);
    (void)prctl(PR_SET_DUMPABLE, 0);
}

bool child_process_start(ChildProcess *child, void (*serve)(int socket, const void *context),
                         const void *context, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(error, errno, "cannot open a socket to a reading process");
    const pid_t id = fork();
    const int fork_error = errno;
    if (id == 0) {
        separate_from_parent(ends[1]);
        serve(CHILD_SOCKET, context);
        _exit(0);
    }
    (void)close(ends[1]);
    if (id < 0) {
        (void)close(ends[0]);
        return error_errno(error, fork_error, "cannot start a reading process");
    }
    *child = (ChildProcess){id, ends[0]};
    return true;
}

// With its socket closed, the child ends by itself, at the latest when its time runs out.
bool child_process_stop(ChildProcess *child) {
    if (child->id == 0)
        return false;
    int status = 0;
    (void)shutdown(child->socket, SHUT_RDWR);
    (void)close(child->socket);
    while (waitpid(child->id, &status, 0) < 0 && errno == EINTR)
        continue;
    *child = (ChildProcess){0};
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
}

// 0 where it is unknown.
static uint64_t addresses_in_use(void) {
    char pages[32] = "";
    const int file = open("/proc/self/statm", O_RDONLY);
    const bool is_known = file >= 0 && read(file, pages, sizeof pages - 1) > 0;
    if (file >= 0)
        (void)close(file);
    const uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    return is_known ? strtoul(pages, NULL, 10) * page_size : 0;
}

void child_process_allow(uint64_t seconds, uint64_t bytes) {
    (void)setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)seconds}, NULL);
    const uint64_t used = addresses_in_use();
    struct rlimit limit;
    if (used > 0 && getrlimit(RLIMIT_AS, &limit) == 0) {
        limit.rlim_cur = MIN_OF(used + bytes, limit.rlim_max);
        (void)setrlimit(RLIMIT_AS, &limit);
    }
}

bool socket_send(int socket, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool socket_receive(int socket, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = recv(socket, (char *)data + done, size - done, MSG_WAITALL);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}
