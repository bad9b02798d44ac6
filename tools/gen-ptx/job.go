package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A job is one CUDA source to turn into images and Go.
type job struct {
	options
	dir        string   // the package's folder; other paths are relative to it
	source     string   // the .cu file
	name       string   // begins the Go names; by default, from source
	pkg        string   // the Go package; by default, the one in dir
	macro      string   // defined as each of values in turn, if not empty
	values     []int    // one instance, and so one family, each
	nvccFlags  []string // for the compiler's front end and ptxas
	familyOnly bool     // declare the family, but no launchers
	builtin    bool     // the library's own kernels, with dir as the folder ptx
}

// A tuning is one setting of PTXSORT_LARGE_SHARED, with the images that get it.
type tuning struct {
	name        string
	largeShared int
	sharedBytes int // that every GPU it runs on allows a block
	cubins      []int
	ptx         int // the capability of its PTX image, if it has one
}

var (
	portable = tuning{name: "portable", sharedBytes: 64 << 10, cubins: []int{75, 80, 120}, ptx: 75}
	large    = tuning{name: "large", largeShared: 1, sharedBytes: 227 << 10, cubins: []int{90, 100}}
)

// tunings returns the tunings with only the chosen cubins, the portable one first.
func (o *options) tunings() []tuning {
	var chosen []tuning
	for _, t := range []tuning{portable, large} {
		t.cubins = slices.DeleteFunc(slices.Clone(t.cubins), func(c int) bool {
			return o.cubins != nil && !slices.Contains(o.cubins, c)
		})
		if len(t.cubins) > 0 || t.ptx != 0 {
			chosen = append(chosen, t)
		}
	}
	return chosen
}

func (o *options) parseArch(list string) error {
	known := slices.Sorted(slices.Values(slices.Concat(portable.cubins, large.cubins)))
	for arch := range strings.SplitSeq(list, ",") {
		capability, _ := strconv.Atoi(strings.TrimPrefix(arch, "sm_"))
		if !slices.Contains(known, capability) {
			return fmt.Errorf("the architectures are %v", known)
		}
		o.cubins = append(o.cubins, capability)
	}
	return nil
}

func (j *job) parseEach(spec string) error {
	macro, list, _ := strings.Cut(spec, "=")
	if j.macro != "" || !identifier.MatchString(macro) {
		return errors.New("want MACRO=1,2,... for one macro")
	}
	j.macro = macro
	for text := range strings.SplitSeq(list, ",") {
		value, err := strconv.Atoi(text)
		if err != nil || value < 0 || slices.Contains(j.values, value) {
			return errors.New("the values must be distinct integers, none negative")
		}
		j.values = append(j.values, value)
	}
	return nil
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// complete fills in the defaults, and refuses a job that cannot work.
func (j *job) complete() error {
	if filepath.Ext(j.source) != ".cu" {
		return fmt.Errorf("%s is not a .cu file", j.source)
	}
	if _, err := os.Stat(j.path(j.source)); err != nil {
		return err
	}
	if j.name == "" {
		j.name = lowerCamel(strings.TrimSuffix(filepath.Base(j.source), ".cu"))
	}
	if j.builtin {
		if _, err := os.Stat(j.launcherDir()); err != nil {
			return errors.New("-builtin works only in ptxsort's own ptx folder")
		}
		j.name, j.pkg = camel(j.name), "kernels"
	}
	if !token.IsIdentifier(j.name + "Family") {
		return fmt.Errorf("%q cannot begin a Go name: choose another with -name", j.name)
	}
	if j.pkg == "" {
		// A package that does not compile yet still has a name.
		pkg, _ := build.ImportDir(j.dir, 0)
		if j.pkg = cmp.Or(pkg.Name, os.Getenv("GOPACKAGE")); j.pkg == "" {
			return errors.New("there is no Go package in this folder to add the launchers to")
		}
	}
	return nil
}

// path resolves a path that is relative to the package's folder.
func (j *job) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(j.dir, name)
}

// stem begins the names of the job's files.
func (j *job) stem() string { return strings.ToLower(j.name) }

// launcherFile is relative to the package's folder, which embeds the images.
func (j *job) launcherFile() string {
	if j.builtin {
		return filepath.Join("../internal/gpu/kernels", j.goFile(""))
	}
	return j.goFile("")
}

func (j *job) launcherDir() string { return filepath.Dir(j.path(j.launcherFile())) }

// imageDir is relative to the package that embeds the images.
func (j *job) imageDir() string {
	if j.builtin {
		return "images"
	}
	return "ptximages"
}

func (j *job) goFile(suffix string) string { return "z" + j.stem() + "_ptx" + suffix + ".go" }
