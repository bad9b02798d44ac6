package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These texts are stored in users' repositories: they must never change meaning.
func TestFormat1(t *testing.T) {
	m, err := Parse(`{"format": 1, "path": "ptximages/scale", "cuda": 12080, "kernels": {"scale": 12}, "tunings": [
		{"name": "portable", "hash": "0a", "shared": 65536, "cubins": [75, 80], "ptx": 75, "constants": {"scale_threads": 256}}]}`)
	require.NoError(t, err)
	assert.Equal(t, &Manifest{1, "ptximages/scale", 12080, map[string]int{"scale": 12}, []Tuning{
		{"portable", "0a", 65536, []int{75, 80}, 75, map[string]int{"scale" + ThreadsSuffix: 256}},
	}}, m)
	assert.Equal(t, "ptximages/scale.sm_80.cubin.zst", m.CubinPath(80))
	assert.Equal(t, "ptximages/scale.ptx.zst", m.PTXPath())

	const line = "ptxsort-image family=scale8 source=my%20scale.cu define=BITS=8 tuning=large hash=0a;"
	marker, ok := FindMarker([]byte("\x00\xff" + line + "\x00"))
	require.True(t, ok)
	assert.Equal(t, Marker{"scale8", "my scale.cu", "BITS=8", "large", "0a"}, marker)
	assert.Equal(t, line, marker.String())
}

func TestSums(t *testing.T) {
	sum := SumOf(`a "b".cu`, []byte("int x;\n"))
	assert.Equal(t, sum, SumOf(sum.Path, []byte("\uFEFFint x;\r\n")))
	assert.NotEqual(t, sum, SumOf(sum.Path, []byte("int y;\n")))
	assert.NotEqual(t, SumOf("a.zst", []byte("\n")), SumOf("a.zst", []byte("\r\n")))
	assert.Equal(t, []Sum{sum, sum}, ReadSums([]byte("package p\r\n"+sum.String()+"\r\n"+sum.String()+"\n")))
}
