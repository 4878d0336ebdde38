package loaders_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/text/encoding/unicode"

	"github.com/sourcecompare/sourcecompare/diff"
	"github.com/sourcecompare/sourcecompare/loaders"
	"github.com/sourcecompare/sourcecompare/source"
)

func TestJSONAsPeopleSaveIt(t *testing.T) {
	const a, b, want = `{"id": 1, "name": "Zoë"}`, `{"name": "\"\u004c\ud83d\ude00", "id": 2}`, `id,name = 1,'Zoë'; 2,'"L😀'`
	lines, laidOut := a+"\n"+b+"\n", strings.NewReplacer("{", "{\n  ", ", ", ",\n  ", "}", "\n}")
	for _, c := range []struct{ name, text, warning string }{
		{"lines", lines, ""},
		{"CRLF and blank lines", "\r\n" + a + "\r\n \r\n" + b, ""},
		{"CR", a + "\r" + b + "\r", ""},
		{"one line", a + b, ""},
		{"array", "[" + a + "," + b + "]", ""},
		{"array over lines", "[\n" + a + ",\n" + b + "\n]\n", ""},
		{"array laid out", laidOut.Replace("[" + a + "," + b + "]"), ""},
		{"objects laid out", laidOut.Replace(lines), ""},
		{"arrays on lines", "[" + a + "]\n[]\n[" + b + "]\n", ""},
		{"single quotes", `{'id': 1, 'name': 'Zoë'}` + "\n" + b, ""},
		{"BOM", "\ufeff" + lines, ""},
		{"UTF-16", utf16Of(lines, unicode.LittleEndian, unicode.UseBOM), ""},
		{"Windows-1252", strings.ReplaceAll(lines, "ë", "\xeb"), "Windows-1252"},
		{"gzip", gzipOf(lines), ""},
	} {
		runTextCases(t, loaders.JSON, "in.json", []textCase{
			{c.name, c.text, "", "", want, c.warning},
			{c.name + "/typed", c.text, "id:int name:string", "", want, c.warning},
			{c.name + "/multiLine", c.text, "id name", "multiLine=true", want, c.warning},
		})
	}
}

func TestJSONFaultsAndOptions(t *testing.T) {
	const broken = "{\"n\":\n{\"n\":1}\n{\"n\":\"x\"}\n7\n"
	deep := func(n int) string { return `{"a":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + "}" }
	runTextCases(t, loaders.JSON, "in.json", []textCase{
		{"broken line", broken, "", "", "error: in.json, line 1...ends too soon", ""},
		{"wrong type", "{}\n{\"n\":\"x\"}", "n:int", "", `error: line 2: column "n": "x" can't be read as int`, ""},
		{"container for a scalar", `{"n":[1]}`, "n:int", "", `error: "[1]"`, ""},
		{"permissive", broken, "n:int _corrupt_record:string", "mode=PERMISSIVE", `n,_corrupt_record = NULL,'{"n":'; 1,NULL; NULL,'{"n":"x"}'; NULL,'7'`, "(3 rows"},
		{"permissive, no schema", "{\"n\":1}\noops\n", "", "mode=PERMISSIVE", "_corrupt_record,n = NULL,1; 'oops',NULL", "(1 row"},
		{"drop", broken, "n:int", "mode=DROPMALFORMED", "n = 1", "(3 rows"},
		{"cut-off line", "{\"n\":1}\n{\"n\":2", "", "mode=DROPMALFORMED", "error: line 2...cut off", ""},
		{"cut-off array", "[{\"n\":1},\n{\"n\":2}\n", "", "mode=PERMISSIVE", "error: cut off", ""},
		{"trailing comma", "[\n{\"n\":1},\n]", "", "", "error: line 3...comma", ""},
		{"name twice", `{"n":1,"n":2}`, "", "", `error: "n" twice`, ""},
		{"half a character", `{"n":"\ud800 and more"}`, "", "", "error: no whole character", ""},
		{"comment", `{/**/"n":1}`, "", "", "error: allowComments", ""},
		{"leading zero", `{"n":01}`, "", "", "error: allowNumericLeadingZeros", ""},
		{"lenient syntax", "// rows\n[{n: 01, /* } */ s: \"\\q\t\"}]", "",
			"allowComments=true&allowUnquotedFieldNames=true&allowNumericLeadingZeros=true&allowBackslashEscapingAnyCharacter=true&allowUnquotedControlChars=true", `n,s = 1,'q\t'`, ""},
		{"not finite", `{"n":NaN}{"n":-INF}`, "", "", "n = NaN; -Infinity", ""},
		{"as strings", `{"n":1.50,"o":{}}`, "", "primitivesAsString=true&dropFieldIfAllNull=true", "n = '1.50'", ""},
		{"refused options", "", "", "lineSep=;&inferTimestamp=true", "error: lineSep...inferTimestamp", ""},
		{"names in another case", `{"ID":1}{"ID":5,"id":2}`, "id:int", "", "id = 1; 2", `"ID"`},
		{"declared types", `{"d":"31.01.2024","t":86400,"s":{"k": [1, "\n"]},"n":"","p":4.5}`, "d:date t:timestamp s:string n:int p:decimal(3,2)", "",
			`d,t,s,n,p = 2024-01-31,1970-01-02 00:00:00,'{"k":[1,"\n"]}',NULL,4.50`, ""},
		{"no records", "[]", "", "", " = ", "no records"},
		{"too deep", deep(201), "", "mode=PERMISSIVE", "error: 200 deep", ""},
	})
	if d := dumpOf(loaders.JSON(textFile(t, "in.json", deep(200)))); d.err != nil {
		t.Errorf("200 levels: %v", d.err)
	}
	var wide strings.Builder
	for i := range 20481 {
		fmt.Fprintf(&wide, "{\"k%d\":1}\n", i)
	}
	dumpOf(loaders.JSON(textFile(t, "in.json", wide.String()))).check(t, "error: 20480 columns", "")
	endless := zstdOf(`[{"a":"`) + strings.Repeat(zstdOf(strings.Repeat("x", 1<<20)), 1000)
	dumpOf(loaders.JSON(textFile(t, "in.json", endless))).check(t, "error: 64 MiB", "")
}

