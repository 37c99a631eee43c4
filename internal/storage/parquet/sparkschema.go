package parquet

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/sparkjson"
	"github.com/gsql/gsql/internal/value/types"
)

// sparkSchemaKey holds the schema as JSON. Only there can a file say that an integer is an interval.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// applySparkSchema gives the nodes what Spark's JSON adds to the Parquet types.
// Like Spark, it disregards JSON that it cannot read.
func applySparkSchema(root *node, text string) {
	adds := func(word string) bool { return strings.Contains(text, word) }
	var t any
	words := []string{`"interval `, `"variant"`, `"void"`, sparkjson.CollationsKey}
	if slices.ContainsFunc(words, adds) && json.Unmarshal([]byte(text), &t) == nil {
		applySparkType(root, t)
	}
}

func applySparkType(n *node, t any) {
	if name, ok := t.(string); ok {
		switch interval := types.IntervalNamed(name); {
		case name == "variant":
			n.isVariant = n.kind == types.KindStruct
		case n.leafType == nil:
		case name == "void" && n.rawType().Width() > 0:
			n.leafType = types.Null
		case interval != nil && interval.Storage() == n.rawType().Storage():
			n.leafType = interval
		}
		return
	}
	kind, parts := sparkjson.Parts(t)
	if kind != n.kind {
		return
	}
	for i, child := range n.children[:min(len(parts), len(n.children))] {
		if kind == types.KindStruct && parts[i].Name != child.name {
			continue
		}
		applySparkType(child, parts[i].Type)
		if parts[i].Metadata[sparkjson.CollationsKey] != nil {
			child.refusal = sqlerr.Unsupported("collations, as on the column `%s`", child.name)
		}
	}
}
