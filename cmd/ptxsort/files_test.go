package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/cli"
)

type sale struct {
	Country string `parquet:"country"`
	Price   *int32 `parquet:"price"`
}

// enterShop moves to a folder that holds in.parquet.
func enterShop(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, parquet.WriteFile("in.parquet", []sale{{"PT", new(int32(1))}, {"DE", new(int32(2))}, {"PT", nil}, {"PT", new(int32(9))}}))
}

// shell runs a command line with the pipe as its input and its output.
func shell(t *testing.T, pipe *bytes.Buffer, line string) (code int, said string) {
	var messages bytes.Buffer
	code = program.Run(t.Context(), strings.Fields(line), cli.Streams{In: bytes.NewReader(bytes.Clone(pipe.Next(pipe.Len()))), Out: pipe, Err: &messages})
	return code, messages.String()
}

func TestSortMergeAndCheck(t *testing.T) {
	enterShop(t)
	var pipe bytes.Buffer
	for _, step := range []struct{ line, says string }{
		{"sort -by country -by -price:nulls-first -memory 200MiB -spill . -o - in.parquet", `^sorted 4 rows in \S+ s \(\S+ reading, \S+ sorting, \S+ writing\), with.* GPU.*\n$`},
		{"merge -by country -o piped.arrow -", `^merged 4 rows in `},
		{"merge -q -by country,-price:nulls-first -limit 5 -file-size 1MB -o parts.parquet piped.arrow piped.arrow", `^$`},
		{"check -by country parts.parquet", `^checked 5 rows in `},
	} {
		code, said := shell(t, &pipe, step.line)
		require.Zero(t, code, said)
		assert.Regexp(t, step.says, said)
	}
	rows, err := parquet.ReadFile[sale]("parts.parquet/part-00000.parquet")
	require.NoError(t, err)
	assert.Equal(t, []sale{{"DE", new(int32(2))}, {"DE", new(int32(2))}, {"PT", nil}, {"PT", nil}, {"PT", new(int32(9))}}, rows)
}

func TestMistakesWithFiles(t *testing.T) {
	enterShop(t)
	require.NoError(t, os.WriteFile("in.csv", []byte("country,price\nPT,1\n"), 0o600))
	for line, want := range map[string]string{
		"sort -o out in.parquet":                         "2 ptxsort sort: -by is missing",
		"sort -by price in.parquet":                      "2 ptxsort sort: -o is missing",
		"sort -by price in.parquet -o out":               "2 ptxsort sort: -o must come before the inputs",
		"check -by price":                                "2 ptxsort check: there is no input",
		"sort -by price -memory 512 -o out in.parquet":   "2 ptxsort sort: -memory must be at least 128MiB",
		"sort -by price -memory 1,5GB -o out in.parquet": `2 invalid value "1,5GB"`,
		"sort -by price -limit -1 -o out in.parquet":     `2 invalid value "-1"`,
		"sort -by prize -o out in.parquet":               `1 ptxsort sort: in.parquet: no column "prize"`,
		"sort -by price -o out in.csv":                   "1 ptxsort sort: in.csv: cannot read it as Parquet, an Arrow IPC file or an Arrow IPC stream",
		"merge -by country -o out in.parquet":            "1 ptxsort merge: in.parquet: not sorted: row 1,",
		"check -by price in.parquet":                     "1 ptxsort check: in.parquet: not sorted: row 3,",
	} {
		code, said := shell(t, new(bytes.Buffer), line)
		assert.Contains(t, fmt.Sprint(code, " ", said), want)
		assert.NoFileExists(t, "out")
	}
}

func TestTheMemoryThatIsAskedForWouldDo(t *testing.T) {
	for _, need := range []int{1, 100<<20 + 1, 5 << 30} {
		assert.GreaterOrEqual(t, cli.Memory{Resident: cli.Memory{Code: codeBytes}.ResidentFor(need), Code: codeBytes}.Live(), need)
	}
}

func TestTheBarLeavesNoTrace(t *testing.T) {
	var screen bytes.Buffer
	b := newBar(&screen, "sort", true)
	b.show(0.25)
	b.clear()
	lines := strings.Split(screen.String(), "\r")
	assert.Equal(t, []string{"", "sort [==========                              ]  25%", strings.Repeat(" ", len(lines[1])), ""}, lines)
}
