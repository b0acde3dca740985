#include "formats/io/subprocess.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/core/memory.h"

enum { SOCKET_BUFFER = 4 << 20, LONGEST_QUOTE = 600 };

struct Subprocess {
    char name[NAME_MAX + 1];
    TemporaryFiles *temporaries;
    pid_t id;     // 0 unless it is yet to be waited for
    int input;    // a socket, since a write to a closed pipe would end this process by SIGPIPE
    int messages; // its standard error: a file in memory, which it can never block on
};

bool subprocess_is_installed(const char *name) {
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        const int length = (int)strcspn(at, ":");
        char path[PATH_MAX];
        struct stat status;
        (void)snprintf(path, sizeof path, "%.*s%s%s", length, at, length > 0 ? "/" : "", name);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return true;
        at += length;
        if (*at == '\0')
            return false;
    }
}

// Returns 0, or the cause of a failure.
static int spawn(Subprocess *child, const char *const *arguments, int input, int output) {
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause != 0)
        return cause;
    const int streams[] = {input, output, child->messages};
    for (int stream = STDIN_FILENO; cause == 0 && stream <= STDERR_FILENO; stream++)
        cause = posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    pid_t id = 0;
    if (cause == 0)
        cause = posix_spawnp(&id, child->name, &actions, NULL, (char *const *)arguments, environ);
    if (cause == 0)
        child->temporaries->writing_process = child->id = id;
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static int connect_and_spawn(Subprocess *child, const char *const *arguments, int output) {
    int ends[2];
    child->messages = memfd_create("messages", MFD_CLOEXEC);
    if (child->messages < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    child->input = ends[0];
    (void)setsockopt(child->input, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER},
                     sizeof(int)); // only a hint
    const int cause = spawn(child, arguments, ends[1], output);
    close(ends[1]);
    return cause;
}

Subprocess *subprocess_start(const char *const *arguments, int output, TemporaryFiles *temporaries,
                             Error *error) {
    Subprocess *child = memory_zeroed(1, sizeof *child, error);
    if (!child)
        return NULL;
    *child = (Subprocess){.temporaries = temporaries, .input = -1, .messages = -1};
    (void)snprintf(child->name, sizeof child->name, "%s", arguments[0]);
    const int cause = connect_and_spawn(child, arguments, output);
    if (cause == 0)
        return child;
    error_add_errno(error, cause, "cannot start %s", child->name);
    subprocess_close(child);
    return NULL;
}

// It stays listed while it ends, but not once its id is free for another process.
static bool wait_for_end(Subprocess *child, siginfo_t *end) {
    int result = 0;
    do
        result = waitid(P_PID, (id_t)child->id, end, WEXITED | WNOWAIT);
    while (result != 0 && errno == EINTR);
    child->temporaries->writing_process = 0;
    if (result == 0)
        (void)waitpid(child->id, NULL, 0); // it has ended, so this cannot fail
    child->id = 0;
    return result == 0;
}

// The first lines name the cause, and later ones only its effects.
static void quote_messages(const Subprocess *child, Error *error) {
    char text[LONGEST_QUOTE + 1] = "";
    const ssize_t size = pread(child->messages, text, LONGEST_QUOTE, 0);
    char *rest = NULL, *last_break = strrchr(text, '\n');
    if (size == LONGEST_QUOTE && last_break)
        *last_break = '\0';
    const char *separator = ": ";
    for (const char *line = strtok_r(text, "\r\n", &rest); line; separator = "; ") {
        error_append(error, "%s%s", separator, line + strspn(line, " "));
        line = strtok_r(NULL, "\r\n", &rest);
    }
}

static bool end_input(Subprocess *child, bool has_read_all, Error *error) {
    siginfo_t end;
    if (child->id == 0)
        return error_set(error, "%s has already ended", child->name);
    (void)shutdown(child->input, SHUT_WR); // fails only where the program has left
    if (!wait_for_end(child, &end))
        return error_errno(error, errno, "cannot wait for %s", child->name);
    if (end.si_code != CLD_EXITED)
        error_format(error, false, "%s was ended by signal %d (%s)", child->name, end.si_status,
                     strsignal(end.si_status));
    else if (end.si_status != 0)
        error_format(error, false, "%s failed with status %d", child->name, end.si_status);
    // A socket that was closed with bytes unread gives an error in place of its end.
    else if (!has_read_all ||
             (recv(child->input, &(char){0}, 1, MSG_DONTWAIT) < 0 && errno != EAGAIN))
        error_format(error, false, "%s stopped before the end of its input", child->name);
    else
        return true;
    quote_messages(child, error);
    return false;
}

bool subprocess_write(Subprocess *child, const void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t sent =
            send(child->input, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent >= 0)
            done += (size_t)sent;
        else if (errno == EPIPE || errno == ECONNRESET)
            return end_input(child, false, error);
        else if (errno != EINTR)
            return error_errno(error, errno, "cannot write to %s", child->name);
    }
    return true;
}

bool subprocess_finish(Subprocess *child, Error *error) {
    return end_input(child, true, error);
}

void subprocess_close(Subprocess *child) {
    if (!child)
        return;
    if (child->id != 0 && kill(child->id, SIGKILL) == 0)
        (void)wait_for_end(child, &(siginfo_t){0});
    if (child->input >= 0)
        close(child->input);
    if (child->messages >= 0)
        close(child->messages);
    free(child);
}
