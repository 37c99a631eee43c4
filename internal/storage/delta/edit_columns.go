package delta

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/sparkjson"
	"github.com/gsql/gsql/internal/value/types"
)

// A path names a column, and then fields of structs. Arrays and maps are entered by the words element, key and value.

func indexOf(fields []object, name string) int {
	return slices.IndexFunc(fields, func(field object) bool {
		own, _ := field["name"].(string)
		return strings.EqualFold(own, name)
	})
}

func noSuchField(path []string) error {
	return sqlerr.FieldNotFound.New("The table has no column or field `%s`.", strings.Join(path, "`.`"))
}

func (e *Edit) missing(path []string) { e.fail(noSuchField(path)) }

// ColumnAt returns what a path leads to.
func (s *Snapshot) ColumnAt(path []string) (Column, error) {
	at := Column{Field: types.Field{Type: types.StructOf()}, Parts: s.Columns}
	for _, name := range path {
		i := types.FieldIndex(fieldsOf(at.Parts), name)
		if at.Type.Kind != types.KindStruct {
			i = slices.Index(map[types.Kind][]string{types.KindArray: {"element"}, types.KindMap: {"key", "value"}}[at.Type.Kind], name)
		}
		if i < 0 {
			return at, noSuchField(path)
		}
		at = at.Parts[i]
	}
	return at, nil
}

// structAt returns the struct that a path leads to, or after a failure, a stray one.
func (e *Edit) structAt(path []string) object {
	at := e.schema
	for _, name := range path {
		inner := at[strings.ToLower(name)+"Type"]
		if i := indexOf(membersOf(at), name); i >= 0 {
			inner = membersOf(at)[i]["type"]
		}
		at, _ = inner.(object)
	}
	if at["type"] != "struct" {
		e.missing(path)
		return object{}
	}
	return at
}

// field returns the field at a path, or after a failure, a stray one.
func (e *Edit) field(path []string) object {
	fields := membersOf(e.structAt(path[:len(path)-1]))
	if i := indexOf(fields, path[len(path)-1]); i >= 0 {
		return fields[i]
	}
	e.missing(path)
	return object{}
}

// Has reports whether a path leads to a column or field.
func (e *Edit) Has(path []string) bool {
	probe := *e
	return len(probe.field(path)) > 0
}

// AddColumn puts a column, or a field of the struct at a path, after the others.
func (e *Edit) AddColumn(within []string, column types.Field) {
	parent, t := e.structAt(within), column.Type
	if t.Contains(types.KindCalendar) || t.Contains(types.KindDayTime) || t.Contains(types.KindYearMonth) {
		e.fail(sqlerr.DeltaUnsupportedDataTypes.New("A Delta table cannot hold the column `%s` of type %s.", column.Name, t.SQL()))
	}
	e.checkFree(parent, column.Name)
	field := object{"name": column.Name, "type": typeJSON(t.Plain()), "nullable": !column.NotNull, "metadata": object{}}
	parent["fields"] = append(membersOf(parent), field)
	annotate(field, annotationComment, column.Comment)
	annotate(field, annotationDefault, column.Default)
	if t.LimitsLength() {
		annotate(field, annotationDeclared, t.String())
	}
	if t.LimitsLength() && len(within) > 0 {
		e.fail(sqlerr.Unsupported("adding a field of CHAR or VARCHAR to a struct"))
	}
	e.checkNoLengths(within)
}

// extend adds to the type at a path the fields that a wider one has at the ends of its structs.
func (e *Edit) extend(path []string, t, wider *types.Type) {
	names := map[types.Kind][]string{
		types.KindStruct: types.FieldNames(t.Fields), types.KindArray: {"element"}, types.KindMap: {"key", "value"},
	}
	for i, part := range t.Children() {
		e.extend(append(slices.Clip(path), names[t.Kind][i]), part, wider.Children()[i])
	}
	for _, field := range wider.Fields[len(t.Fields):] {
		e.AddColumn(path, field)
	}
}

