package arrowsort_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/arrowsort"
)

// newWords returns a chunk of 100 words that no other chunk has, and that lie
// between those of all the others.
func newWords(typ arrow.DataType, chunk int) arrow.Array {
	b := array.NewBuilder(memory.DefaultAllocator, typ)
	for i := range 100 {
		if err := b.AppendValueFromString(fmt.Sprintf("word %03d of chunk %05d", i, chunk)); err != nil {
			panic(err)
		}
	}
	return b.NewArray()
}

func narrowWords(chunk int) arrow.Array {
	return newWords(dictionaryOf(primitive.Int8, text.String), chunk)
}

// The result is cut into about as many chunks as the input has. None of those may
// cost as much as the whole column, which the bytes allocated would show.
func TestOverflowingDictionariesCostLinearly(t *testing.T) {
	beside := func(typ arrow.DataType) func(int) arrow.Array {
		return func(chunk int) arrow.Array {
			both, err := array.NewStructArray([]arrow.Array{newWords(typ, chunk), narrowWords(chunk)}, []string{"other", "narrow"})
			require.NoError(t, err)
			return both
		}
	}
	for name, chunkOf := range map[string]func(int) arrow.Array{
		"alone":                    narrowWords,
		"beside views":             beside(text.StringView),
		"beside a wide dictionary": beside(dictionaryOf(primitive.Int32, text.String)),
	} {
		allocated := func(chunks int) float64 {
			var keys, values []arrow.Array
			for chunk := range chunks {
				keys, values = append(keys, narrowWords(chunk)), append(values, chunkOf(chunk))
			}
			var order []uint64
			for i := range 100 * chunks {
				order = append(order, uint64(i%chunks*100+i/chunks))
			}
			table := maker{t: t}.table(arrow.NewChunked(keys[0].DataType(), keys), arrow.NewChunked(values[0].DataType(), values))

			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			sorted, err := arrowsort.SortTable(t.Context(), table, []compute.SortKey{{}})
			runtime.ReadMemStats(&after)
			require.NoError(t, err)
			sameRows(t, keys, order, sorted.Column(0).Data().Chunks()...)
			sameRows(t, values, order, sorted.Column(1).Data().Chunks()...)
			return float64(after.TotalAlloc-before.TotalAlloc) / float64(chunks)
		}
		assert.Less(t, allocated(128), 2*allocated(16), name)
	}
}

func BenchmarkOverflowingDictionaries(b *testing.B) {
	for _, rows := range []int{5_000, 40_000} {
		var chunks []arrow.Array
		for chunk := range rows / 100 {
			chunks = append(chunks, narrowWords(chunk))
		}
		values := arrow.NewChunked(chunks[0].DataType(), chunks)
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				sorted, err := arrowsort.SortChunked(b.Context(), values, compute.SortKey{})
				require.NoError(b, err)
				sorted.Release()
			}
		})
	}
}
