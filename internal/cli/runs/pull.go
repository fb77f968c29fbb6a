package runs

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/lullops/lull/internal/cli/session"
	"github.com/lullops/lull/internal/cli/term"
)

func pullCommand(s *session.Session) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "pull OBJECT [VERSION]",
		Short: "Print the state, with its secret values",
		Long: `Print the state as it is stored, with its secret values. Without a version, it is read from the
cluster with your own kubeconfig. With one, it is read from the bucket.`,
		Example: `  lull state pull terraform/network | jq .serial
  lull state pull terraform/network 20260102T030405Z-abcdefghij --file old.tfstate`,
		Args: cobra.RangeArgs(1, 2),
	}
	cmd.Flags().StringVar(&file, "file", "", "write a new file at this `path`, which only you can read")
	onTarget(s, cmd, func(ctx context.Context, t *target, args []string) error {
		state, err := t.pull(ctx, args)
		switch {
		case err != nil:
		case file != "":
			err = writePrivate(file, state)
		case term.IsTerminal(s.Raw):
			s.Out.Block("", string(state))
		default:
			_, err = s.Raw.Write(state)
		}
		return err
	})
	cmd.ValidArgsFunction = completeVersion(s)
	return cmd
}

func (t *target) pull(ctx context.Context, version []string) ([]byte, error) {
	if len(version) > 0 {
		_, state, err := t.readVersion(ctx, version[0])
		return state, err
	}
	backend, err := t.backend(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := backend.Read(ctx)
	if err == nil && stored.Data == nil {
		err = fmt.Errorf("the Secret %s holds no state: `%s` lists the versions in the bucket", backend.Ref, t.line("state list"))
	}
	return stored.Data, err
}

// writePrivate refuses a file that exists, since others may be able to read that one.
func writePrivate(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w: give --file the path of a new file", err)
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
