package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/lullops/lull/internal/runner/job"
)

// backend is the local backend's settings. A saved plan stores them and is
// applied in another directory, so they are relative.
type backend struct {
	Path         string `json:"path"`
	WorkspaceDir string `json:"workspace_dir"`
}

func (d *workdir) backend() backend {
	depth := strings.Count(strings.TrimPrefix(d.module, d.root), "/")
	states := strings.Repeat("../", depth) + "state"
	return backend{Path: path.Join(states, defaultWorkspace, "terraform.tfstate"), WorkspaceDir: states}
}

func (d *workdir) backendOverride() job.File {
	const format = "terraform {\n  backend \"local\" {\n    path          = %q\n    workspace_dir = %q\n  }\n}\n"
	local := d.backend()
	return job.File{Path: overrideFile, Content: fmt.Appendf(nil, format, local.Path, local.WorkspaceDir)}
}

// checkBackend makes sure that no override file of the module's won over ours:
// tofu would start from another state, and its own would be lost.
func (d *workdir) checkBackend() error {
	var chosen struct {
		Backend struct {
			Type   string  `json:"type"`
			Config backend `json:"config"`
		} `json:"backend"`
	}
	data, err := os.ReadFile(filepath.Join(d.module, dataDir, "terraform.tfstate"))
	if err != nil || json.Unmarshal(data, &chosen) != nil || chosen.Backend.Type != "local" || chosen.Backend.Config != d.backend() {
		return errors.New("an override file in the module replaces the backend that lull sets; remove its backend block")
	}
	return nil
}
