package arrowio

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// SchemaKey is the key of the Arrow schema in the metadata of a Parquet file.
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
