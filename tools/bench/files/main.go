//go:build linux

// Files times the commands ptxsort and duckdb as they sort one Parquet file.
//
//	files [-rows N] [-trials N] [-dir FOLDER] [-in FILE] [-copies N] [-alone] [CASE...]
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	rows   = flag.Int("rows", 30_000_000, "of the file")
	trials = flag.Int("trials", 3, "for each side, whose median counts")
	parent = flag.String("dir", "/dev/shm", "where the input, the outputs and the spilled data go")
	input  = flag.String("in", "", "a file with the same columns, rather than one that DuckDB writes")
	copies = flag.Int("copies", 1, "how many times the file is given as an input")
	alone  = flag.Bool("alone", false, "time only ptxsort, on an automatic engine")
)

type sortCase struct{ by, memory string }

var cases = map[string]sortCase{
	"tenant+time": {by: "tenant,time"},
	"url":         {by: "url"},
	"limited":     {by: "tenant,time", memory: "1GB"},
}

// events has 5,000 tenants, the k-th with a probability near 1/k, a year of microseconds,
// and URLs of about 40 bytes.
const events = `select
	(pow(5001, hash(i) / 2^64) - 1.5)::int32 as tenant,
	make_timestamp(1735689600000000 + (hash(xor(i, 1::int64 << 40)) % 31536000000000)::int64) as time,
	-100 * ln((hash(xor(i, 2::int64 << 40)) + 1.0) / 2^64) as price,
	(hash(xor(i, 3::int64 << 40)) >> 1)::int64 as id,
	'https://shop' || hash(xor(i, 4::int64 << 40)) % 1000 || '.example/item/' || hex(hash(xor(i, 5::int64 << 40)) >> 20) as url
	from numbers`

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "files:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	known := slices.Sorted(maps.Keys(cases))
	if len(names) == 0 {
		names = known
	}
	if min(*trials, *copies) < 1 || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) }) {
		return fmt.Errorf("there must be a trial and a copy, and the cases are %q", known)
	}
	dir, err := os.MkdirTemp(*parent, "files-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *input == "" {
		*input = filepath.Join(dir, "events.parquet")
		numbers := fmt.Sprintf("create table numbers as from range(%d) t(i); ", *rows) // a table is read on all cores, and a range on one
		if _, err := measure(duckdb(numbers + "copy (" + events + ") to " + quoted(*input))); err != nil {
			return err
		}
	}
	fmt.Printf("the input has %.0f MB\ncase\tside\tseconds\tpeak_MB\toutput_MB\tratio\n", megabytes(*input))
	for _, name := range names {
		if err := cases[name].race(name, dir); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// race has the sides take turns, and then compares their outputs.
func (c sortCase) race(name, dir string) error {
	sides := []string{"duckdb", "auto", "cpu"}
	if *alone {
		sides = []string{"auto"}
	}
	output := func(side string) string { return filepath.Join(dir, side+".parquet") }
	results := map[string][]result{}
	for range *trials {
		for _, side := range sides {
			os.Remove(output(side))
			r, err := measure(c.command(side, output(side), dir))
			if err != nil {
				return err
			}
			results[side] = append(results[side], r)
		}
	}
	var peer time.Duration
	for _, side := range sides {
		slices.SortFunc(results[side], func(a, b result) int { return int(a.time - b.time) })
		median, peak := results[side][*trials/2], slices.MaxFunc(results[side], func(a, b result) int { return int(a.peak - b.peak) }).peak
		if side == "duckdb" {
			peer = median.time
		}
		fmt.Printf("%s\t%s\t%.2f\t%.0f\t%.0f\t%.2f\t%s\n", name, side, median.time.Seconds(), float64(peak)/1e6, megabytes(output(side)), peer.Seconds()/median.time.Seconds(), median.said)
	}

	if *alone {
		_, err := measure(exec.Command("ptxsort", "check", "-by", c.by, output("auto")))
		return err
	}

	// DuckDB is not stable, so only the keys must be in the same places.
	var want string
	for _, side := range sides {
		placed := "hash(" + c.by + ", file_row_number)"
		r, err := measure(duckdb("select count(*), sum(hash(tenant, time, price, id, url)), sum(" + placed + ") from read_parquet(" + quoted(output(side)) + ", file_row_number = true)"))
		if want == "" {
			want = r.said
		}
		if err := errors.Join(err, os.Remove(output(side))); err != nil {
			return err
		}
		if r.said != want {
			return fmt.Errorf("the outputs differ: %s has %s rather than %s", side, r.said, want)
		}
	}
	return nil
}

func (c sortCase) command(side, output, dir string) *exec.Cmd {
	if side == "duckdb" {
		settings := "set temp_directory = " + quoted(filepath.Join(dir, "spill")) + "; "
		if c.memory != "" {
			settings += "set memory_limit = " + quoted(c.memory) + "; "
		}
		return duckdb(settings + "copy (from read_parquet([" + strings.Repeat(quoted(*input)+",", *copies) + "]) order by " + c.by + ") to " + quoted(output))
	}
	args := []string{"sort", "-by", c.by, "-spill", dir, "-o", output}
	if c.memory != "" {
		args = append(args, "-memory", c.memory)
	}
	command := exec.Command("ptxsort", append(args, slices.Repeat([]string{*input}, *copies)...)...)
	command.Env = append(os.Environ(), "PTXSORT_BACKEND="+side)
	return command
}

func duckdb(sql string) *exec.Cmd { return exec.Command("duckdb", "-csv", "-noheader", "-c", sql) }

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

type result struct {
	time time.Duration
	peak int64 // resident bytes
	said string
}

func measure(command *exec.Cmd) (result, error) {
	start := time.Now()
	said, err := command.CombinedOutput()
	if err != nil {
		return result{}, fmt.Errorf("%s: %w: %s", command.Args[0], err, said)
	}
	return result{time.Since(start), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10, strings.TrimSpace(string(said))}, nil
}

func megabytes(name string) float64 {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return float64(info.Size()) / 1e6
}
