package main

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"
	"strings"
)

type kind int

const (
	scalarKind kind = iota
	pointerKind
	arrayKind
	enumKind
	structKind
)

// A cType is a C++ type that Go can lay out identically.
type cType struct {
	kind        kind
	name        string // Go's for a scalar; the source's for an enum or a struct
	size, align int    // align is the most that Go gives it on any platform
	elem        *cType // of an array; under an enum; behind a pointer, if that becomes a typed buffer
	fields      []member
	enumerators []enumerator
}

type enumerator struct {
	name  string
	value int64
}

// String spells out everything that a launcher assumes of the type. Images'
// hashes are made from it.
func (t *cType) String() string {
	switch t.kind {
	case pointerKind:
		if t.elem == nil {
			return "pointer"
		}
		return "*" + t.elem.String()
	case arrayKind:
		return fmt.Sprintf("[%d]%v", t.size/t.elem.size, t.elem)
	case enumKind:
		return fmt.Sprintf("%s %v%v", t.name, t.elem, t.enumerators)
	case structKind:
		return fmt.Sprintf("%s %d%v", t.name, t.size, t.fields)
	}
	return t.name
}

// underlying strips qualifiers and typedefs.
func underlying(t dwarf.Type) dwarf.Type {
	switch t := t.(type) {
	case *dwarf.QualType:
		return underlying(t.Type)
	case *dwarf.TypedefType:
		return underlying(t.Type)
	}
	return t
}

// convert describes t. A struct or enum with no name of its own takes the given one.
func convert(t dwarf.Type, name string) (*cType, error) {
	switch t := t.(type) {
	case *dwarf.QualType:
		return convert(t.Type, name)
	case *dwarf.TypedefType:
		return convert(t.Type, unqualified(t.Name))
	case *dwarf.PtrType:
		return &cType{kind: pointerKind, size: 8, align: 8}, nil
	case *dwarf.BoolType:
		return &cType{name: "bool", size: 1, align: 1}, nil
	case *dwarf.IntType, *dwarf.CharType:
		return scalar("int", t)
	case *dwarf.UintType, *dwarf.UcharType:
		return scalar("uint", t)
	case *dwarf.FloatType:
		return scalar("float", t)
	case *dwarf.EnumType:
		return convertEnum(t, cmp.Or(unqualified(t.EnumName), name))
	case *dwarf.StructType:
		s := &cType{kind: structKind, name: cmp.Or(unqualified(t.StructName), name), size: int(t.ByteSize), align: 1}
		if err := s.addFields(t, 0); err != nil {
			return nil, err
		}
		return s, nil
	case *dwarf.ArrayType:
		elem, err := convert(t.Type, name)
		if err != nil {
			return nil, err
		}
		if t.Count < 1 {
			return nil, errors.New("an array needs a length")
		}
		return &cType{kind: arrayKind, size: int(t.Count) * elem.size, align: elem.align, elem: elem}, nil
	}
	return nil, errors.New("there is no Go type for it: pass numbers, enums, pointers, or plain structs of them")
}

func scalar(family string, t dwarf.Type) (*cType, error) {
	size := int(t.Size())
	if size > 8 || family == "float" && size < 4 {
		return nil, fmt.Errorf("there is no Go type for %v", t)
	}
	return &cType{name: fmt.Sprint(family, 8*size), size: size, align: size}, nil
}

// convertEnum takes an enum to be unsigned unless it has a negative value.
func convertEnum(t *dwarf.EnumType, name string) (*cType, error) {
	e, family := &cType{kind: enumKind, name: name}, "uint"
	for _, v := range t.Val {
		e.enumerators = append(e.enumerators, enumerator{unqualified(v.Name), v.Val})
		if v.Val < 0 {
			family = "int"
		}
	}
	elem, err := scalar(family, t)
	if err != nil {
		return nil, err
	}
	e.elem, e.size, e.align = elem, elem.size, elem.align
	return e, nil
}

// addFields adds the fields of from, which lies at offset in t. Those of base
// classes and anonymous structs become fields of t itself.
func (t *cType) addFields(from *dwarf.StructType, offset int) error {
	switch {
	case from.Kind == "union":
		return fmt.Errorf("%s is or holds a union, which Go cannot lay out", t.name)
	case from.Incomplete || from.ByteSize < 1:
		return fmt.Errorf("%s is incomplete", t.name)
	}
	for _, f := range from.Field {
		at := offset + int(f.ByteOffset)
		if inner, ok := underlying(f.Type).(*dwarf.StructType); ok && (f.Name == "" || strings.HasPrefix(f.Name, "__b_")) {
			if err := t.addFields(inner, at); err != nil {
				return err
			}
			continue
		}
		field, err := convert(f.Type, f.Name)
		switch {
		case f.BitSize != 0:
			return fmt.Errorf("%s.%s is a bit field, which Go cannot lay out", t.name, f.Name)
		case f.Name == "__vptr":
			return fmt.Errorf("%s is virtual, which the host cannot construct", t.name)
		case err != nil:
			return fmt.Errorf("%s.%s: %w", t.name, f.Name, err)
		case at%field.align != 0 || t.size%field.align != 0 || at < t.end():
			return fmt.Errorf("%s.%s is packed, which Go cannot lay out", t.name, f.Name)
		}
		t.fields, t.align = append(t.fields, member{f.Name, at, field}), max(t.align, field.align)
	}
	return nil
}

// end is where the last field ends.
func (t *cType) end() int {
	if len(t.fields) == 0 {
		return 0
	}
	last := t.fields[len(t.fields)-1]
	return last.offset + last.typ.size
}
