// Package sample writes rows like those of the Sort Benchmark: 100 bytes, of which the key is 10.
package sample

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/cluster/internal/store"
)

// A Row has its position in the input as the first 8 bytes of its payload.
type Row struct {
	Key     [10]byte `parquet:"key"`
	Payload [90]byte `parquet:"payload"`
}

// A Shape gives the key of the row at a position.
type Shape func(r *rand.Rand, position int) uint64

// Shapes are the shapes by name. In skewed, the k-th commonest key has a share near 1/k, and
// the first has a tenth of the rows beyond that.
var Shapes = map[string]Shape{
	"uniform": func(r *rand.Rand, _ int) uint64 { return r.Uint64() },
	"skewed": func(r *rand.Rand, _ int) uint64 {
		return uint64(math.Exp2(30*r.Float64()*float64(min(r.IntN(10), 1)))) * 0x9e3779b97f4a7c15
	},
	"equal":  func(*rand.Rand, int) uint64 { return 42 },
	"sorted": func(_ *rand.Rand, position int) uint64 { return uint64(position) },
}

// A Table is some files of equal length.
type Table struct {
	Shape                  Shape
	Files, Rows, GroupRows int // the rows are those of each file
}

// File returns the rows of the file with that number.
func (t Table) File(number int) []Row {
	r, rows := rand.New(rand.NewPCG(uint64(number), 1)), make([]Row, t.Rows)
	for i := range rows {
		row, position := &rows[i], number*t.Rows+i
		key := t.Shape(r, position)
		binary.BigEndian.PutUint64(row.Key[:], key)
		binary.BigEndian.PutUint16(row.Key[8:], uint16(key>>24))
		for at := len(row.Payload) - 8; at > 0; at -= 8 {
			binary.BigEndian.PutUint64(row.Payload[at:], r.Uint64())
		}
		binary.BigEndian.PutUint64(row.Payload[:], uint64(position))
	}
	return rows
}

// Write puts the files in the folder of a URL, in Snappy.
func (t Table) Write(ctx context.Context, url string) error {
	u, err := store.Parse(url)
	if err != nil {
		return err
	}
	folder, err := store.Open(ctx, *u, true)
	if err != nil {
		return err
	}
	defer folder.Close()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range t.Files {
		group.Go(func() error {
			return folder.Create(ctx, Name(i), "PAR1", 0, func(w io.Writer) error {
				return parquet.Write(w, t.File(i), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(int64(t.GroupRows)))
			})
		})
	}
	return group.Wait()
}

// Name returns the name of a table's file.
func Name(number int) string { return fmt.Sprintf("%05d.parquet", number) }
