// Every kind of parameter and constant that a launcher can carry.
#include <ptxsort/kernel.cuh>

namespace shapes {

enum class Sign : signed char { Minus = -1, Plus = 1 };
enum Colour { RED, DARK_GREEN };

struct Tagged { unsigned char tag; };
struct Cell { bool set; double weights[2][2]; short id; };
template <class T> struct Span { const T* data; unsigned count; };

struct alignas(16) Settings : Tagged {
  Sign sign;
  Cell cells[2];
  Colour colour;
  Span<int> extra;
};

}  // namespace shapes

// unpack writes out what it was given, so that a wrong offset shows.
extern "C" __global__ void __launch_bounds__(32)
unpack(signed char first, shapes::Settings settings, double* __restrict__ out, float type, unsigned short last) {
  if (threadIdx.x > 0) return;
  const shapes::Cell& cell = settings.cells[1];
  const double values[] = {
      double(first),   double(settings.tag),    double(int(settings.sign)), double(cell.set), cell.weights[1][0],
      double(cell.id), double(settings.colour), double(settings.extra.data[settings.extra.count - 1]),
      type,            double(last)};
  for (double value : values) *out++ = value;
}

// More than the 48 KiB that need no opting in.
constexpr int tile = PTXSORT_LARGE_SHARED ? 40000 : 15000;
constexpr int threads = PTXSORT_LARGE_SHARED ? 256 : 128;
struct Tile { int items[tile]; };

// reverse_tiles reverses each block's tile, and multiplies it by FACTOR.
extern "C" __global__ void __launch_bounds__(threads) reverse_tiles(int* items) {
  Tile& staged = ptxsort::shared<Tile>();
  items += blockIdx.x * tile;
  for (int i = threadIdx.x; i < tile; i += threads) staged.items[i] = items[i];
  __syncthreads();
  for (int i = threadIdx.x; i < tile; i += threads) items[i] = staged.items[tile - 1 - i] * FACTOR;
}

// number leaves its block size to the caller.
extern "C" __global__ void number(shapes::Cell* cells) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  cells[i] = {true, {}, short(i)};
}

PTXSORT_CONSTANT(reverse_tiles_shared, sizeof(Tile));
PTXSORT_CONSTANT(tile, tile);
PTXSORT_CONSTANT(below_factor, FACTOR - 3);
