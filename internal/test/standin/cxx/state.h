// The state of one stand-in driver, and the bracket around each of its calls.
// Every instance is a copy of the library, so plain globals serve.
#pragma once
#include <stdarg.h>
#include <stdio.h>

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "guarded.h"
#include "queue.h"

namespace standin {

// The CUresult codes that calls return, besides a Fault.
enum Result {
  ok = 0, invalidValue = 1, outOfMemory = 2, notInitialized = 3, invalidDevice = 101, invalidImage = 200,
  invalidContext = 201, invalidHandle = 400, notFound = 500, notReady = 600, outOfResources = 701,
};

// Settings, Usage and Resolution are mirrored in Go.

struct Resolution {
  char family[128];
  char text[8192];  // the path of the image's host build, or why there is none
};

struct Settings {
  int64_t instance, memory, capability, sharedBytes, multiprocessors, version, computeMode;
  uint64_t seed;
};

using Resolver = int (*)(int64_t instance, const char* image, Resolution*);

struct Usage {
  int64_t contexts, pushes, allocations, deviceBytes, pinnedBytes, streams, events, modules, queued;
};

using Handle = uintptr_t;
using Memory = std::map<char*, Guarded>;  // by first address

struct Event {
  bool timed;
  Mark mark;
  std::shared_ptr<double> milliseconds;  // set when the mark is reached
};

struct Module {
  void* library;
  std::string family;
};

struct Function {
  Handle module;
  std::string name;
  const Kernel* kernel;
  int maxSharedBytes = 48 << 10;
};

// Context is what the last release of the primary context destroys.
struct Context {
  Memory device, pinned;
  std::map<Handle, std::shared_ptr<Queue>> streams;
  std::shared_ptr<Queue> defaultStream = std::make_shared<Queue>();
  std::vector<Mark> orphans;  // work left in destroyed streams
  std::map<Handle, Event> events;
  std::map<Handle, Module> modules;
  std::map<Handle, Function> functions;
  int64_t queued = 0;  // transfers and launches
};

// Failure is a scripted one: of the calls that match, it lets skip pass and
// fails the next times.
struct Failure {
  std::string call, log;
  int64_t skip, times;
  int code;
  bool sticky;
};

constexpr Handle primaryContext = 0xC0DA;

inline std::mutex mutex;  // guards all below, for the length of a call
inline Settings settings;
inline Resolver resolve;
inline Context& context = *new Context;
inline bool initialized;
inline int lost;  // the sticky error, if any
inline int64_t retains, pushes;
inline Usage abandoned;  // what the context still held when it was destroyed
inline Handle lastHandle = primaryContext;
inline std::vector<Failure> failures;
enum { calls, launches, complaints };
inline std::string journals[3];  // an entry a line
inline const char* currentCall;

inline thread_local int depth;           // of the calling thread's context stack
inline thread_local std::string jitLog;  // of its latest call

// complain records a misuse of the driver, and returns the code.
__attribute__((format(printf, 2, 3))) inline int complain(int code, const char* format, ...) {
  char text[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  journals[complaints].append(currentCall).append(": ").append(text).append("\n");
  return code;
}

inline int64_t bytesOf(const Memory& memory) {
  int64_t total = 0;
  for (auto& [begin, allocation] : memory) total += allocation.size();
  return total;
}

// holder is the allocation that holds all of a range, or null.
inline const Guarded* holder(const Memory& memory, const char* begin, size_t size) {
  auto after = memory.upper_bound(const_cast<char*>(begin));
  if (after == memory.begin()) return nullptr;
  const Guarded& allocation = (--after)->second;
  return begin < allocation.end() && size <= size_t(allocation.end() - begin) ? &allocation : nullptr;
}

// held counts what the context holds now, on top of what was abandoned.
inline Usage held() {
  Usage u = abandoned;
  u.contexts = retains, u.pushes = pushes;
  u.allocations += context.device.size() + context.pinned.size();
  u.deviceBytes += bytesOf(context.device), u.pinnedBytes += bytesOf(context.pinned);
  u.streams += context.streams.size(), u.events += context.events.size(), u.modules += context.modules.size();
  u.queued += context.queued;
  return u;
}

inline int scriptedFailure() {
  int code = ok;
  for (Failure& f : failures) {
    if (!(f.call.empty() || f.call == currentCall) || f.skip-- > 0 || f.times-- <= 0) continue;
    code = f.code, jitLog = f.log;
    if (f.sticky && !lost) lost = code;
  }
  return code;
}

// What a call needs, and how it behaves. One that unwinds takes effect even when
// scripted to fail, as its caller could not know whether to try again.
enum Traits { anyTime = 0, afterInit = 1, inContext = 2 | afterInit, unwinds = 4 };

// serve runs the body of a call, once it has passed the script and the checks.
template <class Body>
int serve(const char* call, int traits, Body body) {
  std::lock_guard lock(mutex);
  currentCall = call, jitLog.clear();
  journals[calls].append(call).append("\n");
  int scripted = scriptedFailure();
  if (scripted && !(traits & unwinds)) return scripted;
  if (traits & afterInit && !initialized) return complain(notInitialized, "cuInit has not been called");
  bool bound = (traits & inContext) == inContext;
  if (bound && (!depth || !retains)) return complain(invalidContext, "no context is current on this thread");
  if (bound && lost) return lost;
  int code = body();
  return bound && lost ? lost : scripted ? scripted : code;
}

}  // namespace standin
