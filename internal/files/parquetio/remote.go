package parquetio

import (
	"context"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// This file is for inputs in an object store, where each read is a request. A task reads
// the footers with [ReadFooter], keeps the row groups and columns that it wants, fetches
// their extents, and surveys its copy.

// An Extent is the bytes of a file from Start up to End.
type Extent struct{ Start, End int64 }

// A GroupSize is that of a row group, as it is stored.
type GroupSize struct{ Rows, Bytes int64 }

// findEnds has each chunk end where the next begins, since some writers misstate its size.
func (f *File) findEnds() {
	starts := []int64{f.data.Size()}
	for _, g := range f.groups {
		for i := range g.chunks {
			starts = append(starts, g.chunks[i].start())
		}
	}
	slices.Sort(starts)
	for _, g := range f.groups {
		for i := range g.chunks {
			next, _ := slices.BinarySearch(starts, g.chunks[i].start()+1)
			g.chunks[i].end = min(starts[min(next, len(starts)-1)], f.data.Size())
		}
	}
}

func (c *chunk) extent() Extent { return Extent{max(0, min(c.start(), c.end)), max(0, c.end)} }

// GroupSizes lists the row groups that have rows.
func (f *File) GroupSizes() []GroupSize {
	sizes := make([]GroupSize, len(f.groups))
	for i, g := range f.groups {
		sizes[i].Rows = int64(g.rows)
		for _, c := range g.chunks {
			sizes[i].Bytes += c.extent().End - c.extent().Start
		}
	}
	return sizes
}

// Glance stands in for [File.Survey] where no row is to be read: it finds what the
// output keeps of the file. It reads only the first page header of categorical columns.
func (f *File) Glance(ctx context.Context) (err error) {
	defer table.Recover(&err)
	hints := f.hints()
	for _, g := range f.groups {
		for i := range g.chunks {
			c := &g.chunks[i]
			for _, e := range c.Encodings {
				if isNewer(e) || isIndexed(e) && !isNewer(c.encoding) {
					c.encoding = e
				}
			}
			if !hints[i].Dictionary || ctx.Err() != nil {
				continue
			}
			var pages pages
			pages.open(f.data, c)
			if h, err := pages.next(); err != nil {
				return table.InColumn(f.leaves[i].name(), err)
			} else if h.Type == format.DictionaryPage {
				c.dictionaryBytes = h.plain
			}
		}
	}
	return ctx.Err()
}

// KeepGroups leaves out all but the row groups from lo up to hi.
func (f *File) KeepGroups(lo, hi int) {
	f.groups = f.groups[min(lo, len(f.groups)):min(hi, len(f.groups))]
}

// Extents returns the bytes that the file's rows are read from. Neighbours are joined.
func (f *File) Extents() (extents []Extent) {
	for _, g := range f.groups {
		for _, c := range g.chunks {
			if e, last := c.extent(), len(extents)-1; last >= 0 && extents[last].End == e.Start {
				extents[last].End = e.End
			} else {
				extents = append(extents, e)
			}
		}
	}
	return extents
}

// ReadCopy has the rows read from a copy of the file, which needs only the Extents.
func (f *File) ReadCopy(copied io.ReaderAt) { f.data = io.NewSectionReader(copied, 0, f.data.Size()) }

// KeepOnlyKeys leaves out of the table's files all columns but those of its keys, or else
// the first. The table is of no use afterwards: make a new one of them.
func (t *Table) KeepOnlyKeys() {
	var kept []int
	for number := range t.files[0].leaves {
		if slices.ContainsFunc(t.sorting, func(s format.SortingColumn) bool { return int(s.ColumnIdx) == number }) {
			kept = append(kept, number)
		}
	}
	if kept == nil {
		kept = []int{0}
	}
	for _, f := range t.files {
		leaves := f.leaves
		f.leaves, f.nodes = nil, nil
		for _, number := range kept {
			l := leaves[number]
			l.number, f.leaves, f.nodes = len(f.leaves), append(f.leaves, l), append(f.nodes, l.node)
		}
		for i, g := range f.groups {
			f.groups[i].chunks = nil
			for _, number := range kept {
				f.groups[i].chunks = append(f.groups[i].chunks, g.chunks[number])
			}
		}
	}
}
