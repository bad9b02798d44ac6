package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A matrix is the keys of a sorting network, a vector to a row. It may have more rows
// than there are registers, and avo does not spill, so it keeps those that were used
// longest ago on the stack.
type matrix struct {
	target
	rows     []*row
	resident []*row     // the rows in registers, the last used last
	unused   []Register // as yet
	free     Register   // for the result of a step
	reserved Register   // for masks
}

type row struct {
	register Register // or nil
	slot     Mem
	spilled  bool
}

// spillSlots returns room on the stack for some vectors, none across two cache lines.
func (t target) spillSlots(vectors int) Mem {
	base := GP64()
	LEAQ(AllocLocal((vectors+1)*t.bytes()).Offset(t.bytes()-1), base)
	ANDQ(I8(-t.bytes()), base)
	return Mem{Base: base}
}

func newMatrix(t target, height int, slots Mem) *matrix {
	all := t.registers()
	m := &matrix{target: t, free: all[0], reserved: all[1], unused: all[2:]}
	for i := range height {
		m.rows = append(m.rows, &row{slot: slots.Offset(i * t.bytes())})
	}
	return m
}

// fetch gives each of the rows a register.
func (m *matrix) fetch(rows ...*row) {
	m.resident = slices.DeleteFunc(m.resident, func(r *row) bool { return slices.Contains(rows, r) })
	for _, r := range rows {
		switch {
		case r.register != nil:
			continue
		case len(m.unused) > 0:
			r.register, m.unused = m.unused[0], m.unused[1:]
		default:
			oldest := m.resident[0]
			m.move(oldest.register, oldest.slot)
			r.register, m.resident = oldest.register, m.resident[1:]
			oldest.register, oldest.spilled = nil, true
		}
		if r.spilled {
			m.move(r.slot, r.register)
		}
	}
	m.resident = append(m.resident, rows...)
}

func (m *matrix) exchange(a, b *row) {
	m.fetch(a, b)
	m.target.exchange(&a.register, &b.register, &m.free)
}

// transpose swaps lane i+distance of a with lane i of b, for each i without that bit.
func (m *matrix) transpose(a, b *row, distance int) {
	m.fetch(a, b)
	m.target.transpose(&a.register, &b.register, &m.free, distance*m.width)
}

func (m *matrix) flip(r *row, bits int) {
	m.fetch(r)
	m.target.flip(r.register, m.free, bits)
}
