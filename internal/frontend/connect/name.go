package connect

import (
	"regexp"
	"strings"
	"sync"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// splitName reads a name as col() does: only dots and backticks mean anything.
func splitName(written string) (parts []string) {
	for rest, more := written, true; more; {
		var part string
		if quoted := quotedPart().FindString(rest); quoted != "" {
			part = strings.ReplaceAll(quoted[1:len(quoted)-1], "``", "`")
			if rest, more = strings.CutPrefix(rest[len(quoted):], "."); !more && rest != "" {
				panic(sqlerr.ParseSyntaxError.New("The name %s has text after a backtick.", written))
			}
		} else {
			part, rest, more = strings.Cut(rest, ".")
		}
		parts = append(parts, part)
	}
	return parts
}

var quotedPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^`(?:[^`]|``)*`") })

func (t *translator) column(parts ...string) *sql.Name {
	return &sql.Name{At: t.at, Parts: parts, Quoted: true}
}

// columnNamed is col(written).
func (t *translator) columnNamed(written string) *sql.Name { return t.column(splitName(written)...) }

func (t *translator) columns(names []string) []sql.Expr {
	return expr.Map(names, func(name string) sql.Expr { return t.columnNamed(name) })
}

// columnAt means a column of the input by its position, as names may repeat.
func columnAt(fields []types.Field, i int) *sql.Name {
	return &sql.Name{Parts: []string{fields[i].Name}, Quoted: true, Ordinal: i + 1}
}

func allColumns(fields []types.Field) (columns []sql.Expr) {
	for i := range fields {
		columns = append(columns, columnAt(fields, i))
	}
	return columns
}

func (t *translator) attribute(a *pb.Expression_UnresolvedAttribute) sql.Expr {
	name := t.columnNamed(a.UnparsedIdentifier)
	if a.PlanId != nil && !a.GetIsMetadataColumn() && name.Parts[0] != "_metadata" {
		name.DataFrame = stepID(a.PlanId)
	}
	return name
}

func (t *translator) star(s *pb.Expression_UnresolvedStar) sql.Expr {
	star := &sql.Star{At: t.at}
	if target := strings.TrimSuffix(s.GetUnparsedTarget(), ".*"); target != "" && target != "*" {
		star.Qualifier = splitName(target)
	}
	return star
}

// list translates the items of a select list over input, among which df["*"] and colRegex stand for several columns.
func (t *translator) list(all []*pb.Expression, input sql.Relation) (items []sql.Expr) {
	for _, e := range all {
		star, regex := e.GetUnresolvedStar(), e.GetUnresolvedRegex()
		switch step, _ := input.(*sql.Step); {
		case star != nil && star.PlanId != nil && (step == nil || step.ID != stepID(star.PlanId)):
			items = append(items, t.columnsOf(star.PlanId, nil, func(string) bool { return true })...)
		case regex != nil:
			items = append(items, t.matching(regex, input)...)
		default:
			items = append(items, t.expr(e))
		}
	}
	return items
}

func (t *translator) arguments(all []*pb.Expression) []sql.Expr { return t.list(all, nil) }

// columnsOf returns some columns of the DataFrame that has a plan ID, or else of input.
func (t *translator) columnsOf(planID *int64, input sql.Relation, picks func(name string) bool) (columns []sql.Expr) {
	if step := t.steps[stepID(planID)]; step != nil {
		input = step
	} else if planID != nil || input == nil {
		panic(sqlerr.CannotResolveDataFrameColumn.At(t.at.Pos, "The columns belong to a DataFrame that this one is not made from."))
	}
	for _, f := range t.fields(input) {
		if picks(f.Name) {
			columns = append(columns, &sql.Name{At: t.at, Parts: []string{f.Name}, Quoted: true, DataFrame: stepID(planID)})
		}
	}
	return columns
}

// matching asks rlike about the names, so that the pattern is Java's.
func (t *translator) matching(r *pb.Expression_UnresolvedRegex, input sql.Relation) []sql.Expr {
	if len(r.ColName) < 2 || r.ColName[0] != '`' || !strings.HasSuffix(r.ColName, "`") {
		if strings.Contains(r.ColName, "`") {
			panic(sqlerr.Unsupported("colRegex with a qualifier"))
		}
		return []sql.Expr{t.columnNamed(r.ColName)}
	}
	pattern := text("(?i)^(?:" + r.ColName[1:len(r.ColName)-1] + ")$")
	return t.columnsOf(r.PlanId, input, func(name string) bool {
		_, rows := t.rowsOf(t.project(nil, apply("rlike", text(name), pattern)))
		return rows.Columns[0].Value(0) == true
	})
}

func (t *translator) casing() types.Casing { return t.catalog().Settings().Casing() }
