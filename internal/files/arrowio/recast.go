package arrowio

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// ForParquet replaces the types that pqarrow cannot write by those that Arrow's own
// writer stores them as. [Recast] then makes arrays of that schema.
func ForParquet(schema *arrow.Schema) *arrow.Schema {
	return mapSchema(schema, func(f arrow.Field) arrow.Field {
		switch f.Type.ID() {
		case arrow.STRING_VIEW:
			f.Type = arrow.BinaryTypes.String
		case arrow.BINARY_VIEW:
			f.Type = arrow.BinaryTypes.Binary
		case arrow.DURATION:
			f.Type = arrow.PrimitiveTypes.Int64
		}
		return f
	})
}

// FromParquet drops what pqarrow adds: a mark on each field that has no id, and a time
// zone on INT96 timestamps, which have the given names. It restores the durations and
// time zones of the schema that was stored in the file, unless that is nil.
func FromParquet(schema, stored *arrow.Schema, int96 []string) *arrow.Schema {
	originals := plainTypes(stored)
	if len(originals) != len(plainTypes(schema)) {
		originals = nil
	}
	return mapSchema(schema, func(f arrow.Field) arrow.Field {
		if len(originals) > 0 && isPlain(f.Type) {
			f.Type, originals = restore(f.Type, originals[0]), originals[1:]
		}
		if slices.Contains(int96, f.Name) && arrow.TypeEqual(f.Type, arrow.FixedWidthTypes.Timestamp_ns) {
			f.Type = &arrow.TimestampType{Unit: arrow.Nanosecond}
		}
		keys, values := slices.Clone(f.Metadata.Keys()), slices.Clone(f.Metadata.Values())
		if i := slices.Index(keys, "PARQUET:field_id"); i >= 0 && values[i] == "-1" {
			f.Metadata = arrow.NewMetadata(slices.Delete(keys, i, i+1), slices.Delete(values, i, i+1))
		}
		return f
	})
}

func restore(typ, original arrow.DataType) arrow.DataType {
	if original.ID() == arrow.DURATION && typ.ID() == arrow.INT64 {
		return original
	}
	now, is := typ.(*arrow.TimestampType)
	if before, was := original.(*arrow.TimestampType); is && was && now.TimeZone != "" && before.TimeZone != "" {
		return &arrow.TimestampType{Unit: now.Unit, TimeZone: before.TimeZone}
	}
	return typ
}

func isPlain(typ arrow.DataType) bool {
	return !arrow.IsNested(typ.ID()) && typ.ID() != arrow.DICTIONARY
}

func plainTypes(schema *arrow.Schema) (types []arrow.DataType) {
	if schema != nil {
		mapSchema(schema, func(f arrow.Field) arrow.Field {
			if isPlain(f.Type) {
				types = append(types, f.Type)
			}
			return f
		})
	}
	return types
}

// mapSchema changes the fields at every depth, bar those within extension types.
func mapSchema(schema *arrow.Schema, change func(arrow.Field) arrow.Field) *arrow.Schema {
	var walk func(f arrow.Field) arrow.Field
	all := func(fields []arrow.Field) []arrow.Field {
		for i := range fields {
			fields[i] = walk(fields[i])
		}
		return fields
	}
	walk = func(f arrow.Field) arrow.Field {
		switch typ := f.Type.(type) {
		case *arrow.StructType:
			f.Type = arrow.StructOf(all(typ.Fields())...)
		case *arrow.ListType:
			f.Type = arrow.ListOfField(walk(typ.ElemField()))
		case *arrow.LargeListType:
			f.Type = arrow.LargeListOfField(walk(typ.ElemField()))
		case *arrow.FixedSizeListType:
			f.Type = arrow.FixedSizeListOfField(typ.Len(), walk(typ.ElemField()))
		case *arrow.MapType:
			changed := arrow.MapOfFields(walk(typ.KeyField()), walk(typ.ItemField()))
			f.Type, changed.KeysSorted = changed, typ.KeysSorted
		case *arrow.DictionaryType:
			f.Type = &arrow.DictionaryType{IndexType: typ.IndexType, ValueType: walk(arrow.Field{Type: typ.ValueType}).Type, Ordered: typ.Ordered}
		}
		return change(f)
	}
	return arrow.NewSchema(all(schema.Fields()), new(schema.Metadata()))
}

// Recast gives arrays the type that [ForParquet] or [FromParquet] made of their own.
func Recast(typ arrow.DataType, arrays ...arrow.Array) (cast []arrow.Array) {
	for _, a := range arrays {
		cast = append(cast, array.MakeFromData(recast(a.Data(), typ)))
	}
	return cast
}

func recast(data arrow.ArrayData, typ arrow.DataType) arrow.ArrayData {
	if _, isView := data.DataType().(arrow.BinaryViewDataType); isView {
		return fromViews(array.MakeFromData(data), typ)
	}
	children := slices.Clone(data.Children())
	if nested, ok := Storage(typ).(arrow.NestedType); ok {
		for i, field := range nested.Fields() {
			children[i] = recast(children[i], field.Type)
		}
	}
	cast := array.NewData(typ, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
	if dictionary, ok := Storage(typ).(*arrow.DictionaryType); ok {
		cast.SetDictionary(recast(data.Dictionary(), dictionary.ValueType))
	}
	return cast
}

func fromViews(views arrow.Array, typ arrow.DataType) arrow.ArrayData {
	b := array.NewBinaryBuilder(memory.NewGoAllocator(), typ.(arrow.BinaryDataType))
	for i := range views.Len() {
		if text, isText := views.(*array.StringView); views.IsNull(i) {
			b.AppendNull()
		} else if isText {
			b.AppendString(text.Value(i))
		} else {
			b.Append(views.(*array.BinaryView).Value(i))
		}
	}
	return b.NewArray().Data()
}