// typeJSON is Spark's JSON with the comments of fields.
func typeJSON(t *types.Type) any {
	return sparkjson.Describe(t, func(f types.Field, annotations object) {
		if f.Comment != "" {
			annotations[annotationComment] = f.Comment
		}
	})
}

// checkNoLengths fails for a path into a column whose CHAR and VARCHAR are known by their places in it.
func (e *Edit) checkNoLengths(within []string) {
	if len(within) > 0 && annotationsOf(e.field(within[:1]))[annotationDeclared] != nil {
		e.fail(sqlerr.Unsupported("changing the fields of `%s`, which has CHAR or VARCHAR in it", within[0]))
	}
}

func (e *Edit) checkFree(parent object, name string) {
	if indexOf(membersOf(parent), name) >= 0 {
		e.fail(sqlerr.ColumnAlreadyExists.New("There is already a column or field `%s`.", name))
	}
}

func annotate(field object, key, text string) {
	annotationsOf(field)[key] = text
	if text == "" {
		delete(annotationsOf(field), key)
	}
}

// SetComment gives a column a comment, or none if it is empty.
func (e *Edit) SetComment(path []string, comment string) {
	annotate(e.field(path), annotationComment, comment)
}

// SetDefault is SetComment for the text of a DEFAULT.
func (e *Edit) SetDefault(path []string, text string) {
	annotate(e.field(path), annotationDefault, text)
}

// SetNotNull says whether a column must have a value. The caller sees to the rows that the table has.
func (e *Edit) SetNotNull(path []string, notNull bool) {
	for depth := 1; depth < len(path) && notNull; depth++ {
		if c, err := e.base.ColumnAt(path[:depth]); err == nil && c.Type.Kind != types.KindStruct {
			e.fail(sqlerr.Unsupported("NOT NULL inside an array or a map"))
		}
	}
	e.field(path)["nullable"] = !notNull
}

// take removes a field from its struct.
func (e *Edit) take(path []string) (parent, field object) {
	within := path[:len(path)-1]
	e.checkNoLengths(within)
	parent, field = e.structAt(within), e.field(path)
	parent["fields"] = slices.DeleteFunc(membersOf(parent), func(other object) bool { return other["name"] == field["name"] })
	return parent, field
}

// Move puts a column after another of its struct, or first if after is empty.
func (e *Edit) Move(path []string, after string) {
	parent, field := e.take(path)
	i := indexOf(membersOf(parent), after)
	if i < 0 && after != "" {
		e.missing([]string{after})
	}
	parent["fields"] = slices.Insert(membersOf(parent), i+1, field)
}

func (e *Edit) needMapping(class *sqlerr.Class, verb string) {
	if e.ColumnMapping() == "none" {
		e.fail(class.New("To %s a column, a Delta table needs column mapping.", verb).
			Suggest("Run ALTER TABLE .. SET TBLPROPERTIES ('%s' = 'name') first.", keyMapping))
	}
}

func (e *Edit) partitionIndex(path []string) int {
	return slices.IndexFunc(e.PartitionColumns, func(name string) bool { return strings.EqualFold(name, path[0]) })
}

// Rename gives a column another name.
func (e *Edit) Rename(path []string, name string) {
	e.needMapping(sqlerr.DeltaUnsupportedRenameColumn, "rename")
	e.checkFree(e.structAt(path[:len(path)-1]), name)
	e.field(path)["name"] = name
	if i := e.partitionIndex(path); i >= 0 {
		e.PartitionColumns[i] = name
	}
}

// Drop removes a column.
func (e *Edit) Drop(path []string) {
	e.needMapping(sqlerr.DeltaUnsupportedDropColumn, "drop")
	parent, _ := e.take(path)
	name := strings.Join(path, ".")
	clusters := slices.ContainsFunc(e.base.ClusteringColumns(), func(own string) bool {
		return strings.HasPrefix(strings.ToLower(own)+".", strings.ToLower(name)+".")
	})
	if e.partitionIndex(path) >= 0 || clusters || len(membersOf(parent)) == 0 {
		e.fail(sqlerr.DeltaUnsupportedDropColumn.New("`%s` partitions or clusters the table, or is the only one, so it cannot be dropped.", name))
	}
}
