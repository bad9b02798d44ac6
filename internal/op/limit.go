package op

import (
	"slices"

	"github.com/ptxsort/ptxsort/internal/op/pieces"
)

// cutFrom is the least limit for which it pays to search for where it cuts each run. It
// is below a merge's thresholds, so only what is wanted crosses the bus.
const cutFrom = 2048

// trimRuns drops elements that cannot be among the first of a merge, as many as fill the
// output. What is left may still be longer than that.
func (c *Call) trimRuns() {
	runs, wanted := len(c.Keys.Runs), c.Keys.Len
	if c.Keys.SourceLen() == wanted {
		return
	}
	var ends []int
	if !c.onDevice && wanted >= cutFrom {
		ends = pieces.Cut(&c.Args, make([]int, runs), wanted)
	}
	c.runs = slices.Grow(c.runs, runs*len(c.Values))
	for i := range c.Values { // whose runs are the option's, which the caller may use again
		c.runs = append(c.runs, c.Values[i].Runs...)
		c.Values[i].Runs = c.runs[len(c.runs)-runs:]
	}
	for o := range c.Columns {
		for i := range o.Runs {
			if o.Runs[i].Len = min(o.Runs[i].Len, wanted); ends != nil {
				o.Runs[i].Len = ends[i]
			}
		}
	}
}
