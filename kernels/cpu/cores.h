// How many threads this process can keep busy.
#pragma once

#include "kernels/core/api.h"

BEGIN_C_API

// The CPUs in its affinity mask, or fewer where a cgroup limits its CPU time. At least 1.
unsigned cores_usable(void);

// The tightest CPU quota on this process's cgroup (v1 or v2) or any above it, rounded up to whole
// cores; 0 if there is none. `root` is put before every path: "", except in tests.
unsigned cores_in_cgroup_quota(const char *root);

END_C_API
