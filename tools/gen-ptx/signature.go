package main

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A kernel is a __global__ function's signature.
type kernel struct {
	name   string
	params []member
}

// A member is a parameter or a field.
type member struct {
	name   string
	offset int
	typ    *cType
}

func (m member) String() string { return fmt.Sprintf("(%s %v at %d)", m.name, m.typ, m.offset) }
func (k kernel) String() string { return fmt.Sprint(k.name, k.params) }

// readSignatures returns the kernels of an assembly, in order of name, with the
// types that the debug information of a -G cubin gives them. With buffers, a
// pointer parameter keeps its element type wherever Go has one.
func readSignatures(cubin []byte, a assembly, buffers bool) ([]kernel, error) {
	data, err := openDWARF(cubin)
	if err != nil {
		return nil, fmt.Errorf("reading nvcc's debug information: %w", err)
	}
	declared, err := readParams(data, a)
	if err != nil {
		return nil, fmt.Errorf("reading nvcc's debug information: %w", err)
	}

	var kernels []kernel
	for _, name := range slices.Sorted(maps.Keys(a.params)) {
		k, slots := kernel{name: name}, a.params[name]
		if len(declared[name]) != len(slots) {
			return nil, fmt.Errorf("kernel %s has %d parameters, but its debug information lists %d", name, len(slots), len(declared[name]))
		}
		for i, p := range declared[name] {
			t, err := convert(p.Type, p.Name)
			if err == nil && t.size != slots[i].size {
				err = errors.New("only plain data can be passed by value")
			}
			if err != nil {
				return nil, fmt.Errorf("kernel %s, parameter %s: %w", name, cmp.Or(p.Name, fmt.Sprint(i+1)), err)
			}
			if pointer, ok := underlying(p.Type).(*dwarf.PtrType); ok && buffers {
				t.elem, _ = convert(pointer.Type, p.Name) // else it stays an address
			}
			k.params = append(k.params, member{p.Name, slots[i].offset, t})
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

func openDWARF(cubin []byte) (*dwarf.Data, error) {
	// A cubin has the toolkit's version where debug/elf insists on ELF's own.
	const versionAt = 20
	if len(cubin) < versionAt+4 {
		return nil, errors.New("the cubin is empty")
	}
	cubin = slices.Clone(cubin)
	binary.LittleEndian.PutUint32(cubin[versionAt:], uint32(elf.EV_CURRENT))
	file, err := elf.NewFile(bytes.NewReader(cubin))
	if err != nil {
		return nil, err
	}
	// File.DWARF fails on the GPU's relocations, which concern only addresses.
	sections := map[string][]byte{}
	for _, name := range []string{"abbrev", "info", "str"} {
		if section := file.Section(".debug_" + name); section != nil {
			if sections[name], err = section.Data(); err != nil {
				return nil, err
			}
		}
	}
	return dwarf.New(sections["abbrev"], nil, nil, sections["info"], nil, nil, nil, sections["str"])
}

// readParams returns the names and types of each kernel's parameters.
func readParams(data *dwarf.Data, a assembly) (map[string][]dwarf.StructField, error) {
	params := map[string][]dwarf.StructField{}
	current := "" // the kernel whose children are being read
	for r := data.Reader(); ; {
		entry, err := r.Next()
		if entry == nil {
			return params, err
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		switch {
		case entry.Tag == 0:
			current = ""
		case entry.Tag == dwarf.TagCompileUnit:
		case entry.Tag == dwarf.TagSubprogram && entry.Children && entry.Val(attrLinkageName) == name && a.params[name] != nil:
			current = name
		case entry.Tag == dwarf.TagFormalParameter && current != "":
			offset, _ := entry.Val(dwarf.AttrType).(dwarf.Offset)
			t, err := data.Type(offset)
			if err != nil {
				return nil, err
			}
			params[current] = append(params[current], dwarf.StructField{Name: name, Type: t})
		default:
			r.SkipChildren()
		}
	}
}

// attrLinkageName is DW_AT_MIPS_linkage_name, which tells a kernel from a device
// function with the same plain name.
const attrLinkageName dwarf.Attr = 0x2007
