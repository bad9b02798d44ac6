// Reducing each segment of an array, in one read and with even work for any lengths.
//
// The values and the offsets are cut into tiles of equal bytes, along their merge path,
// but only between chunks. In a tile, a thread folds each short segment, and a team of
// lanes each chunk of the others. The chunks of a long segment, which has several, leave
// partial results, and a last kernel folds those.
#pragma once
#include "../block/stage.cuh"
#include "../keys/length.cuh"
#include "../keys/offsets.cuh"
#include "../warp/search.cuh"
#include "fold.cuh"

namespace ptxsort::reduce {

// Split is the first segment that begins in a tile, and the tile's first value.
struct alignas(16) Split {
  u64 segment, value;
};

// List holds the numbers of segments.
struct List {
  u32* count;
  u64* segments;
  u32 room;  // which only bad offsets can pass

  PTXSORT_DEVICE void add(u64 segment) const {
    if (const u32 at = atomicAdd(count, 1u); at < room) segments[at] = segment;
  }

  PTXSORT_DEVICE u32 length() const { return lesser(*count, room); }
};

struct Reduction {
  const void* values;
  Offsets offsets;
  Length segments;
  Operation operation;
  void* results;

  u32 tiles, teamBits;  // the latter of the searches for splits
  Split* splits;        // one more than the tiles
  void* partials;
  List longSegments, hugeSegments;  // with up to a chunk of partial results, and with more

  // partialsOf has room for the segment that begins at a value: a long one has at most
  // twice as many chunks as it passes multiples of a chunk.
  PTXSORT_DEVICE Word* partialsOf(u64 begin) const { return static_cast<Word*>(partials) + begin / chunk * 2; }
};

// splitSegments finds where each tile begins, and empties the lists.
PTXSORT_DEVICE void splitSegments(const Reduction& r) {
  const u64 segments = r.segments.get(), origin = r.offsets[0];
  const Team team = Team::of(r.teamBits);
  const u64 bytes = team.search * tileBytes;
  auto bytesBefore = [&](u64 segment) { return segment * r.offsets.size + (r.offsets[segment] - origin) * sizeof(Word); };
  u64 next = teamPartitionPoint(segments, r.teamBits, [&](u64 segment) { return bytesBefore(segment) < bytes; });
  if (!team.leads || team.search > r.tiles) return;
  if (team.search == r.tiles) next = segments, *r.longSegments.count = *r.hugeSegments.count = 0;
  u64 value = r.offsets[next];
  if (next > 0) value = lesser(value, r.offsets[next - 1] + divideUp<u64>(bytes - bytesBefore(next - 1), chunkBytes) * chunk);
  r.splits[team.search] = {next, value};
}

// Chunk is one that a team folds, by its place in the tile.
struct Chunk {
  u16 segment, value;
};

struct Tile {
  static constexpr u32 bytes = stageBytes + 3 * sizeof(u64);  // with the offsets on either side
  static constexpr u32 mostChunks = 2 * bytes / chunkBytes + bytes / (serialBelow * sizeof(Word));

