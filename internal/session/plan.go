package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/interrupt"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical"
	"github.com/gsql/gsql/physical/forecast"
)

// Planned is a query at each stage of planning.
type Planned struct {
	Analyzed, Optimized *logical.Query
	Estimator           *optimizer.Estimator
	Physical            *physical.Plan
	execution           *physical.Execution
	onSpark             []string
	// Uses are the tables and views that the query reads.
	Uses []*catalog.Relation
}

// plan takes a bound query through the other stages, and judges its hints.
func (st *Statement) plan(ctx context.Context, q *binder.Bound, measure bool) (err error) {
	if err := st.session.failAsSpark(q.Extensions); err != nil {
		return err
	}
	if runs := !st.session.options.DryRun && (!st.IsPlan || measure); runs {
		if err := st.fillCaches(ctx); err != nil {
			return err
		}
		st.warnOfUnrecovered(q.Uses)
	}
	if st.query, err = st.session.lower(ctx, q.Query, measure); err != nil {
		return err
	}
	st.query.Uses = q.Uses
	if options := st.session.options; (st.IsPlan || options.Measure) && !options.DryRun {
		st.query.onSpark = st.session.differences(ctx, st.query)
	}
	return st.judgeHints(st.query.Physical.Verdicts())
}

func (st *Statement) warnOfUnrecovered(uses []*catalog.Relation) {
	const shown = 3
	for _, table := range uses {
		folders := table.Unrecovered
		if len(folders) == 0 {
			continue
		}
		st.session.catalog.NoteIncompleteRead(table)
		if len(folders) > shown {
			folders = append(folders[:shown:shown], fmt.Sprintf("and %d more", len(folders)-shown))
		}
		message := fmt.Sprintf("as in Spark, folders that were never added are not read: %s. Run MSCK REPAIR TABLE %s to add them",
			strings.Join(folders, ", "), catalog.SQLName(catalog.ShortName(table.Name)))
		st.warnings = appendNew(st.warnings, []Warning{{Message: message}})
	}
}

// Forecast returns the plan that Spark would make of a bound query.
func (s *Session) Forecast(ctx context.Context, analyzed *logical.Query) (*forecast.Plan, error) {
	settings := s.catalog.Settings()
	return interrupt.Do(ctx, func() (*forecast.Plan, error) {
		return forecast.New(ctx, analyzed, settings.Cluster(), settings.Zone())
	})
}

// differences says how Spark's plan would differ. A query that has no forecast still runs.
func (s *Session) differences(ctx context.Context, p *Planned) []string {
	plan, err := s.Forecast(ctx, p.Analyzed)
	if err != nil {
		return []string{"There is no forecast: " + err.Error()}
	}
	return plan.Differences(p.Optimized, p.Physical.Joins(), p.Physical.Report().Shuffles)
}

func (st *Statement) judgeHints(verdicts []optimizer.Verdict) error {
	for _, verdict := range verdicts {
		if verdict.Applied {
			continue
		}
		warning := Warning{Message: verdict.Warning(), Pos: verdict.Hint.Pos}
		if st.session.options.StrictHints {
			return sqlerr.HintNotApplied.New("Under --strict-hints this is an error: %s", warning.Message).At(warning.Pos)
		}
		st.warnings = append(st.warnings, warning)
	}
	return nil
}

// lower optimizes a query and picks its operators. Folding a constant can take long, and cannot be stopped.
func (s *Session) lower(ctx context.Context, analyzed *logical.Query, measure bool) (*Planned, error) {
	config := s.Config(measure)
	rules := s.options.Optimizer
	// Whoever turns broadcasts off wants to see the joins as written, and a join that a rule made would be a slow one.
	rules.KeepJoins = rules.KeepJoins || config.BroadcastThreshold < 0
	rules.DeclaredSizes = s.options.DryRun
	return interrupt.Do(ctx, func() (p *Planned, err error) {
		p = &Planned{Analyzed: analyzed}
		if p.Optimized, p.Estimator, err = optimizer.Optimize(ctx, analyzed, rules); err != nil {
			return nil, err
		}
		if p.Physical, err = physical.New(p.Optimized, p.Estimator, config); err != nil {
			return nil, err
		}
		p.execution = p.Physical.NewExecution()
		return p, nil
	})
}

// run gives a plan's rows to consume, in order.
func (s *Session) run(ctx context.Context, p *Planned, consume func(*vector.Batch) error) error {
	return s.watch(p.execution, func() error { return p.execution.Run(ctx, consume) })
}

// discard runs a plan for its effects or its measures.
func (s *Session) discard(ctx context.Context, p *Planned) error {
	return s.watch(p.execution, func() error { return p.execution.Discard(ctx) })
}
