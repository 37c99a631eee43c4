package command

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// like returns the test for a pattern of SHOW: regular expressions, separated by |, in
// which * stands for any text. As in Spark, one that is not valid matches nothing.
func like(pattern string) func(name string) bool {
	var choices []*regexp.Regexp
	for choice := range strings.SplitSeq(strings.TrimSpace(pattern), "|") {
		if re, err := regexp.Compile("(?i)^(?:" + strings.ReplaceAll(choice, "*", ".*") + ")$"); err == nil {
			choices = append(choices, re)
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(choices, func(re *regexp.Regexp) bool { return re.MatchString(name) })
	}
}

func matching(names []string, pattern string) []string {
	matches := like(pattern)
	return slices.DeleteFunc(names, func(name string) bool { return !matches(name) })
}

func (r *Runner) showSettings(s *sql.ShowSettings) *Rows {
	set := r.Catalog.Settings()
	rows := newRows("key", "value")
	rule := set.Redaction()
	switch {
	case s.Key != "":
		if value, ok := set.Lookup(s.Key); ok {
			rows.add(s.Key, rule.Value(s.Key, value))
		} else {
			rows.add(s.Key, settings.Undefined)
		}
	case s.Verbose:
		rows = newRows("key", "value", "meaning", "Since version")
		for _, setting := range set.Obeyed() {
			rows.add(setting.Key, rule.Value(setting.Key, setting.Value), setting.Summary, "")
		}
	default:
		for _, setting := range set.Changed() {
			rows.add(setting.Key, rule.Value(setting.Key, setting.Value))
		}
	}
	return rows
}

// splitName returns the database, which is empty for a local temporary view, and the last part of a name.
func splitName(o *catalog.Object) (database, name string) {
	parts := append([]string{""}, o.Name()...)
	return parts[len(parts)-2], parts[len(parts)-1]
}

func (r *Runner) showTables(ctx context.Context, s *sql.ShowTables) (*Rows, error) {
	objects, err := r.Catalog.Objects(ctx, s.Database)
	rows := newRows("namespace", strings.ToLower(kindName(s.Views))+"Name")
	rows.addColumn("isTemporary", types.Boolean)
	matches := like(s.Pattern)
	for _, o := range objects {
		if database, name := splitName(o); matches(name) && (o.IsView() || !s.Views) {
			rows.add(database, name, o.Temporary())
		}
	}
	return rows, err
}

func (r *Runner) showColumns(ctx context.Context, s *sql.ShowColumns) (*Rows, error) {
	o, err := r.describe(ctx, s.Table)
	if err != nil {
		return nil, err
	}
	return listOf("col_name", types.FieldNames(o.Columns)), nil
}

func (r *Runner) showPartitions(ctx context.Context, s *sql.ShowPartitions) (*Rows, error) {
	table, selectors, err := r.partitioned(ctx, s.Table, "SHOW PARTITIONS", s.Partition)
	if err != nil {
		return nil, err
	}
	names, err := r.Catalog.Partitions(ctx, table, selectors[0])
	return listOf("partition", names), err
}

// redacted returns a definition as it may be shown.
func (r *Runner) redacted(o *catalog.Object) *catalog.Object {
	shown := *o
	rule := r.Catalog.Settings().Redaction()
	shown.Options = rule.Map(merged(o.Labels, o.Options))
	shown.Properties = rule.Map(o.Properties)
	return &shown
}

func (r *Runner) showProperties(ctx context.Context, s *sql.ShowProperties) (*Rows, error) {
	o, err := r.findWithLog(ctx, s.Table)
	if err != nil {
		return nil, err
	}
	o = r.redacted(o)
	rows := newRows("key", "value")
	switch value, ok := o.Properties[s.Key]; {
	case o.Temporary():
	case ok:
		rows.add(s.Key, value)
	case s.Key != "":
		rows.add(s.Key, fmt.Sprintf("Table %s does not have property: %s", catalog.SQLName(o.Name()), s.Key))
	default:
		for _, key := range slices.Sorted(maps.Keys(o.Properties)) {
			rows.add(key, o.Properties[key])
		}
	}
	return rows, nil
}

func (r *Runner) findWithLog(ctx context.Context, name []string) (*catalog.Object, error) {
	o, err := r.Catalog.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.Catalog.WithLatestLog(ctx, o)
}
