// The sample pass: one block looks at a few of a segment's keys, chooses its
// bins, and books its share of the level's other passes.
#pragma once
#include "census.cuh"
#include "classify.cuh"
#include "network.cuh"

namespace ptxsort::radix {

constexpr u32 surveyCells = 256, surveyParts = surveyCells / 32;

struct SampleShared {
  Ordinal sorted[splitterItems][partitionThreads];
  BlockRange<Ordinal, partitionThreads> range;
  CurveFit fit;
  u32 cell[surveyCells];
  u32 crowded, peak;
  Segment booked;
};

// drawSample takes a few neighbouring ordinals, from a random place in each of
// many equal stretches of a segment. Neighbours come cheap, but tell less. The
// block's first threads call it, a power of two of them.
template <int neighbours, int vt>
PTXSORT_DEVICE void drawSample(const Sort& sort, const Segment& segment, Ordinal (&sample)[vt], u32 threads = partitionThreads) {
  const int stretchBits = 31 - __clz(threads * vt / neighbours);
  const Key* keys = sort.keysAt(segment.place) + segment.begin;
  const u64 places = segment.count - (neighbours - 1);
  unrolled<vt>([&](int i) {
    u32 stretch = i / neighbours * threads + threadIdx.x, random = (stretch + sort.seed) * 0x9e3779b1u;
    random = (random ^ random >> 15) * 0x85ebca6bu;
    sample[i] = keys[((stretch * places + (places * (random >> 16) >> 16)) >> stretchBits) + i % neighbours];
  });
  withOrdinal(sort.order, [&](auto ordinal) { unrolled<vt>([&](int i) { sample[i] = ordinal(Key(sample[i])); }); });
}

struct Survey {
  Range<Ordinal> range;  // all but a few stray keys lie inside it
  float spikes;          // the share of the keys that lie in spikes
  float peak;            // the greatest density over the mean one, spikes apart
};

// survey judges a segment from a histogram of a sample. It holds barriers.
PTXSORT_DEVICE Survey survey(const Sort& sort, const Segment& segment) {
  constexpr u32 samples = partitionThreads * surveyItems;
  auto& memory = shared<SampleShared>();
  Ordinal sample[surveyItems];
  drawSample<2>(sort, segment, sample);
  if (threadIdx.x < surveyCells) memory.cell[threadIdx.x] = 0;
  if (threadIdx.x == 0) memory.crowded = memory.peak = 0;

  Range<Ordinal> range;
  unrolled<surveyItems>([&](int i) { range.include(sample[i]); });
  range = memory.range.unite(range);
  const Ordinal margin = range.width() / 128 + 1;
  range.lo -= lesser(margin, range.lo - segment.bounds.lo);
  range.hi += lesser(margin, segment.bounds.hi - range.hi);

  const Digit digit = Digit::over(range, surveyCells);
  unrolled<surveyItems>([&](int i) { atomicAdd(&memory.cell[digit(sample[i])], 1u); });
  __syncthreads();
  if (threadIdx.x < surveyCells) {
    // Single cells show spikes, at 3.5 times the mean, and a warp's worth of them shows slopes.
    u32 count = memory.cell[threadIdx.x];
    u32 crowded = warpSum(2 * count > 7 * samples / surveyCells ? count : 0), part = warpSum(count);
    if (laneIndex() == 0) atomicAdd(&memory.crowded, crowded), atomicMax(&memory.peak, part);
  }
  __syncthreads();

  // A part's count has a standard deviation of 6%. A peak within three of those
  // is noise; any other may be higher than it looks.
  float peak = float(memory.peak * surveyParts) / samples;
  return {range, float(memory.crowded) / samples, peak < 1.2f ? 1 : peak + 0.2f};
}

// binsFor is how many bins a level takes to cut a segment into the given number
// of buckets. Fewer bins make longer runs and a faster scatter, so the levels
// that it will take share the work evenly.
PTXSORT_DEVICE u32 binsFor(float buckets, u32 limit) {
  if (buckets > limit) buckets = sqrtf(buckets);
  return greater<u32>(minBins, u32(lesser<float>(buckets + 1, limit)));
}

// fitCurve reports whether a curve over a range suits a segment. It holds barriers.
PTXSORT_DEVICE bool fitCurve(const Sort& sort, const Segment& segment, Range<Ordinal> range) {
  Ordinal sample[curveItems];
  drawSample<4>(sort, segment, sample);
  return shared<SampleShared>().fit.fit(Digit::over(range, Bend::pieces), sample);
}

// keepCurve stores the curve that was fitted, and where its bins start.
PTXSORT_DEVICE void keepCurve(const Sort& sort, const Segment& segment) {
  const CurveFit& fit = shared<SampleShared>().fit;
  sort.progress->curve.copy(fit.curve);
  if (u32 bin = threadIdx.x; bin < segment.bins) {
    const Ordinal first = fit.firstOf(segment.digit, bin, segment.bins);
    Table(sort, segment).splitters()[bin] = first > segment.digit.range.lo ? first : segment.bounds.lo;  // with the strays
  }
}

// chooseBins sets a segment's bins, rule and digit. It holds barriers.
PTXSORT_DEVICE void chooseBins(const Sort& sort, u32 level, Segment& segment) {
  const u32 limit = u32(lesser<u64>(sort.binLimit, level == 0 ? maxBins : sort.affordableBins(segment)));
  const float buckets = float(segment.count) / sort.bucket;
  Range<Ordinal> range = segment.bounds;
  u32 bins = limit;
  constexpr float steep = 1.6f;  // the peak that a curve leaves
  segment.rule = ByDigit;

  if (int(level) < sampledLevels && range.width() >= limit) {
    const Survey found = survey(sort, segment);
    range = found.range;
    // Bins of equal width may leave some keys for the next level, but must not add one.
    const bool last = buckets <= limit;
    const bool even = last ? found.spikes == 0 && buckets * found.peak <= limit : found.spikes < 1 / 6.f;
    if (range.width() >= limit) {
      if (!even) segment.rule = BySplitters;
      // Fitting a curve pays only for many keys, and for very many if a digit would do.
      const bool pays = even ? found.peak > steep && buckets * found.peak > limit * limit / 4 : buckets > limit / 4;
      if (level == 0 && pays && fitCurve(sort, segment, range)) segment.rule = ByCurve;
    }
    // The other rules' bins are only roughly even, so they aim at smaller buckets, which the scan joins.
    const float wanted = buckets * (segment.rule == ByDigit ? found.peak : segment.rule == ByCurve && !last ? steep : 2.5f);
    bins = binsFor(last ? lesser<float>(wanted, limit) : wanted, limit);
  }
  segment.bins = u16(range.width() < limit ? range.width() + 1 : bins);
  segment.digit = Digit::over(range, segment.rule == ByCurve ? Bend::pieces : segment.bins);
}

// chooseSplitters takes them at equal steps through a sorted sample. A key that
// spans a whole step gets a bin to itself. It holds barriers.
PTXSORT_DEVICE void chooseSplitters(const Sort& sort, const Segment& segment) {
  auto& sorted = shared<SampleShared>().sorted;
  // A thread for each bin, or half as many where jobs in parts forgive uneven bins.
  const u32 threads = greater(32u, 1u << (treeDepth(segment.bins) - (sort.parts > 0)));
  Ordinal sample[splitterItems] = {};
  if (threadIdx.x < threads) drawSample<1>(sort, segment, sample, threads);
  sortAcross(sample, threads, sorted);
  unrolled<splitterItems>([&](int i) { sorted[i][threadIdx.x] = sample[i]; });
  __syncthreads();
  auto quantile = [&](u32 bin) {
    const u32 rank = bin * threads * splitterItems / segment.bins;
    return sorted[rank % splitterItems][rank / splitterItems];
  };
  if (u32 bin = threadIdx.x; bin < segment.bins) {
    Ordinal x = quantile(bin);
    Table(sort, segment).splitters()[bin] = x + (bin > 1 && x == quantile(bin - 1) && x < segment.bounds.hi);
  }
}

// sampleSegment completes segment, and stores it at index in its level's list.
PTXSORT_DEVICE void sampleSegment(const Sort& sort, u32 level, u32 index, Segment segment) {
  Segment& booked = shared<SampleShared>().booked;
  chooseBins(sort, level, segment);
  if (level == 0) planSecondLevel(sort, segment);
  // Chunks of equal length. Their number is rounded down, unless it falls just short.
  const u64 chunks = greater<u64>(1, (segment.count * sort.chunks[lesser(level, 2u)] + sort.count / 8) / sort.count);
  const u64 lead = segment.begin % lineItems, length = divideUp(lead + segment.count, chunks * sort.granule) * sort.granule;
  segment.chunks = u32(divideUp(lead + segment.count, length));
  __syncthreads();  // every thread has its copy of the segment
  if (threadIdx.x == 0) booked = Table::book(sort, level, index, segment);
  __syncthreads();
  for (u32 chunk = threadIdx.x; chunk < booked.chunks; chunk += partitionThreads) {
    const u64 begin = greater(chunk * length, lead) - lead, end = lesser((chunk + 1) * length - lead, segment.count);
    sort.stretches[booked.firstChunk + chunk] = {segment.begin + begin, u32(end - begin), index};
  }
  const Table table(sort, booked);
  for (u32 at = threadIdx.x; at < table.groups * table.bins; at += partitionThreads) table.ofGroup(0)[at] = 0;
  if (segment.rule == ByCurve) keepCurve(sort, booked);
  if (segment.rule == BySplitters) chooseSplitters(sort, booked);
}

PTXSORT_DEVICE void sampleSegment(const Sort& sort, u32 level, u32 index) {
  sampleSegment(sort, level, index, sort.segment(level, index));
}

// sampleInput clears the work lists, and makes the whole input the one segment
// of the first level.
PTXSORT_DEVICE void sampleInput(const Sort& sort) {
  if (threadIdx.x <= maxLevels) sort.progress->level[threadIdx.x] = {threadIdx.x == 0};
  if (threadIdx.x == 0) sort.progress->jobs = sort.progress->oversizeJobs = 0, sort.progress->tickets = {};
  sampleSegment(sort, 0, 0, {0, sort.count, {0, Ordinal(sort.order.mask)}, sort.start});
}

}  // namespace ptxsort::radix
