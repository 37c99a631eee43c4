package optimizer

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
)

// The bounds within which fetching pays: few rows of many, whose other columns are much wider than a position.
const (
	mostFetchedBytes  = 16 << 20
	mostFetchedRows   = 1000
	rowsPerFetchedRow = 10_000
	narrowestFetched  = 16
)

// fetchLate finds the top rows of a scan by the columns that decide, and reads the others only for
// those rows. Values that only the result needs are computed above, which can only spare it errors.
func fetchLate(o *optimizer, n logical.Node) logical.Node {
	top, ok := n.(*logical.TopN)
	if !ok || top.Count > mostFetchedRows {
		return n
	}
	deciding := expr.Used(logical.Exprs(top)...)
	var below, above []*logical.Project // each from the top down
	input := top.Input
	for project, ok := input.(*logical.Project); ok; project, ok = input.(*logical.Project) {
		if slices.ContainsFunc(logical.Exprs(project), expr.IsVolatile) {
			return n
		}
		decides := func(i int) bool { return deciding[project.Definitions[i].Column] }
		needed := &logical.Project{Definitions: keepIf(project.Definitions, decides)}
		below = append(below, needed)
		above = append(above, &logical.Project{Definitions: keepIf(project.Definitions, func(i int) bool { return !decides(i) })})
		deciding.AddUsed(logical.Exprs(needed)...)
		input = project.Input
	}
	scan, ok := input.(*logical.Scan)
	if !ok || !scan.Source.IsColumnar() {
		return n
	}
	deciding.AddUsed(scan.Filters...)
	early, fetch := splitScan(scan, deciding)
	rows, width := o.rows(scan), o.estimator.Width(fetch.Columns)
	if width < narrowestFetched || float64(top.Count)*width > mostFetchedBytes || rows < float64(top.Count+top.Offset)*rowsPerFetchedRow {
		return n
	}
	fetch.Input = withInput(top, stack(below, early))
	return stack(above, fetch)
}

// splitScan returns a scan of the deciding columns and the rows' positions, and what fetches the other columns.
func splitScan(scan *logical.Scan, deciding expr.Set) (*logical.Scan, *logical.Fetch) {
	decides := func(i int) bool { return deciding[scan.Columns[i]] }
	waits := func(i int) bool { return !decides(i) }
	fetch := &logical.Fetch{
		Name: scan.Name, Source: scan.Source, Position: expr.NewColumn("position", types.BigInt),
		Columns: keepIf(scan.Columns, waits), Ordinals: keepIf(scan.Ordinals, waits),
	}
	early := *scan
	early.Source = source.WithPositions(scan.Source)
	early.Columns = append(keepIf(scan.Columns, decides), fetch.Position)
	early.Ordinals = append(keepIf(scan.Ordinals, decides), len(scan.Source.Schema()))
	return &early, fetch
}

// stack puts projections, listed from the top down, on an input.
func stack(projects []*logical.Project, input logical.Node) logical.Node {
	for _, project := range slices.Backward(projects) {
		input = logical.Define(input, project.Definitions...)
	}
	return input
}
