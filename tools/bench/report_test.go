package main

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// reportOn reports on three cases, in each of which we take 10 µs and the peer 15.5, unless it is
// the one named by fail.
func reportOn(t *testing.T, r report, fail string) error {
	t.Helper()
	cases, err := selectCases("targets", []string{"sort/u32/uniform/10", "sort/u64/uniform/12", "sort/u8/equal/3"})
	require.NoError(t, err)
	return measureAll(r, "Some GPU, CUB 3.2.0", cases, func(c benchCase) (result, error) {
		if c.name == fail {
			return result{}, errors.New("keys differ")
		}
		return result{ours: 10 * time.Microsecond, peer: 15500 * time.Nanosecond, copy: time.Duration(c.n>>12) * 4 * time.Microsecond}, nil
	})
}

func TestTableReport(t *testing.T) {
	var out strings.Builder
	require.NoError(t, reportOn(t, &tableReport{w: &out}, ""))
	assert.Equal(t, `Some GPU, CUB 3.2.0

case                   ours µs    peer µs  copies   ratio  target
sort/u32/uniform/10       10.0       15.5       -    1.55    1.20  met
sort/u64/uniform/12       10.0       15.5     2.5    1.55    4.00  short
sort/u8/equal/3           10.0       15.5       -    1.55       -

1 of 2 targets met
`, out.String())
}

func TestTSVReportLeavesOutAFailedCase(t *testing.T) {
	var out strings.Builder
	assert.EqualError(t, reportOn(t, tsvReport{&out}, "sort/u64/uniform/12"), "sort/u64/uniform/12: keys differ")
	assert.Equal(t, "case\tours_us\tpeer_us\tratio\n"+
		"sort/u32/uniform/10\t10.0\t15.5\t1.550\n"+
		"sort/u8/equal/3\t10.0\t15.5\t1.550\n", out.String())
}
