package engine

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"regexp"
)

var (
	byteOrderMark = []byte("\xef\xbb\xbf")
	fatbinMagic   = []byte{0x50, 0xed, 0x55, 0xba}
	ptxDirective  = regexp.MustCompile(`(?m)^\s*\.version\s+(\d+\.\d+)`)
)

// prepareImage returns image as the driver should see it. The driver is given
// no length, so it would read past the end of a truncated cubin or fatbin.
func prepareImage(image []byte) ([]byte, error) {
	switch {
	case len(image) == 0:
		return nil, Invalidf("the image is empty")
	case bytes.HasPrefix(image, []byte(elf.ELFMAG)) && !wholeCubin(image):
		return nil, Invalidf("the cubin is truncated or damaged")
	case bytes.HasPrefix(image, fatbinMagic) && !wholeFatbin(image):
		return nil, Invalidf("the fatbin is truncated or damaged")
	case bytes.HasPrefix(image, []byte("\xff\xfe")), bytes.HasPrefix(image, []byte("\xfe\xff")):
		return nil, Invalidf("the PTX is in UTF-16: save it as ASCII or UTF-8")
	}
	return bytes.TrimPrefix(image, byteOrderMark), nil
}

// wholeCubin reports whether image holds both of its header tables, which
// follow the sections.
func wholeCubin(image []byte) bool {
	var h elf.Header64
	if _, err := binary.Decode(image, binary.LittleEndian, &h); err != nil {
		return false
	}
	return holds(image, h.Shoff, uint64(h.Shnum)*uint64(h.Shentsize)) &&
		holds(image, h.Phoff, uint64(h.Phnum)*uint64(h.Phentsize))
}

func wholeFatbin(image []byte) bool {
	var h struct {
		Magic               uint32
		Version, HeaderSize uint16
		Size                uint64
	}
	_, err := binary.Decode(image, binary.LittleEndian, &h)
	return err == nil && holds(image, uint64(h.HeaderSize), h.Size)
}

func holds(image []byte, offset, size uint64) bool {
	return offset <= uint64(len(image)) && size <= uint64(len(image))-offset
}

// ptxVersion returns the ISA version that PTX text declares.
func ptxVersion(image []byte) string {
	if match := ptxDirective.FindSubmatch(image); match != nil {
		return string(match[1])
	}
	return "unknown"
}
