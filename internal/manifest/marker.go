package manifest

import (
	"fmt"
	"net/url"
	"regexp"
)

// A Marker is the line of text by which an image says what it was built from.
type Marker struct {
	Family string
	Source string // the base name of the .cu file
	Define string // MACRO=value, if the source has several instances
	Tuning string
	Hash   string
}

func (m Marker) String() string {
	return fmt.Sprintf("ptxsort-image family=%s source=%s define=%s tuning=%s hash=%s;",
		m.Family, url.PathEscape(m.Source), m.Define, m.Tuning, m.Hash)
}

// FindMarker returns the marker of a cubin or PTX image, if it has one.
func FindMarker(image []byte) (Marker, bool) {
	m := regexp.MustCompile(`ptxsort-image family=(\S+) source=(\S+) define=(\S*) tuning=(\w+) hash=(\w+);`).FindSubmatch(image)
	if m == nil {
		return Marker{}, false
	}
	source, err := url.PathUnescape(string(m[2]))
	return Marker{Family: string(m[1]), Source: source, Define: string(m[3]), Tuning: string(m[4]), Hash: string(m[5])}, err == nil
}
