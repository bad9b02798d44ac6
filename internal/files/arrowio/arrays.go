package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Storage returns the type that says how typ is laid out.
func Storage(typ arrow.DataType) arrow.DataType {
	if extension, ok := typ.(arrow.ExtensionType); ok {
		return Storage(extension.StorageType())
	}
	return typ
}

// rewrite changes the arrays without children that an array is made of, in order.
// They keep their types.
func rewrite(data arrow.ArrayData, change func(arrow.ArrayData) arrow.ArrayData) arrow.ArrayData {
	if len(data.Children()) == 0 {
		return change(data)
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = rewrite(child, change)
	}
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// Bytes returns the size of a batch's buffers, bar those of dictionaries.
func Bytes(batch arrow.RecordBatch) (bytes int) {
	for _, column := range batch.Columns() {
		bytes += bufferBytes(column.Data())
	}
	return bytes
}

func bufferBytes(data arrow.ArrayData) (bytes int) {
	for _, b := range data.Buffers() {
		if b != nil {
			bytes += b.Len()
		}
	}
	for _, child := range data.Children() {
		bytes += bufferBytes(child)
	}
	return bytes
}
