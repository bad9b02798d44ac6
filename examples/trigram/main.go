// Trigram lists the files under DIR that hold TEXT, by way of an index: every
// three bytes in every file make a (trigram, file) pair, and one sort on 24 bits
// brings each trigram's files together. Such keys are very skewed. Package sorted
// then finds the lists of TEXT's trigrams, and intersects them.
//
// Usage:
//
//	trigram DIR TEXT
//
// TEXT is matched byte for byte. The files go to standard output, and a summary
// to standard error. Files with a zero byte count as binary and are left out, as
// are .git folders, symbolic links and special files. UTF-16 text and anything
// unreadable is reported and left out.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/module"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: trigram DIR TEXT")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, os.Stderr, os.Args[1], []byte(os.Args[2])); err != nil {
		fmt.Fprintln(os.Stderr, "trigram:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, stdout, stderr io.Writer, dir string, text []byte) error {
	if len(text) == 0 {
		return errors.New("TEXT is empty")
	}
	engine, err := module.Open()
	if err != nil {
		return err
	}
	defer engine.Close()

	tree, err := readTree(dir, func(err error) { fmt.Fprintln(stderr, "trigram: left out:", err) })
	if err != nil {
		return err
	}
	index := newIndex(tree.files)
	start := time.Now()
	if err := index.sort(ctx, engine); err != nil {
		return err
	}
	fmt.Fprintf(stderr, "Indexed %d files, and left out %d binary ones.\n", len(tree.files), tree.binaries)
	fmt.Fprintf(stderr, "Sorted %d pairs in %.6f s on %s.\n", len(index.trigrams), time.Since(start).Seconds(), report.Where(engine))

	// A real search would read only the candidates. To check the index, this
	// one makes sure that no other file holds the text.
	candidates, err := index.candidates(ctx, engine, text)
	if err != nil {
		return err
	}
	matches := 0
	for i, file := range tree.files {
		if bytes.Contains(file.content, text) {
			if _, isCandidate := slices.BinarySearch(candidates, uint32(i)); !isCandidate {
				return fmt.Errorf("the index misses %s", file.path)
			}
			matches++
			if _, err := fmt.Fprintln(stdout, file.path); err != nil {
				return err
			}
		}
	}
	fmt.Fprintf(stderr, "Candidates: %d. Matches: %d. A plain scan agrees.\n", len(candidates), matches)
	return nil
}
