package arrowio

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// What files and streams begin with.
const (
	FileMagic   = "ARROW1"
	StreamMagic = "\xff\xff\xff\xff"
)

// An Input is a file or a stream.
type Input struct {
	layout
	schema *arrow.Schema
	parts  []table.Part // with the batches as they are stored
	held   int          // the bytes of a file's dictionaries
	codec  atomic.Int64 // of any batch so far

	room  int // the most memory that a batch may take
	warn  func(string) error
	noted sync.Once
}

// note takes in what a message says of the input.
func (in *Input) note(h header) (err error) {
	in.codec.CompareAndSwap(int64(Uncompressed), int64(h.codec))
	if h.annotated {
		in.noted.Do(func() { err = in.warn("the metadata of its batches or footer is left out") })
	}
	return err
}

func (in *Input) fits(bytes int) error {
	if bytes > in.room {
		return &budget.TooSmall{For: "a record batch", Need: bytes}
	}
	return nil
}

// OpenFile reads the metadata of a file, whose batches may take so much memory each.
func OpenFile(r io.ReaderAt, size int64, room int, warn func(string) error) (_ *Input, err error) {
	defer table.Recover(&err)
	in := &Input{room: room, warn: warn}
	offsets, annotated, err := in.readFooter(r, size)
	if err != nil {
		return nil, err
	}
	largest := 0
	for _, offset := range offsets {
		message := io.NewSectionReader(r, offset, size-offset)
		h, err := in.readHeader(message)
		if err != nil {
			return nil, table.Damage(err)
		}
		at, _ := message.Seek(0, io.SeekCurrent)
		bytes, err := h.decodedBytes(io.NewSectionReader(message, at, int64(h.body)))
		if err != nil {
			return nil, err
		}
		if h.annotated = h.annotated || annotated; h.dictionary {
			in.held += bytes
		} else {
			in.parts, largest = append(in.parts, table.Part{Rows: h.rows, Hold: bytes}), max(largest, bytes)
		}
		if err := in.note(h); err != nil {
			return nil, err
		}
	}
	if err := in.fits(in.held + largest); err != nil && in.held > 0 { // these are read before anything is planned
		return nil, err
	}
	file, err := ipc.NewFileReader(io.NewSectionReader(r, 0, size), ipc.WithBodySizeLimit(size), ipc.WithAllocator(memory.NewGoAllocator()))
	if err != nil {
		return nil, table.Damage(err)
	}
	if in.schema = file.Schema(); file.NumRecords() != len(in.parts) {
		return nil, table.Damagedf("its footer takes a dictionary for a batch")
	}
	var turns sync.Mutex
	batchAt := func(i int) (arrow.RecordBatch, error) {
		if len(in.dictionaries) > 0 { // arrow-go looks them up with one hasher for all goroutines
			turns.Lock()
			defer turns.Unlock()
		}
		return file.RecordBatchAt(i)
	}
	for i := range in.parts {
		in.parts[i].Read = func(_ context.Context, _ int, emit func(arrow.RecordBatch) error) error {
			batch, err := batchAt(i)
			if err != nil {
				return table.Damage(err)
			}
			return emit(batch)
		}
	}
	return in, nil
}

// OpenStream is [OpenFile] for a stream.
func OpenStream(r *bufio.Reader, room int, warn func(string) error) (*Input, error) {
	in := &Input{room: room, warn: warn}
	stream, err := ipc.NewReaderFromMessageReader(&messages{in, r}, ipc.WithAllocator(memory.NewGoAllocator()))
	if err != nil {
		return nil, table.Damage(err)
	}
	read := func(_ context.Context, _ int, emit func(arrow.RecordBatch) error) error {
		for stream.Next() {
			stream.RecordBatch().Retain()
			if err := emit(stream.RecordBatch()); err != nil {
				return err
			}
		}
		return table.Damage(stream.Err())
	}
	in.schema, in.parts = stream.Schema(), []table.Part{{Rows: table.Unknown, Read: read}}
	return in, nil
}

// messages is an ipc.MessageReader that insists on the marker at the end. Without
// that, a writer that died between two batches would pass for one that finished.
type messages struct {
	in *Input
	r  *bufio.Reader
}

func (*messages) Retain()  {}
func (*messages) Release() {}

func (m *messages) Message() (*ipc.Message, error) {
	h, err := m.in.readHeader(m.r)
	if errors.Is(err, io.EOF) {
		if _, err = m.r.Peek(1); err == nil {
			err = table.Refusef("more data follows the end of the stream")
		}
	}
	if err != nil {
		return nil, err
	}
	if h.body > m.in.room { // it is passed through, to learn all that it would take
		decoded, err := h.decodedBytes(&forward{r: m.r})
		return nil, cmp.Or(err, m.in.fits(decoded))
	}
	body := make([]byte, h.body)
	if _, err := io.ReadFull(m.r, body); err != nil {
		return nil, truncated(err)
	}
	decoded, err := h.decodedBytes(bytes.NewReader(body))
	if err := cmp.Or(err, m.in.fits(decoded), m.in.note(h)); err != nil {
		return nil, err
	}
	return ipc.NewMessage(memory.NewBufferBytes(h.bytes), memory.NewBufferBytes(body)), nil
}

// forward reads at offsets that only rise.
type forward struct {
	r  *bufio.Reader
	at int64
}

func (f *forward) ReadAt(b []byte, offset int64) (int, error) {
	if _, err := f.r.Discard(int(offset - f.at)); err != nil {
		return 0, table.Damage(err)
	}
	f.at = offset + int64(len(b))
	return io.ReadFull(f.r, b)
}
