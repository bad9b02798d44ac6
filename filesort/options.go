package filesort

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/files/table"
	"github.com/ptxsort/ptxsort/module"
)

// Option changes one call. None may be given twice, or to a call that has no use
// for it. The zero Option changes nothing.
type Option struct {
	name  string
	fault string // of its argument, or ""
	set   func(*settings)
}

func faultIf(bad bool, fault string) string {
	if bad {
		return fault
	}
	return ""
}

func ifNil(isNil bool) string { return faultIf(isNil, "nil") }

func ifBelow(least, n int) string {
	return faultIf(n < least, fmt.Sprintf("%d, which is less than %d", n, least))
}

// On has e order the rows, rather than [module.Default].
func On(e *module.Engine) Option {
	return Option{"On", ifNil(e == nil), func(s *settings) { s.engine = e }}
}

// MemoryLimit bounds the bytes that the call keeps alive, beside the footers of its
// files. By default that is a quarter of what the process may use.
func MemoryLimit(bytes int) Option {
	return Option{"MemoryLimit", ifBelow(1, bytes), func(s *settings) { s.memory = bytes }}
}

// SpillDir has [Sort] spill to that folder, rather than to [os.TempDir].
func SpillDir(dir string) Option {
	return Option{"SpillDir", "", func(s *settings) { s.dir = dir }}
}

// Limit has the output hold only the first k rows.
func Limit(k int) Option {
	return Option{"Limit", ifBelow(0, k), func(s *settings) { s.limit = k }}
}

// FileSize makes the output a new folder, of files of about so many bytes. They are
// named part-00000 and so on, in the order of their rows, and the folder can be an
// input of the next call.
func FileSize(bytes int) Option {
	return Option{"FileSize", ifBelow(1, bytes), func(s *settings) { s.fileSize = bytes }}
}

// A Format is a kind of file.
type Format int

// The formats, and the extensions that stand for them.
const (
	Parquet     Format = iota + 1 // .parquet, .parq, .pq
	ArrowFile                     // .arrow, .feather, .ipc
	ArrowStream                   // .arrows
)

var extensions = [...][]string{Parquet: {".parquet", ".parq", ".pq"}, ArrowFile: {".arrow", ".feather", ".ipc"}, ArrowStream: {".arrows"}}

// As sets the format of the output. Otherwise that follows its extension, or else
// the first input.
func As(format Format) Option {
	return Option{"As", faultIf(format < Parquet || format > ArrowStream, "no format"), func(s *settings) { s.format = format }}
}

// Stdio has the name "-" stand for in among the inputs, and for out as the output. The
// one that a call does not name may be nil. in must be an Arrow stream, and so is out,
// unless [As] gives another format.
//
// After an error, out lacks the marker or footer that ends its format. A read or write
// that blocks is abandoned when the call is cancelled.
func Stdio(in io.Reader, out io.Writer) Option {
	return Option{"Stdio", ifNil(in == nil && out == nil), func(s *settings) { s.stdin, s.stdout = in, out }}
}

// Warn has the call tell warn of metadata that the output cannot keep, and go on.
// Without it, that is an error.
func Warn(warn func(message string)) Option {
	return Option{"Warn", ifNil(warn == nil), func(s *settings) {
		s.warn = func(message string) error { warn(message); return nil }
	}}
}

// Progress has the call report the fraction of its work that is done: 0 first, then
// rising values, and 1 if it succeeds. The length of a stream is unknown, so nothing
// is reported while one is read. Reports come from any goroutine, one at a time.
func Progress(report func(done float64)) Option {
	return Option{"Progress", ifNil(report == nil), func(s *settings) { s.progress = report }}
}

// A Summary says what a call did. Its three times add up to the whole.
type Summary struct {
	Rows         int // written or checked
	Files        int // written
	SpilledBytes int // 0 if the rows fitted in memory

	// A sort reads, and sorts and spills meanwhile if it must. Then it sorts until it
	// has the first row, and then merges or copies the rows as it writes them.
	// A merge or a check does all at once, and Sorting is its waits for rows.
	Reading, Sorting, Writing time.Duration
}

// Summarize has a call that succeeds fill in the summary.
func Summarize(summary *Summary) Option {
	return Option{"Summarize", ifNil(summary == nil), func(s *settings) { s.summary = summary }}
}

// settings is what the options of a call come to.
type settings struct {
	engine                  *module.Engine
	memory, limit, fileSize int
	dir                     string
	format                  Format
	stdin                   io.Reader
	stdout                  io.Writer
	warn                    func(message string) error
	progress                func(float64)
	summary                 *Summary
}

// resolve refuses the options that are named in useless.
func resolve(options []Option, useless []string) (settings, error) {
	s := settings{limit: math.MaxInt, progress: func(float64) {}, summary: new(Summary), warn: func(message string) error {
		return table.Refusef("%s; the option Warn accepts that", message)
	}}
	var given []string
	for _, o := range options {
		switch {
		case o.set == nil:
			continue
		case o.fault != "":
			return s, engine.Invalidf("the argument of option %s is %s", o.name, o.fault)
		case slices.Contains(given, o.name):
			return s, engine.Invalidf("option %s is given twice", o.name)
		case slices.Contains(useless, o.name):
			return s, engine.Invalidf("option %s does not apply", o.name)
		}
		given = append(given, o.name)
		o.set(&s)
	}
	if s.memory == 0 {
		s.memory = budget.Default()
	}
	var err error
	if s.engine == nil {
		s.engine, err = module.Default()
	}
	return s, err
}

func (s *settings) isStandard(name string) bool {
	return name == "-" && (s.stdin != nil || s.stdout != nil)
}

func (s *settings) streamOptions(memory int, more ...arrowsort.Option) []arrowsort.Option {
	return append(more, arrowsort.On(s.engine), arrowsort.Limit(s.limit), arrowsort.MemoryLimit(memory))
}
