// Gen-simd writes the assembly of package internal/cpu/simd, with avo. It is a module
// of its own, so that programs which sort do not depend on avo.
//
// Each kernel is written once, against a [target]: an instruction set and a key width.
// Keys are unsigned. The sorting networks are in network.go, the partition in
// split.go, and the kernels that make one pass over whole vectors in passes.go.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	ConstraintExpr("!purego")
	for _, t := range []target{
		{avx512{4}, "AVX512x32", 4, []int{2, 4, 8, 12, 16, 24, 32}},
		{avx512{8}, "AVX512x64", 8, []int{2, 4, 8, 12, 16, 24}},
		{avx2{4}, "AVX2x32", 4, []int{2, 4, 8, 12, 16, 24}},
		{avx2{8}, "AVX2x64", 8, []int{2, 4, 8, 12, 16}},
	} {
		t.network()
		t.split()
		t.span()
		t.toRanks()
		t.toKeys()
		t.descent()
		t.find()
		t.special()
		t.join(4)
		t.join(8)
	}
	Generate()
}