func TestJSONArrayCutAnywhereIsAnError(t *testing.T) {
	const text = "[{\"n\": 12, \"s\": \"é\\n\"},\n {\"n\": [true]}]"
	for n := 1; n < len(text); n++ {
		if d := dumpOf(loaders.JSON(textFile(t, "in.json", text[:n]), loaders.With("mode", "PERMISSIVE"))); d.err == nil {
			t.Errorf("%q gave %v", text[:n], d)
		}
	}
}

func TestJSONTypes(t *testing.T) {
	var byID strings.Builder
	for i := range 2001 {
		fmt.Fprintf(&byID, `{"k%d":1} `, i)
	}
	for values, want := range map[string]string{
		`1 null`:                     "bigint",
		`1 2.5`:                      "double",
		`9007199254740993 2.5`:       "number",
		`0.10000000000000000001`:     "number",
		`1e400`:                      "number",
		`-9223372036854775809`:       "decimal(19,0)",
		strings.Repeat("9", 39):      "number",
		`true`:                       "boolean",
		`1 "a" true`:                 "string",
		`null`:                       "null",
		`[] [1] [null,2.5]`:          "array<double>",
		`{"b":[{}]} {"a":{"c":"x"}}`: "struct<a:struct<c:string>,b:array<json>>",
		`[1] 2 {"a":3}`:              "json",
		byID.String():                "json",
	} {
		text := `{"v":` + strings.Join(strings.Fields(values), "}\n"+`{"v":`) + "}"
		if d := dumpOf(loaders.JSON(textFile(t, "in.json", text))); d.err != nil || d.types != want {
			t.Errorf("%.40s is %s, error %v; want %s", values, d.types, d.err, want)
		}
	}
}

