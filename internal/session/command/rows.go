package command

import (
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Rows is what a command prints.
type Rows struct {
	Fields []types.Field
	Batch  *vector.Batch
}

// newRows returns no rows of string columns.
func newRows(names ...string) *Rows {
	rows := &Rows{Batch: &vector.Batch{}}
	for _, name := range names {
		rows.addColumn(name, types.String)
	}
	return rows
}

func (r *Rows) addColumn(name string, t *types.Type) {
	r.Fields = append(r.Fields, types.Field{Name: name, Type: t})
	r.Batch.Columns = append(r.Batch.Columns, vector.New(t))
}

// add appends a row of boxed values.
func (r *Rows) add(values ...any) {
	for i, value := range values {
		r.Batch.Columns[i].AppendValue(value)
	}
	r.Batch.Len++
}

func listOf(column string, values []string) *Rows {
	rows := newRows(column)
	for _, value := range values {
		rows.add(value)
	}
	return rows
}
