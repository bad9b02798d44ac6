//go:build !linux || !amd64 || android || nocuda

package standin

import (
	"errors"
	"os"
)

const hostSupported = false

func openNative(string) (*native, error) { return nil, errors.ErrUnsupported }

func lock(*os.File) error { return errors.ErrUnsupported }
