// Outside is a user's program in a module of its own. It sorts on the GPU or
// fails, unless its argument is cpu.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

//go:generate go tool gen-ptx -compare nachGröße

type hit struct {
	Größe float32
	ID    uint32
	Place int32 // in the input
}

func nachGröße(a, b hit) int {
	return cmp.Or(cmp.Compare(b.Größe, a.Größe), cmp.Compare(a.ID%100, b.ID%100))
}

func main() {
	backend, onGPU := module.GPU(0), !slices.Contains(os.Args, "cpu")
	if !onGPU {
		backend = module.CPU()
	}
	engine, err := module.Open(backend)
	if err != nil {
		log.Fatal(err)
	}
	hits := make([]hit, 200_000)
	for i := range hits {
		hits[i] = hit{float32(rand.IntN(100)), rand.Uint32(), int32(i)}
	}
	want := slices.SortedStableFunc(slices.Values(hits), nachGröße)
	if err := merge.Sort(context.Background(), hits, nachGrößeOrder, merge.On(engine)); err != nil {
		log.Fatal(err)
	}
	stats := engine.Stats()
	if !slices.Equal(hits, want) || onGPU && (stats.GPUCalls == 0 || stats.CPUCalls > 0) {
		log.Fatalf("a wrong order, or the wrong back end: %+v", stats)
	}
	fmt.Printf("sorted %d hits, with %d calls on the GPU\n", len(hits), stats.GPUCalls)
}
