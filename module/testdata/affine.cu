// The twin of affine.ptx. Its parameters need padding between them, and none after.
struct Scale {
  unsigned shift;
  unsigned long long mul;
};

extern "C" __global__ void affine(unsigned long long* data, unsigned char add, Scale scale, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = (data[i] + scale.shift) * scale.mul + add;
}
