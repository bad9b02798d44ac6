package parquetio

import (
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// pages walks the pages of a chunk. The page reader of parquet-go has no limits,
// takes every row group to have the first one's codec, and prints warnings.
type pages struct {
	data  *io.SectionReader
	codec format.CompressionCodec
	at    int64 // the next header
	left  int64 // values

	header, stored []byte
}

func (p *pages) open(data *io.SectionReader, c *chunk) {
	p.data, p.codec, p.at, p.left = data, c.Codec, c.start(), c.Values
}

// A header is that of a dictionary or a data page, within the limits.
type header struct {
	format.PageHeader
	stored, plain int // bytes
	values        int // and nulls
	encoding      format.Encoding
	levels        int // the bytes that are never compressed
}

func isIndexed(encoding format.Encoding) bool {
	return encoding == format.RLEDictionary || encoding == format.PlainDictionary
}

// isNewer reports whether some readers lack an encoding.
func isNewer(encoding format.Encoding) bool {
	return slices.Contains([]format.Encoding{format.DeltaBinaryPacked, format.DeltaLengthByteArray, format.DeltaByteArray, format.ByteStreamSplit}, encoding)
}

// next steps over a page, and returns its header.
func (p *pages) next() (h header, err error) {
	if err := p.readHeader(&h.PageHeader); err != nil {
		return h, err
	}
	h.stored, h.plain = int(h.CompressedPageSize), int(h.UncompressedPageSize)
	switch v1, v2, d := &h.DataPageHeader, &h.DataPageHeaderV2, &h.DictionaryPageHeader; {
	case h.Type == format.DataPage && v1.Valid:
		h.values, h.encoding = int(v1.V.NumValues), v1.V.Encoding
	case h.Type == format.DataPageV2 && v2.Valid && v2.V.RepetitionLevelsByteLength|v2.V.DefinitionLevelsByteLength >= 0:
		h.values, h.encoding = int(v2.V.NumValues), v2.V.Encoding
		h.levels = int(v2.V.RepetitionLevelsByteLength) + int(v2.V.DefinitionLevelsByteLength)
	case h.Type == format.DictionaryPage && d.Valid:
		h.values, h.encoding = int(d.V.NumValues), format.Plain
	default:
		return h, table.Damagedf("a page has the type %d, or the wrong header for it", h.Type)
	}
	if p.at += int64(h.stored); h.Type != format.DictionaryPage {
		p.left -= int64(h.values)
	}
	switch {
	case max(h.stored, h.plain) > maxPage || h.values > maxPageValues:
		return h, table.Refusef("a page has %d bytes and %d values, and the limits are %d and %d", max(h.stored, h.plain), h.values, maxPage, maxPageValues)
	case min(h.stored, h.plain) < h.levels || h.values < 0 || p.left < 0 || p.at > p.data.Size():
		return h, table.Damagedf("a page's size does not fit its column or the file")
	}
	return h, nil
}

// readHeader tries ever more bytes, since nothing says how many a header has.
func (p *pages) readHeader(h *format.PageHeader) error {
	rest := p.data.Size() - p.at
	if p.at < int64(len(Magic)) || rest <= 0 {
		return table.Damagedf("a page lies outside the file")
	}
	for size := int64(256); ; size *= 16 {
		p.header = resize(p.header, int(min(size, rest)))
		if _, err := p.data.ReadAt(p.header, p.at); err != nil {
			return table.Damage(err)
		}
		n, err := decode(p.header, h)
		if err == nil {
			p.at += int64(n)
			return nil
		}
		if size >= min(rest, maxPageHeader) {
			return table.Damagedf("a page's header: %w", err)
		}
	}
}

// body returns the uncompressed bytes of the last page, in buffer if they fit.
func (p *pages) body(h *header, buffer []byte) ([]byte, error) {
	p.stored, buffer = resize(p.stored, h.stored), resize(buffer, h.plain)
	if _, err := p.data.ReadAt(p.stored, p.at-int64(h.stored)); err != nil && h.stored > 0 {
		return nil, err
	}
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(p.stored) {
		return nil, table.Damagedf("a page does not match its checksum")
	}
	codec := codecs[p.codec]
	if compressed := h.DataPageHeaderV2.V.IsCompressed; compressed.Valid && !compressed.V || h.stored == h.levels {
		codec = codecs[format.Uncompressed]
	}
	copy(buffer, p.stored[:h.levels])
	rest := buffer[h.levels:]
	plain, err := codec.Decode(rest[:0], p.stored[h.levels:])
	if err != nil {
		return nil, err
	}
	if len(plain) != len(rest) {
		return nil, table.Damagedf("a page has %d bytes rather than %d", len(plain), len(rest))
	}
	if len(rest) > 0 && &plain[0] != &rest[0] {
		copy(rest, plain)
	}
	return buffer, nil
}

// resize returns n elements with any contents, and room for vector code to overrun them.
func resize[T any](s []T, n int) []T {
	if cap(s) < n+64 {
		return make([]T, n, n+n/16+64) // the next page is often a little larger
	}
	return s[:n]
}
