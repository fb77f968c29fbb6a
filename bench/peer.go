package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/bench/report"
	"github.com/lullops/lull/internal/devstack"
	"github.com/lullops/lull/internal/devstack/child"
)

// peer is a controller to compare lull with. It takes part if it has a command.
type peer struct {
	name    report.Contender
	version string
	command []string
	// slow keeps it to the first round of a row.
	slow bool
	// restless says that it never stops calling, so that it is metered only until the last object.
	restless bool
}

func (p peer) takesPart(round int) bool { return len(p.command) > 0 && (round == 0 || !p.slow) }

// find reports a missing program before any time is spent.
func (p peer) find() error {
	if len(p.command) == 0 {
		return nil
	}
	if _, err := exec.LookPath(p.command[0]); err != nil {
		return fmt.Errorf("the command for %s: %w", p.name, err)
	}
	return nil
}

// flags are its arguments for the record, without those that may be paths of this machine.
func (p peer) flags() []string {
	return slices.DeleteFunc(slices.Clone(p.command[1:]), func(arg string) bool { return strings.Contains(arg, "/") })
}

// start runs the peer through the world's proxy, as the cluster's administrator. It inherits nothing
// of the environment, so it can find no real cluster or account.
func (p peer) start(w *world) (*child.Process, error) {
	kubeconfig, err := w.AdminKubeconfig()
	if err != nil {
		return nil, err
	}
	path, endpoint := filepath.Join(w.dir, "peer.kubeconfig"), *w.AWS.BaseEndpoint
	if err := os.WriteFile(path, kubeconfig, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(p.command[0], p.command[1:]...)
	cmd.Env = []string{
		"PATH=" + child.SystemPath, "HOME=" + w.dir, "TMPDIR=" + w.dir, "KUBECONFIG=" + path,
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_SECRETSMANAGER_ENDPOINT=" + endpoint, "AWS_STS_ENDPOINT=" + endpoint,
		"AWS_REGION=" + devstack.Region, "AWS_ACCESS_KEY_ID=peer", "AWS_SECRET_ACCESS_KEY=peer", "AWS_EC2_METADATA_DISABLED=true",
	}
	process, err := child.StartLogged(cmd, w.Log("peer"))
	if err != nil {
		return nil, err
	}
	w.Started(filepath.Base(p.command[0]), process)
	return process, nil
}

// readCRDs returns the YAML files of a directory that hold a CRD, and none if no directory is named.
func readCRDs(dir string) (crds [][]byte, err error) {
	if dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".yaml" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		var object metav1.TypeMeta
		if err := yaml.Unmarshal(text, &object); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		if object.Kind == "CustomResourceDefinition" {
			crds = append(crds, text)
		}
	}
	if len(crds) == 0 {
		return nil, errors.New("no .yaml file in " + dir + " holds a CRD")
	}
	return crds, nil
}
