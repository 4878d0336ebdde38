package files

import (
	"path"
	"strings"
)

// MatchName reports whether a file's name matches a pattern of *, ?, [a-z] and {a,b}.
func MatchName(pattern, name string) (matched bool, err error) {
	alternatives, err := expandBraces(strings.ReplaceAll(pattern, "[!", "[^"))
	for _, alternative := range alternatives {
		ok, err := path.Match(alternative, name)
		if err != nil {
			return false, err
		}
		matched = matched || ok
	}
	return matched, err
}
