// Dependent launches, which Hopper introduced. A kernel's blocks take their places while
// the kernel before it on the stream still runs, which hides the cost of starting them.
// In a source that includes this file, every kernel must begin with followEarlierKernel.
#pragma once
#include "async.cuh"
#include "export.cuh"

// Only GPUs that have them get the large tuning.
PTXSORT_CONSTANT(dependent_launch, PTXSORT_LARGE_SHARED);

namespace ptxsort {

// followEarlierKernel returns once that kernel has ended, and its writes are visible.
// When all blocks have called it, those of the next kernel may take their places.
PTXSORT_DEVICE void followEarlierKernel() { PTXSORT_HOPPER_ASM("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory"); }

}  // namespace ptxsort
