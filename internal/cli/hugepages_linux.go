package cli

import (
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// AdviseHugePages has the heap's next bytes use huge pages, where Linux gives those
// only on request. Copying rows in sorted order otherwise misses the TLB on each.
// Go has no setting for it, but advice on one large block outlasts the block.
func AdviseHugePages(bytes int) {
	if bytes >= 2<<30 { // a small heap gains little, and some virtual machines are slow to back huge pages
		var block strings.Builder // which, unlike make, never clears its memory
		block.Grow(bytes)
		block.WriteByte(0)
		_ = unix.Madvise(unsafe.Slice(unsafe.StringData(block.String()), bytes), unix.MADV_HUGEPAGE) // it is only advice
		runtime.GC()
	}
}
