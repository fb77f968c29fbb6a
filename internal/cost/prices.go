package cost

import "time"

// Month is the one that prices are reckoned in.
const Month = 30 * 24 * time.Hour

// List prices in us-east-1, in dollars, without the free tier. Lambda's are those of arm64.
const (
	PerInvocation  = 0.20 / 1e6
	PerGBSecond    = 0.0000133334
	PerWriteUnit   = 0.625 / 1e6
	PerReadUnit    = 0.125 / 1e6
	PerSecretsCall = 0.05 / 1e4
	PerLogGB       = 0.50

	// These are for a month.
	PerMetric    = 0.30
	PerAlarm     = 0.10
	PerDashboard = 3.00
	PerNAT       = 36.50 // With its public address.
)

// FullCPUMemoryMB is the memory with which a function has one vCPU. With less, it has that share of one.
const FullCPUMemoryMB = 1769

// Slowdown is how many times as long computing takes with so much memory as on a whole CPU.
func Slowdown(memoryMB int) float64 { return max(FullCPUMemoryMB/float64(memoryMB), 1) }

// GBSeconds is what Lambda bills for work that took so long, and so much CPU time, on a whole CPU.
func GBSeconds(seconds, cpuSeconds float64, memoryMB int) float64 {
	return (seconds + cpuSeconds*(Slowdown(memoryMB)-1)) * float64(memoryMB) / 1024
}

// Lingering is the price of running a function all month.
func Lingering(memoryMB int) float64 { return GBSeconds(Month.Seconds(), 0, memoryMB) * PerGBSecond }
