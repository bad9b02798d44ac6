// The schedule is as uneven as CUDA allows, so that missing synchronisation
// shows: a lane runs until it must wait for its warp, and a warp until it must
// wait for its block.
#include "device.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

#include <map>
#include <mutex>
#include <numeric>

#include "fiber.h"
#include "guarded.h"

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace standin {
namespace {

constexpr unsigned maxThreads = 1024;
constexpr size_t stackBytes = 256 << 10;
constexpr unsigned maxYields = 1 << 20;  // by one block, before it counts as hung

struct Thread {
  Fiber fiber;
  uint3 index;
  unsigned lane;
  Site site;  // where it last waited
  // The collective that it last joined.
  Collective op;
  unsigned mask, source;
  uint64_t operand, result;
};

// A live lane is running, ready, waiting in a collective, asleep, or else at
// the barrier.
struct Warp {
  Thread lanes[32];
  unsigned live, ready, waiting, asleep;
  unsigned turn;  // lanes run in the order of their bits once rotated by this
  bool downwards;
};

// The launch in progress.
std::mutex oneLaunch;
pthread_t launcher;
Fiber scheduler;
const Kernel* kernel;
void* const* arguments;
char* dynamicShared;
uint64_t seed;
Outcome outcome;

// Its block in progress.
Warp warps[maxThreads / 32];
Warp* warp;
Thread* thread;  // null while the scheduler runs
unsigned yields;
struct {
  Site site;
  unsigned arrived, votes, result;
} gate;

uint64_t draw() {  // SplitMix64
  uint64_t z = seed += 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

// scrambled visits 0 to n-1 in a seeded order, until the launch fails.
template <class Visit>
void scrambled(uint64_t n, Visit visit) {
  uint64_t at = draw() % n, step = draw() % n;
  while (std::gcd(step, n) != 1) step++;
  for (uint64_t i = 0; i < n && !outcome.fault; i++, at = (at + step) % n) visit(at);
}

uint3 place(uint64_t i, dim3 in) { return {unsigned(i % in.x), unsigned(i / in.x % in.y), unsigned(i / in.x / in.y)}; }

template <class Visit>
void eachLane(unsigned mask, Visit visit) {
  for (; mask; mask &= mask - 1) visit(warp->lanes[__builtin_ctz(mask)]);
}

// release makes lanes of the current warp ready, in a new order.
void release(unsigned lanes) {
  uint64_t order = draw();
  warp->ready |= lanes;
  warp->turn = order % 32;
  warp->downwards = order >> 63;
}

// pass suspends the caller into *from, and runs a ready lane of the current
// warp or else the scheduler.
void pass(Fiber* from) {
  if (!warp->ready) {
    thread = nullptr;
    return switchFiber(from, scheduler);
  }
  unsigned rotated = warp->ready >> warp->turn | warp->ready << (-warp->turn % 32);
  unsigned next = ((warp->downwards ? 31 - __builtin_clz(rotated) : __builtin_ctz(rotated)) + warp->turn) % 32;
  warp->ready &= ~(1u << next);
  thread = &warp->lanes[next];
  threadIdx = thread->index;
  if (from != &thread->fiber) switchFiber(from, thread->fiber);
}

// combine gives each lane of the group the result of their collective.
void combine(Collective op, unsigned group) {
  auto fold = [&](int64_t total, auto with) {
    eachLane(group, [&](Thread& t) { total = with(total, int64_t(t.operand), t.lane); });
    eachLane(group, [&](Thread& t) { t.result = total; });
  };
  switch (op) {
    case Collective::Sync: return;
    case Collective::Shuffle:
      return eachLane(group, [&](Thread& t) {
        t.result = group >> t.source & 1 ? warp->lanes[t.source].operand : poison * 0x0101010101010101u;
      });
    case Collective::Match:
      return eachLane(group, [&](Thread& t) {
        t.result = 0;
        eachLane(group, [&](Thread& peer) { t.result |= uint64_t(peer.operand == t.operand) << peer.lane; });
      });
    case Collective::Ballot: return fold(0, [](auto a, auto b, auto lane) { return a | int64_t(b != 0) << lane; });
    case Collective::Sum: return fold(0, [](auto a, auto b, auto) { return a + b; });
    case Collective::Min: return fold(INT64_MAX, [](auto a, auto b, auto) { return b < a ? b : a; });
    case Collective::Max: return fold(INT64_MIN, [](auto a, auto b, auto) { return a < b ? b : a; });
    case Collective::And: return fold(-1, [](auto a, auto b, auto) { return a & b; });
    case Collective::Or: return fold(0, [](auto a, auto b, auto) { return a | b; });
    case Collective::Xor: return fold(0, [](auto a, auto b, auto) { return a ^ b; });
  }
}

// tryComplete ends a waiting lane's collective, if all its live lanes are in it.
void tryComplete(const Thread& member) {
  unsigned group = member.mask & warp->live;
  if (group & ~warp->waiting) return;
  bool same = true;
  eachLane(group, [&](Thread& t) { same &= t.mask == member.mask && t.op == member.op; });
  if (!same) return;
  combine(member.op, group);
  warp->waiting &= ~group;
  release(group);
}

void threadMain() {
  kernel->call(arguments);
  warp->live &= ~(1u << thread->lane);
  eachLane(warp->waiting, [](Thread& t) { tryComplete(t); });
  pass(&thread->fiber);
}

// stackTop staggers the stacks, or their tops would share a few cache sets.
char* stackTop(unsigned i) {
  static char* stacks = [] {
    auto* all = static_cast<char*>(mmap(nullptr, maxThreads * stackBytes, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    for (unsigned t = 0; t < maxThreads; t++) mprotect(all + t * stackBytes, 4096, PROT_NONE);
    return all;
  }();
  return stacks + (i + 1) * stackBytes - i % 32 * (4096 + 128);
}

void runBlock() {
  unsigned threads = blockDim.x * blockDim.y * blockDim.z, count = (threads + 31) / 32;
  for (unsigned w = 0; w < count; w++) {
    warp = &warps[w];
    warp->live = ~0u >> (w == count - 1 ? -threads % 32 : 0);
    warp->ready = warp->waiting = 0;
    warp->asleep = warp->live;
    eachLane(warp->live, [&](Thread& t) { t.fiber = newFiber(stackTop(32 * w + t.lane), threadMain); });
  }
  yields = 0;
  gate = {};

  while (!outcome.fault) {
    bool restless = false;
    scrambled(count, [&](unsigned w) {
      warp = &warps[w];
      release(std::exchange(warp->asleep, 0));
      if (warp->ready) pass(&scheduler);
      restless |= warp->asleep != 0;
    });
    if (restless || outcome.fault) continue;

    // Nobody can move, so all have ended or are at the barrier, or some are stuck.
    for (warp = warps; warp < warps + count; warp++) {
      warp->asleep = warp->live;
      if (!warp->waiting) continue;
      const Thread& t = warp->lanes[__builtin_ctz(warp->waiting)];
      outcome.fault = launchFailed;
      snprintf(outcome.why, sizeof outcome.why, "block %u, warp %d: deadlock at %s:%d: of lanes %08x, not all join",
               blockIdx.x, int(warp - warps), t.site.file, t.site.line, t.mask);
    }
    if (!gate.arrived) return;
    gate = {{}, 0, 0, gate.votes};
  }
}

struct Span {
  char* begin;
  size_t size;
};

// threadLocalsAround is the calling thread's segment of thread_local variables
// that holds the address.
Span threadLocalsAround(void* address) {
  Span span{static_cast<char*>(address), 0};
  dl_iterate_phdr([](dl_phdr_info* library, size_t, void* data) {
    Span& span = *static_cast<Span*>(data);
    auto* begin = static_cast<char*>(library->dlpi_tls_data);
    for (auto* p = library->dlpi_phdr; begin && p < library->dlpi_phdr + library->dlpi_phnum; p++)
      if (p->p_type == PT_TLS && size_t(span.begin - begin) < p->p_memsz) return span = {begin, p->p_memsz}, 1;
    return 0;
  }, &span);
  return span;
}

// catchBadAccesses makes a kernel's segmentation fault a failure of its launch.
// Any other goes to the handler that was there before, which is Go's.
void catchBadAccesses() {
  static struct sigaction before;
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  action.sa_sigaction = [](int number, siginfo_t* info, void* context) {
    if (!thread || !pthread_equal(launcher, pthread_self())) {
      if (before.sa_flags & SA_SIGINFO) return before.sa_sigaction(number, info, context);
      return void(sigaction(number, &before, nullptr));
    }
    auto* interrupted = static_cast<ucontext_t*>(context);
    pthread_sigmask(SIG_SETMASK, &interrupted->uc_sigmask, nullptr);
    auto* pc = reinterpret_cast<char*>(interrupted->uc_mcontext.gregs[REG_RIP]);
    Dl_info in = {};
    dladdr(pc, &in);
    fail(illegalAddress, "illegal address %p (see addr2line -ie %s %#zx)", info->si_addr, in.dli_fname,
         pc - static_cast<char*>(in.dli_fbase));
  };
  sigaction(SIGSEGV, &action, &before);
}

std::mutex rollMutex;
std::map<void*, Kernel>& roll() {
  static auto& kernels = *new std::map<void*, Kernel>;
  return kernels;
}

}  // namespace

Outcome run(const Kernel& k, const Launch& launch, void* const* values) {
  std::lock_guard lock(oneLaunch);
  [[maybe_unused]] static bool caught = (catchBadAccesses(), true);

  Guarded shared(launch.sharedBytes, 16);
  Span statics = threadLocalsAround(k.staticShared());
  launcher = pthread_self(), kernel = &k, arguments = values, dynamicShared = shared.begin();
  gridDim = launch.grid, blockDim = launch.block, seed = launch.seed, outcome = {};
  for (unsigned i = 0; i < blockDim.x * blockDim.y * blockDim.z; i++) {
    warps[i / 32].lanes[i % 32].index = place(i, blockDim);
    warps[i / 32].lanes[i % 32].lane = i % 32;
  }

  scrambled(uint64_t(gridDim.x) * gridDim.y * gridDim.z, [&](uint64_t block) {
    blockIdx = place(block, gridDim);
    memset(shared.begin(), poison, shared.size());
    memset(statics.begin, poison, statics.size);
    runBlock();
  });
  if (!outcome.fault && !shared.intact()) return {illegalAddress, "write outside dynamic shared memory"};
  return outcome;
}

bool enrol(const Kernel& k) {
  std::lock_guard lock(rollMutex);
  return roll().emplace(k.address, k).second;
}

const Kernel* find(void* address) {
  std::lock_guard lock(rollMutex);
  auto found = roll().find(address);
  return found == roll().end() ? nullptr : &found->second;
}

uint64_t collective(Collective op, unsigned mask, uint64_t operand, unsigned source, Site site) {
  Thread& me = *thread;
  if (!(mask >> me.lane & 1)) fail(launchFailed, "mask %08x at %s:%d leaves out its caller", mask, site.file, site.line);
  me.op = op, me.mask = mask, me.operand = operand, me.source = source, me.site = site;
  warp->waiting |= 1u << me.lane;
  tryComplete(me);
  pass(&me.fiber);
  return me.result;
}

unsigned barrier(bool vote, Site site) {
  if (gate.arrived++ == 0) gate.site = site;
  if (site.line != gate.site.line || (site.file != gate.site.file && strcmp(site.file, gate.site.file) != 0))
    fail(launchFailed, "divergent barriers, at %s:%d and %s:%d", site.file, site.line, gate.site.file, gate.site.line);
  gate.votes += vote;
  pass(&thread->fiber);
  return gate.result;
}

void yield(Site site) {
  if (++yields > maxYields) fail(timedOut, "endless wait at %s:%d", site.file, site.line);
  warp->asleep |= 1u << thread->lane;
  pass(&thread->fiber);
}

unsigned lane() { return thread->lane; }

void fail(Fault fault, const char* format, ...) {
  outcome.fault = fault;
  int used = snprintf(outcome.why, sizeof outcome.why, "block %u, thread %u: ", blockIdx.x, threadIdx.x);
  va_list values;
  va_start(values, format);
  vsnprintf(outcome.why + used, sizeof outcome.why - used, format, values);
  va_end(values);
  switchFiber(&std::exchange(thread, nullptr)->fiber, scheduler);
  __builtin_unreachable();
}

}  // namespace standin

void* ptxsort_host_shared() { return standin::dynamicShared; }

// Kernels are built with -fsanitize=alignment,bounds, whose checks call these.
// The compiler's record of a check starts like a Site.
extern "C" void __ubsan_handle_type_mismatch_v1_abort(standin::Site* site, void* address) {
  standin::fail(standin::misaligned, "misaligned address %p at %s:%d", address, site->file, site->line);
}

extern "C" void __ubsan_handle_out_of_bounds_abort(standin::Site* site, size_t index) {
  standin::fail(standin::illegalAddress, "index %zd out of bounds at %s:%d", index, site->file, site->line);
}
