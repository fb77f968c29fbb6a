package job

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/runner/blob"
)

// ErrMalformed means that an object is no document of any release.
var ErrMalformed = errors.New("it is not a document of lull's")

// Format is the version of a document.
type Format struct {
	Version int `json:"version"`
}

// Current returns the format that this release writes.
func Current() Format { return Format{Version: format.Document.Version} }

// Check refuses a document that this release cannot read.
func (f Format) Check() error {
	if f.Version < 1 { // Every release has written one, and a module can write anything.
		return fmt.Errorf("%w: it has no format version", ErrMalformed)
	}
	return format.Document.Check("it", f.Version)
}

type document interface{ Check() error }

// Read loads a document and checks its format.
func Read[T document](ctx context.Context, store blob.Store, key string) (T, error) {
	var zero T
	object, err := store.Get(ctx, key, MaxDocument)
	if err != nil {
		return zero, err
	}
	doc, err := format.Decode[T](format.Document, key, object.Data)
	if errors.Is(err, format.ErrNewer) {
		return zero, err
	}
	if err == nil {
		_, err = json.Marshal(doc) // Some times can be read and not written, which would block the record.
	}
	if err != nil { // The parser's error could quote a secret.
		return zero, fmt.Errorf("read %s: %w", key, ErrMalformed)
	}
	if err := doc.Check(); err != nil {
		return zero, fmt.Errorf("read %s: %w", key, err)
	}
	return doc, nil
}

// Write stores a document.
func Write(ctx context.Context, store blob.Store, key string, doc document) error {
	data, err := json.Marshal(doc)
	if err != nil {
		return fmt.Errorf("encode %s: %w", key, err)
	}
	return store.Put(ctx, key, data)
}
