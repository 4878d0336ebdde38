package run

import (
	"strconv"
	"time"

	"github.com/sourcecompare/sourcecompare/diff"
)

// Describe words the progress of a comparison that has run for elapsed: rows,
// rate and time left. The share done is negative if it is unknown.
func Describe(p *diff.Progress, elapsed time.Duration) (text string, done float64) {
	read, expected := p.Read.Load(), p.Expected.Load()
	known := expected > 0 && read <= expected // an estimate may prove too low
	text, done = grouped(read)+" rows", -1
	if known {
		text, done = grouped(read)+" of "+grouped(expected)+" rows", float64(read)/float64(expected)
	}
	if read == 0 || elapsed <= 0 {
		return text + " after " + elapsed.Round(time.Second).String(), done
	}
	rate := float64(read) / elapsed.Seconds()
	text += ", " + grouped(int64(rate)) + "/s"
	if known && read < expected {
		left := time.Duration(min(float64(expected-read)/rate, 1e9) * float64(time.Second))
		text += ", " + max(left.Round(time.Second), time.Second).String() + " left"
	}
	return text, done
}

// grouped writes a count with commas between its thousands.
func grouped(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}
