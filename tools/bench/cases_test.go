package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

func TestParseCase(t *testing.T) {
	type fields struct {
		algorithm            peer.Algorithm
		key                  peer.Type
		keyBytes, valueBytes int
		input                peer.Input
		runs, n              int
	}
	for name, want := range map[string]fields{
		"sort/u32/uniform/0":         {peer.RadixSort, peer.U32, 4, 0, peer.Inputs["uniform"], 0, 1},
		"sort/i8/few-unique/30":      {peer.RadixSort, peer.I8, 1, 0, peer.Inputs["few-unique"], 0, 1 << 30},
		"sort/f64/normal/n=1000":     {peer.RadixSort, peer.F64, 8, 0, peer.Inputs["normal"], 0, 1000},
		"pairs/i16+u64/zipf/12":      {peer.RadixSort, peer.I16, 2, 8, peer.Inputs["zipf"], 0, 4096},
		"merge/f32/sorted/1":         {peer.Merge, peer.F32, 4, 0, peer.Inputs["sorted"], 2, 2},
		"merge16/u64/narrow/20":      {peer.Merge, peer.U64, 8, 0, peer.Inputs["narrow"], 16, 1 << 20},
		"mergesort/row16/uniform/26": {peer.MergeSort, peer.Row16, 16, 0, peer.Inputs["uniform"], 0, 1 << 26},
	} {
		c, err := parseCase(name)
		require.NoError(t, err)
		assert.Equal(t, want, fields{c.algorithm, c.key.typ, c.key.size, c.value.size, c.input, c.runs, c.n}, name)
	}
}

func TestSelectCases(t *testing.T) {
	for _, test := range []struct{ args, want []string }{
		{[]string{"merge"}, []string{"merge/u32/uniform/20", "merge/u32/uniform/24", "merge/u32/uniform/28"}},
		{[]string{"sort/f*/"}, []string{"sort/f32/normal/28", "sort/f64/normal/28"}},
		{[]string{"*/*/narrow"}, []string{"sort/u64/narrow/28", "pairs/u64+u32/narrow/28"}},
		{[]string{"pairs/u64+u64", "sort/u8/equal/5", "sort/u16/file"}, []string{"pairs/u64+u64/uniform/28", "sort/u8/equal/5", "sort/u16/file"}},
	} {
		cases, err := selectCases("targets", test.args)
		require.NoError(t, err)
		var names []string
		for _, c := range cases {
			names = append(names, c.name)
		}
		assert.Equal(t, test.want, names)
	}
}

func TestOnlyTheTableHasTargets(t *testing.T) {
	cases, err := selectCases("targets", []string{"sort/u32/uniform/28", "sort/u32/uniform/27"})
	require.NoError(t, err)
	assert.Equal(t, 2.2, cases[0].target)
	assert.Zero(t, cases[1].target)

	cases, err = selectCases("targets", nil)
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, c := range cases {
		assert.Positive(t, c.target, c.name)
	}
}

func TestBadCasesAreRefused(t *testing.T) {
	for arg, cause := range map[string]string{
		"":                              "want operation/type/input/size",
		"sort/u8":                       "want operation/type/input/size",
		"sort/u32/uniform/10/2":         "want operation/type/input/size",
		"shuffle/u32/uniform/10":        `unknown operation "shuffle"`,
		"merge3/u32/uniform/10":         `unknown operation "merge3"`,
		"sort/u24/uniform/10":           `unknown key type "u24": want one of bf16, f32, f64, i16`,
		"sort/row16/uniform/10":         `unknown key type "row16"`,
		"mergesort/f32/uniform/10":      "want one of row16, u32",
		"pairs/u32/uniform/10":          "pairs takes two types",
		"pairs/u32+u8/uniform/10":       `unknown value type "u8"`,
		"sort/u32/wavy/10":              `unknown input "wavy"`,
		"sort/u32/uniform/31":           "from 0 to 30",
		"sort/u32/uniform/-1":           "from 0 to 30",
		"sort/u32/uniform/n=0":          `size "n=0"`,
		"sort/u32/uniform/n=1073741825": "up to 2^30",
		"merge16/u32/uniform/3":         "8 keys are too few for 16 runs",
		"sort,up/u32/uniform/10":        "want desc or bits=LO-HI",
		"sort,desc/i8/uniform/10":       "for u32, u64 and f32 only",
		"merge,desc/u32/uniform/10":     "only a radix sort",
		"sort,bits=4-33/u32/uniform/10": "LO < HI <= their width",
		"sort,bits=-4-8/u32/uniform/10": "LO < HI <= their width",
		"sort,bits=0-8/f32/uniform/10":  "want integer keys",
		"cpu/u32+u32/uniform/10":        "unknown key type",
		"cpu,desc/u32/uniform/10":       "slices.Sort takes no options",
		"topk/i8/k1/10":                 "unknown topk type",
		"topk/f32/k0/10":                "want kN",
		"topk/f32/k9/3":                 "too few for k = 9",
		"topk/f32/k1+wavy/10":           `"wavy" is no input`,
		"topk,desc/f32/k1/10":           "want sorted",
		"topk/bf16/k1/10":               "takes no bf16",
		"topk,sorted/f32/k1+len9/10":    "sorts segments anyway",
		"cpu/bf16/normal/10":            "does not know bf16",
		"segments/i8/len8/10":           "built for u32, u64, f32",
		"segments/u32/len0/10":          "want lenN, uptoN or powerlaw",
		"segments/u32/len8+wavy/10":     `unknown input "wavy"`,
		"segments,desc/u32/len8/10":     "want faster",
		"segments/u32/file":             "cannot take their keys from a file",
		"topk/f32/file":                 "cannot take their keys from a file",
		"sum/u32/repeats4/10":           "sum takes u32+f32",
		"unique/u32/sorted/10":          "want uniform, or sorted for bounds",
		"join/u32/repeats0/10":          "repeatsN",
		"union/u32/file":                "cannot take them from a file",
		"select,desc/f32/normal/10":     "takes no options",
		"-tsv":                          "flags come before cases",
		"shuffle/*":                     "matches no case",
		"sort/[":                        "syntax error in pattern",
	} {
		_, err := selectCases("targets", []string{arg})
		assert.ErrorContains(t, err, cause, arg)
	}
}

func TestOptionsReachBothSides(t *testing.T) {
	c, err := parseCase("argsort,desc,bits=4-20/u32+u64/runs/10")
	require.NoError(t, err)
	assert.Equal(t, peer.Order{Lo: 4, Hi: 20, Descending: true, Argsort: true}, new(rig).job(c).Order)
	assert.Len(t, radixOptions(c), 2)
}

func TestEveryTableParses(t *testing.T) {
	files, err := tables.ReadDir("tables")
	require.NoError(t, err)
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".tsv")
		cases, err := selectCases(name, nil)
		require.NoError(t, err)
		assert.NotEmpty(t, cases, name)
		assert.Contains(t, tableNames, name)
	}
	_, err = selectCases("chairs", nil)
	assert.ErrorContains(t, err, tableNames)
}

func TestACaseOfSeveralTablesRunsOnce(t *testing.T) {
	cases, err := selectCases("targets,sizes", []string{"sort/u32/uniform/[23]0"})
	require.NoError(t, err)
	require.Len(t, cases, 2)
	assert.Equal(t, 1<<20, cases[0].n)
	assert.Equal(t, 1<<30, cases[1].n)
}
