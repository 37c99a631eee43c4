package sparkjson

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/gsql/gsql/internal/value/types"
)

func decode(t *testing.T, text string) (described any) {
	if err := json.Unmarshal([]byte(text), &described); err != nil {
		t.Fatal(err)
	}
	return described
}

func TestParts(t *testing.T) {
	for text, want := range map[string]struct {
		kind  types.Kind
		parts []Part
	}{
		`"long"`:          {},
		`{"type": ["x"]}`: {},
		`{"type": "array", "elementType": "long", "containsNull": false}`: {types.KindArray, []Part{{Type: "long", NotNull: true}}},
		`{"type": "map", "keyType": "date", "valueType": "byte"}`:         {types.KindMap, []Part{{Type: "date"}, {Type: "byte"}}},
		`{"type": "struct", "fields": [{"name": "a", "type": "void", "nullable": false, "metadata": {"k": "v"}}, 5]}`: {
			types.KindStruct, []Part{{Name: "a", Type: "void", NotNull: true, Metadata: object{"k": "v"}}, {}},
		},
	} {
		if kind, parts := Parts(decode(t, text)); kind != want.kind || !reflect.DeepEqual(parts, want.parts) {
			t.Errorf("%s: got %v and %v", text, kind, parts)
		}
	}
}

func TestDescribe(t *testing.T) {
	row := types.StructOf(types.Field{Name: "m", Type: types.MapOf(types.Int, types.ArrayOf(types.Decimal(9, 2)))})
	got := Describe(row, func(f types.Field, metadata object) { metadata["of"] = f.Name })
	want := decode(t, `{"type": "struct", "fields": [{"name": "m", "nullable": true, "metadata": {"of": "m"}, "type": {
		"type": "map", "keyType": "integer", "valueContainsNull": true,
		"valueType": {"type": "array", "elementType": "decimal(9,2)", "containsNull": true}}}]}`)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestNamed(t *testing.T) {
	for _, name := range []string{"short", "timestamp_ntz", "void", "decimal(38,38)", "interval day to second"} {
		if flat := Named(name); flat == nil || Describe(flat, nil) != name {
			t.Errorf("%s: got %v", name, flat)
		}
	}
	for _, name := range []string{"", "int", "decimal(39,0)", "decimal(2,3)", "interval"} {
		if flat := Named(name); flat != nil {
			t.Errorf("%s: got %v", name, flat)
		}
	}
}
