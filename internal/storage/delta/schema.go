package delta

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/sparkjson"
	"github.com/gsql/gsql/internal/value/types"
)

const maxSchemaDepth, clusteringDomain = 100, "delta.clustering"

// Column is a column of a table.
type Column struct {
	types.Field
	// Physical says how data files know it. Partition values and statistics go by its name there too.
	Physical    source.Physical
	IsPartition bool
	// Annotations are the column's metadata in the log, such as delta.generationExpression.
	Annotations map[string]any
	// Parts are a struct's fields, an array's element, or a map's key and value. Only here do they keep NotNull.
	Parts []Column
}

// The annotations that gsql knows.
const (
	annotationComment  = "comment"
	annotationDefault  = "CURRENT_DEFAULT"
	annotationDeclared = "__CHAR_VARCHAR_TYPE_STRING"
	annotationName     = "delta.columnMapping.physicalName"
	annotationID       = "delta.columnMapping.id"
)

// ColumnMapping returns how data files know the columns: "none", "name" or "id".
func (m *Metadata) ColumnMapping() string {
	return strings.ToLower(cmp.Or(m.Configuration[keyMapping], "none"))
}

// Columns reads the schema.
func (m *Metadata) Columns() ([]Column, error) {
	mode := m.ColumnMapping()
	if mode != "none" && mode != "name" && mode != "id" {
		return nil, sqlerr.Unsupported("the column mapping mode %q", mode)
	}
	var schema map[string]any
	if err := json.Unmarshal([]byte(m.SchemaString), &schema); err != nil {
		return nil, fmt.Errorf("its schema is not valid: %w", err)
	}
	columns, err := schemaReader{mode: mode}.fields(sparkjson.Fields(schema))
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, errors.New("its schema has no column")
	}
	fields := fieldsOf(columns)
	for _, name := range m.PartitionColumns {
		i := types.FieldIndex(fields, name)
		if i < 0 || fields[i].Type.IsNested() {
			return nil, fmt.Errorf("%q cannot be its partition column", name)
		}
		columns[i].IsPartition = true
	}
	return columns, nil
}

func fieldsOf(columns []Column) []types.Field {
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.Field
	}
	return fields
}

type schemaReader struct {
	mode  string
	depth int
}

