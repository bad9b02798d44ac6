package main

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"unsafe"
)

// shards is how many goroutines make an input. It is fixed, so that every machine makes the same.
const shards = 32

func eachShard(n int, seed uint64, work func(r *rand.Rand, shard, lo, hi int)) {
	var group sync.WaitGroup
	for shard := range shards {
		group.Go(func() { work(rand.New(rand.NewPCG(uint64(shard), seed)), shard, n*shard/shards, n*(shard+1)/shards) })
	}
	group.Wait()
}

// generate draws numbers of its own for each type, so that a table's columns are independent.
func generate[T any](n int, element func(r *rand.Rand, i int) T) []T {
	elements := make([]T, n)
	eachShard(n, uint64(reflect.TypeFor[T]().Kind()), func(r *rand.Rand, _, lo, hi int) {
		for i := lo; i < hi; i++ {
			elements[i] = element(r, i)
		}
	})
	return elements
}

// A speller appends the string of row i.
type speller func(r *rand.Rand, i int, to []byte) []byte

// spellers holds the shapes of text that README.md describes.
var spellers = map[string]speller{
	"words": func(r *rand.Rand, _ int, to []byte) []byte { return letters(r.Uint64(), 8+r.IntN(17), to) },
	"prefixed": func(r *rand.Rand, _ int, to []byte) []byte {
		return letters(r.Uint64(), 8+r.IntN(17), letters(1+r.Uint64N(1024), 36, letters(0, 12, to)))
	},
	"urls": func(r *rand.Rand, _ int, to []byte) []byte {
		to = strconv.AppendInt(append(to, "https://site"...), int64(math.Exp2(10*r.Float64())), 10)
		to = append(append(to, ".example"...), []string{"/articles/", "/images/", "/products/", "/users/"}[r.IntN(4)]...)
		return strconv.AppendInt(to, r.Int64N(1e9), 10)
	},
	"names": func(r *rand.Rand, _ int, to []byte) []byte {
		name := uint64(math.Exp2(20 * r.Float64()))
		return letters(name, 3+int(name%20), to)
	},
	"paths": func(r *rand.Rand, _ int, to []byte) []byte {
		for range 2 + r.IntN(7) {
			folder := r.Uint64N(1 + r.Uint64N(12))
			to = append(letters(folder, 3+int(folder), to), '/')
		}
		return to
	},
	"outsize": func(r *rand.Rand, i int, to []byte) []byte {
		if i%100_000 == 0 && i < 800_000 {
			return letters(r.Uint64N(3), 4, letters(0, 1<<21, to))
		}
		return letters(r.Uint64(), 8+r.IntN(17), to)
	},
}

// letters appends n of them, which depend only on the seed.
func letters(seed uint64, n int, to []byte) []byte {
	var source rand.PCG
	source.Seed(seed, 1)
	for range n {
		to = append(to, byte('a'+source.Uint64()%26))
	}
	return to
}

// A text is a column of strings, in Arrow's layout.
type text struct {
	offsets []int64
	bytes   []byte
}

func makeText(n int, spell speller) text {
	var parts [shards][]byte
	t := text{offsets: make([]int64, n+1)}
	eachShard(n, 0, func(r *rand.Rand, shard, lo, hi int) {
		var part []byte
		for i := lo; i < hi; i++ {
			before := len(part)
			part = spell(r, i, part)
			t.offsets[i+1] = int64(len(part) - before)
		}
		parts[shard] = part
	})
	for i := range n {
		t.offsets[i+1] += t.offsets[i]
	}
	t.bytes = slices.Concat(parts[:]...)
	return t
}

func (t text) at(i int) string {
	return unsafe.String(unsafe.SliceData(t.bytes), len(t.bytes))[t.offsets[i]:t.offsets[i+1]]
}
