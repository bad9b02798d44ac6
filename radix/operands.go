package radix

import "github.com/ptxsort/ptxsort/internal/engine"

// operands appends the keys to list, then the index or the values, and then any
// offsets.
func (r *request) operands(list []engine.Operand, columns []column) []engine.Operand {
	if r.index != nil {
		list = append(list,
			engine.Operand{Name: "keys", Buffer: r.keys, Access: engine.Read},
			engine.Operand{Name: "index", Buffer: r.index, Access: engine.Write})
	} else {
		list = append(list, engine.Operand{Name: "keys", Buffer: r.keys, Access: engine.Read | engine.Write})
	}
	for i, c := range columns {
		list = append(list, engine.Operand{Name: columnName(i), Buffer: c.buffer, Access: engine.Read | engine.Write})
	}
	if r.offsets.given() {
		list = append(list, r.offsets.operand())
	}
	return list
}

// offsetsOperand returns the place of the offsets among the operands.
func (r *request) offsetsOperand(columns []column) int {
	if r.index != nil {
		return 2
	}
	return 1 + len(columns)
}

func columnName(i int) string {
	names := [...]string{"values", "value array 2", "value array 3", "value array 4", "a value array after the fourth"}
	return names[min(i, len(names)-1)]
}
