package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"mime"

	"github.com/ptxsort/ptxsort/radix"
)

// A format is a way to write an array of K. The answer has that of the request.
type format[K radix.Key] struct {
	mediaType string
	decode    func([]byte) ([]K, error)
	encode    func([]K) ([]byte, error)
}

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

func encodeRaw[K radix.Key](keys []K) ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, keys)
}

func decodeJSON[K radix.Key](body []byte) (keys []K, err error) {
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &keys); err != nil {
		return nil, fmt.Errorf("not a JSON array of %T: %w", K(0), err)
	}
	if bytes.Contains(body, []byte("null")) { // which Unmarshal takes for 0
		return nil, errors.New("null is not a number")
	}
	return keys, nil
}

func encodeJSON[K radix.Key](keys []K) ([]byte, error) {
	text, err := json.Marshal(keys)
	return append(text, '\n'), err
}
