package elastic

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sourcecompare/sourcecompare/source"
)

// idColumn is the name of the column of the documents' own IDs.
const idColumn = "_id"

// A column is a field at the end of a path from the root of the mapping. The
// column of the documents' IDs has no steps.
type column struct {
	name  string
	steps []*field
}

func (c column) leaf() *field {
	if len(c.steps) == 0 {
		return &field{path: idColumn, mapped: "keyword", kind: textKind}
	}
	return c.steps[len(c.steps)-1]
}

// A decoder turns the JSON of documents into Arrow values.
type decoder struct {
	root *field
	// unmapped is told the path of each value that the mapping lacks.
	unmapped func(path string)
}

// value returns what a document holds for a column.
func (d decoder) value(h hit, c column) (any, error) {
	if len(c.steps) == 0 {
		return h.ID, nil
	}
	return d.descend(d.root, h.Source, c.steps)
}

func (d decoder) descend(at *field, value any, steps []*field) (any, error) {
	if len(steps) == 0 || value == nil {
		return value, nil
	}
	if list, ok := value.([]any); ok {
		found := []any{}
		for _, element := range list {
			v, err := d.descend(at, element, steps)
			if err != nil {
				return nil, err
			}
			if v != nil {
				found = append(found, asList(v)...)
			}
		}
		return found, nil
	}
	members, ok := value.(object)
	if at != d.root || !ok { // the root is put in order once for all columns
		var err error
		if members, err = d.members(at, value); err != nil {
			return nil, err
		}
	}
	return d.descend(steps[0], members[steps[0].name], steps[1:])
}

// members returns an object's values by the names of f's children. A document
// may write {"a": {"b": 1}} as {"a.b": 1}.
func (d decoder) members(f *field, value any) (object, error) {
	members, ok := value.(object)
	if !ok {
		return nil, fmt.Errorf("field %q holds a value that is not an object", f.path)
	}
	for key, v := range members {
		if f.children[key] != nil {
			continue
		}
		child, rest := f.split(key)
		if child == nil {
			d.unmapped(strings.TrimPrefix(f.path+"."+key, "."))
			continue
		}
		if members[child.name] == nil {
			members[child.name] = object{}
		}
		inner, ok := members[child.name].(object)
		if _, taken := inner[rest]; !ok || taken {
			return nil, fmt.Errorf("field %q is written twice, once with a dot in its name", child.path)
		}
		inner[rest] = v
		delete(members, key)
	}
	return members, nil
}

// noteArrays marks the fields, from f down, that hold arrays in a value.
func (d decoder) noteArrays(f *field, value any) {
	if f.kind == jsonKind {
		return
	}
	if _, ok := value.([]any); ok {
		f.isArray = true
	}
	if f.kind != objectKind {
		return
	}
	for _, element := range asList(value) {
		members, _ := d.members(f, element) // a fault is reported if the field is read
		for _, child := range f.ordered {
			d.noteArrays(child, members[child.name])
		}
	}
}

// add appends a field's value. To the server, one value and an array of one are
// the same, and so are no value and an empty array.
func (d decoder) add(b array.Builder, f *field, value any) error {
	if value == nil || f.kind == jsonKind || !f.isArray {
		return d.addOne(b, f, value)
	}
	list := b.(*array.ListBuilder)
	list.Append(true)
	for _, element := range asList(value) {
		if err := d.addOne(list.ValueBuilder(), f, element); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) addOne(b array.Builder, f *field, value any) error {
	list, isList := value.([]any)
	switch {
	case value == nil:
		b.AppendNull()
	case f.kind == jsonKind:
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(value); err != nil {
			return err
		}
		b.(*array.StringBuilder).Append(strings.TrimSuffix(text.String(), "\n"))
	case isList && len(list) == 0:
		b.AppendNull()
	case isList && len(list) == 1:
		return d.addOne(b, f, list[0])
	case isList:
		return fmt.Errorf("field %q holds %d values where one is expected: list it in arrayFields, or exclude it", f.path, len(list))
	case f.kind == objectKind:
		return d.addObject(b.(*array.StructBuilder), f, value)
	default:
		if addScalar(b, f, value) != nil {
			// The value is not shown, as its column may be a sensitive one.
			return fmt.Errorf("field %q holds a value that can't be read, without loss, as its type %s: mend the document, or exclude the field",
				f.path, strings.TrimSpace(f.mapped+" "+f.dates.spec))
		}
	}
	return nil
}

func (d decoder) addObject(b *array.StructBuilder, f *field, value any) error {
	members, err := d.members(f, value)
	if err != nil {
		return err
	}
	b.Append(true)
	for i, child := range f.ordered {
		if err := d.add(b.FieldBuilder(i), child, members[child.name]); err != nil {
			return err
		}
	}
	return nil
}

var errValue = errors.New("not a value of the field's type")

// addScalar reads a value as leniently as the server does ("5" is 5), except
// that it never cuts one (8.9 is not 8).
func addScalar(b array.Builder, f *field, value any) error {
	var text string
	switch v := value.(type) {
	case string:
		text = v
	case json.Number:
		text = string(v)
	case bool:
		text = strconv.FormatBool(v)
	default:
		return errValue
	}
	if text == "" && byteKind <= f.kind && f.kind <= floatKind {
		b.AppendNull()
		return nil
	}
	switch b := b.(type) {
	case *array.StringBuilder:
		b.Append(text)
	case *array.BooleanBuilder:
		if text != "true" && text != "false" && text != "" {
			return errValue
		}
		b.Append(text == "true")
	case *array.Int8Builder:
		return addInteger(b.Append, text)
	case *array.Int16Builder:
		return addInteger(b.Append, text)
	case *array.Int32Builder:
		return addInteger(b.Append, text)
	case *array.Int64Builder:
		return addInteger(b.Append, text)
	case *array.Uint64Builder:
		n, ok := scaled(text, 1)
		if !ok || !n.IsUint64() {
			return errValue
		}
		b.Append(n.Uint64())
	case *array.Float64Builder:
		x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return err
		}
		b.Append(x)
	case *array.BinaryBuilder:
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
		if err != nil {
			return err
		}
		b.Append(data)
	case *array.ExtensionBuilder:
		seconds, nanos, err := f.dates.parse(text)
		if err != nil {
			return err
		}
		b.Builder.(*array.FixedSizeBinaryBuilder).Append(source.AppendWideTimestamp(nil, seconds, nanos))
	}
	return nil
}

func addInteger[T int8 | int16 | int32 | int64](add func(T), text string) error {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		exact, ok := scaled(text, 1)
		if !ok || !exact.IsInt64() {
			return errValue
		}
		n = exact.Int64()
	}
	if int64(T(n)) != n {
		return errValue
	}
	add(T(n))
	return nil
}

// scaled returns a decimal number times a factor, if that is a whole number.
func scaled(text string, factor int64) (*big.Int, bool) {
	text = strings.TrimSpace(text)
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if strings.Trim(text, "0123456789+-.eE") != "" || len(exponent) > 4 {
		return nil, false
	}
	x, ok := new(big.Rat).SetString(text)
	if !ok || !x.Mul(x, big.NewRat(factor, 1)).IsInt() {
		return nil, false
	}
	return x.Num(), true
}
