package kubestate

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lullops/lull/internal/runner/job"
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB: split the module, or give it a backend of its own", job.MaxState>>20)

// Split compresses a state, and cuts it into what each Secret holds.
func Split(state []byte) ([][]byte, error) {
	if len(state) > job.MaxState {
		return nil, errTooLarge
	}
	var stream bytes.Buffer
	zip := gzip.NewWriter(&stream)
	_, err := zip.Write(state)
	err = errors.Join(err, zip.Close())
	return slices.Collect(slices.Chunk(stream.Bytes(), chunkSize)), err
}

// Join returns the state in chunks that were put end to end. Of a damaged one it returns what it can.
func Join(stream []byte) ([]byte, error) {
	// Measuring first means that a state is in memory once, and one past the limit never.
	size, _ := inflate(io.Discard, stream) // The second pass meets the same fault.
	if size > job.MaxState {
		return nil, errTooLarge
	}
	state := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := inflate(state, stream)
	if err != nil && size == 0 {
		return nil, err
	}
	return state.Bytes(), err
}

func inflate(to io.Writer, stream []byte) (int64, error) {
	zip, err := gzip.NewReader(bytes.NewReader(stream))
	if err != nil {
		return 0, err
	}
	zip.Multistream(false) // Stale parts may follow the end.
	return io.Copy(to, io.LimitReader(zip, job.MaxState+1))
}
