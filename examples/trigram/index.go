package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// index says that file number files[i] holds trigrams[i].
type index struct {
	trigrams, files []uint32
}

// newIndex lists the trigram that starts at each byte of each file. Zeros pad
// the last two, so that a short text is found at the very end too.
func newIndex(files []file) index {
	n := 0
	for _, f := range files {
		n += len(f.content)
	}
	x := index{make([]uint32, 0, n), make([]uint32, 0, n)}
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
	until, err := sorted.Until(ctx, x.trigrams, sorted.On(engine))
	if err == nil && until < len(x.trigrams) {
		err = fmt.Errorf("pair %d is out of order", until)
	}
	return err
}

// candidates returns the numbers of the files that hold every trigram of text, in order.
func (x index) candidates(ctx context.Context, engine *module.Engine, text []byte) (candidates []uint32, err error) {
	// A text of one or two bytes stands for all the trigrams that start with it.
	var ranges []uint32
	for i := range max(len(text)-2, 1) {
		first := trigram(text[i:])
		ranges = append(ranges, first, first+1<<(8*max(3-len(text), 0)))
	}
	on := sorted.On(engine)
	bounds, err := sorted.LowerBound(ctx, x.trigrams, ranges, on)
	for i := 0; i < len(bounds) && err == nil; i += 2 {
		files := x.files[bounds[i]:bounds[i+1]]
		if i > 0 {
			candidates, err = sorted.Intersection(ctx, candidates, files, on)
			continue
		}
		files = slices.Clone(files) // those of several trigrams are not in order
		if err = radix.Sort(ctx, files, radix.On(engine)); err == nil {
			candidates, err = sorted.Unique(ctx, files, on)
		}
	}
	return candidates, err
}
