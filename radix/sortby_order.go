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
type Order[E any] struct{ keys []orderKey[E] }

// An orderKey returns the columns that stand for one key of the rows. It is nil
// if the caller's function was.
type orderKey[E any] func(rows []E) []call.Column

// Asc orders rows by rising key.
//
// key is called from many goroutines, and for any row several times or not at
// all. It must give the same result each time, and must not change the rows or
// the bytes of a slice that it has returned.
func Asc[E any, K Field](key func(E) K) Order[E] { return byOneKey(key, columnsOf, false) }

// Desc is [Asc] with the greatest key first, and NaNs last.
func Desc[E any, K Field](key func(E) K) Order[E] { return byOneKey(key, columnsOf, true) }

// AscArray is [Asc] for a key that is an array, in the order of its bytes. Unlike a
// key that slices the array, it allocates nothing.
func AscArray[E any, K ByteArray](key func(E) K) Order[E] { return byOneKey(key, arrayColumns, false) }

// DescArray is [AscArray] with the greatest key first.
func DescArray[E any, K ByteArray](key func(E) K) Order[E] { return byOneKey(key, arrayColumns, true) }

// By orders rows by the first of the orders in which they do not tie.
func By[E any](orders ...Order[E]) Order[E] {
	var all Order[E]
	for _, o := range orders {
		all.keys = append(all.keys, o.keys...)
	}
	return all
}

func byOneKey[E, K any](key func(E) K, columns func([]E, func(E) K) []call.Column, descending bool) Order[E] {
	if key == nil {
		return Order[E]{[]orderKey[E]{nil}}
	}
	return Order[E]{[]orderKey[E]{func(rows []E) []call.Column {
		list := columns(rows, key)
		for i := range list {
			list[i].Descending = descending
		}
		return list
	}}}
}

// byBytes orders strings by themselves, with no call for each.
func byBytes[K ~string | ~[]byte]() Order[K] {
	return Order[K]{[]orderKey[K]{func(keys []K) []call.Column {
		return []call.Column{{Strings: func(dst []string, at []int) {
			for i, row := range at {
				dst[i] = asString(&keys[row])
			}
		}}}
	}}}
}

// asString reads a string, or a byte slice, whose header starts like a string's.
func asString[K any](key *K) string { return *(*string)(unsafe.Pointer(key)) }

// fieldOf returns the fields of a column of numbers or bools, whose bits read gives.
func fieldOf[K any](read func(dst []uint64, rows []int)) []call.Field {
	encodings := [...]call.Encoding{keybits.Unsigned: call.Unsigned, keybits.Signed: call.Signed, keybits.Float: call.Float}
	order := keybits.OfType(reflect.TypeFor[K]())
	return []call.Field{{Encoding: encodings[order.Kind], Size: order.Bytes, Read: read}}
}

func columnsOf[E any, K Field](rows []E, key func(E) K) []call.Column {
	if key, ok := any(key).(func(E) time.Time); ok {
		return timeColumns(rows, key)
	}
	if kind := reflect.TypeFor[K]().Kind(); kind == reflect.String || kind == reflect.Slice {
		return []call.Column{{Strings: func(dst []string, at []int) {
			for i, row := range at {
				k := key(rows[row])
				dst[i] = asString(&k)
			}
		}}}
	}
	size := int(unsafe.Sizeof(*new(K)))
	data := table.Filled(len(rows), size, func(chunk []byte, offset int) {
		keys := unsafe.Slice((*K)(unsafe.Pointer(&chunk[0])), len(chunk)/size)
		for i, from := 0, rows[offset/size:][:len(keys)]; i < len(from); i++ {
			keys[i] = key(from[i])
		}
	})
	return []call.Column{{Data: data, Width: size, Fields: fieldOf[K](func(dst []uint64, at []int) {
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
	})}}
}

// timeColumns are seconds and nanoseconds, since no one word holds every time.
func timeColumns[E any](rows []E, key func(E) time.Time) []call.Column {
	// Times count from the zero Time, so Unix wraps around for the earliest.
	zero := time.Time{}.Unix()
	return []call.Column{
		{Fields: fieldOf[int64](func(dst []uint64, at []int) {
			for i, row := range at {
				dst[i] = uint64(key(rows[row]).Unix() - zero)
			}
		})},
		{Fields: fieldOf[uint32](func(dst []uint64, at []int) {
			for i, row := range at {
				dst[i] = uint64(key(rows[row]).Nanosecond())
			}
		})},
	}
}

// arrayColumns are big-endian words, the last one padded with zeros.
func arrayColumns[E any, K ByteArray](rows []E, key func(E) K) (list []call.Column) {
	for first := 0; first < len(*new(K)); first += 8 {
		list = append(list, call.Column{Fields: fieldOf[uint64](func(dst []uint64, at []int) {
			var padded struct {
				key K
				_   [8]byte
			}
			word := (*[8]byte)(unsafe.Add(unsafe.Pointer(&padded), first))
			for i, row := range at {
				padded.key = key(rows[row])
				dst[i] = binary.BigEndian.Uint64(word[:])
			}
		})})
	}
	return list
}
