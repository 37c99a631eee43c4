package command

import (
	"github.com/gsql/gsql/sql"
)

// selectAll returns the query SELECT * FROM name.
func selectAll(at sql.At, name []string) *sql.Query {
	return selectWhere(at, name, nil, &sql.Star{At: at})
}

func selectWhere(at sql.At, name []string, where sql.Expr, items ...sql.Expr) *sql.Query {
	return &sql.Query{At: at, Body: &sql.Select{At: at, Items: items, From: &sql.Table{At: at, Name: name}, Where: where}}
}

// firstSelect returns the block that names a query's columns.
func firstSelect(body sql.Body) *sql.Select {
	switch b := body.(type) {
	case *sql.Query:
		return firstSelect(b.Body)
	case *sql.SetOp:
		return firstSelect(b.Left)
	}
	return body.(*sql.Select)
}
