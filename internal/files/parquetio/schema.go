package parquetio

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A node is an element of the schema, below its root.
type node struct {
	path           []string
	maxRep, maxDef byte
	shape          string // what must be alike in all inputs
	leaf           *leaf  // nil for a group
}

func (n *node) name() string { return strings.Join(n.path, ".") }

// A leaf is a column that holds values.
type leaf struct {
	*node
	number   int
	kind     parquet.Kind
	physical parquet.Type
	width    int // of a value; 0 if that varies. A boolean takes a byte.
	order    order
	typ      parquet.Type // for statistics
}

// An order says how the values of a leaf compare.
type order int

const (
	asStored  order = iota // signed numbers, or bytes
	unsigned               // integers
	bigEndian              // signed integers of any width, as decimals are
	int128                 // of Polars: little-endian, and plain bytes to everyone else
	uint128
	float16
	timestamp96
	unordered
)

// parseSchema returns the nodes from the top down.
func parseSchema(elements []raw) (nodes []*node, leaves []*leaf, err error) {
	var walk func(parent *node) error
	walk = func(parent *node) error {
		var e format.SchemaElement
		if len(elements) == 0 {
			return table.Damagedf("its schema lacks columns")
		}
		stored := elements[0]
		if _, err := decode(stored, &e); err != nil {
			return table.Damagedf("its schema: %w", err)
		}
		elements = elements[1:]
		n := new(node)
		if parent != nil {
			*n = node{path: append(slices.Clip(parent.path), e.Name), maxRep: parent.maxRep, maxDef: parent.maxDef}
			nodes = append(nodes, n)
			if err := n.describe(&e, stored); err != nil {
				return table.InColumn(n.name(), err)
			}
		}
		if n.leaf != nil {
			n.leaf.number, leaves = len(leaves), append(leaves, n.leaf)
		}
		for range e.NumChildren.V {
			if err := walk(n); err != nil {
				return err
			}
		}
		return nil
	}
	if err = walk(nil); err == nil && len(elements) > 0 {
		err = table.Damagedf("its schema has columns outside its root")
	}
	return nodes, leaves, err
}

func (n *node) describe(e *format.SchemaElement, stored raw) (err error) {
	switch repetition := e.RepetitionType.V; {
	case len(n.path) > maxDepth:
		return table.Refusef("it is nested beyond the limit of %d levels", maxDepth)
	case repetition == format.Repeated:
		n.maxRep, n.maxDef = n.maxRep+1, n.maxDef+1
	case repetition == format.Optional:
		n.maxDef++
	case repetition != format.Required:
		return table.Damagedf("it has the repetition %d", repetition)
	}
	kind := fmt.Sprintf("group of %d", e.NumChildren.V)
	if e.Type.Valid && e.NumChildren.V == 0 {
		if n.leaf, kind, err = newLeaf(e, stored); err != nil {
			return err
		}
		n.leaf.node = n
	}
	n.shape = fmt.Sprintf("%q (%s %s)", n.name(), strings.ToLower(e.RepetitionType.V.String()), kind)
	return nil
}

// newLeaf also returns the name of its type.
func newLeaf(e *format.SchemaElement, stored raw) (*leaf, string, error) {
	l, name := &leaf{kind: parquet.Kind(e.Type.V)}, e.Type.V.String()
	switch kind := e.Type.V; {
	case kind == format.FixedLenByteArray && e.TypeLength.V > 0 && e.TypeLength.V <= maxPage:
		l.physical, l.width = parquet.FixedLenByteArrayType(int(e.TypeLength.V)), int(e.TypeLength.V)
		name = l.physical.String()
	case kind >= format.Boolean && kind <= format.ByteArray:
		l.physical = [...]parquet.Type{parquet.BooleanType, parquet.Int32Type, parquet.Int64Type, parquet.Int96Type, parquet.FloatType, parquet.DoubleType, parquet.ByteArrayType}[kind]
		l.width = [...]int{1, 4, 8, 12, 4, 8, 0}[kind]
	default:
		return nil, "", table.Damagedf("it has the type %d, of length %d", kind, e.TypeLength.V)
	}
	var annotation struct {
		Logical raw `thrift:"10,optional"`
	}
	if _, err := decode(stored, &annotation); err != nil {
		return nil, "", table.Damage(err)
	}
	if l.typ = l.physical; annotation.Logical != nil && e.LogicalType.Value == nil {
		l.order = unordered
		return l, fmt.Sprintf("%s with the unknown annotation %x", name, annotation.Logical), nil
	}
	typ, err := annotatedType(*e)
	if err != nil {
		return nil, "", table.Damage(err)
	}
	var logical format.LogicalTypeValue
	if typ.LogicalType() != nil {
		logical = typ.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.NullType:
		return l, name + " NULL", nil
	case *format.IntType:
		if !logical.IsSigned {
			l.order = unsigned
		}
	case *format.DecimalType:
		if e.Type.V >= format.ByteArray {
			l.order = bigEndian
		}
	case *format.Float16Type:
		l.order = float16
	case *format.GeometryType, *format.GeographyType:
		l.order = unordered
	case nil:
		if e.ConvertedType.Valid || annotation.Logical != nil { // an interval, or a misfit
			l.order = unordered
		} else if e.Type.V == format.Int96 {
			l.order = timestamp96
		}
	}
	if l.typ = typ; logical != nil {
		return l, name + " " + logical.String(), nil
	}
	return l, typ.String(), nil
}

// annotatedType has parquet-go interpret the annotations, old and new, of a leaf.
func annotatedType(e format.SchemaElement) (parquet.Type, error) {
	e.Name = "leaf"
	root := format.SchemaElement{NumChildren: thrift.New[int32](1)}
	b := append([]byte(Magic), ending(&footer[raw]{Schema: []raw{encode(&root), encode(&e)}, Groups: []raw{}})...)
	f, err := parquet.OpenFile(bytes.NewReader(b), int64(len(b)))
	if err != nil {
		return nil, err
	}
	return f.Root().Columns()[0].Type(), nil
}
