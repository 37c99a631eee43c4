package connect

import (
	"testing"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

// The plans are written as in testdata/plans.txt.
func TestOddPlans(t *testing.T) {
	const sum = `{expression_string{expression:"sum(a)"}}`
	box := newSandbox(t)
	for name, c := range map[string]struct {
		plan string
		want *sqlerr.Class // nil for a success
	}{
		"pivot grouped by an aggregate": {
			`root{aggregate{input@t group_type:GROUP_TYPE_PIVOT grouping_expressions` + sum + ` pivot{col<s>} aggregate_expressions` + sum + `}}`,
			sqlerr.GroupByAggregate,
		},
		"a name that is not UTF-8": {
			`root{aggregate{input@t group_type:GROUP_TYPE_PIVOT pivot{col{expression_string{expression:"string(X'e9')"}}} ` +
				`aggregate_expressions` + sum + `}}`, nil,
		},
		"partitioned by an aggregate": {`root{repartition_by_expression{input@t partition_exprs` + sum + `}}`, sqlerr.UnsupportedExprForOperator},
	} {
		t.Run(name, func(t *testing.T) {
			if err := box.send(t, planOf(c.plan), 0, time.Minute); c.want == nil && err != nil || c.want != nil && !c.want.Has(err) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}
