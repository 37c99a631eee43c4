package sizes

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// Cluster runs a statement on Spark, and returns its rows as text.
type Cluster func(ctx context.Context, statement string) ([][]string, error)

// Sizes asks the cluster's catalog about some tables, or else all those of its current database. It runs no job there.
func (c Cluster) Sizes(ctx context.Context, written []string) (string, error) {
	names, err := parseNames(written)
	if err != nil {
		return "", err
	}
	if names == nil {
		listed, err := c(ctx, "SHOW TABLES")
		if err != nil {
			return "", err
		}
		for _, row := range listed {
			names = append(names, row[1:2])
		}
	}
	var tables []*table
	for _, name := range names {
		t, isView, err := c.describe(ctx, name)
		if err != nil {
			return "", err
		}
		if !isView || len(written) > 0 {
			tables = append(tables, t)
		}
	}
	return script(tables), nil
}

func (c Cluster) describe(ctx context.Context, name []string) (t *table, isView bool, err error) {
	quoted := catalog.SQLName(name)
	rows, err := c(ctx, "DESCRIBE TABLE EXTENDED "+quoted)
	if err != nil {
		return nil, false, err
	}
	t = &table{name: name}
	details := t.read(rows)
	t.isDelta = strings.EqualFold(details["Provider"], "delta")
	if database := details["Database"]; database != "" {
		t.name = shortName([]string{cmp.Or(details["Catalog"], catalog.Name), database, name[len(name)-1]})
	}
	bytes := regexp.MustCompile(`(\d+) bytes`).FindStringSubmatch(details["Statistics"])
	count := regexp.MustCompile(`(\d+) rows`).FindStringSubmatch(details["Statistics"])
	switch {
	case details["Type"] == "VIEW":
		return t, true, nil
	case bytes != nil:
		t.declare(catalog.BytesProperty, bytes[1])
	default:
		err = c.estimate(ctx, quoted, t)
	}
	if count == nil || err != nil {
		t.remark = "The catalog has not counted this table. ANALYZE TABLE … COMPUTE STATISTICS FOR ALL COLUMNS gives check more to go by."
		return t, false, err
	}
	t.declare(catalog.RowsProperty, count[1])
	for _, column := range t.columns {
		if err := c.describeColumn(ctx, quoted, column, t); err != nil {
			return nil, false, err
		}
	}
	return t, false, nil
}

// read takes the columns and partitions from the rows of DESCRIBE EXTENDED, and returns the details that follow them.
func (t *table) read(rows [][]string) map[string]string {
	details := map[string]string{}
	section := ""
	for _, row := range rows {
		switch name := row[0]; {
		case name == "" || name == "# col_name":
		case strings.HasPrefix(name, "# ") && row[1] == "":
			section = name
		case section == "":
			parsed, err := sql.ParseType(row[1])
			if err != nil {
				parsed = types.Binary // a type that gsql lacks still takes room in a row
			}
			t.columns = append(t.columns, types.Field{Name: name, Type: parsed})
		case section == "# Partition Information":
			t.partitions = append(t.partitions, name)
		default:
			details[name] = row[1]
		}
	}
	return details
}

// estimate declares the size that Spark's planner finds, which is that of the files. It has none for a partitioned table.
func (c Cluster) estimate(ctx context.Context, quoted string, t *table) error {
	query := "EXPLAIN COST SELECT * FROM " + quoted
	if t.partitions != nil { // a filter on a partition column makes it list the files
		query += fmt.Sprintf(" WHERE %s IS NOT NULL", types.QuoteName(t.partitions[0]))
	}
	plan, err := c(ctx, query)
	if err != nil || len(plan) == 0 {
		return err
	}
	if size := regexp.MustCompile(`(?m)tableFileBytes=(\d+)$`).FindStringSubmatch(plan[0][0]); size != nil {
		t.declare(catalog.BytesProperty, size[1]) // from gsql serve, whose sizeInBytes is that of the rows in memory
		return nil
	}
	if size := regexp.MustCompile(`sizeInBytes=([\d.]+ [KMGTP]?i?B)`).FindStringSubmatch(plan[0][0]); size != nil {
		bytes, err := humanize.ParseBytes(size[1])
		t.declare(catalog.BytesProperty, fmt.Sprint(bytes))
		return err
	}
	return nil
}

var columnFigures = map[string]string{
	"distinct_count": "distinctCount", "num_nulls": "nullCount", "min": "min", "max": "max", "avg_col_len": "avgLen",
}

func (c Cluster) describeColumn(ctx context.Context, quoted string, column types.Field, t *table) error {
	if column.Type.IsNested() {
		return nil
	}
	rows, err := c(ctx, "DESCRIBE TABLE EXTENDED "+quoted+" "+types.QuoteName(column.Name))
	for _, row := range rows {
		figure := columnFigures[row[0]]
		isEnd := slices.Contains([]string{"min", "max"}, figure)
		if figure == "" || row[1] == "NULL" || isEnd && !column.Type.IsNumeric() && column.Type.Kind != types.KindDate {
			continue
		}
		if figure != "avgLen" || column.Type.Plain().Width() == 0 {
			t.declareColumn(column.Name, figure, row[1])
		}
	}
	return err
}
