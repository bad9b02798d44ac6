package engine

import (
	"reflect"
	"sync"
)

// HasPointers reports whether values of a type hold Go pointers. Those must not be
// moved as bytes, or reach the device.
func HasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && HasPointers(t.Elem())
	case reflect.Struct:
		if has, ok := structsWithPointers.Load(t); ok {
			return has.(bool)
		}
		has := false
		for field := range t.Fields() {
			has = has || HasPointers(field.Type)
		}
		structsWithPointers.Store(t, has)
		return has
	}
	return t.Kind() > reflect.Complex128 // the kinds up to there are bool and the numbers
}

// structsWithPointers maps a struct's reflect.Type to a bool. Visiting its fields takes
// longer than a small call.
var structsWithPointers sync.Map
