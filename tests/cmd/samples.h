// What the tests of the command line share: small inputs, and a circler whose system misbehaves.
#pragma once

#include "tests/support/picture.h"
#include "tests/support/run.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#else
#define SANITIZED 0
#endif

// The start of a shell command that runs circler under faults, such as "FAULT_DISK_BYTES=100".
// preload_faults.c lists them. The shell is replaced, so a signal to it reaches circler.
const char *circler_under(const char *faults);

// Writes a file of each input format, and returns their names, ending with NULL.
const char *const *write_samples(void);

// A LAMMPS dump in which one atom crosses the box.
const char *trajectory_text(unsigned first_frame, unsigned frames);

// Writes a .npy file whose header claims `shape`, such as "(3, 2)".
const char *write_npy(const char *path, const char *shape, const double *values, size_t count);

// Runs a shell command that must exit with `status` and say `message`.
void check_refusal(const char *command, int status, const char *message);
