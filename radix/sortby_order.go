package radix

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/columns"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Field is any type that [SortBy] can order rows by. Numbers are ordered as by
// [cmp.Compare], false before true, strings and byte slices by their bytes, and
// times as instants: location and monotonic clock reading do not count.
type Field interface {
	Key | ~bool | ~string | ~[]byte | time.Time
}

// An Order is a list of keys by which [SortBy] compares rows of type E. It is
// immutable, and may be shared. The zero Order has no keys: [By] skips it, so that
// an order can be built up in a loop, and SortBy refuses it.
type Order[E any] struct{ keys []orderKey[E] }

// An orderKey returns the columns that stand for one key of the rows. It is nil
// if the caller's function was.
type orderKey[E any] func(rows []E) []columns.Column

// Asc orders rows by rising key.
//
// key is called from many goroutines, and for any row several times or not at
// all. It must give the same result each time, and must not change the rows or
// the bytes of a slice that it has returned.
func Asc[E any, K Field](key func(E) K) Order[E] { return byOneKey(key, false) }

// Desc is [Asc] with the greatest key first, and NaNs last.
func Desc[E any, K Field](key func(E) K) Order[E] { return byOneKey(key, true) }

// By orders rows by the first of the orders in which they do not tie.
func By[E any](orders ...Order[E]) Order[E] {
	var all Order[E]
	for _, o := range orders {
		all.keys = append(all.keys, o.keys...)
	}
	return all
}

func byOneKey[E any, K Field](key func(E) K, descending bool) Order[E] {
	if key == nil {
		return Order[E]{[]orderKey[E]{nil}}
	}
	return Order[E]{[]orderKey[E]{func(rows []E) []columns.Column {
		list := columnsOf(rows, key)
		for i := range list {
			list[i].Descending = descending
		}
		return list
	}}}
}

func columnsOf[E any, K Field](rows []E, key func(E) K) []columns.Column {
	if key, ok := any(key).(func(E) time.Time); ok {
		return timeColumns(rows, key)
	}
	t := reflect.TypeFor[K]()
	if t.Kind() == reflect.String || t.Kind() == reflect.Slice {
		return []columns.Column{{Strings: func(dst []string, at []int) {
			for i, row := range at {
				k := key(rows[row])
				dst[i] = *(*string)(unsafe.Pointer(&k)) // a slice's header starts like a string's
			}
		}}}
	}
	order := keybits.OfType(t)
	return []columns.Column{{Ranks: func(dst []uint64, at []int) {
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
		columns.Rank(dst, order)
	}}}
}

// timeColumns are seconds and nanoseconds, since no one word holds every time.
func timeColumns[E any](rows []E, key func(E) time.Time) []columns.Column {
	// Times count from the zero Time, so Unix wraps around for the earliest.
	zero := time.Time{}.Unix()
	return []columns.Column{
		{Ranks: func(dst []uint64, at []int) {
			for i, row := range at {
				dst[i] = uint64(key(rows[row]).Unix() - zero)
			}
			columns.Rank(dst, keybits.Of[int64]())
		}},
		{Ranks: func(dst []uint64, at []int) {
			for i, row := range at {
				dst[i] = uint64(key(rows[row]).Nanosecond())
			}
		}},
	}
}
