// Signatures at the edge of what Go can spell. The kernels named bad_* are refused.
struct Empty {};
struct OnEmpty : Empty { int a; };
template <class T> struct Pair { T a, b; };
template <class T> struct Outer { struct Inner { T x; }; };
typedef struct { int x_y, xY, _1; struct { char c; } unnamed; } Clashing;
struct Node { Node* next; };
struct Opaque;
union Union { int i; float f; };
struct Bits { int low : 3; };
struct __attribute__((packed)) Packed { char c; int i; };
struct Virtual { __device__ virtual int f() { return 1; } };
struct HoldsUnion { Union u; };

namespace other { __device__ __noinline__ int none(int a) { return a; } }

extern "C" {
__global__ void none() { other::none(1); }
__global__ void names(int stream, int k, int, int func, int uint32, int types_pair, int a_b, int aB, int nil) {}
__global__ void structs(Empty, OnEmpty, Pair<int>, Pair<double>, Outer<char>::Inner, Clashing, float4) {}
__global__ void pointers(void* a, Union* b, Opaque* c, Node* d, const float* const* e, volatile bool* f) { d->next = d, b->i = 1; }

__global__ void bad_union(HoldsUnion x) {}
__global__ void bad_bits(Bits x) {}
__global__ void bad_packed(Packed x) {}
__global__ void bad_virtual(Virtual x) {}
__global__ void bad_wide(__int128 x) {}
__global__ void bad_reference(int& x) {}
}
