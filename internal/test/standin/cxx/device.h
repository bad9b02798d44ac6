// The stand-in's processor. It runs a kernel's blocks one after another, and a
// block's threads as fibers on the calling thread.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <utility>

struct uint3 { unsigned x, y, z; };
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace standin {

// Memory that nobody has written holds this byte.
constexpr unsigned char poison = 0xA5;

// The CUresult codes with which a kernel can fail.
enum Fault { illegalAddress = 700, timedOut = 702, assertFailed = 710, misaligned = 716, launchFailed = 719 };

// Kernel is a kernel with its parameter types erased.
struct Kernel {
  void* address;
  void (*call)(void* const* arguments);
  void* (*staticShared)();  // some address among its library's __shared__ variables
  unsigned maxThreads;
  unsigned parameters;
  const size_t *sizes, *alignments;
};

struct Launch {
  dim3 grid, block;
  size_t sharedBytes = 0;
  uint64_t seed = 0;  // decides the order of blocks, warps and lanes
};

struct Outcome {
  int fault;  // 0 or a Fault
  char why[512];
};

// run returns when the kernel has ended or failed. Concurrent calls take turns.
Outcome run(const Kernel& kernel, const Launch& launch, void* const* arguments);

// enrol records a kernel, which find then returns by its address.
bool enrol(const Kernel& kernel);
const Kernel* find(void* address);

// What follows is called from inside a kernel.

struct Site {
  const char* file;
  int line;
  static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) { return {file, line}; }
};

// Collective is an operation that lanes of a warp make together. Sum, Min and
// Max see their operands as signed.
enum class Collective { Sync, Shuffle, Ballot, Match, Sum, Min, Max, And, Or, Xor };

// collective waits for the live lanes in mask. Only Shuffle uses source.
uint64_t collective(Collective op, unsigned mask, uint64_t operand, unsigned source, Site site);

// barrier waits for the block's live threads, and counts those that voted yes.
unsigned barrier(bool vote, Site site);

// yield lets the block's other threads run.
void yield(Site site);

// lane is the running thread's place in its warp.
unsigned lane();

// fail abandons the launch.
[[noreturn]] __attribute__((format(printf, 2, 3))) void fail(Fault fault, const char* format, ...);

// __shared__ variables are thread_local ones, which gathers them in a segment
// of their own for run to poison. This one leads it there.
static thread_local char sharedAnchor;

template <class T>
T argument(const void* from) {
  alignas(T) char bytes[sizeof(T)];
  return *static_cast<T*>(memcpy(bytes, from, sizeof(T)));
}

template <auto kernel, class... P, size_t... i>
Kernel describe(void (*)(P...), std::index_sequence<i...>, unsigned maxThreads) {
  static constexpr size_t sizes[] = {sizeof(P)..., 0}, alignments[] = {alignof(P)..., 0};
  return {reinterpret_cast<void*>(kernel),
          []([[maybe_unused]] void* const* arguments) { kernel(argument<P>(arguments[i])...); },
          []() -> void* { return &sharedAnchor; },
          maxThreads, sizeof...(P), sizes, alignments};
}

template <auto kernel, class... P>
Kernel describe(void (*)(P...), unsigned maxThreads) {
  return describe<kernel>(kernel, std::index_sequence_for<P...>{}, maxThreads);
}

// A mention of enrolled<kernel> enrols it when its library is loaded.
template <auto kernel, unsigned maxThreads = 1024, unsigned minBlocks = 0>
static const bool enrolled = enrol(describe<kernel>(kernel, maxThreads));

// launch runs a kernel from a plain C++ program, for use under a debugger:
//
//   Outcome o = launch<scale>({grid, block, sharedBytes, seed})(data, n);
template <auto kernel, class... P>
auto launch(const Launch& how, void (*)(P...)) {
  return [how](P... p) {
    void* arguments[] = {&p..., nullptr};
    return run(describe<kernel>(kernel, 1024), how, arguments);
  };
}

template <auto kernel>
auto launch(const Launch& how) { return launch<kernel>(how, kernel); }

}  // namespace standin
