package radix

import (
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/op/table"
)

// Field is any type that [SortBy] can order rows by. Numbers are ordered as by
// [cmp.Compare], false before true, strings and byte slices by their bytes, and
// times as instants: location and monotonic clock reading do not count.
type Field interface {
	Key | ~bool | ~string | ~[]byte | time.Time
}

// ByteArray is any array of up to 64 bytes, such as a UUID or a digest.
type ByteArray interface {
	~[1]byte | ~[2]byte | ~[3]byte | ~[4]byte | ~[5]byte | ~[6]byte | ~[7]byte | ~[8]byte |
		~[9]byte | ~[10]byte | ~[11]byte | ~[12]byte | ~[13]byte | ~[14]byte | ~[15]byte | ~[16]byte |
		~[17]byte | ~[18]byte | ~[19]byte | ~[20]byte | ~[21]byte | ~[22]byte | ~[23]byte | ~[24]byte |
		~[25]byte | ~[26]byte | ~[27]byte | ~[28]byte | ~[29]byte | ~[30]byte | ~[31]byte | ~[32]byte |
		~[33]byte | ~[34]byte | ~[35]byte | ~[36]byte | ~[37]byte | ~[38]byte | ~[39]byte | ~[40]byte |
		~[41]byte | ~[42]byte | ~[43]byte | ~[44]byte | ~[45]byte | ~[46]byte | ~[47]byte | ~[48]byte |
		~[49]byte | ~[50]byte | ~[51]byte | ~[52]byte | ~[53]byte | ~[54]byte | ~[55]byte | ~[56]byte |
		~[57]byte | ~[58]byte | ~[59]byte | ~[60]byte | ~[61]byte | ~[62]byte | ~[63]byte | ~[64]byte
}

// An Order is a list of keys by which [SortBy] compares rows of type E. It is
// immutable, and may be shared. The zero Order has no keys: [By] skips it, so that
// an order can be built up in a loop, and SortBy refuses it.
type Order[E any] struct {
	parts  []part[E]
	keys   int
	nilKey int // the number of the first key whose function was nil, or 0
}

func (o Order[E]) isValid() bool { return len(o.parts) > 0 && o.nilKey == 0 }

// A part is a key, or one word of it: a number, or else text. Its readers set dst[i] to
// that of rows[at[i]].
type part[E any] struct {
	number     func(dst []uint64, rows []E, at []int)
	field      call.Field                   // how the number is encoded
	fill       func(chunk []byte, rows []E) // if set, writes the first rows' numbers as an array
	text       textReader[E]
	descending bool
}

// A textReader is an interface, so that SortStrings has one without allocating it.
type textReader[E any] interface {
	Read(dst []string, rows []E, at []int)
}

func (p *part[E]) column(rows []E) call.Column {
	if p.text != nil {
		return call.Column{Strings: func(dst []string, at []int) { p.text.Read(dst, rows, at) }, Descending: p.descending}
	}
	field := p.field
	field.Read = func(dst []uint64, at []int) { p.number(dst, rows, at) }
	c := call.Column{Fields: []call.Field{field}, Descending: p.descending}
	if size := field.Size; p.fill != nil {
		c.Data, c.Width = table.Filled(len(rows), size, func(chunk []byte, offset int) { p.fill(chunk, rows[offset/size:]) }), size
	}
	return c
}

// Asc orders rows by rising key.
//
// key is called from many goroutines, and for any row several times or not at
// all. It must give the same result each time, and must not change the rows or
// the bytes of a slice that it has returned.
func Asc[E any, K Field](key func(E) K) Order[E] { return byOneKey(key, partsOf, false) }

// Desc is [Asc] with the greatest key first, and NaNs last.
func Desc[E any, K Field](key func(E) K) Order[E] { return byOneKey(key, partsOf, true) }

// AscArray is [Asc] for a key that is an array, in the order of its bytes. Unlike a
// key that slices the array, it allocates nothing.
func AscArray[E any, K ByteArray](key func(E) K) Order[E] { return byOneKey(key, arrayParts, false) }

// DescArray is [AscArray] with the greatest key first.
func DescArray[E any, K ByteArray](key func(E) K) Order[E] { return byOneKey(key, arrayParts, true) }

