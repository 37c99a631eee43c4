package binder

import (
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
)

// Evolution says what a write may do to the columns of its table.
type Evolution uint8

// The kinds of Evolution.
const (
	KeepsColumns Evolution = iota
	AddsColumns
	// WidensColumns also asks for the wider type of a value, which gsql refuses.
	WidensColumns
)

// columns returns those of a table that is given some fields, or nil if it has them all.
func (e Evolution) columns(table, given []types.Field, match cast.FieldMatch) []types.Field {
	before := types.StructOf(table...)
	if after := e.extended(before, types.StructOf(given...), match); after.SQL() != before.SQL() {
		return after.Fields
	}
	return nil
}

// extended returns t with the fields that only given has, each at the end of its struct.
func (e Evolution) extended(t, given *types.Type, match cast.FieldMatch) *types.Type {
	return types.Zip(t, given, func(t, given *types.Type) *types.Type {
		if e == WidensColumns && isWider(given, t) {
			panic(sqlerr.Unsupported("widening a column from %s to %s", t.SQL(), given.SQL()).Suggest("CAST the value to the column's type."))
		}
		if t.Kind != types.KindStruct || given.Kind != types.KindStruct {
			return t
		}
		return e.extendedStruct(t, given, match)
	})
}

func (e Evolution) extendedStruct(t, given *types.Type, match cast.FieldMatch) *types.Type {
	fields := slices.Clone(t.Fields)
	for i, field := range given.Fields {
		if match != cast.ByPosition {
			i = types.FieldIndex(fields, field.Name)
		}
		switch {
		case i >= 0 && i < len(fields):
			fields[i].Type = e.extended(fields[i].Type, field.Type, match)
		case field.Type.Contains(types.KindNull): // it could never hold a value
			panic(sqlerr.DeltaUnsupportedDataTypes.New("The new column `%s` cannot be of type %s.", field.Name, field.Type.SQL()).
				Suggest("CAST its NULL to the type that it is to have."))
		default:
			fields = append(fields, types.Field{Name: field.Name, Type: field.Type.Plain()})
		}
	}
	return types.StructOf(fields...)
}

func isWider(t, than *types.Type) bool {
	return t.IsNumeric() && than.IsNumeric() && !cast.UpCast(t, than) || t.Kind == types.KindTimestampNTZ && than.Kind == types.KindDate
}
