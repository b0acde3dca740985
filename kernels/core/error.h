// Errors, notices and progress: code below cmd/ fills them in, and cmd/ prints them.
//
// A function that can fail takes an Error last and returns false or NULL after filling it in.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "kernels/core/api.h"

BEGIN_C_API

enum { ERROR_MESSAGE_SIZE = 2048 };

typedef struct {
    char message[ERROR_MESSAGE_SIZE]; // where, what was expected, and what to do
    bool is_usage;                    // the command line is at fault: exit status 2, not 1
} Error;

void error_format(Error *error, bool is_usage, const char *format, ...) PRINTF_LIKE(3);
void error_append(Error *error, const char *format, ...) PRINTF_LIKE(2);
void error_add_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);
void error_add_errno(Error *error, int code, const char *format, ...) PRINTF_LIKE(3);

static inline bool error_failed(void) {
    return false;
}

// Each yields false, so `return error_set(...)` ends a function. They are macros so that the
// compiler and the static analyser can see that.
#define error_set(error, ...) (error_format(error, false, __VA_ARGS__), error_failed())
#define error_usage(error, ...) (error_format(error, true, __VA_ARGS__), error_failed())
// "<message>: <strerror(code)>"
#define error_errno(error, code, ...) (error_add_errno(error, code, __VA_ARGS__), error_failed())
// "<context>: <the message so far>"
#define error_prefix(error, ...) (error_add_prefix(error, __VA_ARGS__), error_failed())

typedef enum { NOTICE_NOTE, NOTICE_WARNING } NoticeKind;

// The activity under which a film's finished frames are reported.
#define PROGRESS_OF_FRAMES "frames"

// Receives what is worth saying but is no failure. Any thread may call it; NULL stays silent.
typedef struct {
    void (*notice)(void *context, NoticeKind kind, const char *message);
    // `total` is 0 where it is unknown. The receiver decides whether and how often to show it.
    void (*progress)(void *context, const char *activity, uint64_t done, uint64_t total);
    void *context;
} Reporter;

void report_notice(const Reporter *reporter, NoticeKind kind, const char *format, ...)
    PRINTF_LIKE(3);
void report_progress(const Reporter *reporter, const char *activity, uint64_t done, uint64_t total);

END_C_API
