// The counting sort, for keys of KEY_BITS, at most 16, that are sorted alone and by all
// their bits. Equal keys cannot be told apart then, so one kernel counts the keys of each
// value, and another writes them anew. internal/gpu/radix launches them.
#include "block/scan.cuh"
#include "common/dependent.cuh"
#include "common/memory.cuh"
#include "common/search.cuh"
#include "keys/order.cuh"

using namespace ptxsort;

using Key = Unsigned<KEY_BITS / 8>;

// A group is neighbouring ordinals, one for each thread of a block that writes.
constexpr u32 ordinals = 1 << KEY_BITS, groupOrdinals = 256, groups = ordinals / groupOrdinals;

// A block counts only the keys in its window of values, for which it has shared memory.
constexpr u32 windowValues = lesser(ordinals, PTXSORT_LARGE_SHARED ? 1u << 15 : 1u << 14), windows = ordinals / windowValues;
constexpr u32 countThreads = 1024, countVectors = 4;  // each thread has so many loads under way
constexpr u32 pieceKeys = 32 * 1024 / sizeof(Key);    // the most that a block writes

struct Counts {
  u32 ofOrdinal[ordinals], ofGroup[groups];
};

struct Counting {
  Key* keys;
  u32 count;  // below 2^31
  Order order;
  Counts* counts;  // zeros at first
};

struct alignas(16) Vector {
  static constexpr u32 keys = 16 / sizeof(Key);
  u32 word[4];
};

// Stretch is the keys in [begin, end). Those in [body, tail) make whole, aligned vectors.
struct Stretch {
  u32 begin, body, tail, end;

  PTXSORT_DEVICE Stretch(const Key* keys, u32 begin, u32 end) : begin(begin), end(end) {
    body = lesser(end, begin + u32(-u64(keys + begin) % sizeof(Vector) / sizeof(Key)));
    tail = end - (end - body) % Vector::keys;
  }

  PTXSORT_DEVICE u32 vectors() const { return (tail - body) / Vector::keys; }

  // eachOdd has the block's first threads visit the positions outside the vectors.
  template <class Visit>
  PTXSORT_DEVICE void eachOdd(Visit visit) const {
    const u32 at = begin + threadIdx.x < body ? begin + threadIdx.x : tail + threadIdx.x - (body - begin);
    if (at < end) visit(at);
  }
};

PTXSORT_DEVICE Key keyOf(const Order& order, u32 ordinal) {
  Key key;
  withOrdinal<Key>(order.injective<Key>(), [&](auto map) { key = map.key(ordinal); });
  return key;
}

// The grid is a multiple of the windows. Neighbouring blocks read the same keys, each for
// its own window, so all but one find them in the L2 cache.
PTXSORT_CONSTANT(count_shared, windowValues * sizeof(u32));
extern "C" __global__ void __launch_bounds__(countThreads) count(const __grid_constant__ Counting c) {
  followEarlierKernel();
  auto& counter = shared<u32[windowValues]>();
  const u32 window = blockIdx.x % windows, reader = blockIdx.x / windows, readers = gridDim.x / windows;
  auto slotOf = [&](Key key) { return key - window * windowValues; };
  auto tally = [&](Key key) {
    if (slotOf(key) < windowValues) atomicAdd(&counter[slotOf(key)], 1u);
  };
  for (u32 slot = threadIdx.x; slot < windowValues; slot += countThreads) counter[slot] = 0;
  __syncthreads();

  const Stretch all(c.keys, 0, c.count);
  if (reader == 0) all.eachOdd([&](u32 at) { tally(c.keys[at]); });
  const Vector* vectors = reinterpret_cast<const Vector*>(c.keys + all.body);
  const u32 stride = readers * countThreads;
#pragma unroll 1
  for (u32 first = reader * countThreads + threadIdx.x; first < all.vectors(); first += countVectors * stride) {
    Vector vector[countVectors];
    unrolled<countVectors>([&](int v) { vector[v] = vectors[lesser(first + v * stride, all.vectors() - 1)]; });
    unrolled<countVectors>([&](int v) {
      if (first + v * stride < all.vectors()) unrolled<Vector::keys>([&](int i) { tally(Key(vector[v].word[i * KEY_BITS / 32] >> i * KEY_BITS % 32)); });
    });
  }
  __syncthreads();

#pragma unroll 1
  for (u32 group = warpIndex(); group < groups; group += countThreads / 32) {
    u32 total = 0;
    unrolled<groupOrdinals / 32>([&](int i) {
      const u32 ordinal = group * groupOrdinals + 32 * i + laneIndex(), slot = slotOf(keyOf(c.order, ordinal));
      if (const u32 found = slot < windowValues ? counter[slot] : 0) atomicAdd(&c.counts->ofOrdinal[ordinal], found), total += found;
    });
    total = warpSum(total);
    if (laneIndex() == 0 && total > 0) atomicAdd(&c.counts->ofGroup[group], total);
  }
}

