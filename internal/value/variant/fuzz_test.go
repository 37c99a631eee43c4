package variant_test

import (
	"bytes"
	stdjson "encoding/json"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/json"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/variant"
	"github.com/gsql/gsql/internal/value/vector"
)

// FuzzValue makes a variant of its two parts or, without metadata, of JSON text. Whatever is accepted must be of use,
// survive a copy, and have at a path what encoding/json finds there.
func FuzzValue(f *testing.F) {
	f.Add(noKeys, nested(3), "$[0][0]")
	for id := range byte(21) {
		f.Add(noKeys, append([]byte{id << 2, 2, 0, 0, 0}, bytes.Repeat([]byte{1}, 13)...), "$")
	}
	f.Add([]byte{1, 2, 0, 1, 2, 'b', 'a'}, []byte{2, 2, 1, 0, 0, 2, 4, 3 << 2, 7, 1<<2 | 1, 'x'}, "$.a")
	for text, path := range map[string]string{
		`{"b":[1,-2.50,3e9,{"a b":null}],"a":"\u00e9\n\ud83d\ude00"}`:                  `$.b[3]['a b']`,
		`{"j":0,"i":1,"h":2,"g":3,"f":4,"😀":5,"\uffff":6,"c":7,"b":8,"a":[true]}`:      `$["a"][0]`,
		`[99999999999999999999999999999999999999, 0.1, "2024-02-29 01:02:03", [], {}]`: `$[2]`,
	} {
		f.Add([]byte{}, []byte(text), path)
		out := vector.New(types.Variant)
		parseJSON(f, out, text)
		metadata, data := variant.Split(out.Bytes(0))
		f.Add(metadata, data, path)
	}
	f.Fuzz(func(t *testing.T, metadata, data []byte, path string) {
		out := vector.New(types.Variant)
		if len(metadata) == 0 {
			parseJSON(t, out, string(data))
		} else if err := new(variant.Importer).Append(out, metadata, data); sqlerr.InternalError.Has(err) {
			t.Fatal(err)
		}
		if out.Len == 0 {
			return
		}
		v := variant.Of(out.Bytes(0))
		variant.AppendSchema(nil, variant.SchemaOf(v))
		checkCasts(t, v)
		checkCopy(t, out)
		if text := jsonOf(v); isPlain(text) {
			checkPath(t, v, decode(t, text), path)
		}
	})
}

func jsonOf(v variant.Value) string { return string(cast.AppendVariant(nil, v, time.UTC)) }

var surrogate = regexp.MustCompile(`(?i)\\ud[89a-f]`)

// isPlain is false for text in which encoding/json may put U+FFFD for a character.
func isPlain(text string) bool { return utf8.ValidString(text) && !surrogate.MatchString(text) }

func decode(t testing.TB, text string) (value any) {
	decoder := stdjson.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

// parseJSON appends to out unless the text is refused.
func parseJSON(t testing.TB, out *vector.Vector, text string) {
	err := new(json.VariantParser).Append(out, vector.Of(types.String, text), 0)
	switch {
	case sqlerr.VariantDuplicateKey.Has(err), sqlerr.VariantSizeLimit.Has(err), len(text) > json.MaxDepth:
	case err != nil && stdjson.Valid([]byte(text)):
		t.Fatalf("%q: %v", text, err)
	case err == nil && isPlain(text): // as in Spark, whatever follows the value is ignored
		if got := jsonOf(variant.Of(out.Bytes(0))); !isSame(decode(t, got), decode(t, text)) {
			t.Fatalf("%q was read as %q", text, got)
		}
	}
}

func isSame(got, want any) bool {
	switch want := want.(type) {
	case []any:
		elements, ok := got.([]any)
		return ok && slices.EqualFunc(elements, want, isSame)
	case map[string]any:
		members, ok := got.(map[string]any)
		for key, member := range want {
			other, found := members[key]
			ok = ok && found && isSame(other, member)
		}
		return ok && len(members) == len(want)
	case stdjson.Number:
		return isSameNumber(got, want)
	}
	return got == want
}

func isSameNumber(got any, want stdjson.Number) bool {
	rounded, _ := want.Float64()
	number, ok := got.(stdjson.Number)
	if !ok {
		return math.IsInf(rounded, 1) && got == "Infinity" || math.IsInf(rounded, -1) && got == "-Infinity"
	}
	if len(want) <= types.MaxPrecision && !strings.ContainsAny(string(want), "eE") {
		a, _ := new(big.Rat).SetString(string(number))
		b, _ := new(big.Rat).SetString(string(want))
		return a.Cmp(b) == 0
	}
	other, _ := number.Float64()
	return other == rounded
}

func checkCasts(t *testing.T, v variant.Value) {
	record := types.StructOf(types.Field{Name: "a", Type: types.Float}, types.Field{Name: "b", Type: types.Variant})
	for _, to := range []*types.Type{
		types.String, types.Binary, types.Boolean, types.TinyInt, types.Int, types.Double, types.Decimal(38, 10), types.Timestamp,
		types.TimestampNTZ, types.Date, types.ArrayOf(types.Decimal(9, 2)), types.MapOf(types.String, types.BigInt), record,
	} {
		if err := cast.NewVariantReader(to, cast.Options{Try: true}).Append(vector.New(to), v); err != nil {
			t.Errorf("to %s: %v", to.SQL(), err)
		}
	}
}

// checkCopy encodes the row in out anew, and imports that as if it came from a file.
func checkCopy(t *testing.T, out *vector.Vector) {
	var importer variant.Importer
	if err := importer.AppendPart(out, variant.Of(out.Bytes(0))); err != nil {
		t.Fatal(err)
	}
	metadata, data := variant.Split(slices.Clone(out.Bytes(1)))
	if err := importer.Append(out, metadata, data); err != nil {
		t.Fatal(err)
	}
	if first, last := jsonOf(variant.Of(out.Bytes(0))), jsonOf(variant.Of(out.Bytes(2))); first != last {
		t.Errorf("%s was copied as %s", first, last)
	}
}

var pathStep = regexp.MustCompile(`^(?:\[(\d+)\]|\.([^.\[]+)|\['([^']*)'\]|\["([^"]*)"\])`)

// follow is a path into decoded JSON, by the grammar of its steps.
func follow(value any, path string) (_ any, found, valid bool) {
	path, valid = strings.CutPrefix(path, "$")
	for found = true; valid && path != ""; {
		step := pathStep.FindStringSubmatch(path)
		if step == nil {
			return nil, false, false
		}
		path = path[len(step[0]):]
		if step[1] == "" {
			members, _ := value.(map[string]any)
			value, found = members[step[2]+step[3]+step[4]]
			continue
		}
		index, err := strconv.ParseInt(step[1], 10, 32)
		elements, _ := value.([]any)
		value, found, valid = nil, int(index) < len(elements), err == nil
		if found {
			value = elements[index]
		}
	}
	return value, found, valid
}

func checkPath(t *testing.T, v variant.Value, decoded any, text string) {
	want, exists, valid := follow(decoded, text)
	path, ok := variant.ParsePath(text)
	if ok != valid {
		t.Fatalf("the path %q: valid is %v, want %v", text, ok, valid)
	}
	for range 2 { // a path remembers where it found its keys
		if !ok {
			return
		}
		if part, found := path.Follow(v); found != exists || found && !isSame(decode(t, jsonOf(part)), want) {
			t.Fatalf("%s in %s: %s (%v), want %v (%v)", text, jsonOf(v), jsonOf(part), found, want, exists)
		}
	}
}
