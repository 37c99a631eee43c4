// Package sparkjson knows the JSON in which Spark describes a type, as in Parquet's footers and Delta's logs.
// A described type is what encoding/json decodes into an any: the name of a flat type, or an object.
package sparkjson

import (
	"fmt"

	"github.com/gsql/gsql/internal/value/types"
)

type object = map[string]any

// CollationsKey is in the metadata of a field that has collated strings.
const CollationsKey = "__COLLATIONS"

// Part is a struct's field, an array's element, or a map's key or value. Only a field has a name and metadata.
type Part struct {
	Name     string
	Type     any // described
	NotNull  bool
	Metadata map[string]any
}

// Parts returns the kind of a described array, map or struct, and its parts. Anything else is KindNull.
// What is missing or malformed in a part is left zero.
func Parts(described any) (types.Kind, []Part) {
	o, _ := described.(object)
	switch o["type"] {
	case "array":
		return types.KindArray, []Part{{Type: o["elementType"], NotNull: o["containsNull"] == false}}
	case "map":
		return types.KindMap, []Part{{Type: o["keyType"]}, {Type: o["valueType"], NotNull: o["valueContainsNull"] == false}}
	case "struct":
		return types.KindStruct, Fields(o)
	}
	return types.KindNull, nil
}

// Fields returns the parts of a described struct.
func Fields(described map[string]any) []Part {
	listed, _ := described["fields"].([]any)
	fields := make([]Part, len(listed))
	for i, item := range listed {
		field, _ := item.(object)
		name, _ := field["name"].(string)
		metadata, _ := field["metadata"].(object)
		fields[i] = Part{Name: name, Type: field["type"], NotNull: field["nullable"] == false, Metadata: metadata}
	}
	return fields
}

// Describe is the way back. All parts are nullable. If annotate is not nil, it fills in each field's metadata.
func Describe(t *types.Type, annotate func(f types.Field, metadata map[string]any)) any {
	switch t.Kind {
	case types.KindArray:
		return object{"type": "array", "elementType": Describe(t.Elem, annotate), "containsNull": true}
	case types.KindMap:
		return object{"type": "map", "keyType": Describe(t.Key, annotate), "valueType": Describe(t.Elem, annotate), "valueContainsNull": true}
	case types.KindStruct:
		fields := make([]any, len(t.Fields))
		for i, f := range t.Fields {
			metadata := object{}
			if annotate != nil {
				annotate(f, metadata)
			}
			fields[i] = object{"name": f.Name, "type": Describe(f.Type, annotate), "nullable": true, "metadata": metadata}
		}
		return object{"type": "struct", "fields": fields}
	default:
		return nameOf(t)
	}
}

func nameOf(t *types.Type) string {
	for _, p := range primitives {
		if p.t.Kind == t.Kind {
			return p.name
		}
	}
	return t.String()
}

var primitives = []struct {
	name string
	t    *types.Type
}{
	{"boolean", types.Boolean}, {"byte", types.TinyInt}, {"short", types.SmallInt}, {"integer", types.Int}, {"long", types.BigInt},
	{"float", types.Float}, {"double", types.Double}, {"string", types.String}, {"binary", types.Binary}, {"date", types.Date},
	{"timestamp", types.Timestamp}, {"timestamp_ntz", types.TimestampNTZ}, {"void", types.Null}, {"variant", types.Variant},
}

// Named returns the flat type that Describe gives a name, or nil. A calendar interval, which Spark does not store, is nil too.
func Named(name string) *types.Type {
	for _, p := range primitives {
		if p.name == name {
			return p.t
		}
	}
	var precision, scale int
	_, err := fmt.Sscanf(name, "decimal(%d,%d)", &precision, &scale)
	if err != nil || precision < 1 || precision > types.MaxPrecision || scale < 0 || scale > precision {
		return types.IntervalNamed(name)
	}
	return types.Decimal(precision, scale)
}
