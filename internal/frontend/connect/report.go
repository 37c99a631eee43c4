package connect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/frontend/check"
	"github.com/gsql/gsql/internal/frontend/profile"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/sql"
)

// isUnreported reports whether the session has yet to be told something. A DataFrame is planned anew for each action.
func (c *client) isUnreported(pos sql.Pos, text string) (isNew bool) {
	const mostRemembered = 10_000
	if pos.Known() {
		line, _ := pos.LineColumn()
		text = fmt.Sprint(pos.Source.Name, ":", line, text)
	}
	c.locked(func() {
		if isNew = !c.warned[text]; len(c.warned) < mostRemembered {
			c.warned[text] = true
		}
	})
	return isNew
}

func (c *client) warn(warnings []session.Warning) {
	for _, w := range warnings {
		if warn := c.server.options.Warn; warn != nil && c.isUnreported(w.Pos, w.Message) {
			warn(w)
		}
	}
}

// inspect reports what gsql check finds in a query. A query that cannot be checked still runs.
func (t *translator) inspect(engine *session.Session, tree sql.Statement, planned *session.Planned) {
	sources := []*sqlerr.Source{cmp.Or(tree.Position().Source, &sqlerr.Source{Name: "<program>"})}
	t.locked(func() {
		sources = slices.AppendSeq(append(sources, t.sources...), maps.Values(t.sites))
		for _, r := range t.remote {
			if r.source != nil {
				sources = append(sources, r.source)
			}
		}
	})
	var findings []check.Finding
	if err := attempt(func() { findings = must(check.Query(t.ctx, engine, tree, planned, sources)) }); err != nil {
		t.warn([]session.Warning{{Message: "the query is not checked: " + err.Error(), Pos: tree.Position()}})
	}
	for _, f := range findings {
		if t.isUnreported(sql.Pos{}, fmt.Sprint(f.File, f.Line, f.Rule, f.Problem)) {
			t.server.options.Found(f)
		}
	}
}

// record hands a statement that has run or failed to the profile.
func (t *translator) record(st *statement, err error) {
	if t.server.options.Ran == nil {
		return
	}
	ran := profile.Statement{Source: new(*cmp.Or(st.tree.Position().Source, &sqlerr.Source{})), Err: err}
	q, isQuery := st.tree.(*sql.Query)
	if !isQuery {
		q = sql.QueryOf(st.tree)
	}
	if ran.Source.Text == "" && q != nil {
		ran.Source.Text = sql.Format(q)
	}
	if st.Statement != nil {
		ran.Plan = st.Plan()
	}
	t.server.options.Ran(ran)
}
