package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"slices"

	"github.com/ptxsort/ptxsort/radix"
)

// A format is a way to write an array of K. The answer has that of the request.
type format[K radix.Key] struct {
	mediaType string
	decode    func([]byte) ([]K, error)
	encode    func(io.Writer, []K) error
}

// An answer is written so many keys at a time, so that it is never in memory as a whole.
const batch = 4096

// formatOf takes anything but raw bytes for JSON, because curl calls it a form.
func formatOf[K radix.Key](contentType string) format[K] {
	const raw = "application/octet-stream"
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType == raw {
		return format[K]{raw, decodeRaw[K], encodeRaw[K]}
	}
	return format[K]{"application/json", decodeJSON[K], encodeJSON[K]}
}

func decodeRaw[K radix.Key](body []byte) ([]K, error) {
	size := binary.Size(K(0))
	if len(body)%size != 0 {
		return nil, fmt.Errorf("%d bytes are not a whole number of %d-byte keys", len(body), size)
	}
	keys := make([]K, len(body)/size)
	_, err := binary.Decode(body, binary.LittleEndian, keys)
	return keys, err
}

func encodeRaw[K radix.Key](w io.Writer, keys []K) error {
	for part := range slices.Chunk(keys, batch) {
		if err := binary.Write(w, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return nil
}

func decodeJSON[K radix.Key](body []byte) ([]K, error) {
	keys := make([]K, 0, min(bytes.Count(body, []byte(",")), len(body)/2)+1) // growing it would take five times as much
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &keys); err != nil {
		return nil, fmt.Errorf("not a JSON array of %T: %w", K(0), err)
	}
	if bytes.Contains(body, []byte("null")) { // which Unmarshal takes for 0
		return nil, errors.New("null is not a number")
	}
	return keys, nil
}

func encodeJSON[K radix.Key](w io.Writer, keys []K) error {
	opening := byte('[')
	for part := range slices.Chunk(keys, batch) {
		text, err := json.Marshal(part)
		if err != nil {
			return err
		}
		text[0], opening = opening, ','
		if _, err := w.Write(text[:len(text)-1]); err != nil {
			return err
		}
	}
	closing := "]\n"
	if len(keys) == 0 {
		closing = "[]\n"
	}
	_, err := io.WriteString(w, closing)
	return err
}
