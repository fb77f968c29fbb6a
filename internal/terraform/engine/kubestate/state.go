package kubestate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/runner/job"
	"github.com/lullops/lull/internal/terraform/engine"
)

const stateKey = "tfstate"

// chunkSize is where Terraform cuts the gzip stream, and all that a Secret holds. Only a test changes it.
var chunkSize = corev1.MaxSecretSize

// chunk reads the nth Secret of the state. The first is the state's own.
func (b Backend) chunk(ctx context.Context, n int) (*corev1.Secret, error) {
	secret, err := cluster.Get[corev1.Secret](ctx, b.Client, b.chunkRef(n))
	if err != nil {
		return nil, fmt.Errorf("read state %s: %w", b.Ref, err)
	}
	return secret, nil
}

func (b Backend) chunkRef(n int) cluster.Ref {
	name := b.Ref.Name()
	if n > 0 {
		name = fmt.Sprintf("%s-part-%d", name, n)
	}
	return cluster.Secrets.Named(b.Ref.Namespace, name)
}

// Read implements engine.Backend.
func (b Backend) Read(ctx context.Context) (engine.Stored, error) {
	secret, err := b.chunk(ctx, 0)
	if secret == nil {
		return engine.Stored{}, err
	}
	stored, stream := engine.Stored{Version: secret.ResourceVersion}, secret.Data[stateKey]
	if len(stream) == 0 {
		return stored, nil
	}
	for n := 1; len(stream) == n*chunkSize && len(stream) < job.MaxState; n++ {
		if secret, err = b.chunk(ctx, n); err != nil {
			return engine.Stored{}, err
		}
		if secret != nil {
			stream = append(stream, secret.Data[stateKey]...)
		}
	}
	if stored.Data, err = Join(stream); err != nil {
		stored.Undecoded = stream
		return stored, fmt.Errorf("%w: %w", engine.ErrUnreadable, err)
	}
	return stored, nil
}

// Write implements engine.Backend. The first Secret is written last, so that
// its version still shows that an interrupted write did not finish.
func (b Backend) Write(ctx context.Context, state []byte, over string, journal func(context.Context) error) error {
	chunks, err := Split(state)
	if err != nil {
		return err
	}
	// Terraform writes the first Secret first. So if that is unchanged after the parts were read,
	// they are no newer state's, and a write on their versions cannot damage one.
	parts, err := b.readParts(ctx, len(chunks)-1)
	if err != nil {
		return err
	}
	head, err := b.chunk(ctx, 0)
	if err != nil {
		return err
	}
	if versionOf(head) != over {
		return fmt.Errorf("state %s changed while it was being written", b.Ref)
	}
	for n := 1; n < len(chunks); n++ {
		// Between the read and the write, the journal also proves the lease.
		if err := journal(ctx); err != nil {
			return err
		}
		if err := b.put(ctx, n, parts[n-1], chunks[n]); err != nil {
			return err
		}
	}
	surplus := parts[len(chunks)-1:]
	if len(surplus) > 0 {
		if err := journal(ctx); err != nil {
			return err
		}
	}
	if err := b.put(ctx, 0, head, chunks[0]); err != nil {
		return err
	}
	return b.deleteParts(ctx, surplus)
}

// readParts returns the Secrets after the first: those that are needed, with nil for one that does
// not exist, and then all that a larger state has left.
func (b Backend) readParts(ctx context.Context, needed int) (parts []*corev1.Secret, err error) {
	for n := 1; ; n++ {
		part, err := b.chunk(ctx, n)
		foreign := part != nil && b.foreign(part)
		switch {
		case err != nil:
			return nil, err
		case n > needed && (part == nil || foreign):
			return parts, nil
		case foreign:
			return nil, fmt.Errorf("state %s needs the Secret %s, which holds another state; give that one another suffix", b.Ref, part.Name)
		}
		parts = append(parts, part)
	}
}

// put writes a chunk over the Secret that was read, or creates it if that is nil.
func (b Backend) put(ctx context.Context, n int, secret *corev1.Secret, chunk []byte) error {
	write := cluster.Update[corev1.Secret]
	if secret == nil {
		write = cluster.Create[corev1.Secret]
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: b.Ref.Namespace, Name: b.chunkRef(n).Name}}
	}
	for key, value := range b.labels() {
		metav1.SetMetaDataLabel(&secret.ObjectMeta, key, value)
	}
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, "encoding", "gzip")
	data := map[string][]byte{}
	maps.Copy(data, secret.Data)
	data[stateKey], secret.Data = chunk, data

	_, err := write(ctx, b.Client, cluster.Secrets, secret, cluster.FieldManager)
	return markGone(err, secret.ResourceVersion == "")
}

// markGone recognises the error of a write into a namespace that is being deleted, or has been.
func markGone(err error, creating bool) error {
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) || creating && apierrors.IsNotFound(err) {
		return fmt.Errorf("%w: %w", engine.ErrBackendGone, err)
	}
	return err
}

// deleteParts removes what a larger state left behind, which Terraform would take for part of this
// one. It begins at the end, so that an interruption leaves no gap to hide the rest.
func (b Backend) deleteParts(ctx context.Context, parts []*corev1.Secret) error {
	for _, part := range slices.Backward(parts) {
		if err := b.Client.Delete(ctx, cluster.Secrets.Named(part.Namespace, part.Name), part.UID, part.ResourceVersion); err != nil {
			return err
		}
	}
	return nil
}

// foreign reports whether a Secret only looks like a part, being the state of
// a suffix that ends in "-part-" and a number.
func (b Backend) foreign(part *corev1.Secret) bool {
	suffix := part.Labels[suffixLabel]
	return suffix != "" && suffix != b.Ref.Suffix
}

func versionOf(secret *corev1.Secret) string {
	if secret == nil {
		return ""
	}
	return secret.ResourceVersion
}

// Chunked reports whether a state takes several Secrets, which Terraform can
// read and OpenTofu cannot.
func (b Backend) Chunked(ctx context.Context) (bool, error) {
	head, err := b.chunk(ctx, 0)
	return head != nil && len(head.Data[stateKey]) == chunkSize, err
}
