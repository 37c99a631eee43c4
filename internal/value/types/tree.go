package types

import (
	"cmp"
	"fmt"
	"strings"
)

// Tree returns the text of Spark's printSchema, down to a number of levels, or whole if that is 0. spell writes a field's name.
func Tree(fields []Field, levels int, spell func(name string) string) string {
	var out strings.Builder
	var parts func(t *Type, indent string, levels int)
	parts = func(t *Type, indent string, levels int) {
		line := func(name string, part *Type, note string) {
			fmt.Fprintf(&out, "%s-- %s: %s%s\n", indent, name, part.treeName(), note)
			parts(part, indent+"    |", levels-1)
		}
		switch {
		case levels == 0:
		case t.Kind == KindArray:
			line("element", t.Elem, fmt.Sprintf(" (containsNull = %t)", !t.ElemNotNull))
		case t.Kind == KindMap:
			line("key", t.Key, "")
			line("value", t.Elem, fmt.Sprintf(" (valueContainsNull = %t)", !t.ElemNotNull))
		default:
			for _, f := range t.Fields {
				line(spell(f.Name), f.Type, fmt.Sprintf(" (nullable = %t)", !f.NotNull))
			}
		}
	}
	out.WriteString("root\n")
	parts(&Type{Kind: KindStruct, Fields: fields}, " |", cmp.Or(levels, -1))
	return out.String()
}

func (t *Type) treeName() string {
	name, _, _ := strings.Cut(t.String(), "<")
	return cmp.Or(map[string]string{"tinyint": "byte", "smallint": "short", "int": "integer", "bigint": "long"}[name], name)
}
