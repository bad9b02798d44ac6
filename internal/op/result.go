package op

import (
	"encoding/binary"
	"errors"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// errMoreRoom says that results which are to be new slices turned out longer than the
// room that they had on the device. They have their true length now, for another try.
var errMoreRoom = errors.New("the results need more room")

// Finished cuts results of unknown length down to what the kernels have written, before
// any of them is downloaded.
func (c *launcher) Finished(stream *engine.Stream) error {
	switch {
	case !c.Count.Given() && !c.ResultOffsets.Given(), !c.writesHost():
		return nil
	case !c.Count.Given():
		n, err := lastOf(stream, &c.ResultOffsets)
		if err == nil { // or else the CPU may take over, and needs all the room
			c.Result.Len, c.Index.Len = n, n
		}
		return err
	}
	n, err := lastOf(stream, &c.Count)
	if err != nil {
		return err
	}
	fitted := !c.Result.Given() || n <= c.Room()
	if err := c.Admit(n); err != nil {
		return err
	} else if !fitted {
		return errMoreRoom
	}
	c.Allocate()
	return nil
}

func (c *launcher) writesHost() bool {
	for o := range c.Operands {
		if o.Access&engine.Write != 0 && !o.OnDevice() {
			return true
		}
	}
	return false
}

// lastOf downloads the last element of an operand of integers, or returns 0 if it has none.
func lastOf(stream *engine.Stream, o *call.Operand) (int, error) {
	if o.Len == 0 {
		return 0, nil
	}
	last := make([]byte, 8)
	err := stream.Download(last[:o.Size], o.Addr+driver.DevicePtr((o.Len-1)*o.Size))
	return int(binary.LittleEndian.Uint64(last)), err
}
