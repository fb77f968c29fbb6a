//go:build !linux

package child

import "time"

func usageOf(int) Usage { return Usage{} }

func cpuClock(int) time.Duration { return 0 }
