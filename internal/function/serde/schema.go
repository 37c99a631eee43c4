package serde

import (
	"encoding/json"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/sparkjson"
	"github.com/gsql/gsql/internal/value/types"
)

// parseSchema reads a type, a list of columns, or the JSON that Spark's StructType.json() writes.
func parseSchema(text string, env *function.Env) (*types.Type, error) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		t, err := env.ParseType(text)
		if sqlerr.UnsupportedDatatype.Has(err) && len(strings.Fields(text)) > 1 && !strings.ContainsAny(strings.Fields(text)[0], "<(") {
			// Spark reports a list of columns by why it is not one type.
			return nil, sqlerr.ParseSyntaxError.New("The schema is not valid: %w", err)
		}
		return t, err
	}
	var described any
	if err := json.Unmarshal([]byte(text), &described); err != nil {
		return nil, sqlerr.ParseSyntaxError.New("The schema is not valid JSON: %w.", err)
	}
	return env.ParseType(typeInSQL(described))
}

// typeInSQL spells a type that is described in JSON. What it does not know, ParseType rejects.
func typeInSQL(described any) string {
	if name, ok := described.(string); ok {
		return name
	}
	switch kind, parts := sparkjson.Parts(described); kind {
	case types.KindArray:
		return "ARRAY<" + typeInSQL(parts[0].Type) + ">"
	case types.KindMap:
		return "MAP<" + typeInSQL(parts[0].Type) + ", " + typeInSQL(parts[1].Type) + ">"
	case types.KindStruct:
		spelled := make([]string, len(parts))
		for i, field := range parts {
			spelled[i] = types.QuoteName(field.Name) + ": " + typeInSQL(field.Type)
		}
		return "STRUCT<" + strings.Join(spelled, ", ") + ">"
	default:
		return "?"
	}
}
