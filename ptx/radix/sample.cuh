// The sample pass: one block looks at a few of a bucket's keys, chooses its
// bins, and lists its chunks for the level's other passes.
#pragma once
#include "../block/network.cuh"
#include "census.cuh"
#include "classify.cuh"

namespace ptxsort::radix {

// A survey counts its sample in cells, whose counts show spikes, and in bands of 32
// cells, whose counts show slopes.
constexpr u32 surveyCells = 256, surveyBands = surveyCells / 32;
constexpr u32 spikeSamples = 3.5 * partitionThreads * surveyItems / surveyCells;  // 3.5 times the mean cell
constexpr float bandNoise = 0.2f;     // three standard deviations of a band's count, over its mean
constexpr int tellingRepeats = 3;     // among the 2,048 pairs that a survey compares
constexpr u32 marginsPerRange = 128;  // the sampled range is widened by a margin at each end

constexpr float spikesForNextLevel = 1 / 6.f;  // a digit may leave this fraction of the keys in spikes
constexpr float curvePeak = 1.6f;              // the peak that a curve leaves
constexpr float roughPeak = 2.5f;              // the one to allow for with splitters, or a curve at the last level

struct SampleShared {
  Ordinal sorted[splitterItems][partitionThreads];
  BlockRange<Ordinal, partitionThreads> range;
  CurveFit fit;
  u32 cell[surveyCells];
  u32 crowded, peak;
  Bucket reserved;
};

// drawSample takes a few neighbouring ordinals, from a random place in each of
// many equal strata of a bucket. Neighbours cost no further read, but tell less. The
// block's first threads call it, a power of two of them.
template <int neighbours, int vt>
PTXSORT_DEVICE void drawSample(const Sort& sort, const Bucket& bucket, Ordinal (&sample)[vt], u32 threads = partitionThreads) {
  const int stratumBits = 31 - __clz(threads * vt / neighbours);
  const Key* keys = sort.keysAt(bucket.place) + bucket.begin;
  const u64 places = bucket.count - (neighbours - 1);
  unrolled<vt>([&](int i) {
    u32 stratum = i / neighbours * threads + threadIdx.x, random = (stratum + sort.seed) * 0x9e3779b1u;
    random = (random ^ random >> 15) * 0x85ebca6bu;
    sample[i] = keys[((stratum * places + (places * (random >> 16) >> 16)) >> stratumBits) + i % neighbours];
  });
  withOrdinal<Key>(sort.order, [&](auto ordinal) { unrolled<vt>([&](int i) { sample[i] = ordinal(Key(sample[i])); }); });
}

struct Survey {
  Range<Ordinal> range;  // all but a few stray keys lie inside it
  float spikes;          // the fraction of the keys that lie in spikes
  float peak;            // the greatest density over the mean one, spikes apart
  bool repeats;          // whether some keys are so frequent that no curve can spread them
};

// survey judges a bucket from a histogram of a sample. It holds barriers.
PTXSORT_DEVICE Survey survey(const Sort& sort, const Bucket& bucket) {
  constexpr u32 samples = partitionThreads * surveyItems;
  auto& memory = shared<SampleShared>();
  Ordinal sample[surveyItems];
  drawSample<2>(sort, bucket, sample);
  if (threadIdx.x < surveyCells) memory.cell[threadIdx.x] = 0;
  if (threadIdx.x == 0) memory.crowded = memory.peak = 0;

  Range<Ordinal> range;
  unrolled<surveyItems>([&](int i) { range.include(sample[i]); });
  range = memory.range.unite(range);
  const Ordinal margin = range.width() / marginsPerRange + 1;
  range.lo -= lesser(margin, range.lo - bucket.bounds.lo);
  range.hi += lesser(margin, bucket.bounds.hi - range.hi);

  const Digit digit = Digit::over(range, surveyCells);
  unrolled<surveyItems>([&](int i) { atomicAdd(&memory.cell[digit(sample[i])], 1u); });
  const int repeats = __syncthreads_count(sample[0] == sample[2] || sample[0] == sample[3] || sample[1] == sample[2] || sample[1] == sample[3]);
  if (threadIdx.x < surveyCells) {
    u32 count = memory.cell[threadIdx.x];
    u32 crowded = warpSum(count > spikeSamples ? count : 0), band = warpSum(count);
    if (laneIndex() == 0) atomicAdd(&memory.crowded, crowded), atomicMax(&memory.peak, band);
  }
  __syncthreads();

  // A peak within the noise is none, and any other may be higher than it looks.
  float peak = float(memory.peak * surveyBands) / samples;
  return {range, float(memory.crowded) / samples, peak < 1 + bandNoise ? 1 : peak + bandNoise, repeats >= tellingRepeats};
}

// binsFor is how many bins a level takes towards cutting a bucket into so many children.
// Fewer bins make a faster scatter, so if it takes two levels, each has the square root.
PTXSORT_DEVICE u32 binsFor(float children, u32 limit) {
  if (children > limit) children = sqrtf(children);
  return greater<u32>(minBins, u32(lesser<float>(children + 1, limit)));
}

// fitCurve reports whether a curve over a range suits a bucket. It holds barriers.
PTXSORT_DEVICE bool fitCurve(const Sort& sort, const Bucket& bucket, Range<Ordinal> range) {
  Ordinal sample[curveItems];
  drawSample<4>(sort, bucket, sample);
  return shared<SampleShared>().fit.fit(Digit::over(range, Spline::intervals), sample);
}

// keepCurve stores the curve that was fitted, and where its bins start.
PTXSORT_DEVICE void keepCurve(const Sort& sort, const Bucket& bucket) {
  const CurveFit& fit = shared<SampleShared>().fit;
  sort.state->curve.copy(fit.curve);
  if (u32 bin = threadIdx.x; bin < bucket.bins) {
    const Ordinal first = fit.firstOf(bucket.digit, bin, bucket.bins);
    Table(sort, bucket).splitters()[bin] = first > bucket.digit.range.lo ? first : bucket.bounds.lo;  // strays go in the first bin
  }
}

// chooseBins sets a bucket's bins, rule and digit. It holds barriers.
PTXSORT_DEVICE void chooseBins(const Sort& sort, u32 level, Bucket& bucket, bool tryCurve = false) {
  const u32 limit = u32(lesser<u64>(sort.binLimit, level == 0 ? maxBins : sort.affordableBins(bucket)));
  const float children = float(bucket.count) / sort.meanBucket;
  Range<Ordinal> range = bucket.bounds;
  u32 bins = limit;
  bucket.rule = ByDigit;

  if (int(level) < sampledLevels && range.width() >= limit) {
    const Survey found = survey(sort, bucket);
    range = found.range;
    // Bins of equal width may leave some keys for the next level, but must not add one.
    const bool last = children <= limit;
    const bool even = last ? found.spikes == 0 && children * found.peak <= limit : found.spikes < spikesForNextLevel;
    if (range.width() >= limit) {
      if (!even) bucket.rule = BySplitters;
      // Fitting a curve pays only for many keys, and for very many if a digit would do.
      const u32 many = limit / 4, veryMany = limit * limit / 4;  // children
      const bool pays = even ? found.peak > curvePeak && children * found.peak > veryMany : children > many;
      if (tryCurve && pays && !found.repeats && fitCurve(sort, bucket, range)) bucket.rule = ByCurve;
    }
    // The other rules' bins are only roughly even, so they aim at smaller buckets, which the scan joins.
    const float wanted = children * (bucket.rule == ByDigit ? found.peak : bucket.rule == ByCurve && !last ? curvePeak : roughPeak);
    bins = binsFor(last ? lesser<float>(wanted, limit) : wanted, limit);
    // A few bins past a power of two are not worth a further step of the search.
    if (const u32 fewer = 1u << (treeDepth(bins) - 1); bucket.rule == BySplitters && bins < fewer + fewer / 2) bins = fewer;
  }
  bucket.bins = u16(range.width() < limit ? range.width() + 1 : bins);
  bucket.digit = Digit::over(range, bucket.rule == ByCurve ? Spline::intervals : bucket.bins);
}

// chooseSplitters sorts a sample, and stores its splitters. It holds barriers.
PTXSORT_DEVICE void chooseSplitters(const Sort& sort, const Bucket& bucket) {
  auto& sorted = shared<SampleShared>().sorted;
  const u32 threads = greater(32u, 1u << treeDepth(bucket.bins));
  Ordinal sample[splitterItems] = {};
  if (threadIdx.x < threads) drawSample<1>(sort, bucket, sample, threads);
  sortAcross(sample, threads, sorted);
  unrolled<splitterItems>([&](int i) { sorted[i][threadIdx.x] = sample[i]; });
  __syncthreads();
  auto keyAt = [&](u32 rank) { return sorted[rank % splitterItems][rank / splitterItems]; };
  if (u32 bin = threadIdx.x; bin < bucket.bins) Table(sort, bucket).splitters()[bin] = splitterOf(bucket, bin, threads * splitterItems, keyAt);
}

// layOutBucket gives chunks and a table to a bucket that has its bins, and stores it at
// index in its level's list. It holds barriers.
PTXSORT_DEVICE void layOutBucket(const Sort& sort, u32 level, u32 index, Bucket& bucket, Division division) {
  Bucket& reserved = shared<SampleShared>().reserved;
  division.assign(bucket, index);
  __syncthreads();  // every thread has its copy of the bucket
  if (threadIdx.x == 0) reserved = Table::reserve(sort, level, index, bucket);
  __syncthreads();
  for (u32 chunk = threadIdx.x; chunk < reserved.chunks; chunk += partitionThreads) {
    const u64 begin = division.startOf(bucket, chunk), end = division.startOf(bucket, chunk + 1);
    sort.extents[reserved.firstChunk + chunk] = {bucket.begin + begin, u32(end - begin), index};
  }
  division.markShares(sort, bucket, index);
  const Table table(sort, reserved);
  for (u32 at = threadIdx.x; at < table.groups * table.bins; at += partitionThreads) table.ofGroup(0)[at] = 0;
}

// sampleBucket completes a bucket below the first level.
PTXSORT_DEVICE void sampleBucket(const Sort& sort, u32 level, u32 index) {
  Bucket bucket = sort.bucket(level, index);
  chooseBins(sort, level, bucket);
  layOutBucket(sort, level, index, bucket, Division(sort, level));
  if (bucket.rule == BySplitters) chooseSplitters(sort, shared<SampleShared>().reserved);
}

}  // namespace ptxsort::radix
