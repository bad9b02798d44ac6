package arrowio

import (
	"io"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// A Writer writes a file or a stream, which only Close marks as whole.
type Writer interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// NewWriter begins a file or a stream. It compresses as many buffers at once as fit in room bytes.
func NewWriter(w io.Writer, schema *arrow.Schema, codec Codec, file bool, room int) (Writer, error) {
	const compressorBytes = 32 << 20
	options := []ipc.Option{ipc.WithSchema(schema), ipc.WithCompressConcurrency(max(1, min(runtime.GOMAXPROCS(0), room/compressorBytes)))}
	switch codec {
	case LZ4:
		options = append(options, ipc.WithLZ4())
	case Zstd:
		options = append(options, ipc.WithZstd())
	}
	if file {
		return ipc.NewFileWriter(w, options...)
	}
	return ipc.NewWriter(w, options...), nil
}
