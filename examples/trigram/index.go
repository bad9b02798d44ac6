package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// index says that file number files[i] holds trigrams[i].
type index struct {
	trigrams, files []uint32
	fileCount       int
}

// newIndex lists the trigram that starts at each byte of each file. Zeros pad
// the last two, so that a short text is found at the very end too.
func newIndex(files []file) index {
	n := 0
	for _, f := range files {
		n += len(f.content)
	}
	x := index{make([]uint32, 0, n), make([]uint32, 0, n), len(files)}
	for number, f := range files {
		for i := range f.content {
			x.trigrams = append(x.trigrams, trigram(f.content[i:]))
			x.files = append(x.files, uint32(number))
		}
	}
	return x
}

// trigram packs the first three bytes of text, the first one highest.
func trigram(text []byte) uint32 {
	var b [3]byte
	copy(b[:], text)
	return uint32(b[0])<<16 | uint32(b[1])<<8 | uint32(b[2])
}

// sort orders the pairs by trigram. The sort is stable, so that each trigram's
// files stay in order.
func (x index) sort(ctx context.Context, engine *module.Engine) error {
	if err := radix.SortPairs(ctx, x.trigrams, x.files, radix.Bits(0, 24), radix.On(engine)); err != nil {
		return err
	}
	pair := func(i int) uint64 { return uint64(x.trigrams[i])<<32 | uint64(x.files[i]) }
	for i := 1; i < len(x.trigrams); i++ {
		if pair(i-1) > pair(i) {
			return fmt.Errorf("pair %d is out of order", i)
		}
	}
	return nil
}

// candidates reports, for each file, whether it holds every trigram of text.
func (x index) candidates(text []byte) []bool {
	trigrams := max(len(text)-2, 1)
	held := make([]int, x.fileCount) // how many of them, from the first, a file holds
	for i := range trigrams {
		for _, number := range x.filesWith(text[i:min(i+3, len(text))]) {
			if held[number] == i {
				held[number]++
			}
		}
	}
	candidates := make([]bool, x.fileCount)
	for number := range candidates {
		candidates[number] = held[number] == trigrams
	}
	return candidates
}

// filesWith returns the files of all pairs whose trigram starts with prefix,
// which has one to three bytes.
func (x index) filesWith(prefix []byte) []uint32 {
	first := trigram(prefix)
	lo, _ := slices.BinarySearch(x.trigrams, first)
	hi, _ := slices.BinarySearch(x.trigrams, first+1<<(8*(3-len(prefix))))
	return x.files[lo:hi]
}
