package hocon

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// properties reads a Java properties file. Dots nest its keys, and a key that
// is also the start of another is dropped.
func properties(path, text string, in scope) (*node, error) {
	const blanks = " \t\f\r"
	type entry struct {
		keys  []string
		value *node
	}
	var entries []entry
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		pos := Pos{File: path, Line: i + 1, Column: 1}
		part := strings.TrimLeft(lines[i], blanks)
		if part == "" || part[0] == '#' || part[0] == '!' {
			continue
		}
		var line strings.Builder
		for {
			part = strings.TrimSuffix(part, "\r")
			continues := (len(part)-len(strings.TrimRight(part, `\`)))%2 == 1
			if !continues || i+1 == len(lines) {
				line.WriteString(part)
				break
			}
			line.WriteString(part[:len(part)-1])
			i++
			part = strings.TrimLeft(lines[i], blanks)
		}
		key, rest := propertyText(line.String(), "=:"+blanks)
		if rest = strings.TrimLeft(rest, blanks); rest != "" && (rest[0] == '=' || rest[0] == ':') {
			rest = strings.TrimLeft(rest[1:], blanks)
		}
		value, _ := propertyText(rest, "")
		keys := strings.Split(key, ".")
		if in.depth+len(keys) > MaxNesting {
			return nil, tooDeep(pos)
		}
		entries = append(entries, entry{keys, scalar(String, value, pos)})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return len(a.keys) - len(b.keys) })
	root := &node{kind: objectNode, pos: Pos{File: path, Line: 1, Column: 1}}
	for _, e := range entries {
		root.setPath(e.keys, e.value, e.value.pos)
	}
	return root, nil
}

// propertyText unescapes text up to the first bare character among stops.
func propertyText(text, stops string) (value, rest string) {
	var out []byte
	for text != "" && strings.IndexByte(stops, text[0]) < 0 {
		if text[0] == '\\' && len(text) > 1 {
			if r, size := escape(text); size > 0 && r != '\b' {
				out, text = utf8.AppendRune(out, r), text[size:]
				continue
			}
			text = text[1:]
		}
		out, text = append(out, text[0]), text[1:]
	}
	return string(out), text
}
