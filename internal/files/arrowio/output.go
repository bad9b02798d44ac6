package arrowio

import (
	"bytes"
	"encoding/base64"
	"io"
	"runtime"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A Writer writes a file or a stream, which only Close marks as whole.
type Writer interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// NewWriter returns one that compresses as many buffers at once as so much memory allows.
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

// SchemaKey is that of the Arrow schema in the metadata of a Parquet file.
const SchemaKey = "ARROW:schema"

// EncodeSchema returns the value for [SchemaKey].
func EncodeSchema(schema *arrow.Schema) string {
	var message bytes.Buffer
	payload := ipc.GetSchemaPayload(schema, memory.NewGoAllocator())
	_, _ = payload.WritePayload(&message) // a buffer takes all
	return base64.StdEncoding.EncodeToString(message.Bytes())
}

// SchemaMessage returns the message in a value of [SchemaKey], or what there is of it.
func SchemaMessage(value string) []byte {
	message, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	return message
}

// DecodeSchema is the inverse of [EncodeSchema].
func DecodeSchema(value string) (*arrow.Schema, error) {
	message := SchemaMessage(value)
	if _, err := Leaves(message); err != nil {
		return nil, err
	}
	r, err := ipc.NewReader(bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	return r.Schema(), nil
}