// By orders rows by the first of the orders in which they do not tie.
func By[E any](orders ...Order[E]) Order[E] {
	var all Order[E]
	for _, o := range orders {
		if all.nilKey == 0 && o.nilKey > 0 {
			all.nilKey = all.keys + o.nilKey
		}
		all.parts, all.keys = append(all.parts, o.parts...), all.keys+o.keys
	}
	return all
}

func byOneKey[E, K any](key func(E) K, partsOf func(func(E) K) []part[E], descending bool) Order[E] {
	if key == nil {
		return Order[E]{keys: 1, nilKey: 1}
	}
	parts := partsOf(key)
	for i := range parts {
		parts[i].descending = descending
	}
	return Order[E]{parts: parts, keys: 1}
}

// ownBytes reads strings that are their own keys, with no call for each.
type ownBytes[K ~string | ~[]byte] struct{}

func (ownBytes[K]) Read(dst []string, keys []K, at []int) {
	for i, row := range at {
		dst[i] = asString(&keys[row])
	}
}

// textKey is a key function that gives a string or a byte slice.
type textKey[E, K any] func(E) K

func (key textKey[E, K]) Read(dst []string, rows []E, at []int) {
	for i, row := range at {
		k := key(rows[row])
		dst[i] = asString(&k)
	}
}

// asString reads a string, or a byte slice, whose header starts like a string's.
func asString[K any](key *K) string { return *(*string)(unsafe.Pointer(key)) }

// fieldOf describes a number or a bool.
func fieldOf[K any]() call.Field {
	encodings := [...]call.Encoding{keybits.Unsigned: call.Unsigned, keybits.Signed: call.Signed, keybits.Float: call.Float}
	order := keybits.OfType(reflect.TypeFor[K]())
	return call.Field{Encoding: encodings[order.Kind], Size: order.Bytes}
}

// numberPart returns the part of such a K, whose bits read gives.
func numberPart[K, E any](read func(dst []uint64, rows []E, at []int)) part[E] {
	return part[E]{number: read, field: fieldOf[K]()}
}

func partsOf[E any, K Field](key func(E) K) []part[E] {
	if key, ok := any(key).(func(E) time.Time); ok {
		return timeParts(key)
	}
	if kind := reflect.TypeFor[K]().Kind(); kind == reflect.String || kind == reflect.Slice {
		return []part[E]{{text: textKey[E, K](key)}}
	}
	p := numberPart[K](func(dst []uint64, rows []E, at []int) {
		for i, row := range at {
			switch k := key(rows[row]); unsafe.Sizeof(k) {
			case 1:
				dst[i] = uint64(*(*uint8)(unsafe.Pointer(&k)))
			case 2:
				dst[i] = uint64(*(*uint16)(unsafe.Pointer(&k)))
			case 4:
				dst[i] = uint64(*(*uint32)(unsafe.Pointer(&k)))
			default:
				dst[i] = *(*uint64)(unsafe.Pointer(&k))
			}
		}
	})
	p.fill = func(chunk []byte, rows []E) {
		keys := unsafe.Slice((*K)(unsafe.Pointer(&chunk[0])), len(chunk)/int(unsafe.Sizeof(*new(K))))
		for i := range rows[:len(keys)] {
			keys[i] = key(rows[i])
		}
	}
	return []part[E]{p}
}

// timeParts are seconds and nanoseconds, since no one word holds every time.
func timeParts[E any](key func(E) time.Time) []part[E] {
	// Times count from the zero Time, so Unix wraps around for the earliest.
	zero := time.Time{}.Unix()
	return []part[E]{
		numberPart[int64](func(dst []uint64, rows []E, at []int) {
			for i, row := range at {
				dst[i] = uint64(key(rows[row]).Unix() - zero)
			}
		}),
		numberPart[uint32](func(dst []uint64, rows []E, at []int) {
			for i, row := range at {
				dst[i] = uint64(key(rows[row]).Nanosecond())
			}
		}),
	}
}

// arrayParts are big-endian words, the last one padded with zeros.
func arrayParts[E any, K ByteArray](key func(E) K) (list []part[E]) {
	for first := 0; first < len(*new(K)); first += 8 {
		list = append(list, numberPart[uint64](func(dst []uint64, rows []E, at []int) {
			var padded struct {
				key K
				_   [8]byte
			}
			word := (*[8]byte)(unsafe.Add(unsafe.Pointer(&padded), first))
			for i, row := range at {
				padded.key = key(rows[row])
				dst[i] = binary.BigEndian.Uint64(word[:])
			}
		}))
	}
	return list
}
