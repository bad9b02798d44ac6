// What a kernel source tells its Go launcher.
#pragma once

// PTXSORT_CONSTANT(name, value), at namespace scope, exports an integer constant
// to Go, with its value in each tuning. One named <kernel>_shared is the dynamic
// shared memory of that kernel, in bytes. gen-ptx reads these variables from the
// compiler's output and leaves them out of the images.
#define PTXSORT_CONSTANT(name, ...) \
  extern "C" __device__ const long long ptxsort_constant_##name = (__VA_ARGS__)
