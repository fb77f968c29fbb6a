// Package soak lets one test be both quick and long.
//
// Under `make test` it tries a few fixed seeds. Under `make soak`, which sets LULL_SOAK to the test's
// share of the time, it tries new seeds until that is spent. LULL_SEED repeats one.
package soak

import (
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The settings that choose what is tried.
const (
	DurationSetting = "LULL_SOAK"
	SeedSetting     = "LULL_SEED"
)

// Long reports whether this is the long part, or a repeat of one of its seeds. A test may then use
// sizes that are too slow for every change.
func Long() bool { return os.Getenv(DurationSetting) != "" }

// Seeds runs a trial for each of the seeds from 1 to quick, or for as many new ones as a soak has time for.
// It stops at the first that fails. The trial must take all its choices from random, and must not be parallel.
func Seeds(t *testing.T, quick int, trial func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	p := readPlan(t)
	tried := 0
	for ; p.wants(tried, quick) && !t.Failed(); tried++ {
		seed := p.seed(tried)
		t.Run("seed "+strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Cleanup(func() { tellSeed(t, seed) })
			trial(t, newRandom(seed))
		})
	}
	t.Logf("soak: tried %d seeds", tried)
}

// Cases runs a trial for a fixed sample of quick cases, or for as many as a soak has time for, in a new
// order and each once. With LULL_SEED it runs all, of which -run can choose one by its name.
func Cases[C interface{ String() string }](t *testing.T, quick int, cases []C, trial func(t *testing.T, c C, random *rand.Rand)) {
	t.Helper()
	p := readPlan(t)
	seed, tried := p.seed(0), 0
	for _, i := range newRandom(seed).Perm(len(cases)) {
		if t.Failed() || !p.repeat && !p.wants(tried, quick) {
			break
		}
		tried++
		t.Run(cases[i].String(), func(t *testing.T) {
			t.Cleanup(func() { tellSeed(t, seed) })
			trial(t, cases[i], newRandom(seed+uint64(i)))
		})
	}
	t.Logf("soak: tried %d of %d cases", tried, len(cases))
}

type plan struct {
	// until is zero in the quick part.
	until  time.Time
	first  uint64
	repeat bool
}

func readPlan(t *testing.T) plan {
	t.Helper()
	p := plan{first: 1}
	if text := os.Getenv(DurationSetting); text != "" {
		share, err := time.ParseDuration(text)
		if err != nil {
			t.Fatalf("%s must be a duration such as 5m: %v", DurationSetting, err)
		}
		p.until, p.first = time.Now().Add(share), uint64(rand.Uint32())
	}
	if text := os.Getenv(SeedSetting); text != "" {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			t.Fatalf("%s must be the number that a failed test printed: %v", SeedSetting, err)
		}
		p.first, p.repeat = seed, true
	}
	return p
}

// wants reports whether another trial should follow those tried.
func (p plan) wants(tried, quick int) bool {
	switch {
	case tried == 0:
		return true
	case p.repeat:
		return false
	case p.until.IsZero():
		return tried < quick
	default:
		return time.Now().Before(p.until)
	}
}

func (p plan) seed(tried int) uint64 { return p.first + uint64(tried) }

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func tellSeed(t *testing.T, seed uint64) {
	if !t.Failed() {
		return
	}
	settings := SeedSetting + "=" + strconv.FormatUint(seed, 10)
	if Long() {
		settings = DurationSetting + "=1s " + settings
	}
	t.Logf("soak: seed %d failed. To repeat it in this package: %s go test -run '^%s$'",
		seed, settings, strings.ReplaceAll(t.Name(), "/", "$/^"))
}
