// Package schema holds the JSON Schema of scenario configs, and applies it.
//
// To have an editor complete and check a config, point its "$schema" attribute
// at a copy of sourcecompare.schema.json. Rules that a schema cannot state,
// such as unique scenario names, are checked when a config is loaded.
package schema

import (
	_ "embed"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

//go:embed sourcecompare.schema.json
var text string

// JSON returns the text of the schema.
func JSON() string { return text }

var compiled = sync.OnceValues(func() (*jsonschema.Schema, error) {
	const name = "urn:sourcecompare:config"
	compiler := jsonschema.NewCompiler()
	compiler.ExtractAnnotations = true
	if err := compiler.AddResource(name, strings.NewReader(text)); err != nil {
		return nil, err
	}
	return compiler.Compile(name)
})

// Problem is the kind of a [Finding].
type Problem int

const (
	// Missing is a required attribute that is absent. Want describes it.
	Missing Problem = iota
	// Invalid is a value of the wrong type or form. Want says what it should be.
	Invalid
	// NotOneOf is an object without exactly one of the attributes listed in Want.
	NotOneOf
	// NearMiss is an unknown attribute that resembles the known one in Want.
	// Unlike the other problems, it leaves the config valid.
	NearMiss
)

// Finding is something wrong with a config. It never holds a value of the config.
type Finding struct {
	// Path leads to the attribute, through keys and list positions.
	Path    []string
	Problem Problem
	Want    string
}

// Check returns all that is wrong with a config, given as encoding/json decodes
// it, ordered by path. Inactive scenarios are not looked at. The error is for a
// document that holds other Go types than those of JSON.
func Check(document any) ([]Finding, error) {
	root, err := compiled()
	if err != nil {
		return nil, err
	}
	var findings []Finding
	if err := root.Validate(document); err != nil {
		violation, ok := errors.AsType[*jsonschema.ValidationError](err)
		if !ok {
			return nil, err
		}
		findings = explain(root, document, violation)
	}
	findings = append(findings, nearMisses(root, document, nil)...)
	slices.SortStableFunc(findings, func(a, b Finding) int { return slices.Compare(a.Path, b.Path) })
	return slices.CompactFunc(findings, func(a, b Finding) bool {
		return a.Problem == b.Problem && slices.Equal(a.Path, b.Path)
	}), nil
}

// explain restates the validator's errors in the schema's own titles and
// descriptions. The validator's messages quote values, which may be secret.
func explain(root *jsonschema.Schema, document any, e *jsonschema.ValidationError) (findings []Finding) {
	keyword := e.KeywordLocation[strings.LastIndex(e.KeywordLocation, "/")+1:]
	isChoice := keyword == "oneOf" || keyword == "anyOf"
	if len(e.Causes) > 0 && !isChoice {
		for _, cause := range e.Causes {
			findings = append(findings, explain(root, document, cause)...)
		}
		return findings
	}
	path := splitPointer(e.InstanceLocation)
	s, value := root, document
	for _, step := range path {
		s, value = member(s, step), memberValue(value, step)
	}
	switch {
	case isChoice:
		var names []string
		for _, choice := range slices.Concat(s.OneOf, s.AnyOf) {
			names = append(names, choice.Required...)
		}
		return []Finding{{path, NotOneOf, strings.Join(names, ", ")}}
	case keyword == "required":
		object, _ := value.(map[string]any)
		for _, name := range s.Required {
			if _, present := object[name]; !present {
				findings = append(findings, Finding{append(slices.Clone(path), name), Missing, expected(member(s, name))})
			}
		}
		return findings
	}
	return []Finding{{path, Invalid, expected(s)}}
}

func expected(s *jsonschema.Schema) string {
	switch {
	case s.Title != "":
		return s.Title
	case slices.Contains(s.Types, "array"):
		return "a list, in [ ]"
	}
	return "an object, in { }"
}

func splitPointer(pointer string) []string {
	path := strings.Split(pointer, "/")[1:]
	for i, step := range path {
		if plain, err := url.PathUnescape(step); err == nil {
			step = plain
		}
		path[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return path
}

// member returns the schema of an attribute or a list item, or nil if it is unknown.
func member(s *jsonschema.Schema, step string) *jsonschema.Schema {
	next := s.Properties[step]
	if next == nil {
		next, _ = s.AdditionalProperties.(*jsonschema.Schema)
	}
	if next == nil {
		next, _ = s.Items.(*jsonschema.Schema)
	}
	if next != nil && next.Else != nil {
		next = next.Else
	}
	if next != nil && next.Ref != nil {
		next = next.Ref
	}
	return next
}

func memberValue(value any, step string) any {
	if list, ok := value.([]any); ok {
		i, _ := strconv.Atoi(step)
		return list[i]
	}
	object, _ := value.(map[string]any)
	return object[step]
}
