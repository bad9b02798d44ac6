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
constexpr int tileThreads = 128;
constexpr int tileItems = tilePositions / tileThreads;
constexpr int scanThreads = 1024;

// A tally has open rows in its low half, and open groups in its high half.
using Tally = u64;

PTXSORT_DEVICE Tally tallyOf(u32 open, u32 heads) { return Tally(__popc(open & heads)) << 32 | __popc(open); }

// Again says which of a round's ties its keys leave undecided, by their lowest bit.
enum class Again : u32 { None, Even, Odd, All };

// Totals are what the host plans a round from.
struct Totals {
  Tally open;
  u32 innerTiles;  // those that lie wholly within a group
  u32 bits;        // that the fields of some columns of numbers need
};

struct Groups {
  u32* order;     // the row at each position
  u32* heads;     // whether a position begins a group; all past the end do, for a word beyond the last tile
  u32* open;      // whether it takes part in the next round
  Tally* before;  // each tile, and then the end
  Totals* totals;
  Again* again;

  u64* keys;     // by slot
  u32* rows;     // by slot; in the first round, order itself
  u32* offsets;  // each open group's first slot, and then the number of slots

  u32 count, tiles;
  u32 rowBits;  // if not 0, the keys leave room for the rows in so many low bits, and are sorted alone

  PTXSORT_DEVICE bool firstRound() const { return rows == order; }
  PTXSORT_DEVICE u32 rowAt(u32 position) const { return firstRound() ? position : order[position]; }

  PTXSORT_DEVICE void put(u32 slot, u64 key, u32 row) const {
    if (rowBits) keys[slot] = key << rowBits | row;
    else keys[slot] = key, rows[slot] = row;
  }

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
  u32 slot, group;  // the word's first open position's, and the number of groups before it

  PTXSORT_DEVICE explicit Tile(const Groups& g) {
    open = g.open[blockIdx.x * 32 + laneIndex()], heads = g.heads[blockIdx.x * 32 + laneIndex()];
    const Tally before = g.before[blockIdx.x];
    const u32 own = __popc(open & heads) << 16 | __popc(open), within = warpInclusiveSum(own) - own;
    slot = u32(before) + (within & 0xffff), group = u32(before >> 32) + (within >> 16);
  }

  PTXSORT_DEVICE bool anyOpen() const { return __any_sync(allLanes, open != 0); }

  // member returns one of the thread's tileItems positions. The warp's make up one word.
  PTXSORT_DEVICE Member member(int item) const {
    const u32 word = warpIndex() * tileItems + item, own = 1u << laneIndex(), through = own | (own - 1);
    const auto ofWord = [&](u32 x) { return __shfl_sync(allLanes, x, word); };
    const u32 o = ofWord(open), h = ofWord(heads);
    return {blockIdx.x * tilePositions + word * 32 + laneIndex(), ofWord(slot) + __popc(o & through) - 1,
            ofWord(group) + __popc(o & h & through) - 1, (o & own) != 0, (h & own) != 0};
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
  constexpr int vt = 8;
  Tally total = 0;
  u32 inner = 0;
  for (u32 base = 0; base <= g.tiles; base += scanThreads * vt) {
    const u32 first = base + threadIdx.x * vt;
    Tally own[vt], sum = 0;
    unrolled<vt>([&](int i) { sum += own[i] = first + i < g.tiles ? g.before[first + i] : 0; });
    sum = total + scan.exclusiveSum(sum);
    unrolled<vt>([&](int i) {
      if (first + i <= g.tiles) g.before[first + i] = sum;
      sum += own[i], inner += own[i] == tilePositions;
    });
    total += scan.sumOfWarps(scanThreads / 32);
    __syncthreads();
  }
  scan.exclusiveSum(inner);
  inner = scan.sumOfWarps(scanThreads / 32);
  if (threadIdx.x == 0) g.totals->open = total, g.totals->innerTiles = inner;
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
  const Tile tile(g);
  if (!tile.anyOpen()) return;
  unrolled<tileItems>([&](int i) {
    if (const Member m = tile.member(i); m.open && m.head && m.group < to.room) to.offsets.set(m.group, m.slot);
  });
}

// settleGroups follows the sort of a round. The next tile's first head may be read before or
// after it is set: it is set only where the keys differ, which is tested too.
PTXSORT_DEVICE void settleGroups(const Groups& g) {
  const Tile tile(g);
  const u32 again = u32(*g.again), tails = __funnelshift_r(tile.heads, g.heads[blockIdx.x * 32 + laneIndex() + 1], 1);
  if (!tile.anyOpen()) return;
  u64 keys[tileItems];
  u32 slots[tileItems], rows[tileItems];
  unrolled<tileItems>([&](int i) {
    const Member m = tile.member(i);
    slots[i] = m.open ? m.slot : 0, keys[i] = g.keys[slots[i]];
    rows[i] = g.rowBits || g.firstRound() ? 0 : g.rows[slots[i]];
  });
  __syncthreads();  // all warps have their copy of the tile
  unrolled<tileItems>([&](int i) {
    const Member m = tile.member(i);
    const auto differs = [&](u32 slot) { return (keys[i] ^ g.keys[slot]) >> g.rowBits != 0; };
    const bool last = __shfl_sync(allLanes, tails, m.position / 32 % 32) >> laneIndex() & 1;
    const bool head = m.head || (m.open && differs(slots[i] - 1));
    const bool open = m.open && again >> keys[i] % 2 & 1 && !(head && (last || differs(slots[i] + 1)));
    if (m.open && g.rowBits) g.order[m.position] = keys[i] & ((u64(1) << g.rowBits) - 1);
    else if (m.open && !g.firstRound()) g.order[m.position] = rows[i];
    const u32 heads = __ballot_sync(allLanes, head), opens = __ballot_sync(allLanes, open);
    if (laneIndex() == 0) g.heads[m.position / 32] = heads, g.open[m.position / 32] = opens;
  });
}

// isNull reads a validity bitmap, which may be absent.
PTXSORT_DEVICE bool isNull(const u8* valid, u32 row) { return valid && !(valid[row / 8] >> row % 8 & 1); }

}  // namespace ptxsort::columns
