package files

import (
	"cmp"
	"context"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/semaphore"

	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/pipeline"
)

// DefaultGroupRows is the rows of a row group, where no input says how many.
const DefaultGroupRows = 1 << 17

// An Encoding says how sorted rows become the blocks of a file: its row groups, or its
// record batches. They are cut into groups, many of which are encoded at once.
type Encoding[B pipeline.Value] struct {
	GroupRows int
	Copies    int // of a group that encoding it holds
	Encode    func(ctx context.Context, batches []arrow.RecordBatch, emit func(B) error) error
}

// ParquetEncoding encodes a table's rows as row groups, for a call with so many inputs and so much memory.
func ParquetEncoding(t *parquetio.Table, inputs, memory int) Encoding[*parquetio.Group] {
	rows, encoders := t.GroupRows(), Encoders(memory)
	if inputs > 1 { // small files are to make a larger one
		rows = max(rows, DefaultGroupRows)
	}
	return Encoding[*parquetio.Group]{rows, 2, func(ctx context.Context, batches []arrow.RecordBatch, emit func(*parquetio.Group) error) error {
		group, err := t.Encode(ctx, batches, encoders)
		if err != nil {
			return err
		}
		return emit(group)
	}}
}

// Encoders returns a place for each chunk of Parquet that may be encoded at once.
func Encoders(memory int) chan struct{} {
	return make(chan struct{}, max(1, min(memory/8/parquetio.EncoderBytes, 2*runtime.GOMAXPROCS(0))))
}

// A Source gives every batch of some rows to take.
type Source func(take func(arrow.RecordBatch) error) error

// Run gives the blocks to write, in order. It takes a fifth of a call's memory. If
// blockBytes is not 0, no group has more.
func (e Encoding[B]) Run(ctx context.Context, sorted Source, memory, blockBytes int, write func(B) error) error {
	// With little memory, groups are cut short so that a few are at work.
	const leastWorkers, maxGroupBytes = 3, 512 << 20
	memory = memory / 5 / e.Copies
	groupBytes := min(memory/(leastWorkers+1), cmp.Or(blockBytes, maxGroupBytes), maxGroupBytes)
	groups := semaphore.NewWeighted(int64(memory))
	return pipeline.Start(ctx, runtime.GOMAXPROCS(0)+2, 0, func(ctx context.Context, start func(pipeline.Task[B]) error) error {
		return cut(sorted, e.GroupRows, groupBytes, func(batches []arrow.RecordBatch, bytes int) error {
			weight := int64(min(bytes, memory))
			if err := groups.Acquire(ctx, weight); err != nil {
				return err
			}
			return start(func(ctx context.Context, emit func(B) error) error {
				defer groups.Release(weight)
				return e.Encode(ctx, batches, emit)
			})
		})
	}).Each(write)
}

// cut gives the rows away in groups, each of which ends at either limit.
func cut(sorted Source, groupRows, groupBytes int, take func(batches []arrow.RecordBatch, bytes int) error) error {
	var group []arrow.RecordBatch
	var rows, bytes int
	err := sorted(func(batch arrow.RecordBatch) error {
		total := int(batch.NumRows())
		rowBytes := arrowio.Bytes(batch)/total + 1
		for lo := 0; lo < total; {
			n := min(total-lo, groupRows-rows, (groupBytes-bytes)/rowBytes+1)
			group = append(group, batch.NewSlice(int64(lo), int64(lo+n)))
			if lo, rows, bytes = lo+n, rows+n, bytes+n*rowBytes; rows == groupRows || bytes >= groupBytes {
				if err := take(group, bytes); err != nil {
					return err
				}
				group, rows, bytes = nil, 0, 0
			}
		}
		return nil
	})
	if err != nil || rows == 0 {
		return err
	}
	return take(group, bytes)
}
