// The calls of the CUDA driver API that the driver package makes, and those by
// which a test controls them.
#include <dlfcn.h>
#include <time.h>

#include <algorithm>

#include "state.h"

using namespace standin;

#define EXPORT extern "C" __attribute__((visibility("default")))
#define SERVE(traits, ...) { return serve(__func__, traits, [&]() -> int __VA_ARGS__); }

// REQUIRE refuses a call that breaks a rule; FIND, one with a dead handle.
#define REQUIRE(rule, ...) if (!(rule)) return complain(invalidValue, __VA_ARGS__)
#define FIND(name, table, handle)                                                                \
  if (!context.table.count(handle)) return complain(invalidHandle, "unknown " #name " %#zx", handle); \
  auto& name = context.table.at(handle)
#define FIND_QUEUE(handle)                                                                            \
  if (handle && !context.streams.count(handle)) return complain(invalidHandle, "unknown stream %#zx", handle); \
  auto queue = handle ? context.streams.at(handle) : context.defaultStream

namespace {

template <class T, class V>
int give(T* out, V value) { return *out = value, ok; }

template <class T>
int create(Handle* out, std::map<Handle, T>& table, T object) {
  table.emplace(++lastHandle, std::move(object));
  return give(out, lastHandle);
}

// enqueue adds work whose failure, like any on the device, is sticky.
int enqueue(Handle stream, std::function<int()> work) {
  FIND_QUEUE(stream);
  context.queued++;
  queue->push([work] {
    context.queued--;
    if (!lost) lost = work();
  });
  return ok;
}

int allocate(char** out, Memory& memory, size_t size) {
  REQUIRE(size, "no bytes");
  Guarded fresh(size, 256);
  *out = fresh.begin();
  memory.emplace(*out, std::move(fresh));
  return ok;
}

int deallocate(char* begin, Memory& memory) {
  REQUIRE(memory.erase(begin), "%p is not the start of an allocation", begin);
  return ok;
}

// Range is one side of a transfer. Pageable host memory belongs to no Memory.
struct Range {
  const Memory* memory;
  const char* begin;

  static Range device(const char* begin) { return {&context.device, begin}; }
  static Range host(const char* begin) { return {holder(context.pinned, begin, 1) ? &context.pinned : nullptr, begin}; }
  bool holds(size_t size) const { return memory ? holder(*memory, begin, size) != nullptr : begin != nullptr; }
};

int transfer(Handle stream, Range to, Range from, size_t size, std::function<void()> move) {
  if (!size) return ok;
  for (Range r : {to, from}) REQUIRE(r.holds(size), "%zu bytes at %p are not within one allocation", size, r.begin);
  return enqueue(stream, [=]() -> int {
    if (!to.holds(size) || !from.holds(size)) return complain(illegalAddress, "memory was freed under a queued transfer");
    return move(), ok;
  });
}

// offsetsOf gives each parameter's place in a packed buffer, and then its end.
std::vector<size_t> offsetsOf(const Kernel& k) {
  std::vector<size_t> offsets;
  size_t end = 0;
  for (unsigned i = 0; i < k.parameters; i++) {
    offsets.push_back((end + k.alignments[i] - 1) & -k.alignments[i]);
    end = offsets.back() + k.sizes[i];
  }
  offsets.push_back(end);
  return offsets;
}

int execute(const Function& f, const Launch& launch, std::string packed) {
  if (!context.modules.count(f.module)) return complain(launchFailed, "%s was unloaded while queued", f.name.c_str());
  std::vector<void*> arguments;
  for (size_t offset : offsetsOf(*f.kernel)) arguments.push_back(packed.data() + offset);
  Outcome outcome = run(*f.kernel, launch, arguments.data());
  if (outcome.fault) return complain(outcome.fault, "kernel %s: %s", f.name.c_str(), outcome.why);
  for (auto& [begin, allocation] : context.device)
    if (!allocation.intact())
      return complain(illegalAddress, "kernel %s: write just outside the %zu bytes at %p", f.name.c_str(), allocation.size(), begin);
  return ok;
}

}  // namespace

// Control.

// standin_reset makes the library as new. No thread may have the context current.
EXPORT void standin_reset(const Settings* s, Resolver resolver) {
  std::lock_guard lock(mutex);
  settings = *s, resolve = resolver;
  initialized = false, lost = ok, abandoned = {}, failures = {};
  for (std::string& journal : journals) journal.clear();
}

EXPORT void standin_fail(const char* call, const char* log, int64_t skip, int64_t times, int code, bool sticky) {
  std::lock_guard lock(mutex);
  failures.push_back({call, log, skip, times, code, sticky});
}

EXPORT void standin_heal() {
  std::lock_guard lock(mutex);
  failures.clear();
}

EXPORT void standin_usage(Usage* out) {
  std::lock_guard lock(mutex);
  *out = held();
}

// standin_take empties a journal. The text lasts until the next take.
EXPORT const char* standin_take(int journal) {
  std::lock_guard lock(mutex);
  static std::string taken;
  return (taken = std::exchange(journals[journal], {})).c_str();
}

// The device and its context.

EXPORT int cuInit(unsigned) SERVE(anyTime, { return give(&initialized, true); })
EXPORT int cuDriverGetVersion(int* out) SERVE(anyTime, { return give(out, settings.version); })
EXPORT int cuDeviceGetCount(int* out) SERVE(afterInit, { return give(out, 1); })
EXPORT int cuDeviceGet(int* out, int ordinal) SERVE(afterInit, { return ordinal ? invalidDevice : give(out, 0); })
EXPORT int cuDeviceGetName(char* out, int size, int) SERVE(afterInit, { return snprintf(out, size, "Stand-in GPU"), ok; })
EXPORT int cuDeviceTotalMem_v2(size_t* out, int) SERVE(afterInit, { return give(out, settings.memory); })

EXPORT int cuDeviceGetAttribute(int* out, int attribute, int) SERVE(afterInit, {
  switch (attribute) {
    case 16: return give(out, settings.multiprocessors);
    case 20: return give(out, settings.computeMode);
    case 75: return give(out, settings.capability / 10);
    case 76: return give(out, settings.capability % 10);
    case 97: return give(out, settings.sharedBytes);
  }
  return complain(invalidValue, "the stand-in lacks attribute %d", attribute);
})

EXPORT int cuDevicePrimaryCtxRetain(Handle* out, int) SERVE(afterInit, {
  constexpr int prohibited = 2, unknown = 999;
  if (settings.computeMode == prohibited) return unknown;
  return retains++, give(out, primaryContext);
})

EXPORT int cuDevicePrimaryCtxRelease_v2(int) SERVE(afterInit | unwinds, {
  if (!retains) return complain(invalidContext, "the context is not retained");
  if (--retains == 0) abandoned = held(), context = {};
  return ok;
})

EXPORT int cuCtxPushCurrent_v2(Handle c) SERVE(afterInit, {
  if (c != primaryContext) return complain(invalidContext, "unknown context %#zx", c);
  return depth++, pushes++, ok;
})

EXPORT int cuCtxPopCurrent_v2(Handle* out) SERVE(afterInit | unwinds, {
  if (!depth) return complain(invalidContext, "no context is current on this thread");
  return depth--, pushes--, out ? give(out, primaryContext) : ok;
})

EXPORT int cuCtxGetCurrent(Handle* out) SERVE(afterInit, { return give(out, depth ? primaryContext : 0); })

EXPORT int cuCtxSynchronize() SERVE(inContext, {
  for (const Mark& end : std::exchange(context.orphans, {})) end.wait();
  for (auto& [handle, queue] : context.streams) Mark::endOf(queue).wait();
  return Mark::endOf(context.defaultStream).wait(), ok;
})

// Memory. Freeing waits for nothing, as the real driver need not.

EXPORT int cuMemAlloc_v2(char** out, size_t size) SERVE(inContext, {
  return size > size_t(settings.memory - bytesOf(context.device)) ? outOfMemory : allocate(out, context.device, size);
})

EXPORT int cuMemHostAlloc(char** out, size_t size, unsigned) SERVE(inContext, {
  return size >> 32 ? outOfMemory : allocate(out, context.pinned, size);
})

EXPORT int cuMemFree_v2(char* begin) SERVE(inContext, { return deallocate(begin, context.device); })
EXPORT int cuMemFreeHost(char* begin) SERVE(inContext, { return deallocate(begin, context.pinned); })

EXPORT int cuMemGetInfo_v2(size_t* available, size_t* total) SERVE(inContext, {
  *available = settings.memory - bytesOf(context.device);
  return give(total, settings.memory);
})

EXPORT int cuMemcpyHtoDAsync_v2(char* to, const char* from, size_t size, Handle stream) SERVE(inContext, {
  return transfer(stream, Range::device(to), Range::host(from), size, [=] { memcpy(to, from, size); });
})

EXPORT int cuMemcpyDtoHAsync_v2(char* to, const char* from, size_t size, Handle stream) SERVE(inContext, {
  return transfer(stream, Range::host(to), Range::device(from), size, [=] { memcpy(to, from, size); });
})

EXPORT int cuMemcpyDtoDAsync_v2(char* to, const char* from, size_t size, Handle stream) SERVE(inContext, {
  REQUIRE(to + size <= from || from + size <= to, "the ranges overlap");
  return transfer(stream, Range::device(to), Range::device(from), size, [=] { memcpy(to, from, size); });
})

EXPORT int cuMemsetD8Async(char* to, unsigned char value, size_t size, Handle stream) SERVE(inContext, {
  return transfer(stream, Range::device(to), Range::device(to), size, [=] { memset(to, value, size); });
})

// Streams and events.

EXPORT int cuStreamCreate(Handle* out, unsigned flags) SERVE(inContext, {
  REQUIRE(flags == 1, "the stand-in has only non-blocking streams");
  return create(out, context.streams, std::make_shared<Queue>());
})

EXPORT int cuStreamDestroy_v2(Handle handle) SERVE(inContext, {
  FIND(stream, streams, handle);
  if (stream->pending()) context.orphans.push_back(Mark::endOf(stream));
  return context.streams.erase(handle), ok;
})

EXPORT int cuStreamSynchronize(Handle stream) SERVE(inContext, {
  FIND_QUEUE(stream);
  return Mark::endOf(queue).wait(), ok;
})

EXPORT int cuStreamQuery(Handle stream) SERVE(inContext, {
  FIND_QUEUE(stream);
  return Mark::endOf(queue).poll() ? ok : notReady;
})

EXPORT int cuStreamWaitEvent(Handle stream, Handle handle, unsigned) SERVE(inContext, {
  FIND(event, events, handle);
  FIND_QUEUE(stream);
  return queue->push([mark = event.mark] { mark.wait(); }), ok;
})

EXPORT int cuEventCreate(Handle* out, unsigned flags) SERVE(inContext, {
  constexpr unsigned disableTiming = 2;
  return create(out, context.events, Event{!(flags & disableTiming), {}, {}});
})

EXPORT int cuEventDestroy_v2(Handle handle) SERVE(inContext, {
  return context.events.erase(handle) ? ok : complain(invalidHandle, "unknown event %#zx", handle);
})

EXPORT int cuEventRecord(Handle handle, Handle stream) SERVE(inContext, {
  FIND(event, events, handle);
  FIND_QUEUE(stream);
  queue->push([stamp = event.milliseconds = std::make_shared<double>()] {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *stamp = now.tv_sec * 1e3 + now.tv_nsec / 1e6;
  });
  return give(&event.mark, Mark::endOf(queue));
})

EXPORT int cuEventSynchronize(Handle handle) SERVE(inContext, {
  FIND(event, events, handle);
  return event.mark.wait(), ok;
})

EXPORT int cuEventQuery(Handle handle) SERVE(inContext, {
  FIND(event, events, handle);
  return event.mark.poll() ? ok : notReady;
})

EXPORT int cuEventElapsedTime(float* out, Handle first, Handle second) SERVE(inContext, {
  FIND(start, events, first);
  FIND(end, events, second);
  if (!start.timed || !end.timed || !start.milliseconds || !end.milliseconds) return invalidHandle;
  if (!start.mark.reached() || !end.mark.reached()) return notReady;
  return give(out, *end.milliseconds - *start.milliseconds);
})

// Modules and launches.

EXPORT int cuModuleLoadDataEx(Handle* out, const char* image, unsigned count, const int* options, void** values) {
  int code = serve(__func__, inContext, [&]() -> int {
    REQUIRE(uintptr_t(image) % 8 == 0, "the image is misaligned");
    Resolution found = {};
    if (int refused = resolve(settings.instance, image, &found)) return jitLog = found.text, refused;
    void* library = dlopen(found.text, RTLD_NOW | RTLD_LOCAL);
    if (!library) return jitLog = dlerror(), invalidImage;
    return create(out, context.modules, Module{library, found.family});
  });
  constexpr int errorLog = 5, errorLogSize = 6;
  size_t at = std::find(options, options + count, errorLog) - options;
  size_t size = std::find(options, options + count, errorLogSize) - options;
  if (at < count && size < count) snprintf(static_cast<char*>(values[at]), size_t(values[size]), "%s", jitLog.c_str());
  return code;
}

EXPORT int cuModuleUnload(Handle handle) SERVE(inContext, {
  if (!context.modules.erase(handle)) return complain(invalidHandle, "unknown module %#zx", handle);
  for (auto f = context.functions.begin(); f != context.functions.end();)
    f = f->second.module == handle ? context.functions.erase(f) : std::next(f);
  return ok;
})

EXPORT int cuModuleGetFunction(Handle* out, Handle handle, const char* name) SERVE(inContext, {
  FIND(module, modules, handle);
  const Kernel* kernel = find(dlsym(module.library, name));
  if (!kernel) return notFound;
  for (auto& [known, f] : context.functions)
    if (f.module == handle && f.kernel == kernel) return give(out, known);
  return create(out, context.functions, Function{handle, module.family + "." + name, kernel});
})

EXPORT int cuFuncGetAttribute(int* out, int attribute, Handle handle) SERVE(inContext, {
  FIND(function, functions, handle);
  switch (attribute) {
    case 0: return give(out, function.kernel->maxThreads);
    case 1: return give(out, 0);  // static shared memory is not measured
    case 8: return give(out, function.maxSharedBytes);
  }
  return complain(invalidValue, "the stand-in lacks attribute %d", attribute);
})

EXPORT int cuFuncSetAttribute(Handle handle, int attribute, int value) SERVE(inContext, {
  FIND(function, functions, handle);
  REQUIRE(attribute == 8, "the stand-in lacks attribute %d", attribute);
  REQUIRE(value >= 0 && value <= settings.sharedBytes, "the device lacks %d bytes of shared memory", value);
  return give(&function.maxSharedBytes, value);
})

EXPORT int cuFuncGetParamInfo(Handle handle, size_t i, size_t* offset, size_t* size) SERVE(inContext, {
  FIND(function, functions, handle);
  if (i >= function.kernel->parameters) return invalidValue;
  *offset = offsetsOf(*function.kernel)[i];
  return give(size, function.kernel->sizes[i]);
})

EXPORT int cuLaunchKernel(Handle handle, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                          unsigned shared, Handle stream, void** params, void** extra) SERVE(inContext, {
  FIND(function, functions, handle);
  const char* name = function.name.c_str();
  REQUIRE(gx && gy && gz && gx <= INT32_MAX && gy <= 65535 && gz <= 65535, "%s: a grid of %u x %u x %u", name, gx, gy, gz);
  REQUIRE(bx && by && bz && bz <= 64 && double(bx) * by * bz <= function.kernel->maxThreads,
          "%s: a block of %u x %u x %u, where %u threads fit", name, bx, by, bz, function.kernel->maxThreads);
  REQUIRE(shared <= unsigned(function.maxSharedBytes), "%s: %u bytes of shared memory, where %d are allowed", name,
          shared, function.maxSharedBytes);
  REQUIRE(!params && (!extra || (extra[0] == (void*)1 && extra[2] == (void*)2 && !extra[4])),
          "the stand-in takes arguments only as {1, buffer, 2, &size, 0}");
  std::string packed = extra ? std::string(static_cast<char*>(extra[1]), *static_cast<size_t*>(extra[3])) : "";
  if (size_t size = offsetsOf(*function.kernel).back(); packed.size() != size)
    return complain(outOfResources, "%s: %zu bytes of arguments, not %zu", name, packed.size(), size);

  Launch launch{{gx, gy, gz}, {bx, by, bz}, shared, settings.seed++};
  journals[launches].append(name).append("\n");
  return enqueue(stream, [f = function, launch, packed] { return execute(f, launch, packed); });
})

struct LaunchConfig {
  unsigned grid[3], block[3], shared;
  Handle stream;
};

// The stand-in's kernels never overlap, so a dependent launch is an ordinary one.
EXPORT int cuLaunchKernelEx(const LaunchConfig* c, Handle handle, void** params, void** extra) {
  return cuLaunchKernel(handle, c->grid[0], c->grid[1], c->grid[2], c->block[0], c->block[1], c->block[2], c->shared, c->stream, params, extra);
}
