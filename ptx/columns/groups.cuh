// The state of a sort by columns, and the kernels that need no keys.
//
// The rows are sorted in rounds. Those that have tied in every round so far lie together
// in the order, as a group. A round gives each row of the open groups a 64-bit key, and a
// slot in a dense list. The segmented sort orders each group's slots, and settle writes
// the rows back and splits the groups. Two bitmaps over the order's positions say where
// groups begin and which are open, so a round costs little beyond its open rows.
#pragma once
#include "../block/scan.cuh"
#include "../common/integers.cuh"

namespace ptxsort::columns {

// A tile is the positions of one word of a bitmap for each lane of a warp.
constexpr int tilePositions = 32 * 32;
constexpr int tileThreads = 256;
constexpr int tileItems = tilePositions / tileThreads;
constexpr int scanThreads = 1024;

// A tally has open rows in its low half, and open groups in its high half.
using Tally = u64;

PTXSORT_DEVICE Tally tallyOf(u32 open, u32 heads) { return Tally(__popc(open & heads)) << 32 | __popc(open); }

// Again says which of a round's ties its keys leave undecided, by their lowest bit.
enum class Again : u32 { None, Even, Odd, All };

struct Groups {
  u32* order;     // the row at each position
  u32* heads;     // whether a position begins a group; all past the end do, for a word beyond the last tile
  u32* open;      // whether it takes part in the next round
  Tally* before;  // each tile, and then the end
  Again* again;

  u64* keys;     // by slot
  u32* rows;     // by slot; in the first round, order itself
  u32* offsets;  // each open group's first slot, and then the number of slots

  u32 count, tiles;

  PTXSORT_DEVICE bool firstRound() const { return rows == order; }
  PTXSORT_DEVICE u32 rowAt(u32 position) const { return firstRound() ? position : order[position]; }
  PTXSORT_DEVICE bool isHead(u64 position) const { return heads[position / 32] >> position % 32 & 1; }
  PTXSORT_DEVICE bool anyOpen(u32 tile) const { return before[tile] != before[tile + 1]; }

  // within returns the bits of a word whose positions hold a row.
  PTXSORT_DEVICE u32 within(u32 word) const {
    return word < count / 32 ? ~0u : word == count / 32 ? (1u << count % 32) - 1 : 0;
  }
};

// A Member is a thread's position. Its slot and group count only if it is open.
struct Member {
  u32 position, slot, group;
  bool open, head;
};

// Tile is a block's tile, of which each warp has a whole copy: a word in each lane.
struct Tile {
  u32 open, heads;
  Tally before;

  PTXSORT_DEVICE explicit Tile(const Groups& g) {
    open = g.open[blockIdx.x * 32 + laneIndex()], heads = g.heads[blockIdx.x * 32 + laneIndex()];
    const Tally own = tallyOf(open, heads);
    before = g.before[blockIdx.x] + warpInclusiveSum(own) - own;
  }

