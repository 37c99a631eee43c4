package binder

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// _metadata and input_file_name() add their columns to a scan that is bound already, so that other queries pay nothing for them.

// withOrigin lets a scan of files tell where its rows come from.
func withOrigin(scan *logical.Scan) (origin source.Origin, ok bool) {
	table, ok := scan.Table.(source.Traceable)
	if !ok {
		return origin, false
	}
	before := len(scan.Table.Schema())
	scan.Table, origin = table.WithOrigin()
	scan.OriginColumns += len(scan.Table.Schema()) - before
	if declared, ok := scan.Declared.(source.StandIn); ok {
		scan.Declared = declared.WithSchema(scan.Table.Schema())
	}
	return origin, true
}

// scanColumn returns the scan's column for one of its table's, which it adds if need be.
func scanColumn(scan *logical.Scan, ordinal int) *expr.Column {
	if i := slices.Index(scan.Ordinals, ordinal); i >= 0 {
		return scan.Columns[i]
	}
	column := expr.ColumnOf(scan.Table.Schema()[ordinal])
	scan.Columns = append(slices.Clip(scan.Columns), column)
	scan.Ordinals = append(slices.Clip(scan.Ordinals), ordinal)
	return column
}

// tryMetadata resolves a name that has _metadata in it, or returns nil.
func (b *binder) tryMetadata(name *sql.Name, s *scope) expr.Expr {
	split := slices.IndexFunc(name.Parts, func(part string) bool { return b.env.Casing.Equal(part, "_metadata") })
	for at := s; at != nil && split >= 0; at = at.outer {
		columns := at.input.metadata(name, name.Parts[:split], b.env.Casing)
		if columns == nil {
			continue
		}
		e := b.metadataValue(columns, name.Parts[split+1:], name.Pos)
		if at != s {
			b.correlated.AddUsed(e)
		}
		return e
	}
	return nil
}

// metadata returns the columns for the fields of _metadata, if r reads files directly under the qualifier.
func (r *relation) metadata(name *sql.Name, qualifier []string, casing types.Casing) []*expr.Column {
	if r == nil {
		return nil
	}
	var found []attribute
	for _, a := range r.attributes {
		sameScan := func(other attribute) bool { return other.files == a.files }
		if a.files != nil && hasSuffix(a.qualifier, qualifier, casing) && !slices.ContainsFunc(found, sameScan) {
			found = append(found, attribute{qualifier: a.qualifier, name: "_metadata", files: a.files})
		}
	}
	if len(found) > 1 {
		panic(ambiguous(name, found, sqlerr.AmbiguousReference))
	}
	if found == nil {
		return nil
	}
	columns := metadataColumns(found[0].files)
	if !logical.OutputSet(r.node)[columns[0]] { // as above a PIVOT
		return nil
	}
	return columns
}

// metadataColumns returns those of a scan of files for the fields of _metadata.
func metadataColumns(scan *logical.Scan) []*expr.Column {
	origin, _ := withOrigin(scan)
	return expr.Map(origin.Metadata, func(ordinal int) *expr.Column { return scanColumn(scan, ordinal) })
}

func (b *binder) metadataValue(columns []*expr.Column, fields []string, pos sqlerr.Pos) expr.Expr {
	var args []expr.Expr
	for _, c := range columns {
		args = append(args, expr.Text(c.Name), c)
		b.spell(c, "_metadata."+c.Name)
	}
	whole := b.apply("named_struct", pos, args...)
	if len(fields) == 0 {
		whole = expr.If(b.apply("isnotnull", pos, columns[0]), whole, expr.Null(whole.Type())) // an outer join may pad it
		return b.spell(whole, "_metadata")
	}
	var e expr.Expr = columns[b.fieldOrdinal(whole.Type(), fields[0], pos)]
	for _, field := range fields[1:] {
		e = b.field(e, field, pos)
	}
	return e
}

// inputFile is input_file_name() or one of its kin.
type inputFile struct {
	*binder
	call *sql.Call
	op   function.Op
}

