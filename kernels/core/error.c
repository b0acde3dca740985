#include "kernels/core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// A message too long for its buffer is cut, which beats failing to report a failure.
void error_append(Error *error, const char *format, ...) {
    const size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}

void error_format(Error *error, bool is_usage, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->is_usage = is_usage;
}

void error_add_prefix(Error *error, const char *format, ...) {
    const Error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error_append(error, ": %s", cause.message);
}

void error_add_errno(Error *error, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    char cause[128];
    error_append(error, ": %s", strerror_r(code, cause, sizeof cause));
    error->is_usage = false;
}

void report_notice(const Reporter *reporter, NoticeKind kind, const char *format, ...) {
    if (!reporter || !reporter->notice)
        return;
    char message[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    reporter->notice(reporter->context, kind, message);
}

void report_progress(const Reporter *reporter, const char *activity, uint64_t done,
                     uint64_t total) {
    if (reporter && reporter->progress)
        reporter->progress(reporter->context, activity, done, total);
}
