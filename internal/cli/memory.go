package cli

import "runtime/debug"

// Memory is a limit on a process's resident memory, or none if Resident is 0. The
// program's Code takes a part that Go does not count. The collector aims a little below the
// rest, and a quarter of that is for garbage.
type Memory struct{ Resident, Code int }

// Least is the lowest limit that leaves the program room to work.
func (m Memory) Least() int { return m.Code + 64<<20 }

// Live returns what the program may keep alive, or 0 for no limit.
func (m Memory) Live() int {
	if m.Resident == 0 {
		return 0
	}
	return max(1, (m.Resident-m.Code)/10*7)
}

// ResidentFor returns the limit with which it may keep so much.
func (m Memory) ResidentFor(live int) int { return max(m.Least(), (live/7+1)*10+m.Code) }

// gcPercent is low, because batches have few pointers: collecting them costs less
// than faulting in fresh pages.
const gcPercent = 30

// Apply has the collector keep to the limit. It returns how to undo that.
func (m Memory) Apply() func() {
	limit, percent := debug.SetMemoryLimit(-1), debug.SetGCPercent(gcPercent)
	if m.Resident > 0 {
		debug.SetMemoryLimit(min(limit, int64(m.Resident-m.Code)/20*19))
	}
	return func() {
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(percent)
	}
}