func TestJSONComparesByItsDigits(t *testing.T) {
	column := func(values string) source.Source {
		return loaders.JSON(textFile(t, "in.json", `{"id":1,"v":`+values+`}`))
	}
	declared := func(kind arrow.DataType, value string) source.Source {
		return loaders.Values([]any{[]any{1, json.RawMessage(value)}},
			loaders.Schema(arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int8}, {Name: "v", Type: kind}}, nil)))
	}
	nested := arrow.MapOf(arrow.BinaryTypes.String, arrow.ListOf(arrow.PrimitiveTypes.Int32))
	for i, c := range []struct {
		left, right source.Source
		threshold   float64
		equal       bool
	}{
		{column("0.1"), column("1.0e-1"), 0, true},
		{column("0.1"), column("0.10000000000000000001"), 0, false},
		{column("0.1"), column("0.10000000000000000001"), 0.01, true},
		{column("9007199254740992.0"), column("9007199254740993"), 0, false},
		{column("1.001"), column("1.002"), 0.01, true},
		{column("1.25"), column("1"), 0.25, false},
		{column("1.24"), column("1"), 0.25, true},
		{column("1"), column("2"), 5, false},
		{column("0.1"), declared(arrow.PrimitiveTypes.Float32, "0.1"), 0, true},
		{column("4.5"), declared(&arrow.Decimal128Type{Precision: 38, Scale: 20}, "4.5"), 0, true},
		{column("4.5"), declared(&arrow.Decimal128Type{Precision: 38, Scale: 20}, "4.50000000000000000001"), 0, false},
		{column("4.5"), declared(arrow.BinaryTypes.String, `"4.50"`), 0, true},
		{column(`{"a":[1,null],"b":[]}`), declared(nested, `{"b":[],"a":[1,null]}`), 0, true},
		{column(`{"a":[1,null],"b":[]}`), declared(nested, `{"b":[],"a":[null,1]}`), 0, false},
		{column(`"hi"`), declared(arrow.BinaryTypes.Binary, `"aGk="`), 0, true},
	} {
		result, err := diff.Compare(t.Context(), c.left, c.right, diff.Options{Key: []string{"id"}, FloatThreshold: c.threshold})
		if err != nil || result.Equal != c.equal {
			t.Errorf("case %d: want equal = %t, got %+v, error %v", i, c.equal, result, err)
		}
	}
}

func TestJSONFindsAFieldThatComesLate(t *testing.T) {
	const rows = 30_000
	var records []string
	for i := range rows {
		records = append(records, fmt.Sprintf(`{"id": %d, "pad": "}\"],%s"}`, i, strings.Repeat("x", i%50)))
	}
	records[rows-1] = `{"id": 0.5, "late": true}`
	for _, text := range []string{strings.Join(records, "\n"), "[" + strings.Join(records, ",") + "]"} {
		d := dumpOf(loaders.JSON(textFile(t, "in.json", text)), 0, 1)
		if d.err != nil || d.types != "double,boolean" || len(d.rows) != rows || d.rows[rows-1] != "0.5,true" {
			t.Fatalf("got %d rows of %s, error %v", len(d.rows), d.types, d.err)
		}
		for i, row := range d.rows[:rows-1] {
			if row != fmt.Sprint(i, ",NULL") {
				t.Fatalf("row %d is %s", i, row)
			}
		}
	}
	dir := textFiles(t, "day=01/a.json", `{"a":1}`, "day=02/b.json", `[{"b":2}]`)
	dumpOf(loaders.JSON(dir)).check(t, "a,b,day = 1,NULL,1; NULL,2,2", "")
	dumpOf(loaders.JSON(dir, textOptions(t, "day:string a b", "")...)).check(t, "day,a,b = '01',1,NULL; '02',NULL,2", "")
}

func TestValues(t *testing.T) {
	opts := textOptions(t, "id:int day:date note:string", "")
	dumpOf(loaders.Values([]any{[]string{"1", "2024-01-31", ""}, []any{2, ""}, 3, map[string]any{"note": 4.5}}, opts...)).
		check(t, "id,day,note = 1,2024-01-31,''; 2,NULL,NULL; 3,NULL,NULL; NULL,NULL,'4.5'", "")
	dumpOf(loaders.Values([]any{map[string]any{"n": json.Number("9007199254740993")}})).check(t, "n = 9007199254740993", "")
	dumpOf(loaders.Values(nil, opts...)).check(t, "id,day,note = ", "")
	dumpOf(loaders.Values([]any{1, "x"}, opts...)).check(t, `error: values, record 2: column "id"`, "")
	dumpOf(loaders.Values([]any{[]int{1, 2, 3, 4}}, opts...)).check(t, "error: record 1...4 cells", "")
	dumpOf(loaders.Values([]any{[]int{1}})).check(t, "error: no names", "")
}
