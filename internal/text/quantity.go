package text

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Duration reads a number of seconds, or a duration such as 2m.
func Duration(s string) (time.Duration, error) {
	const century = 100 * 365 * 24 * 3600
	if seconds, err := strconv.ParseFloat(s, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, century) * float64(time.Second)), nil
	}
	if duration, err := time.ParseDuration(s); err == nil && duration >= 0 {
		return duration, nil
	}
	return 0, errors.New("must be seconds or a duration, such as 30 or 2m")
}

// Bytes reads a count of bytes, such as 4000, 20k or 1M.
func Bytes(s string) (int, error) {
	digits := strings.TrimRight(s, "kKmMiIbB")
	units := map[string]int{
		"": 1, "b": 1,
		"k": 1 << 10, "kb": 1 << 10, "kib": 1 << 10,
		"m": 1 << 20, "mb": 1 << 20, "mib": 1 << 20,
	}
	unit, known := units[strings.ToLower(s[len(digits):])]
	count, err := strconv.ParseUint(digits, 10, 32)
	if err != nil || !known {
		return 0, errors.New("must be a number of bytes, such as 4000 or 20k")
	}
	return int(min(count*uint64(unit), math.MaxInt32)), nil
}

// Size spells a byte count for people.
func Size(bytes int64) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	case bytes >= 10<<10:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