func (r schemaReader) fields(listed []sparkjson.Part) ([]Column, error) {
	columns := make([]Column, len(listed))
	for i, field := range listed {
		var err error
		if columns[i], err = r.field(field); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (r schemaReader) field(field sparkjson.Part) (c Column, err error) {
	c.Name, c.NotNull, c.Annotations = field.Name, field.NotNull, field.Metadata
	c.Comment, _ = c.Annotations[annotationComment].(string)
	c.Default, _ = c.Annotations[annotationDefault].(string)
	if c.Annotations[sparkjson.CollationsKey] != nil {
		return c, sqlerr.Unsupported("collations, as on the column `%s`", c.Name)
	}
	if err := r.dataType(&c, field.Type); err != nil {
		return c, err
	}
	if declared, ok := c.Annotations[annotationDeclared].(string); ok {
		c.Declared = withLengths(c.Type, declared)
	}
	c.Physical.Name = c.Name
	if r.mode == "none" {
		return c, nil
	}
	c.Physical.Name, _ = c.Annotations[annotationName].(string)
	id, hasID := c.Annotations[annotationID].(float64)
	c.Physical.ID, c.Physical.ByID = int32(id), r.mode == "id"
	if c.Physical.Name == "" || c.Physical.ByID && !hasID {
		return c, fmt.Errorf("its column %q lacks a physical name or an id", c.Name)
	}
	return c, nil
}

// dataType gives c its type and its parts.
func (r schemaReader) dataType(c *Column, written any) (err error) {
	r.depth++
	if r.depth > maxSchemaDepth {
		return sqlerr.Unsupported("a Delta table with types nested more than %d deep", maxSchemaDepth)
	}
	if described, _ := written.(object); described["type"] == "udt" {
		return r.dataType(c, described["sqlType"])
	}
	part := func(p sparkjson.Part) *types.Type {
		inner := Column{Field: types.Field{NotNull: p.NotNull}}
		err = cmp.Or(err, r.dataType(&inner, p.Type))
		c.Parts = append(c.Parts, inner)
		return inner.Type
	}
	switch kind, parts := sparkjson.Parts(written); kind {
	case types.KindArray:
		c.Type = types.ArrayOf(part(parts[0]))
	case types.KindMap:
		c.Type = types.MapOf(part(parts[0]), part(parts[1]))
	case types.KindStruct:
		c.Parts, err = r.fields(parts)
		c.Type = types.StructOf(fieldsOf(c.Parts)...)
		for i := range c.Type.Fields {
			c.Type.Fields[i].NotNull = false // a file that lacks the field gives NULL all the same
			c.Type.Fields[i].Declared = nil
		}
	default:
		name, _ := written.(string)
		if c.Type = sparkjson.Named(name); c.Type == nil {
			return sqlerr.Unsupported("the type %q in a Delta table", name)
		}
	}
	for _, inner := range c.Parts {
		c.Physical.Children = append(c.Physical.Children, inner.Physical)
	}
	return err
}

var stringType = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:string|(var)?char\((\d+)\))(?:[,>]|$)`) })

// withLengths returns t with the CHAR and VARCHAR that its name has in the places of its strings, or nil if it has none.
func withLengths(t *types.Type, name string) *types.Type {
	written := stringType().FindAllStringSubmatch(name, -1)
	var limit func(*types.Type) *types.Type
	limit = func(t *types.Type) *types.Type {
		if t.Kind != types.KindString || len(written) == 0 {
			return t.MapChildren(limit)
		}
		length, _ := strconv.Atoi(written[0][2]) // 0 for STRING
		padded := length > 0 && written[0][1] == ""
		written = written[1:]
		return &types.Type{Kind: t.Kind, Length: length, Padded: padded}
	}
	if t = limit(t); t.LimitsLength() {
		return t
	}
	return nil
}

// Fields returns the columns as they are declared.
func (s *Snapshot) Fields() []types.Field {
	fields := fieldsOf(s.Columns)
	for i, field := range fields {
		fields[i] = field.AsDeclared()
	}
	return fields
}

// partitionIndexes returns those of the partition columns, in the order of PARTITIONED BY.
func (s *Snapshot) partitionIndexes() (indexes []int) {
	for _, name := range s.Metadata.PartitionColumns {
		indexes = append(indexes, types.FieldIndex(fieldsOf(s.Columns), name))
	}
	return indexes
}

// eachColumn visits columns and all their parts.
func eachColumn(columns []Column, visit func(Column)) {
	for _, c := range columns {
		visit(c)
		eachColumn(c.Parts, visit)
	}
}

// ClusteringColumns returns those of CLUSTER BY, with dots before the fields of a struct.
func (s *Snapshot) ClusteringColumns() (names []string) {
	var clustering struct{ ClusteringColumns [][]string } // by their physical names
	if domain := s.Domains[clusteringDomain]; domain == nil || json.Unmarshal([]byte(domain.Configuration), &clustering) != nil {
		return nil
	}
	var columns []source.Physical
	for _, c := range s.Columns {
		columns = append(columns, c.Physical)
	}
	for _, path := range clustering.ClusteringColumns {
		fields, stored := fieldsOf(s.Columns), columns
		for depth, physical := range path {
			if i := slices.IndexFunc(stored, func(c source.Physical) bool { return c.Name == physical }); i >= 0 && i < len(fields) {
				path[depth] = fields[i].Name
				fields, stored = fields[i].Type.Fields, stored[i].Children
			}
		}
		names = append(names, strings.Join(path, "."))
	}
	return names
}