// inputFileKey names what an inputFile has made of a node, so that two calls are one expression.
type inputFileKey struct {
	node logical.Node
	op   function.Op
}

func (b *binder) bindInputFile(call *sql.Call, f *function.Function, s *scope) expr.Expr {
	checkArity(call, f, len(call.Args))
	if s.clause == inAggregate {
		panic(sqlerr.AggregateFunctionWithNondeterministicExpression.At(call.Pos, "`%s` cannot stand in an aggregate.", call.Name).
			Suggest("Use _metadata.file_path."))
	}
	in := inputFile{b, call, f.Op}
	var e expr.Expr = in.unknown()
	if s.input != nil {
		if column := in.of(s.input.node); column != nil {
			e = &expr.Coalesce{Values: []expr.Expr{column, e}}
		}
	}
	return b.spell(e, call.Name+"()")
}

// unknown is the value for a row that comes from no file.
func (in inputFile) unknown() *expr.Literal {
	if in.op == function.OpInputFileName {
		return &expr.Literal{Of: types.String, Value: ""}
	}
	return &expr.Literal{Of: types.BigInt, Value: int64(-1)}
}

// of returns the column of n that has the value, or nil if n's rows do not stream from files.
func (in inputFile) of(n logical.Node) *expr.Column {
	key := inputFileKey{n, in.op}
	column, known := in.inputFiles[key]
	if !known {
		column = in.add(n)
		in.inputFiles[key] = column
	}
	return column
}

func (in inputFile) add(n logical.Node) *expr.Column {
	switch n := n.(type) {
	case *logical.Scan:
		if origin, ok := withOrigin(n); ok {
			return scanColumn(n, map[function.Op]int{
				function.OpInputFileName: origin.Name, function.OpInputBlockStart: origin.BlockStart, function.OpInputBlockLength: origin.BlockLength,
			}[in.op])
		}
	case *logical.Project, *logical.Filter, *logical.Generate, *logical.Counted, *logical.Expand:
		return in.of(logical.Inputs(n)[0])
	case *logical.Join:
		return in.addToJoin(n)
	case *logical.Union:
		return in.addToUnion(n)
	case *logical.Shared:
		subplan := &in.query.Subplans[n.Subplan]
		if inner := in.of(subplan.Root); inner != nil {
			if !slices.Contains(subplan.Columns, inner) {
				subplan.Columns = append(slices.Clip(subplan.Columns), inner)
			}
			n.Columns = append(slices.Clip(n.Columns), inner.Twin())
			n.Ordinals = append(slices.Clip(n.Ordinals), slices.Index(subplan.Columns, inner))
			return n.Columns[len(n.Columns)-1]
		}
	}
	return nil
}

func (in inputFile) addToJoin(join *logical.Join) *expr.Column {
	left := in.of(join.Inputs[logical.Left])
	if join.Implied || join.Kind.IsTest() {
		return left
	}
	right := in.of(join.Inputs[logical.Right])
	if left != nil && right != nil {
		panic(sqlerr.MultiSourcesUnsupportedForExpression.At(in.call.Pos, "`%s` is unclear, as both sides of a join read files.", in.call.Name).
			Suggest("Use t._metadata.file_path, or call it in a subquery of one side."))
	}
	return cmp.Or(left, right)
}

func (in inputFile) addToUnion(union *logical.Union) *expr.Column {
	columns := expr.Map(union.Branches, func(branch logical.Plan) *expr.Column { return in.of(branch.Root) })
	first := cmp.Or(columns...)
	if first == nil {
		return nil
	}
	union.Branches = slices.Clone(union.Branches)
	for i, column := range columns {
		branch := &union.Branches[i]
		if column == nil {
			column = first.Twin()
			branch.Root = logical.Define(branch.Root, logical.Definition{Column: column, Value: in.unknown()})
		}
		branch.Columns = append(slices.Clip(branch.Columns), column)
	}
	union.Columns = append(slices.Clip(union.Columns), first.Twin())
	return union.Columns[len(union.Columns)-1]
}