  // member returns one of the thread's tileItems positions. The warp's make up one word.
  PTXSORT_DEVICE Member member(int item) const {
    const u32 word = warpIndex() * tileItems + item, own = 1u << laneIndex();
    const u32 o = __shfl_sync(allLanes, open, word), h = __shfl_sync(allLanes, heads, word);
    const Tally through = __shfl_sync(allLanes, before, word) + tallyOf(o & (own | (own - 1)), h);
    return {blockIdx.x * tilePositions + word * 32 + laneIndex(), u32(through) - 1, u32(through >> 32) - 1, (o & own) != 0, (h & own) != 0};
  }
};

// beginGroups makes all rows one open group. It needs a thread for each word, and one more.
PTXSORT_DEVICE void beginGroups(const Groups& g) {
  const u32 word = blockIdx.x * blockDim.x + threadIdx.x, tile = word / 32;
  if (word > g.tiles * 32) return;
  g.heads[word] = ~g.within(word) | (word == 0);
  if (tile < g.tiles) g.open[word] = g.within(word);
  if (word % 32 == 0) g.before[tile] = Tally(tile > 0) << 32 | lesser<u64>(u64(tile) * tilePositions, g.count);
  if (word == 0) g.offsets[0] = 0, g.offsets[1] = g.count;
}

// Opening says which groups the next round takes.
enum class Opening : u32 {
  Undecided,  // those that the last round left open
  Tied,       // all of more than one row, for the next column
  Every,
};

// openGroups opens them, and leaves each tile's own tally in before. It needs a thread for each word.
PTXSORT_DEVICE void openGroups(const Groups& g, Opening opening) {
  const u32 word = blockIdx.x * blockDim.x + threadIdx.x;
  if (word >= g.tiles * 32) return;
  const u32 heads = g.heads[word], tails = __funnelshift_r(heads, g.heads[word + 1], 1);
  const u32 open = opening == Opening::Undecided ? g.open[word] : opening == Opening::Tied ? ~(heads & tails) : g.within(word);
  g.open[word] = open;
  const Tally tally = warpSum(tallyOf(open, heads));
  if (laneIndex() == 0) g.before[word / 32] = tally;
}

// scanTiles turns the tiles' own tallies into those before them, in one block.
PTXSORT_DEVICE void scanTiles(const Groups& g, BlockScan<Tally>& scan) {
  constexpr int vt = 4;
  Tally total = 0;
  for (u32 base = 0; base <= g.tiles; base += scanThreads * vt) {
    const u32 first = base + threadIdx.x * vt;
    Tally own[vt], sum = 0;
    unrolled<vt>([&](int i) { sum += own[i] = first + i < g.tiles ? g.before[first + i] : 0; });
    sum = total + scan.exclusiveSum(sum);
    unrolled<vt>([&](int i) {
      if (first + i <= g.tiles) g.before[first + i] = sum;
      sum += own[i];
    });
    total += scan.sumOfWarps(scanThreads / 32);
    __syncthreads();
  }
}

// Listing says where the offsets of the open groups go.
struct Listing {
  Integers offsets;
  u64 room;        // those that no group needs repeat the last
  Integers count;  // of the groups; may be null
  u64* errorFlag;  // gets the room that was needed, if there is less; may be null
};

PTXSORT_DEVICE void listGroups(const Groups& g, const Listing& to) {
  const u64 slots = u32(g.before[g.tiles]), groups = g.before[g.tiles] >> 32;
  const u64 thread = u64(blockIdx.x) * tileThreads + threadIdx.x;
  for (u64 i = groups + thread; i < to.room; i += u64(gridDim.x) * tileThreads) to.offsets.set(i, slots);
  if (thread == 0 && to.count.at) to.count.set(0, groups);
  if (thread == 0 && to.errorFlag && groups >= to.room) *to.errorFlag = groups + 1;
  if (!g.anyOpen(blockIdx.x)) return;
  const Tile tile(g);
  unrolled<tileItems>([&](int i) {
    if (const Member m = tile.member(i); m.open && m.head && m.group < to.room) to.offsets.set(m.group, m.slot);
  });
}

// settleGroups follows the sort of a round. The next word's first head may be read before or
// after it is set: it is set only where the keys differ, which is tested too.
PTXSORT_DEVICE void settleGroups(const Groups& g) {
  if (!g.anyOpen(blockIdx.x)) return;
  const Tile tile(g);
  const u32 again = u32(*g.again);
  bool head[tileItems], open[tileItems];
  unrolled<tileItems>([&](int i) {
    const Member m = tile.member(i);
    head[i] = m.head, open[i] = false;
    if (!m.open) return;
    const u64 key = g.keys[m.slot];
    const bool last = g.isHead(m.position + u64(1));
    const u64 previous = g.keys[m.slot - !m.head], next = g.keys[m.slot + !last];
    head[i] = m.head || previous != key;
    open[i] = !(head[i] && (last || next != key)) && again >> key % 2 & 1;
    if (!g.firstRound()) g.order[m.position] = g.rows[m.slot];
  });
  __syncthreads();  // all warps have their copy of the tile
  unrolled<tileItems>([&](int i) {
    const u32 word = blockIdx.x * 32 + warpIndex() * tileItems + i;
    const u32 heads = __ballot_sync(allLanes, head[i]), opens = __ballot_sync(allLanes, open[i]);
    if (laneIndex() == 0) g.heads[word] = heads, g.open[word] = opens;
  });
}

// isNull reads a validity bitmap, which may be absent.
PTXSORT_DEVICE bool isNull(const u8* valid, u32 row) { return valid && !(valid[row / 8] >> row % 8 & 1); }

}  // namespace ptxsort::columns
