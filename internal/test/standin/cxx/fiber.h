// Fibers for x86-64. swapcontext would spend a system call on every switch.
#pragma once
#include <stdint.h>

// A suspended fiber is its stack pointer, with its callee-saved registers and
// its return address on top.
using Fiber = void*;

// switchFiber suspends the caller into *from and resumes to.
extern "C" __attribute__((visibility("hidden"))) void switchFiber(Fiber* from, Fiber to);
asm(R"(
  .pushsection .text
  .globl switchFiber
  .hidden switchFiber
switchFiber:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

// newFiber makes a fiber that will call start, which must not return, on the
// stack that ends at top, a multiple of 16.
inline Fiber newFiber(char* top, void (*start)()) {
  auto* words = reinterpret_cast<uintptr_t*>(top);
  words[-1] = 0;  // start's return address, which ends a backtrace
  words[-2] = reinterpret_cast<uintptr_t>(start);
  return words - 8;
}
