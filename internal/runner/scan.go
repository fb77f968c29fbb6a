package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/lullops/lull/internal/runner/job"
)

// exitFailedChecks is how checkov ends without soft-fail. The verdict is the report's.
const exitFailedChecks = 1

// checkovConfig is checkov.yaml.
type checkovConfig struct {
	Framework  []string `yaml:"framework"`
	SoftFail   bool     `yaml:"soft-fail"`
	Compact    bool     `yaml:"compact"`
	Checks     []string `yaml:"check,omitempty"`
	SkipChecks []string `yaml:"skip-check,omitempty"`
	External   []string `yaml:"external-checks-dir,omitempty"`
}

var checkovEnv = map[string]string{
	"CKV_SKIP_PACKAGE_UPDATE_CHECK": "true",
	// Skip comments in called modules are read from the copies that init made.
	"CHECKOV_EXPERIMENTAL_TERRAFORM_MANAGED_MODULES": "True",
	// Lambda has no shared memory for Python's process pools.
	"CHECKOV_PARALLELIZATION_TYPE": "none",
}

func (x *execution) scan(ctx context.Context) error {
	setup, out := x.dir.path("checkov"), x.dir.path("out")
	if err := cmp.Or(os.Mkdir(setup, 0o700), os.Mkdir(out, 0o700), x.unpackForScan()); err != nil {
		return err
	}
	config, err := x.configureCheckov(ctx, setup)
	if err != nil {
		return err
	}
	err = x.runReporter(ctx, reporter{
		program: cmp.Or(x.Checkov, "checkov"), setting: "LULL_CHECKOV", dir: setup, env: x.job.Scan.Env, fixed: checkovEnv,
		args: []string{
			"--config-file", config, "--file", x.dir.path(job.PlanJSONKey), "--skip-download", "--compact",
			"--repo-root-for-plan-enrichment", x.dir.modulePath(x.job.Module),
			"--output", "json", "--output", "cli", "--output-file-path", out,
		},
	}, io.Discard)
	if err != nil && exitCode(err) != exitFailedChecks {
		return err
	}
	summary, _ := os.ReadFile(filepath.Join(out, "results_cli.txt")) // Only the log would miss it.
	lines := x.log.writer()
	_, _ = lines.Write(summary)
	lines.flush()
	if missing := x.saveReport(ctx, filepath.Join(out, "results_json.json")); missing != nil {
		return cmp.Or(err, missing)
	}
	return nil
}

// unpackForScan lays out the module, in which checkov looks for skip comments.
func (x *execution) unpackForScan() error {
	for _, name := range []string{job.InputSource, job.InputFiles} {
		if archive := x.inputs.take(name); archive != nil {
			if err := Unpack(archive, x.dir.source()); err != nil {
				return fmt.Errorf("unpack %s: %w", name, err)
			}
		}
	}
	return nil
}

// configureCheckov fills dir with the scan's setup, and returns the path of its config file.
func (x *execution) configureCheckov(ctx context.Context, dir string) (string, error) {
	scan := x.job.Scan
	if source := scan.Source; source != nil {
		if err := x.downloadInto(ctx, source.Address, dir); err != nil {
			return "", fmt.Errorf("the checkov source: %w", err)
		}
		config := filepath.Join(dir, filepath.Clean("/"+source.Configuration))
		if info, err := os.Stat(config); err != nil || info.IsDir() {
			return "", fmt.Errorf("the checkov source has no configuration file %q", source.Configuration)
		}
		return config, nil
	}
	config := checkovConfig{Framework: []string{"terraform_plan"}, SoftFail: true, Compact: true, Checks: scan.Checks, SkipChecks: scan.SkipChecks}
	for _, external := range scan.External {
		if !filepath.IsLocal(external.Name) {
			return "", fmt.Errorf("external checks %q: give a name that can be a directory's", external.Name)
		}
		target := filepath.Join(dir, "external", external.Name)
		if err := x.downloadInto(ctx, external.Address, target); err != nil {
			return "", fmt.Errorf("external checks %q: %w", external.Name, err)
		}
		config.External = append(config.External, target)
	}
	text, err := yaml.Marshal(config)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "checkov.yaml")
	return path, os.WriteFile(path, text, 0o600)
}

func (x *execution) downloadInto(ctx context.Context, address job.Address, dir string) error {
	archive, err := x.download(ctx, address)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return Unpack(archive, dir)
}
