package child

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// userHz is the unit of the times in /proc.
const userHz = 10 * time.Millisecond

// usageOf gives zero for whatever it cannot read, since the process may end at any moment.
func usageOf(pid int) Usage {
	return Usage{CPU: cpuClock(pid) + childrenCPU(pid), PeakBytes: peakBytes(pid)}
}

// cpuClock reads the clock that clock_getcpuclockid(3) names. Unlike /proc, it counts nanoseconds.
func cpuClock(pid int) time.Duration {
	const scheduler = 2
	var spent unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|scheduler), &spent)
	return time.Duration(spent.Nano())
}

func childrenCPU(pid int) (spent time.Duration) {
	const cutime, cstime = 13, 14 // Counted from the field after the program's name, which may hold spaces.
	stat := procFile(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(fields) <= cstime {
		return 0
	}
	for _, field := range fields[cutime : cstime+1] {
		ticks, _ := strconv.Atoi(field)
		spent += time.Duration(ticks) * userHz
	}
	return spent
}

func peakBytes(pid int) int64 {
	_, line, _ := strings.Cut(procFile(pid, "status"), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(line, &kibibytes)
	return kibibytes << 10
}

func procFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}
