package arrowio

import (
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"
)

// A flat is a table of FlatBuffers. Its methods panic rather than leave its bytes.
type flat struct{ *flatbuffers.Table }

func root(b []byte) flat {
	return flat{&flatbuffers.Table{Bytes: b[:len(b):len(b)], Pos: flatbuffers.GetUOffsetT(b)}}
}

func slot(i int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*i) }

func (t flat) has(i int) bool { return t.Offset(slot(i)) != 0 }

func (t flat) at(offset flatbuffers.UOffsetT) flat {
	return flat{&flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(offset)}}
}

func (t flat) table(i int) flat {
	if !t.has(i) {
		panic("a part of the metadata is missing")
	}
	return t.at(t.Pos + flatbuffers.UOffsetT(t.Offset(slot(i))))
}

// vector returns where the elements of a vector begin, and their bytes.
func (t flat) vector(i, size int) (flatbuffers.UOffsetT, []byte) {
	if !t.has(i) {
		return 0, nil
	}
	offset := flatbuffers.UOffsetT(t.Offset(slot(i)))
	return t.Vector(offset), t.Bytes[t.Vector(offset):][:t.VectorLen(offset)*size]
}

func (t flat) tables(i int) (all []flat) {
	first, offsets := t.vector(i, 4)
	for at := 0; at < len(offsets); at += 4 {
		all = append(all, t.at(first+flatbuffers.UOffsetT(at)))
	}
	return all
}

// words returns a vector of structs, which have so many 64-bit words each.
func (t flat) words(i, each int) (all []int64) {
	for _, b := t.vector(i, 8*each); len(b) > 0; b = b[8:] {
		all = append(all, int64(binary.LittleEndian.Uint64(b)))
	}
	return all
}
