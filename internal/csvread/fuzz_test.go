package csvread

import (
	"encoding/csv"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sourcecompare/sourcecompare/internal/textfile"
)

// tokenize returns the records of a text, each followed by its flaw, if any.
func tokenize(t *testing.T, d *dialect, text string) (records [][]string) {
	var s scanner
	s.reset(d, []byte(text), true, false)
	for p := s.nextRecord(0); p < s.end; p = s.nextRecord(p) {
		s.cells = s.cells[:0]
		_, next := s.record(p)
		if next <= p || next > s.end {
			t.Fatalf("the record at %d is followed by one at %d", p, next)
		}
		var fields []string
		for _, c := range s.cells {
			fields = append(fields, string(c.In(s.text)))
		}
		if s.flaw != nil {
			fields = append(fields, s.flaw.Error())
		}
		records, p = append(records, fields), next
	}
	return records
}

// FuzzTokenizer holds that where a file is cut into chunks changes nothing, and
// that a file which follows RFC 4180 is read as encoding/csv reads it.
func FuzzTokenizer(f *testing.F) {
	choices := [][2]string{
		{"sep", "~|~"}, {"sep", "||"}, {"sep", "\t"}, {"escape", `\`}, {"escape", `"`}, {"quote", "þ"}, {"comment", "#"}, {"multiLine", "true"},
		{"lineSep", ";;"}, {"lineSep", "\n"}, {"ignoreLeadingWhiteSpace", "true"}, {"ignoreTrailingWhiteSpace", "true"},
		{"unescapedQuoteHandling", "STOP_AT_CLOSING_QUOTE"}, {"emptyValue", "none"}, {"charToEscapeQuoteEscaping", "#"},
	}
	for i, text := range []string{
		"a,b\n\"c\"\"\n,d\",\"\"\r\n,\n\n e ,\"f\" \n", "\"a\\\"b\\\\\",\"C:\\\"\r#\"\n\"open,x\n\"y\"z,1\n",
		"a~|~þb~|~þ|||c;;;\t\"d;;\";;", strings.Repeat("x", 130) + ",\"\n\"\n" + strings.Repeat(",", 70) + "\n",
	} {
		f.Add(text, uint16(0))
		for bit := range choices {
			f.Add(text, uint16(1<<bit|1<<((bit*7+i)%len(choices))))
		}
	}
	f.Fuzz(func(t *testing.T, text string, picked uint16) {
		options := map[string]string{"sep": ","}
		for bit, choice := range choices {
			if picked&(1<<bit) != 0 {
				options[choice[0]] = choice[1]
			}
		}
		settings := textfile.NewSettings(options)
		d := readDialect(settings)
		if settings.Err() != nil || !utf8.ValidString(text) || len(text) > 300 {
			return
		}
		whole := tokenize(t, &d, text)
		var s scanner
		for size, last := 1, 0; size < len(text); size++ {
			n, _ := d.withoutEmptyRows([]byte(text[:s.cut(&d, []byte(text[:size]))]))
			if n == last {
				continue
			}
			if parts := append(tokenize(t, &d, text[:n]), tokenize(t, &d, text[n:])...); fmt.Sprintf("%q", parts) != fmt.Sprintf("%q", whole) {
				t.Fatalf("with %q, cut at %d:\n%q, but whole:\n%q", options, n, parts, whole)
			}
			last = n
		}

		r := csv.NewReader(strings.NewReader(text))
		r.FieldsPerRecord = -1
		want, err := r.ReadAll()
		blank := func(fields []string) bool { return len(fields) == 1 && strings.Trim(fields[0], " \t\n\x1a") == "" }
		if picked == 0 && err == nil && !strings.ContainsAny(text, "\\\r") && !slices.ContainsFunc(want, blank) && !reflect.DeepEqual(whole, want) {
			t.Fatalf("got %q, want %q", whole, want)
		}
	})
}
