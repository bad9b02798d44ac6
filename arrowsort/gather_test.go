package arrowsort

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
)

func BenchmarkGather(b *testing.B) {
	const n = 1 << 23
	r := rand.New(rand.NewPCG(1, 2))
	rows := make([]uint64, n)
	for i, row := range r.Perm(n) {
		rows[i] = uint64(row)
	}
	numbers, nullable := array.NewInt64Builder(memory.DefaultAllocator), array.NewInt64Builder(memory.DefaultAllocator)
	digests := array.NewFixedSizeBinaryBuilder(memory.DefaultAllocator, &arrow.FixedSizeBinaryType{ByteWidth: 16})
	words, urls := array.NewStringBuilder(memory.DefaultAllocator), array.NewStringBuilder(memory.DefaultAllocator)
	letters := string(make([]byte, 64))
	for i := range int64(n) {
		numbers.Append(i)
		nullable.AppendValues([]int64{i}, []bool{r.IntN(20) > 0})
		digests.Append([]byte(letters[:16]))
		words.Append(letters[:4+r.IntN(16)])
		urls.Append(letters[:25+r.IntN(30)])
	}
	for i, builder := range []array.Builder{numbers, nullable, digests, words, urls} {
		whole := builder.NewArray()
		for _, chunks := range []int64{1, 100} {
			var arrays []arrow.Array
			for k := range chunks {
				arrays = append(arrays, array.NewSlice(whole, k*n/chunks, (k+1)*n/chunks))
			}
			b.Run(fmt.Sprintf("%s/chunks=%d", []string{"int64", "nullable", "digests", "words", "urls"}[i], chunks), func(b *testing.B) {
				for b.Loop() {
					copied, err := gatherChunks(b.Context(), newColumn(whole.DataType(), arrays, n), rows)
					require.NoError(b, err)
					release(copied)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/row")
			})
		}
	}
}