struct FillShared {
  BlockScan<u64> groupScan;
  BlockScan<u32> ordinalScan;
  u32 group, groupBegin, begin, end;  // of the block's piece
  u32 endOf[groupOrdinals];           // where the keys of each of the group's ordinals end
};

// findPiece cuts each group's keys into pieces, and records the one that has the block's
// index. It reports whether there is one, and ends with a barrier.
PTXSORT_DEVICE bool findPiece(const Counts& counts, FillShared& memory) {
  const u32 keys = threadIdx.x < groups ? counts.ofGroup[threadIdx.x] : 0, pieces = divideUp(keys, pieceKeys);
  const u64 earlier = memory.groupScan.exclusiveSum(u64(pieces) << 32 | keys);
  const u32 piece = blockIdx.x - u32(earlier >> 32), begin = u32(earlier);
  if (piece < pieces) {
    memory.group = threadIdx.x, memory.groupBegin = begin;
    memory.begin = begin + piece * pieceKeys, memory.end = begin + lesser(keys, (piece + 1) * pieceKeys);
  }
  return __syncthreads_or(piece < pieces);
}

// The grid has a block for each group, and one for every pieceKeys keys.
PTXSORT_CONSTANT(fill_shared, sizeof(FillShared));
extern "C" __global__ void __launch_bounds__(groupOrdinals) fill(const __grid_constant__ Counting c) {
  followEarlierKernel();
  auto& memory = shared<FillShared>();
  if (!findPiece(*c.counts, memory)) return;
  const u32 firstOrdinal = memory.group * groupOrdinals, found = c.counts->ofOrdinal[firstOrdinal + threadIdx.x];
  memory.endOf[threadIdx.x] = memory.groupBegin + memory.ordinalScan.exclusiveSum(found) + found;
  __syncthreads();

  // keyAt takes rising positions, and searches only when one has passed the keys like the last.
  u32 key = 0, keyEnd = 0;
  auto keyAt = [&](u32 at) {
    if (at >= keyEnd) {
      const u32 ordinal = partitionPoint(0u, groupOrdinals - 1, [&](u32 i) { return memory.endOf[i] <= at; });
      key = keyOf(c.order, firstOrdinal + ordinal), keyEnd = memory.endOf[ordinal];
    }
    return key;
  };
  const Stretch piece(c.keys, memory.begin, memory.end);
#pragma unroll 1
  for (u32 at = piece.body + threadIdx.x * Vector::keys; at < piece.tail; at += groupOrdinals * Vector::keys) {
    const u32 word = keyAt(at) * (~0u / (ordinals - 1));  // the key, repeated
    if (at + Vector::keys <= keyEnd) {
      *reinterpret_cast<Vector*>(c.keys + at) = {word, word, word, word};
    } else {
#pragma unroll 1
      for (u32 i = at; i < at + Vector::keys; i++) c.keys[i] = Key(keyAt(i));
    }
  }
  keyEnd = 0;
  piece.eachOdd([&](u32 at) { c.keys[at] = Key(keyAt(at)); });
}

// What the planner needs to know.
PTXSORT_CONSTANT(counts_bytes, sizeof(Counts));
PTXSORT_CONSTANT(groups, groups);
PTXSORT_CONSTANT(windows, windows);
PTXSORT_CONSTANT(piece_keys, pieceKeys);
PTXSORT_CONSTANT(vector_keys, Vector::keys);