  Stage<nt, bytes> stage;
  Chunk chunks[mostChunks];
  u32 chunkCount;
};

// Staged is a tile in shared memory. Its first segment may have begun in an earlier tile.
struct Staged {
  u64 firstSegment, firstValue, endValue;
  u32 segments;
  bool continues;
  const Word* values;
  Integers offsets;
};

// foldShort folds the tile's short segments, and lists the chunks of the others.
template <class Offset, class Fold>
PTXSORT_DEVICE void foldShort(const Reduction& r, const Staged& t, Fold fold) {
  Tile& tile = shared<Tile>();
  const Offset* offsets = static_cast<const Offset*>(t.offsets.at);
  Word* results = static_cast<Word*>(r.results) + t.firstSegment;
#pragma unroll 1
  for (u32 i = threadIdx.x; i < t.segments; i += nt) {
    const Offset begin = offsets[i], end = offsets[i + 1];
    if (!r.offsets.check(begin, end)) continue;
    if (end - begin < serialBelow) {
      if (i >= t.continues && t.firstValue <= begin && end <= t.endValue)
        results[i] = fold.out(foldEvery<1, 2>(fold, t.values + u32(begin - t.firstValue), 0, u32(end - begin)));
      continue;
    }
#pragma unroll 1
    for (u64 at = greater<u64>(begin, t.firstValue); at < lesser<u64>(end, t.endValue); at += chunk)
      if (const u32 place = atomicAdd(&tile.chunkCount, 1u); place < Tile::mostChunks) tile.chunks[place] = {u16(i), u16(at - t.firstValue)};
  }
}

template <class Fold>
PTXSORT_DEVICE void foldChunks(const Reduction& r, const Staged& t, Fold fold) {
  const Tile& tile = shared<Tile>();
  const u32 chunks = lesser(tile.chunkCount, Tile::mostChunks);
  eachInTeams(chunks, 0, nt / columns, [&](u32 item) {
    const Chunk mine = tile.chunks[lesser(item, chunks - 1)];
    const u64 begin = t.offsets[mine.segment], end = t.offsets[mine.segment + 1], at = t.firstValue + mine.value;
    const u32 count = item < chunks ? u32(lesser<u64>(lesser(end, t.endValue) - at, chunk)) : 0;
    const Word result = foldInTeam(fold, t.values + mine.value, count);
    if (item >= chunks || !leadsTeam()) return;
    const u64 segment = t.firstSegment + mine.segment;
    if (end - begin <= chunk) return void(static_cast<Word*>(r.results)[segment] = result);
    r.partialsOf(begin)[(at - begin) / chunk] = result;
    if (at == begin) (end - begin <= chunk * chunk ? r.longSegments : r.hugeSegments).add(segment);
  });
}

PTXSORT_DEVICE void foldTile(const Reduction& r) {
  Tile& tile = shared<Tile>();
  const Split begin = r.splits[blockIdx.x], end = r.splits[blockIdx.x + 1];
  const bool continues = begin.segment > 0;
  const u64 segments = end.segment - begin.segment + continues, values = end.value - begin.value;
  // Only bad offsets make splits that cross, or that are too far apart.
  const bool fits = begin.segment <= end.segment && values <= Tile::bytes && (segments + 1) * r.offsets.size + values * sizeof(Word) <= Tile::bytes;
  if (!r.offsets.check(begin.value, fits ? end.value : ~0ull) || (values == 0 && begin.segment == end.segment)) return;

  Staged staged{begin.segment - continues, begin.value, end.value, u32(segments), continues};
  u32 used = 0;
  staged.values = tile.stage.load(used, static_cast<const Word*>(r.values) + begin.value, u32(values));
  withElement(r.offsets.size, [&](auto zero) {
    const auto* offsets = tile.stage.load(used, static_cast<decltype(zero)*>(r.offsets.at) + staged.firstSegment, staged.segments + 1);
    staged.offsets = {const_cast<decltype(zero)*>(offsets), sizeof zero};
  });
  if (threadIdx.x == 0) tile.chunkCount = 0;
  awaitLoads();

  withFold(r.operation, [&](auto fold) {
    withElement(r.offsets.size, [&](auto zero) { foldShort<decltype(zero)>(r, staged, fold); });
    __syncthreads();
    foldChunks(r, staged, fold);
  });
}

// Strided is a list of every so many partial results.
struct Strided {
  Word* at;
  u64 stride;

  PTXSORT_DEVICE Word& operator[](u64 i) const { return at[i * stride]; }
};

// finishSegments gives each long segment a team. It gives each huge one a block, which
// folds chunks of partial results into their first, until one is left.
PTXSORT_DEVICE void finishSegments(const Reduction& r) {
  constexpr u32 teams = finishThreads / columns;
  Word* results = static_cast<Word*>(r.results);
  withFold(r.operation, [&](auto fold) {
    const u32 longCount = r.longSegments.length();
    eachInTeams(longCount, blockIdx.x * teams, gridDim.x * teams, [&](u32 item) {
      const u64 segment = r.longSegments.segments[lesser(item, longCount - 1)], begin = r.offsets[segment];
      const Word result = foldInTeam(fold, r.partialsOf(begin), u32(divideUp<u64>(r.offsets[segment + 1] - begin, chunk)));
      if (item < longCount && leadsTeam()) results[segment] = result;
    });

    for (u32 item = blockIdx.x; item < r.hugeSegments.length(); item += gridDim.x) {
      const u64 segment = r.hugeSegments.segments[item], begin = r.offsets[segment];
      Strided partials{r.partialsOf(begin), 1};
      for (u32 count = u32(divideUp<u64>(r.offsets[segment + 1] - begin, chunk)); count > 1; count = divideUp(count, chunk), partials.stride *= chunk) {
        eachInTeams(divideUp(count, chunk), 0, teams, [&](u32 part) {
          const u32 first = lesser(part * chunk, count), length = lesser(count - first, chunk);
          const Word result = foldInTeam(fold, Strided{partials.at + first * partials.stride, partials.stride}, length);
          if (length > 0 && leadsTeam()) partials[first] = result;
        });
        __syncthreads();
      }
      if (threadIdx.x == 0) results[segment] = partials[0];
    }
  });
}

}  // namespace ptxsort::reduce
