// Command dist builds the release archive that docs/install.md describes. `make dist` runs it from the
// root of the repository.
package main

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	outDir  = "dist"
	workDir = outDir + "/work"
)

var (
	functions = []string{"stamp", "plan", "sync", "runner", "doorbell"}
	// companions go into the archive as they are.
	companions = []string{
		"LICENSE", "README.md", "CONTRIBUTING.md", "bench/results.json", "docs", "events", "examples",
		"infra/admission", "infra/aws", "infra/rbac", "infra/webhook",
	}
)

func main() {
	log.SetFlags(0)
	archive, err := release(context.Background())
	if err != nil {
		log.Fatalf("dist: %v", err)
	}
	fmt.Fprintln(os.Stdout, archive)
}

// release builds everything, and returns the path of the archive.
func release(ctx context.Context) (string, error) {
	if err := os.RemoveAll(workDir); err != nil {
		return "", err
	}
	defer os.RemoveAll(workDir)
	version, err := buildCommand(ctx, filepath.Join(workDir, "bin", "lull"))
	if err != nil {
		return "", err
	}
	for _, arch := range architectures {
		if err := buildFunctions(ctx, filepath.Join(workDir, "lambda", arch.goName), arch); err != nil {
			return "", err
		}
	}
	if err := copyFiles(os.DirFS("."), workDir, companions); err != nil {
		return "", err
	}
	return pack(workDir, outDir, fmt.Sprintf("lull-%s-%s-%s", version, runtime.GOOS, runtime.GOARCH))
}

// buildCommand returns the version that Go stamped on it, so that the archive's name is what `lull --version` says.
func buildCommand(ctx context.Context, path string) (version string, err error) {
	if err := run(ctx, "go", "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", path, "./cmd/lull"); err != nil {
		return "", err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return "", err
	}
	return cmp.Or(strings.Trim(info.Main.Version, "()"), "devel"), nil
}

// buildFunctions fills a directory that SAM can deploy. It calls the Makefile as `sam build` does.
func buildFunctions(ctx context.Context, dir string, arch architecture) error {
	for _, name := range functions {
		if err := run(ctx, "make", "--silent", "build-"+logicalID(name), "LAMBDA_ARCH="+arch.goName, "ARTIFACTS_DIR="+filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return writeDeployment(os.DirFS("."), dir, arch)
}

func run(ctx context.Context, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	log.Println(strings.Join(cmd.Args, " "))
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", program, err)
	}
	return nil
}
