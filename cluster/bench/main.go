// Bench times jobs beside the command ptxsort, on one machine, from and to a memory-backed
// folder. It needs ptxsort, ptxsort-cluster, temporal and taskset on PATH, and room for five
// copies of the rows. Every output is checked with ptxsort check.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/ptxsort/ptxsort/cluster"
	"github.com/ptxsort/ptxsort/cluster/internal/local"
	"github.com/ptxsort/ptxsort/cluster/internal/sample"
)

var (
	millions = flag.Int("rows", 100, "so many `million` rows of 100 bytes")
	parent   = flag.String("dir", "/dev/shm", "work within this `folder`")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A bench is a folder, and the server whose state is in it.
type bench struct {
	dir      string
	temporal *local.Server
	jobs     int
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp(*parent, "ptxsort-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{dir: dir, temporal: local.Temporal(dir)}
	if err := b.temporal.Start(ctx); err != nil {
		return err
	}
	defer b.temporal.Kill()

	cores := runtime.NumCPU()
	for _, c := range []struct {
		shape  string
		setups []setup
	}{
		{"uniform", []setup{{0, cores}, {1, cores}, {1, max(cores/4, 1)}, {min(4, cores), max(cores/4, 1)}}},
		{"skewed", []setup{{min(4, cores), max(cores/4, 1)}}},
	} {
		input := filepath.Join(dir, c.shape)
		if err := (sample.Table{Shape: sample.Shapes[c.shape], Files: *millions, Rows: 1e6, GroupRows: 125_000}).Write(ctx, "file://"+input); err != nil {
			return err
		}
		for _, s := range c.setups {
			if err := b.measure(ctx, input, s); err != nil {
				return err
			}
		}
		if err := os.RemoveAll(input); err != nil {
			return err
		}
	}
	return nil
}

// A setup has so many workers, with so many cores each. Without any it is the command ptxsort.
type setup struct{ workers, cores int }

func (b *bench) command(args ...string) *exec.Cmd {
	c := exec.Command(args[0], args[1:]...)
	c.Env, c.Stderr = append(os.Environ(), "TEMPORAL_ADDRESS="+b.temporal.Address, "TMPDIR="+b.dir), os.Stderr
	return c
}

func parquetsIn(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "*.parquet")) // whose pattern is sound
	return names
}

func (b *bench) measure(ctx context.Context, input string, s setup) error {
	b.jobs++
	queue, output := fmt.Sprint("job", b.jobs), filepath.Join(b.dir, fmt.Sprint("output", b.jobs))
	defer os.RemoveAll(output)
	sort := b.command(append([]string{"ptxsort", "sort", "-q", "-by", "key", "-file-size", "1GB", "-o", output}, parquetsIn(input)...)...)
	for i := range s.workers {
		worker := b.command("taskset", "-c", fmt.Sprintf("%d-%d", i*s.cores, (i+1)*s.cores-1), "ptxsort-cluster", "worker", "-queue", queue)
		// A worker logs its first line as it begins to take tasks.
		worker.Stderr = nil
		log, err := worker.StderrPipe()
		if err == nil {
			err = worker.Start()
		}
		if err != nil {
			return err
		}
		defer func() { _, _ = worker.Process.Kill(), worker.Wait() }()
		if _, err := log.Read(make([]byte, 1)); err != nil {
			return err
		}
		go func() { _, _ = io.Copy(io.Discard, log) }()
		sort = b.command("ptxsort-cluster", "sort", "-q", "-queue", queue, "-by", "key", "-o", output, input)
	}
	start := time.Now()
	if err := sort.Run(); err != nil {
		return err
	}
	line := fmt.Sprintf("%s\t%d workers\t%d cores\t%.2f s", filepath.Base(input), s.workers, s.cores, time.Since(start).Seconds())
	if s.workers > 0 {
		m, err := cluster.ReadManifest(ctx, "file://"+output)
		if err != nil {
			return err
		}
		largest := slices.MaxFunc(m.Files, func(a, b cluster.File) int { return cmp.Compare(a.Rows, b.Rows) })
		line += fmt.Sprintf("\tthe largest of %d ranges is %.3f times the mean", len(m.Files), float64(largest.Rows)*float64(len(m.Files))/float64(m.Rows))
	}
	fmt.Println(line)
	return b.command(append([]string{"ptxsort", "check", "-q", "-by", "key"}, parquetsIn(output)...)...).Run()
}
