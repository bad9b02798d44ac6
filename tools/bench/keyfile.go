package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// loadKeys reads a file of raw little-endian keys, and sizes the cases that take it. An empty
// path means that no file was given.
func loadKeys(path string, cases []benchCase) ([]byte, error) {
	wanted := slices.ContainsFunc(cases, func(c benchCase) bool { return c.fromFile })
	switch {
	case !wanted && path == "":
		return nil, nil
	case !wanted:
		return nil, errors.New("-keys needs a case that reads the file, such as sort/u32/file")
	case path == "":
		return nil, errors.New("a case whose input is \"file\" needs -keys FILE")
	}

	// The size is checked first, so that a file too large is refused without being read.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	var data []byte
	for i := range cases {
		c := &cases[i]
		if !c.fromFile {
			continue
		}
		if err := c.setFileSize(int(info.Size())); err != nil {
			return nil, fmt.Errorf("%s, for %s: %w", path, c.name, err)
		}
		if data == nil {
			if data, err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
		if len(data) != int(info.Size()) {
			return nil, fmt.Errorf("%s changed while it was read", path)
		}
		if at := firstNaN(data, c.key.typ); at >= 0 {
			return nil, fmt.Errorf("%s, for %s: key %d is NaN, which CUB orders differently, so the outputs could not be compared", path, c.name, at)
		}
	}
	return data, nil
}

func (c *benchCase) setFileSize(bytes int) error {
	n := bytes / c.key.size
	switch {
	case bytes == 0:
		return errors.New("the file is empty")
	case bytes%c.key.size != 0:
		return fmt.Errorf("its %d bytes are not a whole number of %d-byte keys", bytes, c.key.size)
	case n > 1<<maxLog2:
		return fmt.Errorf("its %d keys are more than the limit of 2^%d", n, maxLog2)
	}
	return c.setCount(n)
}

// firstNaN returns the index of the first key that is NaN, or -1.
func firstNaN(data []byte, typ peer.Type) int {
	switch typ {
	case peer.F32:
		for i := range len(data) / 4 {
			if math.IsNaN(float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))) {
				return i
			}
		}
	case peer.F64:
		for i := range len(data) / 8 {
			if math.IsNaN(math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))) {
				return i
			}
		}
	}
	return -1
}
