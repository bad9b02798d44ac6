// Dependent launches, which Hopper introduced. A kernel's blocks take their places while
// the kernel before it on the stream still runs, which hides the cost of starting them.
// In a source that includes this file, every kernel must begin by awaiting the earlier one.
#pragma once
#include "async.cuh"
#include "export.cuh"

// Only GPUs that have them get the large tuning.
PTXSORT_CONSTANT(dependent_launch, PTXSORT_LARGE_SHARED);

namespace ptxsort {

// awaitEarlierKernel returns once that kernel has ended, and its writes are visible.
PTXSORT_DEVICE void awaitEarlierKernel() { PTXSORT_HOPPER_ASM("griddepcontrol.wait;" ::: "memory"); }

// admitNextKernel lets the next kernel's blocks in, once all of this one's have called it
// or ended. They go wherever there is room, so a grid that does not fill the GPU may
// crowd onto some of its multiprocessors.
PTXSORT_DEVICE void admitNextKernel() { PTXSORT_HOPPER_ASM("griddepcontrol.launch_dependents;"); }

PTXSORT_DEVICE void followEarlierKernel() { awaitEarlierKernel(), admitNextKernel(); }

}  // namespace ptxsort
