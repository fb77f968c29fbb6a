package devstack

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/lullops/lull/internal/devstack/lambdahost"
	"github.com/lullops/lull/internal/devstack/sam"
)

func (d *Deployment) hostFunctions() (err error) {
	if d.options.BinDir, err = filepath.Abs(d.options.BinDir); err != nil {
		return err
	}
	if err := FindBinaries(d.options.BinDir, d.options.Functions...); err != nil {
		return err
	}
	d.functions = map[string]sam.Function{}
	var hosted []lambdahost.Function
	for _, name := range d.options.Functions {
		i := slices.IndexFunc(d.template.Functions, func(f sam.Function) bool { return f.Name == name })
		if i < 0 {
			return fmt.Errorf("the template has no function %q", name)
		}
		d.functions[name] = d.template.Functions[i]
		hosted = append(hosted, d.hosted(d.template.Functions[i]))
	}
	if d.host, err = lambdahost.New(hosted...); err != nil {
		return err
	}
	d.cleanup.add(d.host.Close)
	return nil
}

func (d *Deployment) hosted(function sam.Function) lambdahost.Function {
	lambdaRetryDelays := []time.Duration{time.Minute, 2 * time.Minute}
	return lambdahost.Function{
		Name:        function.DeployedName,
		ARN:         function.ARN,
		Binary:      filepath.Join(d.options.BinDir, function.Name),
		Timeout:     function.Timeout,
		MemoryMB:    function.MemoryMB,
		Environment: d.functionSettings(function),
		Log:         d.Log(function.Name),
		RetryDelays: lambdaRetryDelays[:min(function.Retries, len(lambdaRetryDelays))],
		Observer:    d.options.Observer,
	}
}

// Invoke runs a function, such as "sync", and returns its response.
// If the function fails, the error is a *lambdahost.FunctionError.
func (d *Deployment) Invoke(ctx context.Context, function string, event []byte) ([]byte, error) {
	return d.host.Invoke(ctx, d.deployedName(function), event)
}

// InvokeAsync starts a function and returns.
func (d *Deployment) InvokeAsync(function string, event []byte) error {
	return d.host.InvokeAsync(d.deployedName(function), event)
}

// Running returns the number of a function's invocations that are under way.
func (d *Deployment) Running(function string) int { return d.host.Running(d.deployedName(function)) }

// Kill sends SIGKILL to a function's running invocations, waits for them to end, and returns their number.
func (d *Deployment) Kill(function string) int { return d.host.Kill(d.deployedName(function)) }

// Log returns the path of a function's log.
func (d *Deployment) Log(function string) string { return d.stack.dir.log(d.qualified(function)) }

func (d *Deployment) deployedName(function string) string {
	if f, ok := d.functions[function]; ok {
		return f.DeployedName
	}
	return function
}
