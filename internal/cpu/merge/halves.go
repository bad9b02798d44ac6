package cpumerge

import (
	"cmp"
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Halves is [Natural] for floats of 16 bits, of the kind that it names.
type Halves keybits.Kind

func (h Halves) rank(key uint16) uint16 {
	kind := keybits.Kind(h)
	return keybits.RankerOf[uint16](kind, false).Rank(keybits.Canonical(key, kind))
}

// Less compares two keys.
func (h Halves) Less(a, b unsafe.Pointer) bool { return h.rank(*(*uint16)(a)) < h.rank(*(*uint16)(b)) }

// OnCPU merges.
func (h Halves) OnCPU(ctx context.Context, a *call.Args) error {
	return run(ctx, a, order[uint16]{numbers: h, descending: a.Order.Descending})
}

// Compare is cmp.Compare of the floats.
func (h Halves) Compare(a, b uint16) int { return cmp.Compare(h.rank(a), h.rank(b)) }

// Merge is [Natural.Merge].
func (h Halves) Merge(dst, a, b []uint16, descending bool) {
	kind := keybits.Kind(h)
	ranker, i, j := keybits.RankerOf[uint16](kind, descending), 0, 0
	for i < len(a) && j < len(b) {
		x, y, second := a[i], b[j], 0
		if ranker.Rank(keybits.Canonical(y, kind)) < ranker.Rank(keybits.Canonical(x, kind)) {
			second = 1
		}
		dst[i+j] = [2]uint16{x, y}[second]
		i, j = i+1-second, j+second
	}
	copyRest(dst[i+j:], a[i:], b[j:])
}
