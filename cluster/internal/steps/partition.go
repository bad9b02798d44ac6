package steps

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A partition is a share's rows in order: an Arrow stream for each range that has any,
// and then an entry for each range, little-endian.
type entry struct {
	Offset, Bytes, Rows int64
	Checksum            uint32 // CRC-32C
}

var (
	entryBytes = int64(binary.Size(entry{}))
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// partition sorts the splitters together with the share's rows, and so finds where each range begins.
func (a *attempt) partition(ctx context.Context) error {
	s, err := a.fetchShare(ctx, false)
	if err != nil {
		return err
	}
	defer s.copied.Close()
	schema, keys := withRank(s.table.Schema().Fields(), s.keys)
	splitters := a.objectPart(a.work(splitterObject, 0), func(batch arrow.RecordBatch) arrow.RecordBatch {
		columns := make([]arrow.Array, schema.NumFields())
		for i := range columns {
			columns[i] = array.MakeArrayOfNull(memory.DefaultAllocator, schema.Field(i).Type, int(batch.NumRows()))
		}
		for i, key := range keys {
			columns[key.ColumnIndex] = batch.Column(i)
		}
		return array.NewRecordBatch(schema, columns, batch.NumRows())
	})
	in, left, err := s.read(ctx, a.Memory, schema, []table.Part{splitters}, func(batch arrow.RecordBatch, position int64) arrow.RecordBatch {
		ranks := make([]int64, batch.NumRows())
		for i := range ranks {
			ranks[i] = 2*(position+int64(i)) + 1
		}
		return array.NewRecordBatch(schema, append(slices.Clip(batch.Columns()), rankColumn(ranks)), batch.NumRows())
	})
	if err != nil {
		return err
	}
	defer in.Release()
	sorted, err := arrowsort.SortStream(ctx, in, keys, a.streamOptions(left)...)
	if err != nil {
		return errors.Unwrap(err) // without the function's name
	}
	defer sorted.Release()
	s.copied.Close() // its room is needed no longer

	return a.create(ctx, a.work(partitionObject, a.Number), func(to io.Writer) error {
		w := &partitionWriter{to: to, schema: s.table.Schema()}
		if err := drain(sorted, w.add); err != nil {
			return err
		}
		if err := w.endRange(); err != nil {
			return err
		} else if len(w.index) != a.plan.Ranges {
			return fmt.Errorf("the splitters make %d ranges, and the plan has %d", len(w.index), a.plan.Ranges)
		}
		return binary.Write(to, binary.LittleEndian, w.index)
	})
}

type partitionWriter struct {
	to      io.Writer
	schema  *arrow.Schema // without the ranks
	index   []entry
	current entry
	stream  *ipc.Writer // nil until the current range has a row
}

// add takes sorted rows and splitters.
func (w *partitionWriter) add(batch arrow.RecordBatch) error {
	columns := w.schema.NumFields()
	rows, ranks := array.NewRecordBatch(w.schema, batch.Columns()[:columns], batch.NumRows()), batch.Column(columns).(*array.Int64).Int64Values()
	lo := 0
	for i, rank := range ranks {
		if rank%2 == 0 {
			if err := errors.Join(w.addRows(rows, lo, i), w.endRange()); err != nil {
				return err
			}
			lo = i + 1
		}
	}
	return w.addRows(rows, lo, len(ranks))
}

func (w *partitionWriter) addRows(rows arrow.RecordBatch, lo, hi int) error {
	if lo == hi {
		return nil
	}
	if w.stream == nil {
		w.stream = ipc.NewWriter(w, ipc.WithSchema(w.schema))
	}
	w.current.Rows += int64(hi - lo)
	return writeBatch(w.stream, rows, int64(lo), int64(hi))
}

func (w *partitionWriter) endRange() (err error) {
	if w.stream != nil {
		err = w.stream.Close()
	}
	w.index, w.current, w.stream = append(w.index, w.current), entry{Offset: w.current.Offset + w.current.Bytes}, nil
	return err
}

func (w *partitionWriter) Write(b []byte) (int, error) {
	w.current.Bytes, w.current.Checksum = w.current.Bytes+int64(len(b)), crc32.Update(w.current.Checksum, castagnoli, b)
	return w.to.Write(b)
}

// readRange gives emit the task's range of a partition that has so many bytes.
func (a *attempt) readRange(ctx context.Context, name string, size int64, emit func(arrow.RecordBatch) error) error {
	var e entry
	at := size - int64(len(workEnding)) - int64(a.plan.Ranges-a.Number)*entryBytes
	if err := binary.Read(io.NewSectionReader(a.output.ReaderAt(ctx, name), at, entryBytes), binary.LittleEndian, &e); err != nil || e.Rows == 0 {
		return err
	}
	r, err := a.output.NewRangeReader(ctx, name, e.Offset, e.Bytes, nil)
	if err != nil {
		return err
	}
	defer r.Close()
	sum := crc32.New(castagnoli)
	err = readStream(io.TeeReader(r, sum), func(batch arrow.RecordBatch) error {
		e.Rows -= batch.NumRows()
		return emit(batch)
	})
	if err == nil && (e.Rows != 0 || sum.Sum32() != e.Checksum) {
		return errors.New("it does not match its index")
	}
	return err
}
