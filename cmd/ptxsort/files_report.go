package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/module"
)

// A bar shows progress on one line of a terminal.
type bar struct {
	to    io.Writer
	label string
}

const barWidth = 40

func newBar(to io.Writer, label string, visible bool) bar {
	if !visible {
		to = io.Discard
	}
	return bar{to, label}
}

func (b bar) show(fraction float64) {
	fmt.Fprintf(b.to, "\r%s [%-*s] %3.0f%%", b.label, barWidth, strings.Repeat("=", int(fraction*barWidth)), 100*fraction)
}

func (b bar) clear() { fmt.Fprintf(b.to, "\r%*s\r", len(b.label+" [] 100%")+barWidth, "") }

// describe says in one line where the time went, and what sorted.
func (c *fileCommand) describe(s filesort.Summary, stats module.Stats) string {
	line := fmt.Sprintf("%s %s %s", c.done, humanize.Comma(int64(s.Rows)), english.PluralWord(s.Rows, "row", ""))
	if c.fileSize > 0 {
		line += " into " + english.Plural(s.Files, "file", "")
	}
	line += fmt.Sprintf(" in %.2f s", (s.Reading + s.Sorting + s.Writing).Seconds())
	switch c.name {
	case "sort":
		reading, writing := "reading", "writing"
		if s.SpilledBytes > 0 {
			reading, writing = "reading and spilling "+humanize.Bytes(uint64(s.SpilledBytes)), "merging and writing"
		}
		line += fmt.Sprintf(" (%.2f %s, %.2f sorting, %.2f %s)", s.Reading.Seconds(), reading, s.Sorting.Seconds(), s.Writing.Seconds(), writing)
	case "merge":
		line += fmt.Sprintf(" (%.2f reading and merging, %.2f writing)", s.Sorting.Seconds(), s.Writing.Seconds())
	}
	if stats.GPUCalls > 0 {
		return line + ", with the GPU: " + stats.GPU
	}
	return line + ", without a GPU"
}
