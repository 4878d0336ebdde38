package elastic

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// parseQuery returns the clause of the query DSL that [Index.Query] stands for.
func parseQuery(text string) (object, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return object{"match_all": object{}}, nil
	}
	if !strings.HasPrefix(text, "{") {
		return object{"query_string": object{"query": text}}, nil
	}
	var clause object
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&clause); err != nil {
		return nil, fmt.Errorf("the query is not valid JSON: %w", err)
	}
	if decoder.InputOffset() != int64(len(text)) {
		return nil, errors.New("the query has text after its closing brace")
	}
	if inner, ok := clause["query"].(object); ok && len(clause) == 1 {
		clause = inner
	}
	if len(clause) > 1 {
		return nil, fmt.Errorf("the query must be one clause, but has %s: join clauses with bool, and leave out other parts of a search",
			strings.Join(slices.Sorted(maps.Keys(clause)), ", "))
	}
	if len(clause) == 0 {
		return parseQuery("")
	}
	return clause, nil
}

// both returns the clause that matches what a and b match.
func both(a, b object) object { return object{"bool": object{"filter": []object{a, b}}} }

// queriedFields returns the names and patterns of the fields that a clause, or
// a list of clauses, refers to. Those in scripts are not seen.
func queriedFields(clause any) []string {
	var names []string
	for _, one := range asList(clause) {
		kinds, _ := one.(object)
		for kind, value := range kinds {
			if body, ok := value.(object); ok {
				names = append(names, clauseFields(kind, body)...)
			}
		}
	}
	return names
}

func clauseFields(kind string, body object) []string {
	var names []string
	switch kind {
	case "term", "terms", "terms_set", "range", "prefix", "wildcard", "regexp", "fuzzy", "intervals", "span_term",
		"match", "match_phrase", "match_phrase_prefix", "match_bool_prefix",
		"geo_distance", "geo_bounding_box", "geo_polygon", "geo_shape", "shape":
		settings := []string{"boost", "_name", "value_type", "distance", "distance_type", "validation_method", "ignore_unmapped", "type"}
		for name := range body {
			if len(body) == 1 || !slices.Contains(settings, name) {
				names = append(names, name)
			}
		}
		return names
	case "query_string":
		text, _ := body["query"].(string)
		names = luceneFields(text)
	}
	for _, key := range []string{"field", "fields", "default_field"} {
		for _, value := range asList(body[key]) {
			if name, ok := value.(string); ok {
				name, _, _ = strings.Cut(name, "^")
				names = append(names, name)
			}
		}
	}
	for _, key := range []string{"must", "must_not", "should", "filter", "query", "queries", "clauses", "positive", "negative"} {
		names = append(names, queriedFields(body[key])...)
	}
	return names
}

// luceneToken matches a phrase, range or regular expression, in which a colon
// means nothing, or else a word and the colon after it, if any.
var luceneToken = regexp.MustCompile(`"(?:\\.|[^"\\])*"|[\[{][^\]}]*[\]}]|/(?:\\.|[^/\\])*/|` +
	`((?:\\.|[^\s:()"\[{/\\+!-])(?:\\.|[^\s:()"\[{/\\])*)\s*(:?)`)

func luceneFields(text string) []string {
	var names []string
	afterExists := false
	for _, m := range luceneToken.FindAllStringSubmatch(text, -1) {
		word, isField := strings.ReplaceAll(m[1], `\`, ""), m[2] != ""
		if word != "" && word != "_exists_" && (isField || afterExists) {
			names = append(names, word)
		}
		afterExists = isField && word == "_exists_"
	}
	return names
}

// checkFields refuses a query on a field that no index has. The server would
// match nothing with it, or everything under a negation.
func (c *client) checkFields(ctx context.Context, query object, root *field) error {
	names := queriedFields(query)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if name == "_type" {
			return errors.New(`the query names "_type", but mapping types no longer exist: leave it out`)
		}
		if _, found := root.find(name); found || root.isOpen(name) {
			continue
		}
		// Multi-fields, runtime fields, metadata and patterns are the server's to know.
		var reply struct{ Fields map[string]json.RawMessage }
		path := c.index + "/_field_caps?fields=" + url.QueryEscape(name)
		if err := c.call(ctx, http.MethodGet, path, nil, &reply); err != nil {
			return err
		}
		if _, found := reply.Fields[name]; !found && (len(reply.Fields) == 0 || !strings.Contains(name, "*")) {
			return fmt.Errorf("the query: %w", root.unknown(name))
		}
	}
	return nil
}

// asList returns a JSON array as it is, and any other value as an array of one.
func asList(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}
