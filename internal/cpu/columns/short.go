package columns

// shortRows is the most tied rows for which insertion beats packing keys.
const shortRows = 48

// An interval is the positions [lo, hi).
type interval struct{ lo, hi int }

// sortShort orders each of the groups of rows by the parts. Together they fit
// in the batch, so that one call reads a part for all of them.
//
// groups is b.groups[0], and is overwritten.
func (t *table) sortShort(b *batch, in group, groups []interval, parts []Part) {
	rows := in.keys
	// Rows that tie go on to the next part, or round this one again if their
	// ranks do not prove them equal.
	again, next := b.groups[1][:0], b.groups[2][:0]
	for _, c := range parts {
		for len(groups) > 0 {
			ranks := b.readGroups(rows, groups, c)
			for _, g := range groups {
				n := g.hi - g.lo
				insertionSort(ranks[:n], rows[g.lo:g.hi])
				for i := 1; i < n && len(t.heads) > 0; i++ {
					if ranks[i] != ranks[i-1] {
						t.markHead(in.start + g.lo + i)
					}
				}
				if c.Strings == nil || ranks[0] == ranks[n-1] {
					next = appendTies(next, ranks[:n], g.lo)
				} else {
					again = appendTies(again, ranks[:n], g.lo)
				}
				ranks = ranks[n:]
			}
			groups, again = again, groups[:0]
		}
		groups, next = next, groups
	}
}

// readGroups returns c's ranks for the groups, end to end. Ranks compare only
// within a group.
func (b *batch) readGroups(rows []uint64, groups []interval, c Part) []uint64 {
	n := 0
	for _, g := range groups {
		for _, row := range rows[g.lo:g.hi] {
			b.rows[n] = int(row)
			n++
		}
	}
	ranks := b.ranks[:n]
	if c.Strings != nil {
		strings, lo := b.readStrings(c, n), 0
		for _, g := range groups {
			hi := lo + g.hi - g.lo
			rankStrings(ranks[lo:hi], strings[lo:hi], strings[(lo+hi)/2])
			lo = hi
		}
	} else {
		c.Ranks(ranks, b.rows[:n])
	}
	orient(ranks, c.flip())
	return ranks
}

func insertionSort(ranks, rows []uint64) {
	rows = rows[:len(ranks)]
	for i := 1; i < len(ranks); i++ {
		rank, row, at := ranks[i], rows[i], i
		for ; at > 0 && rank < ranks[at-1]; at-- {
			ranks[at], rows[at] = ranks[at-1], rows[at-1]
		}
		ranks[at], rows[at] = rank, row
	}
}

// appendTies appends the runs of equal ranks, the first of which is at start.
func appendTies(list []interval, ranks []uint64, start int) []interval {
	lo := 0
	for hi := 1; hi <= len(ranks); hi++ {
		if hi < len(ranks) && ranks[hi] == ranks[lo] {
			continue
		}
		if hi-lo > 1 {
			list = append(list, interval{start + lo, start + hi})
		}
		lo = hi
	}
	return list
}
