package main

import (
	"bytes"
	"embed"
	"encoding/csv"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

const tableNames = "targets, shapes, segments, topk, sizes or routing"

//go:embed tables/*.tsv
var tables embed.FS

// table returns the cases of one of the files in tables/.
func table(name string) ([]benchCase, error) {
	text, err := tables.ReadFile("tables/" + name + ".tsv")
	if err != nil {
		return nil, errors.New("there is none: want " + tableNames)
	}
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.Comment, r.FieldsPerRecord = '\t', '#', 2
	rows, err := r.ReadAll()
	if err != nil {
		return nil, err
	}
	cases := make([]benchCase, len(rows))
	for i, row := range rows {
		if cases[i], err = parseCase(row[0]); err != nil {
			return nil, err
		}
		if cases[i].target, err = strconv.ParseFloat(row[1], 64); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// selectCases returns the cases that the arguments ask for, in their order. An argument is a
// pattern for the leading fields of names in the tables, or the whole name of any other case.
func selectCases(names string, args []string) ([]benchCase, error) {
	var all []benchCase
	for name := range strings.SplitSeq(names, ",") {
		cases, err := table(name)
		if err != nil {
			return nil, fmt.Errorf("table %q: %w", name, err)
		}
		all = append(all, slices.DeleteFunc(cases, func(c benchCase) bool {
			return slices.ContainsFunc(all, func(earlier benchCase) bool { return earlier.name == c.name })
		})...)
	}
	if len(args) == 0 {
		return all, nil
	}
	var cases []benchCase
	for _, arg := range args {
		found, err := matching(all, arg)
		if err != nil {
			return nil, err
		}
		cases = append(cases, found...)
	}
	return cases, nil
}

func matching(all []benchCase, arg string) ([]benchCase, error) {
	if strings.HasPrefix(arg, "-") {
		return nil, fmt.Errorf("%s: flags come before cases", arg)
	}
	pattern := strings.TrimSuffix(arg, "/")
	pattern += strings.Repeat("/*", max(0, 3-strings.Count(pattern, "/")))
	var found []benchCase
	for _, c := range all {
		ok, err := path.Match(pattern, c.name)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", arg, err)
		}
		if ok {
			found = append(found, c)
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	if strings.ContainsAny(arg, "*?[") {
		return nil, fmt.Errorf("%q matches no case in the table: -list prints them", arg)
	}
	c, err := parseCase(arg)
	return []benchCase{c}, err
}
