package runner

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/lullops/lull/internal/runner/job"
)

const (
	defaultWorkspace = "default"
	dataDir          = ".terraform"
	lockFileName     = ".terraform.lock.hcl"
	overrideFile     = "backend_override.tf"
	// erroredState is where tofu puts a state that it could not save.
	erroredState = "errored.tfstate"
	// maxSocketDir leaves room for the providers' sockets, whose paths are
	// limited to about a hundred bytes.
	maxSocketDir = 80
)

// workdir is the directory that holds everything of one run.
type workdir struct {
	root      string
	workspace string
	// workspaceByEnv is false for backends whose init refuses a workspace that does not exist yet.
	workspaceByEnv bool
	// cliConfig is the path of the user's CLI configuration, if there is one.
	cliConfig        string
	wantsPluginCache bool
	// module is the root module's directory, once the source is unpacked.
	module string
}

func newWorkdir(exclusive bool, module job.Module) (workdir, error) {
	dir := workdir{workspace: cmp.Or(module.Workspace, defaultWorkspace)}
	dir.workspaceByEnv = module.Backend == nil || module.Backend.NoPlanFile && dir.workspace != defaultWorkspace
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return dir, err
	}
	if exclusive {
		dir.root = filepath.Join(temp, "lull-run")
		err = os.RemoveAll(dir.root)
	} else {
		dir.root, err = os.MkdirTemp(temp, "run")
	}
	if err != nil {
		return dir, err
	}
	for _, sub := range []string{dir.source(), dir.path("home"), dir.path("tmp"), dir.path("plugins"), filepath.Dir(dir.stateFile())} {
		if err := os.MkdirAll(sub, 0o700); err != nil {
			return dir, err
		}
	}
	return dir, nil
}

func (d *workdir) remove()                 { _ = os.RemoveAll(d.root) }
func (d *workdir) path(name string) string { return filepath.Join(d.root, name) }
func (d *workdir) source() string          { return d.path("source") }
func (d *workdir) planFile() string        { return d.path("plan.tfplan") }
func (d *workdir) lockFile() string        { return filepath.Join(d.module, lockFileName) }
func (d *workdir) erroredFile() string     { return filepath.Join(d.module, erroredState) }

func (d *workdir) stateFile() string {
	return filepath.Join(d.root, "state", d.workspace, "terraform.tfstate")
}

// environment is all that tofu sees: nothing comes from the runner's own.
func (d *workdir) environment(fromJob map[string]string) map[string]string {
	env := map[string]string{"PATH": "/usr/local/bin:/usr/bin:/bin", "AWS_EC2_METADATA_DISABLED": "true"}
	maps.Copy(env, fromJob)
	// A cache outside the run's directory would hand one run's providers to the next.
	if d.wantsPluginCache || env["TF_PLUGIN_CACHE_DIR"] != "" {
		env["TF_PLUGIN_CACHE_DIR"] = d.path("plugins")
	}
	for _, name := range []string{"TF_WORKSPACE", "TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"} {
		delete(env, name)
	}
	maps.Copy(env, map[string]string{
		"HOME":               d.path("home"),
		"USER":               userName(),
		"TF_DATA_DIR":        dataDir,
		"TF_INPUT":           "0",
		"TF_IN_AUTOMATION":   "1",
		"CHECKPOINT_DISABLE": "1",
	})
	if d.workspaceByEnv {
		env["TF_WORKSPACE"] = d.workspace
	}
	if d.cliConfig != "" {
		env["TF_CLI_CONFIG_FILE"] = d.cliConfig
	}
	if temp := d.path("tmp"); len(temp) <= maxSocketDir {
		env["TMPDIR"] = temp
	}
	return env
}

// modulePath roots the path first, which keeps ".." from leaving the archive.
func (d *workdir) modulePath(module job.Module) string {
	return filepath.Join(d.source(), path.Clean("/"+module.Path))
}

// enterModule finds the root module in the unpacked source and writes the
// generated files there.
func (d *workdir) enterModule(module job.Module) (err error) {
	if d.module, err = filepath.EvalSymlinks(d.modulePath(module)); err != nil {
		return fmt.Errorf("path %q is not in the source archive", module.Path)
	}
	if info, err := os.Stat(d.module); err != nil || !info.IsDir() {
		return fmt.Errorf("path %q is not a directory in the source archive", module.Path)
	}
	// Committed leftovers of someone's own run must not pass for this run's.
	for _, name := range []string{dataDir, "terraform.tfstate", "terraform.tfstate.d", erroredState} {
		if err := os.RemoveAll(filepath.Join(d.module, name)); err != nil {
			return err
		}
	}
	if !hasConfiguration(os.DirFS(d.module), module.Template) {
		return fmt.Errorf("path %q holds no Terraform files; planning it would destroy everything", module.Path)
	}
	files := slices.DeleteFunc(slices.Clone(module.Files), func(file job.File) bool { return file.Home })
	if module.Backend == nil {
		files = append(files, d.backendOverride())
	} else if module.Backend.Override != "" {
		files = append(files, job.File{Path: overrideFile, Content: []byte(module.Backend.Override)})
	}
	return writeFiles(d.module, files...)
}

func hasConfiguration(dir fs.FS, template *job.Template) bool {
	patterns := []string{"*.tf", "*.tf.json", "*.tofu", "*.tofu.json"}
	if template != nil {
		patterns = append(patterns, template.Source)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		found, _ := fs.Glob(dir, pattern)
		return len(found) > 0
	})
}
