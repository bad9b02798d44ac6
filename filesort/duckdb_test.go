package filesort_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/filesort"
)

// duckdb runs a script in a folder, and returns the lines of its results.
func duckdb(t *testing.T, dir, script string) []string {
	t.Helper()
	if _, err := exec.LookPath("duckdb"); err != nil && os.Getenv("PTXSORT_TEST_DUCKDB") != "required" {
		t.Skip("there is no duckdb command")
	}
	command := exec.Command("duckdb", "-csv", "-noheader", "-bail", "-c", "set threads = 1; set autoinstall_known_extensions = false; "+script)
	command.Dir = dir
	said, err := command.CombinedOutput()
	require.NoError(t, err, "%s", said)
	return strings.Fields(string(said))
}

// everyType has nulls in most columns, and so many rows that DuckDB writes several groups.
const everyType = `select i as id, h % 50 as few, unnest(case when h % 7 > 0 then {
	tiny: (h % 256 - 128)::tinyint, big: hash(i), huge: (h - 500000)::decimal(38, 3), flag: h % 3 = 0,
	real: (case h % 9 when 0 then 'nan' when 1 then '-inf' else h / 7 end)::float,
	text: 'é' || h % 3000, blob: encode(repeat('x', h % 40)), uuid: md5(i::text)::uuid, json: ('[' || h || ']')::json,
	day: date '2020-01-01' + (h % 999)::int, time: time '00:00' + to_seconds(h), stamp: to_timestamp(h), span: to_days((h % 99)::int),
	list: range(h % 4), lists: [[h::text], null, []], map: map{h: [h / 2]}, inside: {a: nullif(h % 5, 0), b: {c: h}},
	variant: (case when h % 2 = 0 then h::variant else {v: h}::variant end), place: ('point(' || h || ' 1)')::geometry} end)
	from (select i, (hash(i) % 1000003)::int as h from range(5000) t(i))`

func TestBesideDuckDB(t *testing.T) {
	dir := t.TempDir()
	duckdb(t, dir, `copy (`+everyType+`) to 'v1' (format parquet, row_group_size 2048);
		copy (`+everyType+`) to 'v2' (format parquet, row_group_size 2048, parquet_version v2, compression zstd)`)
	var script string
	for i, c := range []struct{ by, sql string }{
		{"few,-text:nulls-first", "few, text desc nulls first"},
		{"-huge", "huge desc"},
		{"big", "big"},
		{"inside.a,real", "inside.a, real"},
		{"flag,-uuid", "flag, uuid desc"},
		{"json", "json::text"},
	} {
		in, out := fmt.Sprint("v", 1+i%2), fmt.Sprint("out", i)
		require.NoError(t, run(t.Context(), c.by, filepath.Join(dir, in), filepath.Join(dir, out), filesort.MemoryLimit(2<<20<<(i/2*4))))
		same := func(query string) {
			script += fmt.Sprintf("select '%s:' || ((%s) = (%s));\n", out, strings.ReplaceAll(query, "FILE", in), strings.ReplaceAll(query, "FILE", out))
		}
		script += fmt.Sprintf("select '%[1]s:' || ((select list(t::text order by %[2]s, id) from read_parquet('%[3]s') t) = (select list(t::text) from read_parquet('%[1]s') t));\n", out, c.sql, in)
		same(`select list(t::text) from (select columns(* exclude file_name) from parquet_schema('FILE')) t`)
		same(`select coalesce(list((key, value))::text, '') from parquet_kv_metadata('FILE')`)

		// These go by the statistics and the Bloom filters.
		for _, filter := range []string{"real = 'nan'::float", "real > 1e5", "few = 7", "text = 'é77'", "huge < -499000", "big > 2^63", "day is null", "tiny = -3"} {
			same("select count(*) from read_parquet('FILE') where " + filter)
		}
	}
	script += "select 'bloom:' || bool_and(bloom_filter_excludes) from parquet_bloom_probe('out4', 'few', 99);"
	results := duckdb(t, dir, script)
	assert.Len(t, results, 6*11+1)
	for i, result := range results {
		assert.True(t, strings.HasSuffix(result, ":true"), "query %d, of %s", i%11, result)
	}
}
